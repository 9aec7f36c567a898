"""How many judged features `sentiment --opinions` finds, and how many of its rows are right.

    python benchmarks/opinions.py TABLE [--split dev] [--model en]

TABLE is a TSV, gzipped or not, with no quoting and the columns split, label and text. A label is
Hu and Liu's, as in `battery life[+2],case[-1]`, or a JSON list of terms and their polarities, as
for MAMS. Only sentences that praise or blame a feature are scored. A row is right if its target
has at most six words, overlaps such a feature, and has that feature's polarity. Some features are
implied and not in the sentence, so no row can overlap them: recall is given with and without these.
"""

import argparse
import csv
import json
import re

import treewise
from treewise.core.files import read_lines
from treewise.results import Opinion
from treewise.sentiment.accuracies import Accuracy
from treewise.sentiment.opinion_tables import opinions_by_text, placed_sentences

LONGEST_TARGET = 6
Feature = tuple[list[tuple[int, int]], str]
"""The spans at which a feature is named, and its polarity."""


def features(label: str, text: str) -> list[Feature]:
    if label.startswith("[["):
        pairs = [(term, sign) for term, sign in json.loads(label) if sign != "neutral"]
    else:
        marked = re.findall(r"([^,\[\]]+)\[([+-])\d?\]", label)
        pairs = [(term, "positive" if sign == "+" else "negative") for term, sign in marked]
    return [
        ([own.span() for own in re.finditer(rf"(?i)\b{re.escape(term.strip())}", text)], sign)
        for term, sign in pairs
    ]


def matches(opinion: Opinion, feature: Feature) -> bool:
    spans, sentiment = feature
    overlaps = any(a < opinion.target_end and opinion.target_start < b for a, b in spans)
    is_short = len(opinion.target.split()) <= LONGEST_TARGET
    return overlaps and is_short and opinion.opinion_sentiment == sentiment


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("table")
    options.add_argument("--split", default="dev")
    options.add_argument("--model", default="en")
    given = options.parse_args()
    rows = csv.DictReader(read_lines(given.table), delimiter="\t", quoting=csv.QUOTE_NONE)
    judged = [
        (row["text"], gold)
        for row in rows
        if row["split"] == given.split and (gold := features(row["label"], row["text"]))
    ]
    model = treewise.load(given.model)
    texts = [placed_sentences(text, model.conventions("sentiment")) for text, _ in judged]
    found = opinions_by_text(model.parts.classifier(), model.parts.parser, texts)
    precision, recall, named, sentences = [], [], [], []
    for (_, gold), opinions in zip(judged, found, strict=True):
        hits = [any(matches(own, feature) for own in opinions) for feature in gold]
        precision += [any(matches(own, feature) for feature in gold) for own in opinions]
        recall += hits
        named += [hit for hit, (spans, _) in zip(hits, gold, strict=True) if spans]
        sentences.append(any(hits))
    for name, outcomes in (
        ("Precision", precision),
        ("Recall of all features", recall),
        ("Recall of features named in the sentence", named),
        ("Sentences with a feature found", sentences),
    ):
        print(f"{name:<42}{Accuracy.of(outcomes)}")


if __name__ == "__main__":
    main()
