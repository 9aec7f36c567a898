"""A network with a normaliser, against one without that is given the normalised sentences."""

import pytest
import torch
from torch.testing import assert_close

from tests.pretrained.test_encoder import save_encoder
from tests.reference import recursive as literal
from treewise import Tree
from treewise.lexicon.vocabulary import build_vocabulary
from treewise.recursive.encoder import Encoder, RecursiveArchitecture
from treewise.recursive.indexed import IndexedTree
from treewise.recursive.normalising import Normaliser
from treewise.text.conventions import Conventions

GROUPS = {"John": "omar aisha", "not": "n't", ":(": "👎"}
NORMALISER = Normaliser.from_json(GROUPS, Conventions(tokenizer="english"))


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("THE DOG DID N’T SEE OMAR", ["The dog did not see John"]),
        ('" good . " bad ! ! 👎🏽 aisha left', ['" Good . "', "Bad ! ! :(", "John left"]),
        ("... -LRB- well -RRB-", ["... ( Well )"]),
    ],
)
def test_words_are_respelt_and_cut_into_sentences(typed, read):
    assert [*map(" ".join, NORMALISER.sentences(typed.split()))] == read


def test_the_parser_gets_a_final_stop_and_the_tree_has_the_words_as_typed():
    def parse(texts):
        assert texts == [["John", "left", "."]]
        return [Tree.from_string("(S (NNP John) (VP (VBD left) (X (. .))))")]

    (tree,) = NORMALISER.parse(parse, [["omar", "LEFT"]])
    assert tree == Tree.from_string("(S (NNP omar) (VP (VBD LEFT)))")


def test_only_names_are_spared():
    assert NORMALISER.sparing({"omar", "👎"}).to_json() == GROUPS | {"John": "aisha"}


def test_a_batch_equals_the_equations_with_a_stop_that_changes_nothing(tmp_path):
    vocabulary = build_vocabulary([("john", "X"), (".", "X")], features="word+type", min_count=1)
    tiny = str(save_encoder(tmp_path, seed=0))
    shape = RecursiveArchitecture(composition="tree-lstm", hidden=3, encoder=tiny)
    encoder = Encoder(shape, vocabulary, normaliser=NORMALISER).eval()
    trees = {
        "(X (X (N OMAR) (X (V sees) (. .))) (X (N a) (N cat)))": ["John sees .", "A cat"],
        "(N dog)": ["Dog"],
    }
    expected = []
    for brackets, sentences in trees.items():
        words = iter(" ".join(sentences).split())
        in_context = (
            vector
            for own in sentences
            for vector in encoder.transformer([[*own.rstrip(" .").split(), "."]])[
                : len(own.split())
            ]
        )

        def visit(node, below, words=words, in_context=in_context):
            if not below:
                vector, number = literal.word_vector(encoder, next(words))
                vector = vector + encoder.from_transformer(next(in_context))
                state = literal.leaf("tree-lstm", encoder.composition, vector, number)
            elif node.children[1].word == ".":
                state = below[0]
            else:
                state = literal.parent("tree-lstm", encoder.composition, *below, 0)
            expected.append(state[0])
            return state

        Tree.from_string(brackets).fold(visit)

    found = encoder([encoder.encode(IndexedTree.of(Tree.from_string(own))) for own in trees])
    assert_close(found, torch.stack(expected))
