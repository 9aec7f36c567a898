import math
from itertools import product

import numpy as np
import pytest
import torch

from tests.support import tiny_network
from treewise.backend.pointwise import dropout, scaled_dropout
from treewise.backend.products import linear
from treewise.lexicon.spelling import Speller
from treewise.lexicon.unknown import SHAPES, learn_types, shape, stand_in, type_name, unknown_type
from treewise.lexicon.vocabulary import build_vocabulary

STEMS = ["".join(letters) for letters in product("bd", "aiou", "bcdfghjklmnpqrtvwxz")]


def test_the_class_softmax_is_a_distribution_and_draws_by_it():
    network = tiny_network("lm")
    states, entries = (
        torch.randn(1, 3, dtype=torch.float64),
        np.arange(network.vocabulary.size)[::-1],
    )
    one_by_one = network.words(states.expand(len(entries), 3), entries, network.embedding.weight)
    assert len(network.vocabulary.class_sizes) > 2
    assert one_by_one.exp().sum().item() == pytest.approx(1)
    chosen = []

    def last(log_probs):
        chosen.append(log_probs[0, -1].item())
        return log_probs.shape[1] - 1

    assert network.words.draw(states, network.embedding.weight, last) == entries[0]
    assert sum(chosen) == pytest.approx(one_by_one[0].item())


def test_types_are_learnt_from_the_rare_words_of_any_language():
    english = learn_types(stem + ending for stem in STEMS for ending in ("s", "ed"))
    assert unknown_type("wugs", english) != unknown_type("wug", english)
    assert len({unknown_type(word, english) for word in ("wugs", "wugged", "Wugs", "42")}) == 4
    chinese = learn_types(chr(0x4E00 + k) + "性" for k in range(30))
    assert unknown_type("弹性", chinese) == type_name("caseless", "性")
    assert [shape(stand_in(type_name(name, ""))) for name in SHAPES] == list(SHAPES)


def test_an_unknown_word_is_read_by_its_type_and_pays_for_its_spelling():
    tagged = [(stem + "s", "NNS") for stem in STEMS] + [("dog", "NN"), ("<unk>", "NN")] * 5
    vocabulary = build_vocabulary(tagged, features="word+type", min_count=2, spell=True)
    wugs, blicks, wug, _ = vocabulary.encode(["wugs", "blicks", "wug"]).tolist()
    assert wugs == blicks != wug
    known, short, long = vocabulary.spelling_log_probs(["<unk>", "baps", "bapbapbaps"])
    assert 0 == known > short > long > -math.inf


def test_the_speller_equals_witten_bell_by_hand_and_sums_to_one():
    speller = Speller(["ab", "b"])  # spelt backwards between marks: " ba " and " b "
    unigram = (2 + 3 / 256) / (5 + 3)
    assert speller.byte_prob("lower", b" ", ord("b")) == pytest.approx((2 + unigram) / (2 + 1))
    for context in (b"", b" ", b" b", b"zz"):
        assert sum(speller.byte_prob("lower", context, b) for b in range(256)) == pytest.approx(1)
    ending_in_b = type_name("lower", "b")
    expected = speller.byte_prob("lower", b" b", ord("a")) * speller.byte_prob("lower", b" ba", 32)
    assert speller.log_prob("ab", ending_in_b) == pytest.approx(math.log(expected))
    random = np.random.default_rng(0)
    share = sum(speller.sample(ending_in_b, random) == "ab" for _ in range(300)) / 300
    assert share == pytest.approx(expected, abs=0.1)


@pytest.mark.parametrize("rows", [0, 1, 13, 300])
def test_fast_products_equal_plain_ones(rows, route):
    torch.manual_seed(0)
    inputs = [torch.randn(size, requires_grad=True) for size in ((rows, 5), (7, 5), (7,))]
    results = []
    for function in (linear, torch.nn.functional.linear):
        output = function(*inputs)
        results.append([output, *torch.autograd.grad(output.square().sum(), inputs)])
    for fast, plain in zip(*results, strict=True):
        assert (fast - plain).norm() <= 1e-5 * plain.norm()


def test_dropout_keeps_the_mean():
    torch.manual_seed(0)
    dropped = dropout(torch.ones(333, 301), 0.25, training=True)
    assert (dropped == 0).float().mean().item() == pytest.approx(0.25, abs=0.01)
    assert dropped.mean().item() == pytest.approx(1, abs=0.01)
    with scaled_dropout(0.5):
        gentler = dropout(torch.ones(333, 301), 0.25, training=True)
    assert (gentler == 0).float().mean().item() == pytest.approx(0.125, abs=0.01)
