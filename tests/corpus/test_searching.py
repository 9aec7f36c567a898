"""`trees search` and `search_trees`."""

import csv
import gc
import io
import json
import sys
import tracemalloc
from itertools import islice, repeat

import openpyxl
import pytest

from tests.support import CASES, DATA, needs_data, toy_treebank
from treewise import ConfigError, InputError, Tree, read_trees, search_trees, to_frame, to_nltk

pytest.importorskip("nltk")

TRACES = CASES / "corpussearch" / "traces.psd"
TREEBANK = """\
( (S (NP-SBJ (DT The) (NN dog))
     (VP (VBD saw) (NP (DT a) (NN cat)) (NP (-NONE- *T*-1))))
  (ID A,1))
(S (NP (PRP It)) (VP (VBD ran))) (NP (DT the) (-LRB- -LRB-) (NN end))
"""
TEXT = "The old dog sees the cats. The cooks like the birds."


@pytest.fixture
def bank(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.mrg").write_text(TREEBANK)
    return "a.mrg"


def test_a_match_has_its_place(bank):
    matches = list(search_trees("NP < DT", bank))
    assert [(m.source, m.line, m.id, m.sentence, m.start, m.end) for m in matches] == [
        ("a.mrg", 1, "A,1", 1, 0, 2),
        ("a.mrg", 1, "A,1", 1, 3, 5),
        ("a.mrg", 4, None, 3, 0, 3),
    ]
    assert all(m.tree.leaves()[m.start : m.end] == m.node.leaves() for m in matches)


def test_brackets_read_back_as_a_treebank(bank, run):
    assert run("trees", "search", "NP < DT", bank, "-o", "found.mrg") == (0, "", "")
    assert read_trees("found.mrg") == [match.node for match in search_trees("NP < DT", bank)]
    assert run("trees", "search", "cat", bank).out == "# a.mrg:1 A,1\n(NN cat)\n"


def test_words_in_context(bank, run, tmp_path):
    assert run("trees", "search", "NP < DT", bank, "--format", "context").out.splitlines() == [
        "a.mrg:1 A,1: [[The dog]] saw a cat",
        "a.mrg:1 A,1: The dog saw [[a cat]]",
        "a.mrg:4: [[the ( end]]",
    ]
    (tmp_path / "long").write_text(str(Tree("S", [Tree("X", word) for word in "abcdefghijklmno"])))
    out = run("trees", "search", "h", "long", "--format", "context").out
    assert out == "long:1: ... b c d e f g [[h]] i j k l m n ...\n"


def test_counts_name_every_file(bank, run, tmp_path):
    assert run("trees", "search", "NP", bank, "--format", "count").out == "4\n"
    (tmp_path / "b.mrg").write_text("(VP (VB Go))")
    out = run("trees", "search", "NP", bank, "b.mrg", "--format", "count").out
    assert out == "4  a.mrg\n0  b.mrg\n4  total\n"


def test_every_kind_of_table_has_the_same_rows(bank, run):
    rows = [row for match in search_trees("NP < DT", bank) for row in match.rows()]
    assert [rows[1][name] for name in ("left", "match", "right")] == ["The dog saw", "a cat", ""]
    for name in ("out.csv", "out.tsv", "out.json", "out.xlsx"):
        assert run("trees", "search", "NP < DT", bank, "-o", name).status == 0
    with open("out.json") as lines:
        assert [json.loads(line) for line in lines] == rows
    as_text = [{k: "NA" if v is None else str(v) for k, v in row.items()} for row in rows]
    for name, delimiter in (("out.csv", ","), ("out.tsv", "\t")):
        with open(name, newline="") as lines:
            assert list(csv.DictReader(lines, delimiter=delimiter)) == as_text
    header, *cells = openpyxl.load_workbook("out.xlsx").active.values
    assert header == tuple(rows[0])
    assert [row[header.index("match")] for row in cells] == [row["match"] for row in rows]


def test_matches_become_a_frame(bank):
    pytest.importorskip("pandas")
    frame = to_frame(search_trees("NP < DT", bank))
    assert list(frame["match"]) == ["The dog", "a cat", "the ( end"]
    assert list(frame["id"].isna()) == [False, False, True]


def test_no_match_is_a_table_with_only_a_header(bank, run):
    status, out, err = run("trees", "search", "DT < VP", bank, "--format", "tsv")
    assert (status, len(out.splitlines()), err) == (0, 1, "")


@pytest.mark.parametrize("command", [("search", "NN"), ("measure",)])
def test_words_and_ids_never_become_formulas(command, run, tmp_path):
    (tmp_path / "a").write_text("( (NP (NN =1+1)) (ID @x))")
    _, out, err = run("trees", *command, tmp_path / "a", "--format", "csv")
    assert {"'=1+1", "'@x"} <= set(out.splitlines()[1].split(","))
    assert "after an apostrophe" in err
    run("trees", *command, tmp_path / "a", "-o", tmp_path / "out.xlsx")
    cells = {c.value: c.data_type for c in openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]}
    assert (cells["=1+1"], cells["@x"]) == ("s", "s")


