"""The LSTM cell as loops that numba compiles, and one layer of it over a forest.

Each loop reads its rows where they lie and passes over them once, where torch makes a dozen passes.
Row numbers are not checked. `treewise.backend.cell` has the equations.
"""

from functools import partial
from typing import Any

import numpy as np
from numba import float32, int32, uint32
from numba.extending import intrinsic

from treewise.backend.jit import kernel, subroutine
from treewise.backend.matmul import add_product
from treewise.core.arrays import Floats, Integers

_ONE, _TWO = np.float32(1), np.float32(2)
_LOG_2, _PER_LOG_2 = np.float32(np.log(2)), np.float32(1 / np.log(2))
_TAYLOR = tuple(np.float32(1 / factorial) for factorial in (720, 120, 24, 6, 2, 1, 1))


@intrinsic
def _as_float(_: Any, bits: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.bitcast(values[0], context.get_value_type(float32))

    return float32(uint32), emit


@intrinsic
def _larger(_: Any, first: Any, second: Any) -> Any:
    """max(), in the form that LLVM vectorises."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        greater = builder.fcmp_ordered(">", *values, flags=["nnan", "nsz"])
        return builder.select(greater, *values, flags=["nnan", "nsz"])

    return float32(float32, float32), emit


@subroutine
def exp(x: Any) -> Any:
    """Return e^x for x clamped to [-80, 80], as 2^k e^r for a small r, so that loops vectorise."""
    x = min(max(x, float32(-80)), float32(80))
    whole = np.rint(x * _PER_LOG_2)
    rest, power = x - whole * _LOG_2, float32(0)
    for coefficient in _TAYLOR:
        power = power * rest + coefficient
    return power * _as_float(uint32(int32(whole) + 127 << 23))


@subroutine
def _sigmoid(x: Any) -> Any:
    return _ONE / (_ONE + exp(-x))


@subroutine
def tanh(x: Any) -> Any:
    return _TWO / (_ONE + exp(-_TWO * x)) - _ONE


@partial(subroutine, in_any_order=True)
def log_sum(values: Floats) -> Any:
    """Return log(sum(exp(values)))."""
    largest, total = float32(-np.inf), float32(0)
    for j in range(len(values)):
        largest = _larger(largest, values[j])
    for j in range(len(values)):
        total += exp(values[j] - largest)
    return largest + np.log(total)


@subroutine
def add(row: Floats, values: Floats) -> None:
    """Add to a row as many of `values` as it has room for."""
    for j in range(len(row)):
        row[j] += values[j]


@subroutine
def copy(row: Floats, values: Floats) -> None:
    """Fill a row with as many of `values` as it has room for."""
    for j in range(len(row)):
        row[j] = values[j]


@subroutine
def fill(row: Floats, value: float) -> None:
    for j in range(len(row)):
        row[j] = value


@subroutine
def cell_forward(x: Floats, u: Floats, before: Floats, z: Floats, h: Floats, c: Floats) -> None:
    """From W x + b, U h' and c', compute the gates' values z, and h and c."""
    dim = len(h)
    for j in range(3 * dim):
        z[j] = _sigmoid(x[j] + u[j])
    x, u, forget, output, candidate = (
        x[3 * dim :],
        u[3 * dim :],
        z[dim:],
        z[2 * dim :],
        z[3 * dim :],
    )
    for j in range(dim):
        candidate[j] = tanh(x[j] + u[j])
    for j in range(dim):
        c[j] = forget[j] * before[j] + z[j] * candidate[j]
    for j in range(dim):
        h[j] = output[j] * tanh(c[j])


@subroutine
def _cell_backward(z: Floats, before: Floats, c: Floats, d_h: Floats, d_c: Floats) -> None:
    """Turn the gates' values into the gradient of their inputs, and that of c into that of c'."""
    dim = len(c)
    forget, output, candidate = z[dim:], z[2 * dim :], z[3 * dim :]
    for j in range(dim):
        squashed, passed = tanh(c[j]), d_h[j] * output[j]
        d_c[j] += passed * (_ONE - squashed * squashed)
        output[j] = passed * squashed * (_ONE - output[j])
    for j in range(dim):
        passed, value = d_c[j] * z[j], candidate[j]
        z[j] = passed * value * (_ONE - z[j])
        candidate[j] = passed * (_ONE - value * value)
    for j in range(dim):
        d_c[j] *= forget[j]
        forget[j] = d_c[j] * before[j] * (_ONE - forget[j])


@kernel
def run_levels(
    bounds: Integers,
    parents: Integers,
    reads: Integers,
    branching: Integers,
    place: Integers,
    inputs: Floats,
    panels: Floats,
    hidden: Floats,
    cells: Floats,
    products: Floats,
    gates: Floats,
) -> None:
    """Compute the states of some levels. `CompiledTape` says what the arguments hold."""
    places = np.arange(len(branching))
    for level in range(len(bounds) - 1):
        start, end = bounds[level], bounds[level + 1]
        for k in range(start, end):
            parent, z = parents[k], gates[k % len(gates)]
            u = products[place[parent]]
            cell_forward(inputs[reads[k]], u, cells[parent], z, hidden[k + 1], cells[k + 1])
        first, last = place[start + 1], place[end + 1]
        for k in range(first, last):
            fill(products[k], 0.0)
        add_product(hidden, branching[first:last], panels, products, places[first:last])


@kernel
def reverse_levels(
    bounds: Integers,
    parents: Integers,
    reads: Integers,
    branching: Integers,
    place: Integers,
    d_inputs: Floats,
    panels: Floats,
    d_hidden: Floats,
    d_cells: Floats,
    d_products: Floats,
    gates: Floats,
    cells: Floats,
) -> None:
    """Pass the gradients of some levels to their inputs and parents, the last level first."""
    places = np.arange(len(branching))
    for level in range(len(bounds) - 2, -1, -1):
        start, end = bounds[level], bounds[level + 1]
        first, last = place[start + 1], place[end + 1]
        add_product(d_products, places[first:last], panels, d_hidden, branching[first:last])
        for k in range(start, end):
            parent, z = parents[k], gates[k]
            _cell_backward(z, cells[parent], cells[k + 1], d_hidden[k + 1], d_cells[k + 1])
            add(d_cells[parent], d_cells[k + 1])
            add(d_inputs[reads[k]], z)
            add(d_products[place[parent]][: len(z)], z)
