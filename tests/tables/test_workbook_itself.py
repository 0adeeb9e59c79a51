"""An xlsx workbook comes back as itself, with the column filled and Ulmus's added."""

import io
import shutil
import subprocess
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import pytest
import xlsxwriter

from tests.tables.reading import fill, read_table
from tests.tables.test_formats import workbook
from tests.tables.test_workbook_cells import edit_sheet

FILES = Path(__file__).parent / "files"
PICTURE = bytes.fromhex(
    "89504e470d0a1a0a0000000d49484452000000010000000108000000003a7e9b55"
    "0000000a49444154789c636000000002000148afa4710000000049454e44ae426082"
)
ROWS = [
    ["size", "twice", "kind"],
    [1234567.1234567892, 0, "u"],
    [2, 0, "v"],
    [3, 0, None],
    [4, 0, None],
]


def parts_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture(params=["filter", "table"])
def source(tmp_path, request):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        about, sheet = book.add_worksheet("About"), book.add_worksheet("Data")
        about.write_formula("A1", '=COUNTIF(Data!C:C,"u")', value=1)
        sheet.write("A1", "Sizes")
        for i, row in enumerate(ROWS, 1):
            sheet.write_row(i, 0, row, book.add_format({"bold": i == 1}))
            if i > 1:
                sheet.write_formula(i, 1, f"=2*A{i + 1}", value=2 * row[0])
        if request.param == "filter":
            sheet.autofilter("A2:C6")
        else:
            sheet.add_table("A2:C6", {"columns": [{"header": name} for name in ROWS[0]]})
        chart = book.add_chart({"type": "line"})
        chart.add_series({"values": "=Data!$A$3:$A$6"})
        sheet.insert_chart("H2", chart)
        sheet.insert_image("H20", "a.png", {"image_data": io.BytesIO(PICTURE)})
        sheet.write_comment("A3", "check")
        sheet.write_url("A1", "https://example.invalid", string="Sizes")
        sheet.set_column("A:A", 30)
        sheet.set_row(4, options={"hidden": True})
    return path


def test_only_the_new_cells_differ(source):
    fill(source, copy := source.with_name("b.xlsx"), "kind", ["=1+1", "a<b\x07"])
    before, after = parts_of(source), parts_of(copy)
    changed = {name for name in before if before[name] != after[name]}
    assert after["xl/worksheets/sheet1.xml"] == before["xl/worksheets/sheet1.xml"].replace(
        b"<v>1</v>", b""
    )
    assert changed <= {
        "xl/worksheets/sheet1.xml",
        "xl/worksheets/sheet2.xml",
        "xl/workbook.xml",
        "xl/tables/table1.xml",
    }
    old, new = (openpyxl.load_workbook(path)["Data"] for path in (source, copy))
    for cell in (cell for row in old for cell in row if cell.value is not None):
        twin = new[cell.coordinate]
        assert (twin.value, twin.font.b, bool(twin.comment), bool(twin.hyperlink)) == (
            cell.value,
            cell.font.b,
            bool(cell.comment),
            bool(cell.hyperlink),
        )
    assert [cell.value for cell in new[5][2:]] == ["=1+1", "predicted", 0.5]
    assert (new["C5"].data_type, new["D2"].font.b) == ("s", new["C2"].font.b)
    assert new.row_dimensions[5].hidden
    assert read_table(copy, typed=False).cells[-1][1:3] == ["8", "a<b\x07"]
    if table := new.tables.get("Table1"):
        assert (table.ref, table.autoFilter.ref) == ("A2:E6", "A2:E6")
        assert table.column_names == [cell.value for cell in new[2]]
    else:
        assert new.auto_filter.ref == "A2:E6"
        assert b"Data!$A$2:$E$6" in after["xl/workbook.xml"]


