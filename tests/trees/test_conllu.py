import gzip
import random

import pytest

from tests.support import CASES
from treewise import (
    ConfigError,
    Tree,
    measure_trees,
    normalize,
    read_trees,
    score,
    search_trees,
    write_trees,
)
from treewise.core.errors import InputError
from treewise.training.corpus import read_corpus
from treewise.trees.dependencies import Word, to_phrases
from treewise.trees.treebank import locate_trees


def conllu(*rows):
    """Each row is a comment, or ID, FORM and optionally UPOS, HEAD, DEPREL and MISC between |."""
    lines = []
    for row in rows:
        if "|" in row:
            number, form, tag, head, relation, misc = [*row.split("|"), *"____"][:6]
            row = "\t".join([number, form, "_", tag, "_", "_", head, relation, "_", misc])
        lines.append(row + "\n")
    return "".join(lines) + "\n"


GEESE = conllu("1|Geese|NOUN|2|nsubj", "2|honk|VERB|0|root|SpaceAfter=No", "3|.|PUNCT|2|punct")
GEESE_TREE = "(VERBP (NOUN Geese) (VERB honk) (PUNCT .))"
SEA = conllu(
    "# sent_id = sea 1",
    "# text = Gosto do mar.",
    "1|Gosto|VERB|0|root",
    "2-3|do",
    "2|de|ADP|4|case",
    "3|o|DET|4|det",
    "4|mar|NOUN|1|obl:arg",
    "5|.|PUNCT|1|punct",
)


@pytest.fixture
def write(tmp_path):
    def write(text, name="a.conllu"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        (GEESE, GEESE_TREE),
        (SEA, "(VERBP (VERB Gosto) (NOUNP (ADP do) (NOUN mar)) (PUNCT .))"),
        (conllu("1|Ja|INTJ|0|root"), "(INTJP (INTJ Ja))"),
        (conllu("1|a|_|0|_"), "(XP (X a))"),
        (  # the token stands where its highest word does
            conllu("1-2|וראה", "1|ו|CCONJ|2|cc", "2|ראה|VERB|0|root", "3|אור|NOUN|2|obj"),
            "(VERBP (VERB וראה) (NOUN אור))",
        ),
        (
            conllu("0.1|is", "1|Ann|PROPN|0|root", "1.1|likes", "2|tea|NOUN|1|orphan"),
            "(PROPNP (PROPN Ann) (NOUN tea))",
        ),
        (
            conllu("1|học sinh|NOUN|2|nsubj", "2|làm việc|VERB|0|root"),
            "(VERBP (NOUNP (NOUN học) (NOUN sinh)) (VERB làm) (VERB việc))",
        ),
        (
            conllu("1|A|DET|2|det", "2|man|NOUN|3|nsubj", "3|came|VERB|0|root", "4|tall|ADJ|2|acl"),
            "(VERBP (NOUNP (DET A) (NOUN man)) (VERB came) (ADJ tall))",
        ),
        (
            conllu("1|(|PUNCT|2|punct", "2|0|NUM|0|root", "3|*|PUNCT|2|punct", "4|#|SYM|2|dep"),
            "(NUMP (PUNCT -LRB-) (NUM 0) (PUNCT *) (SYM #))",
        ),
    ],
)
def test_conversion_and_reading_it_back(text, tree, write, tmp_path):
    trees = read_trees(write(text, "no-ending"))
    assert [*map(str, trees)] == [tree]
    write_trees(trees, tmp_path / "out.mrg")
    assert read_trees(tmp_path / "out.mrg") == trees


def test_relations_are_function_tags(write):
    (tree,) = read_trees(write(SEA), keep_function_tags=True)
    assert str(tree) == (
        "(VERBP-root (VERB Gosto) (NOUNP-obl:arg (ADP-case do) (NOUN mar)) (PUNCT-punct .))"
    )
    assert [normalize(tree)] == read_trees(write(SEA))
    assert score([tree], write(SEA)).all.tagging_accuracy == 100
    (learnt,) = read_corpus(write(SEA), encoding=None, learn=False, keep_function_tags=True).trees
    assert (learnt.tags(), learnt.spans()) == (["VERB", "ADP", "NOUN", "PUNCT"], tree.spans())


