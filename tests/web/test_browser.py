"""The views in headless Chromium, compared with what the routes answer."""

import pytest

import treewise
from tests.web.client import ask, serving
from tests.web.page import VIEWS, choose, settle, status, submit, texts, visit
from treewise.text.conventions import Conventions

TEXT = "The (old) dog barks."


@pytest.mark.parametrize("transitions", ["top-down", "in-order"])
def test_stepping_through_actions(transitions, page, server):
    parse = ask(server, "parse", TEXT, transitions=transitions).body
    words, actions = [token["text"] for token in parse["tokens"]], parse["actions"]
    top_down = ask(server, "parse", TEXT).body["actions"]
    submit(page, TEXT)
    assert texts(page, "code") == [parse["tree"]]
    choose(page, "Actions")
    page.get_by_label("Transitions").select_option(transitions)
    settle(page)
    stack, buffer = [], list(words)
    for action in actions:
        assert (texts(page, "#buffer li"), len(texts(page, "#stack li"))) == (buffer, len(stack))
        page.keyboard.press("ArrowRight")
        if action == "REDUCE":
            while stack.pop() != "open":
                pass
            if transitions == "in-order":
                stack.pop()  # the first child
        elif action == "SHIFT":
            buffer.pop(0)
        stack.append("open" if action.startswith("NT") else "whole")
        assert page.locator("#stack .opened").count() == stack.count("open")
        assert texts(page, "#actions [aria-current=true]")[0].endswith(action)
    assert (texts(page, "#so-far .word"), texts(page, "#buffer li")) == (words, [])
    labels = [label for label in texts(page, "#so-far .label") if label != ")"]
    assert labels == [f"({name[3:-1]}" for name in top_down if name.startswith("NT")]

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
    tokens = ask(server, "surprisal", TEXT, top=10).body["tokens"]
    submit(page, TEXT)
    choose(page, "Beam")
    shown = [*map(float, texts(page, "#surprisals .number"))]
    assert shown == pytest.approx([token["surprisal"] for token in tokens], abs=0.051)
    marked = ["◆" in row for row in texts(page, "#surprisals li")]
    assert marked == [token["leader_changed"] for token in tokens]
    for token in tokens:
        rows = texts(page, "#analyses .brackets")
        assert len(set(rows)) == len(token["analyses"])
        assert all(row.strip().endswith(token["text"]) for row in rows)
        page.keyboard.press("ArrowRight")

    phrases = ask(server, "sentiment", TEXT).body["phrases"]
    choose(page, "Sentiment")
    assert texts(page, "#phrases tbody th") == [phrase["text"] for phrase in phrases]
    assert texts(page, "#phrases td:first-of-type") == [phrase["name"] for phrase in phrases]


def test_two_sentences_are_compared_word_by_word(page, server):
    pair = ["The old dog ran.", "the dog sat down."]
    first, second = (ask(server, "surprisal", text).body["tokens"] for text in pair)
    submit(page, pair[0])
    choose(page, "Compare")
    page.get_by_label("Compare with").fill(pair[1])
    page.keyboard.press("Enter")
    settle(page)
    places = [(0, 0), (1, None), (2, 1), (3, 2), (None, 3), (4, 4)]
    assert page.locator("#pairs > li").count() == len(places)
    for row, (i, j) in enumerate(places, 1):
        tokens = [first[i] if i is not None else None, second[j] if j is not None else None]
        line = f"#pairs > :nth-child({row})"
        for token, cell in zip(tokens, texts(page, f"{line} .token"), strict=True):
            mark = token and "*" * token["unknown"] + "◆" * token["leader_changed"]
            assert cell == (f"{token['text']}{mark}{token['surprisal']:.1f}" if token else "")
        [shown] = texts(page, f"{line} .difference")
        if all(tokens):
            expected = tokens[0]["surprisal"] - tokens[1]["surprisal"]
            assert float(shown.replace("−", "-")) == pytest.approx(expected, abs=0.051)
        else:
            assert shown == ""
        for token, leaders in zip(tokens, page.locator(".stacked ol").all(), strict=True):
            assert leaders.text_content().strip().endswith(token["text"] if token else "")
        page.keyboard.press("ArrowRight")
    totals = [sum(token["surprisal"] for token in tokens) for tokens in (first, second)]
    assert [*map(float, texts(page, ".total .number"))] == pytest.approx(totals, abs=0.051)


def test_markup_is_only_ever_a_word(page, server):
    words = ["<script>", "\"'><img/src=x/onerror=alert`1`>", "&amp;", "#a=%20+", "猫", ":)"]
    text = " ".join([*words, "a\x01\uffffb"])
    visit(page, server, text=text, other=text, input="tokens", width=10)
    for view in VIEWS:
        choose(page, view)
        selector = "#view svg text" if view in ("Tree", "Sentiment") else "#view .word"
        shown = {text.removesuffix("*") for text in texts(page, selector)}
        assert set(words) <= shown
        assert page.locator("#view :is(script, img, parsererror)").count() == 0
    visit(page, server, text="dog", model=words[1])
    assert "has no model" in status(page)
    assert texts(page, "#model :checked") == [words[1]]
    assert page.locator("img").count() == 1  # the icon