@pytest.mark.parametrize("format", ["brackets", "context", "tsv", "json"])
def test_control_characters_do_not_reach_a_terminal(format, run, tmp_path, monkeypatch):
    (tmp_path / "a").write_text("( (NP (NN a\x1b[2J)) (ID b\x1b[2J))")
    monkeypatch.setattr("treewise.cli.output.is_terminal", lambda stream: True)
    out = run("trees", "search", "NN", tmp_path / "a", "--format", format).out
    assert "[2J" in out
    assert "\x1b" not in out


def test_function_tags_and_traces_are_searched_on_request(bank, run):
    def count(pattern, *flags):
        _, out, err = run("trees", "search", pattern, bank, "--format", "count", *flags)
        return int(out), err

    assert count("NP-SBJ", "--keep-function-tags") == (1, "")
    assert count("-NONE-", "--raw") == (1, "")
    for pattern, flags, number, warning in (
        ("NP-SBJ", (), 0, "--keep-function-tags"),
        ("-NONE-", (), 0, "--raw"),
        ("NP < Dt", (), 0, "no tree has the label, tag or word 'Dt'"),
        ("NP", ("--keep-function-tags",), 3, "NP does not match labels such as NP-SBJ"),
    ):
        matches, err = count(pattern, *flags)
        assert matches == number
        assert warning in err


def test_a_word_with_the_other_apostrophe_is_not_missed_silently(caplog):
    corpus = [Tree.from_string(f"(VP (VB do) (RB {word}))") for word in ("n't", "n’t")]
    both = '"n\'t"|"n’t"'
    assert len(list(search_trees(both, corpus))) == 2
    assert not caplog.text
    assert len(list(search_trees('"n\'t"', corpus))) == 1
    assert f"whose apostrophe differs; {both} does" in caplog.text


def test_a_corpussearch_match_is_cited_by_its_id():
    (match,) = search_trees("CP-REL", TRACES, keep_function_tags=True)
    assert (match.id, match.node.leaves()) == ("TEST,1.1", ["that", "barked"])


def test_trees_in_a_list_are_put_in_normal_form(bank):
    raw = read_trees(bank, clean=False)
    assert [(m.line, m.id) for m in search_trees("NP < DT", raw)] == [(1, "A,1")] * 2 + [(3, None)]
    assert len(list(search_trees("NP-SBJ", raw[0], clean=False))) == 1
    with pytest.raises(ConfigError, match="not int"):
        list(search_trees("NP", [1]))


def test_text_is_parsed_on_the_way(model, run, tmp_path):
    (tmp_path / "a.txt").write_text(f"\n{TEXT}\n")
    flags = "--model", model.path, "--format", "json"
    out = run("trees", "search", "NP", tmp_path / "a.txt", "--input", "text", *flags).out
    rows = [json.loads(line) for line in out.splitlines()]
    expected = [str(match.node) for match in search_trees("NP", model.parse(TEXT))]
    assert [row["brackets"] for row in rows] == expected
    assert {(row["line"], row["sentence"]) for row in rows} == {(2, 1), (2, 2)}
    assert len(run("trees", "search", "NP", "--text", TEXT, *flags).out.splitlines()) == len(rows)


