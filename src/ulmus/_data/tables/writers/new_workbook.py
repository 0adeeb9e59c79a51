"""Writing xlsx. Text is always written as text, so none of it can become a formula or a link."""

import datetime
import functools
import math
import re
import tempfile
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

import xlsxwriter
from xlsxwriter.exceptions import XlsxWriterException

from ulmus._data.columns.cells import cell_text
from ulmus._data.tables.grid import Clock, ErrorCell
from ulmus._data.tables.output import Output
from ulmus._phrases import quoted

MAX_ROWS, MAX_COLUMNS, _MAX_CHARACTERS = 1_048_576, 16_384, 32_767
_NO_DATE = datetime.datetime(1980, 1, 1)  # as a zip file has it, so equal runs give equal bytes
_MEASURED_ROWS, _WIDEST = 1000, 40
_ERRORS = {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}
_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
    Clock: "[h]:mm:ss",
}


def too_large() -> ValueError:
    return ValueError(
        f"a workbook holds at most {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns. "
        "Write to .csv or .parquet."
    )


def _rows(output: Output) -> Iterator[tuple[list[Any], dict[int, str | int]]]:
    """Yield each row, with the number formats that its cells had."""
    grid, formats = output.grid, output.grid.read_formats()
    for i, row in enumerate(output.titles):
        yield row, formats.get(i, {})
    for i, row in enumerate(output.header_rows, len(grid.above)):
        yield row, formats.get(i, {})
    for answer in output.answers:
        rows = answer.rows
        numbers = rows.cells.row_numbers(rows.first_row)[output.shown(rows)]
        for number, record in zip(numbers.tolist(), output.records(answer), strict=True):
            yield record, _moved(formats.get(number - 1, {}), output.order)
    for number, row in grid.strays.items() if output.whole else ():
        yield from (([], {}), (row, formats.get(number - 1, {})))


def _moved(forms: dict[int, str | int], order: list[int]) -> dict[int, str | int]:
    return {j: forms[k] for j, k in enumerate(order) if k in forms} if forms else forms


class _Exact(float):
    """XlsxWriter shows 16 digits, and some numbers need 17."""

    def __format__(self, form: str) -> str:
        text = super().__format__(form)
        return text if float(text) == self else repr(self)


def write_workbook(output: Output, path: Path) -> None:
    with tempfile.TemporaryDirectory(prefix="ulmus-") as scratch:
        book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": scratch})
        book.set_properties({"created": _NO_DATE})
        try:
            sheet = book.add_worksheet(output.grid.sheet)
        except XlsxWriterException:  # an ods name that Excel does not allow
            sheet = book.add_worksheet()
        shown_as = functools.cache(lambda form: book.add_format({"num_format": form}))
        widths: dict[int, int] = {}
        try:
            for i, (row, forms) in enumerate(_rows(output)):
                if i >= MAX_ROWS or len(row) > MAX_COLUMNS:
                    raise too_large()
                for j, value in enumerate(row):
                    if value is None or value == "" or value != value:
                        continue
                    form = forms.get(j) or _own_format(value)
                    _write_cell(sheet, i, j, value, shown_as(form) if form else None)
                    if form and i < _MEASURED_ROWS:
                        widths[j] = max(widths.get(j, 0), _width(value, form))
        except BaseException:
            sheet.row_data_fh.close()
            raise
        for j, width in widths.items():
            sheet.set_column(j, j, width)
        try:
            book.close()
        except XlsxWriterException as error:
            raise OSError(f"cannot write the workbook: {error}") from error


def _own_format(value: Any) -> str | None:
    if isinstance(value, Decimal):
        places = len(f"{value:f}".partition(".")[2])
        return f"{0:.{places}f}"
    return _FORMATS.get(type(value))


def _width(value: Any, form: str | int) -> int:
    """Room enough for a formatted number or date, which would otherwise show as ####."""
    text = f"{value:,.2f}" if isinstance(value, float) else cell_text(value)
    n_names = len(re.findall("dddd|mmmm", str(form)))  # of days and months
    return min(max(len(text), 6) + 3 + 9 * n_names, _WIDEST)


def _write_cell(sheet: Any, i: int, j: int, value: Any, style: Any) -> None:
    if isinstance(value, bool):
        sheet.write_boolean(i, j, value, style)
    elif isinstance(value, Clock):
        sheet.write_number(i, j, value.days, style)
    elif isinstance(value, ErrorCell) and value in _ERRORS:
        sheet.write_formula(i, j, f"={value}", style, str(value))  # XlsxWriter's only way to one
    elif (isinstance(value, float | Decimal) and math.isfinite(value)) or (
        isinstance(value, int) and abs(value) < 10**15
    ):
        sheet.write_number(i, j, _Exact(value), style)
    elif type(value) in _FORMATS and getattr(value, "year", 2000) > 1900:
        sheet.write_datetime(i, j, value, style)
    elif len(text := cell_text(value)) > _MAX_CHARACTERS:
        raise ValueError(
            f"row {i + 1}, column {j + 1}: {quoted(text)} is longer than the "
            f"{_MAX_CHARACTERS:,} characters of a workbook's cell. Write to .csv or .parquet."
        )
    elif text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own markup, and copy it into the file unescaped.
        sheet.write_rich_string(i, j, text[:1], text[1:2], text[2:])
    else:
        sheet.write_string(i, j, text, style)
