"""Known trees as computation graphs: index arrays, built once and joined into batches.

Each prefix of an action sequence is one *state*. It pushes one *item* (a word, an open label or a
composed phrase) on the state below it. Trees of the same sentence share their common prefixes and
their common phrases.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from treewise.nn.levels import Forest, Integers, Schedule, forest, schedule, starts
from treewise.trees.actions import FIRST_NT, REDUCE, SHIFT

# In one sentence's arrays an item is a word's position, the sentence's length + 1 + a phrase's
# number, or ~label. TOP is label 0, and the action FIRST_NT + k opens label k + 1.
_STATE = np.dtype(
    [
        (name, np.int32)
        for name in (
            "below",
            "item",
            "depth",
            "previous",
            "action",
            "step",
            "word",
            "opened",
            "open",
        )
    ]
)
_READ = np.dtype([(name, np.int32) for name in ("previous", "item", "level")])
_PHRASE = np.dtype([(name, np.int32) for name in ("rightward", "leftward", "level")])
_CHOICE = np.dtype([(name, np.int32) for name in ("state", "action")])
_PATH = np.dtype([(name, np.int32) for name in ("choice", "tree")])

START = -1
"""The action that led to the first state."""


def label_of(action: Integers | int) -> Integers | int:
    """Return the label that an NT action opens."""
    return action - FIRST_NT + 1


@dataclass(frozen=True, slots=True)
class Graph:
    """The trees of one sentence, as record arrays."""

    words: int
    trees: int
    states: np.ndarray
    """below, item, depth: the stack. previous, action, step: the history. word: the next word.
    opened: the first word of the innermost open phrase. open: how many are open."""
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


def build_graph(sequences: Sequence[Sequence[int]], words: int) -> Graph:
    """Build the graph of complete action sequences over one sentence of `words` words."""
    phrases = _Phrases(words)
    states = [(-1, ~0, 0, -1, START, 0, 0, 0, 1)]
    choices: dict[tuple[int, int], int] = {}
    leads_to: list[int] = []
    paths = []

    def push(state: int, action: int) -> int:
        _, item, _, _, _, step, word, opened, open_count = states[state]
        below = state
        if action == SHIFT:
            item, word = word, word + 1
        elif action != REDUCE:
            item, opened, open_count = ~int(label_of(action)), word, open_count + 1
        elif open_count == 1:
            return -1
        else:
            children = []
            while item >= 0:
                children.append(item)
                below = states[below][0]
                item = states[below][1]
            item, below = phrases.compose(item, children[::-1]), states[below][0]
            opened, open_count = states[below][7:]
        depth = states[below][2] + 1
        states.append((below, item, depth, state, action, step + 1, word, opened, open_count))
        return len(states) - 1

    for tree, actions in enumerate(sequences):
        state = 0
        for action in actions:
            choice = choices.setdefault((state, action), len(choices))
            if choice == len(leads_to):
                leads_to.append(push(state, action))
            paths.append((choice, tree))
            state = leads_to[choice]
    return Graph(
        words,
        len(sequences),
        np.array(states, dtype=_STATE),
        (np.array(phrases.reads[0], dtype=_READ), np.array(phrases.reads[1], dtype=_READ)),
        np.array(phrases.phrases, dtype=_PHRASE),
        np.array(list(choices), dtype=_CHOICE),
        np.array(paths, dtype=_PATH),
    )


@dataclass(frozen=True, slots=True)
class CompositionPlan:
    """Every composition of a batch, by level. Arrays are in schedule order."""

    forests: list[Forest]
    """The reads of each direction. Level 0 reads each label once."""
    items: list[Integers]
    """[reads] the item that each read takes in."""
    phrases: Schedule
    last_reads: list[Integers]
    """[phrases] 1 + the row of each phrase's last read."""


class Batch:
    """Graphs joined end to end.

    Items are numbered: labels, then every sentence's word slots (its words and one slot after
    them), then phrases in schedule order.
    """

    def __init__(self, graphs: Sequence[Graph], labels: int) -> None:
        self._slots = np.array([graph.words + 1 for graph in graphs])
        self._labels = labels
        trees = np.array([graph.trees for graph in graphs])
        self.trees = int(trees.sum())

        phrases, phrase_owner, self._first_phrase = _join([graph.phrases for graph in graphs])
        levels = int(phrases["level"].max(initial=0)) + 1
        self._phrases = schedule(phrases["level"], levels)
        self.composition = CompositionPlan([], [], self._phrases, [])
        for direction, name in enumerate(("rightward", "leftward")):
            reads, owner, first = _join([graph.reads[direction] for graph in graphs])
            previous = reads["previous"]
            previous = np.where(previous < 0, ~previous, labels + first[owner] + previous)
            plan = forest(
                np.concatenate([np.full(labels, -1), previous]),
                np.concatenate([np.zeros(labels, dtype=int), reads["level"]]),
                levels,
            )
            items = np.concatenate([np.arange(labels), self._items(reads["item"], owner)])
            last = plan.schedule.row[labels + first[phrase_owner] + phrases[name]] + 1
            self.composition.forests.append(plan)
            self.composition.items.append(items[plan.schedule.order])
            self.composition.last_reads.append(last[self._phrases.order])

        states, owner, first = _join([graph.states for graph in graphs])
        self._states, self._first_state = states, first[owner]
        self.stack = forest(self._linked("below"), states["depth"])
        self.items = self._items(states["item"], owner)
        self.last_actions = states["action"]
        self.open = states["open"]
        self.top_is_open = states["item"] < 0
        self.words_remain = states["word"] + 1 < self._slots[owner]
        self.slots = starts(self._slots)[owner] + states["word"]
        self.opening_slots = starts(self._slots)[owner] + states["opened"]

        choices, owner, first_choice = _join([graph.choices for graph in graphs])
        self.choice_states = first[owner] + choices["state"]
        self.choice_actions = choices["action"]
        paths, owner, _ = _join([graph.paths for graph in graphs])
        self.path_choices = first_choice[owner] + paths["choice"]
        self.path_trees = starts(trees)[owner] + paths["tree"]

    def history(self) -> Forest:
        """Return the states as a forest of action prefixes."""
        return forest(self._linked("previous"), self._states["step"])

    def _linked(self, column: str) -> Integers:
        return np.where(self._states[column] < 0, -1, self._first_state + self._states[column])

    def _items(self, local: Integers, owner: Integers) -> Integers:
        items = np.where(local < 0, ~local, self._labels + starts(self._slots)[owner] + local)
        phrase = local - self._slots[owner]
        composed = phrase >= 0
        rows = self._phrases.row[(self._first_phrase[owner] + phrase)[composed]]
        items[composed] = self._labels + self._slots.sum() + rows
        return items


def _join(arrays: list[np.ndarray]) -> tuple[np.ndarray, Integers, Integers]:
    """Return the joined records, the array that each came from, and where each array begins."""
    lengths = np.array([len(array) for array in arrays])
    joined = np.frombuffer(b"".join(array.tobytes() for array in arrays), dtype=arrays[0].dtype)
    return joined, np.repeat(np.arange(len(arrays)), lengths), starts(lengths)
