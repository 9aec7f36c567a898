import gzip

import pytest

from tests.support import CASES, DATA, needs_data
from treewise import InputError, Tree, normalize, read_trees, score, write_trees


@pytest.mark.parametrize("case", sorted((CASES / "trees").glob("*.in")), ids=lambda path: path.stem)
def test_awkward_files_give_their_normal_form(case, run, tmp_path):
    expected, named = case.with_suffix(".expected"), case.with_suffix(".encoding")
    options = ["--encoding", named.read_text().strip()] if named.exists() else []
    assert run("trees", "clean", case, *options, "-o", tmp_path / "once").status == 0
    assert (tmp_path / "once").read_bytes() == expected.read_bytes()
    write_trees(read_trees(expected), tmp_path / "twice")
    assert (tmp_path / "twice").read_bytes() == expected.read_bytes()


@pytest.mark.parametrize(
    ("name", "line", "cause"),
    [
        ("refuse/missing-close", 2, "never closed"),
        ("refuse/truncated", 5, "file ends inside"),
        ("refuse/extra-close", 3, "nothing to close"),
        ("refuse/tag-without-word", 2, "'HYPH' has only one item, so no word and no children"),
        ("refuse/space-in-word", 3, "more than one word under the tag NN"),
        ("refuse/untagged-words", 2, "'mended' stands beside a phrase"),
        ("refuse/log-line", 3, "text outside any tree"),
        ("refuse/latin1", 2, "--encoding"),
        ("refuse/sinica", 1, "Sinica"),
        ("refuse/sentiment-missing-label", 2, "'soggy' has only one item"),
        ("trees/ctb-gb18030", 2, "not valid UTF-8"),
    ],
)
def test_broken_files_are_refused_with_line_and_cause(name, line, cause, run):
    status, _, err = run("trees", "clean", CASES / f"{name}.in")
    assert status == 1
    assert f"{name}.in:{line}: " in err
    assert cause in err


@pytest.mark.parametrize(
    ("name", "first_words"),
    [
        ("missing-close", ["Bees", "Owls"]),
        ("log-line", ["First", "High", "Late"]),
        ("tag-without-word", ["A"]),
    ],
)
def test_bad_trees_can_be_skipped_and_are_counted(name, first_words, caplog):
    trees = read_trees(CASES / "refuse" / f"{name}.in", skip_bad=True)
    assert [tree.leaves()[0] for tree in trees] == first_words
    assert "broken trees skipped: 1" in caplog.text


@pytest.mark.parametrize(
    ("raw", "clean"),
    [
        ("(S1 (S (NN a)))", "(S (NN a))"),
        ("( (S (NN a) ( (NN b) (NN c))))", "(S (NN a) (NN b) (NN c))"),
        ("(\nS (NN (s)he) (NN f(g(x))))", "(S (NN -LRB-s-RRB-he) (NN f-LRB-g-LRB-x-RRB--RRB-))"),
    ],
)
def test_normal_form(raw, clean):
    assert str(normalize(Tree.from_string(raw))) == clean


def test_function_tags_can_be_kept_without_their_indices():
    tree = Tree.from_string("( (S-TPC=2 (NP-SBJ-1 (NN a))))")
    assert str(normalize(tree, keep_function_tags=True)) == "(S-TPC (NP-SBJ (NN a)))"


def test_folders_and_gzip_read_in_name_order_without_their_licence(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "a.mrg.gz").write_bytes(gzip.compress(b"(N a)"))
    (tmp_path / "sub" / "b").write_bytes(b"# old line ends\r(N b)\r")
    for name in ("LICENSE.txt", "README.md", ".DS_Store"):
        (tmp_path / name).write_text("not trees")
    assert [tree.word for tree in read_trees(tmp_path)] == ["a", "b"]


@pytest.mark.parametrize(
    ("variable", "message"),
    [("TREEWISE_MAX_DEPTH", "more than 50 levels"), ("TREEWISE_MAX_LINE", "longer than 50")],
)
def test_limits_are_settable(variable, message, monkeypatch):
    monkeypatch.setenv(variable, "50")
    with pytest.raises(InputError, match=message):
        read_trees(CASES / "trees" / "deep.in")


