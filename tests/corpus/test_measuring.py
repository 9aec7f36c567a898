"""`trees measure` and `measure_trees`."""

import csv
import io
import json
from itertools import zip_longest
from statistics import mean

import pytest
from hypothesis import given, settings

from tests.support import DATA, needs_data, trees
from treewise import (
    ConfigError,
    InputError,
    Tree,
    measure_table,
    measure_trees,
    read_trees,
    treebank_stats,
)
from treewise.corpus.complexity import complexity

DOG = "(S (NP (DT The) (NN dog)) (VP (VBD saw) (NP (DT a) (NN cat))) (. .))"
RAIN = "(S (NP (PRP It)) (VP (VBD rained)))"


def measure(text, **options):
    (row,) = measure_trees(Tree.from_string(text), **options)
    return row


def paths(tree):
    """Return, for each word, (phrase, place of the child on the way) from the word upwards."""
    if tree.word is not None:
        return [[]]
    return [[*path, (tree, k)] for k, child in enumerate(tree.children) for path in paths(child)]


@settings(max_examples=60)
@given(trees(labels=("S", "NP")))
def test_yngve_and_frazier_follow_their_definitions(tree):
    yngve, frazier = [], []
    for path in paths(tree):
        yngve.append(sum(len(phrase.children) - 1 - k for phrase, k in path))
        frazier.append(0)
        for (phrase, k), (over, _) in zip_longest(path, path[1:], fillvalue=(None, None)):
            if k > 0 or (over and phrase.label == over.label == "S"):
                break
            frazier[-1] += 1.5 if phrase.label == "S" else 1
    own = complexity(tree)
    assert (own.yngve, own.frazier) == (yngve, frazier)
    assert own.depth == max(map(len, paths(tree)))


def test_frazier_is_that_of_the_usual_script():
    said = f"(S (NP (PRP He)) (VP (VBD said) (SBAR {RAIN})))"
    assert complexity(Tree.from_string(said)).frazier == [2.5, 1, 1, 1]
    assert measure(said)["frazier_mean"] == 1.375


def test_the_manuals_example():
    assert measure(DOG) == {
        **{"source": "<trees>", "line": 1, "id": None, "sentence": 1},
        **{"text": "The dog saw a cat .", "tokens": 6, "words": 5, "depth": 3, "clauses": 1},
        **{"yngve_mean": 1.0, "yngve_max": 2, "frazier_mean": 0.9, "frazier_max": 2.5},
        **{"phrases": 4, "phrases_NP": 2, "phrases_S": 1, "phrases_VP": 1},
    }


@pytest.mark.parametrize(
    ("text", "clauses"),
    [
        (f"(S {RAIN} (CC and) {RAIN} (. .))", 2),
        (f"(S (NP (PRP I)) (VP (VBP know) (SBAR (IN that) {RAIN})))", 2),
        (f"(S {RAIN} (, ,) (NP (PRP I)) (VP (VBD said)))", 2),
        ("(SBARQ (WHNP (WP Who)) (SQ (VP (VBD left))))", 1),
        ("(IP (NP (NN 雨)) (VP (VV 停)) (PU 。))", 1),
        ("(NP (NN Rain))", 0),
    ],
)
def test_clauses(text, clauses):
    assert measure(text)["clauses"] == clauses


def test_punctuation_and_a_top_root_change_no_depth():
    bare = measure(RAIN)
    wrapped = measure(f"( (-LRB- -LRB-) {RAIN} (. !))")
    assert {name for name in bare if bare[name] != wrapped[name]} == {"text", "tokens"}
    row = measure("(X (. ...))")
    assert (row["words"], row["yngve_mean"], row["frazier_max"]) == (0, None, None)


def test_a_file_pools_its_sentences(tmp_path):
    (tmp_path / "a").write_text(f"{DOG}\n{RAIN}")
    (tmp_path / "b").write_text("(PP (IN of) (NN rain))")
    first, second = measure_trees(tmp_path, by="file")
    assert list(first) == list(second)
    assert (first["sentences"], first["words"], first["phrases_NP"]) == (2, 7, 3)
    assert (first["depth_mean"], first["depth_max"], first["phrases_PP"]) == (2.5, 3, 0)
    assert first["yngve_mean"] == pytest.approx(mean([2, 1, 1, 1, 0, 1, 0]))


