"""Activations compiled into one loop each. Import this late: LLVM is slow to load.

NumPy makes a pass over the block for each step of an activation, and without AVX-512 its tanh and
exp are slow. Running an activation on a ``_Vector`` records its steps instead of taking them.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from llvmlite import ir

from ulmus._elm.hidden.activations import KINDS
from ulmus._elm.hidden.machine_code import FLOAT, INDEX, INT32, Code, processor_features
from ulmus._types import Floats

FUSED_KINDS = ("sigmoid", "tanh", "gaussian", "laplace", "triangular")

_LANES = 32
_FLOATS, _INTS = ir.VectorType(FLOAT, _LANES), ir.VectorType(INT32, _LANES)
_ROUNDER = 1.5 * 2**23  # adding it leaves the nearest integer in a float32's last bits
_LN2_HIGH = 355 / 512  # so short that its multiples are exact
_SERIES_TERMS = 7  # the next one is below float32's precision
_TANH_FLAT = 10.0  # from here on, tanh rounds to one
_MAY_FUSE = ("contract",)


@cache
def fused_activation(kind: str) -> Callable[[Floats, Floats | None], None] | None:
    """Return a function that activates a block, (nodes, rows), and takes a shift from each node.

    Return None where nothing would be gained over NumPy.
    """
    if kind not in FUSED_KINDS or not {"avx2", "fma"} <= processor_features():
        return None
    code = Code("activate", [FLOAT, FLOAT], 2)
    block, shifts, n_nodes, length = code.function.args
    with code.loop(0, n_nodes, 1) as node:
        values = code.at(block, (node, length))
        shift = code.spread(code.load(code.at(shifts, node)), _LANES)

        def activated(place: ir.Value) -> ir.Value:
            vector = _Vector(code, code.read(place, _FLOATS))
            KINDS[kind](_Vector, vector)
            return code.fsub(vector.value, shift)

        # The last vector may overlap the one before it, so it is read before any is written.
        last = code.sub(length, INDEX(_LANES))
        ending = activated(code.at(values, last))
        with code.loop(0, last, _LANES) as i:
            code.write(code.at(values, i), activated(code.at(values, i)))
        code.write(code.at(values, last), ending)
    compiled = code.compile()

    def activate(block: Floats, shift: Floats | None) -> None:
        shifts = np.zeros((len(block), 1), np.float32) if shift is None else shift
        is_plain = all(a.flags.c_contiguous and a.dtype.char == "f" for a in (block, shifts))
        if is_plain and len(shifts) == len(block) > 0 and block.shape[1] >= _LANES:
            compiled(block, shifts, *block.shape)
        else:
            KINDS[kind](np, block)
            block -= shifts

    return activate


@dataclass
class _Vector:
    """Stands in for an array, and its class for ``xp``. Every step is taken in place."""

    code: Code
    value: ir.Value

    def __imul__(self, factor: float) -> Self:
        self.value = self.code.fmul(self.value, _FLOATS(factor))
        return self

    def __iadd__(self, term: float) -> Self:
        self.value = self.code.fadd(self.value, _FLOATS(term))
        return self

    def negative(self, out: Self) -> None:
        out.value = self.code.fneg(self.value)

    def clip(self, low: float, high: float, out: Self) -> None:
        value = self.value
        for order, limit in (("<", _FLOATS(low)), (">", _FLOATS(high))):
            value = self.code.select(self.code.fcmp_ordered(order, value, limit), limit, value)
        out.value = value

    def sqrt(self, out: Self) -> None:
        name, signature = f"llvm.sqrt.v{_LANES}f32", ir.FunctionType(_FLOATS, [_FLOATS])
        root = self.code.module.declare_intrinsic(name, fnty=signature)
        out.value = self.code.call(root, [self.value])

    def exp(self, out: Self) -> None:
        """Valid while the result is a normal float32, which the activations' clips ensure."""
        power, rest = self._exp_parts()
        out.value = self._times_plus(power, rest, power)

    def tanh(self, out: Self) -> None:
        self.clip(-_TANH_FLAT, _TANH_FLAT, out)
        out.value = self.code.fadd(out.value, out.value)
        power, rest = out._exp_parts()
        expm1 = self._times_plus(power, rest, self.code.fsub(power, _FLOATS(1.0)))
        out.value = self.code.fdiv(expm1, self.code.fadd(expm1, _FLOATS(2.0)))

    def _exp_parts(self) -> tuple[ir.Value, ir.Value]:
        """Return 2ⁿ and exp(r) − 1, where the value is n ln 2 + r and n is whole."""
        code, r = self.code, self.value
        biased = self._times_plus(r, _FLOATS(1 / math.log(2)), _FLOATS(_ROUNDER + 127))
        n = code.fsub(biased, _FLOATS(_ROUNDER + 127))
        for part in (_LN2_HIGH, math.log(2) - _LN2_HIGH):
            r = self._times_plus(n, _FLOATS(-part), r)
        series = _FLOATS(1 / math.factorial(_SERIES_TERMS))
        for k in range(_SERIES_TERMS - 1, 0, -1):
            series = self._times_plus(series, r, _FLOATS(1 / math.factorial(k)))
        power = code.bitcast(code.shl(code.bitcast(biased, _INTS), _INTS(23)), _FLOATS)
        return power, code.fmul(series, r)

    def _times_plus(self, a: ir.Value, b: ir.Value, c: ir.Value) -> ir.Value:
        return self.code.fadd(self.code.fmul(a, b, flags=_MAY_FUSE), c, flags=_MAY_FUSE)
