"""The trees that a vector grammar learns to choose between, kept on disk for a resumed run."""

import gzip
import json
import shutil
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from treewise.core.files import replacing, writing
from treewise.core.progress import Progress, say
from treewise.nn.parts import reading
from treewise.recursive.chart import ChartParser
from treewise.recursive.grammar import Counts, Grammar
from treewise.recursive.kbest import Candidates, k_best
from treewise.recursive.skeleton import Skeleton
from treewise.text.conventions import Conventions
from treewise.trees.tree import Tree

LONGEST = 40
"""Longer sentences count in the grammar, but are too slow to parse for training the network."""
_FOLDS = 10
_CHUNK = 200


def jackknife(
    binaries: Sequence[Tree],
    counts: Counts,
    conventions: Conventions,
    *,
    k: int,
    folder: Path,
    seconds: float | None,
    quiet: bool,
) -> Iterator[tuple[Tree, Candidates]]:
    """Parse each tenth of a treebank with the grammar of the rest, which errs as on new text.

    Args:
        folder: Where results are kept. Its siblings, from other data or settings, are removed.
        seconds: After this long, and at least one chunk, only those already kept are given.
    """
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for stale in set(folder.parent.iterdir()) - {folder}:
            shutil.rmtree(stale, ignore_errors=True)
    folds = [[binaries[n] for n in fold] for fold in np.array_split(range(len(binaries)), _FOLDS)]
    chunks = []
    for number, fold in enumerate(folds):
        short = [tree for tree in fold if len(tree.leaves()) <= LONGEST and len(binaries) > 1]
        chunks += [(number, short[at : at + _CHUNK]) for at in range(0, len(short), _CHUNK)]

    @lru_cache(maxsize=1)
    def parser_for(fold: int) -> ChartParser:
        return ChartParser(
            Grammar(counts.without(Counts.of(folds[fold], conventions)), conventions)
        )

    with Progress("cvg: parsing the training trees", quiet) as progress:
        for number, (fold_number, trees) in enumerate(chunks):
            path, texts = folder / f"{number}.json.gz", [tree.leaves() for tree in trees]
            if path.exists():
                found = _read(path, texts)
            elif number and seconds is not None and progress.elapsed >= seconds:
                say(f"cvg: time allows candidates for {number / len(chunks):.0%} of them", quiet)
                return
            else:
                found = [k_best(parser_for(fold_number), words, k) for words in texts]
                _write(path, found)
            yield from ((tree, own) for tree, own in zip(trees, found, strict=True) if own)
            by_time = progress.elapsed / seconds if seconds else 0
            progress.update(max((number + 1) / len(chunks), by_time))


def _write(path: Path, found: list[Candidates | None]) -> None:
    records: list[list[object]] = []
    for own in found:
        if own is None:
            records.append([])
            continue
        arrays = (own.skeleton.children, own.skeleton.heights, own.roots, own.log_probs)
        records.append([own.skeleton.categories, own.skeleton.spans, *(a.tolist() for a in arrays)])
    with replacing(path) as stream:
        stream.write(json.dumps(records, separators=(",", ":")).encode())


def _read(path: Path, texts: list[list[str]]) -> list[Candidates | None]:
    found: list[Candidates | None] = []
    with reading(path):
        for words, record in zip(
            texts, json.loads(gzip.decompress(path.read_bytes())), strict=True
        ):
            if not record:
                found.append(None)
                continue
            categories, spans, *arrays, log_probs = record
            children, heights, roots = (np.array(rows, dtype=np.int32) for rows in arrays)
            skeleton = Skeleton(words, categories, [(i, j) for i, j in spans], children, heights)
            found.append(Candidates(skeleton, roots, np.array(log_probs)))
    return found