def test_errors_and_warnings_are_shown_and_pass(page, server):
    submit(page, "dog " * 101)
    assert "101 tokens" in status(page)
    submit(page, "It is. We go.")
    assert "several sentences" in status(page)
    assert page.locator("#view svg").count() == 1
    visit(page, server, view="compare", text="It is.", other="It is. We go.", width=10)
    assert status(page).startswith("Second sentence: this looks like several")
    visit(page, server, view="compare", text="It is.", other="dog " * 101, width=10)
    assert status(page).startswith("Second sentence: 101 tokens")


def test_choosing_another_model(page):
    submit(page, "我们今天在图书馆看书。")
    assert "choose zh in the Model menu" in status(page)
    page.get_by_label("Model").select_option("zh")
    settle(page)
    assert status(page) == ""
    assert "图书馆" in texts(page, "#view svg text")
    choose(page, "Sentiment")
    assert status(page) == ""
    page.get_by_label("Model").select_option("zh-large")
    settle(page)
    assert status(page) == (
        "this view needs a sentiment classifier, which zh-large lacks\n"
        "hint: in the Model menu, choose en, en-large or zh"
    )


def test_english_is_caught_by_the_chinese_model(page, server):
    visit(page, server, model="zh", text="The dog barks.", width=10)
    for view in ("Tree", "Beam"):
        choose(page, view)
        assert status(page).endswith("another language; for English, choose en in the Model menu")
    submit(page, "我用 iPhone 看书。")
    assert status(page) == ""


def test_messages_name_controls_and_no_flags(page, server):
    cases = [
        (
            {"model": "en-large-top-down", "view": "sentiment"},
            "Model menu, choose en, en-large or zh",
        ),
        ({"model": "zh-large", "view": "beam"}, "Model menu, choose en, en-large"),
        ({"model": "mine"}, "Model menu, choose en, "),
        ({"text": "我们今天在图书馆看书。"}, "choose zh in the Model menu"),
        ({"text": "Собака лает."}, "a model of its language in the Model menu"),
        ({"text": "dog " * 101}, "type a shorter sentence"),
    ]
    for state, advice in cases:
        visit(page, server, **{"text": "It is."} | state)
        assert advice in status(page)
        assert "--" not in status(page)
        assert "TREEWISE" not in status(page)


def test_opinions_are_listed(page, server, english, monkeypatch):
    text = "The plot is dull, but the acting is wonderful."
    [expected] = english.sentiment([text], opinions=True)
    visit(page, server, view="sentiment", text=text)
    assert texts(page, "#opinions .polarity") == ["negative", "positive"]
    assert texts(page, "#opinions li") == [
        f"{own.opinion_sentiment}{own.target}: {own.opinion}{own.opinion_probability:.1%}"
        for own in expected.opinions
    ]
    submit(page, "It is Tuesday.")
    assert texts(page, "[aria-label=Opinions] p") == ["No praise or blame was found."]

    monkeypatch.setattr(english.parts.parser().vocabulary, "conventions", Conventions())
    submit(page, "It is good.")
    [reason] = texts(page, "[aria-label=Opinions] p")
    assert reason.endswith("this model's parser learnt others")
    assert texts(page, "#phrases tbody th")[0] == "It is good."


def test_an_in_order_generator_and_a_plain_model(page, toy, causal, tmp_path):
    settings = treewise.TrainSettings(hidden=8, reader_hidden=8, epochs=1, transitions="in-order")
    trees = toy / "dev.mrg"
    late = treewise.train_rnng(trees, dev=trees, output=tmp_path, settings=settings, quiet=True)
    with serving(late, treewise.load(f"hf:{causal}")) as server:
        visit(page, server, view="beam", text="the dog sees", other="the cats")
        for token in ask(server, "surprisal", "the dog sees", top=10).body["tokens"]:
            rows = [row.replace(" ", "") for row in texts(page, "#analyses .brackets")]
            assert len(set(rows)) == len(token["analyses"])
            assert all(row.endswith(token["text"]) for row in rows)
            page.keyboard.press("ArrowRight")
        assert "in-order" in texts(page, ".guide")[0]

        page.get_by_label("Model").select_option("hf:tiny")
        settle(page)
        assert (len(texts(page, "#surprisals .number")), texts(page, "#analyses li")) == (3, [])
        choose(page, "Compare")
        assert len(texts(page, "#pairs .token .number")) == 5
        choose(page, "Tree")
        assert status(page).startswith("this view needs a parser, which hf:tiny lacks")
