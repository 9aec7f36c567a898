"""Choose the English texts that the sentiment parts learn from, and parse them.

    python recipes/sentiment_texts.py DATA WORK

They go to WORK/sentiment, a file for each source. A label is the classes that a text may have.
"""

import csv
import json
import pickle
import random
import re
from argparse import Namespace
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import cycle
from pathlib import Path

from arguments import newest_part, parse_arguments
from languages import ENGLISH
from sentiment_rules import NEGATOR, emphasised, negated, negated_words, rule_label
from sentiment_task import NEGATIVE, NEUTRAL, POSITIVE, Label, Text
from sentiment_words import CONTRACTIONS, EMOJI, EMOJI_LABELS, find_names

import treewise
from treewise import Tree
from treewise.core.files import read_lines
from treewise.recursive.indexed import IndexedTree
from treewise.recursive.normalising import NAME, Normaliser
from treewise.sentiment.structure import Parser, as_wholes, binary_trees
from treewise.text.sentences import from_tree
from treewise.text.tokens import tokenize

Row = dict[str, str]
Rows = list[tuple[str, Label]]
_NAMED = {"negative": NEGATIVE, "neutral": NEUTRAL, "positive": POSITIVE}
_NAMED |= {"cons": NEGATIVE, "pros": POSITIVE, "0": NEGATIVE, "1": POSITIVE}
_CLEAR_EMOTIONS = {"admiration", "love", "joy", "gratitude", "excitement", "anger", "annoyance"}
_CLEAR_EMOTIONS |= {"disappointment", "disgust", "sadness"}
_NEGATION = re.compile(r"(?i)\b(no|not|never|nothing|none|too|but|without)\b|n['’]t|!")
_NOTHING_TO_SAY = re.compile(
    r"(?i)\b(none|nothing|any|yet|so far|complain\w*|cons?|pros?|review|not m\w+|no (real|prob))"
)
"""Under cons, people write *none so far*."""
_COMPLAINT = re.compile(r"([^, ]+ +){3}[^,]+")
"""Such as *runs out of ink quickly*. Shorter cons, and lists, only name features."""
_SENTENCE = re.compile(r"(?:^|(?<=[a-z]{3}[.!] ))[A-Za-z][\w '’]{8,55}[.!](?= |$)")
_RATINGS = enumerate(("one star", "two stars", "three stars", "four stars", "five stars"))
_STARS = [(form, (k,)) for k, x in _RATINGS for form in (x, f"I give it {x}", f"{k + 1} stars")]


@cache
def table(data: Path, name: str, split: str = "train") -> list[Row]:
    lines = read_lines(str(data / "reviews" / f"{name}.tsv.gz"))
    rows = csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
    chosen = [row for row in rows if row["split"] == split and row["text"].strip()]
    return random.Random(0).sample(chosen, len(chosen))


def named(rows: Iterable[Row]) -> Rows:
    return [(row["text"], _NAMED[row["label"]]) for row in rows]


def stars(rows: list[Row], column: str = "text") -> Rows:
    """Most three-star reviews are mixed and not neutral, so they may lean either way."""
    labels = ((int(float(row["label"])) - 1,) for row in rows)
    return [
        (row[column], (1, 2, 3) if label == NEUTRAL and k % 4 else label)
        for k, (row, label) in enumerate(zip(rows, labels, strict=True))
        if row[column]
    ]


def features(rows: list[Row]) -> Rows:
    signs = ((row["text"], {*re.findall(r"\[([+-])\d", row["label"])}) for row in rows)
    return [(text, POSITIVE if "+" in own else NEGATIVE) for text, own in signs if len(own) == 1]


def rating(row: Row) -> Label:
    """The mean of twenty ratings, from -4 to 4, falls in one class or between two."""
    bounds = ((-4, -1.9), (-2.5, -0.4), (-0.9, 0.9), (0.4, 2.5), (1.9, 4))
    return tuple(k for k, (low, high) in enumerate(bounds) if low <= float(row["label"]) <= high)


