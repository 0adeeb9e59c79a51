"""A sheet costs what its filled cells cost, wherever they lie."""

import io
import zipfile

import openpyxl
import pytest
from python_calamine import CalamineWorkbook

from tests.tables.reading import read_table, rewrite
from ulmus._data.tables.formats.sparse_sheets import closed_up

TABLE = {"x": [0.5, 1.5, 2.5, 3.5], "kind": list("uvuv")}


@pytest.fixture
def sheet_with(tmp_path):
    def sheet_with(other_sheet=False, **cells):
        book = openpyxl.Workbook()
        for row in [list(TABLE), *zip(*TABLE.values(), strict=True)]:
            book.active.append(row)
        sheet = book.create_sheet() if other_sheet else book.active
        for place, value in cells.items():
            sheet[place], sheet[place].number_format = value, "0.00"
        book.save(path := tmp_path / "a.xlsx")
        return path

    return sheet_with


def n_loaded(path):
    content = closed_up(path, path.with_name("copy"))[0].read_bytes()
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
    return sum(sheet.total_height * sheet.total_width for sheet in sheets)


@pytest.mark.parametrize("place", ["Z1048576", "XFD1048576", "A900000", "F40"])
def test_a_stray_cell_is_no_row_and_stays_in_a_workbook(sheet_with, place):
    path = sheet_with(**{place: 7})
    result = read_table(path)
    assert n_loaded(path) < 500
    assert result.columns == TABLE
    assert f'1 row outside the table: row {place.lstrip("AZXFD")} ("7")' in result.notes
    assert read_table(path, all_rows=True).numbers[-1] == int(place.lstrip("AZXFD"))
    rewrite(path, copy := path.with_name("b.xlsx"))
    assert openpyxl.load_workbook(copy).active[place].value == 7


def test_far_cells_of_another_sheet_or_with_only_a_format(sheet_with):
    for path in (sheet_with(True, A1=1, XFD1048576=2), sheet_with(XFD1048576=None)):
        assert n_loaded(path) < 500
        assert read_table(path).columns == TABLE


def test_rows_far_below_are_data_under_their_own_numbers(sheet_with):
    path = sheet_with(A800000=9, B800000="v", A800001="#N/A", B800001="u", XEZ3="hm")
    result = read_table(path)
    assert result.columns["x"] == [*TABLE["x"], 9, None]
    assert result.numbers == [2, 3, 4, 5, 800_000, 800_001]
    rewrite(path, copy := path.with_name("b.xlsx"))
    sheet = openpyxl.load_workbook(copy, data_only=True).active
    assert (sheet["A800000"].number_format, sheet["A800001"].value, sheet["XEZ3"].value) == (
        "0.00",
        "#N/A",
        "hm",
    )


def test_cells_strewn_all_over_are_refused(sheet_with):
    cells = {f"{openpyxl.utils.get_column_letter(i)}{10 * i}": 1 for i in range(1, 4000)}
    with pytest.raises(ValueError, match="filled cells are strewn over"):
        read_table(sheet_with(**cells))


def test_a_stray_cell_in_ods(tmp_path):
    cell = '<table:table-cell office:value-type="float" office:value="1.5"/>'
    empty = '<table:table-cell table:number-columns-repeated="25"/>'
    rows = [
        f"<table:table-row>{cells}</table:table-row>" for cells in [2 * cell] * 3 + [empty + cell]
    ]
    rows[3:3] = [f'<table:table-row table:number-rows-repeated="999996">{empty}</table:table-row>']
    with zipfile.ZipFile(path := tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml", f'<table:table table:name="S">{"".join(rows)}</table:table>'
        )
    result = read_table(path, header=0)
    assert (result.numbers, n_loaded(path) < 500) == ([1, 2, 3], True)
    assert 'row 1000000 ("1.5")' in result.notes


@pytest.mark.parametrize("form", ["hh:mm", "[h]:mm"])
@pytest.mark.parametrize(
    "epoch", [openpyxl.utils.datetime.WINDOWS_EPOCH, openpyxl.utils.datetime.MAC_EPOCH]
)
def test_hours_past_a_day(tmp_path, form, epoch):
    hours, book = [7.5, 24, 36.25, 12, 1500], openpyxl.Workbook()
    book.epoch = epoch
    book.active.append(["n", "took"])
    for i, value in enumerate(hours):
        book.active.append([i, value / 24])
        book.active.cell(i + 2, 2).number_format = form
    book.save(source := tmp_path / "a.xlsx")
    rewrite(source, copy := tmp_path / "b.xlsx")
    for path in (source, copy):
        assert read_table(path).columns["took"] == [3600 * value for value in hours]
