"""The task of giving each row a number."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ulmus._data.columns import Table
from ulmus._data.columns.written_targets import read_targets
from ulmus._elm.moments import Engine
from ulmus._fits.few_labels import Pool, regress
from ulmus._fits.few_labels.labels import Labels
from ulmus._fits.few_labels.regressor import fit_regressor
from ulmus._fits.few_labels.request import Request
from ulmus._labeling.evidence import Evidence, Label
from ulmus._labeling.evidence.labels import objects
from ulmus._labeling.tasks.records import Checked, Measure, Prediction
from ulmus._labeling.tasks.task import Task
from ulmus._model.estimate.checked import of_amounts
from ulmus._model.estimate.estimate import LEVEL
from ulmus._model.estimate.left_out import LeftOut
from ulmus._model.records.network import Fitted
from ulmus._phrases import quoted
from ulmus._types import Floats, Ints, Values

_KINDS = 2  # an amount is taken to be as much to learn as so many classes


def is_number(label: Label) -> bool:
    return not isinstance(label, str | bool | tuple)


class Amounts(Task):
    name, estimator = "regression", "SemiSupervisedELMRegressor"
    noun, has_classes = "amounts", False

    def check(self, label: Label) -> None:
        if not is_number(label):
            raise ValueError(f"{quoted(label)} is not a number, and these labels are amounts.")

    def can_learn(self, codes: Ints) -> bool:
        return len(codes) > 1

    def spell(self, evidence: Evidence, codes: Ints) -> Values:
        return evidence.decode(codes).astype(np.float64)

    def lesson(self, evidence: Evidence, rows: Ints, codes: Ints) -> Labels:
        return Labels(rows, self.spell(evidence, codes))

    def glance(self, pool: Pool, evidence: Evidence, rows: Ints) -> Prediction:
        y = self.spell(evidence, evidence.codes[rows])
        return Prediction(regress(pool, rows, y[:, None], quick=True).outputs[:, 0])

    def fit(self, pool: Pool, labels: Labels, request: Request) -> tuple[Fitted, LeftOut]:
        return fit_regressor(pool, labels, request)

    def predict(
        self, fitted: Fitted, labels: Labels, rows: Ints, table: Table, engine: Engine
    ) -> Prediction:
        low, middle, high = fitted.ranges(table, engine, LEVEL)[:, :, 0].T.astype(np.float64)
        return Prediction(middle, low=low, high=high)

    def labels(self, prediction: Prediction, evidence: Evidence) -> Values:
        return objects(prediction.best.tolist())

    def columns(self, evidence: Evidence) -> list[Label]:
        return ["mean"]

    def numbers(self, evidence: Evidence, codes: Ints) -> Floats:
        return self.spell(evidence, codes)[:, None]

    def expected(self, prediction: Prediction, evidence: Evidence) -> Floats:
        return prediction.best[:, None].astype(np.float64)

    def measure(
        self,
        evidence: Evidence,
        fitted: Fitted,
        left_out: LeftOut,
        checked: Checked,
        blank: Prediction,
    ) -> Measure:
        assert left_out.rows is not None
        said = checked.prediction.best.copy()  # a row that the fit had no room for was not seen
        _, here, there = np.intersect1d(checked.rows, left_out.rows, return_indices=True)
        said[here] = left_out.predicted[there]
        for k, twins in checked.twins.items():
            said[k] = self.spell(evidence, evidence.codes[twins]).mean()
        estimate = of_amounts(self.spell(evidence, evidence.codes[checked.rows]), said)
        # A few checks move R² far more than all labels do, and the advice should be steady.
        error = np.square(left_out.given - left_out.predicted).mean() / (left_out.given.var() or 1)
        return Measure(estimate, min(float(error), 1.0), _KINDS)

    def _values(self, y: Any, names: Sequence[Label]) -> Values:
        return read_targets(y)


AMOUNTS = Amounts()