def test_a_workbook_that_libreoffice_saved(tmp_path):
    """It has formulas, a chart, a picture, a filter, a comment, data bars and a second sheet."""
    fill(source := FILES / "trees.xlsx", copy := tmp_path / "b.xlsx", "kind", ["elm", "hazel"] * 11)
    before, after = parts_of(source), parts_of(copy)
    changed = {name for name in before if before[name] != after[name]}
    assert changed == {"xl/workbook.xml", "xl/worksheets/sheet1.xml", "xl/worksheets/sheet2.xml"}
    old, new = (
        parts["xl/worksheets/sheet1.xml"].split(b"</sheetData>") for parts in (before, after)
    )
    assert new[1] == old[1].replace(b"A1:D31", b"A1:F31")
    assert new[0].count(b"</f><v>") == old[0].count(b"</f><v>") == 30
    assert read_table(copy).columns["kind"] == ["elm", "hazel"] * 15


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not on the PATH")
def test_libreoffice_counts_the_new_labels(tmp_path):
    fill(FILES / "trees.xlsx", tmp_path / "b.xlsx", "kind", ["elm", "hazel"] * 11)
    profile = f"-env:UserInstallation={tmp_path.as_uri()}/profile"
    command = ["soffice", profile, "--headless", "--convert-to", "ods", "b.xlsx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert read_table(tmp_path / "b.ods", sheet="Counts", header=0).cells == [["elms", "15"]]


def test_a_workbook_can_be_labeled_in_place_again_and_again(source):
    fill(source, source, "kind", "uv")
    assert fill(source, source, "kind", "v") == ["u", "v", None, None]
    book = openpyxl.load_workbook(source)
    assert [row[2:] for row in list(book["Data"].values)[4:]] == [
        ("v", "predicted", 0.5),
        (None, None, 1),
    ]
    assert book.sheetnames == ["About", "Data"]


def test_formulas_give_way_only_to_labels(tmp_path, capsys):
    """The first of the cells that share a formula spells it out for the others."""
    rows = [["size", "kind", None], [1, "=X1", "=Y1"], [2, "u"], [3, "v"], [4, "u"]]
    (source := tmp_path / "a.xlsx").write_bytes(workbook(Data=rows))
    edit_sheet(source, b"<f>X1</f>", b'<f t="shared" ref="B2:B3" si="0">X1</f>')
    edit_sheet(source, b'<c r="B3".*?</c>', b'<c r="B3" t="str"><f t="shared" si="0"/><v>u</v></c>')
    fill(source, copy := tmp_path / "b.xlsx", "kind", "v")
    values = list(openpyxl.load_workbook(copy).active.values)
    assert values[1:3] == [(1, "v", "=Y1", "predicted", 0.5), (2, "u", None, "given", 1)]
    assert "the formulas of B2, B3" in capsys.readouterr().err


def test_amounts_take_the_format_of_the_given_ones(tmp_path):
    book = openpyxl.Workbook()
    for row in [["size", "price"], [1, 10.5], [2, 20.25], [3, 31.5], [4]]:
        book.active.append(row)
    for place in ("B2", "B3", "B4"):
        book.active[place].number_format = "0.00 €"
    book.save(source := tmp_path / "a.xlsx")
    fill(source, source, "price", [40.5])
    cell = openpyxl.load_workbook(source).active["B5"]
    assert (cell.value, cell.number_format) == (40.5, "0.00 €")


@pytest.mark.parametrize(
    "edits",
    [[(rb' r="\w+"', b"")], [(rb"<(/?)(?=\w)", rb"<\1x:"), (b"xmlns=", b"xmlns:x=")]],
    ids=["no places", "a prefix"],
)
def test_xml_as_other_programs_write_it(tmp_path, edits):
    (source := tmp_path / "a.xlsx").write_bytes(workbook(Data=ROWS))
    for edit in edits:
        edit_sheet(source, *edit)
    fill(source, source, "kind", "vu")
    ElementTree.fromstring(parts_of(source)["xl/worksheets/sheet1.xml"])
    assert read_table(source).columns["kind"] == list("uvvu")


def test_what_another_kind_of_workbook_loses_is_named(tmp_path, capsys):
    source = tmp_path / "a.xls"
    source.write_bytes((FILES / "plants.xls").read_bytes())
    fill(source, tmp_path / "b.xlsx", "new column", [])
    assert "without the workbook's formulas" in capsys.readouterr().err
    with pytest.raises(ValueError, match="would lose"):
        fill(source.rename(tmp_path / "a.xlsx"), tmp_path / "a.xlsx", "new column", [])
