"""Rebuild bundled models, from the first step or from where an earlier run stopped.

    python recipes/build.py DATA WORK --steps large --together 2
    python recipes/build.py DATA WORK --steps small --processes 2 --together 2

Each step is a script of this folder, and runs after the steps that it needs. Its output goes to
WORK/logs. --minutes limits the longest step, and the others in proportion.
"""

import subprocess
import sys
from argparse import Namespace
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from threading import Semaphore

from arguments import parse_arguments
from filelock import FileLock


@dataclass(frozen=True)
class Step:
    """`minutes` is the step's share of --minutes, and `processes` its share of --processes.

    A step waits for those that it `needs`. It waits for one that it `follows` only if that one is
    also being built. Otherwise it reads that part from WORK if it is there, or the bundled one.
    """

    command: str
    needs: str = ""
    minutes: float | None = None
    processes: float = 0
    follows: str = ""


STEPS = {
    "en-large/parser": Step("large_parser.py --language en", "", 1),
    "zh-large/parser": Step("large_parser.py --language zh", "", 0.5),
    "en-large/outputs": Step("backbones.py --models", "en/labels", processes=1),
    "en-large/lm": Step("backbones.py --models en-large", "en-large/outputs", 0.5),
    "en-large-top-down/lm": Step(
        "backbones.py --models en-large-top-down", "en-large/outputs", 0.5
    ),
    "en-large/sentiment": Step("sentiment_students.py --model en-large", "sentiment/labels", 0.5),
    "large": Step(
        "bundle.py --models en-large en-large-top-down zh-large",
        "en-large/parser en-large/lm en-large/sentiment en-large-top-down/lm zh-large/parser",
    ),
    "en/sentences": Step("sentences.py", processes=1),
    "en/labels": Step(
        "label.py --language en --by teacher",
        "en/sentences",
        processes=1,
        follows="en-large/parser",
    ),
    "en/parser": Step("students.py --part en/parser", "en/labels", 0.8),
    "en/more-labels": Step(
        "label.py --language en --by student",
        "en/sentences",
        processes=1,
        follows="en/labels en/parser",
    ),
    "en/lm": Step("students.py --part en/lm", "en/more-labels", 1),
    "zh/sentences": Step("segment_text.py", processes=0.25),
    "zh/labels": Step(
        "label.py --language zh --by teacher",
        "zh/sentences",
        processes=0.25,
        follows="zh-large/parser",
    ),
    "zh/parser": Step("students.py --part zh/parser", "zh/labels", 0.45),
    "zh/lm": Step("students.py --part zh/lm", "zh/labels", 0.3),
    "sentiment/text": Step("sentiment_text.py", "en/sentences"),
    "sentiment/teacher": Step("treebank_sentiment.py", "", 0.5),
    "sentiment/labels": Step(
        "sentiment_labels.py", "sentiment/teacher sentiment/text", follows="en/parser"
    ),
    "en/sentiment": Step("sentiment_students.py --model en", "sentiment/labels", 0.45),
    "compositions": Step("sentiment_compositions.py", "sentiment/labels", processes=0.15),
    "small": Step("bundle.py --models en zh", "en/parser en/lm en/sentiment zh/parser zh/lm"),
}


def run_step(name: str, arguments: Namespace) -> None:
    step, log = STEPS[name], arguments.work / "logs" / f"{name.replace('/', '-')}.log"
    script, *flags = step.command.split()
    command = [sys.executable, Path(__file__).with_name(script), arguments.data, arguments.work]
    command += ["--device", arguments.device, "--threads", arguments.threads]
    command += ["--processes", max(1, round(step.processes * arguments.processes))]
    if arguments.minutes and step.minutes:
        command += ["--minutes", round(step.minutes * arguments.minutes, 2)]
    with FileLock(log.with_suffix(".lock")), log.open("a") as output:
        if not (done := log.with_suffix(".done")).exists():
            print(f"{name}: started", flush=True)
            if subprocess.call([*map(str, command), *flags], stdout=output, stderr=output):
                print(f"{name}: failed; see {log}", flush=True)
                sys.exit(1)
            done.touch()
            print(f"{name}: done", flush=True)


def with_needs(names: list[str]) -> set[str]:
    return {*names}.union(*(with_needs(STEPS[name].needs.split()) for name in names))


def build(arguments: Namespace) -> None:
    planned = with_needs(arguments.steps)
    (arguments.work / "logs").mkdir(parents=True, exist_ok=True)
    places, started = Semaphore(arguments.together), dict[str, Future[None]]()

    def run_after(needs: list[Future[None]], name: str) -> None:
        for need in needs:
            need.result()
        with places:
            run_step(name, arguments)

    def start(name: str) -> Future[None]:
        if name not in started:
            needs = [*map(start, STEPS[name].needs.split())]
            needs += [start(own) for own in STEPS[name].follows.split() if own in planned]
            started[name] = threads.submit(run_after, needs, name)
        return started[name]

    with ThreadPoolExecutor(len(STEPS)) as threads:
        for wanted in [*map(start, arguments.steps)]:
            wanted.result()


if __name__ == "__main__":
    steps = {"nargs": "+", "choices": STEPS, "required": True}
    together = {"type": int, "default": 1, "help": "how many steps may run at once"}
    build(parse_arguments(__doc__, steps=steps, together=together))
