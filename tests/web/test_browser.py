"""The page in headless Chromium, compared with what the routes answer."""

import os
import shutil

import pytest

from tests.web.client import PATIENCE, ask

playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="there is no chromium on PATH")

FLAGS = (
    "--disable-background-networking", "--disable-component-update", "--disable-gpu",
    "--disable-quic", "--disable-sync", "--no-first-run",
)  # fmt: skip
VIEWS = ("Tree", "Actions", "Beam", "Sentiment")
TEXT = "The (old) dog barks."


@pytest.fixture(scope="module")
def browser():
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with playwright.sync_playwright() as driver:
        flags = [*FLAGS, *["--no-sandbox"] * is_root]
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=flags)
        yield browser
        browser.close()


@pytest.fixture
def page(browser, server, toy_server):
    """A page that fails its test by any exception, dialog, breach of policy or outside request."""
    page, faults = browser.new_page(), []
    own = (server.url, toy_server.url, f"blob:{server.url}")
    page.set_default_timeout(PATIENCE * 1000)
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog), dialog.dismiss()))
    page.on("console", lambda m: "Failed to load resource" in m.text or faults.append(m.text))
    page.on("request", lambda r: r.url.startswith(own) or faults.append(r))
    page.goto(server.url)
    yield page
    page.close()
    assert not faults


def submit(page, text):
    page.get_by_label("Sentence").fill(text)
    page.keyboard.press("Enter")
    page.wait_for_selector("#view[aria-busy=false]", state="attached")


def choose(page, view):
    page.get_by_role("button", name=view, exact=True).press("Enter")
    page.wait_for_selector("#view[aria-busy=false]", state="attached")


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def test_stepping_through_actions(page, server):
    parse = ask(server, "parse", TEXT).body
    words, actions = [token["text"] for token in parse["tokens"]], parse["actions"]
    submit(page, TEXT)
    assert texts(page, "code") == [parse["tree"]]
    choose(page, "Actions")
    stack, buffer = [], list(words)
    for action in actions:
        assert (texts(page, "#buffer li"), len(texts(page, "#stack li"))) == (buffer, len(stack))
        page.keyboard.press("ArrowRight")
        if action == "REDUCE":
            while stack.pop() != "open":
                pass
        elif action == "SHIFT":
            buffer.pop(0)
        stack.append("open" if action.startswith("NT") else "whole")
        assert page.locator("#stack .opened").count() == stack.count("open")
        assert texts(page, "#actions [aria-current=true]")[0].endswith(action)
    assert (texts(page, "#so-far .word"), texts(page, "#buffer li")) == (words, [])

    page.get_by_role("button", name="Previous").click()
    choose(page, "Tree")
    choose(page, "Actions")
    assert page.get_by_label("Step").input_value() == str(len(actions) - 1)
    page.get_by_label("Sentence").press("Home")  # in the text box, keys move the caret
    assert texts(page, "#buffer li") != words
    page.get_by_label("Step").press("Home")
    assert texts(page, "#buffer li") == words


def test_saving_the_picture(page, server):
    submit(page, TEXT)
    with page.expect_download() as download:
        page.get_by_role("link", name="Save as SVG").click()
    assert download.value.path().read_text("utf-8") == ask(server, "parse", TEXT).body["svg"]


def test_the_beam_and_sentiment(page, server):
    tokens = ask(server, "surprisal", TEXT).body["tokens"]
    submit(page, TEXT)
    choose(page, "Beam")
    shown = [*map(float, texts(page, "#surprisals .number"))]
    assert shown == pytest.approx([token["surprisal"] for token in tokens], abs=0.051)
    for token in tokens:
        rows = texts(page, "#analyses .brackets")
        assert len(set(rows)) == len(token["analyses"])
        assert all(row.strip().endswith(token["text"]) for row in rows)
        page.keyboard.press("ArrowRight")

    phrases = ask(server, "sentiment", TEXT).body["phrases"]
    choose(page, "Sentiment")
    assert texts(page, "#phrases tbody th") == [phrase["text"] for phrase in phrases]
    assert texts(page, "#phrases td:first-of-type") == [phrase["name"] for phrase in phrases]


def test_markup_is_only_ever_a_word(page):
    words = ["<script>", "alert(1)", "</script>", "\"'><img/src=x/onerror=alert`1`>", "&amp;", "猫"]
    page.get_by_label("Split at spaces only").check()
    submit(page, " ".join([*words, "a\x01\uffffb"]))
    for view in VIEWS:
        choose(page, view)
        selector = "#view .word" if view in ("Actions", "Beam") else "#view svg text"
        shown = {text.removesuffix("*") for text in texts(page, selector)}
        assert set(words) - {"alert(1)"} <= shown
        assert page.locator("#view :is(script, img, parsererror)").count() == 0


def test_a_narrow_window_does_not_scroll_sideways(page):
    page.set_viewport_size({"width": 340, "height": 640})
    submit(page, "The dog saw " + "w" * 80 + " in the park.")
    for view in VIEWS:
        choose(page, view)
        page.keyboard.press("End")
        assert page.evaluate("() => document.documentElement.scrollWidth <= innerWidth")


def test_errors_are_shown_and_pass(page, toy_server):
    page.goto(toy_server.url)
    submit(page, "dog " * 101)
    assert "101 tokens" in page.get_by_role("status").inner_text()
    submit(page, "the dog")
    choose(page, "Sentiment")
    assert "treewise train sentiment" in page.get_by_role("status").inner_text()
    choose(page, "Tree")
    assert page.locator("#view svg").count() == 1
