"""Learning from a treebank how it splits raw text."""

import random
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, islice, pairwise

from treewise.core.escapes import unescape
from treewise.text.conventions import Conventions
from treewise.text.folding import STRAIGHT_QUOTES
from treewise.text.prose import ends_by_rule
from treewise.text.shadow import Shadow
from treewise.text.splitter import (
    BEFORE_LOWER_CASE,
    LONGEST_TOKEN,
    OPENING_MARKS,
    PRIOR,
    LearntSplitter,
    kind,
    plain,
    possible_cuts,
    sentence_gaps,
    token_gaps,
    word_feature,
)
from treewise.text.tokens import cuts_by_rule

Written = tuple[Sequence[str], Sequence[bool] | None]
"""A sentence's leaves, and whether a space follows each, if that is known."""
Example = tuple[list[str], bool]
Displayed = Counter[tuple[str, frozenset[int]]]
"""How often each folded displayed word was cut at each set of offsets."""

_MOST_CHARACTERS = 2_000_000  # of a treebank; more would cost time and add little
_MOST_EXAMPLES = 400_000
_RARE_CUT = 1 / 2000  # of the places between two kinds of character; fewer cuts count as slips
_RARE_LOWER_CASE = 1 / 20  # of sentences; if fewer start in lower case, those count as slips
_EPOCHS, _MARGIN = 4, 10
_VETO = -100  # a weight that outweighs the rules, and what is learnt of stops in general
_WORD = re.compile(r"(?P<word>.*[^\W\d_])(?:(?P<stop>\.)[,;:)]*|\W*)")
_AS_TYPED = {"``": '"', "''": '"', "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_CLOSES = re.compile(r"[.,;:!?…%)\]}”’،؛؟।]+|['’-][^\W\d_].*|n['’]t")
_OPENS = re.compile(r"[(\[{„‘¿¡]|.*[^\W\d_]['’]")


def learn_conventions(sentences: Sequence[Written]) -> Conventions | None:
    """Return conventions with a splitter, or None if the built-in tokenizers should serve.

    They do for English and for scripts with no spaces, when the sentences' spacing is unknown.
    """
    counts = Counter(word for leaves, _ in sentences for word in leaves)
    conventions = Conventions.infer(counts)
    # A file that marks SpaceAfter=No marks nothing in a sentence with spaces everywhere.
    spacing_known = 10 * sum(spaces is not None for _, spaces in sentences) > len(sentences)
    if spacing_known:
        sentences = [(leaves, spaces) for leaves, spaces in sentences if spaces is not None]
    elif conventions.tokenizer == "english" or _is_wide(counts):
        return None
    stride = 1 + sum(len(word) * n for word, n in counts.items()) // _MOST_CHARACTERS
    written = [_displayed_words(*own, conventions.split_hyphens) for own in sentences[::stride]]
    words = [word for sentence in written for word in sentence]
    if sum(map(len, words)) > 2 * len(words):  # as in Japanese and Thai
        conventions = replace(conventions, tokenizer="chinese")

    displayed = _fold(Counter(words))
    divisible = _divisible(displayed)
    tokens = _uncut_tokens(displayed, divisible)
    # A token seen once stands for those that training never sees, and so is not looked up.
    repeated = {token for token, count in tokens.items() if count > 1}
    texts = [Shadow(" ".join(map("".join, own))).text for own in written]
    splitter = LearntSplitter(
        divisible,
        frozenset(tokens),
        _train(_token_examples(displayed, divisible, repeated, conventions), PRIOR),
        _sentence_weights(texts, repeated),
    )
    return replace(conventions, splitter=splitter)


def _is_wide(counts: Counter[str]) -> bool:
    wide = sum(n for word, n in counts.items() if unicodedata.east_asian_width(word[0]) == "W")
    hangul = sum(n for word, n in counts.items() if kind(word[0]) == "han")  # which has spaces
    return 2 * (wide - hangul) > counts.total()


def _displayed_words(
    leaves: Sequence[str], spaces: Sequence[bool] | None, split_hyphens: bool
) -> list[tuple[str, ...]]:
    """Return the tokens of each run of characters between spaces."""
    tokens = [*map(unescape, leaves)]
    if spaces is None:
        tokens = [_AS_TYPED.get(token, token) for token in tokens]
        spaces = _guess_spaces(tokens, split_hyphens)
    ends = [k for k, space in enumerate(spaces, 1) if space]
    return [tuple(tokens[start:end]) for start, end in pairwise([0, *ends])]


def _guess_spaces(tokens: Sequence[str], split_hyphens: bool) -> list[bool]:
    """Join punctuation and clitics, such as l' and -il, to their neighbours."""
    spaces, in_quotation = [True] * len(tokens), False
    for k, token in enumerate(tokens):
        opens, closes = bool(_OPENS.fullmatch(token)), bool(_CLOSES.fullmatch(token))
        if token in ('"', "'", "«", "»", "“"):
            opens, closes = not in_quotation, in_quotation
        elif token == "-":
            opens = closes = split_hyphens
        if len(token) == 1 and token.translate(STRAIGHT_QUOTES) in "\"'":
            in_quotation = opens
        if closes and k:
            spaces[k - 1] = False
        if opens and k + 1 < len(tokens):
            spaces[k] = False
    return spaces


