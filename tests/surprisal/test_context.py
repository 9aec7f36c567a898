"""Running text: its values are those of the text read whole, and it is read once."""

import random
from dataclasses import replace
from itertools import pairwise

import pytest
import torch

import treewise
from tests.surprisal.test_causal import bits
from treewise import TrainSettings
from treewise.pretrained.causal import CausalModel
from treewise.surprisal.context import with_context
from treewise.surprisal.scorer import Scoring
from treewise.text.sentences import from_text

TWO = "The dogs see the cats. The cats see the old king."


def story(sentences):
    choose = random.Random(0).choice
    nouns = ["dog", "cats", "old king", "birds", "ship", "zebra"]
    return " ".join(f"The {choose(nouns)} saw {k} {choose(nouns)}." for k in range(sentences))


@pytest.fixture(scope="module")
def plain(causal):
    return treewise.load(f"hf:{causal}")


@pytest.fixture(scope="module")
def backed(toy, causal, tmp_path_factory):
    settings = TrainSettings(backbone=str(causal), hidden=4, reader_hidden=4, epochs=1)
    data = {"dev": toy / "dev.mrg", "output": tmp_path_factory.mktemp("backed"), "quiet": True}
    return treewise.train_lm(toy / "train.mrg", settings=settings, **data)


@pytest.fixture
def pieces_run(monkeypatch):
    """The length of each text that a transformer reads, once it has been opened."""
    lengths, run = [], CausalModel._run

    def counting(self, texts, rows):
        lengths.extend(map(len, texts) if hasattr(self, "start") else ())
        return run(self, texts, rows)

    monkeypatch.setattr(CausalModel, "_run", counting)
    return lengths


def column(outcome):
    assert outcome.status == 0, outcome.err
    return [float(line.split("\t")[-1]) for line in outcome.out.splitlines()[1:]]


def test_prose_has_context_by_default_and_separate_items_do_not(plain, backed, model):
    items = TWO.replace(". ", ".\n")
    for own in (plain, backed):
        apart = [value for item in items.split("\n") for value in bits(own.surprisal(item))]
        joined = bits(own.surprisal(items.split("\n"), context=True))
        assert joined[5:] != pytest.approx(apart[5:], abs=0.1)
        assert bits(own.surprisal(TWO)) == pytest.approx(joined, abs=1e-3)
        for found in (
            own.surprisal(TWO, context=False),
            own.surprisal(items.split("\n")),
            own.surprisal(items, input="lines"),
            own.surprisal(TWO.replace(". ", ".\n\n")),
        ):
            assert bits(found) == pytest.approx(apart, abs=1e-3)
    added = [word.also[0][1] for own in model.surprisal(TWO, also=plain) for word in own.words]
    assert added == pytest.approx(bits(plain.surprisal([TWO])), abs=1e-3)


def test_the_command_has_the_same_defaults_and_says_so(plain, run, tmp_path):
    (tmp_path / "lines.txt").write_text(TWO.replace(". ", ".\n"))
    joined, apart = (bits(plain.surprisal(TWO, context=own)) for own in (True, False))
    for arguments, expected in [
        (["--text", TWO], joined),
        (["--text", TWO, "--no-context"], apart),
        ([tmp_path / "lines.txt"], apart),
        ([tmp_path / "lines.txt", "--context"], joined),
        ([tmp_path / "lines.txt", "--input", "text"], joined),
    ]:
        outcome = run("surprisal", *arguments, "--model", plain.name)
        assert column(outcome) == pytest.approx(expected, abs=1e-3)
        assert ("with context" in outcome.err) == (expected is joined)


