"""What each action does to the stack, and when it is legal.

A stack is a linked list of numbered states. Each action makes one new state, which pushes one item
(a word, an open label or a finished phrase) on the state `below` it. No state is ever changed, so
hypotheses share whatever they have in common.

Training runs these functions as they are, and the engine compiles them, so they keep to what numba
accepts. `opens_late` is true of in-order transitions, which open a phrase after its first child.
"""

from typing import Any, NamedTuple

SHIFT, REDUCE, FIRST_NT = 0, 1, 2
"""Action numbers. SHIFT is GEN in a generator; FIRST_NT + k opens the label numbered k."""
START = -1
"""Stands for the action before the first state, in which only TOP is open."""

Numbers = Any
"""An int or a bool, or an array of them with an element for each of several states."""


class State(NamedTuple):
    """The top of a stack."""

    below: Numbers
    """The state beneath it."""
    opener: Numbers
    """The state that pushed the label of the innermost open phrase."""
    base: Numbers
    """The state that is uncovered when REDUCE pops that phrase."""
    open: Numbers
    """How many phrases are open, TOP included."""
    phrase_start: Numbers
    """The first word of the innermost open phrase."""
    item_start: Numbers
    """The first word of the last finished item."""
    unary: Numbers
    """How many one-child phrases are stacked up in the last finished item. In-order only."""
    action: Numbers
    """The action that led here."""


def label_of(action: Numbers) -> Numbers:
    """Return the number of the label that an NT action opens. TOP is label 0."""
    return action - FIRST_NT + 1


def successor(
    opens_late: bool, state: State, base: State, number: int, action: int, word: int, new: int
) -> State:
    """Return the state, numbered `new`, that an action leads to. START pushes TOP.

    `state` has the given `number`, `base` is its base, and `word` is the next word. REDUCE must
    not close TOP. Of the states that it pops, `state.opener` holds the label.
    """
    if action == START:
        return State(number, new, number, 1, word, word, 0, action)
    if action == SHIFT:
        phrase = state.opener, state.base, state.open, state.phrase_start
        return State(number, *phrase, word, 0, action)
    if action == REDUCE:
        phrase = base.opener, base.base, base.open, base.phrase_start
        unary = state.unary + 1 if state.action >= FIRST_NT else 0
        return State(state.base, *phrase, state.phrase_start, unary, action)
    beneath, start = (state.below, state.item_start) if opens_late else (number, word)
    phrase = new, beneath, state.open + 1, start
    return State(number, *phrase, state.item_start, state.unary, action)


def legal_kinds(
    limits: tuple[bool, int, int], state: State, may_go_on: Numbers, may_end: Numbers
) -> tuple[Numbers, Numbers, Numbers]:
    """Return whether SHIFT, REDUCE and NT are legal, in one state or in many.

    `limits` is (opens_late, max_open, max_unary). A parser may go on while words remain, and may
    end when none do. A generator may always do both: it must not know the sentence's length.
    """
    opens_late, max_open, max_unary = limits
    finished_item = (state.action == SHIFT) | (state.action == REDUCE)
    may_reduce, may_open = finished_item, may_go_on
    if opens_late:
        # REDUCE straight after NT makes a one-child phrase, and with no words left it must follow.
        chain_may_grow = state.unary < max_unary
        may_reduce = finished_item | ((state.open > 1) & chain_may_grow)
        may_open = finished_item & (chain_may_grow | may_go_on)
    return may_go_on, may_reduce & ((state.open > 1) | may_end), may_open & (state.open < max_open)
