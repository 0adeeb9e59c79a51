"""A workbook's errors and number formats are ignored in reading, and kept in writing."""

import io
import json
import re
import zipfile
from datetime import date, datetime

import openpyxl
import pytest

from tests.tables.reading import read_table, rewrite
from tests.tables.test_formats import workbook

ROWS = [
    ["name", "ratio", "failed"],
    ["a", 0.5, "#REF!"],
    ["b", "#DIV/0!", "#REF!"],
    ["#N/A", 2, "#REF!"],
]


@pytest.fixture
def source(tmp_path):
    """The table is on a second sheet, away from its corner, above a row of errors only."""
    rows = [[], *([None, *row] for row in ROWS), [None, None, "#DIV/0!"]]
    (path := tmp_path / "a.xlsx").write_bytes(workbook(About=[["#NUM!"]], Data=rows))
    return path


def edit_sheet(path, pattern, replacement):
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            part = old.read(name)
            new.writestr(name, re.sub(pattern, replacement, part) if "sheets/" in name else part)


def test_errors_are_read_as_gaps(source):
    assert read_table(source).columns == {"name": ["a", "b", None], "ratio": [0.5, None, 2]}


@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".jsonl"])
def test_errors_are_written_as_their_codes(source, suffix):
    rewrite(source, copy := source.with_suffix(suffix))
    written = [row[1:4] for row in read_table(copy, typed=False).cells]
    assert written[:3] == [list(map(str, row)) for row in ROWS[1:]]


def test_errors_stay_errors_in_a_workbook(source):
    rewrite(source, copy := source.with_name("b.xlsx"))
    before, after = (openpyxl.load_workbook(p, data_only=True)["Data"] for p in (source, copy))
    for cell in (cell for row in before for cell in row):
        twin = after[cell.coordinate]
        assert (twin.value, twin.data_type) == (cell.value, cell.data_type)


def test_only_known_errors_become_formulas(source):
    edit_sheet(source, b"#REF!", b"#SPILL!")
    edit_sheet(source, b"<t>a</t>", b"<t>#NUM!</t>")
    rewrite(source, copy := source.with_name("b.xlsx"), whole=False)
    cells = [cell for row in openpyxl.load_workbook(copy)["Data"] for cell in row]
    assert {cell.value for cell in cells if cell.data_type == "f"} == {"=#N/A", "=#DIV/0!"}
    assert "failed" not in read_table(copy).columns


def test_cells_need_not_name_their_place(tmp_path):
    (source := tmp_path / "a.xlsx").write_bytes(workbook(Data=ROWS))
    edit_sheet(source, rb' r="\w+"', b"")
    rewrite(source, copy := tmp_path / "b.json")
    assert [row["ratio"] for row in json.loads(copy.read_text())] == [0.5, "#DIV/0!", 2]


def test_flawed_xml_costs_only_the_errors(source):
    edit_sheet(source, b"</worksheet>", b"")
    result = read_table(source)
    assert result.columns["ratio"] == [0.5, None, 2]
    assert "error cells cannot be read" in result.notes


def test_errors_in_ods(tmp_path):
    number = '<table:table-cell office:value-type="float" office:value="1"/>'
    error = (
        '<table:table-cell table:number-columns-repeated="2" office:value-type="string" '
        'office:string-value="" calcext:value-type="error"><text:p>#N/A</text:p></table:table-cell>'
    )
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "calcext")
    )
    rows = "".join(
        f'<table:table-row table:number-rows-repeated="2">{cells}</table:table-row>'
        for cells in (number * 4, number + error + number)
    )
    with zipfile.ZipFile(source := tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml", f'<table:table {spaces} table:name="S">{rows}</table:table>'
        )
    rewrite(source, copy := tmp_path / "b.csv", header=0)
    assert copy.read_text().split() == ["1,1,1,1,x"] * 2 + ["1,#N/A,#N/A,1,x"] * 2


def test_a_sheet_of_questions_keeps_the_number_formats(tmp_path):
    forms = ["000", "0%", '"$"#,##0.00', "mm-dd-yy", "dd.mm.yyyy hh:mm", "General"]
    book = openpyxl.Workbook()
    book.active.append(["code", "share", "price", "day", "at", 2024])
    for i in range(3):
        book.active.append([7, 0.12, 1234567.5, date(2024, 1, 31), datetime(2024, 1, 31, 8), i])
        for cell, form in zip(book.active[i + 2], forms, strict=True):
            cell.number_format = form
    book.active["B4"].number_format = "0.0%"
    book.save(source := tmp_path / "a.xlsx")
    rewrite(source, copy := tmp_path / "b.xlsx", whole=False, expected=("code",))
    before, after = (openpyxl.load_workbook(path).active for path in (source, copy))
    for cell in (cell for row in before for cell in row):
        twin = after[cell.coordinate]
        assert (twin.value, twin.number_format) == (cell.value, cell.number_format)
    assert after.column_dimensions["C"].width > len("$1,234,567.50")


def test_a_cell_merged_downward_counts_for_each_of_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in [["soil", "size"], ["clay", 1], [None, 2], [None, 3], ["sand", 4], [], [None, 5]]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.active.merge_cells("A5:A7")
    book.save(source := tmp_path / "a.xlsx")
    assert read_table(source).columns["soil"] == ["clay", "clay", None, "sand", "sand"]
