"""The arrays that the engine's kernels work on: a network, some sentences, and what is computed."""

from typing import NamedTuple

from treewise.core.arrays import Floats, Integers
from treewise.engine.matrices import Matrices, Rounded
from treewise.transitions.rules import State

PHRASE, STATE, ACTIONS, CLASSES, UNOPENED, UNOPENED_OUTPUT, AHEAD, AHEAD_OUTPUT, LSTMS = range(9)
"""The numbers of matrices. From LSTMS come W and U of each layer, and then each class's words."""
COMPOSING_LAYERS = 2
"""LSTM layers are numbered: rightward, leftward, those of the stack, those of the history."""

BELOW, OPENER, BASE, OPEN, PHRASE_START, ACTION = map(
    State._fields.index, ("below", "opener", "base", "open", "phrase_start", "action")
)
PREVIOUS, ITEM, NODES = (len(State._fields) + k for k in range(3))
"""The columns of a state. After the fields of `State` come the state before the last action, the
row of the item that it pushes, and the row of its vector in each layer of the stack and history."""
EMPTY = 0
"""The state beneath TOP."""

STATES, ROWS, PRODUCTS = range(3)
NEVER = -(2**40)
"""Stands for the number of a product that has not been computed."""


class Network(NamedTuple):
    """An RNNG, packed."""

    matrices: Matrices
    limits: tuple[bool, int, int]
    """Of its transition system; see `legal_kinds`."""
    depth: int
    """The layers in the stack's LSTM, and in the history's if there is one."""
    first_class: int
    """The number of the matrix of the first class's words."""
    class_tags: Integers
    """[classes] equal for classes of one tag."""
    action_offsets: Floats
    """[actions, hidden] what each action adds in the look-ahead head. Empty if there is none."""


class Slots(NamedTuple):
    """Sentences end to end, with a slot for each word and one more after each sentence.

    An array that a network has no use for is empty.
    """

    context: Floats
    """[slots, state] added to u when this word is next."""
    opening: Floats
    """[slots, state] added to u when the innermost open phrase began at this word."""
    classes: Integers
    """[slots] the class of a generator's word."""
    members: Integers
    """[slots] its place in that class."""
    within: Floats
    """[slots] with a backbone, log p(word | class), in place of `members`."""
    class_offsets: Floats
    """[slots, classes] with a backbone, added to the classes' logits."""


class Tables(NamedTuple):
    """What has been computed."""

    states: Integers
    """[states, columns]"""
    vectors: Floats
    """[rows, hidden] labels, words, actions and zeros; then phrases and the states of LSTMs."""
    cells: Floats
    product_numbers: Integers
    """[rows, 2 * layers] where each product of a row stands among all that have been computed."""
    products: Floats
    """The ring. A product lies at its number modulo the length, which is a power of two."""
    known: Integers
    """[a power of two, 2] a key and its row. A key replaces any other that has the same hash."""
    counts: Integers
    """How many STATES and ROWS are in use, and how many PRODUCTS have been computed."""
    first_word: int
    first_action: int
    zeros: int
    """Rows of `vectors`."""
    lists: Integers
    """[lists, batch] scratch space. A subroutine takes at most a batch of states at once."""
    counting: Integers
    """[batch] 0, 1, 2 and so on."""
    floats: Floats
    """[2, batch, widest] more scratch space."""
    rounded: Rounded
