"""Parsers that read through a Hugging Face encoder."""

import json
import shutil
import signal
import sys

import pytest
import safetensors.torch
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional
from torch.testing import assert_close

import treewise
from treewise.pretrained.encoder import PretrainedEncoder
from treewise.pretrained.piece_encoder import windows
from treewise.training.steps import Trainer

PIECES = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "dog", "cat", "see", "##s", ".", "a"]
SMALL = "sentence-transformers/all-MiniLM-L6-v2"


def save_encoder(folder, seed, activation="gelu"):
    """Write a random BERT with three layers and a window of eight pieces."""
    import transformers

    torch.manual_seed(seed)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    sizes["hidden_act"] = activation
    config = transformers.BertConfig(
        vocab_size=len(PIECES), num_hidden_layers=3, max_position_embeddings=12, **sizes
    )
    transformers.BertModel(config).save_pretrained(folder)
    numbers = {piece: number for number, piece in enumerate(PIECES)}
    transformers.BertTokenizer(vocab=numbers).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return save_encoder(tmp_path_factory.mktemp("encoder"), seed=0)


def train(toy, output, encoder, **settings):
    settings = {"hidden": 16, "reader_hidden": 8, "epochs": 2, "learning_rate": 0.02} | settings
    settings["batch_size"] = 12
    chosen = treewise.TrainSettings(encoder=str(encoder), **settings)
    return treewise.train_parser(
        toy / "train.mrg", dev=toy / "dev.mrg", output=output, settings=chosen, quiet=True
    )


