"""A model's words: what it can predict, and the features by which it reads."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import cached_property, lru_cache
from typing import Any, Literal

import numpy as np

from treewise.core.arrays import Floats, Integers
from treewise.core.settings import check_choice, from_mapping
from treewise.lexicon.spelling import Speller
from treewise.lexicon.unknown import is_type, learn_types, shape, unknown_type
from treewise.lexicon.word_pieces import Cut, cut, learn_pieces, piece_name, type_by_stem
from treewise.store.migrations import upgrade_word
from treewise.text.conventions import Conventions, Tokenizer
from treewise.text.splitter import LearntSplitter

Features = Literal["word", "word+type", "pieces", "affixes"]
"""How a word is read: as itself or else its unknown-word type; as both; as both with its stem and
pieces; or in lower case together with its shape and its first and last few characters."""

ABSENT = -1
_BOUNDARY = "sentence boundary"
_PIECES_READ = 4
_AFFIX_WORDS = 2
_ENOUGH_TO_RESPLIT = 1_000  # tokens; a splitter learnt from fewer is worse than a trained model's


class Vocabulary:
    """Numbered entries: first the words and unknown-word types, class by class, then features.

    Methods take words as typed, and look them up under `conventions.form`.

    Args:
        entries: The names. Any that is not a word holds a space.
        counts: How often training saw each word or type.
        tags: The commonest tag of each word or type.
        class_sizes: How many entries each word class has.
        spellings: The training words too rare for an entry; the speller learns from them too.
    """

    def __init__(
        self,
        *,
        entries: Sequence[str],
        counts: Sequence[int],
        tags: Sequence[str],
        class_sizes: Sequence[int],
        spellings: Sequence[str],
        features: Features,
        conventions: Conventions,
    ) -> None:
        check_choice("features", features, Features)
        self.entries, self.counts, self.tags = entries, counts, tags
        self.class_sizes, self.spellings = class_sizes, spellings
        self.features, self.conventions = features, conventions
        self._tokens = sum(counts)
        self._ids = {entry: number for number, entry in enumerate(entries)}
        for number, entry in enumerate(entries):
            if not entry.isascii():
                kind, space, word = entry.rpartition(" ")
                self._ids.setdefault(kind + space + upgrade_word(word, conventions), number)
        self._features_of = lru_cache(maxsize=1 << 16)(self._find_features)
        self._boundary = (ABSENT,) * (len(self._find_features("a")) - 1) + (self._ids[_BOUNDARY],)

    @property
    def size(self) -> int:
        """The number of words and unknown-word types."""
        return len(self.counts)

    def knows(self, word: str) -> bool:
        return self.conventions.form(word) in self._ids

    def log_frequency(self, word: str) -> float:
        """Return the log of a word's share of the training tokens; an unknown word counts as 1."""
        count = self.counts[self.word_id(word)] if self.knows(word) else 1
        return math.log(count / self._tokens)

    def word_id(self, word: str) -> int:
        """Return the entry that a generator predicts for a word."""
        form = self.conventions.form(word)
        return self._ids[form if form in self._ids else self.type_of(form)]

    def word_ids(self, words: Sequence[str]) -> Integers:
        """Return [words + 1] entries to predict, with 0 in the slot after the last word."""
        return np.array([*map(self.word_id, words), 0], dtype=np.int32)

    def encode(self, words: Sequence[str]) -> Integers:
        """Return [words + 1, features] entries to read; the last slot marks the boundary.

        The word's own entry is in column 0. A feature that training never saw is `ABSENT`.
        """
        return np.array([*map(self._features_of, words), self._boundary], dtype=np.int32)

    def spelling_log_probs(self, words: Sequence[str]) -> Floats:
        """Return log p(word | its entry), [words]: 0 if known, else the cost of spelling it."""
        forms = map(self.conventions.form, words)
        return np.array(
            [
                0.0 if form in self._ids else self.speller.log_prob(form, self.type_of(form))
                for form in forms
            ]
        )

    def type_of(self, form: str) -> str:
        return (type_by_stem if self.features == "pieces" else unknown_type)(form, self._ids)

    def cut(self, word: str) -> Cut:
        """Return a word's parts, in a vocabulary that has pieces."""
        return cut(self.conventions.form(word), self._ids)

    def entry(self, name: str) -> int:
        return self._ids[name]

    @cached_property
    def speller(self) -> Speller:
        known = [entry for entry in self.entries[: self.size] if not is_type(entry)]
        return Speller([*known, *self.spellings])

    def _find_features(self, word: str) -> tuple[int, ...]:
        form = self.conventions.form(word)
        if self.features == "affixes":
            names = [form.lower(), *_affixes(form)]
        elif self.features == "word+type":
            names = [form, self.type_of(form)]
        elif self.features == "pieces":
            parts = cut(form, self._ids)
            pieces = [*map(piece_name, parts.pieces[:_PIECES_READ])]
            names = [form, parts.type, parts.stem, *pieces, *[""] * (_PIECES_READ - len(pieces))]
        else:
            names = [form if form in self._ids else self.type_of(form)]
        return tuple(self._ids.get(name, ABSENT) for name in names)

    def to_json(self) -> dict[str, Any]:
        names = ("features", "entries", "counts", "tags", "class_sizes", "spellings")
        conventions = asdict(replace(self.conventions, splitter=None))
        del conventions["splitter"]
        saved = {"conventions": conventions} | {key: getattr(self, key) for key in names}
        if splitter := self.conventions.splitter:  # kept apart, as `conventions` is shown to users
            conventions["splitter"], saved["splitter"] = "learnt", splitter.to_json()
        return saved

    @staticmethod
    def from_json(saved: Mapping[str, Any]) -> "Vocabulary":
        fields = dict(saved)
        splitter = (
            LearntSplitter.from_json(fields.pop("splitter")) if "splitter" in fields else None
        )
        conventions = from_mapping(Conventions, {**saved["conventions"], "splitter": splitter})
        return Vocabulary(**{**fields, "conventions": conventions})


