"""C += AAᵀ through 16-bit integers, which x86 processors multiply faster than float32.

Each row of a block is scaled to a length just under 2¹⁵ and rounded. No entry can then overflow 16
bits, nor any sum of products 32 bits, so the integer product is exact. The result is the Gram
matrix of rows that are off by about 0.02% of their own size: in the weak directions, which
decide how small a penalty can be, that does less harm than float32's own rounding.
"""

from typing import TYPE_CHECKING

import numpy as np

from ulmus._types import Floats

if TYPE_CHECKING:
    from ulmus._moments.integer_kernel import Kernel

MOST_BLOCK_ROWS = 512  # the longer a block, the coarser its rounding
_LENGTH = 32_700  # leaves room for the rounding
_SHORTEST = 1e-12  # the squares of a shorter row may underflow
_FEWEST_NODES = 150  # with fewer, the rounding takes as long as the product saves
_OPERATIONS_WORTH_COMPILING = 1e10


def kernel_for(n_rows: int, height: int) -> "Kernel | None":
    """Return the kernel if it is the quicker way through a float32 pass of this size."""
    if height < _FEWEST_NODES or n_rows * height**2 < _OPERATIONS_WORTH_COMPILING:
        return None
    from ulmus._moments.integer_kernel import host_kernel

    return host_kernel()


class IntegerSum:
    """A running sum of blocks' products with themselves, right in its upper triangle."""

    def __init__(self, kernel: "Kernel", height: int) -> None:
        from ulmus._moments.integer_kernel import ROW_PAIRS

        self._kernel, width = kernel, kernel.tile.width
        # Tiles reach past the last row and column, where the units stay zero.
        size = -(-(height + kernel.tile.height) // width) * width
        self._rows, self._panels = _aligned(size, ROW_PAIRS), _aligned(size, ROW_PAIRS)
        self._units, self._padded = np.zeros(size, np.float32), _aligned(size, size)
        self.total = self._padded[:height, :height]

    def add(self, block: Floats) -> None:
        """Add ``block @ block.T``, for a float32 block of at most ``MOST_BLOCK_ROWS`` columns."""
        width, (height, length) = self._kernel.tile.width, block.shape
        if height != len(self.total) or length > MOST_BLOCK_ROWS:
            raise ValueError("the block does not fit the integer sum")
        if length < width:
            block, length = np.pad(block, [(0, 0), (0, width - length)]), width
        block = np.ascontiguousarray(block, np.float32)
        scales = _LENGTH / np.maximum(np.sqrt(np.vecdot(block, block)), _SHORTEST)
        np.floor(scales, out=scales, where=scales > 1000)  # The row of ones stays exact.
        np.divide(1, scales, out=self._units[:height])
        stored, pairs = (self._rows, self._panels), -(-length // width) * width // 2
        self._kernel.round_block(block, scales, *stored, height, length)
        self._kernel.add_products(
            *stored, self._units, self._padded, height, pairs, len(self._padded)
        )


def _aligned(height: int, width: int) -> Floats:
    """Return 32-bit zeros that start on a cache line."""
    spare = np.zeros(height * width + 16, np.float32)
    return spare[-spare.ctypes.data % 64 // 4 :][: height * width].reshape(height, width)