def test_the_tags_of_other_treebanks_stay_whole():
    tree = Tree.from_string("(S (ADV-int où) (pron-det o) (NUM-N 3))")
    assert normalize(tree) == tree


@pytest.mark.parametrize("options", [{}, {"clean": True, "keep_function_tags": True}])
def test_a_search_finds_subjects_of_one_word_too(options, write):
    path = write(GEESE + conllu("1|The|DET|2|det", "2|cat|NOUN|3|nsubj:pass", "3|fed|VERB|0|root"))
    counts = {"/nsubj/": 2, "NOUN": 2, "NOUN-nsubj": 1, "/nsubj:pass/": 1, "VERB:DET": 1}
    assert {own: len([*search_trees(own, path, **options)]) for own in counts} == counts
    with pytest.raises(ConfigError, match="write /nsubj:pass/"):
        search_trees("VERBP < (NOUNP-nsubj:pass)", path)


def test_a_relation_that_a_tag_cannot_carry_is_named_once(write, caplog):
    read_trees(write(GEESE + GEESE.replace("nsubj", "subj") * 2), keep_function_tags=True)
    (message,) = caplog.messages
    assert "a.conllu:5: 'NOUN-subj' is not" in message


def test_measures_that_need_penn_labels_have_no_value(write, caplog):
    paths = [write(GEESE), write("(S (NP (NN a)) (VP (VBD b)))", "b.mrg")]
    paths.append(write("(NP (NN a))", "c.mrg"))
    rows = measure_trees(paths, by="file", per_thousand=True)
    names = ("clauses", "clauses_per_1000", "frazier_max", "yngve_max")
    assert [[row[name] for name in names] for row in rows] == [
        [None, None, None, 1],
        [1, 500, 2.5, 1],
        [0, 0, 1, 0],
    ]
    (message,) = caplog.messages
    assert "a.conllu: these need the Penn Treebank's labels, not ones like 'VERBP'" in message
    (row,) = measure_trees(paths[0], l2sca=True)  # too short to be refused
    assert (row["MLS"], row["C"], row["T/S"]) == (2, None, None)


def test_an_empty_last_column_is_a_column(write):
    assert [*map(str, read_trees(write(GEESE.replace("\t_\n", "\t\r\n"))))] == [GEESE_TREE]


def test_a_cycle_is_named_and_joins_the_root(write, caplog):
    (tree,) = read_trees(write(conllu("1|a|X|1|dep", "2|b|X|0|root", "3|c|Y|4|dep", "4|d|X|3|dep")))
    assert str(tree) == "(XP (X a) (X b) (YP (Y c) (X d)))"
    assert "a.conllu:1: the heads form a cycle at 'a'" in caplog.text
    assert "a.conllu:3: the heads form a cycle at 'c'" in caplog.text


def test_place_id_and_spaces(write):
    found = locate_trees(write("# only a comment\n\n" + SEA + GEESE + conllu("1|a|X|0|root")))
    assert [(at.line, at.id, at.spaces) for at in found] == [
        (3, "sea_1", (True, True, False, True)),
        (12, None, (True, False, True)),
        (16, None, None),
    ]


def phrases_literally(heads):
    """For each word, the longest run of its descendants that holds it."""

    def dominates(head, k):
        return k is not None and (k == head or dominates(head, heads[k]))

    phrases = set()
    for k in range(len(heads)):
        runs = [range(i, j) for i in range(k + 1) for j in range(k + 1, len(heads) + 1)]
        run = max((run for run in runs if all(dominates(k, j) for j in run)), key=len)
        if len(run) > 1:
            phrases.add((f"T{k}P", run.start, run.stop))
    return phrases


def test_phrases_of_random_trees_with_crossing_arcs():
    chance = random.Random(0)
    for _ in range(500):
        order = chance.sample(range(size := chance.randint(2, 9)), size)
        heads = [chance.choice(order[: order.index(k)] or [None]) for k in range(size)]
        tree = to_phrases([Word(f"w{k}", f"T{k}", head, "") for k, head in enumerate(heads)], False)
        assert tree.leaves() == [f"w{k}" for k in range(size)]
        assert set(tree.spans()) == phrases_literally(heads)


