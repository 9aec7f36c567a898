"""Training and dev trees, checked before any long work starts."""

import hashlib
import logging
from collections.abc import Iterable
from dataclasses import dataclass

from treewise.core.errors import InputError
from treewise.core.files import Paths
from treewise.core.limits import SENTENCE_TOKENS
from treewise.trees.tree import Tree
from treewise.trees.treebank import gather_trees

log = logging.getLogger("treewise")

Treebank = Paths | Iterable[Tree]
_OVERLAP_WORDS = 6  # shorter sentences, such as headings, recur by chance


@dataclass(frozen=True, slots=True)
class Corpus:
    """Trees in normal form, and where they came from."""

    trees: list[Tree]
    sources: list[str]

    @property
    def name(self) -> str:
        return ", ".join(self.sources) or "<trees>"

    def digest(self) -> str:
        """Return a short description that changes whenever a tree does."""
        checksum = hashlib.sha256()
        for tree in self.trees:
            checksum.update(str(tree).encode("utf-8", "surrogatepass"))
        return f"{len(self.trees)} trees ({checksum.hexdigest()[:8]})"


def read_corpus(
    treebank: Treebank,
    *,
    encoding: str | None = None,
    keep_function_tags: bool = False,
    skip_bad: bool = False,
) -> Corpus:
    """Read paths or take trees, leaving out (with a warning) sentences over the length limit."""
    trees, paths = gather_trees(
        treebank, encoding=encoding, keep_function_tags=keep_function_tags, skip_bad=skip_bad
    )
    limit = SENTENCE_TOKENS.value
    corpus = Corpus([tree for tree in trees if len(tree.leaves()) <= limit], paths)
    if skipped := len(trees) - len(corpus.trees):
        message = "%s: trees skipped for having over %d words: %d (%s)"
        log.warning(message, corpus.name, limit, skipped, SENTENCE_TOKENS.hint)
    if not corpus.trees:
        raise InputError(corpus.name, None, "no trees found")
    return corpus


def warn_of_overlap(train: Corpus, dev: Corpus) -> None:
    """Warn if dev sentences are also in train, unless they are a few short ones."""
    seen = {tuple(tree.leaves()) for tree in train.trees}
    shared = [words for tree in dev.trees if (words := tuple(tree.leaves())) in seen]
    if len(shared) * 2 >= len(dev.trees) or any(len(words) >= _OVERLAP_WORDS for words in shared):
        log.warning(
            "train and dev overlap: %d of %d dev sentences are also in train, "
            "which flatters dev scores",
            len(shared),
            len(dev.trees),
        )
