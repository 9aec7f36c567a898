"""The compiled twin of `WordScorer`, which scores a round of a search in one call."""

from typing import NamedTuple

import numpy as np
from torch import Tensor

from treewise.backend.derived import derived
from treewise.backend.jit import kernel, subroutine
from treewise.backend.kernels import exp
from treewise.backend.matmul import WIDTH, Affine, aligned, padded, set_product
from treewise.core.arrays import Booleans, Floats, Integers
from treewise.lexicon.vocabulary import Vocabulary
from treewise.lexicon.words import ClassSoftmax, tags_of_classes


class _Classes(NamedTuple):
    """A `ClassSoftmax`, packed. Each class's members are packed when a word first needs them."""

    class_of: Integers
    first: Integers
    sizes: Integers
    tags: Integers
    panels: Floats
    bias: Floats
    member_panels: Floats
    member_bias: Floats
    packed: Booleans


class CompiledWordScorer:
    """A `WordScorer` for float32 on the CPU."""

    def __init__(self, softmax: ClassSoftmax, vectors: Tensor, vocabulary: Vocabulary) -> None:
        self._vectors, self._bias = vectors.detach().numpy(), softmax.bias.detach().numpy()

        def lay_out() -> _Classes:
            sizes = np.array(vocabulary.class_sizes)
            between = Affine(*(own.detach().numpy() for own in softmax.classes.parameters()))
            columns = padded(sizes.max())
            return _Classes(
                *(softmax.class_of, softmax.first, sizes, tags_of_classes(softmax, vocabulary)),
                *(between.panels, between.bias),
                aligned(len(sizes), columns // WIDTH, vectors.shape[1], WIDTH),
                aligned(len(sizes), columns),
                np.zeros(len(sizes), dtype=bool),
            )

        self._classes = derived(_Classes, [*softmax.parameters(), vectors], lay_out)

    def __call__(self, states: Tensor, rows: Integers, words: Integers) -> tuple[Floats, Floats]:
        u, out = np.ascontiguousarray(states.numpy()), np.empty((2, len(words)), np.float32)
        rows, words = (np.ascontiguousarray(own, np.int64) for own in (rows, words))
        while (missing := _score_words(self._classes, u, rows, words, out)) >= 0:
            self._pack(missing)
        return out[0], out[1]

    def _pack(self, number: int) -> None:
        classes = self._classes
        entries = slice(classes.first[number], classes.first[number] + classes.sizes[number])
        members = Affine(self._vectors[entries], self._bias[entries])
        classes.member_panels[number, : len(members.panels)] = members.panels
        classes.member_bias[number, : len(members.bias)] = members.bias
        classes.packed[number] = True


@subroutine
def _log_sum(values: Floats, spare: Floats) -> np.float32:
    largest, total = values[0], np.float32(0)
    for j in range(len(values)):
        largest = max(largest, values[j])
    for j in range(len(values)):  # apart from the sum, so that it is vectorised
        spare[j] = exp(values[j] - largest)
    for j in range(len(values)):
        total += spare[j]
    result: np.float32 = largest + np.log(total)
    return result


@kernel
def _score_words(
    classes: _Classes, states: Floats, rows: Integers, words: Integers, out: Floats
) -> int:
    """Fill in `out` and return -1; or do nothing, and return a class that must first be packed."""
    count, lists = len(words), np.empty((2, len(words)), np.int64)
    numbers, own = lists[0], lists[1]
    for k in range(count):
        numbers[k], own[k] = classes.class_of[words[k]], k
        if not classes.packed[numbers[k]]:
            return int(numbers[k])
    between = np.empty((count, len(classes.bias)), np.float32)
    within = np.empty((count, classes.member_bias.shape[1]), np.float32)
    scratch = np.empty((2, between.shape[1] + within.shape[1]), np.float32)
    of_tag, spare = scratch[0], scratch[1]
    set_product(states, rows, classes.panels, classes.bias, between, own)
    start = 0
    while start < count:  # a run of rows with one class
        number, end = numbers[start], start + 1
        while end < count and numbers[end] == number:
            end += 1
        size = classes.sizes[number]
        panels = classes.member_panels[number][: -(-size // WIDTH)]
        bias = classes.member_bias[number][: len(panels) * WIDTH]
        set_product(states, rows[start:end], panels, bias, within, own[start:end])
        for k in range(start, end):
            logits, alike = between[k][: len(classes.tags)], 0
            for j in range(len(logits)):
                if classes.tags[j] == classes.tags[number]:
                    of_tag[alike] = logits[j]
                    alike += 1
            member = within[k, words[k] - classes.first[number]]
            score = logits[number] + member - _log_sum(within[k][:size], spare)
            out[0, k] = score - _log_sum(logits, spare)
            out[1, k] = score - _log_sum(of_tag[:alike], spare)
        start = end
    return -1
