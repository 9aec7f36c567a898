"""How far each search's surprisal is from that of a beam of 2,000, and whether it knows.

    python benchmarks/search_error.py TREES [--model MODEL] [--garden-paths CSV] [--every N]

It takes every N-th tree's sentence. CSV is the SAP benchmark's items_ClassicGP.pivot.csv; there the
error is that at the disambiguating word of each ambiguous sentence. Speeds are of a single run.
"""

import argparse
import csv
import time
from typing import Any

import numpy as np

import treewise
from treewise.cli.shared import Machine
from treewise.surprisal.doubt import DOUBTFUL_BITS

SEARCHES: dict[str, dict[str, Any]] = {
    "default": {},
    "tolerance 0.001": {"tolerance": 0.001},
    "tolerance 0.02": {"tolerance": 0.02},
    "beam 100": {"beam": treewise.BeamConfig(action_beam=100)},
    "beam 400": {"beam": treewise.BeamConfig(action_beam=400)},
    "10,000 particles": {"search": "particles"},
}
REFERENCE = {"beam": treewise.BeamConfig(action_beam=2000)}


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("trees")
    options.add_argument("--model")
    options.add_argument("--garden-paths")
    options.add_argument("--every", type=int, default=8)
    options.add_argument("--only", nargs="+", choices=SEARCHES, default=SEARCHES)
    arguments = options.parse_args()
    Machine().prepare()
    model = treewise.load(arguments.model)
    texts = [tree.leaves() for tree in treewise.read_trees(arguments.trees)[:: arguments.every]]
    paths = []
    if arguments.garden_paths:
        with open(arguments.garden_paths, encoding="utf-8") as file:
            rows = [row for row in csv.DictReader(file) if row["ambiguity"] == "ambiguous"]
        paths = [row["Sentence"].split()[: int(row["disambPosition_0idx"]) + 1] for row in rows]

    def tokens(search: dict[str, Any]) -> np.ndarray:
        found = model.surprisal(texts, input="tokens", measures="search_error", **search)
        return np.array([(t.surprisal, t.search_error) for own in found for t in own.tokens]).T

    def critical_words(search: dict[str, Any]) -> np.ndarray:
        found = model.surprisal([*map(" ".join, paths)], **search)
        return np.array([own.words[-1].surprisal for own in found])

    exact, exact_critical = tokens(REFERENCE)[0], critical_words(REFERENCE)
    print(f"{len(exact):,} tokens, at {exact.mean():.3f} bits each; {len(paths)} garden paths")
    for name in arguments.only:
        start = time.perf_counter()
        bits, estimates = tokens(SEARCHES[name])
        speed, errors = len(bits) / (time.perf_counter() - start), abs(bits - exact)
        doubted, wrong = estimates > DOUBTFUL_BITS, errors > DOUBTFUL_BITS
        lost = abs(critical_words(SEARCHES[name]) - exact_critical) > 1
        print(
            f"{name}: {speed:.0f} tokens/s; error {errors.mean():.3f} bits "
            f"(signed {(bits - exact).mean():+.3f}), {(errors > 1).mean():.2%} over a bit; "
            f"{lost.sum()} garden paths over a bit\n"
            f"  search_error: mean {estimates.mean():.3f}, correlation with the error "
            f"{np.corrcoef(estimates, errors)[0, 1]:.2f}; {doubted.sum()} tokens in doubt, "
            f"{wrong.sum()} off by as much, {(doubted & wrong).sum()} both",
            flush=True,
        )


if __name__ == "__main__":
    main()
