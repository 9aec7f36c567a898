import os
import shutil
from urllib.parse import urlsplit

import pytest

import treewise
from tests.web.client import PATIENCE, serving
from tests.web.page import visit
from treewise.web.server import HOST

FLAGS = (
    "--disable-background-networking", "--disable-component-update", "--disable-gpu",
    "--disable-quic", "--disable-sync", "--no-first-run",
)  # fmt: skip


@pytest.fixture(scope="session")
def english():
    return treewise.load()


@pytest.fixture(scope="session")
def with_backbone(toy, causal):
    """A generator that reads through the tiny transformer, and splits text as English."""
    sizes = {"hidden": 4, "reader_hidden": 4, "epochs": 1}
    settings = treewise.TrainSettings(
        backbone=str(causal), tokenizer="english", transitions="in-order", **sizes
    )
    data = {"dev": toy / "dev.mrg", "output": toy / "backboned", "quiet": True}
    return treewise.train_lm(toy / "train.mrg", settings=settings, **data)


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


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("there is no chromium on PATH")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with playwright.sync_playwright() as driver:
        flags = [*FLAGS, *["--no-sandbox"] * is_root]
        browser = driver.chromium.launch(executable_path=chromium, args=flags)
        yield browser
        browser.close()


@pytest.fixture
def page(browser, server):
    """A page that fails its test by any exception, dialog, breach of policy or outside request."""

    def is_own(url):
        return urlsplit(url.removeprefix("blob:")).hostname == HOST

    page, faults = browser.new_page(), []
    page.set_default_timeout(PATIENCE * 1000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog), dialog.dismiss()))
    page.on("console", lambda m: "Failed to load resource" in m.text or faults.append(m.text))
    page.on("request", lambda r: is_own(r.url) or faults.append(r))
    visit(page, server)
    yield page
    page.close()
    assert not faults
