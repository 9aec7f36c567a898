"""The first use of a model whose transformer is not cached. No test races a clock."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from tests.web.client import ask, call, refusal, serving
from tests.web.hub import COMMIT, NAME, WEIGHTS, standing_in
from tests.web.page import choose, settle, status, texts, visit
from treewise import BeamConfig
from treewise.pretrained.download import Download, needs_download
from treewise.store.folders import read_settings, settings_bytes
from treewise.web.answers import Answers

TEXT = "the dog sees"


@pytest.fixture
def hub(with_backbone, causal, tmp_path, monkeypatch):
    """The only bundled model is now "large", whose backbone is on this hub."""
    part = shutil.copytree(with_backbone.path / "lm", tmp_path / "bundled" / "large" / "lm")
    settings = read_settings(part)
    settings["architecture"] |= {"backbone": NAME, "revision": COMMIT}
    (part / "settings.json").write_bytes(settings_bytes(settings))
    monkeypatch.setattr("treewise.web.models.BUNDLED", tmp_path / "bundled")
    with standing_in(causal, tmp_path / "cache", monkeypatch) as hub:
        yield hub


def test_a_download_is_shown_and_then_the_result(page, hub, model, with_backbone):
    with serving(model) as server:
        visit(page, server, view="compare", text=TEXT, other="the cats", width=10)
        page.get_by_label("Model").select_option("large")
        bar = page.locator("progress[value]:not([value='0'])")
        received, size = bar.evaluate("bar => [bar.value, bar.max]")
        assert 0 < received <= size / 2
        assert size == len(hub.files[WEIGHTS])
        assert status(page).startswith(f"Downloading {NAME}: 0 of 0 MB")

        page.get_by_label("Model").select_option("model")  # the others are not held up
        choose(page, "Tree")
        assert texts(page, "code") == [str(model.parse([TEXT])[0])]

        page.get_by_label("Model").select_option("large")
        page.get_by_role("button", name="Beam", exact=True).click()
        bar.wait_for()
        hub.released.set()
        settle(page)
        assert status(page) == ""
    [expected] = with_backbone.surprisal([TEXT], beam=BeamConfig(action_beam=10))
    shown = [*map(float, texts(page, "#surprisals .number"))]
    assert shown == pytest.approx([word.surprisal for word in expected.words], abs=0.051)
    assert hub.sent.count(WEIGHTS) == 1


def test_a_failed_download_can_be_tried_again(page, hub, model):
    hub.is_down = True
    hub.released.set()
    with serving(model) as server:
        refusal(ask(server, "surprisal", TEXT, model="large"), 501)
        visit(page, server, model="large", view="beam", text=TEXT, width=10)
        assert status(page).startswith(f"{NAME} could not be downloaded")
        assert "press Analyse" in status(page)
        hub.is_down = False
        page.get_by_role("button", name="Analyse").click()
        settle(page)
        assert texts(page, "#surprisals .word") == TEXT.split()


def test_neither_downloading_nor_loading_counts_towards_the_wait(hub, model, monkeypatch):
    load, clock = Answers.load, [0]

    def an_hour_passes():
        clock[0] += 3600
        time.sleep(0.3)  # for the waiting request to look at the clock

    monkeypatch.setattr("treewise.web.worker.time", SimpleNamespace(monotonic=lambda: clock[0]))
    monkeypatch.setattr(Answers, "load", lambda *given: (an_hour_passes(), load(*given)))
    with serving(model) as server, ThreadPoolExecutor(1) as client:
        reply = client.submit(ask, server, "surprisal", TEXT, model="large", action_beam=10)
        while not call(server, "GET", "/api/surprisal/downloads?model=large").body["downloads"]:
            time.sleep(0.05)
        an_hour_passes()
        assert call(server, "GET", "/api/surprisal/downloads").body == {"downloads": []}
        hub.released.set()
        assert reply.result().status == 200


def test_a_stopped_download_leaves_no_partial_file(hub, tmp_path, monkeypatch):
    monkeypatch.setattr("treewise.pretrained.download._STOP_SECONDS", 0)
    download = Download(NAME, COMMIT)
    while not download.progress()[0]:
        time.sleep(0.05)
    download.stop()
    hub.released.set()
    assert download.finished.exception()
    assert needs_download(NAME, COMMIT)
    assert not [*tmp_path.rglob("*.incomplete")]