def build_vocabulary(
    tagged_words: Iterable[tuple[str, str]],
    *,
    features: Features,
    min_count: int,
    affix_words: int = _AFFIX_WORDS,
    spell: bool = False,
    conventions: Conventions | None = None,
    tokenizer: Tokenizer | None = None,
) -> Vocabulary:
    """Build a vocabulary from the (word, tag) pairs of a treebank.

    Words seen fewer than `min_count` times count as their unknown-word type; `spell` keeps their
    spellings. An affix is kept if `affix_words` different words have it. By default the conventions
    are inferred from the words, but for any `tokenizer`, which also replaces a learnt splitter.
    """
    pairs = Counter(tagged_words)
    if conventions is None or (tokenizer and conventions.splitter):
        conventions = Conventions.infer(_word_counts(pairs))
        conventions = replace(conventions, tokenizer=tokenizer or conventions.tokenizer)
        if tokenizer == "chinese":
            conventions = replace(conventions, segmenter="treebank")

    tags: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (word, tag), count in pairs.items():
        form = conventions.form(word)
        tags[form.lower() if features == "affixes" else form][tag] += count
    rare = sorted(form for form, seen in tags.items() if seen.total() < min_count)
    types = set(learn_types(rare))
    commonest_tag = Counter(tag for _, tag in pairs).most_common(1)[0][0]
    for name in types:
        tags[name][commonest_tag] += 1  # so that a type with no rare word has a tag and a count
    with_entries = tags.keys() - rare
    for form in rare:
        name = (type_by_stem if features == "pieces" else unknown_type)(form, with_entries)
        tags[name] += tags.pop(form)

    counts = {entry: seen.total() for entry, seen in tags.items()}
    tag_of = {entry: seen.most_common(1)[0][0] for entry, seen in tags.items()}
    classes = _word_classes(counts, tag_of)
    entries = [entry for members in classes for entry in members]
    others = _common_affixes(pairs, conventions, affix_words) if features == "affixes" else []
    if features == "pieces":
        others = [*map(piece_name, learn_pieces({*rare, *with_entries} - types))]
    return Vocabulary(
        entries=[*entries, _BOUNDARY, *others],
        counts=[counts[entry] for entry in entries],
        tags=[tag_of[entry] for entry in entries],
        class_sizes=[len(members) for members in classes],
        spellings=rare if spell and features != "pieces" else [],
        features=features,
        conventions=conventions,
    )


