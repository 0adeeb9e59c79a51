"""The figures of a page about classes."""

from collections import Counter
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from ulmus._apps.report.contents import MOST_LISTED, contents_of
from ulmus._apps.report.sample import PageSample
from ulmus._apps.report.typical import describe_typical
from ulmus._data.columns.targets import ClassTargets
from ulmus._estimators.access import fitted_of, left_out_of
from ulmus._fits.reference.assessment import doubtful_labels
from ulmus._model.estimate.left_out import LeftOut
from ulmus._model.records.network import Fitted
from ulmus._model.records.semi_details import SemiDetails
from ulmus._types import Bools, Floats, Ints, Values

COLORS = 20  # as in style.css; smaller classes share one gray
_MOST_IN_MATRIX = 12
SURE = 0.9
_BANDS = (SURE, 0.7, 0.5, 0.0)
_TAG_CLEARANCE = (0.13, 0.05)  # across and down, as shares of the map


def describe_classes(model: Any, rows: PageSample) -> dict[str, Any]:
    fitted, names, y = fitted_of(model), model.classes_, rows.batch.targets.ravel()
    assert isinstance(fitted.targets, ClassTargets)
    if rows.prediction is None or (P := rows.prediction.probabilities) is None:
        P = model.predict_proba(rows.batch.table)
    code_of = fitted.targets.classes.codes
    labeled = np.flatnonzero(rows.is_labeled)
    codes, confidence = P.argmax(axis=1), P.max(axis=1)
    checks = left_out_of(model)
    if not rows.is_training:
        checks = LeftOut(names[code_of(y[labeled])], names[codes[labeled]], P[labeled])
    codes[labeled] = code_of(y[labeled])

    sizes = np.bincount(codes[~rows.is_left_blank], minlength=len(names))
    colored = np.sort(np.argsort(-sizes, kind="stable")[:COLORS])
    colors = np.full(len(names), COLORS)
    colors[colored] = np.arange(len(colored))
    legend = [{"name": names[j], "color": colors[j], "size": sizes[j]} for j in colored]

    if rows.is_training and isinstance(details := fitted.details, SemiDetails):
        n_issues, worst = len(details.label_issues), details.label_issues[:MOST_LISTED]
        numbers, doubted, likelier = rows.row_numbers(worst), rows.at(worst), details.likelier_codes
    else:
        worst = labeled[doubtful_labels(P[labeled], codes[labeled])] if len(labeled) else labeled
        n_issues, worst = len(worst), worst[:MOST_LISTED]
        numbers, doubted, likelier = rows.numbers[worst], rows.batch.take(worst), P[worst].argmax(1)
    issues = zip(
        numbers,
        doubted.targets.ravel(),
        names[likelier[:MOST_LISTED]],
        contents_of(fitted.network, doubted.table),
        strict=True,
    )

    # A given label is shown as sure, unless there are no others to show the model's doubt on.
    shown = confidence if rows.is_labeled.all() else np.where(rows.is_labeled, 1.0, confidence)
    dots = [
        {"x": x, "y": down, "row": rows.numbers[i], "name": names[codes[i]]}
        | {"color": colors[codes[i]], "confidence": shown[i], "given": rows.is_labeled[i]}
        for i, (x, down) in zip(rows.dots, rows.places.tolist(), strict=True)
    ]
    return {
        "dots": dots,
        "tags": name_places(rows.places, codes[rows.dots], colored, names),
        "legend": legend,
        "n_in_other_classes": sizes.sum() - sizes[colored].sum(),
        "n_left_blank": int(rows.is_left_blank.sum()),
        "bands": _bands(confidence[~rows.is_labeled], checks),
        "unsure": _least_sure(fitted, rows, P, names),
        "typical": describe_typical(
            fitted.network.encoder, rows.batch.table, codes, P, names, colored
        ),
        "n_issues": n_issues,
        "issues": list(issues),
        **({"n_checked": 0} if checks is None else _confusions(names, checks)),
    }


def _least_sure(fitted: Fitted, rows: PageSample, P: Floats, names: Values) -> list[dict[str, Any]]:
    blank = np.flatnonzero(~rows.is_labeled & (P.max(axis=1) < SURE))
    worst = blank[np.argsort(P[blank].max(axis=1), kind="stable")[:MOST_LISTED]]
    contents = contents_of(fitted.network, rows.batch.table.take(worst))
    return [
        {"row": rows.numbers[i], "cells": cells}
        | {"guesses": [(names[k], P[i, k]) for k in np.argsort(-P[i], kind="stable")[:2]]}
        for i, cells in zip(worst, contents, strict=True)
    ]


def name_places(places: Floats, codes: Ints, classes: Ints, names: Values) -> list[dict[str, Any]]:
    """Name each class on the map, where it is densest and no other name is in the way."""
    tags, taken = [], np.full((1, 2), np.inf)
    for code in classes:
        own = places[codes == code]
        is_free = (np.abs(own[:, None] - taken) > _TAG_CLEARANCE).any(axis=2).all(axis=1)
        if is_free.any():
            density = np.exp(-100 * cdist(own[is_free], own, "sqeuclidean")).sum(axis=1)
            x, y = own[is_free][density.argmax()]
            tags.append({"x": x, "y": y, "name": names[code]})
            taken = np.vstack([taken, (x, y)])
    return tags


def _bands(filled: Floats, checks: LeftOut | None) -> list[dict[str, Any]]:
    if checks is None or checks.probabilities is None:
        return confidence_bands(filled, np.zeros(0), np.zeros(0, bool))
    is_right = checks.given == checks.predicted
    return confidence_bands(filled, checks.probabilities.max(axis=1), is_right)


def confidence_bands(filled: Floats, checked: Floats, is_right: Bools) -> list[dict[str, Any]]:
    """For each range of confidence, the surest first: its filled rows, and how its checks did."""

    def count(confidence: Floats) -> list[int]:
        return np.diff([0, *(np.count_nonzero(confidence >= low) for low in _BANDS)]).tolist()

    counts = count(filled), count(checked), count(checked[is_right])
    return [
        {"low": low, "high": high, "size": size, "share": size / max(len(filled), 1)}
        | {"n_checked": n_checked, "n_right": n_right}
        for low, high, size, n_checked, n_right in zip(
            _BANDS, (1.0, *_BANDS), *counts, strict=False
        )
        if len(filled) or len(checked)
    ]


def _confusions(names: Values, checks: LeftOut) -> dict[str, Any]:
    """Count left-out predictions: as a matrix if it is small, and as the commonest mistakes."""
    codes, guesses = (np.searchsorted(names, own) for own in (checks.given, checks.predicted))
    pairs = Counter(zip(codes.tolist(), guesses.tolist(), strict=True))
    totals = np.bincount(codes, minlength=len(names))
    mistakes = [
        {"given": names[i], "taken": names[j], "size": count, "total": totals[i]}
        for (i, j), count in pairs.most_common()
        if i != j
    ]
    # Overall accuracy hides a rare class that is mostly missed.
    k = min(np.flatnonzero(totals), key=lambda k: (pairs[k, k] / totals[k], -totals[k]), default=0)
    hardest = {"name": names[k], "n_right": pairs[k, k], "total": totals[k]} if mistakes else None
    matrix = None
    if len(names) <= _MOST_IN_MATRIX:
        matrix = [(name, [pairs[i, j] for j in range(len(names))]) for i, name in enumerate(names)]
    return {
        "n_checked": len(codes),
        "n_right": np.count_nonzero(codes == guesses),
        "hardest": hardest,
        "matrix": matrix,
        "mistakes": mistakes[:MOST_LISTED],
    }
