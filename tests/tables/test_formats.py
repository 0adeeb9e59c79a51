import io
import json
import zipfile
from contextlib import nullcontext
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.tables.reading import read_table

PLANTS = {
    "code": ["A7", "B2"],
    "height": [1.5, 2],
    "sown": [datetime(2024, 1, 31), datetime(2024, 2, 1)],
}
ARFF = """% a comment
@RELATION plants
@attribute 'leaf size' REAL
@attribute grade {1, 2}
@attribute remark string
@DATA
1.5, 2, 'it\\'s, fine'
% another
?,1,?
{0 3, 2 "x y"}
"""


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def test_xlsx_skips_a_cover_sheet_and_a_title(read):
    rows = [
        ["Plants"],
        [],
        [None, *PLANTS],
        *([None, *row] for row in zip(*PLANTS.values(), strict=True)),
    ]
    content = workbook(About=[["Read me"], ["first"]], Data=rows, More=[["a", "b"], [1, 2]])
    result = read(content, "a.xlsx")
    assert (result.columns, result.numbers) == (PLANTS, [4, 5])
    assert 'sheet "Data"' in result.notes
    for options in ({"sheet": "more"}, {"sheet": "3"}, {"expected": ("b",)}):
        assert read(content, "a.xlsx", **options).columns == {"a": [1], "b": [2]}
    with pytest.raises(ValueError, match=r'no sheet "Dta". Did you mean "Data"'):
        read(content, "a.xlsx", sheet="Dta")


def test_xls():
    assert read_table(Path(__file__).parent / "files" / "plants.xls").columns == PLANTS


def test_ods(read):
    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string" office:string-value="{value}"/>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    rows = "".join(
        f"<table:table-row>{''.join(map(cell, row))}</table:table-row>"
        for row in [["code", "height"], ["A7", 1.5], ["B2", 2]]
    )
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="S">{rows}</table:table>')
    assert read(file.getvalue(), "a.ods").columns == {"code": ["A7", "B2"], "height": [1.5, 2]}


def test_arff(read):
    result = read(ARFF, "a.arff")
    assert result.columns == {
        "leaf size": [1.5, None, 3],
        "grade": ["2", "1", "1"],
        "remark": ["it's, fine", None, "x y"],
    }
    assert result.numbers == [7, 9, 10]
    with pytest.raises(ValueError, match="row 11 has 2 values, but 3"):
        read(ARFF + "1,2\n", "a.arff")


def test_json(read):
    lines = ['{"a": 1.234, "v": [1, 2]}', '{"v": [3, 4], "b": true, "a": null}']
    expected = {"a": [1.234, None], "v[0]": [1, 3], "v[1]": [2, 4], "b": [None, True]}
    assert read("\n\n".join(lines), "a.jsonl").columns == expected
    assert read(f"[\n{','.join(lines)}]", "a.json").columns == expected
    with pytest.raises(ValueError, match="line 2 is not valid JSON"):
        read(f"{lines[0]}\n{{oops}}\n", "a.jsonl")
    with pytest.raises(ValueError, match="row 2 is not a JSON object"):
        read(f"{lines[0]}\n[1]\n", "a.jsonl")


def test_parquet_keeps_its_types(tmp_path):
    table = {
        "n": pa.array([1, None], pa.int8()),
        "price": [Decimal("1.25"), None],
        "day": [date(2024, 1, 31), None],
        "at": pa.array([0, None], pa.timestamp("ns", "Europe/Paris")),
        "took": [timedelta(minutes=1), None],
        "flag": [True, None],
        "grade": pa.array(["1", None]).dictionary_encode(),
        "name": pa.array(["x", None], pa.large_string()),
        "v": pa.array([[0.5, 2], None], pa.list_(pa.float32())),
        "nothing": [None, None],
    }
    pq.write_table(pa.table(table), tmp_path / "a.parquet")
    columns = read_table(tmp_path / "a.parquet").columns
    assert [values[0] for values in columns.values()] == [
        *(1, 1.25, datetime(2024, 1, 31), datetime(1970, 1, 1), 60, True, "1", "x", 0.5, 2)
    ]
    assert {values[1] for values in columns.values()} == {None}


