"""What a user can say about a file, in place of a guess, and the limits on what is read."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

MAX_COLUMNS = 50_000
MAX_CELL_BYTES = 1_000_000
MAX_ROW_BYTES = 32_000_000

Note: TypeAlias = Callable[[str], None]  # tells the user of a guess


@dataclass(frozen=True)
class ReadOptions:
    """``None`` leaves a matter to be guessed."""

    sheet: str | None = None
    separator: str | None = None
    encoding: str | None = None
    header: int | None = None  # the row of the names, from 1; 0 when there is none
    all_rows: bool = False
    decimal: str | None = None
    day_first: bool | None = None
    missing: tuple[str, ...] = ()
    exact_case: bool = False
    labels: str | None = None
    likely_named: bool = True  # whether a first row that could be either is a header
    expected: tuple[str, ...] = ()  # names that the header is likely to hold


def quoted(text: object) -> str:
    """Show a user's text in a message: in quotes, on one line, and short."""
    shown = str(text)
    shown = shown if len(shown) <= 80 else shown[:77] + "..."
    return '"' + "".join(c if c.isprintable() else ascii(c)[1:-1] for c in shown) + '"'


def listed(texts: list[str] | tuple[str, ...]) -> str:
    """Show the first few of several texts."""
    more = f" and {len(texts) - 8:,} more" if len(texts) > 8 else ""
    return ", ".join(map(quoted, texts[:8])) + more


def check_width(n_columns: int) -> None:
    if n_columns > MAX_COLUMNS:
        raise ValueError(
            f"the table has {n_columns:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Check that it has one row for each example."
        )
