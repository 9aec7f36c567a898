"""The engine against the literal equations."""

import numpy as np
import pytest
import torch

from tests.reference.rnng import Literal
from tests.support import PRESETS, tiny_network
from treewise.engine import pool as engine
from treewise.engine.matrices import IN_INTEGERS, Packer
from treewise.engine.tables import LSTMS
from treewise.engine.words import project
from treewise.lexicon.vocabulary import Vocabulary
from treewise.rnng.drawing_words import WordDrawer
from treewise.rnng.network import RNNG
from treewise.rnng.pools import generator_pool, parser_pool
from treewise.search.generation import Draft
from treewise.transitions.rules import REDUCE, SHIFT


@pytest.fixture(autouse=True)
def no_gradients():
    with torch.no_grad():
        yield


def in_eight_bits(weight):
    scale = abs(weight).max(axis=1, keepdims=True) / 127
    return np.rint(weight / scale) * scale


@pytest.mark.parametrize(
    "shape", [(1, 2, 1), (5, 7, 64), (13, 40, 65), (200, 9, 130), (7, 1500, 3)]
)
@pytest.mark.parametrize("in_integers", [False, True])
def test_a_packed_matrix_gives_the_sum_of_terms(shape, in_integers):
    (rows, inputs, outputs), random = shape, np.random.default_rng(0)
    x, weight, bias = (
        random.standard_normal(size, np.float32)
        for size in ((rows, inputs), (outputs, inputs), outputs)
    )
    x[0], weight[0] = -3, np.linspace(0.995, 1, inputs)  # the largest sum that integers can reach
    weight = in_eight_bits(weight) if in_integers else weight
    packer, generator = Packer([weight.shape]), tiny_network("lm")
    packer.add(0, weight, bias)
    pool = generator_pool(generator, generator.read([["a"]]))
    network = pool.weights.network._replace(matrices=packer.matrices)
    tables = pool.tables._replace(rounded=engine.room_for_rounding(inputs))

    def product(x):
        out = np.empty((len(x), 192), np.float32)
        project(network, tables, np.zeros(len(x), dtype=int), x, out)
        return out[:, :outputs]

    assert packer.matrices.places[0, IN_INTEGERS] == in_integers
    expected = (x[:, None].astype(float) * weight).sum(axis=2) + bias
    np.testing.assert_allclose(product(x), expected, rtol=1e-5, atol=3e-4 * inputs**0.5)
    assert np.array_equal(product(x[-1:]), product(x)[-1:])


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("part", ["parser", "lm"])
@pytest.mark.parametrize("cramped", [False, True])
def test_walkers_that_share_states_get_the_literal_predictions(part, preset, cramped, monkeypatch):
    network, words = tiny_network(part, preset, max_open=6), list("abcab") * 4
    if cramped:  # so that products are overwritten, keys collide and tables grow all the time
        sizes = {"_BATCH": 3, "_RING": 8, "_KNOWN": 4, "_SPARE": 0, "_GROWTH": 1}
        for name, size in sizes.items():
            monkeypatch.setattr(engine, name, size)
        for weight in (own for own in network.parameters() if own.dim() == 2):
            weight.copy_(torch.from_numpy(in_eight_bits(weight.numpy())))
    pool = (parser_pool if part == "parser" else generator_pool)(network, network.read([words]))
    assert pool.weights.network.matrices.places[LSTMS, IN_INTEGERS] == cramped
    literal, random, slots = Literal(network, words), np.random.default_rng(0), np.zeros(8, int)
    states, twins = pool.start(slots), [literal.start()] * 8
    for step in range(22):
        prediction = pool.predict(states, slots, *[slots < len(words)] * (part == "parser"))
        expected = np.full(prediction.log_probs.shape, -np.inf)
        for row, twin in zip(expected, twins, strict=True):
            options = literal.options(twin)
            row[[*options]] = [*options.values()]
        np.testing.assert_allclose(prediction.log_probs, expected, atol=3e-4 if cramped else 1e-5)
        allowed = np.isfinite(expected)
        allowed[:, REDUCE] &= ~prediction.only_top_open
        rows = random.choice(np.flatnonzero(allowed.any(axis=1)), 1 if step % 9 == 8 else 8)
        actions = (random.random(allowed[rows].shape) * allowed[rows]).argmax(axis=1)
        twins = [literal.apply(twins[k], int(a), 0) for k, a in zip(rows, actions, strict=True)]
        states = pool.advance(states[rows], actions, slots[rows])
        slots = slots[rows] + (actions == SHIFT)
        if step % 7 == 6:
            states = pool.compact(states)[states]
    assert pool.actions(states) == [list(twin.actions) for twin in twins]


