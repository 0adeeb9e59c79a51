"""What ``evaluate`` returns."""

import math
from typing import Any

from ulmus._model.verdict.summary import Summary
from ulmus._phrases import quoted

_MOST_CLASSES = 30
_MEASURES = {
    "accuracy": ("accuracy", ".1%"),
    "balanced_accuracy": ("balanced", ".1%"),
    "auc": ("AUC", ".3f"),
    "average_precision": ("avg. precision", ".3f"),
    "log_loss": ("log loss", ".3f"),
    "r2": ("R²", ".3f"),
    "rmse": ("RMSE", ""),
    "mae": ("MAE", ""),
    "seconds": ("seconds a fit", ".2f"),
}


def as_summary(facts: dict[str, Any]) -> Summary:
    """Return the scores as a table of text, whose ``to_dict()`` gives ``facts``."""
    models = facts["models"]
    shown = {key: heading for key, heading in _MEASURES.items() if key in models[0]}
    rows = [["model", *(heading for heading, _ in shown.values())]]
    rows += [[m["model"], *(_number(m[key], shown[key][1]) for key in shown)] for m in models]
    target = f"{quoted(facts['target'])}: " if facts["target"] else ""
    title = f"{facts['n_tested']:,} rows tested in {facts['folds']} folds, split {facts['split']}."
    lines = [target + title, "", *_aligned(rows)]
    if "classes" in models[0]:
        lines += ["", *_by_class(models[0])]
    return Summary("\n".join(lines), facts)


def _by_class(model: dict[str, Any]) -> list[str]:
    classes = [own for own in model["classes"] if own["n_tested"]]
    title = f"By class, for {model['model']}"
    if len(classes) > _MOST_CLASSES:
        title += f" (the {_MOST_CLASSES} of {len(classes):,} with the lowest recall)"
        classes = sorted(classes, key=lambda own: own["recall"])[:_MOST_CLASSES]
    rows = [["class", "rows", "precision", "recall"]]
    for own in classes:
        shares = (_number(own[key], ".1%") for key in ("precision", "recall"))
        rows.append([quoted(own["class"])[1:-1], f"{own['n_tested']:,}", *shares])
    return [f"{title}:", *_aligned(rows)]


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows
    ]


def _number(value: float, style: str) -> str:
    if math.isnan(value):
        return "-"
    return format(value, style or (",.0f" if 1000 <= value < 1e15 else ".4g"))