@given(length=st.integers(1, 60), size=st.integers(1, 12))
def test_windows_give_each_piece_once_and_in_context(length, size):
    pieces, found = list(range(length)), []
    for read, kept in windows(length, size):
        assert len(pieces[read]) == min(size, length)
        for piece in pieces[read][kept]:
            assert piece - read.start >= min(piece, size // 4)
            found.append(piece)
    assert found == pieces


def test_vectors_are_the_transformers_own_averaged_over_pieces(tiny):
    import transformers

    ids = [PIECES.index(piece) for piece in ("[CLS]", "the", "dog", "##s", ".", "[SEP]")]
    plain = transformers.AutoModel.from_pretrained(tiny).eval()
    layers = plain(torch.tensor([ids]), output_hidden_states=True).hidden_states
    pieces = sum(functional.layer_norm(layers[k][0], (16,)) for k in (2, 3)) / 2
    expected = torch.stack([pieces[1], pieces[2:4].mean(0), pieces[4], torch.zeros(16)])

    encoder = PretrainedEncoder(str(tiny), 3, False, str)
    found = encoder([["the", "dogs", "."], ["a", "cat"] * 20, ["[SEP]", "\u200b"]])
    assert_close(found[:4], expected, atol=1e-5, rtol=1e-4)
    assert len(found) == 4 + 41 + 3
    assert (found[4:44].norm(dim=1) > 1).all()


@pytest.mark.parametrize(
    ("fine_tune", "activation"), [(False, "gelu"), (True, "gelu"), (True, "relu")]
)
def test_a_parser_learns_saves_and_takes_sentences_beyond_the_window(
    toy, tmp_path, fine_tune, activation
):
    tiny = save_encoder(tmp_path / "encoder", 0, activation)
    model = train(toy, tmp_path / "model", tiny, fine_tune=fine_tune, epochs=5, dropout=0.0)
    assert treewise.evaluate_parser(model, toy / "dev.mrg").f1 > 90
    words = ["the", "dogs", "see", "the", "cats", "and"] * 9
    assert model.parse([words], input="tokens")[0].tree.leaves() == words

    saved = model.parts.parser().state_dict()
    name = "encoder.layer.0.output.dense.weight"
    assert (f"encoder.tuned.{name}" in saved) == (activation == "relu")
    assert ("encoder.table" in saved) == (fine_tune and activation == "gelu")
    if activation == "relu":
        begun = PretrainedEncoder(str(tiny), None, True, str).state_dict()
        assert not torch.equal(saved[f"encoder.tuned.{name}"], begun[f"tuned.{name}"])


def test_a_changed_or_lost_encoder_is_named(toy, tmp_path, run):
    folder = save_encoder(tmp_path / "encoder", seed=0)
    train(toy, tmp_path / "model", folder, epochs=1)
    save_encoder(folder, seed=1)
    outcome = run("parse", "--model", tmp_path / "model", "--text", "the dog")
    assert outcome.status == 1
    assert f"the encoder {folder} is not the one" in outcome.err
    shutil.rmtree(folder)
    assert "no such folder" in run("parse", "--model", tmp_path / "model", "--text", "a").err
    assert str(folder) in run("info", tmp_path / "model").out


def test_an_encoder_that_lacks_weights_is_refused(tmp_path):
    path = save_encoder(tmp_path, seed=0) / "model.safetensors"
    kept = {k: v for k, v in safetensors.torch.load(path.read_bytes()).items() if ".0." not in k}
    safetensors.torch.save_file(kept, path)
    with pytest.raises(treewise.ModelError, match=r"lacks \d+ of its weights"):
        PretrainedEncoder(str(tmp_path), None, False, str)


def test_train_rnng_gives_the_encoder_to_the_parser_alone(toy, tiny, tmp_path, run):
    data = (toy / "dev.mrg", "--dev", toy / "dev.mrg", "-o", tmp_path, "--hidden", 8, "--epochs", 1)
    assert run("train", "rnng", *data, "--encoder", tiny, "--minutes", 0.2).status == 0
    shapes = [
        json.loads((tmp_path / part / "settings.json").read_text()) for part in ("parser", "lm")
    ]
    assert [shape["architecture"].get("encoder") for shape in shapes] == [str(tiny), None]
    assert "only a parser" in run("train", "lm", *data, "--encoder", tiny).err
    assert "is empty" in run("train", "parser", *data, "--encoder", "").err
    again = run("train", "rnng", *data, "--encoder", tiny, "--resume", "--tokenizer", "chinese")
    assert "tokenizer was None" in again.err
    assert "need an encoder" in run("train", "parser", *data, "--fine-tune").err


def test_without_transformers_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(treewise.TreewiseError, match=r'pip install "treewise\[encoder\]"'):
        PretrainedEncoder(SMALL, None, False, str)


def test_a_cached_hub_model_loads_with_no_network(toy, tmp_path, monkeypatch):
    try:
        train(toy, tmp_path, SMALL, epochs=1, encoder_layers=1)
    except treewise.ModelError as error:
        pytest.skip(f"{SMALL} cannot be fetched: {error}")
    tried = []
    monkeypatch.setattr("socket.socket.connect", lambda _, address: tried.append(address))
    assert treewise.load(tmp_path).parse("The dogs see the cats.")[0].status == "ok"
    assert not tried


def test_adapters_equal_a_low_rank_change_of_each_matrix(tiny):
    adapted = PretrainedEncoder(str(tiny), 3, False, str, adapters=True).double()
    adapted.network.double()
    plain = PretrainedEncoder(str(tiny), 3, True, str).double()
    words = [["the", "dogs", "see", "."]]
    assert_close(adapted(words), plain(words))
    maps = [own for own in plain.network.encoder.modules() if isinstance(own, torch.nn.Linear)]
    for adapter, linear in zip(adapted.adapters, maps, strict=True):
        adapter.up.data.normal_(generator=torch.Generator().manual_seed(0))
        linear.weight.data += (adapter.up @ adapter.down).detach()
    assert_close(adapted(words), plain(words))


def test_a_frozen_encoder_gains_adapters_and_resumes(toy, tiny, tmp_path, monkeypatch):
    frozen = train(toy, tmp_path / "frozen", tiny)

    def adapt(name, origin=frozen, resume=False, **settings):
        chosen = treewise.TrainSettings(**{"adapters": True, "epochs": 1} | settings)
        options = {"output": tmp_path / name, "from_model": origin.path, "resume": resume}
        return treewise.train_parser(
            toy / "dev.mrg", dev=toy / "dev.mrg", settings=chosen, **options
        )

    still, whole, step = adapt("still", learning_rate=1e-12), adapt("whole"), Trainer.step
    words = [["the", "dog", "sees", "a", "cat", "."]]
    assert_close(*(own.parts.parser().read(words).vectors for own in (frozen, still)))
    assert all(own.up.any() for own in whole.parts.parser().encoder.adapters)
    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "step", lambda *a: signal.raise_signal(signal.SIGINT) or step(*a))
        with pytest.raises(KeyboardInterrupt):
            adapt("stopped")
    assert adapt("stopped", resume=True).fingerprint("parser") == whole.fingerprint("parser")
    with pytest.raises(treewise.ConfigError, match="--from cannot change"):
        adapt("without", whole, adapters=False)


def test_only_the_adapters_of_a_tuned_encoder_are_saved(toy, tiny, tmp_path):
    model = train(toy, tmp_path, tiny, adapters=True)
    saved = safetensors.torch.load_file(tmp_path / "parser/weights.safetensors")
    assert {key.split(".")[1] for key in saved if key.startswith("encoder.")} == {
        "adapters",
        "probe",
    }
    assert all(own.any() for key, own in saved.items() if key.endswith(".up"))
    f1 = treewise.evaluate_parser(model, toy / "dev.mrg").f1
    assert f1 == pytest.approx(model.info()["parser"]["dev"]["f1"], abs=2)