@pytest.mark.parametrize("sizes", [[1], [3, 1, 2], [70, 5, 130, 64], [2] * 70])
def test_words_are_scored_and_mixed_as_the_whole_distribution_says(sizes):
    random, tiny, count = np.random.default_rng(0), tiny_network("lm"), sum(sizes)
    tags = np.repeat(random.choice(["N", "V", "P"], len(sizes)), sizes)
    known, saved = [f"w{k}" for k in range(count)], tiny.vocabulary.to_json()
    saved |= {"entries": known + [name for name in saved["entries"] if " " in name]}
    saved |= {"counts": [1] * count, "tags": tags.tolist(), "class_sizes": sizes}
    network = RNNG(tiny.architecture, Vocabulary.from_json(saved), tiny.labels).eval()
    for _ in range(2):  # the second time, the weights have changed since they were packed
        for weight in network.parameters():
            weight.normal_()
        words = np.repeat(random.integers(count, size=40), random.integers(1, 12, 40))
        pool = generator_pool(network, network.read([[known[k] for k in words]]))
        u = random.uniform(-1, 1, (9, pool.state_width)).astype(np.float32)
        states = torch.from_numpy(u[:, :3]).repeat_interleave(count, dim=0)
        probs = network.words(states, np.tile(np.arange(count), 9), network.embedding.weight)
        probs, rows = probs.double().exp().view(9, -1).numpy(), random.integers(9, size=len(words))
        found, given_tag = pool.word_log_probs(u, rows, np.arange(len(words)))
        for k, (row, word) in enumerate(zip(rows, words, strict=True)):
            own, of_tag = probs[row, word], probs[row, tags == tags[word]].sum()
            assert (found[k], given_tag[k]) == pytest.approx(np.log([own, own / of_tag]), abs=1e-4)
        shares, firsts = random.dirichlet(np.ones(9)), network.words.first
        np.testing.assert_allclose(pool.next_word(u, shares, 0, 0)[0], shares @ probs, atol=1e-6)
        by_class = np.add.reduceat(pool.next_word(u, shares, 0, 0.1)[0], firsts)
        np.testing.assert_allclose(by_class, np.add.reduceat(shares @ probs, firsts), atol=1e-6)
        members = pool.member_probs(u, np.zeros(9, dtype=int))[:, : sizes[0]]
        first = probs[:, : sizes[0]]
        np.testing.assert_allclose(members, first / first.sum(axis=1)[:, None], atol=1e-5)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("temperature", [1, 0.7])
def test_drawn_words_are_read_as_given_ones_are(preset, temperature):
    generator, prefixes = tiny_network("lm", preset), [["b"], [], ["c", "a"], ["b"]]
    drafts = [Draft(np.random.default_rng(k), own, 4) for k, own in enumerate(prefixes)]
    drawer, slots, shifts = WordDrawer(generator, drafts), np.arange(4) * 5, np.full(4, SHIFT)
    states = drawer.pool.start(slots)
    for step in range(4):
        new = [k for k, draft in enumerate(drafts) if len(draft.words) == step]
        u, streams = drawer.pool.predict(states, slots + step).vectors, [d.random for d in drafts]
        words = drawer.draw(u[new], slots[new] + step, [streams[k] for k in new], temperature)
        for k, word in zip(new, words, strict=True):
            drafts[k].words.append(word)
        states = drawer.pool.advance(states, shifts, slots + step)
    for draft, found in zip(drafts, drawer.pool.predict(states, slots + 4).log_probs, strict=True):
        literal = Literal(generator, draft.words)
        state = literal.start()
        for _ in draft.words:
            state = literal.apply(state, SHIFT, 0)
        options = literal.options(state)
        np.testing.assert_allclose(found[[*options]], [*options.values()], atol=1e-5)
