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

import treewise
from tests.support import CASES, toy_treebank
from treewise import ConfigError, InputError, Tree, read_trees, search_trees, to_frame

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
    assert read_trees("found.mrg", clean=False) == [
        match.node for match in search_trees("NP < DT", bank)
    ]
    assert run("trees", "search", "cat", bank).out == "# a.mrg:1 A,1\n(NN cat)\n"


def test_words_in_context(bank, run, tmp_path):
    assert run("trees", "search", "NP < DT", bank, "--format", "context").out.splitlines() == [
        "a.mrg:1 A,1: [[The dog]] saw a cat *T*-1",
        "a.mrg:1 A,1: The dog saw [[a cat]] *T*-1",
        "a.mrg:4: [[the ( end]]",
    ]
    (tmp_path / "long").write_text(str(Tree("S", [Tree("X", word) for word in "abcdefghijklmno"])))
    out = run("trees", "search", "h", "long", "--format", "context").out
    assert out == "long:1: ... b c d e f g [[h]] i j k l m n ...\n"


def test_counts_name_every_file(bank, run, tmp_path):
    assert run("trees", "search", "NP", bank, "--format", "count").out == "5\n"
    (tmp_path / "b.mrg").write_text("(VP (VB Go))")
    out = run("trees", "search", "NP", bank, "b.mrg", "--format", "count").out
    assert out == "5  a.mrg\n0  b.mrg\n5  total\n"


def test_every_kind_of_table_has_the_same_rows(bank, run):
    rows = [row for match in search_trees("NP < DT", bank) for row in match.rows()]
    assert [rows[1][name] for name in ("left", "match", "right")] == [
        "The dog saw",
        "a cat",
        "*T*-1",
    ]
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


@pytest.mark.parametrize(
    ("pattern", "flags", "number", "warning"),
    [
        ("NP-SBJ", "", 1, ""),
        ("-NONE-", "", 1, ""),
        ("-NONE-", "--raw", 1, ""),
        ("NP", "--keep-function-tags", 5, ""),
        ("NP", "--clean", 4, ""),
        ("S > ROOT", "--clean", 2, ""),
        ("NP-SBJ", "--clean --keep-function-tags", 1, ""),
        ("/-SBJ/", "--clean", 0, "/-SBJ/; the treebank lacks such function tags, or --clean"),
        ("-NONE-", "--clean", 0, "lacks such traces, or --clean"),
        ("NP < Dt", "", 0, "no tree has the label, tag or word 'Dt'"),
        ("NP < *", "", 0, "write __"),
        ("VB*", "", 0, "write /^VB/"),
        ("ID", "", 0, "ID is not searched"),
    ],
)
def test_a_treebank_is_searched_as_it_stands(pattern, flags, number, warning, bank, run):
    _, out, err = run("trees", "search", pattern, bank, "--format", "count", *flags.split())
    assert int(out) == number
    assert warning in err if warning else not err


@pytest.mark.parametrize("options", [{}, {"clean": True}])
def test_a_word_matches_without_its_lemma(options, tmp_path, caplog):
    (tmp_path / "a").write_text(
        "( (IP-MAT (CONJ og-og) (NP-SBJ *T*-1) (VBDI svaf-sofa) (ADV lengi-lengi) (P í-í)"
        " (N-D húsi-hús)) (ID A,1))\n( (FRAG (VBDI svaf-sofa)) (ID A,2))"
    )
    (tmp_path / "b").write_text("(NP (NN svaf-sofa))")

    def words(pattern, **more):
        matches = search_trees(pattern, tmp_path / "a", **options, **more)
        return [match.node.word for match in matches]

    for pattern in ("svaf", "/^svaf$/", "svaf-sofa", "/-sofa$/"):
        assert words(pattern) == ["svaf-sofa"] * 2
    assert words("svaf", cut_lemmas=True) == ["svaf"] * 2
    assert words(r"/^\*T\*-1$/", cut_lemmas=True) == ([] if options else ["*T*-1"])
    assert "lemma" not in caplog.text
    assert words("sofa|/[a-z]a$/") == []
    assert [match.source[-1] for match in search_trees("svaf", tmp_path, **options)] == ["a", "a"]


def test_parsed_text_gets_the_function_tags_that_a_pattern_needs(run):
    text = "The farmer fed the geese."
    out = run("trees", "search", "/-SBJ/", "--text", text).out
    assert out.splitlines()[1:] == ["(NP-SBJ (DT The) (NN farmer))"]
    assert "SBJ" not in run("trees", "search", "NP", "--text", text).out
    model = treewise.load()
    assert len(list(search_trees("NP-SBJ", model.parse(text, function_tags=True, root=True)))) == 1
    for pattern, cause in ("NP-SBJ", "function_tags=True"), (r"/^\*/", "asks for a trace"):
        with pytest.raises(ConfigError, match=cause):
            list(search_trees(pattern, model.parse(text)))


def test_a_tag_that_the_parser_did_not_give_is_not_blamed_on_a_treebank(run):
    err = run("trees", "search", "NP-TMP", "--text", "I saw him.").err
    assert err == "warning: no tree has the label, tag or word 'NP-TMP'\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(IP (NP (NN 雨)) (VP (VV 停)))", "the label IP"),
        ("(IP-MAT (NP-SBJ (PRO It)) (VBD fell))", "the label IP"),
        ("(S (NP (ART Der) (NN Hund)) (VVFIN bellt))", "the tag VVFIN"),
    ],
)
def test_heads_are_refused_where_their_rules_do_not_hold(text, cause):
    corpus = [Tree.from_string(text)] * 5
    with pytest.raises(InputError, match=f"rules for heads.*{cause}"):
        list(search_trees("__ <# __", corpus))
    assert len(list(search_trees("NP", corpus))) == 5


