"""Text does not become a formula, and a text file's own cells come back as they were."""

import csv
import json

import openpyxl
import pytest

from tests.tables.reading import fill, read_table, rewrite

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =A1", "'=A1"]
HARMLESS = ["-5", "+1.5e3", "-", "a=b", "'tis"]


def test_text_stays_text_in_a_csv_file(tmp_path):
    rows = [{"=name": text, "n": -i} for i, text in enumerate(FORMULAS + HARMLESS)]
    (source := tmp_path / "a.json").write_text(json.dumps(rows))
    rewrite(source, copy := tmp_path / "b.csv", new="=2")
    header, *written = csv.reader(copy.read_text().splitlines())
    assert header == ["'=name", "n", "new"]
    assert [row[0] for row in written] == ["'" + text for text in FORMULAS] + HARMLESS
    assert written[1][1:] == ["-1", "'=2"]
    result = read_table(copy)
    assert [row[0] for row in result.cells] == FORMULAS + HARMLESS
    assert "=name" in result.columns


def test_a_csv_files_own_cells_and_classes_stay(tmp_path):
    (source := tmp_path / "a.csv").write_text("=x,kind\n=A1,+ve\n'=A2,b\nu,\nv,\n")
    fill(source, copy := tmp_path / "b.csv", "kind", ["+ve", "=typed"])
    rows = [line.split(",")[:2] for line in copy.read_text().splitlines()]
    assert rows == [["=x", "kind"], ["=A1", "+ve"], ["'=A2", "b"], ["u", "+ve"], ["v", "'=typed"]]


@pytest.mark.parametrize(
    ("separator", "cells"),
    [
        ("\t", ['they said "soon" again', '"Fine"']),
        ("\t", ['a 32" screen', '"one\tcell"']),
        (",", ['a 32" screen', '"one, cell"']),
        (",", ['"a 32"" screen"', "plain"]),
    ],
)
def test_quotes_stay_as_they_were(tmp_path, separator, cells):
    rows = [["n", "text"], *([str(i), "plain"] for i in range(400)), *(["7", c] for c in cells)]
    (source := tmp_path / "a.txt").write_text("".join(separator.join(r) + "\n" for r in rows))
    rewrite(source, copy := tmp_path / "b.txt", new="new")
    assert copy.read_text() == source.read_text().replace("\n", f"{separator}new\n")


def test_a_number_keeps_its_seventeenth_digit(tmp_path):
    (source := tmp_path / "a.json").write_text('[{"a": 1234567.1234567892, "b": 0.1}]')
    rewrite(source, copy := tmp_path / "b.xlsx")
    assert list(openpyxl.load_workbook(copy).active.values)[1][:2] == (1234567.1234567892, 0.1)
