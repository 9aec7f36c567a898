"""`train sentiment` on a few rows of a table, against TF-IDF with logistic regression.

    python benchmarks/sentiment_few_rows.py TABLE... [--column text] [--label label] [--rows 500]

Each draw trains on random rows and scores others; a repeated text counts once. The baseline needs
scikit-learn, and takes the features and penalty that are best by cross-validation on those rows.
"""

import argparse
import csv
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

import treewise
from treewise.sentiment.labelled import read_labelled

Rows = list[tuple[str, str]]
GRID = {"words__ngram_range": [(1, 1), (1, 2)], "classes__C": [1, 10, 100, 1000]}


def bag_of_words(train: Rows, test: Rows, analyzer: str) -> float:
    words = TfidfVectorizer(sublinear_tf=True, analyzer=analyzer)
    steps = Pipeline([("words", words), ("classes", LogisticRegression(max_iter=1000))])
    best = GridSearchCV(steps, GRID).fit(*zip(*train, strict=True))
    return 100 * best.score(*zip(*test, strict=True))


def recursive(train: Rows, test: Rows, arguments: argparse.Namespace) -> tuple[float, float]:
    """Return the accuracy, and the seconds that training took, with parsing and saving."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, rows in (("train.csv", train), ("test.csv", test)):
            with (folder / file).open("w", encoding="utf-8", newline="") as stream:
                csv.writer(stream).writerows([("text", "label"), *rows])
        began = time.monotonic()
        model = treewise.train_sentiment(
            folder / "train.csv",
            output=folder / "model",
            from_model=arguments.from_model,
            settings=treewise.SentimentSettings(composition=arguments.composition),
            quiet=True,
        )
        seconds = time.monotonic() - began
        scores = treewise.evaluate_sentiment(model, folder / "test.csv").to_dict()
    return scores["fine_root"], seconds


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("tables", nargs="+", type=Path)
    options.add_argument("--column", default="text")
    options.add_argument("--label", default="label")
    options.add_argument("--rows", type=int, default=500, help="to train on")
    options.add_argument("--test-rows", type=int, default=2000, help="the most to score")
    options.add_argument("--draws", type=int, default=3)
    options.add_argument("--analyzer", default="word", help="of TF-IDF; char for Chinese")
    options.add_argument("--from", dest="from_model")
    options.add_argument("--composition", help="to train from scratch")
    options.add_argument("--threads", type=int, default=1)
    arguments = options.parse_args()
    torch.set_num_threads(arguments.threads)

    print("| Table | Classes | Rows scored | TF-IDF | treewise | Gain | Seconds |")
    for path in arguments.tables:
        found, _ = read_labelled(
            path, column=arguments.column, label=arguments.label, encoding=None
        )
        rows, runs = [*{str(own.content): own.label for own in found}.items()], []
        if len(rows) <= arguments.rows:
            options.error(f"{path} has {len(rows)} different texts, which leaves none to score")
        for draw in range(arguments.draws):
            drawn = [rows[k] for k in np.random.default_rng(draw).permutation(len(rows))]
            train, test = drawn[: arguments.rows], drawn[arguments.rows :][: arguments.test_rows]
            baseline = bag_of_words(train, test, arguments.analyzer)
            own, seconds = recursive(train, test, arguments)
            runs.append([baseline, own, own - baseline, seconds])
        spreads = zip(np.mean(runs, axis=0), np.std(runs, axis=0), strict=True)
        sizes = f"| {path.stem} | {len({label for _, label in rows})} | {len(test):,} |"
        print(sizes, *(f"{mean:.1f} ± {sd:.1f} |" for mean, sd in spreads), flush=True)


if __name__ == "__main__":
    main()