def test_codes_and_traces_do_not_count_against_a_treebanks_tags():
    corpus = [*map(Tree.from_string, ["(CODE a1)"] * 9 + ["(S (NP *pro*) (VP (VB Go)))"] * 9)]
    assert len(list(search_trees("S <# VP", corpus))) == 9


def test_a_converted_dependency_tree_has_its_own_heads():
    corpus = [Tree.from_string("(VERBP (NOUNP (DET O) (NOUN cão)) (VERB ladra))")] * 5
    assert {match.node.word for match in search_trees("__ ># VERBP", corpus)} == {"ladra"}
    corpus = [Tree.from_string("(NOUNP-root (NOUN-compound dog) (NOUN food))")] * 5
    assert {match.node.word for match in search_trees("__ ># NOUNP", corpus)} == {"food"}


def test_a_model_with_no_function_tags_is_refused(run):
    status, out, err = run("trees", "search", "NP-SBJ", "--text", "雨停了。", "--model", "zh")
    assert (status, out) == (2, "")
    assert "function tags" in err


def test_a_tables_matches_keep_their_rows_other_cells(model, run, tmp_path):
    (tmp_path / "a.csv").write_text(
        f"id,essay,label\n7,{TEXT},B1\n\n8,The cooks like the dog.,A2\n"
    )
    flags = tmp_path / "a.csv", "--column", "essay", "--model", model.path
    out = run("trees", "search", "dog|cooks", *flags, "--format", "csv").out
    rows = list(csv.DictReader(io.StringIO(out)))
    assert list(rows[0])[:7] == ["id", "label", "line", "sentence", "start", "end", "label_2"]
    assert [[row[k] for k in ("id", "label", "line", "sentence", "match")] for row in rows] == [
        ["7", "B1", "2", "1", "dog"],
        ["7", "B1", "2", "2", "cooks"],
        ["8", "A2", "4", "1", "cooks"],
        ["8", "A2", "4", "1", "dog"],
    ]
    assert run("trees", "search", "dog", *flags, "--format", "count").out == "2\n"


def test_a_word_with_the_other_apostrophe_is_not_missed_silently(caplog):
    corpus = [Tree.from_string(f"(VP (VB do) (RB {word}))") for word in ("n't", "n’t")]
    both = '"n\'t"|"n’t"'
    assert len(list(search_trees(both, corpus))) == 2
    assert not caplog.text
    assert len(list(search_trees('"n\'t"', corpus))) == 1
    assert f"whose apostrophe differs; {both} does" in caplog.text


def test_a_corpussearch_match_is_cited_by_its_id():
    (match,) = search_trees("CP-REL", TRACES, clean=True, keep_function_tags=True)
    assert (match.id, match.node.leaves()) == ("TEST,1.1", ["that", "barked"])
    (match,) = search_trees("CP-REL", TRACES)
    assert match.id == "TEST,1.1"
    assert match.id not in match.tree.leaves()


def test_trees_in_a_list_are_searched_as_files_are(bank):
    raw = read_trees(bank, clean=False)
    assert [(m.line, m.id) for m in search_trees("NP < DT", raw)] == [(1, "A,1")] * 2 + [(3, None)]
    assert len(list(search_trees("NP-SBJ", raw[0]))) == 1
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
        (["NP", "--text", "Hi", "--clean"], 2, "only to treebanks"),
        (["NP < -NONE-", "--text", "Hi", "--model", "absent"], 2, "asks for a trace"),
        (["NP", "a.mrg", "--sheet", "A"], 2, "name its --column"),
        (["NP", "a.csv"], 1, "--column NAME"),
        (["NP", "a.csv", "--input", "text"], 1, "--column NAME"),
        (["NP", "a.csv", "--column", "essay"], 1, "no column is named 'essay'"),
        (["NP", "a.csv", "a.txt", "--column", "text"], 2, "one file"),
        (["NP", "a.mrg", "-o", "a.mrg"], 2, "also an input"),
        (["NP", "a.mrg", "-o", "a.xlsx", "--format", "count"], 2, "promises xlsx"),
    ],
)
def test_refusals(arguments, status, message, bank, run, tmp_path):
    (tmp_path / "a.txt").write_text(TEXT)
    (tmp_path / "a.csv").write_text(f"id,text\n1,{TEXT}\n")
    outcome = run("trees", "search", *arguments)
    assert (outcome.status, outcome.out) == (status, "")
    assert message in outcome.err


def test_depth_has_the_limit_of_every_command(run, tmp_path):
    for levels, out in (9_999, "9999\n"), (10_001, ""):
        (tmp_path / "a").write_text("(S " * levels + "(N a)" + ")" * levels)
        pattern = "S << N <<# a <+(S) (N >>: ROOT)"
        outcome = run("trees", "search", pattern, tmp_path / "a", "--format", "count")
        assert outcome.out == out
    assert "TREEWISE_MAX_DEPTH" in outcome.err


def test_standard_input_is_searched(run, monkeypatch):
    stream = io.BufferedReader(io.BytesIO(TREEBANK.encode()))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stream))
    assert run("trees", "search", "NP", "--format", "count").out == "5\n"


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
