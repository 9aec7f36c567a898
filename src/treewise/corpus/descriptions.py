"""What a pattern says of one label, tag or word: a name, or a regular expression."""

import re
from abc import ABC, abstractmethod
from functools import lru_cache

from treewise.core.controls import spell_out
from treewise.core.errors import TreewiseError, quoted
from treewise.core.escapes import escape
from treewise.corpus.nodes import Nodes
from treewise.trees.corpussearch import without_sort_information
from treewise.trees.normal import category

_REMEMBERED = 1 << 15  # labels and words, so that memory does not grow with the corpus
_SECONDS = 5  # for a regular expression on one word
_LITERAL_TEXT = re.compile(r"\\Q(.*?)(?:\\E|$)|\\.")
_CHARACTER_CLASS = re.compile(r"\[[^]]*\]|\(\?[a-z-]+")


@lru_cache(maxsize=_REMEMBERED)
def basic_category(label: str) -> str:
    """Return what `@` sees of a label: NP, of NP-SBJ-1."""
    return category(without_sort_information(label))


def extensions(label: str) -> set[str]:
    """Return a label's function tags and indices, each with its mark: -SBJ and =1, of NP-SBJ=1."""
    label = without_sort_information(label)
    return set(re.findall(r"[-=|][^-=|]*", label[len(category(label)) :]))


class Description(ABC):
    """A test of one node's label. With `basic`, it sees only the category."""

    def __init__(self, text: str, basic: bool) -> None:
        self.text, self.basic = text, basic
        self._remembered = lru_cache(maxsize=_REMEMBERED)(self.fits)

    @abstractmethod
    def fits(self, label: str, phrasal: bool) -> bool: ...

    def spells(self, text: str) -> bool:
        """Return whether this text is written out in the description."""
        return text in self.text

    def select(self, nodes: Nodes, among: set[int]) -> set[int]:
        fits, labels, phrasal = self._remembered, nodes.labels, nodes.phrasal
        found = {k for k in among if fits(labels[k], phrasal[k])}
        for k in nodes.aliases.keys() & among:
            alias, mark = nodes.aliases[k]
            if self.spells(mark) and fits(alias, phrasal[k]):
                found.add(k)
        return found

    def _seen(self, label: str) -> str:
        return basic_category(label) if self.basic else label


class Name(Description):
    """A label, tag or word in full, as a tree spells it. A phrase may have further extensions."""

    def __init__(self, text: str, basic: bool, *, in_quotes: bool, any_case: bool) -> None:
        super().__init__(text, basic)
        self.in_quotes, self.any_case = in_quotes, any_case

    def __str__(self) -> str:
        return quoted(self.text)

    def fits(self, label: str, phrasal: bool) -> bool:
        name, label = self.text, self._seen(escape(label))
        if self.any_case:
            name, label = name.lower(), label.lower()
        if name == label or not phrasal:
            return name == label
        plain = name == without_sort_information(name)
        same_category = plain and category(name) == basic_category(label)
        return same_category and extensions(name) <= extensions(label)


class Expression(Description):
    """A regular expression, looked for anywhere in a label. A bad one raises `ValueError`."""

    def __init__(self, text: str, basic: bool, *, any_case: bool) -> None:
        import regex

        super().__init__(text, basic)
        # Java's \Q...\E, and its intersections of classes, as in [a-z&&[^e]].
        source = _LITERAL_TEXT.sub(lambda m: m[0] if m[1] is None else regex.escape(m[1]), text)
        flags = (regex.I if any_case else 0) | (regex.V1 if "&&" in text else 0)
        try:
            self._compiled = regex.compile(source, flags)
        except (regex.error, RecursionError, OverflowError) as error:
            raise ValueError(getattr(error, "msg", error)) from None
        self.group_count: int = self._compiled.groups
        self._spelt = _CHARACTER_CLASS.sub("", text)

    def __str__(self) -> str:
        return spell_out(f"/{self.text}/")

    def fits(self, label: str, phrasal: bool) -> bool:
        return bool(self.groups(label))

    def spells(self, text: str) -> bool:
        return text in self._spelt

    def groups(self, label: str) -> tuple[str | None, ...]:
        """Return the whole match and then each group's, or nothing if it does not match."""
        try:
            found = self._compiled.search(self._seen(label), timeout=_SECONDS)
        except TimeoutError:
            problem = f"the regular expression {self} takes too long to match"
            raise TreewiseError(problem) from None
        return (found[0], *found.groups()) if found else ()
