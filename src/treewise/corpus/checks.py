"""Noticing that a pattern asks for what a corpus does not have."""

import logging
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice

from treewise.core.controls import spell_out
from treewise.core.errors import ConfigError, InputError, TreewiseError
from treewise.corpus.annotations import names_function_tag, names_trace
from treewise.corpus.descriptions import Description, Name, extensions
from treewise.corpus.patterns import HEADS_HINT, NO_HEAD_RULES, TreePattern
from treewise.corpus.schemes import SchemeJudge
from treewise.corpus.sources import CorpusTree

log = logging.getLogger("treewise")

_APOSTROPHES = str.maketrans("'’", "’'")
_JUDGED = 100  # the first trees, by which their labels and function tags are judged


def checked(patterns: Collection[TreePattern], trees: Iterable[CorpusTree]) -> Iterator[CorpusTree]:
    """Pass trees on, but refuse those that lack what a pattern needs.

    At the end, warn of each name or regular expression that no tree had, and of each word that the
    trees also have with the other apostrophe.
    """
    unseen = [description for pattern in patterns for description in pattern.descriptions]
    names = {own.text for own in unseen if isinstance(own, Name) and own.text.strip("'’")}
    twins = {twin: name for name in names if (twin := name.translate(_APOSTROPHES)) not in names}
    missed, parsed = set[str](), False
    needs_heads = any(pattern.needs_heads for pattern in patterns)
    judge = SchemeJudge(or_converted=True)
    for entry in _refusing_parses(patterns, iter(trees)):
        parsed = entry.parsed
        is_judged = needs_heads and entry.sentence <= _JUDGED and entry.normal
        if is_judged and (other := judge.objection(entry.normal_nodes)):
            problem = f"{NO_HEAD_RULES}, and these trees have {other}"
            raise InputError(entry.source, entry.line, problem, HEADS_HINT)
        if unseen:
            unseen = _still_unseen(unseen, entry)
        if twins:
            missed.update(twins.keys() & entry.nodes.labels)
        yield entry
    for problem in dict.fromkeys(_why_unseen(own, parsed) for own in unseen):
        log.warning("no tree has the label, tag or word %s", problem)
    for twin in sorted(missed):
        shown = spell_out(twins[twin]), spell_out(twin)
        log.warning('%s does not match %s, whose apostrophe differs; "%s"|"%s" does', *shown * 2)


def _still_unseen(unseen: list[Description], entry: CorpusTree) -> list[Description]:
    everywhere = set(range(len(entry.nodes)))
    try:
        return [own for own in unseen if not own.select(entry.nodes, everywhere)]
    except TreewiseError as error:
        raise InputError(entry.source, entry.line, str(error)) from None


def _refusing_parses(
    patterns: Collection[TreePattern], trees: Iterator[CorpusTree]
) -> Iterator[CorpusTree]:
    for entry in trees:
        if not entry.parsed:
            yield entry
            continue
        for pattern in patterns:
            pattern.refuse_traces()
        first = [entry]
        if not entry.tags_added and any(pattern.needs_function_tags for pattern in patterns):
            first += islice(trees, _JUDGED - 1)
            labels = {label for own in first for label, _, _ in own.tree.spans()}
            if not any(map(extensions, labels)):
                problem = "the pattern asks for function tags, and these parses have none"
                raise ConfigError(f"{problem}\nhint: use model.parse(text, function_tags=True)")
        yield from chain(first, trees)


def _why_unseen(description: Description, parsed: bool) -> str:
    if description.text == "ID":
        return f"{description}; a tree's ID is not searched, but is given with each match"
    if description.text == "*":
        return f"{description}; for any node, write __"
    if names_trace(description):
        return f"{description}; the treebank lacks such traces, or --clean removed them"
    if isinstance(description, Name) and re.fullmatch(r"[\w-]+\*", description.text):
        return f"{description}; * is no wildcard in a name, so write /^{description.text[:-1]}/"
    if names_function_tag(description) and not parsed:
        return (
            f"{description}; the treebank lacks such function tags, or --clean removed them; "
            "`treewise parse --function-tags` adds them to parses"
        )
    return str(description)
