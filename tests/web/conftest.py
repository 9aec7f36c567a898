import pytest

import treewise
from tests.web.client import serving


@pytest.fixture(scope="session")
def english():
    return treewise.load()


@pytest.fixture(scope="module")
def server(english):
    """A server of the bundled model, which has every part that the page shows."""
    with serving(english) as server:
        yield server


@pytest.fixture(scope="module")
def toy_server(model):
    """A server of the toy model, which is quick and has no sentiment."""
    with serving(model) as server:
        yield server