def test_a_huge_row_group_is_read_in_parts(tmp_path, small_parts):
    pq.write_table(pa.table({"n": np.arange(2000)}), tmp_path / "a.parquet")
    result = read_table(tmp_path / "a.parquet")
    assert result.n_pieces > 20
    assert result.columns["n"] == list(range(2000))


@pytest.mark.parametrize("dtype", ["float16", "float32", ">f8", "uint8"])
def test_npy_with_labels(tmp_path, dtype):
    np.save(features := tmp_path / "x.npy", np.asfortranarray([[1, 2], [3, 4], [5, 6]], dtype))
    np.save(tmp_path / "y.npy", ["a", "", "b c"])
    (tmp_path / "y.txt").write_text("a\n\nb c\n")
    (tmp_path / "y.csv").write_text('kind\na\n""\nb c\n')
    for name in ("y.npy", "y.txt", "y.csv"):
        columns = read_table(features, labels=str(tmp_path / name)).columns
        assert columns == {
            "column_1": [1, 3, 5],
            "column_2": [2, 4, 6],
            "label": ["a", None, "b c"],
        }


def test_npy_mistakes(tmp_path):
    np.save(features := tmp_path / "x.npy", np.ones((3, 2)))
    np.save(labels := tmp_path / "y.npy", [1, 2])
    with pytest.raises(ValueError, match="3 rows, but there are 2 labels"):
        read_table(features, labels=str(labels))
    np.save(features, np.array([[1, None]]))
    with pytest.raises(ValueError, match="dtype object"):
        read_table(features)


@pytest.mark.parametrize("decimal", [None, ","])
def test_numbers_stored_as_text_have_their_own_decimal_mark(read, decimal):
    rows = [["stored", "price", "visits"], [1.234, "1.234,5", "2.668"], [5.678, "0,25", "1.001"]]
    records = json.dumps([dict(zip(rows[0], row, strict=True)) for row in rows[1:]])
    for content, name in ((workbook(Data=rows), "a.xlsx"), (records, "a.json")):
        assert read(content, name, decimal=decimal).columns == {
            "stored": [1.234, 5.678],
            "price": [1234.5, 0.25],
            "visits": [2668, 1001],
        }


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ('{"a": [1, 2], "y": ["u", "v"]}', "a.json", "records"),
        ('{"a": {"0": 1, "1": 2}, "y": {"0": "u", "1": "v"}}', "a.json", "records"),
        ('{\n  "data": []\n}', "a.json", "records"),
        ("<HTML><table><tr><td>a</td></tr></table>", "a.xls", "a web page"),
        ("%PDF-1.4\n1 0 obj\n", "a.csv", "a PDF"),
        ("PK\x03\x04", "a.csv.zip", "Unpack it"),
    ],
)
def test_what_is_no_table_is_named(read, content, name, cause):
    with pytest.raises(ValueError, match=cause):
        read(content, name)


@pytest.mark.parametrize(
    ("lines", "labels"),
    [
        ("kind\na\nb\n\n", ["a", "b", ""]),
        ("a\nb\na\n\n", ["a", "b", "a"]),
        ("\na\nb\n\n", ["", "a", "b"]),
        ("1\n\n2\n\n", ["1", "", "2"]),
        ("a\nb\na\nb\n", None),
        ("0,a\n1,\n2,b\n", None),
    ],
)
def test_labels_never_slip_by_a_line(tmp_path, lines, labels):
    np.save(tmp_path / "X.npy", np.eye(3))
    (tmp_path / "y.txt").write_text(lines)
    with pytest.raises(ValueError, match="label") if labels is None else nullcontext():
        cells = read_table(tmp_path / "X.npy", labels=str(tmp_path / "y.txt")).cells
        assert [row[-1] for row in cells] == labels


def test_parquet_bytes_and_durations_have_a_text(tmp_path):
    columns = {
        "word": pa.array([b"cat", b"dog"], pa.large_binary()),
        "key": pa.array([b"\xff\x00", b"\x01\x02"], pa.binary(2)),
        "wait": pa.array([1500, None], pa.duration("ms")),
    }
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    read = read_table(tmp_path / "a.parquet")
    assert read.cells == [["cat", "ff00", "1.5"], ["dog", "0102", None]]
    assert read.columns["wait"] == [1.5, None]
