"""Rebuild the English function tagger.

python recipes/function_tags.py DATA [--without-dev]

DATA holds masc/, and the train/ of craft/ and gum/. It takes about a minute.
benchmarks/function_tags.py scores the result. --without-dev keeps MASC's dev files for tuning.
"""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import cyclopts
import torch
from harmonise import harmonise
from torch.nn.functional import cross_entropy, dropout, embedding_bag
from torch.nn.utils.rnn import pad_sequence

from treewise import Tree, normalize, read_trees
from treewise.parsing.function_tagger import WEIGHTS, FunctionTagger
from treewise.parsing.places import features, places

Example = tuple[list[str], str, str, str]
"""A phrase's features, label, function and corpus."""

CORPORA = ("masc", "gum", "craft")
LABELS = ["ADJP", "ADVP", "FRAG", "NP", "PP", "S", "SBAR", "SBARQ", "SINV", "SQ", "UCP", "VP"]
DIM, BATCH, RATE, FEATURE_DROPOUT, DROPOUT = 48, 512, 0.02, 0.2, 0.2
SHARES = [1.0] * 2 + [0.1] * 8
"""For each epoch, how much of GUM and CRAFT is read beside the whole of MASC."""
LEAST_FEATURE, LEAST_FUNCTION = 5, 4
"""How often a feature must be seen, MASC counting double; and in MASC, a label with a function."""
PATHS = ("to", "into", "onto", "toward", "towards", "from", "out", "through", "across")
NAMES = [Tree("NNP", name) for name in ("Ann", "Joe", "Mum", "Lee")] + [Tree("NNS", "children")]


def split_files(data: Path) -> dict[str, list[Path]]:
    """Deal out MASC's files, longest first. Take a third of CRAFT, which would swamp it."""
    masc = sorted(data.glob("masc/*.mrg"), key=lambda p: (-len(p.read_bytes().split()), p.name))
    craft = sorted(data.glob("craft/train/*.tree"))
    return {
        "train": masc[0::4] + masc[1::4],
        "test": masc[2::4],
        "dev": masc[3::4],
        "gum": sorted(data.glob("gum/train/*.ptb")),
        "craft": craft[0::3],
        "other craft": craft[1::12],
    }


def read(paths: Sequence[Path]) -> list[Tree]:
    """Return trees in the parsers' conventions, with their function tags in alphabetical order."""

    def hide(node: Tree, below: Sequence[Tree]) -> Tree:  # as `harmonise` cuts labels at a hyphen
        label, *tags = node.label.split("-")
        tags = sorted(tags) if label in LABELS else []
        return node if node.word else Tree("_".join([label, *tags]), below)

    def show(node: Tree, below: Sequence[Tree]) -> Tree:
        return node if node.word else Tree(node.label.replace("_", "-"), below)

    trees = (harmonise(tree.fold(hide)) for tree in read_trees(paths, keep_function_tags=True))
    return [tree.fold(show) for tree in trees if tree]


def with_vocatives(trees: Iterable[Tree]) -> Iterator[Tree]:
    """Yield each tree, and a copy of some commands and questions that says who is addressed."""
    chance, comma = random.Random(0), Tree(",", ",")
    for tree in trees:
        yield tree
        if tree.label not in ("S-IMP", "SQ") or "-VOC" in str(tree) or len(tree.leaves()) > 15:
            continue
        name, children = Tree("NP-VOC", [chance.choice(NAMES)]), tree.children
        if tree.label == "S-IMP":  # after a name, parsers often take the verb for a finite one
            front = str(Tree(tree.label, [name, comma, *children]))
            yield Tree.from_string(front.replace("(VB ", chance.choice(["(VB ", "(VBP "]), 1))
        if len(children) > 1 and children[-2].label == "VP" and chance.random() < 0.5:
            predicate = Tree("VP", [*children[-2].children, comma, name])
            yield Tree(tree.label, [*children[:-2], predicate, children[-1]])


def examples(trees: Iterable[Tree], corpus: str) -> list[Example]:
    """The corpora use the tags differently, so all but MASC's phrases say where they are from."""
    found = []
    for tree in with_vocatives(trees):
        for place, (tagged, _, _) in zip(places(normalize(tree)), tree.spans(), strict=True):
            if (label := place.label) in LABELS:
                function = tagged[len(label) :]
                moves = place.parent and place.parent.content.kind == "move"
                if tagged == "PP-CLR" and moves and place.head.text in PATHS:
                    function = "-DIR"  # MASC's files disagree on "went to school"
                source = [f"corpus {corpus} {label}"] * (corpus != "masc")
                found.append((source + features(place), label, function, corpus))
    return found


def fit(cases: Sequence[Example]) -> FunctionTagger:
    """Minimise the log loss by AdaGrad, with dropout."""
    torch.manual_seed(0)
    seen = Counter((label, function) for _, label, function, corpus in cases if corpus == "masc")
    pairs = {pair for pair, count in seen.items() if count >= LEAST_FUNCTION}
    functions = sorted({"", *(function for _, function in pairs)})
    allowed = {
        label: [k for k, function in enumerate(functions) if not k or (label, function) in pairs]
        for label in sorted({label for label, function in pairs if function})
    }
    cases = [own for own in cases if own[1] in allowed and (not own[2] or own[1:3] in pairs)]
    in_masc = torch.tensor([own[3] == "masc" for own in cases])
    counts = Counter(name for own in cases for name in own[0])
    counts.update(name for own in cases if own[3] == "masc" for name in own[0])
    rows = {n: k for k, n in enumerate(sorted(n for n in counts if counts[n] >= LEAST_FEATURE))}
    numbered = [torch.tensor([rows.get(name, -1) for name in own[0]]) for own in cases]
    inputs = pad_sequence(numbered, batch_first=True, padding_value=-1)
    targets = torch.tensor([functions.index(own[2]) for own in cases])
    vectors = (0.02 * torch.randn(len(rows), DIM)).requires_grad_()
    output = (0.1 * torch.randn(DIM, len(functions))).requires_grad_()
    weights = [vectors, output]
    optimiser = torch.optim.Adagrad(weights, RATE, initial_accumulator_value=0.1, fused=True)
    for share in SHARES:
        order = torch.randperm(len(cases))
        for batch in order[in_masc[order] | (torch.rand(len(cases)) < share)].split(BATCH):
            given = inputs[batch]  # [batch, features]
            kept = torch.rand(given.shape) > FEATURE_DROPOUT
            kept[:, 0] = True  # the corpus, or in MASC the label
            kept &= given >= 0
            lengths = kept.sum(1)
            summed = embedding_bag(given[kept], vectors, lengths.cumsum(0) - lengths, mode="sum")
            scores = dropout(summed.relu() / (1 - FEATURE_DROPOUT), DROPOUT) @ output
            optimiser.zero_grad()
            cross_entropy(scores, targets[batch], reduction="sum").backward()
            optimiser.step()
    return FunctionTagger(
        rows, vectors.detach().numpy(), functions, output.detach().numpy(), allowed
    )


def main(data: Path, *, without_dev: bool = False) -> None:
    files = split_files(data)
    files["masc"] = files["train"] + ([] if without_dev else files["dev"])
    fit([own for name in CORPORA for own in examples(read(files[name]), name)]).save(WEIGHTS)


if __name__ == "__main__":
    cyclopts.App(help=__doc__, default_command=main)()
