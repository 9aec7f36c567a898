"""The adaptive search and the particle filter, against enumeration and literal versions."""

import math

import numpy as np
import pytest
import torch

from tests.reference.rnng import Literal, adaptive_search, log_sum, particle_filter
from tests.support import PRESETS, tiny_network
from treewise.core.options import AdaptiveSearch, BeamConfig, ParticleFilter
from treewise.rnng.generating import search
from treewise.search.survivors import BeamOutputs

pytestmark = pytest.mark.parametrize("preset", PRESETS)


@pytest.fixture(autouse=True)
def no_gradients():
    with torch.no_grad():
        yield


@pytest.mark.parametrize("config", [AdaptiveSearch(1e-9), ParticleFilter(10**7)], ids=str)
def test_a_wide_search_equals_enumeration(preset, config):
    generator, words = tiny_network("lm", preset, max_open=3), ["a", "zz"]
    literal = Literal(generator, words)
    states, before = literal.everything(), 0.0
    by_actions = {state.actions: state for state in states}
    (path,) = search(generator, [words], config, BeamOutputs(actions=True))
    for position, word in enumerate(path, 1):
        here = [s for s in states if s.position == position and s.actions[-1] == 0]
        prefix = log_sum(s.log_prob for s in here)
        lexical = sum(
            math.exp(s.log_prob - prefix) * float(literal.word_log_prob(by_actions[s.actions[:-1]]))
            for s in here
        )
        assert word.word_log_prob == pytest.approx(prefix - before, abs=1e-4)
        assert word.syntactic_log_prob == pytest.approx(prefix - before - lexical, abs=1e-3)
        assert word.error < 1e-3
        exact = [float(by_actions[tuple(actions)].log_prob) for actions in word.actions]
        np.testing.assert_allclose(word.log_probs, exact, atol=1e-5)
        before = prefix


@pytest.mark.parametrize("tolerance", [0.3, 0.03])
def test_a_narrow_adaptive_search_equals_the_literal_one(preset, tolerance):
    generator, words = tiny_network("lm", preset, max_open=4), list("abca")
    (path,) = search(generator, [words], AdaptiveSearch(tolerance), BeamOutputs(actions=True))
    expected = adaptive_search(Literal(generator, words), tolerance)
    for found, (states, log_prob, error) in zip(path, expected, strict=True):
        shown = states[: len(found.actions)]
        assert found.word_log_prob == pytest.approx(log_prob, abs=1e-5)
        assert found.error == pytest.approx(error, abs=1e-5)
        assert found.actions == [list(state.actions) for state in shown]
        np.testing.assert_allclose(found.log_probs, [s.log_prob for s in shown], atol=1e-5)


@pytest.mark.parametrize("count", [1, 7, 60])
def test_few_particles_equal_the_literal_filter(preset, count):
    generator, words = tiny_network("lm", preset, max_open=4, seed=count), list("abca")
    (path,) = search(generator, [words], ParticleFilter(count), BeamOutputs(actions=True))
    for found, states in zip(path, particle_filter(Literal(generator, words), count), strict=True):
        assert found.actions == [list(state.actions) for state in states]
        np.testing.assert_allclose(found.log_probs, [s.log_prob for s in states], atol=1e-5)


@pytest.mark.parametrize(
    ("narrow", "wide"),
    [
        (AdaptiveSearch(0.2), AdaptiveSearch(0.001)),
        (BeamConfig(action_beam=2), BeamConfig(action_beam=500, word_beam=500)),
        (ParticleFilter(3), ParticleFilter(3000)),
    ],
    ids=str,
)
def test_the_estimated_error_falls_as_a_search_widens(preset, narrow, wide):
    generator, words = tiny_network("lm", preset, max_open=3), list("abc")
    errors = [
        sum(word.error for word in search(generator, [words], config, BeamOutputs())[0])
        for config in (narrow, wide)
    ]
    assert errors[0] > 3 * errors[1] >= 0
