from pathlib import Path

import pytest

import treewise


@pytest.fixture(scope="session")
def stored():
    """A tiny model with every part. Its files never change."""
    return treewise.load(Path(__file__).parents[1] / "released" / "format-1" / "default")
