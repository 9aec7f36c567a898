"""A tensor that grows by rows."""

from torch import Tensor

from treewise.backend.tensors import take
from treewise.core.arrays import Integers


class GrowingTensor:
    """The first `size` rows of `data` are in use. `data` is replaced when it is outgrown."""

    def __init__(self, first: Tensor) -> None:
        self.data, self.size = first, len(first)

    def extend(self, count: int) -> Tensor:
        """Return `count` more rows, to be filled."""
        start, self.size = self.size, self.size + count
        if self.size > len(self.data):
            larger = self.data.new_empty((2 * self.size, *self.data.shape[1:]))
            larger[:start] = self.data[:start]
            self.data = larger
        return self.data[start : self.size]

    def append(self, rows: Tensor) -> None:
        self.extend(len(rows)).copy_(rows)

    def keep(self, rows: Integers, start: int = 0) -> None:
        """Keep the first `start` rows, and `rows` after them."""
        self.size = start + len(rows)
        self.data[start : self.size] = take(self.data, rows)
