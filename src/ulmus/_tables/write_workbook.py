"""Writing xlsx. Text is always written as text, so none of it can become a formula or a link."""

import datetime
import functools
import math
import tempfile
from collections.abc import Callable, Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

import xlsxwriter
from xlsxwriter.exceptions import XlsxWriterException

from ulmus._tables.grid import cell_text
from ulmus._tables.output import Output
from ulmus._tables.phrases import quoted

MAX_ROWS, MAX_COLUMNS, _MAX_CHARACTERS = 1_048_576, 16_384, 32_767
_NO_DATE = datetime.datetime(1980, 1, 1)  # as a zip file has it, so equal runs give equal bytes
_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


def too_large() -> ValueError:
    return ValueError(
        f"a workbook holds at most {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns. "
        "Write to .csv or .parquet."
    )


def _rows(output: Output) -> Iterator[list[Any]]:
    yield from output.grid.above if output.whole else []
    if output.header is not None:
        yield output.header
    for answer in output.answers:
        yield from output.records(answer)


def write_workbook(output: Output, path: Path) -> None:
    with tempfile.TemporaryDirectory(prefix="ulmus-") as scratch:
        book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": scratch})
        book.set_properties({"created": _NO_DATE})
        try:
            sheet = book.add_worksheet(output.grid.sheet)
        except XlsxWriterException:  # an ods name that Excel does not allow
            sheet = book.add_worksheet()
        shown_as = functools.cache(lambda form: book.add_format({"num_format": form}))
        try:
            for i, row in enumerate(_rows(output)):
                if i >= MAX_ROWS or len(row) > MAX_COLUMNS:
                    raise too_large()
                for j, value in enumerate(row):
                    _write_cell(sheet, i, j, value, shown_as)
        except BaseException:
            sheet.row_data_fh.close()
            raise
        try:
            book.close()
        except XlsxWriterException as error:
            raise OSError(f"cannot write the workbook: {error}") from error


def _write_cell(sheet: Any, i: int, j: int, value: Any, shown_as: Callable[[str], Any]) -> None:
    if value is None or value == "" or value != value:
        return
    if isinstance(value, bool):
        sheet.write_boolean(i, j, value)
    elif isinstance(value, Decimal):
        places = len(f"{value:f}".partition(".")[2])
        sheet.write_number(i, j, float(value), shown_as(f"{0:.{places}f}"))
    elif (isinstance(value, float) and math.isfinite(value)) or (
        isinstance(value, int) and abs(value) < 10**15
    ):
        sheet.write_number(i, j, value)
    elif type(value) in _FORMATS and getattr(value, "year", 2000) > 1900:
        sheet.write_datetime(i, j, value, shown_as(_FORMATS[type(value)]))
    elif len(text := cell_text(value)) > _MAX_CHARACTERS:
        raise ValueError(
            f"row {i + 1}, column {j + 1}: {quoted(text)} is longer than the "
            f"{_MAX_CHARACTERS:,} characters of a workbook's cell. Write to .csv or .parquet."
        )
    elif text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own markup, and copy it into the file unescaped.
        sheet.write_rich_string(i, j, text[:1], text[1:2], text[2:])
    else:
        sheet.write_string(i, j, text)
