"""A matrix product that compiled loops can call, on rows that lie anywhere in larger tables.

A search multiplies a few rows at a time by the same weights. A library call would cost more than
that arithmetic, so the weights are *packed* once into panels of `WIDTH` outputs, and the product is
summed a *tile* at a time: up to six rows by one panel, held in the processor's vector registers.
Each row's sum is taken in the same order, so it does not depend on the other rows.
"""

from collections.abc import Iterator
from typing import Any

import numba
import numpy as np
from llvmlite import binding, ir
from numba.core import cgutils
from numba.extending import intrinsic

from treewise.backend.jit import kernel, subroutine
from treewise.core.arrays import Floats, Integers

_FEATURES = numba.config.CPU_FEATURES  # as numba chooses them, since they name its cached code
if _FEATURES is None:
    _FEATURES = binding.get_host_cpu_features().flatten()
WIDTH = 64 if "+avx512f" in _FEATURES else 16
"""So that a tile fills three quarters of the registers, with AVX-512, AVX2 or NEON."""
TILE_ROWS = 6
BLOCK_ROWS = 16 * TILE_ROWS  # these stay in the cache while every panel passes over them
_ALIGNMENT = 64  # bytes


def padded(outputs: int) -> int:
    """Return how many columns a product writes: a whole number of panels."""
    return outputs + -outputs % WIDTH


def aligned(*shape: int) -> Floats:
    """Return an unfilled float32 array that begins at a cache line."""
    size = int(np.prod(shape))
    room = np.empty(size + _ALIGNMENT // 4, np.float32)
    start = -room.ctypes.data % _ALIGNMENT // 4
    return room[start : start + size].reshape(shape)


def pack(weight: Floats) -> Floats:
    """Lay [outputs, inputs] out as [panels, inputs, WIDTH], with zeros for the spare outputs."""
    outputs, inputs = weight.shape
    whole, panels = outputs // WIDTH, aligned(padded(outputs) // WIDTH, inputs, WIDTH)
    panels[:whole] = weight[: whole * WIDTH].reshape(whole, WIDTH, inputs).transpose(0, 2, 1)
    panels[whole:] = 0
    panels[whole:, :, : outputs % WIDTH] = weight[whole * WIDTH :].T
    return panels


def splat(builder: Any, value: Any) -> Any:
    """Write the LLVM code that repeats a value `WIDTH` times."""
    lane = ir.IntType(32)
    first = builder.insert_element(ir.VectorType(value.type, WIDTH)(None), value, lane(0))
    return builder.shuffle_vector(first, first, ir.VectorType(lane, WIDTH)(None))


def row_start(builder: Any, table: Any, row: Any) -> Any:
    return builder.gep(table.data, [builder.mul(row, builder.extract_value(table.shape, 1))])


def for_each_count(builder: Any, rows: Any) -> Iterator[int]:
    """Yield each number of rows that a tile can have. The code written meanwhile runs for it."""
    done = builder.append_basic_block()
    switch = builder.switch(rows, done)
    for count in range(1, TILE_ROWS + 1):
        switch.add_case(count, case := builder.append_basic_block())
        builder.position_at_end(case)
        yield count
        builder.branch(done)
    builder.position_at_end(done)


@intrinsic
def add_tile(_: Any, x: Any, x_rows: Any, panel: Any, out: Any, out_rows: Any, column: Any) -> Any:
    """Add x[x_rows] @ panel to out[out_rows, column : column + WIDTH], for up to six rows."""
    vector = ir.VectorType(ir.FloatType(), WIDTH).as_pointer()

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        x, x_rows, panel, out, out_rows = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args[:5], values, strict=False)
        )

        def starts(table: Any, rows: Any, count: int) -> list[Any]:
            numbers = (builder.load(cgutils.gep(builder, rows.data, k)) for k in range(count))
            return [row_start(builder, table, number) for number in numbers]

        lines = builder.bitcast(panel.data, vector)
        for count in for_each_count(builder, x_rows.nitems):
            inputs, outputs = starts(x, x_rows, count), starts(out, out_rows, count)
            outputs = [builder.bitcast(builder.gep(own, [values[5]]), vector) for own in outputs]
            sums = [cgutils.alloca_once_value(builder, builder.load(o, align=4)) for o in outputs]
            with cgutils.for_range(builder, builder.extract_value(panel.shape, 0)) as loop:
                weights = builder.load(builder.gep(lines, [loop.index]), align=4)
                for row, total in zip(inputs, sums, strict=True):
                    value = splat(builder, builder.load(builder.gep(row, [loop.index])))
                    term = builder.fmul(value, weights, flags=["contract"])
                    term = builder.fadd(builder.load(total), term, flags=["contract"])
                    builder.store(term, total)
            for own, total in zip(outputs, sums, strict=True):
                builder.store(builder.load(total), own, align=4)

    assert all(own.layout == "C" for own in (x, x_rows, panel, out, out_rows))
    return numba.void(x, x_rows, panel, out, out_rows, numba.int64), emit


@subroutine
def add_product(x: Floats, x_rows: Integers, panels: Floats, out: Floats, rows: Integers) -> None:
    """Add x[x_rows] @ weight.T to out[rows], whose rows must differ and have `padded` columns."""
    for block in range(0, len(x_rows), BLOCK_ROWS):
        end = min(block + BLOCK_ROWS, len(x_rows))
        for panel in range(len(panels)):
            for first in range(block, end, TILE_ROWS):
                last = min(first + TILE_ROWS, end)
                add_tile(x, x_rows[first:last], panels[panel], out, rows[first:last], panel * WIDTH)


@kernel
def _add_every_product(x: Floats, rows: Integers, panels: Floats, out: Floats) -> None:
    add_product(x, rows, panels, out, rows)


class Affine:
    """The map x -> x @ weight.T + bias, packed."""

    def __init__(self, weight: Floats, bias: Floats | None = None) -> None:
        self.panels, self.bias = pack(weight), np.zeros(padded(len(weight)), np.float32)
        if bias is not None:
            self.bias[: len(bias)] = bias

    def __call__(self, x: Floats) -> Floats:
        """Map contiguous [rows, inputs] to [rows, `padded` outputs]."""
        out = np.empty((len(x), len(self.bias)), np.float32)
        out[:] = self.bias
        _add_every_product(x, np.arange(len(x)), self.panels, out)
        return out
