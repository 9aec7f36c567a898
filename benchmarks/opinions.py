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
from collections.abc import Iterable

import treewise
from treewise.core.files import PathLike, read_lines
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


def judged_rows(table: PathLike, split: str) -> list[tuple[dict[str, str], list[Feature]]]:
    """Return the rows of a split that praise or blame a feature, with their features."""
    rows = csv.DictReader(read_lines(table), delimiter="\t", quoting=csv.QUOTE_NONE)
    chosen = (row for row in rows if row["split"] == split)
    return [(row, gold) for row in chosen if (gold := features(row["label"], row["text"]))]


def scores(golds: Iterable[list[Feature]], found: Iterable[list[Opinion]]) -> dict[str, Accuracy]:
    precision, recall, named, sentences = [], [], [], []
    for gold, opinions in zip(golds, found, strict=True):
        hits = [any(matches(own, feature) for own in opinions) for feature in gold]
        precision += [any(matches(own, feature) for feature in gold) for own in opinions]
        recall += hits
        named += [hit for hit, (spans, _) in zip(hits, gold, strict=True) if spans]
        sentences.append(any(hits))
    return {
        "Precision": Accuracy.of(precision),
        "Recall of all features": Accuracy.of(recall),
        "Recall of features named in the sentence": Accuracy.of(named),
        "Sentences with a feature found": Accuracy.of(sentences),
    }


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("table")
    options.add_argument("--split", default="dev")
    options.add_argument("--model", default="en")
    given = options.parse_args()
    rows, golds = zip(*judged_rows(given.table, given.split), strict=True)
    model = treewise.load(given.model)
    texts = [placed_sentences(row["text"], model.conventions("sentiment")) for row in rows]
    found = opinions_by_text(model.parts.classifier(), model.parts.parser, texts)
    for name, score in scores(golds, found).items():
        print(f"{name:<42}{score}")


if __name__ == "__main__":
    main()
