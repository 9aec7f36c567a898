"""A network's matrices, packed one after another in one array, and their products.

A matrix whose rows are 8-bit integers times a scale, as the bundled ones are, is kept so. It then
takes a quarter of the processor's cache, and is multiplied in integers, twice as many at a time.
Only the other factor is rounded, to 16 bits.
"""

import threading
from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from treewise.backend.jit import subroutine
from treewise.backend.kernels import copy
from treewise.backend.matmul import (
    BLOCK_ROWS,
    TILE_ROWS,
    WIDTH,
    add_tile,
    aligned,
    for_each_count,
    pack,
    padded,
    row_start,
    splat,
)
from treewise.core.arrays import Floats, Integers

FIRST, INPUTS, OUTPUTS, HEIGHT, IN_INTEGERS = range(5)
_HEADER = 2  # each panel begins with a line of biases and a line of scales
_LARGEST_WEIGHT, _LARGEST_CODE, _LARGEST_SUM = 127, 2**15 - 1, 2**31 - 1


class Matrices(NamedTuple):
    """Numbered matrices, as kernels see them."""

    lines: Floats
    """[lines, WIDTH] every panel in turn. A line of integers holds four weights for each output."""
    places: Integers
    """[matrices, 5] the FIRST line, INPUTS, OUTPUTS, HEIGHT of a panel, and if IN_INTEGERS."""


class Packer:
    """Packs matrices of the given shapes, each when it is first needed. Threads may share it."""

    def __init__(self, shapes: list[tuple[int, ...]]) -> None:
        most = sum(padded(outputs) // WIDTH * (_HEADER + inputs) for outputs, inputs in shapes)
        self.matrices = Matrices(aligned(most, WIDTH), np.zeros((len(shapes), 5), np.int64))
        self._used, self._lock = 0, threading.Lock()

    def add(self, number: int, weight: Floats, bias: Floats | None) -> None:
        """Pack the map x -> x @ weight.T + bias."""
        (outputs, inputs), header = weight.shape, np.zeros((len(weight), _HEADER), np.float32)
        header[:, 0] = 0 if bias is None else bias
        header[:, 1] = np.maximum(np.abs(weight).max(axis=1), 1e-20) / _LARGEST_WEIGHT
        steps = weight / header[:, 1:]
        whole = np.rint(steps)
        if in_integers := bool(np.abs(steps - whole).max() < 1e-3):
            fours = np.pad(whole.astype(np.int8), ((0, -outputs % WIDTH), (0, -inputs % 4)))
            pairs = fours.view(np.int16).reshape(-1, WIDTH, fours.shape[1] // 2).transpose(0, 2, 1)
            body = np.ascontiguousarray(pairs).reshape(len(pairs), -1, 2 * WIDTH).view(np.float32)
        else:
            body = pack(weight)
        panels = np.concatenate([pack(header), body], axis=1)
        with self._lock:
            if not self.matrices.places[number, OUTPUTS]:
                first, self._used = self._used, self._used + panels.size // WIDTH
                self.matrices.lines[first : self._used] = panels.reshape(-1, WIDTH)
                self.matrices.places[number] = first, inputs, outputs, panels.shape[1], in_integers


@intrinsic
def _integer_tile(
    _: Any, codes: Any, steps: Any, panel: Any, out: Any, out_rows: Any, column: Any
) -> Any:
    """Set out[out_rows, column : column + WIDTH] from as many rows of `codes` and `steps`."""
    i8, i16, i32 = map(ir.IntType, (8, 16, 32))
    floats, sums = ir.VectorType(ir.FloatType(), WIDTH), ir.VectorType(i32, WIDTH)
    narrow, middle, wide = (ir.VectorType(kind, 2 * WIDTH) for kind in (i8, i16, i32))
    even, odd = (sums([*range(first, 2 * WIDTH, 2)]) for first in (0, 1))

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        codes, steps, panel, out, out_rows = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args[:5], values, strict=False)
        )
        header = builder.bitcast(panel.data, floats.as_pointer())
        body = builder.bitcast(cgutils.gep(builder, header, _HEADER), narrow.as_pointer())
        height = builder.extract_value(panel.shape, 0)
        pairs = builder.mul(builder.sub(height, height.type(_HEADER)), height.type(2))
        for count in for_each_count(builder, out_rows.nitems):
            inputs = [row_start(builder, codes, height.type(k)) for k in range(count)]
            totals = [cgutils.alloca_once_value(builder, sums(None)) for _ in inputs]
            with cgutils.for_range(builder, pairs) as loop:
                weights = builder.load(builder.gep(body, [loop.index]), align=1)
                weights = builder.sext(weights, wide)
                for row, total in zip(inputs, totals, strict=True):
                    # LLVM knows this as the instruction that multiplies pairs and adds each.
                    pair = builder.gep(builder.bitcast(row, i32.as_pointer()), [loop.index])
                    x = builder.bitcast(splat(builder, builder.load(pair, align=2)), middle)
                    terms = builder.mul(builder.sext(x, wide), weights, flags=["nsw"])
                    halves = [builder.shuffle_vector(terms, terms, own) for own in (even, odd)]
                    builder.store(builder.add(builder.load(total), builder.add(*halves)), total)
            bias, scale = (builder.load(cgutils.gep(builder, header, k), align=4) for k in (0, 1))
            for k, total in enumerate(totals):
                step = splat(builder, builder.load(cgutils.gep(builder, steps.data, k)))
                product = builder.fmul(builder.sitofp(builder.load(total), floats), step)
                row = row_start(builder, out, builder.load(cgutils.gep(builder, out_rows.data, k)))
                target = builder.bitcast(builder.gep(row, [values[5]]), floats.as_pointer())
                builder.store(builder.fadd(builder.fmul(product, scale), bias), target, align=4)

    assert all(own.layout == "C" for own in (codes, steps, panel, out, out_rows))
    return numba.void(codes, steps, panel, out, out_rows, numba.int64), emit


