"""Whatever words a table holds and wherever it has gaps, each row comes out, in its place."""

import csv
import gzip
import io
import json
import random
import re
from pathlib import Path

import openpyxl
import pyarrow.parquet as pq
import pytest

from tests.cli.conftest import ulmus  # noqa: F401
from tests.tables.reading import rewrite
from tests.tables.test_formats import workbook

NAMES = ["name", "text", "size", "count", "day", "kind"]
AWKWARD = ["Total", "Grand total", "Average", "Mean", "Max", "Min", "Count", "Sum", "Source: me"]
AWKWARD += ["#", "# note", "#1", "*", "-", "--", "---", "___", '"', '"Total', 'a "b"', "it's"]
AWKWARD += ["Total Recall", "a, b", "a;b", "two\nlines", "kg", *NAMES]
OUTPUTS = [None, ".csv", ".tsv", ".csv.gz", ".xlsx", ".parquet", ".json", ".jsonl"]


def awkward_table(rng):
    """Some of the columns in any order. The classes come from a few words."""
    classes, gaps = rng.sample(AWKWARD, 3), rng.choice([0, 0.05, 0.2, 0.5])
    makers = {
        "name": lambda: rng.choice(AWKWARD),
        "text": lambda: " ".join(rng.choices(AWKWARD, k=rng.randint(1, 4))),
        "size": lambda: str(rng.randrange(1, 4000, 2) / 4),
        "count": lambda: str(rng.randint(1, 9)),
        "day": lambda: f"2024-03-{rng.randint(10, 28)}",
        "kind": lambda: rng.choice(classes) if rng.random() < 0.5 else "",
    }
    names = [*rng.sample(NAMES[:-1], rng.randint(1, 5)), "kind"]
    if rng.random() < 0.3:
        rng.shuffle(names)
    n_rows = rng.randint(20, 60)
    rows = [[makers[n]() if rng.random() >= gaps else "" for n in names] for _ in range(n_rows)]
    return names, rows


def save(path, rows):
    if path.suffix == ".xlsx":
        path.write_bytes(workbook(Data=[[c or None for c in row] for row in rows]))
        return
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter="\t" if path.suffix == ".tsv" else ",").writerows(rows)


def rows_of(path, printed):
    """Read with other tools than those under test."""
    if path is None:
        return list(csv.reader(io.StringIO(printed)))[1:]
    if path.suffix == ".xlsx":
        rows = list(openpyxl.load_workbook(path).active.values)[1:]
    elif path.suffix == ".parquet":
        rows = [row.values() for row in pq.read_table(path).to_pylist()]
    elif path.suffix.startswith(".json"):
        text = path.read_text(encoding="utf-8")
        records = json.loads(text if path.suffix == ".json" else f"[{','.join(text.splitlines())}]")
        rows = [record.values() for record in records]
    else:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", newline="") as file:
            rows = list(csv.reader(file, delimiter="\t" if path.suffix == ".tsv" else ","))[1:]
    return [["" if cell is None else str(cell) for cell in row] for row in rows]


@pytest.mark.parametrize("output", OUTPUTS)
@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
def test_every_row_comes_out_in_order(tmp_path, capsys, suffix, output):
    rng = random.Random(f"{suffix} {output}")
    for _ in range(4):
        names, rows = awkward_table(rng)
        rows.append(next(row for row in rows if any(row)))  # a sheet cannot end in blank rows
        save(source := tmp_path / f"in{suffix}", [names, *rows])
        path = output and tmp_path / f"out{output}"
        rewrite(source, path, target=rng.choice(["kind", None]), expected=names)
        if suffix == ".xlsx" and (output or ".csv").startswith((".csv", ".tsv")):
            rows = [["'" * bool(re.match("-+ ", cell)) + cell for cell in row] for row in rows]
        assert rows_of(path, capsys.readouterr().out) == [[*row, "x" * any(row)] for row in rows]


@pytest.mark.parametrize("output", ["", "-o b.csv", "-o b.xlsx", "-o b.parquet", "-o b.jsonl"])
def test_the_commands_answer_row_for_row(ulmus, output):  # noqa: F811
    rows = [[f"item {i}", str(i % 2 * 20 + i % 5 + 10), "ab"[i % 2] * (i < 8)] for i in range(20)]
    rows[9:9] = [["", "", ""], ["---", "-", ""], ["name", "size", "kind"]]
    rows = [["", "kg", ""], *rows, ["Total", "440", ""]]
    save(Path("a.csv"), [["name", "size", "kind"], *rows])
    for command in ("label a.csv -t kind --model m.ulmus --n-nodes 9", "predict m.ulmus a.csv"):
        printed = ulmus(f"{command} {output}").out
        written = rows_of(Path(output[3:]) if output else None, printed)
        assert [i for i, row in enumerate(written) if not row[-1]] == [0, 10, 12, 24]
        assert [row[:2] for row in written if row[-1]] == [
            row[:2] for i, row in enumerate(rows) if i not in (0, 10, 12, 24)
        ]


@pytest.mark.parametrize(("blank", "n_records"), [("", 4), (",", 5)])
def test_an_empty_line_stays_one_and_is_no_record(tmp_path, blank, n_records):
    (source := tmp_path / "a.csv").write_text(f"a,b\n1,u\n2,v\n{blank}\n3,u\n4,v\n")
    rewrite(source, tmp_path / "b.csv")
    rewrite(source, tmp_path / "b.jsonl")
    assert (tmp_path / "b.csv").read_text().splitlines()[3] == 2 * blank
    assert len((tmp_path / "b.jsonl").read_text().splitlines()) == n_records
