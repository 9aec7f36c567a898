"""Running a computation over sentences in batches of like length."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from treewise.backend.threads import parallel_map

Result = TypeVar("Result")


def in_batches(
    sizes: Sequence[int],
    budget: int,
    compute: Callable[[list[int]], Sequence[Result]],
    workers: int = 1,
    padded: bool = False,
) -> list[Result]:
    """Return `compute`'s result for every item, in the items' order.

    `compute` gets the numbers of items of like size, whose sizes total at most `budget` unless
    one alone exceeds it. Up to `workers` batches are computed at once, if there is enough to do.
    If `padded`, every item counts as much as the largest in its batch.
    """
    total = sum(sizes)
    if workers > 1 and total > budget // 4:  # equal batches, so that all finish together
        budget = total // (workers * -(-total // (budget * workers))) + max(sizes)
    batches: list[list[int]] = []
    room = 0
    for number in sorted(range(len(sizes)), key=lambda number: -sizes[number]):
        if not batches or sizes[batches[-1][0] if padded else number] > room:
            batches.append([])
            room = budget
        batches[-1].append(number)
        room -= sizes[batches[-1][0] if padded else number]
    results: dict[int, Result] = {}
    for batch, own in zip(batches, parallel_map(compute, batches, workers), strict=True):
        results.update(zip(batch, own, strict=True))
    return [results[number] for number in range(len(sizes))]
