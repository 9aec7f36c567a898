"""An RNNG's weights as the engine takes them."""

from collections.abc import Mapping, Sequence

import numpy as np

from treewise.backend.matmul import padded
from treewise.core.arrays import Floats, Integers
from treewise.engine.matrices import OUTPUTS, Packer
from treewise.engine.tables import LSTMS, Network

Map = tuple[Floats, Floats | None]
"""A weight, [outputs, inputs], and any bias."""


class Weights:
    """Packs a network's matrices. That of a class of words is packed when it is first needed.

    Args:
        heads: The matrices below LSTMS that it has, by number.
        lstms: W and U of each layer in turn.
        classes: For each class of a generator's own words, their matrix.
        labels: [labels, hidden] their vectors.
        actions: [1 + actions, hidden] what the history reads, if there is one.

    `Network` describes the others.
    """

    def __init__(
        self,
        *,
        heads: Mapping[int, Map],
        lstms: Sequence[Map],
        classes: Sequence[Map],
        labels: Floats,
        actions: Floats,
        limits: tuple[bool, int, int],
        depth: int,
        class_tags: Integers,
        action_offsets: Floats,
    ) -> None:
        self.labels, self.actions, self.layers = labels, actions, len(lstms) // 2
        self.class_sizes = np.array([len(weight) for weight, _ in classes], dtype=np.int64)
        first_class = LSTMS + len(lstms)
        self._maps = {**heads, **dict(enumerate([*lstms, *classes], LSTMS))}
        shapes = {number: weight.shape for number, (weight, _) in self._maps.items()}
        self.widest = padded(max(map(max, shapes.values())))
        self._packer = Packer([shapes.get(k, (0, 0)) for k in range(max(shapes) + 1)])
        self.network = Network(
            self._packer.matrices, limits, depth, first_class, class_tags, action_offsets
        )
        self.need(np.array([number for number in self._maps if number < first_class]))

    def outputs(self, number: int) -> int:
        return len(self._maps[number][0])

    def need(self, numbers: Integers) -> None:
        """Pack any of these matrices that is not packed yet."""
        for number in set(numbers[self.network.matrices.places[numbers, OUTPUTS] == 0].tolist()):
            self._packer.add(number, *self._maps[number])
