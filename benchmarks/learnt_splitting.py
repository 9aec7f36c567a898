"""Token and sentence-end F1 on raw dev text, by the built-in rules and by a learnt splitter.

python benchmarks/learnt_splitting.py TRAIN DEV [--hide-spacing] [--errors]

DEV is written out as paragraphs of up to eight sentences, whose ends are not counted. Where it does
not give its spacing, punctuation is joined to its word as recipes/running_text.py does.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from pathlib import Path

from treewise.core.escapes import unescape
from treewise.core.final_stop import final_stop
from treewise.text.conventions import Conventions
from treewise.text.learning import learn_conventions
from treewise.text.prose import sentence_spans
from treewise.text.tokens import tokenize
from treewise.trees.reader import LocatedTree
from treewise.trees.treebank import locate_trees

sys.path.append(str(Path(__file__).parents[1] / "recipes"))
from running_text import written


def text_of(sentence: LocatedTree) -> str:
    if sentence.spaces is None:
        return written(sentence.tree, " ").replace("« ", "«").replace(" »", "»")
    pairs = zip(sentence.tree.leaves(), sentence.spaces, strict=True)
    return "".join(unescape(word) + " " * space for word, space in pairs).strip()


def paragraphs(texts: Iterable[str]) -> Iterator[list[str]]:
    held: list[str] = []
    for text in texts:
        held.append(text)
        if len(held) == 8 or not final_stop(text):
            yield held
            held = []
    yield held


def ends(pieces: Iterable[str]) -> list[int]:
    return [*accumulate(len("".join(piece.split())) for piece in pieces)]


def f1(pairs: Iterable[tuple[set[object], set[object]]]) -> str:
    counts = [(len(gold & test), len(gold) + len(test)) for gold, test in pairs]
    return f"{200 * sum(right for right, _ in counts) / sum(total for _, total in counts):.2f}"


def measure(dev: list[LocatedTree], conventions: Conventions, errors: bool) -> tuple[str, str]:
    tokens, sentences = [], []
    for sentence in dev:
        gold = [*map(unescape, sentence.tree.leaves())]
        test = [token.text for token in tokenize(text_of(sentence), conventions)]
        tokens.append(({*pairwise([0, *ends(gold)])}, {*pairwise([0, *ends(test)])}))
        if errors and gold != test:
            wanted, found = Counter(gold), Counter(test)
            print("  tokens:", [*(wanted - found)], [*(found - wanted)])
    for gold in paragraphs(map(text_of, dev)):
        text = " ".join(gold)
        test = [text[start:end] for start, end in sentence_spans(text, conventions)]
        sentences.append(({*ends(gold[:-1])}, {*ends(test[:-1])}))
        for at in sorted(sentences[-1][0] ^ sentences[-1][1]) if errors else ():
            kind, packed = "missed" if at in sentences[-1][0] else "extra", "".join(text.split())
            print(f"  {kind}: {packed[max(at - 25, 0) : at]} | {packed[at : at + 25]}")
    return f1(tokens), f1(sentences)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("train")
    options.add_argument("dev")
    options.add_argument("--hide-spacing", action="store_true", help="learn as from brackets")
    options.add_argument("--errors", action="store_true", help="show the learnt splitter's errors")
    arguments = options.parse_args()
    train = [
        (own.tree.leaves(), None if arguments.hide_spacing else own.spaces)
        for own in locate_trees(arguments.train)
    ]
    dev = list(locate_trees(arguments.dev))
    rules = Conventions.infer(Counter(word for leaves, _ in train for word in leaves))
    print("splitter\ttokens\tsentence ends")
    print("rules", *measure(dev, rules, False), sep="\t")
    print("learnt", *measure(dev, learn_conventions(train) or rules, arguments.errors), sep="\t")


if __name__ == "__main__":
    main()
