"""Print the table of speeds in docs/reference/speed.md.

    python benchmarks/speed.py TREES [--smoke]

TREES is an English treebank, such as mctb-en/dev. Each row is measured in a new process, through
the Python interface, on sentences spread evenly over the treebank. Use a quiet machine, and
download the large models first. It runs on Linux and macOS.
"""

import argparse
import logging
import os
import platform
import re
import resource
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

REPEAT_SECONDS = 2.0
"""A row's call is repeated until the repeats have taken this long."""
SHORT = "(S (NP (DT The) (NN cat)) (VP (VBD slept)) (. .))"


class Row(NamedTuple):
    title: str
    model: str | None
    job: str
    sentences: int
    unit: str = "sentences"


ROWS = [
    Row("Parse, greedy", "en", "greedy", 500),
    Row("Parse, greedy, one sentence a call", "en", "singly", 100),
    Row("Parse, rerank", "en", "rerank", 40),
    Row("Parse, beam", "en", "beam", 40),
    Row("Parse, greedy", "en-large", "greedy", 100),
    Row("Parse, rerank", "en-large", "rerank", 15),
    Row("Surprisal", "en", "surprisal", 50, "tokens"),
    Row("Surprisal, all measures", "en", "measures", 5, "tokens"),
    Row("Surprisal", "en-large", "surprisal", 15, "tokens"),
    Row("Sentiment", "en", "sentiment", 500),
    Row("Sentiment", "en-large", "sentiment", 50),
    Row("Search a treebank for `NP < PP`", None, "search", 5000),
    Row("Train a generator, one epoch", None, "train", 400),
]


class Sample(NamedTuple):
    """The same sentences as lists of tokens and as a file of trees."""

    tokens: list[list[str]]
    file: Path


def make_job(row: Row, dev: Path) -> Callable[[Sample], object]:
    """Import treewise, open the row's model, and return the call to be timed."""
    import treewise

    def train(sample: Sample) -> None:
        with tempfile.TemporaryDirectory() as output:
            settings = treewise.TrainSettings(epochs=1)
            treewise.train_lm(sample.file, dev=dev, output=output, settings=settings, quiet=True)

    if row.job == "train":
        return train
    if row.job == "search":
        return lambda sample: list(treewise.search_trees("NP < PP", sample.file))
    model = treewise.load(row.model)
    jobs: dict[str, Callable[[Sample], object]] = {
        "singly": lambda sample: [model.parse([one], input="tokens") for one in sample.tokens],
        "surprisal": lambda sample: model.surprisal(sample.tokens, input="tokens"),
        "measures": lambda sample: model.surprisal(sample.tokens, input="tokens", measures="all"),
        "sentiment": lambda sample: model.sentiment(sample.tokens, input="tokens"),
    }
    return jobs.get(
        row.job, lambda sample: model.parse(sample.tokens, input="tokens", method=row.job)
    )


def measure(row: Row, short: Sample, sample: Sample, repeat_seconds: float) -> str:
    """Return one line of the table. Start-up is real only in a process that is new."""
    logging.disable(logging.WARNING)
    began = perf_counter()
    job = make_job(row, short.file)
    job(short)
    start_up = perf_counter() - began

    seconds: list[float] = []
    while len(seconds) < 2 or sum(seconds[1:]) < repeat_seconds:
        began = perf_counter()
        job(sample)
        seconds.append(perf_counter() - began)

    amount = sum(map(len, sample.tokens)) if row.unit == "tokens" else len(sample.tokens)
    rates = amount / seconds[0], amount / statistics.median(seconds[1:])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    cells = [
        row.title,
        f"`{row.model}`" if row.model else "",
        f"{start_up:.1f}",
        row.unit,
        *(f"{rate:,.{int(rate < 10)}f}" for rate in rates),
        f"{peak / (1e9 if sys.platform == 'darwin' else 1e6):.2f}",
    ]
    return f"| {' | '.join(cells)} |"


def describe_machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    found = cpuinfo.exists() and re.search(r"model name\s*: (.*)", cpuinfo.read_text())
    processor = found[1] if found else platform.processor()
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    threads = os.environ.get("OMP_NUM_THREADS", cores)
    return f"Measured on {processor}, with {threads} thread(s) and torch {version('torch')}."


def main() -> None:
    import treewise  # not at the top, where each row's process would import it before the clock

    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("trees")
    options.add_argument(
        "--smoke",
        action="store_true",
        help="only check that it runs: two sentences, no large models, and one process",
    )
    arguments = options.parse_args()
    smoke, trees = arguments.smoke, treewise.read_trees(arguments.trees)
    if not smoke:  # so that no row pays for compiling
        compiling = [sys.executable, "-m", "treewise.compiling"]
        subprocess.run(compiling, check=True, stdout=sys.stderr)

    def save(chosen: list[treewise.Tree], file: Path) -> Sample:
        treewise.write_trees(chosen, file)
        return Sample([tree.leaves() for tree in chosen], file)

    print(describe_machine(), end="\n\n")
    print(
        "| Job | Model | Start-up (s) | Unit | Per second, first call | Per second, repeated "
        "| Peak memory (GB) |\n|---|---|---|---|---|---|---|"
    )
    pool = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=None if smoke else 1)
    with pool, tempfile.TemporaryDirectory() as folder:
        short = save([treewise.Tree.from_string(SHORT)], Path(folder, "short.mrg"))
        for row in ROWS:
            if smoke and row.model == "en-large":
                continue
            count = 2 if smoke else row.sentences
            chosen = [trees[number * len(trees) // count] for number in range(count)]
            sample = save(chosen, Path(folder, "sample.mrg"))
            line = pool.submit(measure, row, short, sample, 0 if smoke else REPEAT_SECONDS)
            print(line.result(), flush=True)


if __name__ == "__main__":
    main()
