"""Greedy F1 after 300 trees of a treebank: fine-tuning the bundled parser, and from scratch.

    python benchmarks/adaptation.py TRAIN DEV WORK [--also OTHER]

Another 100 trees of TRAIN choose the best epoch, so DEV is used for nothing but the score. OTHER is
held-out data of the kind that the bundled parser knows, and shows what is forgotten.
"""

import argparse
import random
import time
from pathlib import Path

import torch

import treewise


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("train")
    options.add_argument("dev")
    options.add_argument("work", type=Path)
    options.add_argument("--also")
    arguments = options.parse_args()
    torch.set_num_threads(1)
    gold = list(treewise.read_trees(arguments.dev))
    texts = [tree.leaves() for tree in gold]
    scored = set(map(tuple, texts))
    pool = [t for t in treewise.read_trees(arguments.train) if tuple(t.leaves()) not in scored]
    sample = random.Random(0).sample(pool, 400)

    def report(name: str, model: treewise.Model, seconds: float) -> None:
        trees = [result.tree for result in model.parse(texts, input="tokens")]
        scores = [treewise.score(gold, trees, labelled=labelled) for labelled in (True, False)]
        if arguments.also:
            scores.append(treewise.evaluate_parser(model, arguments.also))
        figures = " | ".join(f"{own.f1:.2f}" for own in scores)
        print(f"| {name} | {figures} | {seconds:.0f} |", flush=True)

    print(f"{len(gold):,} sentences: F1, unlabelled F1, any F1 on OTHER, CPU seconds of training")
    report("bundled", treewise.load("en"), 0)
    for name, origin in (("from-en", "en"), ("from-scratch", None)):
        began, output = time.process_time(), arguments.work / name
        model = treewise.train_parser(
            sample[:300], dev=sample[300:], output=output, from_model=origin
        )
        report(name, model, time.process_time() - began)


if __name__ == "__main__":
    main()
