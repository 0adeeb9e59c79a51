"""y ↔ the targets T that a readout is fitted to, for each kind of task."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ulmus._data.columns.labels import UNLABELED, Classes, Tally
from ulmus._data.columns.values import as_numbers
from ulmus._types import Floats, Values


def refuse_blanks(has_blanks: bool | np.bool_, family: str) -> None:
    if has_blanks:
        raise ValueError(
            "y contains NaN or other blanks. Leave those rows out, or learn from them too with "
            f"SemiSupervisedELM{family}."
        )


def _check_width(T: Floats, n_outputs: int) -> Floats:
    if T.shape[1] != n_outputs:
        raise ValueError(f"y has {T.shape[1]} columns, and the model has {n_outputs} outputs.")
    return T


@dataclass(frozen=True, eq=False)
class ClassTargets:
    """A column of ±1 for each class; for two classes, only the second one's."""

    classes: Classes
    class_weights: Floats | None = None

    @property
    def n_outputs(self) -> int:
        return 1 if len(self.classes) == 2 else len(self.classes)

    def encode(self, y: Values) -> Floats:
        codes = self.classes.codes(y)
        refuse_blanks((codes == UNLABELED).any(), "Classifier")
        return np.where(codes[:, None] == np.arange(len(self.classes))[-self.n_outputs :], 1.0, -1)

    def decode(self, outputs: Floats) -> Values:
        if self.n_outputs == 1:
            return self.classes.values[(outputs[:, 0] > 0).astype(np.intp)]
        return self.classes.values[outputs.argmax(axis=1)]


@dataclass(frozen=True, eq=False)
class MultilabelTargets:
    """A column of ±1 for each label that a row may or may not have."""

    n_outputs: int
    indicators: Values  # 0 and 1, in y's own type

    def encode(self, y: Values) -> Floats:
        is_flag = y.dtype.kind in "biuf" or all(isinstance(v, int | float) for v in y.flat)
        if not (is_flag and np.isin(y, (0, 1)).all()):
            raise ValueError(
                "a y of several columns must hold only 0 and 1, one column for each label. "
                "For several multiclass outputs, fit one model for each."
            )
        return _check_width(2 * as_numbers(y) - 1, self.n_outputs)

    def decode(self, outputs: Floats) -> Values:
        return self.indicators[(outputs > 0).astype(np.intp)]


@dataclass(frozen=True, eq=False)
class NumberTargets:
    """The numbers themselves. ``is_flat`` says that y had one dimension."""

    n_outputs: int
    is_flat: bool

    @classmethod
    def like(cls, y: Values) -> "NumberTargets":
        return cls(1 if y.ndim == 1 else y.shape[1], y.ndim == 1)

    def encode(self, y: Values) -> Floats:
        numbers = as_numbers(y)
        refuse_blanks(np.isnan(numbers).any(), "Regressor")
        return _check_width(numbers, self.n_outputs)

    def decode(self, outputs: Floats) -> Floats:
        return outputs[:, 0] if self.is_flat else outputs


Targets = ClassTargets | MultilabelTargets | NumberTargets


def row_weights(targets: Targets, y: Values, sample_weights: Floats | None) -> Floats | None:
    """Return the sample weights times the weights of the rows' classes."""
    if not isinstance(targets, ClassTargets) or targets.class_weights is None:
        return sample_weights
    weights = targets.class_weights[targets.classes.codes(y)]
    return weights if sample_weights is None else weights * sample_weights


def class_weights(class_weight: Any, classes: Classes, tally: Tally) -> Floats | None:
    """Interpret scikit-learn's ``class_weight``: None, ``"balanced"`` or a mapping."""
    if class_weight is None:
        return None
    if isinstance(class_weight, str) and class_weight == "balanced":
        totals = np.array([tally.weights[label] for label in classes.values], dtype=float)
        return totals.sum() / np.count_nonzero(totals) / np.where(totals > 0, totals, np.inf)
    if hasattr(class_weight, "to_dict"):  # a pandas series
        class_weight = class_weight.to_dict()
    if not isinstance(class_weight, Mapping):
        raise ValueError(f'class_weight must be None, "balanced" or a dict, not {class_weight!r}.')
    labels = list(classes.values)
    strangers = [label for label in class_weight if label not in labels]
    # A fold of a cross-validation may lack a class, so a stranger alone is no mistake.
    if strangers and any(label not in class_weight for label in labels):
        raise ValueError(
            f"class_weight names {strangers[0]!r}, which is not one of the classes: "
            f"{classes.values.tolist()[:20]}."
        )
    weights = np.array([class_weight.get(label, 1.0) for label in labels], dtype=float)
    if not (np.isfinite(weights).all() and (weights >= 0).all()):
        raise ValueError("the weights in class_weight must be finite and not negative.")
    return weights