def test_a_cut_off_gzip_file_and_a_binary_file_are_refused(tmp_path):
    (tmp_path / "cut").write_bytes(gzip.compress(b"(N a)\n" * 100)[:-9])
    (tmp_path / "wide").write_bytes("(N a)\n".encode("utf-16-le"))
    with pytest.raises(InputError, match="damaged gzip"):
        read_trees(tmp_path / "cut")
    with pytest.raises(InputError, match="wide:1: a NUL byte"):
        read_trees(tmp_path / "wide")


@needs_data
@pytest.mark.parametrize(
    ("corpus", "trees"),
    [
        ("craft/dev", 2780),
        ("gum", 4636),
        ("masc", 4621),
        ("mctb-en", 4250),
        ("mctb-zh", 4250),
        ("sst", 11855),
    ],
)
def test_real_corpora_read_as_they_are(corpus, trees):
    assert len(read_trees(DATA / corpus)) == trees


def test_linked_folders_are_read_and_a_loop_ends(tmp_path):
    for name in ("split", "section"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "z.mrg").write_text(f"(N {name})")
    (tmp_path / "split" / "02").symlink_to(tmp_path / "section")
    (tmp_path / "section" / "back").symlink_to(tmp_path / "split")
    assert [tree.word for tree in read_trees(tmp_path / "split")] == ["section", "split"]


def test_a_tree_beside_markup_is_read_and_a_file_of_markup_is_noted(tmp_path, caplog):
    (tmp_path / "a").write_text("<S ID=1>( (S (N a)))</S>\n<P><S> (S (N b)\n(N c))\n</S></P>\n")
    (tmp_path / "b").write_text("<title>(draft)</title>\n")
    assert [tree.leaves() for tree in read_trees(tmp_path)] == [["a"], ["b", "c"]]
    assert "b: no bracketed trees" in caplog.text


def test_writing_compresses_by_name_and_keeps_blank_lines(tmp_path):
    write_trees([Tree("N", "a"), None], tmp_path / "out.gz")
    assert gzip.decompress((tmp_path / "out.gz").read_bytes()) == b"(N a)\n\n"


XML = '<?xml version="1.0"?>\n<corpus>\n  <t word="Rain" pos="NN"/>\n</corpus>\n'


@pytest.mark.parametrize("skip_bad", [False, True])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (XML, "only XML or other markup\nhint: .*leave the file out"),
        ("<doc>\nSome text\n</doc>\n", "looks like XML(?s:.*)leave the file out"),
        ("Notes on the corpus\n", "text outside any tree(?s:.*)leave the file out"),
        ("( (CODE <P_1>))\n( (NP (-NONE- *)))\n", "no tree in this file has words"),
        ("(S (NN (Kera)) (VB (makan)))\n", r"written \(TAG \(word\)\)"),
        ("(S (NN (pesta olah raga)) (VB (usai)))\n", r"written \(TAG \(word\)\)"),
        ("(S\n  (NN\n    (Kera)))\n", r"written \(TAG \(word\)\)"),
        ("(S (no Frétt (lemma frétt)))\n", r"written \(tag word \(lemma x\)\)"),
        ("(S (fs Þvert á (lemma Þvert á)))\n", r"written \(tag word \(lemma x\)\)"),
        ("( (META (ID-LOCAL 1)\n  (COMMENT ))\n  (S (no a (lemma a))))\n", "GreynirCorpus"),
        ("/~*\nIt fell.\n*~/\n", "CorpusSearch's output"),
    ],
)
def test_input_that_gives_no_tree_is_refused_by_name(content, cause, skip_bad, tmp_path):
    (tmp_path / "odd").write_text(content, "utf-8")
    with pytest.raises(InputError, match=cause) as raised:
        read_trees(tmp_path, skip_bad=skip_bad)
    assert raised.value.source == str(tmp_path / "odd")


def test_a_file_with_no_trees_among_others_is_named_with_the_way_to_leave_it_out(tmp_path, caplog):
    for name, content in {"a.xml": XML, "b.mrg": "(N b)", "c.mrg": "<!-- to do -->\n"}.items():
        (tmp_path / name).write_text(content)
    assert read_trees(tmp_path) == [Tree("N", "b")]
    assert [record.message.count("leave the file out") for record in caplog.records] == [1, 1]
    assert "a.xml: no bracketed trees in this file, only XML" in caplog.text
    assert read_trees(tmp_path / "c.mrg") == []
    with pytest.raises(InputError, match="only XML"):
        score(tmp_path / "b.mrg", tmp_path / "a.xml")
