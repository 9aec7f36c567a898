"""What can be seen, on a phone and on a desktop."""

import pytest

from tests.web.page import VIEWS, choose, submit, visit

PHONE, DESKTOP = {"width": 360, "height": 640}, {"width": 1200, "height": 750}
REVIEW = "The plot is dull, but the acting is wonderful."


def boxes(page, selector):
    script = "all => all.map((element) => element.getBoundingClientRect().toJSON())"
    return page.locator(selector).evaluate_all(script)


def is_seen(locator):
    """Return whether an element's middle is on the screen, with nothing over it."""
    return locator.evaluate(
        """(element) => {
            const { x, y, width, height } = element.getBoundingClientRect();
            return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        }"""
    )


def resize(page, width, height):
    page.set_viewport_size({"width": width, "height": height})
    page.evaluate("() => new Promise(requestAnimationFrame)")  # by then the page has been told


def test_a_narrow_window_does_not_scroll_sideways(page, server):
    page.set_viewport_size({"width": 340, "height": 640})
    visit(page, server, text="The dog saw " + "w" * 80 + ".", other="It is.", width=10)
    for view in VIEWS:
        choose(page, view)
        page.keyboard.press("End")
        assert page.evaluate("() => document.documentElement.scrollWidth <= innerWidth")


def test_a_phone_shows_the_word_and_its_leading_analysis_together(page, server):
    page.set_viewport_size(PHONE)
    visit(page, server, view="beam", text=REVIEW, width=10)
    for key in ("Home", "End"):
        page.keyboard.press(key)
        assert is_seen(page.locator("#surprisals [aria-current=true] .number"))
        assert is_seen(page.locator("#analyses .brackets").first)


@pytest.mark.parametrize("size", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_phrases_have_room_and_bars_have_equal_tracks(size, page, server):
    page.set_viewport_size(size)
    visit(page, server, view="sentiment", text=REVIEW, other="It is.", width=10)
    assert min(box["width"] for box in boxes(page, "#phrases tbody th")) > 150
    assert max(box["right"] for box in boxes(page, "#phrases td")) <= size["width"]
    lists = {"Sentiment": ["#phrases"], "Beam": ["#surprisals", "#analyses"], "Compare": ["#pairs"]}
    for view, selectors in lists.items():
        choose(page, view)
        for selector in selectors:
            widths = [box["width"] for box in boxes(page, f"{selector} .bar")]
            assert 20 < min(widths) > max(widths) - 1


def test_compare_hides_no_word_and_no_ending(page, server):
    start = (
        "The experienced committee said that the men in the park and the dogs in the house were "
    )
    pair = {"text": start + "uninterested.", "other": start + "uninteresting."}
    visit(page, server, view="compare", width=10, **pair)
    overflowing = """all => all.filter((e) => e.scrollWidth > e.clientWidth + 1
        || e.scrollHeight > e.clientHeight + 1).length"""
    for width in (360, 740, 760, 900, 1100, 1130, 1400):
        resize(page, width, 750)
        assert page.locator("#sentence, #other, #pairs").evaluate_all(overflowing) == 0
        words = boxes(page, "#pairs .word")
        assert page.locator("#pairs .token").evaluate_all(overflowing) == 0
        if width > 360:  # on a phone, a long word may take two lines
            assert max(word["height"] for word in words) < 1.5 * words[0]["height"]
    page.keyboard.press("End")
    for seen in ("#pairs [aria-current=true]", ".stepper input", ".stacked .brackets"):
        assert is_seen(page.locator(seen).first)


@pytest.mark.parametrize("view", ["beam", "compare"])
def test_the_guide_shows_what_shading_looks_like(page, server, view):
    visit(page, server, view=view, text="It rains.", other="It snows.")
    colour = "element => getComputedStyle(element).backgroundColor"
    assert page.locator(".guide .folded").evaluate(colour) != "rgba(0, 0, 0, 0)"


def test_a_tree_follows_the_window(page):
    resize(page, 1200, 900)
    submit(page, "The old dog saw the young cat in the garden of the house.")
    widths = []
    for width in (1200, 560, 1200):
        resize(page, width, 900)
        [frame], [picture] = boxes(page, ".picture"), boxes(page, ".picture svg")
        assert picture["width"] <= frame["width"]
        widths.append(picture["width"])
    assert widths[0] == widths[2] > 560


def test_a_long_tree_opens_with_words_in_view_and_can_be_fitted(page):
    for size, noun in ((PHONE, "dog"), (DESKTOP, "cat")):
        resize(page, **size)
        submit(page, f"The {noun} " + "of the man in the park " * 9 + "ran to the house.")
        word = page.locator(".picture text", has_text=noun)
        if size is PHONE:  # where this sentence's box fills the window
            page.locator("figcaption").evaluate("caption => caption.scrollIntoView()")
        assert is_seen(word)
        assert boxes(page, ".picture svg")[0]["width"] > size["width"]
        page.get_by_role("button", name="Fit to window").click()
        assert boxes(page, ".picture svg")[0]["width"] < size["width"]
