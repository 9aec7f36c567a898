"""From sentences to their records, so that one bad sentence never costs the others."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, TypeVar

from treewise.core.escapes import escape
from treewise.core.words import WrittenWords
from treewise.results import Candidate, Parse
from treewise.text.folding import fold
from treewise.text.sentences import Sentence
from treewise.trees.tree import FAILED_LABEL, FAILED_TAG, Tree

Result = TypeVar("Result")

_SAMPLED_AT_ONCE = 20_000  # sentences times samples, whose trees are all in memory together


def written_words(sentence: Sentence) -> WrittenWords:
    """Return a sentence's tokens, with their spacing if it came as raw text."""
    spaces = None
    if not sentence.pretokenized:
        gaps = (sentence.text[a.end : b.start] for a, b in pairwise(sentence.tokens))
        spaces = [*(any(map(str.isspace, fold(gap))) for gap in gaps), True][: len(sentence.tokens)]
    return WrittenWords(sentence.words, spaces, sentence.context)


def over_usable(
    sentences: Sequence[Sentence],
    compute: Callable[[list[list[str]]], Sequence[Result]],
    samples: int = 1,
) -> Iterator[tuple[Sentence, Result | None]]:
    """Pair each sentence with `compute`'s result for its words, or None if it is unusable."""
    size = max(1, _SAMPLED_AT_ONCE // samples)
    for start in range(0, len(sentences), size):
        chunk = [(sentence, sentence.usable) for sentence in sentences[start : start + size]]
        results = iter(compute([written_words(sentence) for sentence, usable in chunk if usable]))
        for sentence, usable in chunk:
            yield sentence, next(results) if usable else None


def header(sentence: Sentence, failure: str = "") -> dict[str, Any]:
    """Return the fields of `SentenceResult`. `failure` is what went wrong in a usable sentence."""
    message = sentence.problem or (failure if sentence.tokens else "")
    return {
        "text": sentence.text,
        "source": sentence.source,
        "line": sentence.line,
        "status": "failed" if message else "ok" if sentence.tokens else "blank",
        "message": message,
    }


def as_parse(sentence: Sentence, best: Sequence[Candidate], failure: str = "") -> Parse:
    """Return a sentence's result, with its own tags if it has any. `failure` says why no tree."""
    if not best:
        leaves = [Tree(FAILED_TAG, word) for word in sentence.words]
        flat = Tree(FAILED_LABEL, leaves) if leaves else None
        return Parse(**header(sentence, failure), tokens=sentence.tokens, tree=flat)
    if sentence.tags:
        retagged: dict[Tree, Candidate] = {}
        for candidate in best:
            tree = _retag(candidate.tree, sentence.tags)
            retagged.setdefault(tree, replace(candidate, tree=tree))
        best = list(retagged.values())
    return Parse(
        **header(sentence),
        tokens=sentence.tokens,
        tree=best[0].tree,
        nbest=tuple(best),
        brackets=best[0].brackets,
    )


def _retag(tree: Tree, tags: Sequence[str]) -> Tree:
    given = map(escape, tags)
    return tree.fold(
        lambda node, below: Tree(next(given), node.word) if node.word else Tree(node.label, below)
    )
