"""Every bundled model still says what was recorded. The large ones download their backbones."""

from functools import lru_cache

import pytest

import treewise
from tests.golden.outputs import WORK, output, recorded
from treewise.parts import BUNDLED

# A search can take one action more or fewer on another processor.
TOLERANCES = {"log_prob": 0.01, "surprisal": 0.05, "measures": 0.05, "sentiment": 0.02}
load = lru_cache(maxsize=1)(treewise.load)


def test_every_bundled_model_is_recorded():
    assert set(WORK) == {path.name for path in BUNDLED.glob("*/")}


@pytest.mark.parametrize(("name", "work"), [(name, work) for name in WORK for work in WORK[name]])
def test_a_bundled_model_says_what_was_recorded(name, work):
    found, expected = output(load(name), name, work), recorded(name)[work]
    if work in TOLERANCES:
        assert found == [pytest.approx(own, abs=TOLERANCES[work]) for own in expected]
    else:  # rounding may settle one close choice the other way
        assert len([pair for pair in zip(found, expected, strict=True) if pair[0] != pair[1]]) <= 1
