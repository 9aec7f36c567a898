"""Running a computation over sentences in batches of like length."""

from collections.abc import Callable, Sequence
from typing import TypeVar

Result = TypeVar("Result")


def in_batches(
    sizes: Sequence[int], budget: int, compute: Callable[[list[int]], Sequence[Result]]
) -> list[Result]:
    """Return `compute`'s result for every item, in the items' order.

    `compute` gets the numbers of items of like size, whose sizes total at most `budget` unless
    one alone exceeds it.
    """
    batches: list[list[int]] = []
    room = 0
    for number in sorted(range(len(sizes)), key=lambda number: -sizes[number]):
        if not batches or sizes[number] > room:
            batches.append([])
            room = budget
        batches[-1].append(number)
        room -= sizes[number]
    results: dict[int, Result] = {}
    for batch in batches:
        results.update(zip(batch, compute(batch), strict=True))
    return [results[number] for number in range(len(sizes))]