def with_emoji(facts: list[str]) -> Iterator[tuple[str, Label]]:
    """Yield emoji alone, and then after neutral sentences, some of which lose their stop."""
    for k, (text, (emoji, label)) in enumerate(zip(facts, cycle(EMOJI_LABELS.items()))):
        marked = f"{text[: len(text) - k % 5 % 2]} {emoji * (1 + (k % 7 == 0))}"
        yield marked if k > 59 else emoji, label


def raw_lines(data: Path, *genres: str) -> Iterator[str]:
    for path in (path for genre in genres for path in sorted((data / "text" / genre).iterdir())):
        yield from filter(None, map(str.strip, read_lines(str(path))))


def choose_rows(data: Path) -> dict[str, Rows]:
    """Return each source's rows, in random order."""
    rows = partial(table, data)
    lexicon = dict(named(rows("opinion-words", "all")))

    def has_opinion(text: str) -> bool:
        words = re.findall(r"\w+", text.lower())
        return bool(_NEGATION.search(text)) or not lexicon.keys().isdisjoint(words)

    def is_clear(row: Row) -> bool:
        if row["label"] == "neutral":
            return not has_opinion(row["text"])
        return row["label"] in _NAMED and {*row["emotions"].split(",")} <= _CLEAR_EMOTIONS

    def plain(count: int, *genres: str) -> list[str]:
        firsts = {re.split(r"(?<=[a-z]{3}\.) ", line)[0] for line in raw_lines(data, *genres)}
        short = sorted(x for x in firsts if re.fullmatch(r"[A-Z][\w ,']{12,70}[.?]", x))
        return [x for x in random.Random(0).sample(short, len(short)) if not has_opinion(x)][:count]

    facts = [*plain(5000, "tatoeba"), *plain(1500, "simple-wikipedia"), *plain(800, "oanc")]
    random.Random(0).shuffle(facts)
    leaves = (x for tree in treewise.read_trees(data / "sst/train.txt") for x in tree.subtrees())
    graded = {own.word.lower(): int(own.label) for own in leaves if own.word}
    strong = {x: side for x, side in lexicon.items() if graded.get(x, side[0]) in side}

    def by_rule(texts: Iterable[str]) -> Rows:
        short = sorted({x for text in texts for x in _SENTENCE.findall(text)})
        found = [(x[0].upper() + x[1:], rule_label(x, strong)) for x in short]
        return [own for own in random.Random(0).sample(found, len(found)) if own[1]]

    def is_flat(text: str) -> bool:
        words = re.findall(r"\w+", text.lower())
        return all(graded.get(x, 2) == 2 and x not in lexicon for x in words)

    everyday, reviews = by_rule(raw_lines(data, "tatoeba")), rows("restaurants") + rows("clothing")
    polar = [own for own in everyday if own[1] != NEUTRAL]
    for side, labels in ((NEGATIVE, "12"), (POSITIVE, "5")):
        found = by_rule(own["text"] for own in reviews if own["label"] in labels)
        polar += [own for own in found if {*own[1]} <= {*side}][:1500]
    denied = [x for x in everyday if NEGATOR.search(x[0]) and is_flat(NEGATOR.sub("", x[0]))]
    summaries = [own for own in rows("pros-cons") if not _NOTHING_TO_SAY.search(own["text"])]
    pros = [own for own in summaries if own["label"] == "pros"]
    plain_cons = [x for x in summaries if x["label"] == "cons" and not has_opinion(x["text"])]
    words = negated_words((own["text"] for own in reviews + summaries), lexicon)
    # Only one review of clothes in ten is negative, so keep all those, and fewer of the rest.
    clothing = [own for k, own in enumerate(rows("clothing")) if own["label"] < "3" or k % 3 == 0]
    praise = [own for k, own in enumerate(rows("clothing")) if own["label"] > "3" and k % 3]
    return {
        "restaurants": stars(rows("restaurants")),
        "clothing": stars(clothing),
        "clothing-titles": stars(clothing, "title"),
        "pros-cons": named([own for own in summaries if has_opinion(own["text"])]),
        "complaints": named(own for own in plain_cons if _COMPLAINT.fullmatch(own["text"])),
        "dynasent": named(rows("dynasent")),
        "goemotions": named(filter(is_clear, rows("goemotions"))),
        "uci-sentences": named(rows("uci-sentences")),
        "vader-tweets": [(row["text"], rating(row)) for row in rows("vader-tweets")],
        "product-features": features(rows("product-features")),
        "opinion-words": [*lexicon.items()],
        "facts": [(text, NEUTRAL) for text in facts[:4500] if is_flat(text)] + denied[:400],
        "everyday": polar,
        "emphases": [*emphasised(polar)],
        "negations": [*negated(polar), *words, *_STARS * 4],
        "clothing-praise": stars(praise[:4000]),
        "negated-pros": named(own for own in pros if NEGATOR.search(own["text"])),
        "emoji": [*with_emoji(facts[:1500])],
        "dev-restaurants": stars([x for x in rows("restaurants", "dev") if x["label"] != "3"]),
        "dev-clothing": stars([x for x in rows("clothing", "dev") if x["label"] != "3"][:500]),
        "dev-dynasent": named(rows("dynasent", "dev")),
    }


