"""How many of a hundred everyday sentences a parser gets right, and which it misses.

    python benchmarks/parsing_everyday.py [MODEL...]

Each sentence of parsing_everyday.tsv has a Tregex pattern that a right tree must match. It checks
the structure that a linguist would look at first, so a tree that matches may have other errors.
Both were written for this project by a language model, and are model-labelled. They are a test
set: never train or tune on them, or on sentences modelled on them.
"""

import argparse
import csv
import logging
from pathlib import Path

import treewise


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("models", nargs="*", default=["en"])
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    logging.getLogger("treewise").setLevel(logging.ERROR)  # a wrong tree may lack a pattern's label
    for name in options.parse_args().models:
        parses = treewise.load(name).parse([row["text"] for row in rows], input="lines", root=True)
        outcomes = dict[str, list[bool]](all=[])
        print(name)
        for row, parse in zip(rows, parses, strict=True):
            right = bool([*treewise.search_trees(row["pattern"], [parse])])
            for group in ("all", row["kind"]):
                outcomes.setdefault(group, []).append(right)
            if not right:
                print(f"  missed ({row['kind']}): {parse.tree}")
        for group, own in outcomes.items():
            print(f"  {group:<12}{sum(own)} of {len(own)}")


if __name__ == "__main__":
    main()
