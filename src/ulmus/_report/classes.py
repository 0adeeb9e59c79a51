"""The figures of a page about classes."""

from collections import Counter
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from ulmus._estimators.semi_classifier import SemiSupervisedELMClassifier
from ulmus._estimators.tasks import Classifier
from ulmus._report.rows import Rows
from ulmus._structure.assessment import doubtful_labels
from ulmus._types import Floats, Ints, Values

_COLORS = 20  # as in style.css; smaller classes share one gray
_MOST_IN_MATRIX = 12
_MOST_LISTED = 10
_BANDS = (0.9, 0.7, 0.5, 0.0)
_TAG_CLEARANCE = (0.13, 0.05)  # across and down, as shares of the map


def describe_classes(model: Classifier, rows: Rows) -> dict[str, Any]:
    names, y = model.classes_, np.asarray(rows.batch.y)
    P = model.predict_proba(rows.batch.table)
    labeled = np.flatnonzero(rows.is_labeled)
    codes, confidence = P.argmax(axis=1), P.max(axis=1)
    codes[labeled] = np.searchsorted(names, y[labeled])

    sizes = np.bincount(codes, minlength=len(names))
    colored = np.sort(np.argsort(-sizes, kind="stable")[:_COLORS])
    colors = np.full(len(names), _COLORS)
    colors[colored] = np.arange(len(colored))
    legend = [{"name": names[j], "color": colors[j], "size": sizes[j]} for j in colored]

    if isinstance(model, SemiSupervisedELMClassifier):
        numbers = rows.row_numbers(model.label_issues_[:_MOST_LISTED])
        n_issues, likelier = len(model.label_issues_), model._fitted.details.likelier_codes
        given = rows.labels_at(model.label_issues_[:_MOST_LISTED])
    else:
        doubted = labeled[doubtful_labels(P[labeled], codes[labeled])]
        n_issues, doubted = len(doubted), doubted[:_MOST_LISTED]
        numbers, given, likelier = rows.numbers[doubted], y[doubted], P[doubted].argmax(axis=1)

    # A given label is shown as sure, unless there are no others to show the model's doubt on.
    shown = confidence if rows.is_labeled.all() else np.where(rows.is_labeled, 1.0, confidence)
    dots = [
        {"x": x, "y": down, "row": rows.numbers[i], "name": names[codes[i]]}
        | {"color": colors[codes[i]], "confidence": shown[i], "given": rows.is_labeled[i]}
        for i, (x, down) in zip(rows.dots, rows.places.tolist(), strict=True)
    ]
    return {
        "dots": dots,
        "tags": _tags(rows.places, codes[rows.dots], colored, names),
        "legend": legend,
        "n_in_other_classes": sizes.sum() - sizes[colored].sum(),
        "bands": _bands(confidence[~rows.is_labeled]),
        "n_issues": n_issues,
        "issues": list(zip(numbers, given, names[likelier[:_MOST_LISTED]], strict=True)),
        **_confusions(names, model._left_out.given, model._left_out.predicted),
    }


def _tags(places: Floats, codes: Ints, classes: Ints, names: Values) -> list[dict[str, Any]]:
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


def _bands(confidence: Floats) -> list[dict[str, Any]]:
    """Count the filled rows in each range of confidence, the surest first."""
    counts = np.diff([0, *(np.count_nonzero(confidence >= low) for low in _BANDS)])
    return [
        {"low": low, "high": high, "size": count, "share": count / len(confidence)}
        for low, high, count in zip(_BANDS, (1.0, *_BANDS), counts, strict=False)
        if len(confidence)
    ]


def _confusions(names: Values, given: Values, predicted: Values) -> dict[str, Any]:
    """Count left-out predictions: as a matrix if it is small, and as the commonest mistakes."""
    codes, guesses = np.searchsorted(names, given), np.searchsorted(names, predicted)
    pairs = Counter(zip(codes.tolist(), guesses.tolist(), strict=True))
    totals = np.bincount(codes, minlength=len(names))
    mistakes = [
        {"given": names[i], "taken": names[j], "size": count, "total": totals[i]}
        for (i, j), count in pairs.most_common()
        if i != j
    ]
    matrix = None
    if len(names) <= _MOST_IN_MATRIX:
        matrix = [(name, [pairs[i, j] for j in range(len(names))]) for i, name in enumerate(names)]
    return {
        "n_checked": len(codes),
        "n_right": np.count_nonzero(codes == guesses),
        "commonest_share": totals.max() / max(len(codes), 1),
        "matrix": matrix,
        "mistakes": mistakes[:_MOST_LISTED],
    }
