"""Score the function tagger on the brackets that a parser gets right.

python benchmarks/function_tags.py DATA --split test --model en

The measure is that of Blaheta and Charniak (2000): each tag of each bracket counts once, and
brackets that are not in both trees are left out. The parser is given the treebank's words.
"""

import argparse
import random
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path

import treewise
from treewise import Tree
from treewise.parsing.function_tagger import bundled_tagger
from treewise.trees.numbering import NumberedSpan, numbered_spans

sys.path.insert(0, str(Path(__file__).parents[1] / "recipes"))  # ahead of this file's namesake
from function_tags import read, split_files

_PUNCTUATION = {",", ".", ":", "``", "''"}


def functions(tree: Tree, gold: Tree) -> dict[NumberedSpan, set[str]]:
    """Return each bracket's tags. As in evalb, spans do not count punctuation."""
    words = [0, *accumulate(tag not in _PUNCTUATION for tag in gold.tags())]
    found, seen = {}, Counter[tuple[str, int, int]]()
    for tagged, start, end, _ in numbered_spans(tree):
        label, *tags = tagged.split("-")
        span = label, words[start], words[end]
        found[(*span, seen[span])] = set(tags)
        seen[span] += 1
    return found


def report(golds: Iterable[Tree], trees: Iterable[Tree]) -> Iterator[str]:
    """Yield precision, recall and F1: of all tags, of all but CLR, and of each."""
    right, given, wanted, lost, added = Counter(), Counter(), Counter(), 0, 0
    for gold, tree in zip(golds, trees, strict=True):
        true, found = functions(gold, gold), functions(tree, gold)
        for span in true.keys() & found.keys():
            right.update(true[span] & found[span])
            given.update(found[span])
            wanted.update(true[span])
        lost += sum(len(true[span]) for span in true.keys() - found.keys())
        added += sum(len(found[span]) for span in found.keys() - true.keys())

    def line(name: str, r: int, g: int, w: int) -> str:
        shares = r / max(g, 1), r / max(w, 1), 2 * r / max(g + w, 1)
        return f"{name:<20}{w:>6}" + "".join(f"{100 * share:>7.1f}" for share in shares)

    yield f"{'':<20}{'gold':>6}{'P':>7}{'R':>7}{'F1':>7}"
    yield line("all", right.total(), given.total(), wanted.total())
    yield line("without CLR", *(own.total() - own["CLR"] for own in (right, given, wanted)))
    yield line("wrong brackets too", right.total(), given.total() + added, wanted.total() + lost)
    for tag, count in wanted.most_common():
        yield line(tag, right[tag], given[tag], count)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path, help="the folder of corpora")
    splits = ["dev", "test", "other craft", "mctb-en"]
    options.add_argument("--split", choices=splits, required=True)
    options.add_argument("--model", help="the parser; gold trees are tagged if there is none")
    options.add_argument("--sample", type=int, help="score only this many sentences")
    given = options.parse_args()
    tag, files = bundled_tagger().tag, split_files(given.data)
    if given.split == "mctb-en":  # it has no function tags, so this measures only agreement
        golds = [*map(tag, read([given.data / "mctb-en" / "dev"]))]
    else:
        learnt = files["train"] + (files["dev"] if given.split == "test" else [])
        seen = {tuple(tree.leaves()) for tree in read(learnt)}  # the letters repeat each other
        golds = [tree for tree in read(files[given.split]) if tuple(tree.leaves()) not in seen]
    if given.sample:
        golds = random.Random(0).sample(golds, given.sample)
    if given.model:
        words, model = [gold.leaves() for gold in golds], treewise.load(given.model)
        parses = model.parse(words, input="tokens", function_tags=True, allow_unknown=True)
        trees = [parse.tree for parse in parses]
    else:
        trees = [tag(treewise.normalize(gold)) for gold in golds]
    print(f"{len(golds)} sentences", *report(golds, trees), sep="\n")


if __name__ == "__main__":
    main()
