"""Bracket scores of a model on held-out trees."""

from collections.abc import Iterable

from treewise.core.errors import InputError
from treewise.core.files import PathLike, Paths
from treewise.core.options import BeamConfig, ParseMethod
from treewise.core.progress import Progress
from treewise.model import Model
from treewise.parsing.methods import find_method
from treewise.trees.evalb import read_parameters
from treewise.trees.scoring import score
from treewise.trees.summary import Scores
from treewise.trees.tree import Tree
from treewise.trees.treebank import gather_trees

_CHUNK = 400


def evaluate_parser(
    model: Model,
    gold: Paths | Iterable[Tree],
    *,
    method: ParseMethod = "greedy",
    samples: int | None = None,
    parser_weight: float | None = None,
    beam: BeamConfig | None = None,
    seed: int = 0,
    params: PathLike | None = None,
    cut_lemmas: bool = False,
    skip_bad: bool = False,
    encoding: str | None = None,
    quiet: bool = False,
) -> Scores:
    """Parse the words of gold trees and score the result as `score` does. Tags are predicted.

    The trees of "merge" have no labels, and are scored without them. `cut_lemmas` and
    `skip_bad` are as for `read_trees`.
    """
    if params:
        read_parameters(str(params))  # a broken file is refused before the parsing
    trees, sources = gather_trees(gold, encoding=encoding, cut_lemmas=cut_lemmas, skip_bad=skip_bad)
    if not trees:
        raise InputError(", ".join(sources) or "<trees>", None, "no trees found")
    found: list[Tree | None] = []
    with Progress("parsing", quiet) as progress:
        for start in range(0, len(trees), _CHUNK):
            parses = model.parse(
                [tree.leaves() for tree in trees[start : start + _CHUNK]],
                input="tokens",
                method=method,
                samples=samples,
                parser_weight=parser_weight,
                beam=beam,
                seed=seed,
            )
            found += [parse.tree if parse.status == "ok" else None for parse in parses]
            progress.update(len(found) / len(trees))
    return score(trees, found, params=params, labelled=find_method(method).labelled)
