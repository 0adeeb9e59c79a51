"""The bytes of data in a model's C export, in single precision on a 32-bit processor."""

from collections import Counter
from typing import Any

import numpy as np

from ulmus._elm.hidden.own import has_own_nodes
from ulmus._model.formulas.c_source import Array, Source
from ulmus._model.formulas.inputs import obstacle
from ulmus._model.formulas.network import Model, describe_fitted
from ulmus._model.records.network import Fitted
from ulmus._phrases import listed

_PURPOSES = {
    "nodes": ("weights", "bias", "centers", "reach", "asked", "thresholds", "answers", "leaves"),
    "metric": ("metric",),
    "readout": ("coef", "intercept", "sharpness"),
    "levels": ("levels", "codes", "level_share", "level_weights", "scores"),
    "classes": ("classes",),
}
_PURPOSE_OF = {stem: purpose for purpose, stems in _PURPOSES.items() for stem in stems}


def data_bytes(model: Model) -> dict[str, int]:
    """Return what each part takes, the largest first. All else is for the columns' scaling."""
    source, sizes = Source("", np.float32), Counter[str]()
    source.fill(model.result)
    for array in (*source.arrays, Array("classes", "", model.class_names)):
        sizes[_PURPOSE_OF.get(array.stem, "columns")] += array.n_bytes
    return dict((+sizes).most_common())


def describe_size(fitted: Fitted) -> tuple[list[str], dict[str, Any]]:
    """Say where the bytes go and which columns are spared, in lines and as facts for a summary."""
    encoder = fitted.network.encoder
    if obstacle(encoder) or has_own_nodes(fitted.network.layer):
        return [], {}
    sizes = data_bytes(describe_fitted(fitted))
    parts, total = ", ".join(f"{own} {size:,}" for own, size in sizes.items()), sum(sizes.values())
    lines = [f"Size in C, in single precision: {total:,} bytes of data ({parts})."]
    if unneeded := [note.name for note in encoder.notes() if note.kind == "unneeded"]:
        lines.append(f"No longer needed: {listed(unneeded)}.")
    return lines, {"n_bytes": total, "bytes": sizes, "unneeded_columns": unneeded}
