"""The compiled pool against the plain one, on random walks that share states and are compacted."""

import numpy as np
import pytest
import torch

from tests.support import PRESETS, tiny_network
from treewise.backend.dispatch import compiled
from treewise.rnng import compiled_vectors
from treewise.rnng.pool import Pool
from treewise.transitions.base import REDUCE, SHIFT


def wander(network, words):
    """Yield the predictions of many walkers, each of which often jumps to another's state."""
    pool, random = Pool(network, network.read([words])), np.random.default_rng(0)
    slots = np.zeros(40, dtype=int)
    states = pool.start(slots)
    for step in range(45):
        prediction = pool.predict(states, slots, slots < len(words))
        yield prediction.log_probs, prediction.vectors.numpy()
        allowed = np.isfinite(prediction.log_probs)
        allowed[:, REDUCE] &= ~prediction.only_top_open
        allowed[:, SHIFT] &= slots < len(words)
        rows = random.choice(np.flatnonzero(allowed.any(axis=1)), 1 if step % 9 == 8 else 40)
        actions = (random.random(allowed[rows].shape) * allowed[rows]).argmax(axis=1)
        states = pool.advance(states[rows], actions, slots[rows])
        slots = slots[rows] + (actions == SHIFT)
        if step % 14 == 13:
            states = pool.compact(states)[states]


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("part", ["parser", "lm"])
@pytest.mark.parametrize("cramped", [False, True])
def test_the_compiled_pool_equals_the_plain_one(part, preset, cramped, monkeypatch):
    if cramped:  # so that products are overwritten and keys collide all the time
        for name, size in (("MOST_AT_ONCE", 3), ("_RING", 8), ("_KNOWN", 4), ("_SPARE_ROWS", 0)):
            monkeypatch.setattr(compiled_vectors, name, size)
    network, words = tiny_network(part, preset, max_open=6), list("abcab") * 8
    with torch.inference_mode():
        expected = list(wander(network, words))
    network.float()
    with torch.inference_mode(), compiled():
        found = list(wander(network, words))
    for own, other in zip(found, expected, strict=True):
        np.testing.assert_allclose(own[0], other[0], atol=1e-4)
        np.testing.assert_allclose(own[1], other[1], atol=1e-4)