def test_the_command_gives_the_same_rows_and_counts_patterns(run, tmp_path):
    (tmp_path / "a").write_text(f"{DOG}\n{RAIN}")
    rows = measure_trees(tmp_path, count={"objects": "NP > VP", "nps": "NP"})
    assert [(row["objects"], row["nps"]) for row in rows] == [(1, 2), (0, 1)]
    flags = "--count", "objects=NP > VP", "--count", "nps=NP"
    out = run("trees", "measure", *flags, tmp_path, "--format", "json").out
    assert [json.loads(line) for line in out.splitlines()] == rows
    assert run("trees", "measure", tmp_path, *flags).out.splitlines()[0] == "\t".join(rows[0])


def test_text_is_parsed_and_measured(model, run):
    text = "The old dog sees the cats. The cooks like the birds."
    out = run("trees", "measure", "--text", text, "--model", model.path, "--format", "json").out
    rows = [json.loads(line) for line in out.splitlines()]
    assert [row["words"] for row in rows] == [6, 5]
    assert rows == measure_trees(model.parse(text))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "word"}, "by"),
        ({"by": "row"}, "by"),
        ({"count": {"T": "NP"}, "l2sca": True}, "kept for another column"),
        ({"count": {"a_per_1000": "NP"}, "per_thousand": True}, "kept for another column"),
        ({"count": ["NP"]}, "gives each pattern a name"),
        ({"count": {"words": "NP"}}, "kept for another column"),
        ({"count": {"phrases_NP": "NP"}}, "kept for another column"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(ConfigError, match=message):
        measure(DOG, **options)


def test_rows_before_a_broken_tree_are_kept(run, tmp_path):
    (tmp_path / "a").write_text(f"{DOG}\n(S (NP")
    status, _, err = run("trees", "measure", tmp_path / "a", "-o", tmp_path / "out.csv")
    assert status == 1
    assert "a:2" in err
    (draft,) = (path for path in tmp_path.iterdir() if path.name != "a")
    assert draft.name != "out.csv"
    assert "The dog saw a cat" in draft.read_text()


@needs_data
def test_a_real_treebank_adds_up_to_its_statistics():
    path = DATA / "craft" / "dev" / "17590087.tree"
    stats, rows = treebank_stats(read_trees(path)), measure_trees(path)
    (whole,) = measure_trees(path, by="file")
    assert whole["sentences"] == len(rows) == stats.trees
    for name, total in (("tokens", stats.words), ("phrases_NP", stats.labels["NP"])):
        assert whole[name] == sum(row[name] for row in rows) == total


L2SCA = "W S VP C T DC CT CP CN MLS MLT MLC C/S VP/T C/T DC/C DC/T T/S CT/T CP/T CP/C CN/T CN/C"


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        (DOG, "5 1 1 1 1 0 0 0 0"),
        (f"(S {RAIN} (CC and) {RAIN} (. .))", "5 1 2 2 2 0 0 0 0"),
        (f"(S (NP-SBJ (PRP I)) (VP (VBP know) (SBAR (-NONE- 0) {RAIN})))", "4 1 2 2 1 1 1 0 1"),
        ("(S (VP (VB Buy) (NP (JJ red) (NNS hats) (CC and) (NNS ties))))", "5 1 1 1 1 0 0 1 1"),
        ("(S (S (VP (VBG Running))) (VP (VBZ hurts)))", "2 1 2 1 1 0 0 0 1"),
        ("(SQ (VBZ Is) (NP (PRP it)) (ADJP (JJ red)) (. ?))", "3 1 1 1 1 0 0 0 0"),
        ("(FRAG (RB Not) (NP (PRP me)) (. .))", "2 1 0 1 1 0 0 0 0"),
    ],
)
def test_the_structures_of_l2sca(text, counts):
    row = measure(text, l2sca=True)
    assert list(row) == ["source", *L2SCA.split()]
    assert list(row.values())[1:10] == [*map(int, counts.split())]


def test_the_ratios_of_l2sca_are_of_a_texts_totals():
    know = f"(S (NP (PRP I)) (VP (VBP know) (SBAR {RAIN})))"
    (row,) = measure_trees([*map(Tree.from_string, (DOG, know))], l2sca=True, per_thousand=True)
    assert [row[k] for k in ("MLS", "MLT", "MLC", "C/T", "DC/C")] == [4.5, 4.5, 3, 1.5, 1 / 3]
    assert row["DC_per_1000"] == 1000 / 9
    assert measure("(NP (NN Rain))", l2sca=True)["MLT"] is None


@needs_data
def test_a_real_treebank_has_the_counts_of_l2sca_itself():
    rows = measure_trees(DATA / "mctb-en" / "dev", l2sca=True)
    totals = [sum(row[name] for row in rows) for name in L2SCA.split()[1:9]]
    assert totals == [500, 1019, 681, 570, 221, 170, 166, 782]


