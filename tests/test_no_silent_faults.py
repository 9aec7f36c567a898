"""A name, an option, a label or an item of a list is never silently replaced or dropped."""

import math
import pickle
import shutil
from pathlib import Path

import pytest

import treewise
from treewise.parts import BUNDLED

TEXT, TREE = "the dog sees the cats .", "(S (NP (DT the) (NN dog)) (VP (VBZ sees)) (. .))"
BEAM = treewise.BeamConfig(action_beam=5)
QUICK = treewise.TrainSettings(epochs=1)


def test_a_bundled_name_is_never_a_folder(model, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(model.path, "en")
    bundled, own = treewise.load(BUNDLED / "en").fingerprint("parser"), model.fingerprint("parser")
    for name, expected in ("en", bundled), ("./en", own), ("en/", own), (Path("./en"), own):
        opened = treewise.load(name)
        lent, copied = treewise.load("zh", parser=name), pickle.loads(pickle.dumps(opened))
        reopened = eval(repr(opened)), treewise.load(opened.name)
        assert {m.fingerprint("parser") for m in (opened, lent, copied, *reopened)} == {expected}
    assert treewise.load().fingerprint("parser") == bundled
    _, out, _ = run("surprisal", "--text", "dogs", "--model", "./en", "--also", "en", "./en")
    main, first, second = out.splitlines()[1].split("\t")[3:]
    assert main == second != first


def test_training_into_a_folder_with_a_bundled_name_returns_it(model, toy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = {"dev": toy / "dev.mrg", "from_model": model.path, "settings": QUICK, "quiet": True}
    trained = treewise.train_parser(toy / "train.mrg", output="en", **data)
    assert (trained.path, list(trained.info())) == (tmp_path / "en", ["parser"])


def test_a_generator_that_lacks_a_label_is_refused_or_left_out(model, toy, tmp_path, caplog):
    shutil.copytree(model.path / "lm", tmp_path / "new" / "lm")
    for name in ("train.mrg", "dev.mrg"):
        (tmp_path / name).write_text((toy / name).read_text().replace("(PP", "(NEW"))
    data = {"dev": tmp_path / "dev.mrg", "from_model": model.path, "settings": QUICK, "quiet": True}
    new = treewise.train_parser(tmp_path / "train.mrg", output=tmp_path / "new", **data)
    assert "lacks the parser's labels NEW" in caplog.text
    assert "reranking" not in new.info()["parser"]
    for call in (
        lambda: new.parse(TEXT, method="rerank"),
        lambda: new.parse(TEXT, nbest=3),
        lambda: new.perplexity(TEXT),
        lambda: treewise.evaluate_parser(new, tmp_path / "dev.mrg", method="rerank"),
    ):
        with pytest.raises(treewise.ModelError, match="labels NEW"):
            call()
    [alone] = new.parse(TEXT, nbest=3, parser_weight=1)
    assert all(own.score == own.parser_log_prob for own in alone.nbest)
    assert new.perplexity(TEXT, method="beam").tokens == 6


@pytest.mark.parametrize(
    "command",
    [
        "parse --text a --word-beam 5",
        "parse --text a --method rerank --action-beam 100",
        "parse --text a --samples 100",
        "parse --text a --method beam --samples 5",
        "parse --text a --confidence --parser-weight 0",
        "parse --text a --method cvg --parser en",
        "parse --text a --encoding utf-8",
        "evaluate parser DEV --fast-track 1",
        "evaluate parser DEV --samples 5",
        "perplexity --text a --action-beam 5",
        "perplexity --text a --method beam --samples 5",
        "perplexity --text a --model PLAIN --samples 5",
        "perplexity --text a --model PLAIN --method beam",
        "surprisal --text a --samples 100",
        "surprisal --text a --parser en",
        "surprisal --text a --target-base 1",
        "surprisal --text a --model PLAIN --tolerance 0.1",
        "surprisal --text a --model PLAIN --search particles",
        "surprisal DEV --input trees --measures top_down --action-beam 5",
        "surprisal DEV --column text --unit word",
        "predict --model PLAIN --action-beam 5",
        "generate --action-beam 5",
    ],
)
def test_the_last_flag_cannot_apply(command, run, model, causal, toy):
    places = {"DEV": toy / "dev.mrg", "PLAIN": f"hf:{causal}"}
    words = [places.get(word, word) for word in command.split()]
    status, out, err = run(*words, *([] if "PLAIN" in command else ["--model", model.path]))
    assert (status, out, words[-2] in err, "cannot apply" in err) == (2, "", True, True)


def test_python_names_the_argument_that_cannot_apply(model, causal):
    plain = treewise.load(f"hf:{causal}")
    for call in (model.parse, model.perplexity, plain.surprisal, plain.predict):
        with pytest.raises(treewise.ConfigError, match=r"\(beam=\) cannot apply"):
            call(TEXT, beam=BEAM)
    [result] = plain.surprisal(TEXT, beam=BEAM, also=[model])  # one of the two has a search
    assert result.words[0].also[0][1] > 0


@pytest.mark.parametrize(
    ("kind", "good", "blank", "broken"),
    [
        ("trees", TREE, "", ["(S (NP", "no tree", TREE + TREE, None]),
        ("text", TEXT, "", ["It rained. It poured.", math.nan]),
        ("lines", TEXT, " ", [None]),
        ("tokens", ["the", "dog"], [], [["the", 3], ["the", ""]]),
        ("tagged", [("the", "DT")], [], [["the"], "the dog"]),
    ],
)
def test_a_list_gives_one_result_an_item(kind, good, blank, broken, causal):
    model, items = treewise.load(), [good, blank, *broken, good]
    expected = [*enumerate(["ok", "blank", *["failed"] * len(broken), "ok"], 1)]
    measures = ["top_down"] if kind == "trees" else []
    for results in (
        model.parse(items, input=kind),
        model.parse(items, input=kind, confidence=True, samples=2),
        model.surprisal(items, input=kind, measures=measures),
        model.surprisal(items, input=kind, also=f"hf:{causal}", context=True),
        treewise.load(f"hf:{causal}").surprisal(items, input=kind, measures=["all", *measures]),
        model.perplexity(items, input=kind, samples=2).sentences,
        model.sentiment(items, input=kind),
        model.embed(items, input=kind),
    ):
        assert [(result.line, result.status) for result in results] == expected


def test_log_prob_gives_one_number_an_item(model, caplog):
    first, *others, last = model.log_prob([TREE, "", "(S (NP", None, TREE])
    assert first == pytest.approx(last)
    assert ([*map(math.isnan, others)], len(caplog.messages)) == ([True] * 3, 3)


@pytest.mark.parametrize(
    "command",
    [
        "parse --text a -o x.conllu",
        "surprisal --text a -o x.csv",
        "predict -o x.csv",
        "perplexity --text a -o x.tsv",
        "generate --format text -o x.json",
    ],
)
def test_a_name_that_promises_another_format_is_refused(command, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert (run(*command.split()).status, [*tmp_path.iterdir()]) == (2, [])


@pytest.mark.parametrize("command", ["generate", "predict", "perplexity --text dog"])
def test_a_json_file_gets_json(command, run, model, tmp_path):
    run(*command.split(), "--model", model.path, "-o", tmp_path / "x.json")
    assert (tmp_path / "x.json").read_text().startswith('{"')
