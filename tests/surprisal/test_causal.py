"""Plain causal models, against transformers called directly."""

import json
import math
import pickle
import sys

import numpy as np
import pytest
import torch

import treewise
from tests.pretrained.test_encoder import save_encoder
from tests.support import toy_treebank
from treewise.trees.tree import Tree

LN2 = math.log(2)
TEXT = "The dogs didn't see,\" I said."


@pytest.fixture(scope="module")
def plain(causal):
    return treewise.load(f"hf:{causal}")


@pytest.fixture(scope="module")
def direct(causal):
    """Return a function from a text to log p(its pieces), and what is expected after them."""
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(causal)
    network = transformers.AutoModelForCausalLM.from_pretrained(causal).eval()
    texts = [tokenizer.decode([piece]) for piece in range(len(tokenizer))]
    ends_word = torch.tensor([k == 0 or text[0].isspace() for k, text in enumerate(texts)])

    @torch.no_grad()
    def direct(text):
        ids = torch.tensor([[0, *tokenizer(text).input_ids]])
        output = network(ids, labels=ids)
        probs = output.logits[0, -1].double().softmax(0)
        log_prob = -output.loss.item() * (ids.shape[1] - 1) if text else 0.0
        return (
            log_prob,
            probs[ends_word].sum().item(),
            dict(zip(texts, probs.tolist(), strict=True)),
        )

    return direct


def bits(results):
    return [word.surprisal for result in results for word in result.words]


def test_a_word_pays_for_its_pieces_and_for_the_space_after_it(plain, direct):
    (result,) = plain.surprisal([TEXT])
    assert [word.text for word in result.words] == TEXT.split()
    before = math.log(1 - direct("")[1])
    for word in result.words:
        pieces, space, _ = direct(TEXT[: word.end])
        assert word.surprisal == pytest.approx((before - pieces - math.log(space)) / LN2, abs=1e-3)
        before = pieces + math.log(space)
    (whole,) = plain.perplexity([TEXT]).sentences
    assert whole.log_prob == pytest.approx(-sum(bits([result])) * LN2)


def test_values_do_not_depend_on_later_words_batch_or_order_even_beyond_the_window(plain):
    long = "The old dogs see the cats and the zebras, " * 6 + "I said."
    texts = [long, "The old dogs", long[: long.index("zebras,", 100) + 7], "I cannot see.", long]
    alone = [bits(plain.surprisal([text])) for text in texts]
    assert alone[2] == pytest.approx(alone[0][: len(alone[2])], abs=1e-3)
    assert len(alone[2]) > 24
    for order in (slice(None), slice(None, None, -1)):
        together = [bits([result]) for result in plain.surprisal(texts[order])][order]
        assert together == [pytest.approx(own, abs=1e-3) for own in alone]


def test_context_is_the_earlier_sentences_of_the_paragraph(plain):
    first, second = (
        "The dogs see the cats and the birds with the old king.",
        "I cannot see the ship.",
    )
    joined, apart = bits(plain.surprisal([f"{first} {second}"])), bits(plain.surprisal([second]))
    found = plain.surprisal(f"{first} {second}\n\n{second}", context=True)
    assert bits(found[:2]) == pytest.approx(joined, abs=1e-3)
    assert bits(found[2:]) == pytest.approx(apart, abs=1e-3)
    assert bits(found[1:2]) != pytest.approx(apart, abs=0.1)
    listed = plain.surprisal([first, second, "", second], context=True)
    assert bits(listed) == pytest.approx(bits(found), abs=1e-3)


def test_given_tokens_and_odd_characters_are_read_as_natural_text(plain):
    total = sum(bits(plain.surprisal(['"I didn\'t fit (well-known)," he said.'])))
    tokens = "`` I did n't fit -LRB- well - known -RRB- , '' he said ."
    assert sum(bits(plain.surprisal(tokens, input="tokens"))) == pytest.approx(total, abs=1e-3)
    typed = "“I didn’t ﬁt (well-known),” he  said."
    assert sum(bits(plain.surprisal([typed]))) == pytest.approx(total, abs=1e-3)
    assert bits(plain.surprisal(["<|endoftext|>"]))[0] > 50


def test_predictions_and_their_entropy_are_over_the_first_pieces_of_words(plain, direct):
    spaced = {text: p for text, p in direct("The dogs")[2].items() if text[0] == " "}
    probs = {text.strip(): p / sum(spaced.values()) for text, p in spaced.items()}
    found = plain.predict("The dogs", top=3)
    best = sorted(filter(None, probs), key=probs.get, reverse=True)[:3]
    assert {w.text: w.probability for w in found} == pytest.approx(
        {t: probs[t] for t in best}, rel=1e-4
    )
    (result,) = plain.surprisal("The dogs", measures="all")
    expected = -sum(p * math.log2(p) for p in probs.values())
    assert result.words[-1].next_word_entropy == pytest.approx(expected, abs=1e-3)
    assert list(result.rows()[0])[3:] == ["surprisal", "next_word_entropy", "unknown"]


