"""The figures of a page about tags."""

from dataclasses import replace
from typing import Any

import numpy as np

from ulmus._apps.report.classes import COLORS, SURE, confidence_bands, name_places
from ulmus._apps.report.contents import MOST_LISTED, contents_of
from ulmus._apps.report.sample import PageSample
from ulmus._apps.report.typical import texts_of, typical_words
from ulmus._data.columns.tag_targets import TagTargets
from ulmus._elm.readout.calibration import Calibration
from ulmus._estimators.access import fitted_of, left_out_of, tagged_rows
from ulmus._labeling.evidence.labels import spelling
from ulmus._model.estimate.tags import Tagged, clearly_wrong
from ulmus._model.records.network import Fitted
from ulmus._types import Bools, Ints, Values

_MOST_WORDED = 60  # tags, each of which takes a pass over the texts


def describe_tags(model: Any, rows: PageSample) -> dict[str, Any]:
    fitted, names, table = fitted_of(model), model.classes_, rows.batch.table
    assert isinstance(fitted.targets, TagTargets)
    own = replace(_tagged(model, rows), truth=fitted.targets.matrix(rows.batch.targets))
    assert own.truth is not None
    has = np.where(np.isnan(own.truth), own.has, own.truth == 1)
    colored = np.sort(np.argsort(-has.sum(axis=0), kind="stable")[:COLORS])
    colors = np.full(len(names) + 1, COLORS)
    colors[colored] = np.arange(len(colored))
    first = np.where(has.any(axis=1), (own.probabilities + has).argmax(axis=1), len(names))
    shown = np.where(rows.is_labeled, 1.0, own.confidence)
    dots = [
        {"x": x, "y": y, "row": rows.numbers[i], "name": _spelled(names, has[i])}
        | {"color": colors[first[i]], "confidence": shown[i], "given": rows.is_labeled[i]}
        for i, (x, y) in zip(rows.dots, rows.places.tolist(), strict=True)
    ]
    checks, positions = _checks(model, rows, own)
    texts = texts_of(fitted.network.encoder, table)
    worded = np.argsort(-has.sum(axis=0), kind="stable")[:_MOST_WORDED].tolist()
    words = dict(zip(worded, typical_words(texts, has[:, worded].T), strict=True))
    hits, true, given = checks.outcomes()
    return {
        "dots": dots,
        "tags": name_places(rows.places, first[rows.dots], colored, names),
        "legend": [{"name": names[k], "color": colors[k]} for k in colored],
        "each": [
            {"words": words.get(k, []), "hits": hits[k], "true": true[k], "given": given[k]}
            for k in range(len(names))
        ],
        "bands": confidence_bands(
            own.confidence[~rows.is_labeled], checks.confidence, checks.is_right
        ),
        "unsure": _least_sure(fitted, rows, own, names),
        **_issues(fitted, rows, checks, positions, names),
    }


def _tagged(model: Any, rows: PageSample) -> Tagged:
    if (own := rows.prediction) is None or own.probabilities is None or own.confidence is None:
        return tagged_rows(model, rows.batch.table)
    return Tagged(own.best, own.probabilities, own.confidence)


def _checks(model: Any, rows: PageSample, own: Tagged) -> tuple[Tagged, Ints]:
    """Return labeled rows that the model has not seen, and their places in the source or sample."""
    left_out, calibration = left_out_of(model), fitted_of(model).uncertainty
    if not rows.is_training or left_out is None:
        labeled = np.flatnonzero(rows.is_labeled & (not rows.is_training))
        return own.take(labeled), labeled
    assert isinstance(calibration, Calibration)
    assert left_out.rows is not None
    assert left_out.probabilities is not None
    has, P = left_out.predicted, left_out.probabilities
    return Tagged(has, P, calibration.confidence(P, has), left_out.given), left_out.rows


def _issues(
    fitted: Fitted, rows: PageSample, checks: Tagged, positions: Ints, names: Values
) -> dict[str, Any]:
    assert checks.truth is not None
    order = clearly_wrong(checks)
    if rows.is_training:  # a sitting has taken out its checks, and what was confirmed
        order = order[np.isin(positions[order], fitted.details.label_issues)]
        worst = positions[order[:MOST_LISTED]]
        numbers, batch = rows.row_numbers(worst), rows.at(worst)
    else:
        worst = positions[order[:MOST_LISTED]]
        numbers, batch = rows.numbers[worst], rows.batch.take(worst)
    cells = contents_of(fitted.network, batch.table)
    issues = [
        (number, _spelled(names, checks.truth[j] == 1), _spelled(names, checks.has[j]), own)
        for number, j, own in zip(numbers, order, cells, strict=False)
    ]
    return {"n_issues": len(order), "issues": issues}


def _least_sure(
    fitted: Fitted, rows: PageSample, own: Tagged, names: Values
) -> list[dict[str, Any]]:
    blank = np.flatnonzero(~rows.is_labeled & (own.confidence < SURE))
    worst = blank[np.argsort(own.confidence[blank], kind="stable")[:MOST_LISTED]]
    contents = contents_of(fitted.network, rows.batch.table.take(worst))
    doubted = np.abs(own.probabilities[worst] - own.has[worst]).argmax(axis=1)
    return [
        {"row": rows.numbers[i], "cells": cells, "tags": _spelled(names, own.has[i])}
        | {"doubted": names[k], "chance": own.probabilities[i, k]}
        for i, k, cells in zip(worst, doubted, contents, strict=True)
    ]


def _spelled(names: Values, has: Bools) -> str:
    return spelling(tuple(names[has].tolist()))
