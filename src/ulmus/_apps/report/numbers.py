"""The figures of a page about a numeric target."""

import warnings
from typing import Any

import numpy as np

from ulmus._apps.report.axes import Axis
from ulmus._apps.report.contents import MOST_LISTED, contents_of
from ulmus._apps.report.sample import PageSample
from ulmus._data.columns.values import as_numbers
from ulmus._estimators.access import fitted_of, left_out_of, ranges_of
from ulmus._model.estimate.left_out import LeftOut

_SHADES = 7  # as in style.css
_MOST_DOTS = 1_000
_MOST_BARS = 21
_WIDE = 2.0  # times the narrowest interval
_FAR_OFF = 3.0  # times the half-width of the 90% interval


def describe_numbers(model: Any, rows: PageSample) -> dict[str, Any]:
    y, network = as_numbers(rows.batch.targets)[:, 0], fitted_of(model).network
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "A coverage of")  # it is among the page's own warnings
        low, predicted, high = ranges_of(model, rows.batch.table)[:, :, 0]
    half_widths = np.maximum(high - predicted, predicted - low)
    checks = left_out_of(model)
    if not rows.is_training:
        checks = LeftOut(y[rows.is_labeled], predicted[rows.is_labeled])
    values = np.where(rows.is_labeled, y, predicted)

    # Each shade has an equal share of the rows, so that a few extremes cannot use up the scale.
    cuts = np.unique(np.quantile(values, np.arange(_SHADES) / _SHADES, method="lower"))
    shades = np.linspace(0, _SHADES - 1, len(cuts)).round().astype(int)
    steps = np.searchsorted(cuts, values, side="right") - 1
    dots = [
        {"x": x, "y": down, "row": rows.numbers[i], "value": values[i]}
        | {"shade": shades[steps[i]], "given": rows.is_labeled[i]}
        for i, (x, down) in zip(rows.dots, rows.places.tolist(), strict=True)
    ]
    legend = [
        {"shade": shade, "low": cut, "high": values[steps == step].max()}
        for step, (shade, cut) in enumerate(zip(shades, cuts, strict=True))
    ]

    misses = np.where(rows.is_labeled, np.abs(values - predicted), 0)
    # Where the fit is all but exact, rounding error must not look like a fault in the data.
    negligible = 0.01 * values.std() + 1e-9 * np.abs(values).max()
    far = np.flatnonzero(misses > np.maximum(_FAR_OFF * half_widths, negligible))
    worst = far[np.argsort(-misses[far], kind="stable")[:MOST_LISTED]]
    contents, usual = contents_of(network, rows.batch.table.take(worst)), np.median(half_widths)
    wide = np.flatnonzero(~rows.is_labeled & (half_widths > _WIDE * half_widths.min()))
    wide = wide[np.argsort(-half_widths[wide], kind="stable")[:MOST_LISTED]]
    unsure = rows.numbers[wide], low[wide], high[wide]
    return {
        "dots": dots,
        "legend": legend[::-1],
        "half_width": float(usual),
        "spread": float(np.diff(np.quantile(values, [0.1, 0.9]))[0]),
        "n_issues": len(far),
        "issues": list(zip(rows.numbers[worst], y[worst], predicted[worst], contents, strict=True)),
        "unsure": list(
            zip(*unsure, contents_of(network, rows.batch.table.take(wide)), strict=True)
        ),
        **_residuals(checks),
    }


def _residuals(checks: LeftOut | None) -> dict[str, Any]:
    if checks is None or not len(checks.given):
        return {"n_checked": 0}
    given, predicted = checks.given.ravel(), checks.predicted.ravel()
    errors, some = predicted - given, slice(None, None, -(-len(given) // _MOST_DOTS))
    axis = Axis.around(given, predicted)
    # The outermost bars also take the few errors beyond them.
    reach = float(np.quantile(np.abs(errors), 0.99)) or 1.0
    n_bars = min(_MOST_BARS, 2 * int(np.sqrt(len(errors))) + 1)
    counts = np.histogram(errors.clip(-reach, reach), n_bars, (-reach, reach))[0]
    return {
        "n_checked": len(given),
        "typical_error": float(np.median(np.abs(errors))),
        "blind_error": float(np.median(np.abs(given - np.median(given)))),
        "ticks": axis.ticks(),
        "checks": list(zip(axis.place(given[some]), axis.place(predicted[some]), strict=True)),
        "error_ticks": Axis(-reach, reach).ticks(),
        "error_counts": counts.tolist(),
    }
