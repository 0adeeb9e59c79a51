import csv
import gzip
import io
import json
import tempfile
import zipfile
from datetime import date, datetime
from pathlib import Path
from unittest import mock

import openpyxl
import pyarrow.parquet as pq
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.tables.reading import read_table, rewrite
from tests.tables.test_formats import ARFF, workbook
from ulmus._data.tables import grid

LETTERS = "ab 07.,;|\t\"'\r\n=é€"
CELLS = st.text(LETTERS, max_size=6)


def as_csv(rows, ending="\n", **dialect):
    """Python quotes only the line ends that it is told of, so each row is written with CRLF."""
    lines = []
    for row in rows:
        text = io.StringIO()
        csv.writer(text, **dialect).writerow(row)
        lines.append(text.getvalue()[:-2] + ending)
    return "".join(lines)


@settings(max_examples=60)
@given(
    cells=st.lists(st.tuples(CELLS, CELLS), min_size=4, max_size=12),
    separator=st.sampled_from(",;\t|"),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    part_bytes=st.sampled_from([16, 10**6]),
)
def test_round_trip_is_byte_for_byte(cells, separator, ending, quoting, encoding, part_bytes):
    rows = [["n", "one", "twö"], *([str(i), *pair] for i, pair in enumerate(cells))]
    dialect = {"delimiter": separator, "quoting": quoting}
    longer = [[*row, "x" if i else "new"] for i, row in enumerate(rows)]
    with tempfile.TemporaryDirectory() as folder, mock.patch.object(grid, "PART_BYTES", part_bytes):
        source, copy = Path(folder, "in.txt"), Path(folder, "out.txt")
        source.write_bytes(as_csv(rows, ending, **dialect).encode(encoding))
        assert read_table(source, typed=False, expected=("n",)).cells == rows[1:]
        rewrite(source, copy, expected=("n",))
        assert copy.read_bytes() == as_csv(longer, ending, **dialect).encode(encoding)


def shown(cell):
    """A workbook's cell as a spreadsheet shows it."""
    if cell.number_format == "General":
        return "" if cell.value is None else str(cell.value)
    return f"{cell.value:.{len(cell.number_format.partition('.')[2])}f}"


def cells_of(path):
    if path.suffix == ".xlsx":
        return [list(map(shown, row)) for row in openpyxl.load_workbook(path).active][1:]
    if path.suffix.startswith(".json"):
        text = path.read_text(encoding="utf-8")
        text = text if path.suffix == ".json" else f"[{','.join(text.splitlines())}]"
        records = json.loads(text, parse_float=str, parse_int=str)
        return [[value or "" for value in record.values()] for record in records]
    return read_table(path, typed=False, expected=("n",)).cells


@example(cells=["7.70", "0.0", "0.00007", "-0.0", "07"], suffix=".xlsx")
@example(cells=["7.70", "0.0", "0.00007", "-0.0", "07"], suffix=".jsonl")
@given(
    cells=st.lists(st.text("ab 07.,-\"'\n=é", max_size=6), min_size=3, max_size=8),
    suffix=st.sampled_from([".xlsx", ".parquet", ".jsonl", ".json", ".tsv", ".csv.gz"]),
)
def test_cells_survive_other_formats(cells, suffix):
    rows = [[str(i), cell] for i, cell in enumerate(cells)]
    with tempfile.TemporaryDirectory() as folder:
        source, copy = Path(folder, "in.csv"), Path(folder, "out" + suffix)
        source.write_bytes(as_csv([["n", "text"], *rows]).encode())
        rewrite(source, copy, expected=("n",))
        assert cells_of(copy) == [[*row, "x"] for row in rows]


@pytest.fixture
def rewritten(tmp_path):
    def rewritten(content, source, copy, **options):
        (tmp_path / source).write_bytes(content if isinstance(content, bytes) else content.encode())
        rewrite(tmp_path / source, tmp_path / copy, **options)
        return tmp_path / copy

    return rewritten


MESSY = "Title\n\na;b;c\n007;1,50;u\n;;\n8;2;v\n\nSource: me\n"


@pytest.mark.parametrize(
    ("source", "old", "copy", "new"),
    [
        ("a.csv", ",", "b.tab", "\t"),
        ("a.csv", ",", "b.psv", "|"),
        ("a.txt", "|", "b.csv", ","),
        ("a.txt", ";", "b.csv", ";"),
        ("a.arff", ",", "b.arff", ","),
    ],
)
def test_the_separator_suits_the_extension(rewritten, source, old, copy, new):
    written = rewritten("a,b\n1,u\n2,v\n".replace(",", old), source, copy).read_text()
    assert written == "a,b,new\n1,u,x\n2,v,x\n".replace(",", new)


def test_a_file_keeps_titles_blank_rows_and_remarks(rewritten):
    expected = "Title\n\na;b;c;new\n007;1,50;u;x\n;;;\n8;2;v;x\n\nSource: me\n"
    assert rewritten(MESSY, "a.csv", "b.csv").read_text() == expected
    assert gzip.decompress(rewritten(MESSY, "a.csv", "b.csv.gz").read_bytes()).decode() == expected


def test_standard_output_is_plain_csv(tmp_path, capsys):
    (tmp_path / "a.csv").write_text(MESSY, encoding="utf-16")
    rewrite(tmp_path / "a.csv", None)
    assert capsys.readouterr().out == 'a,b,c,new\n007,"1,50",u,x\n,,,\n8,2,v,x\n\nSource: me,,,\n'


