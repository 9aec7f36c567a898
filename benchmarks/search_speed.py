"""Processor time and peak memory of `trees search`, as a whole command, for several patterns.

python benchmarks/search_speed.py TREEBANK... [--repeats 3] [--pattern PATTERN]

To measure another checkout, put its src/ on PYTHONPATH. It needs a system with `os.wait4`.
"""

import argparse
import os
import subprocess
import sys

PATTERNS = ["UH", "NP < PP", "VP << (PP $, NP) !< VP", "/^VB/ . DT", "__ .. (__ .. UH)"]


def search(pattern: str, paths: list[str]) -> tuple[str, float, float]:
    """Return the count, the seconds of processor time, and the peak megabytes."""
    command = [sys.executable, "-m", "treewise", "trees", "search", pattern, *paths]
    with subprocess.Popen(
        [*command, "--format", "count", "--quiet"], stdout=subprocess.PIPE, text=True
    ) as process:
        lines = process.stdout.read().splitlines()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"the search for {pattern} failed")
    unit = 1 if sys.platform == "darwin" else 1024
    return lines[-1].split()[0], usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("paths", nargs="+", help="files or folders of trees")
    options.add_argument("--pattern", action="append", help="in place of the usual ones")
    options.add_argument("--repeats", type=int, default=3, help="the least time is given")
    arguments = options.parse_args()
    print("pattern\tmatches\tseconds\tMB")
    for pattern in arguments.pattern or PATTERNS:
        count, seconds, memory = min(
            search(pattern, arguments.paths) for _ in range(arguments.repeats)
        )
        print(f"{pattern}\t{count}\t{seconds:.1f}\t{memory:.0f}", flush=True)


if __name__ == "__main__":
    main()
