"""Bracket probabilities against enumeration, and on their way to records, JSON and pictures."""

import json
import math
from collections import Counter
from dataclasses import replace
from xml.etree import ElementTree

import pytest
import torch

import treewise
from tests.reference.rnng import Literal
from tests.support import tiny_network
from treewise import Tree
from treewise.core.options import FLATTEN
from treewise.parsing.confidence import bracket_shares
from treewise.trees.numbering import numbered_spans

TEXT = "dog <b>&  (wug) of 5% cats"


@pytest.fixture(scope="module")
def english():
    return treewise.load()


@pytest.mark.parametrize("system", ["top-down", "in-order"])
@torch.no_grad()
def test_shares_converge_to_the_exact_marginals(system):
    parser, words = tiny_network("parser", f"default/{system}", max_open=3, scale=0.5), ["a", "b"]
    literal, exact, unflattened = Literal(parser, words), Counter(), Counter()
    for actions, log_prob in literal.trees().items():
        flat = math.exp(literal.log_prob(actions, FLATTEN))
        for span, copies in Counter(
            parser.transitions.decode(actions, words, "NN").spans()
        ).items():
            for above in range(copies):
                exact[*span, above] += flat
                unflattened[*span, above] += math.exp(log_prob)
    assert any(above for *_, above in exact)
    samples = 100_000
    (shares,) = bracket_shares(parser, [words], samples=samples, seed=0)
    assert shares.keys() <= exact.keys()
    for span, p in exact.items():
        assert shares.get(span, 0) == pytest.approx(p, abs=4 * math.sqrt(p * (1 - p) / samples))
    assert max(abs(exact[span] - unflattened[span]) for span in exact) > 0.01  # so it can tell


def test_brackets_are_numbered_in_pre_order():
    tree = Tree.from_string("(S (X (Y (X (N a)))) (Y (X (N b)) (N c)))")
    assert numbered_spans(tree) == [
        ("S", 0, 3, 0), ("X", 0, 1, 0), ("Y", 0, 1, 0), ("X", 0, 1, 1),
        ("Y", 1, 3, 0), ("X", 1, 2, 0),
    ]  # fmt: skip


@pytest.mark.parametrize("options", [{}, {"method": "rerank", "nbest": 3}])
def test_confidence_adds_brackets_and_changes_nothing_else(english, options):
    (plain,) = english.parse([TEXT], samples=20 if options else None, **options)
    (parse,) = english.parse([TEXT], samples=20, confidence=True, **options)
    assert plain.brackets == ()
    assert [replace(own, brackets=()) for own in parse.nbest] == list(plain.nbest)
    assert (parse.brackets, parse.brackets[0].text) == (parse.nbest[0].brackets, TEXT)
    (shares,) = bracket_shares(english.parts.parser(), [parse.tree.leaves()], samples=20, seed=0)
    for own in parse.nbest:
        expected = [(*span[:3], shares.get(span, 0)) for span in numbered_spans(own.tree)]
        assert [(b.label, b.start, b.end, b.probability) for b in own.brackets] == expected


def test_only_the_seed_and_the_sentence_matter(english, monkeypatch):
    monkeypatch.setenv("TREEWISE_MAX_TOKENS", "20")
    parses = english.parse(["", "a " * 30, "It rains.", TEXT], confidence=True)
    assert [bool(parse.brackets) for parse in parses] == [False, False, True, True]
    assert parses[3].brackets == english.parse([TEXT], confidence=True)[0].brackets
    assert parses[3].brackets != english.parse([TEXT], confidence=True, seed=1)[0].brackets

    frame = treewise.to_frame(parses, unit="bracket")
    assert frame.status.tolist()[:3] == ["blank", "failed", "ok"]
    assert frame.iloc[2][["bracket_id", "label", "text"]].tolist() == [1, "S", "It rains."]
    assert frame.probability.tolist()[2:] == [b.probability for p in parses for b in p.brackets]


def test_every_picture_shows_the_probabilities(english, run, tmp_path):
    (parse,) = english.parse([TEXT], confidence=True)
    labels = [f"{own.label} {own.probability:.0%}" for own in parse.brackets]
    svg = treewise.draw(parse, format="svg")
    assert svg == parse._repr_svg_() == parse.nbest[0]._repr_svg_()
    texts = [element.text for element in ElementTree.fromstring(svg).iter() if element.text]
    assert [text for text in texts if " " in text] == labels
    assert labels[0].replace("%", r"\%") in treewise.draw(parse, format="latex")
    compared = treewise.draw(parse, gold=parse.tree)
    assert "*" not in compared

    (text := tmp_path / "text.txt").write_text(f"\n{TEXT}\n")
    outline = run("parse", text, "--confidence", "--format", "pretty").out
    assert all(label in view for label in labels for view in (outline, compared))
    (stored := tmp_path / "parses.json").write_text(run("parse", text, "--confidence").out)
    blank, record = map(json.loads, stored.read_text().splitlines())
    assert (blank["brackets"], record["brackets"]) == ([], parse.rows("bracket"))
    assert run("trees", "draw", stored, "--input", "json", "--format", "svg").out == svg + "\n"
    assert "add --input json" in run("trees", "draw", stored).err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--method beam", "beam gives no confidence; choose the method greedy or rerank"),
        ("--format ptb", "no place for --confidence"),
        ("--output parsed.mrg", "no place for --confidence"),
    ],
)
def test_what_cannot_give_confidence_is_refused(flags, message, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, out, err = run("parse", "--text", "It rains.", "--confidence", *flags.split())
    assert (status, out) == (2, "")
    assert message in err


def stored_with(**changes):
    bracket = {"label": "S", "start": 0, "end": 1, "probability": 1} | changes
    return json.dumps({"tree": "(S (N a))", "brackets": [bracket]})


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("(S (N a))", "not valid JSON"),
        ("{}", 'top level: "tree" is missing'),
        ('{"tree": 3}', "tree: expected a string"),
        ('{"tree": "(S"}', "tree: the tree that starts here is never closed"),
        (stored_with(probability="high"), "brackets[0].probability: expected a number from 0"),
        (stored_with(end=2), "brackets: these are not the phrases of the tree"),
    ],
)
def test_bad_json_is_refused_with_its_place(line, message, run, tmp_path):
    (path := tmp_path / "parses.json").write_text(f"{stored_with()}\n{line}\n")
    status, _, err = run("trees", "draw", path, "--input", "json")
    assert status == 1
    assert f"parses.json:2: {message}" in err
