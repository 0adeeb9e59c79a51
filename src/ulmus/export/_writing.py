"""Describe a model, render it, and write the file."""

import os
import warnings
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from ulmus._checks import check_choice
from ulmus._elm.readout.intervals import Intervals
from ulmus._estimators.access import fitted_of
from ulmus._estimators.predictor import Predictor
from ulmus._files import whole_file
from ulmus._model.formulas.c_source import Source
from ulmus._model.formulas.c_text import identifier
from ulmus._model.formulas.language import Step
from ulmus._model.formulas.network import Model, describe_fitted, interval_ends
from ulmus._types import Precision
from ulmus.export._c import render_c
from ulmus.export._single import check_single

_PRECISIONS: dict[str, Precision] = {"double": np.float64, "single": np.float32}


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
    data_bytes : int
        ``weight_bytes``, and for C the texts and padding that a 32-bit processor adds.
    codes : dict
        For each category column, the code of each level. A gap is the level ``""``.
    """

    numbers: tuple[str, ...]
    categories: tuple[str, ...]
    n_nodes: int
    weight_bytes: int
    file_bytes: int
    data_bytes: int = 0
    codes: dict[str, dict[str, int]] = field(default_factory=dict, repr=False, hash=False)


def to_onnx(model: Any, path: str | os.PathLike[str], *, precision: str = "double") -> Exported:
    """Write a fitted classifier or regressor as an ONNX graph. It needs the ``onnx`` extra.

    The inputs are ``numbers`` and ``categories`` (strings), each rows × columns, and each only if
    the model has such columns. The outputs are ``label`` and ``probabilities`` for classes,
    ``probabilities`` for multilabel targets, and ``prediction`` for numbers.

    Parameters
    ----------
    precision : "double" or "single"
        The type of ``numbers``, of the outputs, and of all arithmetic.

    Raises
    ------
    ValueError
        If the model reads a column of text or pictures.
    """
    described = _describe(model, precision)
    if find_spec("onnx") is None:
        raise ImportError('export to ONNX needs the onnx package. Install the "onnx" extra.')
    from ulmus.export._onnx import render_onnx

    contents, n_bytes = render_onnx(type(model).__name__, described, _PRECISIONS[precision])
    return _write(path, described, contents, n_bytes, n_bytes)


def to_c(
    model: Any,
    path: str | os.PathLike[str],
    *,
    precision: str = "double",
    intervals: float | None = None,
    category_codes: bool = False,
) -> Exported:
    """Write a fitted classifier or regressor as one C99 file that needs only ``math.h``.

    The file's name gives the prefix of all names in it: ``flowers.c`` defines
    ``flowers_predict``, which predicts one row and allocates nothing. Its first comment shows the
    call.

    Parameters
    ----------
    precision : "double" or "single"
        ``"single"`` takes, computes and returns floats, as a microcontroller needs.
    intervals : float, optional
        A coverage, such as 0.9. A regressor's function then fills in ``low`` and ``high`` too.
    category_codes : bool
        Take each category as an int, from the result's ``codes``, and compile no strings.

    Raises
    ------
    ValueError
        If the model reads a column of text or pictures.
    """
    described = _describe(model, precision)
    ends = () if intervals is None else _ends(model, described, intervals)
    source = Source(identifier(Path(path).stem), _PRECISIONS[precision], takes_codes=category_codes)
    contents, weight_bytes, data_bytes = render_c(type(model).__name__, described, source, ends)
    budget = getattr(model, "max_bytes", None)
    if budget and precision == "single" and ends and data_bytes > budget:
        warnings.warn(
            f"With intervals the data takes {data_bytes:,} bytes, and max_bytes is {budget:,}. "
            f"To make room for them, fit again with max_bytes={2 * budget - data_bytes}.",
            stacklevel=2,
        )
    return _write(path, described, contents, weight_bytes, data_bytes)


def _describe(model: Any, precision: str) -> Model:
    check_choice("precision", precision, _PRECISIONS)
    if not isinstance(model, Predictor):
        raise TypeError(
            f"only Ulmus's classifiers and regressors can be exported, not "
            f"{type(model).__name__}. For a search or a pipeline, pass the model inside it."
        )
    described = describe_fitted(fitted_of(model))
    if precision == "single":
        check_single(fitted_of(model).network)
    return described


def _ends(model: Any, described: Model, coverage: float) -> tuple[Step, Step]:
    intervals = fitted_of(model).uncertainty
    if not isinstance(intervals, Intervals):
        raise ValueError("only a regressor has intervals. A classifier gives probabilities.")
    intervals.warn_if_few(coverage, stacklevel=4)
    return interval_ends(described, intervals, coverage)


def _write(
    path: str | os.PathLike[str],
    model: Model,
    contents: bytes,
    weight_bytes: int,
    data_bytes: int,
) -> Exported:
    with whole_file(path) as draft:
        draft.write_bytes(contents)
    return Exported(
        numbers=model.inputs.numbers,
        categories=model.inputs.categories,
        n_nodes=model.n_nodes,
        weight_bytes=weight_bytes,
        file_bytes=len(contents),
        data_bytes=data_bytes,
        codes=model.inputs.codes,
    )
