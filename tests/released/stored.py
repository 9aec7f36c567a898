"""Tiny models as a release saved them, and what to ask of them.

The fixtures stand for users' files, so they are never made again. A release with a new format adds
a folder: copy `data/` into it, and run `python -m tests.released.stored FOLDER` with that release.
The trees in `data/` were written and labelled by a language model for this purpose.
"""

import json
import os
import shutil
import signal
import sys
from contextlib import chdir, suppress
from pathlib import Path
from unittest.mock import patch

import treewise

PARTS = ("parser", "lm", "sentiment", "merge", "cvg")
_RNNG = {"hidden": 8, "epochs": 50, "batch_size": 8, "dropout": 0.0}
MODELS = {
    "default": {
        "parser": _RNNG,
        "lm": _RNNG,
        "sentiment": {"composition": "tree-lstm"},
        "merge": {},
        "cvg": {},
    },
    "paper": {"parser": _RNNG | {"preset": "paper"}, "lm": _RNNG | {"preset": "paper"}},
    "rnn": {"sentiment": {"composition": "rnn"}},
    "su-rnn": {"sentiment": {"composition": "su-rnn"}},
    "mv-rnn": {"sentiment": {"composition": "mv-rnn"}},
    "rntn": {"sentiment": {"composition": "rntn"}},
    "vectors": {"sentiment": {"composition": "tree-lstm", "vectors": "data/vectors.txt"}},
}
"""The settings of each part of each model."""

_SENTENCES = ["The cook saw a good cat.", "Zoë’s soup wasn’t splendid."]
_TREE = "(S (NP (DT The) (NN zebra)) (VP (VBD saw) (NP (DT a) (NN cat))) (. .))"
_DESCRIBED = ("fingerprint", "weights", "vocabulary_size", "labels", "data", "dev")


def train(part, output, *, vectors=None, resume=False, **chosen):
    """Train a part on `data/` in the current folder, so that its card has relative paths."""
    chosen = {"hidden": 4, "epochs": 8, "batch_size": 4, "learning_rate": 0.04, "seed": 0} | chosen
    data, options = ("data/train.mrg", "data/dev.mrg"), {}
    if part == "sentiment":
        data = "data/sentiment-train.txt", "data/sentiment-dev.txt"
        settings = treewise.SentimentSettings(**{"dropout": 0.0} | chosen)
        options = {"parser": None if output == "interrupted" else "default", "vectors": vectors}
    elif part in ("merge", "cvg"):
        settings = treewise.StructureSettings(**chosen)
    else:
        settings = treewise.TrainSettings(reader_hidden=4, **chosen)
    return getattr(treewise, f"train_{part}")(
        data[0], dev=data[1], output=output, settings=settings, resume=resume, quiet=True, **options
    )


def resume(part):
    """Finish a part's interrupted run, and return the loss of each epoch."""
    model = train(part, "interrupted", epochs=4, dropout=0.0, resume=True)
    return [entry["loss"] for entry in model.info()[part]["history"]]


def outputs(folder, name, part):
    """Return what a part says. Nothing here is sampled, or rests on a default that may change."""
    model = treewise.load(
        folder / name, parser=folder / ("paper" if name == "paper" else "default")
    )
    described = model.info()[part]
    found = {key: described[key] for key in _DESCRIBED}
    if part == "lm":
        beam = treewise.BeamConfig(action_beam=200, word_beam=50, fast_track=10, exhaustive=True)
        measured = model.surprisal(_SENTENCES, beam=beam)
        found["surprisal"] = [[[t.text, t.surprisal] for t in s.tokens] for s in measured]
        found["log_prob"] = model.log_prob(_TREE) + model.log_prob(_TREE, vocabulary="closed")
    if part == "sentiment":
        found["sentiment"] = [
            [[phrase.text, list(phrase.probabilities)] for phrase in sentence.phrases]
            for sentence in model.sentiment(_SENTENCES)
        ]
    if method := {"parser": "greedy", "merge": "merge", "cvg": "cvg"}.get(part):
        parses = model.parse(_SENTENCES, method=method)
        found[method] = [[p.status, str(p.tree), [c.score for c in p.nbest]] for p in parses]
    if part in ("sentiment", "merge", "cvg"):
        found["vectors"] = [list(e.vector or ()) for e in model.embed(_SENTENCES, part=part)]
    return found


def _interrupt(part):
    """Press Ctrl-C in the middle of a run's second epoch."""
    from treewise.training.steps import Trainer

    step = Trainer.step

    def step_and_interrupt(self, examples, fraction, epochs):
        if epochs > 1:
            os.kill(os.getpid(), signal.SIGINT)
        return step(self, examples, fraction, epochs)

    with patch.object(Trainer, "step", step_and_interrupt), suppress(KeyboardInterrupt):
        train(part, "interrupted", epochs=4, dropout=0.0)


def _make():
    expected = {}
    for name, parts in MODELS.items():
        for part, chosen in parts.items():
            train(part, name, **chosen)
            expected[f"{name}/{part}"] = outputs(Path(), name, part)
        shutil.rmtree(Path(name, "checkpoints"))
        if "parser" not in parts:
            shutil.rmtree(Path(name, "parser"))  # a copy of default's
    for part in PARTS:
        _interrupt(part)
    shutil.copytree("interrupted", "kept")
    expected |= {f"interrupted/{part}": resume(part) for part in PARTS}
    shutil.rmtree("interrupted")
    os.rename("kept", "interrupted")
    rounded = json.loads(json.dumps(expected), parse_float=lambda text: round(float(text), 6))
    lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in rounded.items()]
    Path("expected.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    with chdir(sys.argv[1]):
        _make()