def test_the_extension_can_change_the_separator(rewritten):
    assert rewritten("a  b\n1  2\n", "a.txt", "b.csv").read_text() == "a,b,new\n1,2,x\n"
    assert (
        rewritten("a  b\n1  2\n", "a.txt", "b.txt", new="y z").read_text() == 'a b new\n1 2 "y z"\n'
    )
    assert rewritten("a\tb\n1\t2\n", "a.csv", "b.csv").read_text() == "a\tb\tnew\n1\t2\tx\n"


def test_text_stays_text_in_a_workbook(rewritten):
    texts = ["=1+1", "{=A1}", "+A1", "@SUM(A1)", "007", "-0.0", "1e5", "12345678901234567"]
    texts += ["https://example.invalid", "<r><t>a</t></r>", "<r></is><f>A1</f><is></r>"]
    path = rewritten(
        as_csv([["=n", "text"], *enumerate(texts)]), "a.csv", "b.xlsx", new="=2", header=1
    )
    rows = list(openpyxl.load_workbook(path).active.values)
    assert rows == [("=n", "text", "new"), *((i, text, "=2") for i, text in enumerate(texts))]
    with zipfile.ZipFile(path) as archive:
        sheet = archive.read("xl/worksheets/sheet1.xml")
    assert b"<f>" not in sheet
    assert b"hyperlink" not in sheet


def test_a_workbook_keeps_its_cells_types(rewritten):
    rows = [
        ["a", "b", "c", "d"],
        ["12", 12, datetime(2024, 1, 31, 8), True],
        ["x", 0.5, date(2024, 2, 1), None],
    ]
    book = openpyxl.load_workbook(rewritten(workbook(Data=rows), "a.xlsx", "b.xlsx"))
    assert list(book["Data"].values)[1:] == [
        ("12", 12, datetime(2024, 1, 31, 8), True, "x"),
        ("x", 0.5, datetime(2024, 2, 1), None, "x"),
    ]


def test_json_keeps_its_values(rewritten):
    record = {"a": "12", "b": 1.0, "c": {"d": [None]}, " e": False}
    path = rewritten(json.dumps(record), "a.jsonl", "b.jsonl")
    assert path.read_text() == json.dumps(record | {"new": "x"}) + "\n"


def test_arff_stays_arff(rewritten):
    path = rewritten(ARFF, "a.arff", "b.arff", new="it's")
    assert (
        "@attribute grade {1, 2}\n@attribute remark string\n@attribute new string\n"
        in path.read_text()
    )
    assert read_table(path).cells[0] == ["1.5", "2", "it's, fine", "it's"]


def test_added_names_never_repeat(rewritten):
    assert pq.read_schema(rewritten("a,new\n1,2\n", "a.csv", "b.parquet")).names == [
        "a",
        "new",
        "new_2",
    ]


@pytest.mark.parametrize(
    ("name", "new", "cause"),
    [("b.csv", "日", "cp1252"), ("b.xlsx", "y" * 40_000, "32,767")],
    ids=["csv", "xlsx"],
)
def test_a_failed_write_leaves_the_old_file(rewritten, tmp_path, name, new, cause):
    (tmp_path / name).write_text("old")
    with pytest.raises(ValueError, match=cause):
        rewritten("a,é\n1,2\n".encode("cp1252"), "a.csv", name, new=new)
    assert (tmp_path / name).read_text() == "old"
    assert {path.name for path in tmp_path.iterdir()} == {"a.csv", name}


def test_prices_are_numbers_in_a_workbook_and_in_json(rewritten):
    prices = "a,price\nu,1.50\nv,2.25\nw,3.00\n"
    sheet = openpyxl.load_workbook(rewritten(prices, "a.csv", "b.xlsx")).active
    assert [cell.value for cell in sheet["B"][1:]] == [1.5, 2.25, 3]
    records = json.loads(rewritten(prices, "a.csv", "b.json").read_text())
    assert [record["price"] for record in records] == [1.5, 2.25, 3]


def test_a_workbook_keeps_its_types_in_parquet(rewritten):
    rows = [
        ["code", "size", "seen", "mixed"],
        ["007", 12, datetime(2024, 1, 31, 8), 1],
        ["8", 0.5, date(2024, 2, 1), "x"],
        ["9", None, None, 2],
    ]
    assert pq.read_table(rewritten(workbook(Data=rows), "a.xlsx", "b.parquet")).to_pydict() == {
        "code": ["007", "8", "9"],
        "size": [12, 0.5, None],
        "seen": [datetime(2024, 1, 31, 8), datetime(2024, 2, 1), None],
        "mixed": ["1", "x", "2"],
        "new": ["x"] * 3,
    }


def test_no_output_records_its_draft_or_the_time(rewritten):
    header = rewritten(MESSY, "a.csv", "b.csv.gz").read_bytes()[:8]
    assert header[3:] == bytes(5)  # no flag for a name, and no time
    book = openpyxl.load_workbook(rewritten(MESSY, "a.csv", "b.xlsx"))
    assert book.properties.created == book.properties.modified == datetime(1980, 1, 1)


@pytest.mark.parametrize("suffix", [".csv.gz", ".csv.bz2", ".jsonl.xz", ".xlsx", ".parquet"])
def test_equal_runs_give_equal_bytes(rewritten, suffix):
    one, other = (rewritten(MESSY, "a.csv", name + suffix) for name in "bc")
    assert one.read_bytes() == other.read_bytes()
    assert list(filter(None, read_table(one).columns["new"])) == ["x", "x"]