class Rounded(NamedTuple):
    """Room for a block of rows as 16-bit integers."""

    codes: Integers
    steps: Floats
    """What a code of 1 stands for in each row."""


def room_for_rounding(inputs: int) -> Rounded:
    codes = np.zeros((BLOCK_ROWS, inputs + -inputs % 32), np.int16)
    return Rounded(codes, np.empty(BLOCK_ROWS, np.float32))


@subroutine
def _round(x: Floats, codes: Integers) -> Any:
    """Fill in the codes of a row, as fine as no sum can overflow with. Return their step."""
    bits, largest = x.view(np.int32), np.int32(0)
    for j in range(len(x)):  # magnitudes are in the order of their bits
        largest = max(largest, np.int32(bits[j] & 0x7FFFFFFF))
    finest = np.float32(min(_LARGEST_CODE, _LARGEST_SUM // (_LARGEST_WEIGHT * len(x))) - 1)
    factor = finest / max(np.int32(largest).view(np.float32), np.float32(1e-20))
    for j in range(len(x)):
        codes[j] = np.int32(np.rint(x[j] * factor))
    return np.float32(1) / factor


@subroutine
def multiply(
    matrices: Matrices,
    number: int,
    x: Floats,
    x_rows: Integers,
    out: Floats,
    out_rows: Integers,
    rounded: Rounded,
) -> None:
    """Set out[out_rows] to a matrix's map of x[x_rows]. Both may have columns to spare.

    A row's result does not depend on the other rows.
    """
    place, (codes, steps) = matrices.places[number], rounded
    for block in range(0, len(x_rows), BLOCK_ROWS):
        count = min(BLOCK_ROWS, len(x_rows) - block)
        for k in range(count if place[IN_INTEGERS] else 0):
            steps[k] = _round(x[x_rows[block + k]][: place[INPUTS]], codes[k])
        line = place[FIRST]
        for column in range(0, place[OUTPUTS], WIDTH):
            panel, line = matrices.lines[line : line + place[HEIGHT]], line + place[HEIGHT]
            for first in range(0, count, TILE_ROWS):
                own = slice(block + first, block + min(first + TILE_ROWS, count))
                if place[IN_INTEGERS]:
                    _integer_tile(codes[first:], steps[first:], panel, out, out_rows[own], column)
                    continue
                for k in range(own.start, own.stop):
                    copy(out[out_rows[k]][column : column + WIDTH], panel[0])
                add_tile(x, x_rows[own], panel[_HEADER:], out, out_rows[own], column)