@pytest.mark.parametrize(
    ("broken", "line", "cause"),
    [
        (conllu("1|a|X|0|root", "3|b|X|1|dep"), 2, "where word 2 should come"),
        (GEESE[:-1] + GEESE, 4, "where word 4 should come"),
        (conllu("1|a|X|0|root", "2|b|X|7|dep"), 2, "HEAD of 'b' is 7"),
        (conllu("1|a|X|0|root", "2|b|X|-1|dep"), 2, "HEAD of 'b' is -1"),
        (conllu("1|a|X|0|root", "2|b|X|x|dep"), 2, "the HEAD 'x' is not a number"),
        (conllu("1-2|ab|_|x"), 1, "(?<=: )the HEAD 'x' is not"),
        (conllu("x|a|X|0|root"), 1, "the ID 'x' is not a number"),
        (conllu("1|a|X"), 1, "no HEAD"),
        (conllu("1|a|X|0|root", "2|b|X|0|root"), 2, "second root"),
        (conllu("1|a|X|2|dep", "2|b|X|1|dep"), 1, "no root"),
        (conllu("1|a|X|1|dep"), 1, "cycle"),
        (conllu("1-3|ab", "1|a|X|0|root", "2|b|X|1|dep"), 1, "past the sentence's end"),
        (conllu("1-2|ab", "1|a|X|0|root", "2-3|bc"), 3, "'2-3' where word 2"),
        (conllu("1| |X|0|root"), 1, "FORM column is empty"),
        (conllu("1|a|N(x)|0|root"), 1, "round bracket"),
        (conllu("1|_|X|0|root", "2|_|X|1|dep", "3|_|X|1|dep"), 1, "every word"),
        (GEESE.replace("\t", " "), 1, "10 columns with tabs between, and this line has 1"),
        ("1\ta\ta\tX\n\n", 1, "this line has 4"),
    ],
)
def test_a_broken_sentence_is_named_or_skipped(broken, line, cause, write, caplog):
    path = write(GEESE + broken + GEESE)
    with pytest.raises(InputError, match=f"a.conllu:{line + 4}: .*{cause}"):
        read_trees(path)
    assert [*map(str, read_trees(path, skip_bad=True))] == [GEESE_TREE] * 2
    assert "broken trees skipped: 1" in caplog.text


@pytest.mark.parametrize("variable", ["TREEWISE_MAX_LINE", "TREEWISE_MAX_DEPTH"])
def test_limits(variable, write, monkeypatch):
    monkeypatch.setenv(variable, "50")
    with pytest.raises(InputError, match=variable):
        read_trees(write(conllu(*(f"{k + 1}|a|X|{k}|dep" for k in range(60)))))


def test_a_folder_may_mix_formats(write, tmp_path):
    (tmp_path / "a.conllu.gz").write_bytes(gzip.compress(GEESE.replace("\n", "\r\n").encode()))
    write(GEESE_TREE, "b.mrg")
    write(GEESE.rstrip(), "c.txt")
    assert [*map(str, read_trees(tmp_path))] == [GEESE_TREE] * 3


def test_scoring_deletes_punctuation(write):
    gold = write(SEA + GEESE)
    moved = "(VERBP (VERB Gosto) (NOUNP (ADP do) (NOUN mar) (PUNCT .)))\n" + GEESE_TREE
    parsed = write(moved, "parsed.mrg")
    assert score(gold, parsed).all.f1 == score(parsed, gold).all.f1 == 100
    with pytest.raises(InputError, match="EVALB does not read CoNLL-U"):
        score(gold, parsed, evalb=True)


def test_commands(run):
    path = CASES / "refuse" / "conllu.in"
    assert run("trees", "clean", path)[1] == "(VERBP (NOUN Geese) (VERB honk))\n"
    status, _, err = run("parse", path)
    assert status == 1
    assert "--input trees" in err
    assert "Geese)" in run("parse", path, "--input", "trees")[1]
