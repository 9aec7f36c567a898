import pytest
from hypothesis import given, settings

import treewise
from tests.support import DATA, needs_data, trees
from treewise import Tree, binarize, read_trees
from treewise.trees.binary import binarize_reversibly, unbinarize


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        (
            "(S (NP (PRP It)) (VP (VBZ is) (RB not) (ADJP (JJ good))) (. .))",
            "(S (NP It) (@S (VP (@VP (VBZ is) (RB not)) (ADJP good)) (. .)))",
        ),
        ("(NP (DT a) (JJ fine) (NN film))", "(NP (DT a) (@NP (JJ fine) (NN film)))"),
        ("(S (S (N a)) (CC but) (S (N b)))", "(S (@S (S a) (CC but)) (S b))"),
        ("(NP (NP (N a)) (, ,) (NP (N b)))", "(NP (@NP (NP a) (, ,)) (NP b))"),
        ("(3 (2 a) (1 b) (4 c))", "(3 (@3 (2 a) (1 b)) (4 c))"),
        ("( (S (VP (VB Go))))", "(S Go)"),
    ],
)
def test_heads_join_their_right_siblings_first(tree, expected):
    assert str(binarize(Tree.from_string(tree))) == expected


@settings(max_examples=100)
@given(tree=trees())
def test_binarising_keeps_the_words_and_every_span(tree):
    binary = binarize(tree)
    assert binary.leaves() == tree.leaves()
    assert {len(node.children) for node in binary.subtrees()} <= {0, 2}
    assert {(i, j) for _, i, j in tree.spans() if j > i + 1} <= {s[1:] for s in binary.spans()}
    assert binarize(binary) == binary


@settings(max_examples=200)
@given(tree=trees(labels=("X", "@X", "X+Y", "%2B", "", "+")))
def test_reversible_binarising_is_undone_whatever_the_labels(tree):
    binary = binarize_reversibly(tree)
    assert {len(node.children) for node in binary.subtrees()} <= {0, 2}
    assert unbinarize(binary) == tree


@needs_data
@pytest.mark.parametrize("corpus", ["craft", "gum", "masc", "mctb-en", "mctb-zh", "sst"])
def test_reversible_binarising_is_undone_on_real_treebanks(corpus):
    files = sorted(path for path in (DATA / corpus).rglob("*.*") if path.stem != "LICENSE")
    treebank = read_trees(files[::8])
    assert treebank
    assert all(unbinarize(binarize_reversibly(tree)) == tree for tree in treebank)


def test_a_converted_dependency_tree_keeps_its_heads():
    tree = "(VERBP (PRON Eu) (VERB gosto) (NOUNP (ADP do) (NOUN mar)) (PUNCT .))"
    heads = treewise.search_trees("__ > (__ ># VERBP|NOUNP)", [Tree.from_string(tree)])
    assert {"gosto", "mar"} == {match.node.word for match in heads}
