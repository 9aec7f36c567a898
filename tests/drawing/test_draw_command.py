import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

DOG = "(S (NP (DT the) (NN dog)) (VP (VBD ran)))"
FILES = {
    "test.mrg": f"{DOG}\n(S (NN rain) (VBD fell))\n",
    "gold.mrg": f"( {DOG})\n(S (NP (NN rain)) (VBD fell) (-NONE- *))\n",
    "other.mrg": f"{DOG}\n{DOG}\n",
    "many.mrg": f"{DOG}\n" * 201,
    "sst.txt": "(1 (1 dull) (0 dreck))\n(3 (2 It) (4 works))\n",
    "grades.txt": "(grade-1 (grade-2 a) (grade-1 b))\n",
    "broken.mrg": f"{DOG}\n(S (NN rain)\n",
    "empty.mrg": "",
}


@pytest.fixture
def draw(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)
    return lambda arguments: run("trees", "draw", *arguments.split())


def test_many_trees_make_one_svg(draw):
    assert draw("test.mrg -o trees.svg").status == 0
    texts = [element.text for element in ElementTree.parse("trees.svg").iter()]
    assert {"test.mrg:1", "dog", "test.mrg:2", "rain"} <= set(texts)
    assert draw("test.mrg --format latex").out.count(r"\begin{forest}") == 2


def test_gold_trees_are_paired_in_order(draw):
    out = draw("test.mrg --gold gold.mrg --select 2").out
    assert out.startswith("Gold: 1 of 2 brackets differ")
    assert "*NP*" in out
    assert "dog" not in out


def test_options_for_text(draw):
    assert "├─ NP ─ the/DT dog/NN" in draw("test.mrg --width 10").out
    assert "-NONE-" in draw("gold.mrg --raw").out
    assert "-NONE-" not in draw("gold.mrg").out


def test_classes_come_from_the_whole_file_or_the_option(draw):
    assert "0 Very negative" in draw("sst.txt --select 1").out
    svg = draw("grades.txt --classes grade-1,grade-2 --format svg").out
    assert svg.count(">grade-1<") == svg.count('fill="#b34700"') == 2


def test_only_a_terminal_gets_colour(draw, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b" not in draw("sst.txt").out
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert "\x1b[38;2" in draw("sst.txt").out
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in draw("sst.txt").out


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("broken.mrg", 1, "broken.mrg:2: the tree that starts here is never closed"),
        ("empty.mrg", 1, "empty.mrg: nothing to draw"),
        ("test.mrg --select 3", 1, "2 tree(s) in all"),
        ("test.mrg --select 0", 2, "--select is '0'"),
        ("test.mrg --gold many.mrg", 1, "2 tree(s), but many.mrg has 201"),
        ("test.mrg --gold other.mrg", 1, "test.mrg:2: 3 words in the gold tree"),
        ("test.mrg --gold sst.txt -o sst.txt", 2, "also an input"),
        ("test.mrg --gold gold.mrg --skip-bad", 2, "leave out --raw and --skip-bad"),
        ("many.mrg --format svg", 1, "--select 1-200"),
        ("sst.txt --classes 0,1", 1, "sst.txt:2: the label '3'"),
        ("test.mrg -o tree.png", 2, ".svg or .tex"),
    ],
)
def test_refusals(draw, arguments, status, message):
    outcome = draw(arguments)
    assert outcome.status == status
    assert message in outcome.err
