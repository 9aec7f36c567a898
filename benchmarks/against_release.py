"""Speeds in this source and in another release's, taking turns. Above 1, this one is the faster.

    python benchmarks/against_release.py OTHER/src TREES [--only WORK...]

Each side keeps one warm process, with its own bundled model. For `surprisal` this side has its
default search, and the other a beam of 400, or its default beam for a sentence a call. Training is
of a top-down generator with 2 x 256 units on a sample of the trees, reading and saving included.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import fields
from pathlib import Path

WORK = ("train", "greedy", "greedy-singly", "rerank", "surprisal", "surprisal-singly")


def serve(path: str, side: str) -> None:
    """Do each piece of work that is named on standard input, and print its speed."""
    import treewise
    from treewise.cli.shared import Machine

    Machine().prepare()
    trees, model = treewise.read_trees(path), treewise.load()
    texts = [tree.leaves() for tree in trees[:: max(1, len(trees) // 500)][:500]]
    chosen = {"hidden": 256, "layers": 2, "batch_size": 64, "epochs": 3}
    chosen |= {"precision": "float32", "transitions": "top-down"}
    known = {field.name for field in fields(treewise.TrainSettings)}
    settings = treewise.TrainSettings(**{k: v for k, v in chosen.items() if k in known})
    wide = treewise.BeamConfig(action_beam=400) if side == "other" else None

    def train() -> int:
        with tempfile.TemporaryDirectory() as output:
            sample, dev = trees[:384], trees[400:405]
            treewise.train_lm(sample, dev=dev, output=output, settings=settings, quiet=True)
        return len(sample) * settings.epochs

    def parse(some: list[list[str]], method: str = "greedy") -> int:
        return len(model.parse(some, input="tokens", method=method))

    def measure(some: list[list[str]], beam: treewise.BeamConfig) -> int:
        model.surprisal(some, input="tokens", beam=beam)
        return sum(map(len, some))

    work = {
        "train": train,
        "greedy": lambda: parse(texts),
        "greedy-singly": lambda: sum(parse([text]) for text in texts[::20]),
        "rerank": lambda: parse(texts[::16], "rerank"),
        "surprisal": lambda: measure(texts[::20], wide),
        "surprisal-singly": lambda: sum(measure([text], None) for text in texts[::60]),
    }
    for line in sys.stdin:
        start = time.perf_counter()
        done = work[line.strip()]()
        print(done / (time.perf_counter() - start), flush=True)


def spread(values: list[float], digits: int) -> str:
    middle, least, most = (f"{pick(values):.{digits}f}" for pick in (statistics.median, min, max))
    return f"{middle} ({least} to {most})"


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("other")
    options.add_argument("trees")
    options.add_argument("--only", nargs="+", choices=WORK, default=WORK)
    options.add_argument("--rounds", type=int, default=3)
    arguments = options.parse_args()
    sides = [
        subprocess.Popen(
            [sys.executable, __file__, "--serve", arguments.trees, side],
            env=os.environ | {"PYTHONPATH": str(source)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        for source, side in (
            (arguments.other, "other"),
            (Path(__file__).parents[1] / "src", "this"),
        )
    ]

    def speed(side: int, name: str) -> float:
        print(name, file=sides[side].stdin, flush=True)
        return float(sides[side].stdout.readline())

    print("work: the other's speed; this one's; the ratio (tokens/s for searches, or sentences/s)")
    for name in arguments.only:
        rounds = [
            {side: speed(side, name) for side in ((0, 1) if number % 2 else (1, 0))}
            for number in range(arguments.rounds + 1)
        ][1:]  # the first warms up
        speeds = "; ".join(spread([own[side] for own in rounds], 1) for side in (0, 1))
        print(f"{name}: {speeds}; {spread([own[1] / own[0] for own in rounds], 2)}", flush=True)
    for side in sides:
        side.communicate()


if __name__ == "__main__":
    if sys.argv[1:2] == ["--serve"]:
        serve(*sys.argv[2:])
    else:
        main()
