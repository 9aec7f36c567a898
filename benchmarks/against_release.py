"""Speeds in this source and in another release's, taking turns. Above 1, this one is the faster.

    python benchmarks/against_release.py OTHER/src TREES [--only WORK...]

Each side keeps one warm process, with its own bundled model unless --model names this side's.
Training is of the default generator on a sample of the trees, reading and saving included.
`command` is the whole of `treewise parse --text`, in runs a second.
"""

import argparse
import logging
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

WORK = (
    "surprisal", "surprisal-singly", "all-measures", "analysis", "generate",
    "greedy", "greedy-singly", "rerank", "train", "command",
)  # fmt: skip


def serve(path: str, name: str) -> None:
    """Do each piece of work that is named on standard input, and print its speed."""
    import treewise
    from treewise.cli.shared import Machine

    Machine().prepare()
    logging.disable(logging.WARNING)
    trees, model = treewise.read_trees(path), treewise.load(name)
    texts = [tree.leaves() for tree in trees[:: max(1, len(trees) // 500)][:500]]
    settings, patterns = treewise.TrainSettings(batch_size=64, epochs=3), {"object": "NP > VP"}

    garden_path = ["The", "horse", "raced", "past", "the", "barn", "fell", "."]

    def train() -> int:
        with tempfile.TemporaryDirectory() as output:
            sample, dev = trees[:384], trees[400:405]
            treewise.train_lm(sample, dev=dev, output=output, settings=settings, quiet=True)
        return len(sample) * settings.epochs

    def parse(some: list[list[str]], method: str = "greedy") -> int:
        return len(model.parse(some, input="tokens", method=method))

    def measure(some: list[list[str]], **options: Any) -> int:
        model.surprisal(some, input="tokens", **options)
        return sum(map(len, some))

    def command() -> int:
        text = "The cat sat on the mat. She didn't mind the rain."
        subprocess.check_output([sys.executable, "-m", "treewise", "parse", "--text", text])
        return 1

    work = {
        "train": train,
        "greedy": lambda: parse(texts),
        "greedy-singly": lambda: sum(parse([text]) for text in texts[::20]),
        "rerank": lambda: parse(texts[::16], "rerank"),
        "surprisal": lambda: measure(texts[::8]),
        "surprisal-singly": lambda: sum(measure([text]) for text in texts[::20]),
        "all-measures": lambda: measure(texts[::100], measures="all"),
        "analysis": lambda: measure([garden_path], analysis=patterns),
        "generate": lambda: len(model.generate(200)),
        "command": command,
    }
    for line in sys.stdin:
        start = time.perf_counter()
        done = work[line.strip()]()
        print(done / (time.perf_counter() - start), flush=True)
    print(
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        / (1e9 if sys.platform == "darwin" else 1e6)
    )


def spread(values: list[float], digits: int) -> str:
    middle, least, most = (f"{pick(values):.{digits}f}" for pick in (statistics.median, min, max))
    return f"{middle} ({least} to {most})"


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("other")
    options.add_argument("trees")
    options.add_argument("--only", nargs="+", choices=WORK, default=WORK)
    options.add_argument("--model", default="en")
    options.add_argument("--rounds", type=int, default=3)
    arguments = options.parse_args()
    sides = [
        subprocess.Popen(
            [sys.executable, __file__, "--serve", arguments.trees, model],
            env=os.environ | {"PYTHONPATH": str(source)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        for source, model in (
            (arguments.other, "en"),
            (Path(__file__).parents[1] / "src", arguments.model),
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
        speeds = "; ".join(spread([own[side] for own in rounds], 2) for side in (0, 1))
        print(f"{name}: {speeds}; {spread([own[1] / own[0] for own in rounds], 2)}", flush=True)
    print("peak GB:", "; ".join(f"{float(side.communicate()[0]):.2f}" for side in sides))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--serve"]:
        serve(*sys.argv[2:])
    else:
        main()