def _fold(words: Counter[tuple[str, ...]]) -> Displayed:
    displayed: Displayed = Counter()
    for tokens, count in words.items():
        shadow, ends = Shadow("".join(tokens)), set(accumulate(map(len, tokens)))
        typed = shadow.typed_cuts(range(len(shadow.text)))
        cuts = frozenset(k for k, at in enumerate(typed) if k and at in ends)
        displayed[shadow.text, cuts] += count
    return displayed


def _divisible(displayed: Displayed) -> frozenset[str]:
    seen, cut = Counter[str](), Counter[str]()
    for (word, cuts), count in displayed.items():
        for k, (first, second) in enumerate(pairwise(map(kind, word)), 1):
            seen[first + second] += count
            if k in cuts and word[k - 1 : k + 1].isalnum():
                cut[first + second] += count
    return frozenset(pair for pair, n in cut.items() if n > max(1, _RARE_CUT * seen[pair]))


def _uncut_tokens(displayed: Displayed, divisible: frozenset[str]) -> Counter[str]:
    """Count the tokens that could have been cut, but for those that more often were."""
    whole, in_two = Counter[str](), Counter[str]()
    for (word, cuts), count in displayed.items():
        edges = [0, *sorted(cuts), len(word)]
        for start, end in pairwise(edges):
            if end - start <= LONGEST_TOKEN and possible_cuts(word[start:end], divisible):
                whole[plain(word[start:end])] += count
        for start, end in zip(edges, edges[2:], strict=False):
            in_two[plain(word[start:end])] += count
    return Counter({token: count for token, count in whole.items() if count > in_two[token]})


def _token_examples(
    displayed: Displayed, divisible: frozenset[str], tokens: set[str], conventions: Conventions
) -> Iterator[Example]:
    for (word, cuts), count in displayed.items():
        for at, features in token_gaps(word, cuts_by_rule(word, conventions), divisible, tokens):
            yield from [(features, at in cuts)] * count.bit_length()


def _sentence_weights(sentences: list[str], tokens: set[str]) -> dict[str, int]:
    examples, prior = _sentence_examples(sentences, tokens), PRIOR
    lower = sum(sentence[:1].islower() for sentence in sentences)
    if lower < _RARE_LOWER_CASE * sum(sentence[:1].isupper() for sentence in sentences):
        examples = (own for own in examples if BEFORE_LOWER_CASE not in own[0])
        prior = PRIOR | {BEFORE_LOWER_CASE: _VETO}
    # Abbreviations are added afterwards, so that in training they stand for unseen ones.
    return _train(examples, prior) | {word_feature(own): _VETO for own in _abbreviations(sentences)}


def _abbreviations(sentences: list[str]) -> list[str]:
    """Return the words, with their stops, that mostly have one and never end a sentence.

    It does not matter whether the treebank makes the stop a token of its own.
    """
    stopped, bare, final = Counter[str](), Counter[str](), set[str]()
    for sentence in sentences:
        words = plain(sentence).split()
        last = max((k for k, word in enumerate(words) if any(map(str.isalnum, word))), default=0)
        for k, word in enumerate(words):
            if len(word) <= LONGEST_TOKEN and (own := _WORD.fullmatch(word.lstrip(OPENING_MARKS))):
                (stopped if own["stop"] else bare)[own["word"]] += 1
                if k == last:
                    final.add(own["word"])
    return [f"{word}." for word, n in stopped.items() if n > bare[word] and word not in final]


def _sentence_examples(sentences: list[str], tokens: set[str]) -> Iterator[Example]:
    """Judge the stops of each sentence, with the next one after it."""
    for sentence, following in pairwise(sentences):
        text = f"{sentence} {following[:60]}"
        for _, at, features in sentence_gaps(text, set(ends_by_rule(text)), tokens):
            if at <= len(sentence):
                yield features, at == len(sentence)


def _train(examples: Iterable[Example], prior: Mapping[str, int]) -> dict[str, int]:
    """Return the weights of an averaged perceptron with a margin, starting from `prior`."""
    numbers = {name: k for k, name in enumerate(prior)}
    rows = [
        ([numbers.setdefault(name, len(numbers)) for name in features], 1 if cut else -1)
        for features, cut in islice(examples, _MOST_EXAMPLES)
    ]
    weights = [prior.get(name, 0) for name in numbers]
    late = [0] * len(weights)  # each change, times the number of steps that came before it
    chance, steps = random.Random(0), 1
    for _ in range(_EPOCHS):
        chance.shuffle(rows)
        for row, sign in rows:
            if sign * sum(map(weights.__getitem__, row)) < _MARGIN:
                for k in row:
                    weights[k] += sign
                    late[k] += sign * steps
            steps += 1
    means = {name: round(weights[k] - late[k] / steps) for name, k in numbers.items()}
    return {name: weight for name, weight in means.items() if weight}
