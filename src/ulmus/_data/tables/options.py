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
    header_rows: int | None = None  # how many rows the names take
    all_rows: bool = False
    decimal: str | None = None
    day_first: bool | None = None
    missing: tuple[str, ...] = ()
    exact_case: bool = False
    labels: str | None = None
    likely_named: bool = True  # whether a first row that could be either is a header
    expected: tuple[str, ...] = ()  # names that the header is likely to hold


def check_width(n_columns: int) -> None:
    if n_columns > MAX_COLUMNS:
        raise ValueError(
            f"the table has {n_columns:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Check that it has one row for each example."
        )