def parsed(rows: Rows, parser: Parser, normaliser: Normaliser | None = None) -> list[Text]:
    conventions = parser().vocabulary.conventions
    wholes = as_wholes(parser, [text for text, _ in rows], conventions, normaliser)
    usable = [(own, label) for own, (_, label) in zip(wholes, rows, strict=True) if own.usable]
    trees = binary_trees(parser, [own for own, _ in usable], False, normaliser)
    return [Text(tree, {tree.spans[-1]: own}) for tree, (_, own) in zip(trees, usable, strict=True)]


def treebank(path: Path, parser: Parser, normaliser: Normaliser) -> tuple[list[Text], list[Text]]:
    """Return the treebank's trees and the parser's, both over words split as raw text is."""

    def resplit(node: Tree, below: list[Tree]) -> Tree:
        tokens = [own.text for own in tokenize(ENGLISH.form(node.word or ""), ENGLISH)]
        if len(tokens) < 2:
            return Tree(node.label, below or (tokens or ["-"])[0])
        return Tree(node.label, [Tree("X", token) for token in tokens])

    given = [tree.fold(resplit) for tree in treewise.read_trees(path)]
    labels = []
    for tree in given:
        spans = [*((tag, k, k + 1) for k, tag in enumerate(tree.tags())), *tree.spans()]
        labels.append({(start, end): (int(label),) for label, start, end in spans if label != "X"})
    sentences = [replace(from_tree(tree), tree=None) for tree in given]
    shapes = map(IndexedTree.binarized, given), binary_trees(parser, sentences, False, normaliser)
    gold, reparsed = ([*map(Text, own, labels)] for own in shapes)
    return gold, reparsed


def prepare(arguments: Namespace) -> None:
    (folder := arguments.work / "sentiment").mkdir(parents=True, exist_ok=True)
    data, chosen = arguments.data, choose_rows(arguments.data)
    if not (path := folder / "stand-ins.json").exists():
        reviews = (text for own in chosen.values() for text, _ in own)
        lines = [*raw_lines(data, *(own.name for own in (data / "text").iterdir())), *reviews]
        names = find_names(lines, dict(chosen["opinion-words"]))
        path.write_text(json.dumps({NAME: " ".join(names), **EMOJI, **CONTRACTIONS}))
    normaliser = Normaliser.from_json(json.loads(path.read_text()), ENGLISH)
    parser = treewise.load(newest_part("en/parser", arguments).parent).parts.parser

    def save(name: str, texts: list[Text]) -> None:
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(texts))
        print(name, len(texts), sum(len(own.tree.words) for own in texts), flush=True)

    if not (folder / "dev-sst.pickle").exists():
        gold, reparsed = treebank(data / "sst/train.txt", parser, normaliser)
        save("sst", gold)
        save("sst-parsed", reparsed)
        save("dev-sst", treebank(data / "sst/dev.txt", parser, normaliser)[1])
    for name, rows in chosen.items():
        if not (folder / f"{name}.pickle").exists():
            save(name, parsed(rows, parser, normaliser))


if __name__ == "__main__":
    prepare(parse_arguments(__doc__))
