"""Sentiment parts whose leaves come from a Hugging Face encoder, and that read emoji."""

import pytest
import torch
from torch.testing import assert_close

import treewise
from tests.pretrained.test_encoder import save_encoder
from tests.reference import recursive as literal
from treewise import Tree
from treewise.lexicon.vocabulary import build_vocabulary
from treewise.recursive.emoji import plain_emoji
from treewise.recursive.encoder import Encoder, RecursiveArchitecture
from treewise.recursive.indexed import IndexedTree

every_composition = pytest.mark.parametrize(
    "name", ["rnn", "su-rnn", "mv-rnn", "rntn", "tree-lstm"]
)
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
TREES = ["(X (X (N the) (N dog)) (X (V sees) (N cats)))", "(N dog)", "(X (N a) (N cat))"]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return save_encoder(tmp_path_factory.mktemp("encoder"), seed=0)


def literal_vectors(encoder, tree):
    name, module, found = encoder.architecture.composition, encoder.composition, []
    in_context = iter(encoder.transformer([tree.leaves()]))

    def visit(node):
        if node.word is not None:
            vector, number = literal.word_vector(encoder, node.word)
            vector = vector + encoder.from_transformer(next(in_context))
            state = literal.leaf(name, module, vector, number)
        else:
            state = literal.parent(name, module, *map(visit, node.children), 0)
        found.append(state[0])
        return state

    visit(tree)
    return torch.stack(found)


@every_composition
def test_a_batch_equals_each_sentence_read_by_itself(name, tiny):
    vocabulary = build_vocabulary([("dog", "X")], features="word+type", min_count=1)
    shape = RecursiveArchitecture(composition=name, hidden=3, encoder=str(tiny))
    encoder, trees = Encoder(shape, vocabulary).eval(), [*map(Tree.from_string, TREES)]
    fast = encoder([encoder.encode(IndexedTree.of(tree)) for tree in trees])
    assert_close(fast, torch.cat([literal_vectors(encoder, tree) for tree in trees]))


@every_composition
@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_cuda)])
def test_training_saves_a_part_that_reads_in_context(name, device, tiny, model, tmp_path, run):
    for split, last in (("train", "."), ("dev", "a")):
        lines = [f"({k} ({k} (2 the) ({k} {w})) (2 {last}))" for k, w in ((1, "cat"), (3, "dog"))]
        (tmp_path / split).write_text("\n".join(lines * 8))
    status, _, messages = run(
        *("train", "sentiment", tmp_path / "train", "--dev", tmp_path / "dev"),
        *("--output", tmp_path / "model", "--parser", model.path, "--encoder", tiny),
        *("--composition", name, "--hidden", 8, "--epochs", 2, "--device", device),
    )
    assert status == 0, messages
    trained = treewise.load(tmp_path / "model")
    first, second = (trained.sentiment(text)[0] for text in ("the dog", "the cat"))
    assert first.phrases[1].text == second.phrases[1].text == "the"
    assert first.phrases[1].probabilities != second.phrases[1].probabilities


def test_layers_without_an_encoder_are_refused():
    with pytest.raises(treewise.ConfigError, match="needs an encoder"):
        RecursiveArchitecture(composition="rnn", hidden=3, encoder_layers=2)


@pytest.mark.parametrize(
    ("typed", "plain"),
    [(":-)))", ":)"), ("<333", "<3"), ("^__^", "^^"), ("👍🏽", "👍"), ("well-off", "well-off")],
)
def test_a_variant_is_read_as_the_plain_emoji(typed, plain):
    assert plain_emoji(typed) == plain
    vocabulary = build_vocabulary([(plain, "X")], features="word+type", min_count=1)
    encoder = Encoder(RecursiveArchitecture(composition="rnn", hidden=3), vocabulary)
    assert (encoder.look_up([typed]) == encoder.look_up([plain])).all()
