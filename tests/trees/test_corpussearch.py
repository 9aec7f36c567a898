import pytest

from tests.support import CASES
from treewise import ConfigError, InputError, Tree, evaluate_parser, normalize, read_trees, score
from treewise.grammar.settings import StructureSettings
from treewise.text.conventions import Conventions
from treewise.text.sentences import as_sentences
from treewise.training.corpus import read_splits
from treewise.trees.treebank import gather_trees, locate_trees

FOLDER = CASES / "corpussearch"
LEMMAS = FOLDER / "lemmas.psd"


def expected(name):
    return (FOLDER / f"{name}.expected").read_text("utf-8").splitlines()


@pytest.mark.parametrize("name", ["traces", "metadata", "sort-information"])
def test_every_route_reads_only_the_real_words(name, run, caplog):
    path, clean = FOLDER / f"{name}.psd", expected(name)
    raw = read_trees(path, clean=False)
    assert run("trees", "clean", path)[:2] == (0, "\n".join([*clean, ""]))
    assert [str(normalize(tree)) for tree in raw] == clean
    assert [str(tree) for tree in gather_trees(raw)[0]] == clean
    words = [Tree.from_string(line).leaves() for line in clean]
    for given, kind in ((path.read_text("utf-8"), "trees"), (raw, None)):
        assert [s.tree.leaves() for s in as_sentences(given, kind, Conventions())] == words
    for sides in ((path, path.with_suffix(".expected")), (path.with_suffix(".expected"), path)):
        assert score(*sides).f1 == 100
    assert score(raw, raw).all.failed == 0
    assert not caplog.text


@pytest.mark.parametrize(
    ("inside", "words"),
    [
        ("(NP *con*-D) (TO *) (NP *-1) (P ***) (P 0) (NP *speaker+hearer*) (VB *囲ま*)", []),
        ("(NP-SBJ *speaker) (NP-OB2 ICH*-1) (NP;*OB1* *pro*)", []),
        ("(NUM-N 0) (NUM^A 0) (CD 0) (SYM *) (PU *) (. *) (N d*mn)", [*"000***", "d*mn"]),
        ("(META (N Exit)) (CODING-IP-MAT a:b) (CODE {COM:x})", ["Exit"]),
        ("(NP (-NONE- *T*-1)) (NN *T*) (NP-SBJ *pro*)", ["*T*"]),
        ("(N (ORTHO dogs) (META (LEMMA dog))) (NP (META (ALT-ORTHO *))) (C (ORTHO 0))", ["dogs"]),
    ],
)
def test_what_is_a_word(inside, words):
    tree = normalize(Tree.from_string(f"( (FRAG {inside} (N end)) (ID A,1))"))
    assert tree.leaves() == [*words, "end"]
    assert "ORTHO" not in tree.tags()


@pytest.mark.parametrize(
    ("raw", "clean"),
    [
        ("( (IP-MAT (VB go) (TO *)))", "(IP (VB go))"),
        ("(CP-REL (WNP-1 0) (C 0) (VB go))", "(CP (VB go))"),
        ("( (IP-IMP (VBI say) (CP-THT (C 0) (VB go))))", "(IP (VBI say) (CP (VB go)))"),
        ("(IP-IMP (VBI go) (PP (P 0) (N home)) (TO *))", "(IP (VBI go) (PP (N home)))"),
        ("(FRAG (NP (N all) (CP-REL (WNP 0) (C 0) (VB go))))", "(FRAG (NP (N all) (CP (VB go))))"),
        ("(IP-IMP (VV 按) (NT 0) (OD 0) (PU *))", "(IP (VV 按) (NT 0) (OD 0) (PU *))"),
        ("(PP (P to) (NP *T*-1))", "(PP (P to))"),
        ("(S (NP *) (NP 0) (C 0) (X;Y (N;Z *a*)))", "(S (NP *) (NP 0) (C 0) (X;Y (N;Z *a*)))"),
        ("( (ORTHO a) (X (ORTHO b) (N c)) (ID 1))", "(TOP (ORTHO a) (X (ORTHO b) (N c)))"),
        ("( (VERSION (FORMAT dash)))", "None"),
    ],
)
def test_the_style_is_known_without_an_id(raw, clean):
    assert str(normalize(Tree.from_string(raw))) == clean


def test_sort_information_goes_though_function_tags_stay():
    tree = Tree.from_string("( (IP-MAT (NP-SBJ;{A-1} (PRO;{B} he)) (NP{C} (N x)) (; ;)) (ID 1))")
    kept = "(IP-MAT (NP-SBJ (PRO he)) (NP (N x)) (; ;))"
    assert str(normalize(tree, keep_function_tags=True)) == kept


