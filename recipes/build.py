"""Rebuild bundled models, from the first step or from where an earlier run stopped.

    python recipes/build.py DATA WORK --steps large

Each step is a script of this folder. Its output goes to WORK/logs.
"""

import subprocess
import sys
from argparse import Namespace
from pathlib import Path

from arguments import parse_arguments

_TEACHER = ["sentiment_texts.py", "sentiment_english.py --model en-large"]
STEPS = {
    "large": [
        "sentences.py",
        *(f"rnngs.py --part {x}-large{y}/parser" for x in ("en", "zh") for y in ("-frozen", "")),
        *(f"rnngs.py --part {model}/lm" for model in ("en-large", "en-large-top-down")),
        *_TEACHER,
        "bundle.py --models en-large en-large-top-down zh-large",
    ],
    "small": [
        "sentences.py",
        *(f"rnngs.py --part {part}" for part in ("en/parser", "en/lm", "zh/parser", "zh/lm")),
        *_TEACHER,
        "sentiment_english.py --model en",
        "sentiment_chinese.py",
        "opinions.py",
        "bundle.py --models en zh",
    ],
}


def run_step(step: str, arguments: Namespace) -> None:
    script, *flags = step.split()
    log = arguments.work / "logs" / f"{step.replace('/', '-').replace(' ', '')}.log"
    if (done := log.with_suffix(".done")).exists():
        return
    command = [sys.executable, Path(__file__).with_name(script), arguments.data, arguments.work]
    command += ["--device", arguments.device, "--threads", arguments.threads, *flags]
    command += ["--minutes", arguments.minutes] if arguments.minutes else []
    print(step, flush=True)
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("a") as output:
        if subprocess.call([*map(str, command)], stdout=output, stderr=output):
            sys.exit(f"that step failed; see {log}")
    done.touch()


if __name__ == "__main__":
    given = parse_arguments(__doc__, steps={"nargs": "+", "choices": STEPS, "required": True})
    for own in (step for tier in given.steps for step in STEPS[tier]):
        run_step(own, given)
