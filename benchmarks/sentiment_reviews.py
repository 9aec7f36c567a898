"""How often the printed class has the right polarity, beside DistilBERT fine-tuned on SST-2.

    python benchmarks/sentiment_reviews.py TABLE... [--models en distilbert] [--limit 500]

A TABLE is a TSV, gzipped or not, with no quoting and the columns split, label and text. A label is
negative, neutral, positive, 0, 1, or a number of stars; rows of three stars are left out. Neutral
is wrong for a row that has a polarity. Speeds are on one thread, after start-up.
"""

import argparse
import csv
import random
import time
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

import torch

import treewise
from treewise.core.files import read_lines
from treewise.sentiment.prediction import classify
from treewise.sentiment.structure import as_wholes

DISTILBERT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
STARS = {"1": "negative", "2": "negative", "4": "positive", "5": "positive"}
NAMED = {"0": "negative", "1": "positive"} | {x: x for x in ("negative", "neutral", "positive")}
Classifier = Callable[[list[str]], list[str]]


def labelled(path: str, split: str, limit: int) -> list[tuple[str, str]]:
    rows = csv.DictReader(read_lines(path), delimiter="\t", quoting=csv.QUOTE_NONE)
    found = [(x["text"], x["label"].removesuffix(".0")) for x in rows if x["split"] == split]
    scale = STARS if any(label == "5" for _, label in found) else NAMED
    found = [(text, scale[label]) for text, label in found if label in scale and text.strip()]
    return random.Random(1).sample(found, min(limit, len(found)))


def distilbert() -> Classifier:
    from transformers import pipeline

    run = pipeline("text-classification", DISTILBERT, batch_size=16, truncation=True)
    return lambda texts: [own["label"].lower() for own in run(texts)]


def recursive(name: str) -> Classifier:
    parts = treewise.load(name).parts
    network = parts.classifier()

    def run(texts: list[str]) -> list[str]:
        conventions, normaliser = network.vocabulary.conventions, network.encoder.normaliser
        wholes = as_wholes(parts.parser, texts, conventions, normaliser)
        return [
            str(own.name).lower().split()[-1] for own in classify(network, parts.parser, wholes)
        ]

    return run


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("tables", nargs="+")
    options.add_argument("--models", nargs="+", default=["en", "distilbert"])
    options.add_argument("--split", default="dev")
    options.add_argument("--limit", type=int, default=10_000, help="the most rows of a table")
    given = options.parse_args()
    torch.set_num_threads(1)
    print("| Model | Table | Rows | Right | Mean over the polarities | Rows a second |")
    for name in given.models:
        run = distilbert() if name == "distilbert" else recursive(name)
        for path in given.tables:
            rows = sorted(labelled(path, given.split, given.limit), key=lambda row: len(row[0]))
            run([rows[0][0]])
            began, found = time.process_time(), run([text for text, _ in rows])
            speed = len(rows) / (time.process_time() - began)
            pairs = [(label, own == label) for own, (_, label) in zip(found, rows, strict=True)]
            each = [fmean(ok for x, ok in pairs if x == label) for label in dict(pairs)]
            scores = f"{100 * fmean(ok for _, ok in pairs):.1f} | {100 * fmean(each):.1f}"
            table = Path(path).name.partition(".")[0]
            print(f"| {name} | {table} | {len(rows)} | {scores} | {speed:.0f} |", flush=True)


if __name__ == "__main__":
    main()