def test_lemmas_are_cut_on_request_and_otherwise_draw_one_warning(run):
    status, out, err = run("trees", "clean", LEMMAS, "--cut-lemmas")
    assert (status, out.splitlines(), err) == (0, expected("lemmas"), "")
    status, out, err = run("trees", "clean", LEMMAS, LEMMAS)
    assert "Hundurinn-hundur" in out
    assert err.count("lemmas.psd:1: each word has its lemma") == err.count("--cut-lemmas") == 1


def test_lemmas_are_cut_in_trees_training_and_scoring(run, caplog):
    raw, clean = read_trees(LEMMAS, clean=False), expected("lemmas")
    assert [str(normalize(tree, cut_lemmas=True)) for tree in raw] == clean
    for split in read_splits(LEMMAS, raw, StructureSettings(cut_lemmas=True).chosen(), None):
        assert [str(tree) for tree in split.trees] == clean
    assert score(raw, LEMMAS, cut_lemmas=True).f1 == 100
    assert run("score", LEMMAS, FOLDER / "lemmas.expected", "--cut-lemmas").status == 0
    assert score(LEMMAS, FOLDER / "lemmas.expected", cut_lemmas=True).f1 == 100
    assert "lemma joined" not in caplog.text
    gather_trees(raw)
    assert "lemma joined" in caplog.text
    with pytest.raises(ConfigError, match="as they stand"):
        score(LEMMAS, LEMMAS, evalb=True, cut_lemmas=True)
    with pytest.raises(ConfigError, match="as they stand"):
        read_trees(LEMMAS, clean=False, cut_lemmas=True)


@pytest.mark.parametrize(
    ("leaves", "words"),
    [
        ("Vestur-Evrópu-vestur-evrópa e-mail-email mynda--mynd", "Vestur-Evrópu e-mail mynda-"),
        ('a-b --- - <dash/> "-"-" -LRB---LRB- -RRB- .', 'a - - <dash/> " -LRB- -RRB- .'),
        ("yow#you_pron well-read#well-read_adj ,", "yow well-read ,"),
        ("a well-known #1 hit", "a well-known #1 hit"),
    ],
)
def test_where_a_lemma_is_cut(leaves, words):
    tree = Tree("IP", [Tree("X", leaf) for leaf in leaves.split()])
    assert normalize(tree, cut_lemmas=True).leaves() == words.split()


def test_a_short_tree_is_cut_as_its_file_is(tmp_path):
    (tmp_path / "a").write_text("(S (N a-x) (N b-x) (N c-x) (N d-x) (N e-x))\n(S (N f-x) (N g))")
    (tmp_path / "b").write_text("(S (N a) (N b) (N c) (N d) (N e))\n(S (N follow-up))")
    trees = read_trees(tmp_path, cut_lemmas=True)
    assert ["".join(tree.leaves()) for tree in trees] == ["abcde", "fg", "abcde", "follow-up"]


def test_ids_are_kept_for_citing_and_read_back(run, tmp_path):
    path, ids = CASES / "trees" / "psd-ids.in", ["SAMPLE-E1,14.1", "SAMPLE-E1,15.3"]
    assert [entry.id for entry in locate_trees(path)] == ids
    assert run("trees", "clean", path, "--keep-ids", "-o", tmp_path / "out").status == 0
    assert read_trees(tmp_path / "out", clean=False) == read_trees(path, keep_ids=True)
    again = [(entry.tree, entry.id) for entry in locate_trees(tmp_path / "out")]
    assert again == list(zip(read_trees(path), ids, strict=True))
    assert f"psd-ids.in:3 {ids[0]}" in run("trees", "draw", path).out


def test_a_parser_is_evaluated_without_lemmas_or_broken_trees(model, tmp_path):
    (tmp_path / "gold").write_bytes(LEMMAS.read_bytes() + b"\n(IP (N))\n")
    scores = evaluate_parser(model, tmp_path / "gold", cut_lemmas=True, skip_bad=True)
    assert scores == evaluate_parser(model, FOLDER / "lemmas.expected")


def test_trees_as_a_models_input_are_checked_as_a_treebank_is(caplog):
    assert len(as_sentences(LEMMAS.read_text("utf-8"), "trees", Conventions())) == 2
    assert caplog.text.count("--cut-lemmas") == 1
    items = as_sentences(["<S>", "( (CODE x))", "(N a)"], "trees", Conventions())
    assert [(item.words, item.flaw) for item in items] == [([], ""), ([], ""), (["a"], "")]
    for text, cause in (("<S/>", "only XML"), ("( (CODE x))", "no tree in this file has words")):
        with pytest.raises(InputError, match=cause):
            as_sentences(text, "trees", Conventions())
