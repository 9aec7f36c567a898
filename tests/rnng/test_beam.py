"""Beam search, the measures read off it, and generation, against enumeration."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.reference.rnng import (
    Literal,
    beam_search,
    beam_search_with_shortcut,
    log_sum,
    word_log_prob,
)
from tests.support import PRESETS, WORDS, tiny_network
from treewise.core.options import AdaptiveSearch, BeamConfig, ParticleFilter
from treewise.lexicon.unknown import is_type, stand_in
from treewise.measures import OF_MODELS
from treewise.parsing.rnng import parse_with_beam
from treewise.rnng import generating
from treewise.rnng.generating import predict_next, sample_sentences, search
from treewise.search import adaptive, beam, crossing, particles
from treewise.search.survivors import BeamOutputs
from treewise.surprisal.doubt import Doubt
from treewise.surprisal.probability import by_beam
from treewise.surprisal.rnng import RNNGLanguageModel
from treewise.text.conventions import Conventions
from treewise.text.sentences import as_sentences

pytestmark = pytest.mark.parametrize("preset", PRESETS)

UNPRUNED = BeamConfig(action_beam=5000, word_beam=5000)
NARROW = BeamConfig(action_beam=6, word_beam=3)
NARROW_SEARCHES = [NARROW, AdaptiveSearch(0.1), ParticleFilter(20)]
LN2 = math.log(2)


@pytest.fixture(autouse=True)
def no_gradients():
    with torch.no_grad():
        yield


def measured(generator, texts, config, vocabulary="closed"):
    sentences = as_sentences(texts, "tokens", Conventions())
    return RNNGLanguageModel(generator, "", config, vocabulary, Doubt()).measure(
        sentences, OF_MODELS
    )


def test_an_unpruned_beam_equals_enumeration(preset):
    generator, words = tiny_network("lm", preset, max_open=3), ["a", "zz"]
    literal = Literal(generator, words)
    states = literal.everything()
    by_actions = {state.actions: float(state.log_prob) for state in states}
    (result,) = measured(generator, [words], UNPRUNED)

    last_prefix = last_entropy = 0
    for position, token in enumerate(result.tokens, 1):
        here = [s for s in states if s.position == position and s.actions[-1] == 0]
        prefix = log_sum(by_actions[s.actions] for s in here)
        weights = {s.actions: math.exp(by_actions[s.actions] - prefix) for s in here}
        before = [s for s in states if (*s.actions, 0) in weights]
        lexical = -sum(weights[(*s.actions, 0)] * float(literal.word_log_prob(s)) for s in before)
        entropy = -sum(w * math.log2(w) for w in weights.values())
        opened = closed = open_phrases = left_corners = 0
        for state in here:
            weight = weights[state.actions]
            open_phrases += weight * (len(state.open) - 1)
            if literal.in_order:
                head = generator.unopened
                hidden = (head.hidden.weight @ literal.u(state) + head.hidden.bias).relu()
                unopened = (head.output.weight @ hidden + head.output.bias).exp().tolist()
                opened += weight * unopened[0]
                open_phrases += weight * sum(unopened)
            else:
                since_last_word = bytes(state.actions[:-1]).split(b"\0")[-1]
                opened += weight * sum(action >= 2 for action in since_last_word)
        for state in (s for s in states if s.position == position and s.open):
            share, stack = math.exp(by_actions[state.actions] - prefix), state.stack
            closed += share * (state.actions[-1] == 1)
            if literal.in_order:
                left_corners += share * stack[-1].is_label
            elif len(stack) > 2:
                left_corners += share * (stack[-2].is_label and not stack[-1].is_label)
        expected = {
            "surprisal": (last_prefix - prefix) / LN2,
            "syntactic_surprisal": (last_prefix - prefix - lexical) / LN2,
            "lexical_surprisal": lexical / LN2,
            "entropy": entropy,
            "entropy_change": entropy - last_entropy,
            "open_phrases": open_phrases,
            "top_down": opened,
            "bottom_up": closed,
            "left_corner": left_corners,
        }
        assert {name: getattr(token, name) for name in expected} == pytest.approx(
            expected, abs=2e-5, rel=1e-5
        )
        best = max(weights, key=weights.get)
        assert token.partial_tree == generator.transitions.show_partial(best, words)
        last_prefix, last_entropy = prefix, entropy
    assert [token.unknown for token in result.tokens] == [False, True]

    (whole,) = by_beam(
        generator, as_sentences([words], "tokens", Conventions()), UNPRUNED, "closed"
    )
    assert whole.log_prob == pytest.approx(log_sum(literal.trees().values()), abs=1e-5)

    sentences, exact = as_sentences([words], "tokens", Conventions()), literal.trees()
    (parse,) = parse_with_beam(generator, None, sentences, UNPRUNED, nbest=5)
    found = [tuple(generator.transitions.encode(candidate.tree)) for candidate in parse.nbest]
    assert found == sorted(exact, key=exact.get, reverse=True)[:5]


def test_a_beam_equals_the_reference_with_its_shortcut(preset):
    config, words, saved = BeamConfig(action_beam=6, word_beam=4), list("abca"), 0
    for seed in range(3):
        generator = tiny_network("lm", preset, max_open=4, seed=seed)
        literal = Literal(generator, words)
        expected = beam_search_with_shortcut(literal, *config.widths, config.margin)
        (path,) = search(generator, [words], config, BeamOutputs(actions=True))
        (full,) = search(generator, [words], replace(config, exhaustive=True), BeamOutputs())
        for found, (states, rounds) in zip(path, expected, strict=True):
            assert (found.actions, found.rounds) == ([list(s.actions) for s in states], rounds)
            np.testing.assert_allclose(found.log_probs, [s.log_prob for s in states], atol=1e-4)
        saved += sum(word.rounds for word in full) - sum(word.rounds for word in path)
    assert saved > 0


@settings(max_examples=6)
@given(
    words=st.lists(st.sampled_from(WORDS), min_size=1, max_size=3),
    widths=st.sampled_from([(1, 1, 0), (3, 2, 0), (3, 2, 1), (4, 4, 2)]),
    seed=st.integers(0, 99),
)
def test_a_pruned_beam_equals_the_search_without_shortcuts(preset, words, widths, seed):
    generator = tiny_network("lm", preset, max_open=4, seed=seed)
    config = BeamConfig(
        action_beam=widths[0], word_beam=widths[1], fast_track=widths[2], exhaustive=True
    )
    (path,) = search(generator, [words], config, BeamOutputs(actions=True))
    for found, expected in zip(path, beam_search(Literal(generator, words), *widths), strict=True):
        assert found.actions == [list(state.actions) for state in expected]
        np.testing.assert_allclose(
            found.log_probs, [float(s.log_prob) for s in expected], atol=1e-5
        )


@pytest.mark.parametrize("vocabulary", ["open", "closed"])
def test_surprisals_sum_to_the_prefix_and_split_in_two(preset, vocabulary):
    generator, words = tiny_network("lm", preset, max_open=5), ["a", "unseen", "c", "b"]
    (result,) = measured(generator, [words], NARROW, vocabulary)
    prefix = log_sum(search(generator, [words], NARROW, BeamOutputs())[0][-1].log_probs)
    if vocabulary == "open":
        prefix += generator.vocabulary.spelling_log_probs(words).sum()
    assert sum(token.surprisal for token in result.tokens) == pytest.approx(-prefix / LN2)
    for token in result.tokens:
        assert token.syntactic_surprisal + token.lexical_surprisal == pytest.approx(token.surprisal)
        assert token.distance >= 1


@pytest.mark.parametrize("config", NARROW_SEARCHES, ids=str)
def test_values_do_not_depend_on_later_words_batch_order_or_compaction(preset, config, monkeypatch):
    generator = tiny_network("lm", preset, max_open=5)
    texts = [list("abca"), list("abb"), list("ab"), list("cb"), ["a", "zz"], list("abca")]

    def values(some):
        return [r.rows("token") for r in measured(generator, some, config)]

    def assert_same(found, expected):
        for own, other in zip(found, expected, strict=True):
            assert own == [pytest.approx(token, abs=1e-9) for token in other]

    alone = [values([words])[0] for words in texts]
    assert_same([alone[2]], [alone[0][:2]])
    assert_same(values(texts), alone)
    assert_same(values(texts[::-1])[::-1], alone)
    monkeypatch.setattr(beam, "_SPARE_STATES", -(10**9))
    assert_same(values(texts), alone)
    monkeypatch.setattr(crossing, "_BATCH_HYPOTHESES", 1)
    monkeypatch.setattr(particles, "_BATCH_PARTICLES", 1)
    monkeypatch.setattr(adaptive.Adaptive, "batch_size", 1)
    assert_same(values(texts), alone)
    monkeypatch.setattr(generating, "_CHUNK_WORDS", 7)
    assert_same(values(texts), alone)


def test_a_common_beginning_is_searched_once(preset):
    first, second = search(
        tiny_network("lm", preset), [list("abc"), list("aba")], NARROW, BeamOutputs()
    )
    assert [a is b for a, b in zip(first, second, strict=True)] == [True, True, False]


@pytest.mark.parametrize("config", NARROW_SEARCHES, ids=str)
def test_a_dead_beam_fails_that_sentence_alone(preset, config):
    generator = tiny_network("lm", preset, max_open=4)
    generator.words.bias[generator.vocabulary.word_id("b")] = -math.inf
    dead, alive = measured(generator, [list("abc"), list("ac")], config)
    assert (dead.status, alive.status) == ("failed", "ok")
    assert "at 'b'" in dead.message
    assert [token.surprisal is None for token in dead.tokens] == [False, True, True]


@pytest.mark.parametrize("prefix", [[], ["a"]])
def test_generated_trees_come_as_often_as_their_probability_says(preset, prefix):
    generator, count = tiny_network("lm", preset, labels=("X",), max_open=2, seed=5), 2000
    vocabulary = generator.vocabulary
    generator.words.bias[
        [k for k, e in enumerate(vocabulary.entries[: vocabulary.size]) if " " in e]
    ] -= 1
    batches = sample_sentences(
        generator, count, prefix, temperature=1, max_words=3, seed=0, beam=UNPRUNED
    )
    drafts = [draft for batch in batches for draft in batch]
    assert all(len(draft.words) <= 3 and draft.words[: len(prefix)] == prefix for draft in drafts)
    assert any(draft.cut_short for draft in drafts)

    given_prefix = 0
    if prefix:
        given_prefix = log_sum(
            search(generator, [prefix], UNPRUNED, BeamOutputs())[0][-1].log_probs
        )
    seen = Counter((tuple(d.words), tuple(d.actions)) for d in drafts if not d.cut_short)
    checked = 0
    for words in ([*prefix, *more] for more in ("", "a", "b", "c", "ab", "cc") if prefix or more):
        for actions, log_prob in Literal(generator, words).trees().items():
            expected = count * math.exp(log_prob - given_prefix)
            assert abs(seen[tuple(words), actions] - expected) < 4 * math.sqrt(expected) + 2
            checked += expected
    assert checked > 100


def test_the_next_word_is_predicted_as_enumeration_says(preset):
    generator = tiny_network("lm", preset, max_open=3)
    entries = generator.vocabulary.entries[: generator.vocabulary.size]
    literal = Literal(generator, ["a", "b"])
    ready = [state for state in literal.everything() if state.position == 1 and state.open]
    weights = [(state.log_prob + literal.options(state)[0], literal.u(state)) for state in ready]
    words = [stand_in(entry) if is_type(entry) else entry for entry in entries]
    joint = [
        sum((w + word_log_prob(generator, u, word)).exp() for w, u in weights) for word in words
    ]
    probs = dict(zip(entries, (float(p / sum(joint)) for p in joint), strict=True))

    config = replace(UNPRUNED, exhaustive=True)
    known = {entry: p for entry, p in probs.items() if not is_type(entry)}
    assert predict_next(generator, ["a"], config) == pytest.approx(known, abs=1e-6)
    (result,) = measured(generator, [["a"]], config)
    expected = -sum(p * math.log2(p) for p in probs.values())
    assert result.tokens[0].next_word_entropy == pytest.approx(expected, abs=1e-5)
