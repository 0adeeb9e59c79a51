"""Putting the sections together, and writing the page."""

import html
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from ulmus._apps.report.axes import rounded
from ulmus._apps.report.classes import describe_classes
from ulmus._apps.report.numbers import describe_numbers
from ulmus._apps.report.pruning import describe_pruning
from ulmus._apps.report.sample import draw_sample, may_be_training
from ulmus._apps.report.tags import describe_tags
from ulmus._data.columns.tag_targets import TagTargets
from ulmus._data.columns.targets import ClassTargets, NumberTargets
from ulmus._estimators.access import fitted_of, left_out_of, source_of
from ulmus._files import whole_file
from ulmus._labeling.result import Result
from ulmus._model.records.details import SparseDetails
from ulmus._phrases import percent
from ulmus._progress import showing, task
from ulmus._types import Ints
from ulmus._version import __version__

_PAGES: dict[type, tuple[str, Callable[..., dict[str, Any]]]] = {
    ClassTargets: ("classes.html", describe_classes),
    TagTargets: ("tags.html", describe_tags),
    NumberTargets: ("numbers.html", describe_numbers),
}
_MOST_CHARACTERS = 80
# Control characters, overrides of the writing direction, and undecodable bytes of file names.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True)
class Report:
    """A self-contained HTML page. In a notebook it shows itself."""

    _page: str = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page, whole or not at all."""
        with whole_file(path) as draft:
            draft.write_text(self._page, encoding="utf-8", newline="\n")

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles out of the notebook.
        return (
            f'<iframe title="Ulmus report" sandbox srcdoc="{html.escape(self._page)}" '
            'style="width:100%;height:48rem;border:0"></iframe>'
        )


def report(
    model: Any,
    X: Any,
    y: Any = None,
    *,
    new_rows: bool = False,
    title: str | None = None,
    row_numbers: Callable[[Ints], Ints] | None = None,
) -> Report:
    """Describe a fitted model on one page, for a reader who knows the table but no statistics.

    Parameters
    ----------
    model : estimator
        One of Ulmus's classifiers or regressors, fitted to one target.
    X, y
        The rows and targets that it was fitted to, in the same order.
    new_rows : bool, default=False
        Whether X and y are instead rows that it has not seen. The page then shows its mistakes
        on those.
    title : str, optional
        What to call the table.
    row_numbers : function, optional
        Turns an array of positions into the rows' numbers, which by default count from 0.

    Returns
    -------
    Report
        Its ``save(path)`` writes the page.
    """
    return make_report(model, X, y, title, row_numbers, new_rows=new_rows)


def make_report(
    model: Any,
    X: Any,
    y: Any,
    title: str | None,
    row_numbers: Callable[[Ints], Ints] | None,
    result: Result | None = None,
    sections: Mapping[str, Any] | None = None,
    *,
    new_rows: bool = False,
) -> Report:
    """With the ``result`` of a sitting, the page counts what that has filled.

    ``sections`` are those of `sections_of`.
    """
    fitted, source = fitted_of(model), source_of(model, X, y)
    page, describe = _PAGES.get(type(fitted.targets), (None, None))
    is_numeric = isinstance(fitted.targets, NumberTargets)
    if page is None or describe is None or (is_numeric and fitted.targets.n_outputs > 1):
        raise ValueError("a report covers one target, and this model has several. See summary().")
    if fitted.review is None:
        raise ValueError("a model saved by Ulmus 0.1 keeps too little for a report. Fit it again.")
    if not (new_rows or may_be_training(fitted, left_out_of(model), source)):
        raise ValueError(
            f"these are not the {fitted.n_rows:,} rows that the model was fitted to. "
            "For rows that it has not seen, pass new_rows=True."
        )
    schema = fitted.network.encoder.schema
    target = schema.target.name if schema and schema.target else getattr(y, "name", None)
    with showing("auto"), task("Writing the report", 1):
        rows = draw_sample(
            fitted, source, row_numbers or np.asarray, result, is_training=not new_rows
        )
        n_labeled = round(rows.is_labeled.mean() * source.n_rows)
        template = environment().get_template(page)
        return Report(
            template.render(
                describe(model, rows),
                facts=model.summary().to_dict(),
                file=title,
                target=target or "the target",
                n_rows=source.n_rows,
                n_labeled=fitted.review.n_labeled if rows.is_training else n_labeled,
                result=result,
                is_checked=fitted.review.checked is not None and rows.is_training,
                is_asked=fitted.review.progress is not None and rows.is_training,
                n_learned=fitted.review.n_labeled,
                n_sampled=len(rows.numbers),
                is_training=rows.is_training,
                counts_from_zero=row_numbers is None,
                pruning=describe_pruning(model)
                if isinstance(fitted.details, SparseDetails)
                else None,
                **(sections or {}),
            )
        )


def environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("ulmus._apps.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["version"] = __version__
    environment.filters |= {
        "text": _text,
        "commas": "{:,}".format,
        "percent": percent,
        "place": "{:.2%}".format,
        "rounded": rounded,
        "plain": lambda number: f"{number:,.12g}".replace("-", "−"),
    }
    return environment


def _text(value: Any, most: int = _MOST_CHARACTERS) -> str:
    """Make a user's name or label fit on a page. The template escapes the result."""
    text = str(value)
    if len(text) > most:  # long names often differ only at their ends
        text = f"{text[: most - 20]}…{text[-19:]}"
    return _UNPRINTABLE.sub(lambda found: " " if found[0].isspace() else "\ufffd", text)