@pytest.mark.parametrize("space_with", ["previous", "next"])
def test_a_text_cut_between_any_tokens_has_the_values_of_the_whole(plain, space_with):
    text = story(5) + " I cannot see,\" he said.猫が寝た。「犬」！ It didn't. " + story(3)
    scorer = plain.scorer(Scoring(measures="next_word_entropy", space_with=space_with))
    whole = from_text(text, scorer.conventions, "", 1)
    expected = [(t.surprisal, t.next_word_entropy) for t in scorer.measure([whole])[0].tokens]
    for seed in range(8):
        count, sentences = len(whole.tokens), []
        cuts = sorted(random.Random(seed).sample(range(1, count), count - 1 if seed < 1 else 12))
        for first, end in pairwise([0, *cuts, count]):
            own = whole.tokens[first:end]
            gap = text[own[-1].end : whole.tokens[end].start] if end < count else None
            sentences.append(replace(whole, tokens=own, gap=gap))
        results = [scorer.measure([sentence])[0] for sentence in with_context(sentences)]
        found = [(t.surprisal, t.next_word_entropy) for own in results for t in own.tokens]
        assert found == [pytest.approx(own, abs=1e-3) for own in expected]


def test_no_space_is_read_between_sentences_that_have_none(plain, backed):
    text = "猫が寝た。犬も寝た。鳥は？"
    found = plain.surprisal(text)
    assert len(found) == 3
    assert sum(bits(found)) == pytest.approx(sum(bits(plain.surprisal([text]))), abs=1e-3)
    total = sum(bits(backed.surprisal([text])))
    assert sum(bits(backed.surprisal(text))) == pytest.approx(total, abs=10)


def test_a_plain_model_has_no_limit_on_a_sentence_or_a_text(plain, monkeypatch):
    text = story(400)
    assert len(text) > 8000
    (whole,) = plain.surprisal([text])
    assert whole.status == "ok"
    assert bits(plain.surprisal(text)) == pytest.approx(bits([whole]), abs=1e-3)
    assert plain.predict(text.replace(".", ""))
    monkeypatch.setattr("treewise.text.sentences._longest_text", lambda: 100)
    unstopped = story(8).replace(".", "") + ". The end."
    found = bits(plain.surprisal(unstopped))
    assert len(found) == len(unstopped.split())
    assert found == pytest.approx(bits(plain.surprisal([unstopped])), abs=1e-3)


@pytest.mark.parametrize("which", ["plain", "backed", "both"])
def test_no_window_is_read_twice_whatever_the_batches_and_threads(
    which, plain, backed, run, pieces_run, monkeypatch
):
    text, threads = story(60), torch.get_num_threads()
    treewise.load(plain.name).surprisal([text])
    once = len(pieces_run)
    models = {"plain": [plain.name], "backed": [backed.name]}
    models["both"] = [backed.name, "--also", plain.name]
    arguments = ("surprisal", "--text", text, "--model", *models[which])
    expected = column(run(*arguments))
    monkeypatch.setattr("treewise.surprisal.scorer._BATCH", 7)
    monkeypatch.setattr("treewise.rnng.generating._SHARED_WORDS", 1)
    pieces_run.clear()
    found = column(run(*arguments, "--threads", "2"))
    torch.set_num_threads(threads)
    assert found == pytest.approx(expected, abs=2e-3)
    assert len(pieces_run) == once
    assert sum(pieces_run) <= once * 24


def test_values_depend_on_neither_later_sentences_nor_the_shard(plain, backed, run, tmp_path):
    (tmp_path / "story.txt").write_text(story(12))
    for own in (plain, backed):
        arguments = ("surprisal", tmp_path / "story.txt", "--input", "text", "--model", own.name)
        whole = column(run(*arguments))
        shards = [value for k in "123" for value in column(run(*arguments, "--shard", f"{k}/3"))]
        assert shards == pytest.approx(whole, abs=2e-3)
        early = bits(own.surprisal(story(7)))
        assert early == pytest.approx(whole[: len(early)], abs=2e-3)


def test_a_backbone_samples_completions_in_context(backed):
    found = backed.surprisal("The dog saw. The cats.", analysis={"any": "__"}, samples=2)
    assert {word.analysis for own in found for word in own.words} == {(("any", 1.0),)}
