"""The address, the form and the result always agree."""

from tests.web.page import choose, settle, status, submit, texts, visit


def showing(page):
    """Return the sentence, the view, and the step if the view has steps."""
    settle(page)
    steps = [int(slider.input_value()) for slider in page.get_by_label("Step").all()]
    [view] = texts(page, "nav [aria-pressed=true]")
    return page.get_by_label("Sentence").input_value(), view, *steps


def test_reload_back_and_forward(page):
    first, second = "Tom & 猫 pay 5% + #1.", "It rains."
    submit(page, first)
    choose(page, "Actions")
    page.get_by_label("Transitions").select_option("in-order")
    settle(page)
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    page.wait_for_url("**step=3")
    before = texts(page, "#view")
    page.reload()
    assert (showing(page), texts(page, "#view")) == ((first, "Actions", 3), before)

    page.keyboard.press("ArrowRight")
    submit(page, second)
    assert showing(page) == (second, "Actions", 0)
    page.go_back()
    assert showing(page) == (first, "Actions", 4)
    page.go_back()  # steps add nothing to the history
    assert page.get_by_label("Transitions").input_value() == "top-down"
    page.go_back()
    assert showing(page) == (first, "Tree")
    page.go_forward()
    assert showing(page) == (first, "Actions", 0)


def test_a_link_holds_every_choice_and_sends_none_in_the_url(page, server):
    page.get_by_label("Model").select_option("zh")
    page.get_by_label("Split at spaces only").check()
    choose(page, "Compare")
    page.get_by_label("Search").select_option("10")
    page.get_by_label("Compare with").fill("他 看书")
    submit(page, "我们 看书")
    page.keyboard.press("End")
    page.wait_for_url("**step=1")
    link, before = page.url, texts(page, "#view")
    assert link.startswith(f"{server.url}#")
    page.goto("about:blank")
    page.goto(link)
    assert (showing(page), texts(page, "#view")) == (("我们 看书", "Compare", 1), before)


def test_a_damaged_link_shows_what_it_can(page, server):
    visit(page, server, text="It is.", view="constructor", step="-1", width="x", input="trees")
    assert (showing(page), status(page)) == (("It is.", "Tree"), "")
    visit(page, server, text="It is.", view="beam", step="9" * 400)
    assert showing(page) == ("It is.", "Beam", 2)


def test_no_result_stands_under_another_sentence(page):
    submit(page, "It is wonderful.")
    page.get_by_label("Sentence").fill("It is awful.")
    assert page.locator("#view").evaluate("view => getComputedStyle(view).opacity") != "1"
    choose(page, "Sentiment")
    assert texts(page, "#phrases tbody th")[0] == "It is awful."
    assert page.locator("#view").evaluate("view => getComputedStyle(view).opacity") == "1"


def test_a_faded_result_cannot_be_saved(page):
    def can_be_reached():
        return page.locator("a[download]").evaluate(
            """(link) => {
                link.focus();
                const { x, y } = link.getBoundingClientRect();
                const underPointer = document.elementFromPoint(x + 5, y + 5);
                return link === underPointer || link === document.activeElement;
            }"""
        )

    submit(page, "It rains.")
    for label, before in (("Sentence", "It rains."), ("Pattern", "")):
        page.get_by_label(label).fill("NP")
        assert not can_be_reached()
        page.get_by_label(label).fill(before)
        assert can_be_reached()


def test_the_second_sentence_starts_as_a_copy_of_the_first(page):
    for text in ("It rains.", "It snows"):  # a copy that was not used is not kept
        choose(page, "Tree")
        submit(page, text)
        choose(page, "Compare")
        assert page.get_by_label("Compare with").input_value() == text
        assert status(page) == "Change the second sentence and press Enter."
    page.keyboard.type(" hard\n")  # the caret is at the end of the copy
    settle(page)
    assert texts(page, "#pairs .word") == ["It", "It", "snows", "snows", "hard"]


def test_a_slow_answer_is_dropped_for_a_later_one(page):
    page.route("**/api/parse", lambda _: None, times=1)  # never answered
    with page.expect_request("**/api/parse"):
        page.get_by_label("Sentence").fill("It rains.")
        page.keyboard.press("Enter")
    with page.expect_event("requestfailed"):
        submit(page, "It snows.")
    assert status(page) == ""
    assert "snows" in texts(page, "code")[0]


def test_arrow_keys_step_straight_after_enter(page):
    for view in ("Actions", "Beam"):
        choose(page, view)
        submit(page, f"{view} work.")
        page.keyboard.press("ArrowRight")
        assert showing(page) == (f"{view} work.", view, 1)


def test_an_example_can_be_chosen_again_after_an_edit(page):
    for _ in range(2):
        page.get_by_label("Sentence").fill("edited")
        page.get_by_role("link", name="a review").click()
        page.wait_for_selector("body:not(.edited) #promise")
        assert showing(page)[0].startswith("The plot")