@pytest.mark.parametrize("text", ["(IP (NP (NN 雨)) (VP (VV 停)))", "(3 (2 It) (4 shines))"])
def test_l2sca_refuses_other_labels(text):
    with pytest.raises(InputError, match="English labels"):
        measure_trees([Tree.from_string(text)] * 60, l2sca=True)


@pytest.mark.parametrize("tags", [("XX",) * 3, ("DET", "NOUN", "VERB"), ("ART", "NN", "VVFIN")])
def test_l2sca_refuses_other_tags_under_the_same_labels(tags):
    tree = Tree.from_string("(S (NP ({} a) ({} b)) (VP ({} c)) (. .))".format(*tags))
    with pytest.raises(InputError, match=f"have the tag {tags[-1]}"):
        measure_trees([tree] * 5, l2sca=True)
    assert measure_trees([tree, Tree.from_string(DOG)], l2sca=True)[0]["S"] == 2


def test_a_file_with_no_text_is_not_left_out_silently(model, run, tmp_path):
    (tmp_path / "a.txt").write_text("The dog sees the ship.")
    (tmp_path / "b.txt").write_text("\n")
    _, out, err = run("trees", "measure", tmp_path, "--input", "text", "--model", model.path)
    assert len(out.splitlines()) == 2
    assert "b.txt: no sentence was parsed, so it has no row" in err
    assert "a.txt" not in err


def test_patterns_see_traces_but_other_measures_do_not():
    text = "(S (NP-SBJ (-NONE- *)) (VP (VB Go) (ADVP (RB home))))"
    options = {"count": {"subjects": "NP-SBJ"}, "per_thousand": True}
    row = measure(text, **options)
    assert (row["tokens"], row["subjects"], row["subjects_per_1000"]) == (2, 1, 500)
    assert (row["phrases_VP_per_1000"], "phrases_NP" in row) == (500, False)
    assert measure(text, clean=True, **options)["subjects"] == 0


def test_function_tags_for_one_pattern_change_no_other_column(run):
    flags = "--text", "The farmer fed the geese.", "--format", "json", "--count", "bare=/^NP$/"
    alone = json.loads(run("trees", "measure", *flags).out)
    beside = json.loads(run("trees", "measure", *flags, "--count", "subjects=NP-SBJ").out)
    assert beside == alone | {"subjects": 1}
    assert alone["bare"] == 2


ESSAYS = ["The old dog sees the cats.\n\nThe cooks like the birds.", "The dog sees the ship."]


@pytest.fixture
def essays(tmp_path):
    (tmp_path / "a.csv").write_text(f'id;essay;S\n1;"{ESSAYS[0]}";x\n2;{ESSAYS[1]};y\n')
    return tmp_path / "a.csv"


@pytest.mark.parametrize("l2sca", [False, True])
def test_a_table_gets_the_measures_of_each_text(l2sca, essays, model, run):
    options = {"l2sca": l2sca, "count": {"dogs": "dog"}, "per_thousand": True}
    table = measure_table(model, essays, column="essay", **options)
    for record, text in zip(table.records(), ESSAYS, strict=True):
        (expected,) = measure_trees(model.parse(text), by="file", **options)
        del expected["source"]
        assert record["essay"] == text
        assert {name: record["S_2" if name == "S" else name] for name in expected} == expected
    flags = "--column", "essay", "--count", "dogs=dog", "--per-thousand", *["--l2sca"] * l2sca
    assert run("trees", "measure", essays, *flags, "--model", model.path) == (
        0,
        table.to_text(),
        "",
    )


def test_a_table_by_sentence_and_as_a_whole(essays, model, run):
    def rows(by):
        flags = "--column", "essay", "--model", model.path, "--by", by, "--format", "csv"
        return list(csv.DictReader(io.StringIO(run("trees", "measure", essays, *flags).out)))

    cells = [[row[k] for k in ("id", "S", "sentence", "words")] for row in rows("sentence")]
    assert cells == [["1", "x", "1", "6"], ["1", "x", "2", "5"], ["2", "y", "1", "5"]]
    assert [row["words"] for row in rows("file")] == ["16"]


def test_a_text_that_is_absent_or_partly_parsed_has_no_measures(essays, model, run, monkeypatch):
    monkeypatch.setenv("TREEWISE_MAX_TOKENS", "6")
    essays.write_text(essays.read_text() + "3;;z\n4;NA;z\n")
    flags = "--column", "essay", "--model", model.path, "--format", "json"
    status, out, err = run("trees", "measure", essays, *flags)
    assert [json.loads(line)["words"] for line in out.splitlines()] == [None, 5, None, None]
    assert status == 3
    assert "a.csv:2: sentence 1: 7 tokens" in err
    assert "a.csv:6: the column 'essay' has no text" in err
