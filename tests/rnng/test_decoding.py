"""Decoding on the state pool against the literal equations, and against enumeration."""

import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from tests.reference.rnng import Literal, log_sum
from tests.support import PRESETS, WORDS, tiny_network
from treewise.core.errors import ModelError
from treewise.rnng import decoding
from treewise.rnng.decoding import propose
from treewise.rnng.scoring import (
    check_covers,
    importance_estimate,
    mix,
    score_proposals,
    score_trees,
)

presets = pytest.mark.parametrize("preset", PRESETS)
sentences = st.lists(st.sampled_from((*WORDS, "unseen")), min_size=1, max_size=4)


@pytest.fixture(autouse=True)
def no_gradients():
    with torch.no_grad():
        yield


@presets
@given(batch=st.lists(sentences, min_size=1, max_size=3), seed=st.integers(0, 99))
def test_greedy_parsing_equals_the_reference(preset, batch, seed):
    parser = tiny_network("parser", preset, max_open=4, seed=seed)
    for words, found in zip(batch, propose(parser, batch), strict=True):
        expected = Literal(parser, words).greedy()
        assert found.actions == [list(expected.actions)]
        assert found.log_probs[0] == pytest.approx(float(expected.log_prob), abs=1e-5)


@presets
def test_samples_carry_the_reference_probabilities(preset):
    parser, batch = tiny_network("parser", preset, max_open=4), [["a", "b", "zz"], ["c"]]
    for words, found in zip(batch, propose(parser, batch, samples=12, flatten=0.8), strict=True):
        literal = Literal(parser, words)
        assert found.counts.sum() == 12
        assert list(literal.greedy().actions) in found.actions
        for flatten, scores in ((1.0, found.log_probs), (0.8, found.sampling_log_probs)):
            expected = [float(literal.log_prob(actions, flatten)) for actions in found.actions]
            np.testing.assert_allclose(scores, expected, atol=1e-5)


@presets
def test_the_parsers_probabilities_sum_to_one(preset):
    parser, words = tiny_network("parser", preset, max_open=3), ["a", "b"]
    every_tree = list(Literal(parser, words).trees())
    if "top-down" in preset:
        # A word stands under TOP in 1 + 2 + 4 ways, and under one phrase in 1 + 2.
        assert len(every_tree) == 7 * 7 + 2 * (3 * 3 + 2)
    else:  # each word, and any phrase over both, may have one more phrase over it
        assert len(every_tree) == 3 * 3 * (1 + 2 * 3)
    assert np.exp(score_trees(parser, [words], [every_tree])[0]).sum() == pytest.approx(
        1, abs=1e-10
    )


@presets
def test_importance_sampling_converges_to_enumeration(preset):
    parser = tiny_network("parser", preset, max_open=3, scale=0.3)
    generator, words = tiny_network("lm", preset, max_open=3, seed=1, scale=0.3), ["a", "b"]
    joint, literal = Literal(generator, words).trees(), Literal(parser, words)
    exact = log_sum(joint.values())
    second_moment = sum(
        math.exp(2 * (log_p - exact) - literal.log_prob(tree, 0.8)) for tree, log_p in joint.items()
    )
    for samples in (5_000, 500_000):
        (found,) = propose(parser, [words], greedy=False, samples=samples, flatten=0.8)
        estimate = importance_estimate(
            score_proposals(parser, generator, [words], [found])[0], found
        )
        standard_error = math.sqrt((second_moment - 1) / samples)
        assert estimate.log_prob == pytest.approx(exact, abs=4 * standard_error)
    assert standard_error < 0.01
    assert estimate.effective_samples == pytest.approx(samples / second_moment, rel=0.2)
    expected = samples * np.exp(found.sampling_log_probs)
    assert (abs(found.counts - expected) < 5 * np.sqrt(expected) + 1).all()


@presets
def test_samples_do_not_depend_on_batch_or_order(preset, monkeypatch):
    parser = tiny_network("parser", preset, max_open=4)
    batch = [["a", "b", "c"], ["b"], ["c", "a"], ["a", "b", "c"]]

    def samples(some, seed=3):
        found = propose(parser, some, samples=10, flatten=0.8, seed=seed)
        return [(own.actions, own.counts.tolist()) for own in found]

    together = samples(batch)
    assert together[0] == together[3]
    assert samples(batch[::-1]) == together[::-1]
    assert samples(batch, seed=4) != together
    monkeypatch.setattr(decoding, "_BATCH_WORDS", 1)
    assert samples(batch) == together


def test_parts_with_other_labels_or_limits_are_combined_with_care():
    parser = tiny_network("parser", labels=("W", "X", "Y"), max_open=4)
    generator, words = tiny_network("lm", labels=("X", "Y"), max_open=3), ["a"]
    check_covers(parser, generator)
    (found,) = propose(parser, [words], samples=2000)
    (joint,) = score_proposals(parser, generator, [words], [found])
    exact = Literal(generator, words).trees().values()
    assert sorted(joint[np.isfinite(joint)]) == pytest.approx(sorted(exact))
    assert -math.inf in joint

    with pytest.raises(ModelError, match="lacks the generator's labels Z"):
        check_covers(parser, tiny_network("lm", labels=("X", "Z"), max_open=3))
    with pytest.raises(ModelError, match="allows 4 open phrases and the generator 5"):
        check_covers(parser, tiny_network("lm", max_open=5))


def test_mixing_weighs_the_two_scores():
    joint, parser = np.array([-10.0, -np.inf]), np.array([-2.0, -1.0])
    assert mix(joint, parser - [0, 2], 0.25).tolist() == [-8.0, -np.inf]
    assert mix(joint, parser, 0.25).tolist() == [-2.0, -1.0]  # the best is beyond its limits
    assert mix(joint, parser, 1).tolist() == [-2.0, -1.0]
    assert mix(np.full(2, -np.inf), parser, 0).tolist() == [-2.0, -1.0]


@pytest.mark.parametrize("systems", [("top-down", "in-order"), ("in-order", "top-down")])
def test_one_systems_trees_are_scored_by_a_generator_of_the_other(systems):
    parser, generator = (
        tiny_network(part, f"default/{system}", max_open=3, scale=0.2)
        for part, system in zip(("parser", "lm"), systems, strict=True)
    )
    words = ["a", "b"]
    exact = {
        generator.transitions.decode(actions, words, "NN"): log_prob
        for actions, log_prob in Literal(generator, words).trees().items()
    }
    (found,) = propose(parser, [words], samples=3000)
    (joint,) = score_proposals(parser, generator, [words], [found])
    proposed = [parser.transitions.decode(actions, words, "NN") for actions in found.actions]
    assert joint.tolist() == pytest.approx([exact.get(tree, -math.inf) for tree in proposed])
    assert 10 < np.isfinite(joint).sum() < len(joint)
    limit = {"top-down": "over 3 levels of phrases", "in-order": "chain of over 1 one-child"}
    assert limit[systems[0]] in check_covers(parser, generator)


def test_an_in_order_parser_must_allow_the_generators_chains():
    parser, generator = (tiny_network(part, "default/in-order") for part in ("parser", "lm"))
    assert check_covers(parser, generator) == ""
    parser.transitions.max_unary = 2
    with pytest.raises(ModelError, match="chains of 2 one-child phrases and the generator 98"):
        check_covers(parser, generator)
