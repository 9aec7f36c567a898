"""Rebuild the weights that choose among a sentence's possible opinions.

python recipes/opinions.py DATA WORK

It learns from the train split of DATA/reviews/product-features.tsv.gz (Hu and Liu 2004; Ding, Liu
and Yu 2008; CC BY 4.0), with the newest parser and sentiment part of `en`, in about a minute.
It prints the scores of benchmarks/opinions.py on held-out products, for each least chance.
"""

import sys
from pathlib import Path

import numpy as np
from arguments import newest_part, parse_arguments
from regression import regress

import treewise
from treewise.sentiment.opinion_ranker import WEIGHTS, Judged, Weights
from treewise.sentiment.opinions import as_opinion, choose_opinions, judge_claims
from treewise.text.sentences import from_text

sys.path.insert(0, str(Path(__file__).parents[1] / "benchmarks"))  # ahead of this file's own name
from opinions import judged_rows, matches, scores

Case = tuple[Judged, bool]
"""A claim, and whether the annotators marked it."""

FOLDS, LEAST_FEATURE, PENALTY, WORD_PENALTY = 4, 4, 20.0, 1.5
LEAST_WORD_WEIGHT = -0.5  # *music* is no feature of an MP3 player, but is one of a restaurant


def fit(cases: list[Case]) -> Weights:
    """Fit the targets' words last, so that a word from another domain counts as an average one."""
    general = regress([(own.features, y, 1) for own, y in cases], LEAST_FEATURE, PENALTY)
    chances = np.array([own.chance(general) for own, _ in cases])
    by_word = [(own.target_words, y, 1) for own, y in cases]
    words = regress(by_word, LEAST_FEATURE, WORD_PENALTY, np.log(chances / (1 - chances)))
    return {**general, **{name: max(own, LEAST_WORD_WEIGHT) for name, own in words.items()}}


def main() -> None:
    arguments = parse_arguments(__doc__)
    parser, classifier = (newest_part(f"en/{n}", arguments).parent for n in ("parser", "sentiment"))
    model = treewise.load(classifier, parser=parser, device=arguments.device)
    table = arguments.data / "reviews" / "product-features.tsv.gz"
    rows, golds = zip(*judged_rows(table, "train"), strict=True)
    sentences = [from_text(row["text"], model.conventions("sentiment"), "", 1) for row in rows]
    judged = judge_claims(model.parts.classifier(), model.parts.parser, sentences)
    cases = [
        [(own, any(matches(as_opinion(text, own), f) for f in gold)) for own in claims]
        for text, claims, gold in zip(sentences, judged, golds, strict=True)
    ]
    products = sorted({row["product"] for row in rows})
    folds = [products.index(row["product"]) * FOLDS // len(products) for row in rows]
    dealt = [*zip(sentences, judged, cases, folds, strict=True)]
    fitted = [fit([c for *_, own, fold in dealt if fold != k for c in own]) for k in range(FOLDS)]
    for least in (0.1, 0.15, 0.2, 0.25, 0.3, 0.35):
        found = [choose_opinions(text, own, fitted[k], least) for text, own, _, k in dealt]
        print(least, *scores(golds, found).values(), sep="\t")
    weights = fit([case for own in cases for case in own])
    np.savez_compressed(WEIGHTS, features=[*weights], weights=np.float16([*weights.values()]))


if __name__ == "__main__":
    main()