def test_a_failed_parse_is_left_out_and_reported(model, run, monkeypatch, caplog):
    monkeypatch.setenv("TREEWISE_MAX_TOKENS", "6")
    status, out, err = run("trees", "search", "NN|NNS", "--text", TEXT, "--model", model.path)
    assert (status, "cooks" in out, "dog" in out) == (3, True, False)
    assert "TREEWISE_MAX_TOKENS" in err
    assert list(search_trees("dog", model.parse(TEXT))) == []
    assert "left out" in caplog.text


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["NP < (", "a.mrg"], 2, "at character 6"),
        (["NP", "missing"], 1, "missing"),
        (["NP", "a.txt"], 1, "a.txt:1: text outside any tree"),
        (["NP", "a.txt"], 1, "add --input text"),
        (["NP", "a.mrg", "--model", "zh"], 2, "add --input text"),
        (["NP", "--text", "Hi", "--raw"], 2, "only to treebanks"),
        (["NP", "a.mrg", "--raw", "--cut-lemmas"], 2, "as they stand"),
        (["NP", "a.mrg", "-o", "a.mrg"], 2, "also an input"),
        (["NP", "a.mrg", "-o", "a.xlsx", "--format", "count"], 2, "promises xlsx"),
    ],
)
def test_refusals(arguments, status, message, bank, run, tmp_path):
    (tmp_path / "a.txt").write_text(TEXT)
    outcome = run("trees", "search", *arguments)
    assert (outcome.status, outcome.out) == (status, "")
    assert message in outcome.err


def test_a_tree_too_deep_to_search_is_named(tmp_path):
    (tmp_path / "a").write_text("(N a)\n" + "(S " * 600 + "(N a)" + ")" * 600)
    with pytest.raises(InputError, match=r"(?s)a:2: .*too deep.*TREEWISE_MAX_SEARCH_DEPTH"):
        list(search_trees("S << N", tmp_path / "a"))


def test_standard_input_is_searched(run, monkeypatch):
    stream = io.BufferedReader(io.BytesIO(TREEBANK.encode()))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stream))
    assert run("trees", "search", "NP", "--format", "count").out == "4\n"


def test_matches_come_before_the_corpus_ends():
    endless = repeat(Tree.from_string("(NP (NN dog))"))
    assert [match.line for match in islice(search_trees("NN", endless), 3)] == [1, 2, 3]


def test_memory_does_not_grow_with_the_corpus(run, tmp_path):
    def peak(copies):
        (tmp_path / "a").write_text("\n".join(toy_treebank(50, seed=0) * copies))
        gc.collect()
        tracemalloc.start()
        try:
            assert run("trees", "search", "NP", tmp_path / "a", "-o", tmp_path / "a.csv")[0] == 0
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(1)  # imports and caches
    assert peak(40) < peak(10) + 300_000


@needs_data
@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # NLTK's own use of pyparsing
@pytest.mark.parametrize("pattern", ["SBAR < WHNP > NP", "VP << (PP $, NP) !< VP", "NP . /^VB/"])
def test_a_real_treebank_gives_what_nltk_finds_in_its_own_trees(pattern):
    from nltk.tgrep import tgrep_nodes
    from nltk.tree import ParentedTree

    path = DATA / "craft" / "dev" / "17590087.tree"
    theirs = tgrep_nodes(pattern, [ParentedTree.convert(to_nltk(t)) for t in read_trees(path)])
    expected = [(k, node.label()) for k, nodes in enumerate(theirs, 1) for node in nodes]
    assert len(expected) > 10
    assert [(m.sentence, m.node.label) for m in search_trees(pattern, path)] == expected
