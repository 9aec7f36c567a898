"""Known trees as computation graphs: index arrays, built once for each sentence.

Each prefix of an action sequence is one *state*, which pushes one *item* on the state below it. The
trees of a sentence share their common prefixes and their common phrases. Top-down, the tree
(NP the dog) has these states:

    state  action  pushes       below
    0              TOP
    1      NT(NP)  NP           0
    2      SHIFT   the          1
    3      SHIFT   dog          2
    4      REDUCE  (NP the dog) 0

A *choice* is a state with the action taken in it, and a tree's probability is the product of its
choices'. Here they are (0, NT(NP)), (1, SHIFT), (2, SHIFT), (3, REDUCE) and (4, REDUCE). The last
closes TOP, and so leads to no state.

Within one sentence, an item is numbered in one of three ways: a word by its position; a phrase by
the sentence's length + 1 + its place among the phrases; and label k by ~k, which is negative.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from treewise.transitions.base import TransitionSystem
from treewise.transitions.rules import REDUCE, SHIFT, START, State, label_of, successor


def _record(*names: str) -> np.dtype[np.void]:
    return np.dtype([(name, np.int32) for name in names])


def _records(rows: Iterable[Iterable[int]], dtype: np.dtype[np.void]) -> np.ndarray:
    """Return rows as a record array, several times as fast as `np.array` would."""
    return np.fromiter(chain.from_iterable(rows), np.int32).view(dtype)


_STATE = _record(*State._fields, "item", "depth", "previous", "step", "word")
_READ = _record("previous", "item", "level")
_PHRASE = _record("rightward", "leftward", "level")
_CHOICE = _record("state", "action")
_PATH = _record("choice", "tree")
_NO_STATE = -1


@dataclass(frozen=True, slots=True)
class Graph:
    """The trees of one sentence, as record arrays."""

    words: int
    trees: int
    states: np.ndarray
    """The fields of `State`; the `item` pushed and the `depth` of the stack; the `previous` state
    and how many actions (`step`) led here; and the next `word`."""
    reads: tuple[np.ndarray, np.ndarray]
    """Steps of the rightward and leftward composition LSTMs; `previous` is a read or ~label."""
    phrases: np.ndarray
    """The last read in each direction, and the level at which both are done."""
    choices: np.ndarray
    """The distinct (state, action) pairs."""
    paths: np.ndarray
    """Which choices each tree makes."""


class _Phrases:
    """Collects composition steps, each at the earliest level that its inputs allow."""

    def __init__(self, words: int) -> None:
        self.reads: tuple[list[tuple[int, int, int]], ...] = ([], [])
        self.phrases: list[tuple[int, int, int]] = []
        self._ready = [1] * (words + 1)  # the first level that may read each item
        self._items: dict[tuple[int, ...], int] = {}

    def compose(self, label_item: int, children: list[int]) -> int:
        key = (label_item, *children)
        if key not in self._items:
            level = 0
            for reads, ordered in zip(self.reads, (children, children[::-1]), strict=True):
                previous, at = label_item, 0
                for child in ordered:
                    at = max(at + 1, self._ready[child])
                    reads.append((previous, child, at))
                    previous = len(reads) - 1
                level = max(level, at)
            self.phrases.append((len(self.reads[0]) - 1, len(self.reads[1]) - 1, level))
            self._items[key] = len(self._ready)
            self._ready.append(level + 1)
        return self._items[key]


class _GraphBuilder:
    """Follows action sequences, adding a state wherever one leaves the prefixes seen so far."""

    def __init__(self, system: TransitionSystem, words: int) -> None:
        self._system, self._words, self._phrases = system, words, _Phrases(words)
        nothing: Any = None
        self._states = [successor(system.opens_late, nothing, nothing, _NO_STATE, START, 0, 0)]
        self._rest = [(~0, 0, _NO_STATE, 0, 0)]  # each state's item, depth, previous, step, word
        self._choices: dict[tuple[int, int], int] = {}
        self._leads_to: list[int] = []  # the state after each choice
        self._paths: list[int] = []  # the choices of each tree in turn
        self._lengths: list[int] = []

    def add_tree(self, actions: Sequence[int]) -> None:
        number, choices, leads_to, paths = 0, self._choices, self._leads_to, self._paths
        for action in actions:
            choice = choices.get((number, action))
            if choice is None:
                choice = choices[number, action] = len(leads_to)
                leads_to.append(self._add_state(number, action))
            paths.append(choice)
            number = leads_to[choice]
        self._lengths.append(len(actions))

    def _add_state(self, number: int, action: int) -> int:
        """Add the state that an action leads to, and return its number."""
        state, new_number = self._states[number], len(self._states)
        _, _, _, step, word = self._rest[number]
        if action == REDUCE and state.open == 1:
            return _NO_STATE
        late, base = self._system.opens_late, self._states[state.base]
        new = successor(late, state, base, number, action, word, new_number)
        if action == SHIFT:
            item, word = word, word + 1
        elif action == REDUCE:
            item = self._compose(number, state.opener, new.below)
        else:
            item = ~label_of(action)
        self._states.append(new)
        self._rest.append((item, self._rest[new.below][1] + 1, number, step + 1, word))
        return new_number

    def _compose(self, number: int, opener: int, uncovered: int) -> int:
        """Return the phrase made of the items popped, from state `number` down to `uncovered`."""
        children = []
        while number != uncovered:
            if number != opener:
                children.append(self._rest[number][0])
            number = self._states[number].below
        return self._phrases.compose(self._rest[opener][0], children[::-1])

    def build(self) -> Graph:
        rightward, leftward = (_records(reads, _READ) for reads in self._phrases.reads)
        paths = np.empty(len(self._paths), _PATH)
        paths["choice"] = self._paths
        paths["tree"] = np.repeat(np.arange(len(self._lengths)), self._lengths)
        return Graph(
            self._words,
            len(self._lengths),
            _records(chain.from_iterable(zip(self._states, self._rest, strict=True)), _STATE),
            (rightward, leftward),
            _records(self._phrases.phrases, _PHRASE),
            _records(self._choices, _CHOICE),
            paths,
        )


def build_graph(system: TransitionSystem, sequences: Sequence[Sequence[int]], words: int) -> Graph:
    """Build the graph of complete action sequences over one sentence of `words` words."""
    builder = _GraphBuilder(system, words)
    for actions in sequences:
        builder.add_tree(actions)
    return builder.build()
