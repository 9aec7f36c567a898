"""The conventions of other models than GPT-2, and the ways in which opening one can fail."""

import json
import math
import shutil
import threading

import pytest
import torch

import treewise
from tests.surprisal.test_causal import bits
from treewise import TrainSettings

transformers = pytest.importorskip("transformers")
TEXT = "The dogs see."
CHAT = {"bos_token": "<|im_start|>", "eos_token": "<|im_end|>"}


def save(folder, tokenizer):
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"n_embd": 16, "n_layer": 2, "n_head": 2, "n_positions": 64}
    config = transformers.GPT2Config(vocab_size=len(tokenizer), initializer_range=0.3, **sizes)
    transformers.GPT2LMHeadModel(config).save_pretrained(folder)
    return treewise.load(f"hf:{folder}")


def variant(causal, folder, marks, prepends=(), words=()):
    """Return a model with the tiny tokeniser, but other special tokens and further pieces."""
    from tokenizers import Tokenizer, processors

    backend = Tokenizer.from_file(str(causal / "tokenizer.json"))
    backend.add_special_tokens([*marks.values(), *prepends])
    backend.add_tokens(list(words))
    if prepends:
        ids = [(own, backend.token_to_id(own)) for own in prepends]
        backend.post_processor = processors.TemplateProcessing([*prepends, "$A"], None, ids)
    return save(folder, transformers.PreTrainedTokenizerFast(tokenizer_object=backend, **marks))


