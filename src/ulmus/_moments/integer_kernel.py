"""The compiled loops of ``integer_syrk``. Import this late: LLVM is slow to load.

One x86 instruction multiplies pairs of 16-bit integers and adds each pair, so a pair is handled as
one 32-bit item. A rounded block is stored twice: as ``rows``, (height, ROW_PAIRS), and as
``panels``, (height / width, ROW_PAIRS, width), in which one vector spans several rows.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from llvmlite import ir

from ulmus._moments.machine_code import (
    FLOAT,
    INDEX,
    INT16,
    INT32,
    ROUNDER,
    Code,
    processor_features,
)

ROW_PAIRS = 272  # not a power of two, so that rows do not compete for the same cache lines
_GROUP = 384  # this many rows' panels stay in the cache while all other rows pass them


@dataclass(frozen=True)
class Tile:
    """The piece of the product that the registers hold: ``height`` rows of two vectors."""

    instruction: str
    lanes: int
    height: int

    @property
    def width(self) -> int:
        return 2 * self.lanes

    def pair_products(self, code: Code, a: ir.Value, b: ir.Value) -> ir.Value:
        """Multiply two vectors of 16-bit integers, and add the products two by two."""
        signature = ir.FunctionType(ir.VectorType(INT32, self.lanes), [a.type, b.type])
        return code.call(code.module.declare_intrinsic(self.instruction, fnty=signature), [a, b])


AVX2 = Tile("llvm.x86.avx2.pmadd.wd", lanes=8, height=6)
AVX512 = Tile("llvm.x86.avx512.pmaddw.d.512", lanes=16, height=8)  # LLVM fuses it into VNNI


@dataclass(frozen=True)
class Kernel:
    tile: Tile
    round_block: Callable[..., None]  # (block, scales, rows, panels, height, length)
    add_products: Callable[..., None]  # (rows, panels, units, total, height, pairs, stride)


@cache
def host_kernel() -> Kernel | None:
    """Return this processor's kernel, or None if its integers are no faster than its floats."""
    features = processor_features()
    if {"avx512bw", "avx512vnni"} <= features:
        return compile_kernel(AVX512)
    return compile_kernel(AVX2) if "avx2" in features and "avx512f" not in features else None


def compile_kernel(tile: Tile) -> Kernel:
    return Kernel(tile, _rounding(tile).compile(), _products(tile).compile())


def _rounding(tile: Tile) -> Code:
    """Round each row, of at least ``tile.width`` numbers, times its scale."""
    code, width = Code("round_block", [FLOAT, FLOAT, INT32, INT32], 2), tile.width
    block, scales, rows, panels, height, length = code.function.args
    floats, ints, shorts = (ir.VectorType(item, width) for item in (FLOAT, INT32, INT16))
    with code.loop(0, height, 1) as i:
        scale = code.spread(code.load(code.at(scales, i)), width)
        lane = code.and_(i, INDEX(width - 1))
        column = code.at(panels, (code.sub(i, lane), ROW_PAIRS), lane)
        with code.loop(0, length, width) as k:
            # The last vector ends with the row, and the numbers that it repeats become zeros.
            start = code.pick("<", k, code.sub(length, INDEX(width)))
            scaled = code.fmul(code.read(code.at(block, (i, length), start), floats), scale)
            whole = code.bitcast(code.fadd(scaled, floats(ROUNDER)), ints)
            repeated = code.spread(code.trunc(code.sub(k, start), INT32), width)
            is_new = code.icmp_signed(">=", ints(list(range(width))), repeated)
            rounded = code.trunc(code.select(is_new, whole, ints(None)), shorts)
            first = code.lshr(k, INDEX(1))
            pairs = code.bitcast(rounded, ir.VectorType(INT32, tile.lanes))
            code.write(code.at(rows, (i, ROW_PAIRS), first), pairs)
            for p in range(tile.lanes):
                place = code.at(column, (first, width), p * width)
                code.store(code.extract_element(pairs, INT32(p)), place)
    return code


def _products(tile: Tile) -> Code:
    """Add unitᵢ · unitⱼ · ⟨rowᵢ, rowⱼ⟩ to each tile of ``total`` that meets its upper triangle."""
    code, lanes = Code("add_products", [INT32, INT32, FLOAT, FLOAT], 3), tile.lanes
    rows, panels, units, total, height, pairs, stride = code.function.args
    floats = ir.VectorType(FLOAT, lanes)
    cells = [(r, c) for r in range(tile.height) for c in (0, lanes)]
    with code.loop(0, height, _GROUP) as group:
        end = code.pick("<", code.add(group, INDEX(_GROUP)), height)
        with code.loop(0, end, tile.height) as i:
            diagonal = code.and_(i, INDEX(-tile.width))
            with code.loop(code.pick(">", diagonal, group), end, tile.width) as j:
                own, panel = code.at(rows, (i, ROW_PAIRS)), code.at(panels, (j, ROW_PAIRS))
                sums = _tile_sums(code, tile, own, panel, pairs)
                for (r, c), exact in zip(cells, sums, strict=True):
                    row_unit = code.spread(code.load(code.at(units, i, r)), lanes)
                    value = code.fmul(code.sitofp(exact, floats), row_unit)
                    value = code.fmul(value, code.read(code.at(units, j, c), floats))
                    place = code.at(total, (i, stride), (r, stride), j, c)
                    code.write(place, code.fadd(code.read(place, floats), value))
    return code


def _tile_sums(
    code: Code, tile: Tile, rows: ir.Value, panel: ir.Value, pairs: ir.Value
) -> list[ir.Value]:
    ints, shorts = ir.VectorType(INT32, tile.lanes), ir.VectorType(INT16, tile.width)
    sums = [ints(None)] * (2 * tile.height)
    with code.loop(0, pairs, 1, sums) as k:
        across = [code.read(code.at(panel, (k, tile.width), c), shorts) for c in (0, tile.lanes)]
        for r in range(tile.height):
            pair = code.spread(code.load(code.at(rows, k, r * ROW_PAIRS)), tile.lanes)
            for cell, others in enumerate(across, start=2 * r):
                product = tile.pair_products(code, code.bitcast(pair, shorts), others)
                sums[cell] = code.add(sums[cell], product)
    return sums