def extend_vocabulary(
    old: Vocabulary,
    pairs: Counter[tuple[str, str]],
    *,
    min_count: int,
    affix_words: int = _AFFIX_WORDS,
    spell: bool = False,
    resplit: bool = False,
    conventions: Conventions | None = None,
) -> Vocabulary:
    """Add the counts, words and affixes of more (word, tag) pairs to a vocabulary.

    Old words keep their numbers and classes, and new ones follow in classes of their own. Types and
    pieces stay as they are. With `resplit`, raw text will be split as the new words were,
    by the splitter of their `conventions` if there is one.
    """
    counts, tags = list(old.counts), defaultdict[str, Counter[str]](Counter)
    for (word, tag), count in pairs.items():
        form = old.conventions.form(word)
        form = form.lower() if old.features == "affixes" else form
        if old.knows(form) and (number := old.word_id(form)) < old.size:
            counts[number] += count
        else:
            tags[form][tag] += count
    rare = {form for form, seen in tags.items() if seen.total() < min_count}
    for form in rare:
        counts[old.entry(old.type_of(form))] += tags.pop(form).total()

    by_tag = defaultdict(list)
    for form in sorted(tags, key=lambda form: (-tags[form].total(), form)):
        by_tag[tags[form].most_common(1)[0][0]].append(form)
    size = math.isqrt(old.size + len(tags)) + 1
    added = [form for group in by_tag.values() for form in group]
    sizes = [min(size, len(own) - k) for own in by_tag.values() for k in range(0, len(own), size)]
    affixes = (
        _common_affixes(pairs, old.conventions, affix_words) if old.features == "affixes" else []
    )
    others = dict.fromkeys([*old.entries[old.size :], *affixes])
    spellings = {*old.spellings, *(rare if spell and old.features != "pieces" else ())}
    return Vocabulary(
        entries=[*old.entries[: old.size], *added, *(name for name in others if name not in tags)],
        counts=[*counts, *(tags[form].total() for form in added)],
        tags=[*old.tags, *(tag for tag, group in by_tag.items() for _ in group)],
        class_sizes=[*old.class_sizes, *sizes],
        spellings=sorted(spellings - tags.keys()),
        features=old.features,
        conventions=_resplit(old.conventions, pairs, conventions) if resplit else old.conventions,
    )


def _resplit(
    conventions: Conventions, pairs: Counter[tuple[str, str]], learnt: Conventions | None
) -> Conventions:
    """Follow the words' way of splitting, wherever they show one."""
    if learnt and learnt.splitter and pairs.total() >= _ENOUGH_TO_RESPLIT:
        return replace(conventions, splitter=learnt.splitter, split_hyphens=learnt.split_hyphens)
    if conventions.splitter:
        return conventions
    typed = _word_counts(pairs)
    shown = Conventions.infer(typed)
    # With one more lone hyphen, they would count as split unless some word is hyphenated.
    if shown.split_hyphens or not Conventions.infer(typed + Counter("-")).split_hyphens:
        conventions = replace(conventions, split_hyphens=shown.split_hyphens)
    if typed["nt"] != typed["dont"]:
        conventions = replace(conventions, split_unmarked=shown.split_unmarked)
    return conventions


def _word_counts(pairs: Counter[tuple[str, str]]) -> Counter[str]:
    typed: Counter[str] = Counter()
    for (word, _), count in pairs.items():
        typed[word] += count
    return typed


def _common_affixes(
    pairs: Iterable[tuple[str, str]], conventions: Conventions, least: int
) -> list[str]:
    forms = {conventions.form(word) for word, _ in pairs}
    affixes = Counter(name for form in forms for name in _affixes(form))
    return sorted(name for name, count in affixes.items() if count >= least)


def _affixes(form: str) -> list[str]:
    lower = form.lower()
    return [
        f"shape {shape(form)}",
        *(f"first{n} {lower[:n]}" for n in (1, 2, 3)),
        *(f"last{n} {lower[-n:]}" for n in (1, 2, 3, 4)),
    ]


def _word_classes(counts: Mapping[str, int], tag_of: Mapping[str, str]) -> list[list[str]]:
    """Make about sqrt(V) classes of at most sqrt(V) words that share a tag and a frequency band."""
    size = math.isqrt(len(counts)) + 1
    own_class = {tag for tag, _ in Counter(sorted(tag_of.values())).most_common(size)}
    groups = defaultdict(list)
    for entry in sorted(counts, key=lambda entry: (-counts[entry], entry)):
        groups[tag_of[entry] if tag_of[entry] in own_class else ""].append(entry)
    return [group[k : k + size] for group in groups.values() for k in range(0, len(group), size)]
