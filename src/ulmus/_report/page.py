"""Putting the sections together, and writing the page."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

import ulmus
from ulmus._estimators.sparse import SparseELM
from ulmus._estimators.tasks import Classifier, Regressor
from ulmus._files import whole_file
from ulmus._moments import Source
from ulmus._progress import task
from ulmus._report.axes import rounded
from ulmus._report.classes import describe_classes
from ulmus._report.numbers import describe_numbers
from ulmus._report.pruning import describe_pruning
from ulmus._report.rows import sample_rows
from ulmus._types import Ints

_MOST_CHARACTERS = 80
# Control characters, overrides of the writing direction, and undecodable bytes of file names.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def write_report(
    path: Path,
    model: Classifier | Regressor,
    source: Source,
    *,
    file: str,
    target: str,
    row_numbers: Callable[[Ints], Ints],
) -> None:
    """Write the page for a model of one target that has just been fitted to ``source``.

    ``row_numbers`` turns positions in ``source`` into the numbers that the user knows rows by.
    """
    with task("Writing the report", 1):
        facts, rows = model.summary().to_dict(), sample_rows(model, source, row_numbers)
        if isinstance(model, Classifier):
            template, sections = "classes.html", describe_classes(model, rows)
        else:
            template, sections = "numbers.html", describe_numbers(model, rows)
        page = (
            _environment()
            .get_template(template)
            .render(
                sections,
                facts=facts,
                file=file,
                target=target,
                n_sampled=len(rows.numbers),
                pruning=describe_pruning(model) if isinstance(model, SparseELM) else None,
                version=ulmus.__version__,
            )
        )
    with whole_file(path) as draft:
        draft.write_text(page, encoding="utf-8", newline="\n")


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("ulmus._report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "text": _text,
        "commas": "{:,}".format,
        "percent": _percent,
        "place": "{:.2%}".format,
        "rounded": rounded,
        "plain": lambda number: f"{number:,.12g}".replace("-", "−"),
    }
    return environment


def _text(value: Any) -> str:
    """Make a user's name or label fit on a page. The template escapes the result."""
    text = str(value)
    if len(text) > _MOST_CHARACTERS:  # long names often differ only at their ends
        text = f"{text[: _MOST_CHARACTERS - 20]}…{text[-19:]}"
    return _UNPRINTABLE.sub(lambda found: " " if found[0].isspace() else "\ufffd", text)


def _percent(share: float) -> str:
    """Round to a whole percent, but never to "none" or "all" unless that is so."""
    if 0 < share < 0.005:
        return "<1%"
    return f"{min(share, 0.999):.1%}" if 0.99 < share < 1 else f"{share:.0%}"
