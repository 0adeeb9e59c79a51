"""BLAS's symmetric update, C += AAᵀ, in place and without the interpreter lock.

``scipy.linalg.blas`` holds the lock, and NumPy's product cannot accumulate and mirrors its result
every time. So this calls the function that SciPy publishes for Cython.
"""

import ctypes
from functools import cache
from typing import Any

import numpy as np
from scipy.linalg import cython_blas

from ulmus._types import Floats


@cache
def _routine(name: str) -> Any:
    capsule = cython_blas.__pyx_capi__[name]
    name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)
    pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    signature = name_of(("PyCapsule_GetName", ctypes.pythonapi))(capsule)
    address = pointer_of(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, signature)
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 10)(address)


def add_products(total: Floats, block: Floats) -> None:
    """Add ``block @ block.T`` to the upper triangle of ``total``."""
    size, length = block.shape
    if not (total.flags.c_contiguous and block.flags.c_contiguous):
        raise ValueError("syrk needs arrays in C order")
    if total.shape != (size, size) or total.dtype != block.dtype:
        raise ValueError("syrk needs a square total of the block's height and type")
    name, real = {"f": ("ssyrk", ctypes.c_float), "d": ("dsyrk", ctypes.c_double)}[block.dtype.char]
    # A 64-bit integer reads the same to a 32-bit BLAS, on little-endian processors.
    integer = ctypes.c_int64 if np.little_endian else ctypes.c_int32
    n, k, one = ctypes.byref(integer(size)), ctypes.byref(integer(length)), ctypes.byref(real(1))
    # BLAS sees both arrays transposed, hence its lower triangle and its AᵀA.
    _routine(name)(b"L", b"T", n, k, one, block.ctypes.data, k, one, total.ctypes.data, n)