def test_other_models_add_their_own_surprisal_word_by_word(model, plain, caplog):
    text = "The well-known dogs didn't see. The cats see."
    found = model.surprisal(text, also=[plain, model.path], context=True)
    rows = [row for result in found for row in result.rows()]
    assert [row["surprisal_tiny"] for row in rows] == pytest.approx(
        bits(plain.surprisal(text, context=True))
    )
    assert [row["surprisal_model"] for row in rows] == pytest.approx(bits(model.surprisal(text)))
    assert "cannot use context" in caplog.text
    assert {"surprisal_tiny", "surprisal_model"} < set(treewise.to_frame(found))
    with pytest.raises(treewise.ConfigError, match="cannot use context"):
        model.surprisal(text, context=True)


def test_what_a_plain_model_cannot_do_is_refused_clearly(causal, run):
    name = ("--model", f"hf:{causal}")
    assert (
        "cannot give the measure entropy"
        in run("surprisal", *name, "--text", "a", "--measures", "entropy").err
    )
    for command in (("parse", "--text", "a"), ("generate",), ("sentiment", "--text", "a")):
        assert "a language model with no trees" in run(*command, *name).err
    assert "never closed" in run("perplexity", *name, "--text", "a", "--vocabulary", "closed").err
    assert json.loads(run("info", f"hf:{causal}", "--format", "json").out)["lm"]["window"] == 24


def test_a_masked_missing_or_uncached_model_gets_one_clear_message(tmp_path, monkeypatch, run):
    def message(name):
        status, out, err = run("surprisal", "--model", f"hf:{name}", "--text", "a")
        assert (status, out, err.count("error:")) == (1, "", 1)
        return err

    assert "not a causal language model" in message(save_encoder(tmp_path / "bert", seed=0))
    assert "no such folder" in message(tmp_path / "gone")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert "it is not cached, and could not be downloaded" in message("nobody/no-such-model")
    monkeypatch.setitem(sys.modules, "transformers", None)
    assert "treewise[encoder]" in message("openai-community/gpt2")


def test_a_folder_may_begin_with_a_tilde_and_a_used_model_pickles(plain, causal, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(causal.parent))
    copy = pickle.loads(pickle.dumps(treewise.load("hf:~/tiny")))
    assert bits(copy.surprisal(TEXT)) == bits(plain.surprisal(TEXT))


def test_the_commands_take_plain_models_context_and_other_models(
    model, plain, causal, run, tmp_path
):
    text, name = "The dogs see the cats. The cats see.", f"hf:{causal}"
    expected = pytest.approx(bits(plain.surprisal(text, context=True)), abs=1e-3)
    table = tmp_path / "words.csv"
    table.write_text("story,word\n" + "".join(f"{k},{w}\n" for k in (1, 2) for w in text.split()))

    def last_column(*arguments):
        status, out, _ = run("surprisal", *arguments, "--context")
        header, *rows = (line.replace(",", "\t").split("\t")[-1] for line in out.splitlines())
        assert status == 0
        return header, [*map(float, rows)]

    both = ("--model", model.path, "--also", name)
    assert last_column("--text", text, "--model", name) == ("surprisal", expected)
    assert last_column("--text", text, *both) == ("surprisal_tiny", expected)
    header, found = last_column(table, "--column", "word", "--group", "story", *both)
    assert (header, found[:8], found[8:]) == ("surprisal_tiny", expected, expected)
    (tmp_path / "lines.txt").write_text(text.replace(". ", ".\n"))
    _, second = last_column(tmp_path / "lines.txt", "--model", name, "--shard", "2/2")
    assert found[:5] + second == expected

    header, first, *_ = run("predict", "--model", name, "--text", "The dogs").out.splitlines()
    assert header.split() == ["rank", "token", "probability", "surprisal"]
    assert first.split()[:2] == ["1", plain.predict("The dogs")[0].text]


def test_each_predictor_of_reading_times_has_its_gain_over_the_others(model, plain, tmp_path):
    words = " ".join(" ".join(Tree.from_string(t).leaves()) for t in toy_treebank(30, seed=4))
    words = words.capitalize().replace(" .", ".").replace(". the", ". The").split()
    surprisals, random = bits(plain.surprisal(" ".join(words))), np.random.default_rng(0)
    useful, useless, noise = random.normal(size=(3, len(words)))
    times = 300 + 2 * np.array(surprisals) + 10 * useful + noise
    rows = zip(words, times, useful, useless, strict=True)
    (tmp_path / "times.csv").write_text(
        "item,zone,word,meanItemRT,useful,useless\n"
        + "".join(f"1,{k}," + ",".join(map(str, row)) + "\n" for k, row in enumerate(rows))
    )
    report = treewise.evaluate_reading_times(
        model, tmp_path / "times.csv", also=plain, covariates=["useful", "useless"], spillover=1
    )
    gains = {name: effect.estimate for name, effect in report.gains_over_others.items()}
    assert min(gains["useful"], gains["surprisal_tiny"]) > 1
    assert max(gains["useless"], gains["surprisal"]) < 0.05
    assert "Gain over the others: useful" in str(report)
    assert report.to_dict()["gains_over_others"]["useful"]["p"] < 0.001
    alone = treewise.evaluate_reading_times(plain, tmp_path / "times.csv", covariates="useful")
    assert alone.surprisal.estimate == pytest.approx(2, abs=0.05)


def test_a_plain_model_beside_a_chinese_one_is_charged_for_each_word(plain):
    (found,) = treewise.load("zh").surprisal("我们明天去北京。", also=plain)
    assert len(found.tokens) > 3
    assert all(token.also[0][1] > 1 for token in found.tokens)
