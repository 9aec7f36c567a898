"""Each "Try" example shows what it promises. New bundled weights may call for new sentences."""

import json
import re
from importlib.resources import files

import pytest

from tests.web.page import status, texts

EXAMPLES = json.loads(files("treewise.web").joinpath("static/examples.json").read_text("utf-8"))


def at(answer, word):
    return next(token for token in answer["tokens"] if token["text"] == word)


def readings(answer, word):
    return [analysis["partial_tree"] for analysis in at(answer, word)["analyses"]]


def garden_path(page, answer):
    for word in ("into", "the", "harbor"):
        assert "(S (NP The ship) (VP sailed" in readings(answer, word)[0]
    assert re.search(r"\(S \(NP \(NP The ship\) \(VP sailed .*\) was$", readings(answer, "was")[0])
    [current] = texts(page, "#surprisals [aria-current=true]")
    assert current.startswith("was◆")


def minimal_pair(page, bare, _):
    assert re.search(r"\(VP found (\(NP )+the money$", readings(bare, "money")[0])
    assert "(S (NP the money) was" in readings(bare, "was")[0]
    assert texts(page, "#pairs [aria-current=true] .word") == ["was", "was"]
    assert float(texts(page, "#pairs [aria-current=true] .difference")[0]) > 2


def ambiguity(page, answer):
    shown = readings(answer, "with")
    assert any("(VP saw (NP (NP the man) with" in tree for tree in shown)
    assert any("(VP saw (NP the man) with" in tree for tree in shown)
    assert texts(page, "#surprisals [aria-current=true] .word") == ["with"]
    assert "↓" not in texts(page, "#analyses li")[1]  # a new branch has lost no place


def review(page, _):
    names = dict(zip(texts(page, "tbody th"), texts(page, "td.class"), strict=True))
    assert "negative" in names["The plot is dull"].lower()
    assert "positive" in names["the acting is wonderful"].lower()
    assert "positive" in texts(page, ".caption")[0].lower()


def chinese(page, answer):
    assert "图书馆" in texts(page, "svg text")
    assert re.search(r"\(CP .*有意思.* 的\)\) \(NP \(NN 书\)", answer["tree"])


CHECKS = {
    "a garden path": garden_path,
    "a minimal pair": minimal_pair,
    "an ambiguity": ambiguity,
    "a review": review,
    "Chinese": chinese,
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_keeps_its_promise(name, page):
    responses, state = [], EXAMPLES[name]["state"]
    page.on("response", lambda response: responses.append(response))
    page.get_by_role("link", name=name).click()
    assert page.locator("#promise").text_content() == EXAMPLES[name]["promise"]
    assert status(page) == ""
    answers = {r.json()["text"]: r.json() for r in responses if r.request.method == "POST"}
    CHECKS[name](page, *(answers[state[key]] for key in ("text", "other") if key in state))
