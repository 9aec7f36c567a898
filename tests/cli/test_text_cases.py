"""Awkward raw text through parse and surprisal."""

import json
import math
import re

import pytest

from tests.support import CASES
from treewise import Tree
from treewise.core.escapes import unescape

TEXTS = sorted(path for path in (CASES / "text").iterdir() if path.stem != "cp1252")
texts = pytest.mark.parametrize("case", TEXTS, ids=lambda path: path.stem)


def lines_of(case):
    text = case.read_bytes().decode("utf-8-sig")
    return text.removesuffix("\n").split("\n") if text else []


def squeezed(text):
    return re.sub(r"[\s\u200b]|</?p>", "", unescape(text))


# The beam is slow on the long sentence, and meets it in the test of surprisal.
@pytest.mark.parametrize(
    ("case", "method"),
    [
        pytest.param(case, method, id=f"{method}-{case.stem}")
        for case in TEXTS
        for method in ("greedy", "rerank", "beam")
        if (method, case.stem) != ("beam", "long-sentence")
    ],
)
def test_parse_gives_one_readable_line_for_each(case, method, model, run):
    quick = {"rerank": ("--samples", 3), "beam": ("--action-beam", 10)}
    options = ("--input", "lines", "--method", method, *quick.get(method, ()))
    status, out, _ = run("parse", case, "--model", model.path, *options)
    assert status == 0
    for line, tree in zip(lines_of(case), out.split("\n")[:-1], strict=True):
        assert squeezed("".join(Tree.from_string(tree).leaves()) if tree else "") == squeezed(line)


@texts
def test_surprisal_gives_each_word_a_finite_value(case, model, run):
    options = ("--input", "lines", "--action-beam", 10)
    status, out, _ = run("surprisal", case, "--model", model.path, *options)
    rows = [line.split("\t") for line in out.split("\n")[1:-1]]
    assert status == 0
    assert all(0 < float(surprisal) < math.inf for _, _, _, surprisal in rows)
    for number, line in enumerate(lines_of(case), 1):
        words = [word for sentence, _, word, _ in rows if int(sentence) == number]
        assert all(map(squeezed, words))
        assert squeezed("".join(words)) == squeezed(line)


def test_equal_lines_and_shared_beginnings_score_equally(model, run):
    case = CASES / "text" / "order-and-repeats.txt"
    out = run("surprisal", case, "--model", model.path, "--format", "json").out
    bits = [[word["surprisal"] for word in json.loads(line)["words"]] for line in out.splitlines()]
    assert bits[0] == bits[3] == bits[6]
    assert bits[1][:5] == bits[4][:5]


@pytest.mark.parametrize("command", ["parse", "surprisal"])
def test_another_encoding_must_be_named(command, model, run):
    arguments = (command, CASES / "text" / "cp1252.txt", "--model", model.path)
    status, _, err = run(*arguments)
    assert (status, "cp1252.txt:2: " in err) == (1, True)
    assert "soufflé" in run(*arguments, "--encoding", "cp1252").out


def test_a_sentence_over_the_limit_fails_alone(model, run, monkeypatch):
    monkeypatch.setenv("TREEWISE_MAX_TOKENS", "100")
    arguments = (CASES / "text" / "long-sentence.txt", "--model", model.path)
    status, out, err = run("parse", *arguments, "--format", "json")
    results = [json.loads(line) for line in out.splitlines()]
    assert (status, [result["status"] for result in results]) == (3, ["ok", "failed", "ok"])
    assert len(Tree.from_string(results[1]["tree"]).children) == len(results[1]["tokens"])
    assert re.search(r"long-sentence.txt:2: \d+ tokens, over the limit of 100", err)

    status, out, _ = run("surprisal", *arguments)
    rows = [line.split("\t") for line in out.splitlines()[1:]]
    assert status == 3
    assert all((row[3] == "NA") == (row[0] == "2") for row in rows)
