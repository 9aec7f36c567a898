"""`trees measure` and `measure_trees`."""

import json
from statistics import mean

import pytest
from hypothesis import given, settings

from tests.support import DATA, needs_data, trees
from treewise import ConfigError, Tree, measure_trees, read_trees, treebank_stats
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
        for phrase, k in path:
            if k > 0:
                break
            frazier[-1] += 1.5 if phrase.label == "S" else 1
    own = complexity(tree)
    assert (own.yngve, own.frazier) == (yngve, frazier)
    assert own.depth == max(map(len, paths(tree)))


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
    pytest.importorskip("nltk")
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
