"""Describe a model, render it, and write the file."""

import os
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ulmus._files import whole_file
from ulmus.export._c import render_c
from ulmus.export._c_text import identifier
from ulmus.export._model import Model, describe


@dataclass(frozen=True, kw_only=True)
class Exported:
    """What was written.

    Attributes
    ----------
    numbers, categories : tuple of str
        The columns that the two inputs take, in order. Unnamed ones are x0, x1 and so on.
    n_nodes : int
        The number of hidden nodes.
    weight_bytes : int
        The memory that the model's numbers take.
    file_bytes : int
        The size of the file.
    """

    numbers: tuple[str, ...]
    categories: tuple[str, ...]
    n_nodes: int
    weight_bytes: int
    file_bytes: int


def to_onnx(model: Any, path: str | os.PathLike[str]) -> Exported:
    """Write a fitted classifier or regressor as an ONNX graph. It needs the ``onnx`` extra.

    The inputs are ``numbers`` (doubles) and ``categories`` (strings), each rows × columns, and
    each only if the model has such columns. The outputs are ``label`` and ``probabilities`` for
    classes, ``probabilities`` for multilabel targets, and ``prediction`` for numbers.

    Raises
    ------
    ValueError
        If the model reads a column of text, dates or times.
    """
    described = describe(model)
    if find_spec("onnx") is None:
        raise ImportError('export to ONNX needs the onnx package. Install the "onnx" extra.')
    from ulmus.export._onnx import render_onnx

    return _write(path, described, *render_onnx(described))


def to_c(model: Any, path: str | os.PathLike[str]) -> Exported:
    """Write a fitted classifier or regressor as one C99 file that needs only ``math.h``.

    The file's name gives the prefix of all names in it: ``flowers.c`` defines
    ``flowers_predict``, which predicts one row and allocates nothing. Its first comment shows the
    call.

    Raises
    ------
    ValueError
        If the model reads a column of text, dates or times.
    """
    described = describe(model)
    return _write(path, described, *render_c(described, identifier(Path(path).stem)))


def _write(
    path: str | os.PathLike[str], model: Model, contents: bytes, weight_bytes: int
) -> Exported:
    with whole_file(path) as draft:
        draft.write_bytes(contents)
    return Exported(
        numbers=model.inputs.numbers,
        categories=model.inputs.categories,
        n_nodes=model.n_nodes,
        weight_bytes=weight_bytes,
        file_bytes=len(contents),
    )
