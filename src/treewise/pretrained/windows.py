"""The windows in which a transformer reads a long text."""

from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Windows:
    """Windows of `size` pieces that overlap by half.

    They are placed from the text's beginning, so later pieces change nothing. Row k of a text or a
    window is what is expected after its first k pieces.
    """

    size: int

    def predicting(self, row: int) -> tuple[int, int]:
        """Return the start of the window that gives a text's row, and its own first row to give."""
        stride = max(1, self.size // 2)
        start = max(0, -((self.size - row) // stride)) * stride
        return start, self.size - stride + 1 if start else 0

    def covering(self, first: int, last: int) -> Iterator[tuple[int, int, int]]:
        """Yield the start of each window that gives rows `first` to `last`, and their span."""
        while first <= last:
            start = self.predicting(first)[0]
            end = min(last, start + self.size) + 1
            yield start, first, end
            first = end
