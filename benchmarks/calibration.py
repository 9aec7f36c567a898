"""How often a bracket is right, against the probability that `parse --confidence` gives it.

    python benchmarks/calibration.py TREES [--model MODEL] [--samples N]

The parser gets the treebank's tokens. A bracket is right if the gold tree has the same label over
the same tokens, punctuation included.
"""

import argparse

import numpy as np
import torch

import treewise
from treewise.core.options import SAMPLES
from treewise.parsing.confidence import bracket_shares
from treewise.trees.numbering import numbered_spans


def report(name: str, probabilities: np.ndarray, right: np.ndarray) -> None:
    """Print the expected calibration error over ten equal bins, the Brier score, and a table."""
    tenths = np.digitize(probabilities, np.arange(1, 10) / 10)
    error = np.abs(np.bincount(tenths, probabilities - right)).sum() / len(right)
    brier = np.mean((probabilities - right) ** 2)
    print(f"\n{name}: {len(right)} brackets, {right.mean():.1%} right, ", end="")
    print(f"mean probability {probabilities.mean():.1%}, ECE {error:.3f}, Brier {brier:.3f}\n")
    print("| Probability | Brackets | Mean probability | Right |\n|---|---|---|---|")
    edges = [0.3, 0.5, 0.7, 0.9, 1]
    bins = np.digitize(probabilities, edges)
    for k in np.unique(bins):
        own, low = bins == k, [0, *edges][k]
        print(f"| from {low} | {own.sum()} | {probabilities[own].mean():.1%} | ", end="")
        print(f"{right[own].mean():.1%} |", flush=True)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("trees")
    options.add_argument("--model")
    options.add_argument("--samples", type=int, default=SAMPLES)
    options.add_argument("--threads", type=int, default=torch.get_num_threads())
    arguments = options.parse_args()
    torch.set_num_threads(arguments.threads)

    model, samples = treewise.load(arguments.model), arguments.samples
    trees = treewise.read_trees(arguments.trees)
    words, golds = [tree.leaves() for tree in trees], [set(numbered_spans(t)) for t in trees]
    for method in ("greedy", "rerank"):
        parses = model.parse(words, input="tokens", method=method, confidence=True, samples=samples)
        spans = [numbered_spans(parse.tree) if parse.brackets else [] for parse in parses]
        right = np.array([s in gold for own, gold in zip(spans, golds, strict=True) for s in own])
        report(method, np.array([b.probability for p in parses for b in p.brackets]), right)
        if method == "greedy":
            plain = bracket_shares(model.parts.parser(), words, samples=samples, seed=0, flatten=1)
            shares = [found.get(s, 0) for own, found in zip(spans, plain, strict=True) for s in own]
            report("greedy, with samples that are not flattened", np.array(shares), right)


if __name__ == "__main__":
    main()
