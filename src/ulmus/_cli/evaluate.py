"""``ulmus evaluate``"""

from typing import Annotated, Any

from cyclopts import Parameter, validators

from ulmus._cli import options as shared
from ulmus._cli.messages import show, show_json

_HEADINGS = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "r2": "R²",
    "rmse": "RMSE",
    "mae": "MAE",
    "seconds": "seconds a fit",
}


def evaluate(
    table: shared.TablePath,
    /,
    *,
    target: shared.TargetName = None,
    group: Annotated[
        str | None, Parameter(help="Rows with the same value here are never split by a fold.")
    ] = None,
    time: Annotated[
        str | None, Parameter(help="Learn from earlier rows, and test on later ones.")
    ] = None,
    folds: Annotated[
        int, Parameter(help="The number of folds. Default: 5.", validator=validators.Number(gte=2))
    ] = 5,
    sparse: shared.Sparse = False,
    max_nodes: shared.MaxNodes = None,
    json: shared.Json = False,
    columns: shared.Columns = shared.ALL_COLUMNS,
    reading: shared.Reading = shared.GUESSED,
    layer: shared.Layer = shared.AUTOMATIC,
    hardware: shared.Hardware = shared.THIS_MACHINE,
) -> None:
    """Cross-validate on a table, beside simple baselines."""
    from ulmus._cli.dataset import open_dataset, require_target
    from ulmus._cli.training import Recipe
    from ulmus._cli.validation import cross_validate

    target = require_target(target, reading)
    aside = [] if group is None else [group]
    with open_dataset(table, target, reading, columns, filling=True, set_aside=aside) as dataset:
        recipe, pruned = Recipe(layer, hardware, max_nodes), sparse or max_nodes is not None
        result = cross_validate(dataset, recipe, folds, group=group, time=time, sparse=pruned)
    if json:
        show_json(result)
    else:
        show(_as_text(result))


def _as_text(result: dict[str, Any]) -> str:
    measures = [measure for measure in _HEADINGS if measure in result["models"][0]]
    rows = [["model", *(_HEADINGS[measure] for measure in measures)]]
    for scores in result["models"]:
        rows.append([scores["model"], *(_format(m, scores[m]) for m in measures)])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows
    ]
    title = (
        f'"{result["target"]}": {result["n_tested"]:,} rows tested in {result["folds"]} folds, '
        f"split {result['split']}."
    )
    return "\n".join([title, "", *lines])


def _format(measure: str, value: float) -> str:
    if measure.endswith("accuracy"):
        return f"{value:.1%}"
    if measure in ("rmse", "mae"):
        return f"{value:,.0f}" if 1000 <= value < 1e15 else f"{value:.4g}"
    return f"{value:.3f}" if measure == "r2" else f"{value:.2f}"
