"""The graphs of several sentences, joined and scheduled for one pass of the network."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from treewise.core.arrays import Integers, starts
from treewise.layers.levels import Forest, Schedule, forest, schedule
from treewise.rnng.graph import Graph
from treewise.transitions.rules import State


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
        self.state = State(*(states[name] for name in State._fields))
        self.steps = states["step"]
        self.words_remain = states["word"] + 1 < self._slots[owner]
        self.slots = starts(self._slots)[owner] + states["word"]
        self.opening_slots = starts(self._slots)[owner] + states["phrase_start"]

        choices, owner, first_choice = _join([graph.choices for graph in graphs])
        self.choice_states = first[owner] + choices["state"]
        self.choice_actions = choices["action"]
        paths, owner, _ = _join([graph.paths for graph in graphs])
        self.path_choices = first_choice[owner] + paths["choice"]
        self.path_trees = starts(trees)[owner] + paths["tree"]

    def history(self) -> Forest:
        """Return the states as a forest of action prefixes."""
        return forest(self._linked("previous"), self.steps)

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
