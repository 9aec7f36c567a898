"""Rare words as stems, pieces and endings."""

import math
from collections import Counter
from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import treewise
from tests.reference.rnng import lstm, word_log_prob
from treewise import TrainSettings, Tree
from treewise.lexicon.unknown import type_name
from treewise.lexicon.word_pieces import Cut, named_piece, piece_name
from treewise.rnng.presets import make_plan
from treewise.rnng.task import build_network

STEMS = ["".join(letters) for letters in product("bd", "aiou", "bcdfghjklmnpqrtvwxz")]
PLURAL = type_name("lower", "s")


@pytest.fixture(scope="module")
def network():
    leaves = [Tree("NNS", stem + "s") for stem in STEMS]
    leaves += [Tree("NN", word) for word in ("umbrella", "barber", "London", "cat")] * 2
    torch.manual_seed(0)
    plan = make_plan("lm", TrainSettings(word_pieces=True, hidden=4))
    return build_network(plan, [Tree("NP", leaves)]).double().eval().requires_grad_(False)


def test_a_known_word_is_the_stem_of_its_unseen_forms(network):
    cut = network.vocabulary.cut
    assert cut("umbrellas") == Cut(PLURAL, "umbrella", ())
    assert cut("Barber") == Cut(type_name("title", ""), "barber", ())
    assert cut("LONDON") == Cut(type_name("upper", ""), "London", ())
    assert cut("barberry") == Cut(type_name("lower", ""), "barber", (b"r", b"y"))
    assert cut("cat").stem == ""


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*"sSßİǅé猫7-", "cat", "Cat", "London", "\ud800"]), min_size=1))
def test_the_parts_make_the_word_again(network, bits):
    vocabulary, word = network.vocabulary, "".join(bits)
    assert vocabulary.cut(word).word() == vocabulary.conventions.form(word)


def test_the_speller_equals_its_equation(network):
    vocabulary, speller, vectors = network.vocabulary, network.speller, network.embedding.weight
    pieces = [piece for piece in map(named_piece, vocabulary.entries) if piece]
    words, expected = ["umbrellas", "zebra", "barberry", "猫"], []
    for parts in map(vocabulary.cut, words):
        names = [parts.type, *[parts.stem] * bool(parts.stem), *map(piece_name, parts.pieces)]
        states = lstm(speller.lstm, [vectors[vocabulary.entry(name)] for name in names])
        choices = [1] * bool(parts.stem) + [2 + pieces.index(own) for own in parts.pieces] + [0]
        total = sum(
            (speller.parts.weight @ h + speller.parts.bias).log_softmax(0)[choice]
            for h, choice in zip(states, choices, strict=True)
        )
        if parts.stem:
            u = (speller.to_stem.weight @ states[0] + speller.to_stem.bias).tanh()
            total += word_log_prob(network, u, parts.stem)
        expected.append(total.item())
    assert network.spelling_log_probs(words).tolist() == pytest.approx(expected, abs=1e-9)


def test_spellings_are_drawn_as_often_as_their_probability_says(network, monkeypatch):
    bias = network.speller.parts.bias.clone()
    bias[:2] += 8  # so that short words are common
    monkeypatch.setattr(network.speller.parts.bias, "data", bias)
    random, count = np.random.default_rng(0), 600
    drawn = Counter(
        network.speller.sample(PLURAL, random, network.embedding.weight, network.words)
        for _ in range(count)
    )
    expected = count * network.spelling_log_probs(["cats", "barbers", "umbrellas"]).exp().sum()
    assert expected > 4
    assert abs(drawn["cats"] + drawn["barbers"] + drawn["umbrellas"] - expected) < 3 * expected**0.5


def test_unknown_words_of_one_type_are_told_apart_in_a_batch(toy, tmp_path):
    chosen = TrainSettings(word_pieces=True, hidden=8, epochs=1)
    model = treewise.train_lm(
        toy / "train.mrg", dev=toy / "dev.mrg", output=tmp_path, settings=chosen, quiet=True
    )
    texts = ["the wug sees", "the blick sees"]
    together = [sentence.words[-1].surprisal for sentence in model.surprisal(texts)]
    alone = [model.surprisal([text])[0].words[-1].surprisal for text in texts]
    assert together == pytest.approx(alone, abs=1e-5)
    assert abs(together[0] - together[1]) > 1e-5
    assert all(math.isfinite(sentence.log_prob) for sentence in model.generate(5, max_words=8))