@torch.no_grad()
def directly(model, start, text):
    """Return the tokeniser, the text's pieces, and the log-probabilities before and after each."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(model.hub_name)
    network = transformers.AutoModelForCausalLM.from_pretrained(model.hub_name).eval()
    pieces = tokenizer.encode(text, add_special_tokens=False)
    ids = torch.tensor([tokenizer.convert_tokens_to_ids(start) + pieces])
    return tokenizer, pieces, network(ids).logits[0, len(start) - 1 :].log_softmax(1)


def piece_bits(model, start, text=TEXT):
    _, pieces, log_probs = directly(model, start, text)
    return [-log_probs[row, piece].item() / math.log(2) for row, piece in enumerate(pieces)]


@pytest.mark.parametrize(
    ("marks", "prepends", "start"),
    [
        (CHAT | {"unk_token": "<|endoftext|>"}, [], ["<|endoftext|>"]),  # as SmolLM2-Instruct
        ({"eos_token": "<|im_end|>"}, [], ["<|endoftext|>"]),  # as Qwen's chat models
        ({"bos_token": "<s>", "eos_token": "</s>"}, ["</s>"], ["</s>"]),  # as XGLM
        ({"bos_token": "<s>", "eos_token": "</s>"}, ["<s>"], ["<s>"]),  # as Llama
        ({}, ["[gMASK]", "<sop>"], ["[gMASK]", "<sop>"]),  # as GLM
    ],
)
def test_a_text_is_read_after_what_is_prepended_or_the_separator(
    marks, prepends, start, causal, tmp_path, run
):
    model = variant(causal, tmp_path, marks, prepends)
    found = sum(bits(model.surprisal(TEXT, space_with="next")))
    assert found == pytest.approx(sum(piece_bits(model, start)), abs=1e-3)
    assert model.info()["lm"]["start_token"] == "".join(start)
    err = run("surprisal", "--text", TEXT, "--model", model.name).err
    assert f"start token {''.join(start)}," in err


def test_the_start_token_and_the_word_that_pays_for_a_space_can_be_chosen(causal, tmp_path, run):
    model = variant(causal, tmp_path, CHAT)
    flags = ("--start-token", "<|im_start|>", "--space-with", "next", "--format", "json")
    found = json.loads(run("surprisal", "--text", TEXT, "--model", model.name, *flags).out)
    totals = [sum(piece_bits(model, ["<|im_start|>"], TEXT[:end])) for end in (3, 8, 13)]
    expected = [after - before for before, after in zip([0, *totals], totals, strict=False)]
    assert [word["surprisal"] for word in found["words"]] == pytest.approx(expected, abs=1e-3)
    assert "(start token <|im_start|>, space with next word)" in found["settings"]["generator"]
    assert model.info()["lm"]["start_token"] == "<|endoftext|>"
    with pytest.raises(treewise.ConfigError, match="not one token"):
        model.surprisal(TEXT, start_token="<|no such|>")


def test_these_options_need_a_plain_model(model, causal):
    for option in ({"start_token": "."}, {"space_with": "next"}):
        with pytest.raises(treewise.ConfigError, match="without a Hugging Face model"):
            model.surprisal(TEXT, **option)
        found = model.surprisal(TEXT, also=f"hf:{causal}", **option)
        expected = bits(treewise.load(f"hf:{causal}").surprisal(TEXT, **option))
        assert [word.also[0][1] for word in found[0].words] == pytest.approx(expected)


def test_a_generator_keeps_the_start_token_with_which_it_was_trained(causal, toy, tmp_path):
    from treewise.pretrained.backbone import Backbone
    from treewise.pretrained.causal import CausalModel

    name = variant(causal, tmp_path / "chat", CHAT).hub_name
    settings = TrainSettings(backbone=name, hidden=4, reader_hidden=4, epochs=1)
    data = {"dev": toy / "dev.mrg", "output": tmp_path / "model", "quiet": True}
    treewise.train_lm(toy / "train.mrg", settings=settings, **data)
    backbone = treewise.load(tmp_path / "model").parts.generator().backbone
    assert backbone.model.start_token == "<|endoftext|>"
    unrecorded = {key: own for key, own in backbone.to_json().items() if key != "start"}
    older = Backbone.from_json(unrecorded, CausalModel("backbone", name), backbone.conventions)
    assert older.model.start_token == "<|im_start|>"


def test_a_stop_fused_with_a_line_break_ends_a_word(causal, tmp_path):
    marks = {"eos_token": "<|endoftext|>"}
    model = variant(causal, tmp_path, marks, words=[".\n", ".\n\n", "!\n"])
    tokenizer, pieces, log_probs = directly(model, ["<|endoftext|>"], "The.")
    texts = [tokenizer.decode([piece]) for piece in range(len(tokenizer))]
    ends = torch.tensor([k == 0 or text[0].isspace() for k, text in enumerate(texts)])
    probs = log_probs.double().exp()
    stem = math.prod(probs[row, piece] for row, piece in enumerate(pieces[:-1]))
    apart = probs[-2, pieces[-1]] * probs[-1, ends].sum()
    fused = probs[-2, [texts.index(".\n"), texts.index(".\n\n")]].sum()
    expected = -math.log2(stem * (apart + fused) / probs[0, ~ends].sum())
    assert fused > apart / 10
    assert bits(model.surprisal("The. The dogs"))[0] == pytest.approx(expected, abs=1e-3)


def test_a_gpt2_may_have_berts_tokeniser(tmp_path):
    entries = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        *"猫狗睡了。",
        "the",
        "dog",
        "##s",
        *".a",
    ]
    model = save(tmp_path, transformers.BertTokenizer({own: k for k, own in enumerate(entries)}))
    text = "猫睡了。狗睡了。"
    found = model.surprisal(text, space_with="next")
    assert sum(bits(found)) == pytest.approx(sum(piece_bits(model, ["[CLS]"], text)), abs=1e-3)
    assert sum(bits(model.surprisal(text))) == pytest.approx(sum(bits(model.surprisal([text]))))

    (result,) = model.surprisal("the dogs zebra", measures="unknown")
    assert [word.unknown for word in result.words] == [False, False, True]
    probs = directly(model, ["[CLS]"], "the dogs")[2].exp()
    ends = probs[:, [1, 2, 3, *range(5, 12), 14]].sum(dim=1)
    expected = -math.log2(probs[1, 11] * probs[2, 12] * ends[3] / ends[1])
    assert result.words[1].surprisal == pytest.approx(expected, abs=1e-3)


def test_sentencepiece_adds_no_space_where_a_text_is_cut(tmp_path):
    from tokenizers import SentencePieceBPETokenizer

    text, learner = (
        "The dogs see. The cats see.猫が寝た。「犬」も寝た。 The end.",
        SentencePieceBPETokenizer(),
    )
    learner.train_from_iterator([text] * 2, special_tokens=["<unk>", "</s>"], show_progress=False)
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=learner._tokenizer)
    model = save(tmp_path, tokenizer)
    found = model.surprisal(text, space_with="next")
    assert len(found) > 3
    assert sum(bits(found)) == pytest.approx(sum(piece_bits(model, ["</s>"], text)), abs=1e-3)
    whole = sum(bits(model.surprisal([text])))
    assert sum(bits(model.surprisal(text))) == pytest.approx(whole, abs=1e-3)


@pytest.fixture
def cached(causal, tmp_path, monkeypatch):
    """A cache with two revisions of some/model, of which main has only .bin weights."""
    folder = tmp_path / "models--some--model"
    (folder / "refs").mkdir(parents=True)
    for name, commit in ("main", "a" * 40), ("step8", "b" * 40):
        (folder / "refs" / name).write_text(commit)
        shutil.copytree(causal, folder / "snapshots" / commit)
    weights = transformers.AutoModelForCausalLM.from_pretrained(causal).state_dict()
    main = folder / "snapshots" / ("a" * 40)
    torch.save({name: own * 2 for name, own in weights.items()}, main / "pytorch_model.bin")
    (main / "model.safetensors").unlink()
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))


@pytest.mark.usefixtures("cached")
def test_a_revision_is_named_after_an_at_sign(causal, tmp_path):
    model, expected = treewise.load("hf:some/model@step8"), treewise.load(f"hf:{causal}")
    assert model.info()["lm"]["revision"] == "b" * 40
    assert bits(model.surprisal(TEXT)) == bits(expected.surprisal(TEXT))
    folder = shutil.copytree(causal, tmp_path / "a@b")
    assert treewise.load(f"hf:{folder}").fingerprint("lm") == expected.fingerprint("lm")
    with pytest.raises(treewise.ConfigError, match="is a folder, so has no revision"):
        treewise.load(f"hf:{causal}@step8").info()


@pytest.mark.usefixtures("cached")
def test_cached_bin_weights_are_not_sent_for_conversion(monkeypatch):
    asked = []
    monkeypatch.delenv("DISABLE_SAFETENSORS_CONVERSION", raising=False)
    monkeypatch.setattr(
        "transformers.modeling_utils.auto_conversion", lambda name, **_: asked.append(name)
    )
    assert treewise.load("hf:some/model").info()["lm"]["revision"] == "a" * 40
    for thread in threading.enumerate():
        if "conversion" in thread.name:
            thread.join()
    assert not asked


@pytest.mark.parametrize(
    ("error", "message"),
    [("GatedRepoError", "it is gated"), ("RevisionNotFoundError", "it has no revision step9")],
)
def test_a_refusal_by_the_hub_is_told_from_a_lack_of_network(error, message, monkeypatch, run):
    from unittest.mock import MagicMock

    from huggingface_hub import errors

    def refuse(*_, local_files_only=False, **__):
        if local_files_only:
            raise errors.LocalEntryNotFoundError("not here")
        raise getattr(errors, error)("refused", response=MagicMock())

    monkeypatch.setattr("transformers.utils.hub.hf_hub_download", refuse)
    status, _, err = run("surprisal", "--model", "hf:some/model@step9", "--text", "a")
    assert (status, message in err, "not cached" in err) == (1, True, False)


@pytest.mark.usefixtures("cached")
def test_an_unknown_architecture_is_named(tmp_path, run):
    for path in tmp_path.glob("*/snapshots/*/config.json"):
        path.write_text(json.dumps(json.loads(path.read_text()) | {"model_type": "novel"}))
    status, _, err = run("surprisal", "--model", "hf:some/model", "--text", "a")
    assert (status, "does not know its architecture, novel" in err) == (1, True)
