"""Training and dev trees, checked before any long work starts."""

import hashlib
import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from treewise.core.errors import InputError
from treewise.core.files import Paths
from treewise.core.limits import SENTENCE_TOKENS
from treewise.text.conventions import Conventions
from treewise.text.learning import learn_conventions
from treewise.trees.dependencies import with_plain_tags
from treewise.trees.tree import Tree
from treewise.trees.treebank import gather_located

log = logging.getLogger("treewise")

Treebank = Paths | Iterable[Tree]
READING_SETTINGS = ("keep_function_tags", "cut_lemmas", "skip_bad")
"""The settings for reading a treebank. They hold for every part that one command trains."""
_OVERLAP_WORDS = 6  # shorter sentences, such as headings, recur by chance


@dataclass(frozen=True, slots=True)
class Corpus:
    """Trees in normal form, and where they came from."""

    trees: list[Tree]
    sources: list[str]
    conventions: Conventions | None = None
    """How the treebank splits raw text, if that was learnt from it."""

    @property
    def name(self) -> str:
        return ", ".join(self.sources) or "<trees>"

    def describe(self) -> dict[str, Any]:
        """Return what a card says of it."""
        return {
            "sources": [os.path.normpath(source) for source in self.sources],
            "trees": len(self.trees),
            "words": sum(len(tree.leaves()) for tree in self.trees),
        }

    def digest(self) -> str:
        """Return a short description that changes whenever a tree does."""
        return digest_of(map(str, self.trees))


def digest_of(trees: Iterable[str]) -> str:
    """Return the number of some trees, each given as text, and a checksum of them."""
    encoded = [tree.encode("utf-8", "surrogatepass") for tree in trees]
    return f"{len(encoded)} trees ({hashlib.sha256(b''.join(encoded)).hexdigest()[:8]})"


def read_corpus(
    treebank: Treebank, *, encoding: str | None = None, learn: bool = False, **options: bool
) -> Corpus:
    """Read paths or take trees, leaving out (with a warning) sentences over the length limit.

    With `learn`, also learn how the treebank splits raw text.
    """
    located, paths = gather_located(treebank, encoding=encoding, **options)
    limit = SENTENCE_TOKENS.value
    kept = [entry for entry in located if len(entry.tree.leaves()) <= limit]
    corpus = Corpus([with_plain_tags(entry.tree) for entry in kept], paths)
    if skipped := len(located) - len(kept):
        message = "%s: trees skipped for having over %d words: %d (%s)"
        log.warning(message, corpus.name, limit, skipped, SENTENCE_TOKENS.hint)
    if not corpus.trees:
        raise InputError(corpus.name, None, "no trees found")
    if not learn:
        return corpus
    written = [(entry.tree.leaves(), entry.spaces) for entry in kept]
    return replace(corpus, conventions=learn_conventions(written))


def read_splits(
    train: Treebank, dev: Treebank, settings: Mapping[str, Any], encoding: str | None
) -> tuple[Corpus, Corpus]:
    """Read the training and dev trees as `settings` say to, and warn if they overlap."""
    options = {name: bool(settings.get(name)) for name in READING_SETTINGS}
    splits = [
        read_corpus(train, encoding=encoding, learn=not settings.get("tokenizer"), **options),
        read_corpus(dev, encoding=encoding, learn=False, **options),
    ]
    warn_of_overlap(*([tree.leaves() for tree in split.trees] for split in splits))
    return splits[0], splits[1]


def warn_of_overlap(train: Sequence[list[str]], dev: Sequence[list[str]]) -> None:
    """Warn if dev sentences are also in train, unless they are a few short ones."""
    seen = set(map(tuple, train))
    shared = [words for words in dev if tuple(words) in seen]
    if len(shared) * 2 >= len(dev) or any(len(words) >= _OVERLAP_WORDS for words in shared):
        log.warning(
            "train and dev overlap: %d of %d dev sentences are also in train, "
            "which flatters dev scores",
            len(shared),
            len(dev),
        )
