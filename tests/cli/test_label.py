import io
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ulmus import load


def test_fills_the_blanks_and_keeps_every_cell(ulmus, flowers):
    result = ulmus("label few.csv --target species --model m.ulmus")
    assert [dict(list(row.items())[:6]) for row in result.rows] == flowers.rows
    assert result.column("species_source") == (["given"] + ["predicted"] * 5) * 15
    confidence = np.array(result.column("species_confidence"), float)
    assert (confidence[::6] == 1).all()
    assert ((confidence > 1 / 3) & (confidence <= 1)).all()
    assert "estimated accuracy" in result.err
    assert 'left out "id"' in result.err
    assert ulmus("predict m.ulmus full.csv").column("species_predicted") == flowers.species


def test_a_number_gets_an_interval(ulmus, flowers):
    flowers.write("few.csv", every=3, hidden="weight", blank="n/a")
    result = ulmus("label few.csv -t weight")
    weight, low, high = (
        np.array(result.column(f"weight{s}"), float) for s in ("", "_low", "_high")
    )
    assert "--task classification" in result.err
    assert result.column("weight")[::3] == [row["weight"] for row in flowers.rows[::3]]
    assert np.abs(weight - flowers.weight).mean() < 0.3 * flowers.weight.std()
    assert ((low <= weight) & (weight <= high)).all()
    assert ((low <= flowers.weight) & (flowers.weight <= high)).mean() > 0.8


def test_new_numbers_are_written_as_the_table_writes_them(ulmus):
    lines = [f"{i},5;{f'{2 * i},25 €' if i % 2 else ''}" for i in range(40)]
    Path("a.csv").write_text("\r\n".join(["size;price", *lines]), "cp1252", newline="")
    ulmus("label a.csv -t price -o b.csv")
    size, price, source, _, _ = (
        Path("b.csv").read_bytes().split(b"\r\n")[21].decode("cp1252").split(";")
    )
    assert (size, source, price[-1], "." in price) == ("20,5", "predicted", "€", False)
    assert float(price[:-1].replace(",", ".")) == pytest.approx(40.25, abs=2)


@pytest.mark.parametrize(("blank", "flag"), [("?", ""), ("NA", ""), ("-1", "--unlabeled -1")])
def test_other_marks_for_a_blank(ulmus, flowers, blank, flag):
    for row in flowers.rows:
        row["species"] = row["species"].replace("None", "iris")
    flowers.write("few.csv", every=6, blank=blank)
    result = ulmus(f"label few.csv -t species {flag}")
    assert result.column("species") == [row["species"] for row in flowers.rows]


def test_minus_one_is_a_class_unless_the_user_says_otherwise(ulmus, flowers):
    flowers.write("few.csv", every=6, blank="-1")
    result = ulmus("label few.csv -t species")
    assert set(result.column("species_source")) == {"given"}
    assert "--unlabeled" in result.err


def test_labels_merge_across_case_and_spaces(ulmus, flowers):
    flowers.rows[0]["species"], flowers.rows[6]["species"] = " ROSE ", "roses"
    flowers.write("few.csv", every=6)
    result = ulmus("label few.csv -t Species --model m.ulmus")
    assert load("m.ulmus").classes_.tolist() == ["None", "lily", "rose", "roses"]
    assert result.column("species")[0] == " ROSE "
    assert 'Is it "rose"?' in result.err
    ulmus("label few.csv -t species --model m.ulmus --exact-case")
    assert "ROSE" in load("m.ulmus").classes_


def test_a_wrong_label_is_named_by_its_row(ulmus, flowers):
    flowers.rows[12]["species"] = "lily"
    flowers.write("few.csv", every=3)
    Path("few.csv").write_text("Title\n\n" + Path("few.csv").read_text())
    assert "may be wrong: row 16." in ulmus("label few.csv -t species").err


def test_min_confidence_leaves_doubtful_rows_blank(ulmus, flowers):
    halfway = "091,12.00,9.00,clay,,120.0\n"
    Path("few.csv").write_text(Path("few.csv").read_text() + halfway)
    confidence = np.array(ulmus("label few.csv -t species").column("species_confidence"), float)
    least = np.median(confidence)
    result = ulmus(f"label few.csv -t species --min-confidence {least}")
    is_blank = confidence < least
    assert is_blank[-1]
    assert result.column("species") == np.where(is_blank, "", [*flowers.species, ""]).tolist()
    assert [not source for source in result.column("species_source")] == is_blank.tolist()


def test_standard_input_without_a_header(ulmus, flowers, monkeypatch):
    flowers.write("few.txt", every=6, header=False, delimiter="\t")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(Path("few.txt").read_bytes())))
    lines = ulmus("label - -t 5 -o -").out.splitlines()
    assert [line.split(",")[4] for line in lines] == flowers.species


def test_workbook_to_workbook(ulmus, flowers):
    frame = pd.read_csv("few.csv", dtype={"id": str}, keep_default_na=False)
    frame["species"] = frame["species"].map({"rose": 10, "None": 20, "lily": 30})
    frame.to_excel("a.xlsx", index=False)
    ulmus("label a.xlsx -t species -o b.xlsx")
    rows = list(openpyxl.load_workbook("b.xlsx").active.values)[1:]
    assert [row[4] for row in rows] == np.repeat([10, 20, 30], 30).tolist()
    assert (rows[1][0], type(rows[1][7])) in (("002", float), ("002", int))


def test_filled_and_suggested_cells_keep_a_workbooks_formats(ulmus):
    book = openpyxl.Workbook()
    book.active.append(["x", "share"])
    for i in range(30):
        book.active.append([i / 7, [i / 100, None, "#N/A"][i % 3]])
        book.active.cell(i + 2, 1).number_format = "0." + "0" * (1 + i % 4)
        book.active.cell(i + 2, 2).number_format = "General" if i % 3 else "0%"
    book.save("a.xlsx")
    ulmus("label a.xlsx -t share -o b.xlsx")
    cells = openpyxl.load_workbook("b.xlsx").active["B"][1:]
    assert {(cell.data_type, cell.number_format) for cell in cells} == {("n", "0%")}
    ulmus("suggest a.xlsx -t share -o c.xlsx")
    for x, *_, row in list(openpyxl.load_workbook("c.xlsx").active)[1:]:
        assert x.number_format == book.active.cell(row.value, 1).number_format


@pytest.mark.parametrize("kind", [pa.int8(), pa.float32(), pa.dictionary(pa.int32(), pa.string())])
def test_parquet_keeps_the_targets_type(ulmus, flowers, kind):
    codes = pa.array(np.repeat(["1", "2", "3"], 30))
    few = pa.array([None if i % 6 else code for i, code in enumerate(codes.to_pylist())])
    vectors = [[float(row["length"]), float(row["width"])] for row in flowers.rows]
    pq.write_table(pa.table({"embedding": vectors, "kind": few.cast(kind)}), "a.parquet")
    ulmus("label a.parquet -t kind -o b.parquet")
    table = pq.read_table("b.parquet")
    assert table["embedding"].to_pylist() == vectors
    assert table["kind"].type == kind
    assert table["kind"].to_pylist() == codes.cast(kind).to_pylist()


def test_npy_features_with_labels(ulmus, flowers):
    np.save("x.npy", [[float(row["length"]), float(row["width"])] for row in flowers.rows])
    truth = np.repeat([0, 1, 2], 30)
    np.save("y.npy", np.where(np.arange(90) % 6, -1, truth))
    result = ulmus("label x.npy --labels y.npy --unlabeled -1 --model m.ulmus")
    assert result.column("label") == truth.astype(str).tolist()
    assert ulmus("predict m.ulmus x.npy").column("label_predicted") == result.column("label")


def test_one_digit_for_each_class_is_read_as_classes(ulmus):
    Path("a.csv").write_text("x,y\n1,3\n2,\n11,7\n12,\n21,9\n22,\n")
    result = ulmus("label a.csv -t y")
    assert result.column("y") == list("337799")
    assert "cannot be estimated" in result.err


def test_a_word_among_numbered_classes_is_pointed_out(ulmus):
    Path("a.csv").write_text("x,y\n1,1\n2,1\n3,\n11,2\n12,2\n13,two\n")
    assert 'also holds "two"' in ulmus("label a.csv -t y").err


def test_with_no_blank_the_likely_mark_is_named(ulmus, flowers):
    flowers.write("few.csv", every=6, blank="todo")
    assert '--unlabeled "todo"' in ulmus("suggest few.csv -t species", status=2).err


def test_a_parquet_target_of_durations_is_filled_in_seconds(ulmus):
    waits = pa.array([None if i == 15 else 60_000 * i + 500 for i in range(30)], pa.duration("ms"))
    pq.write_table(pa.table({"x": np.arange(30) / 7, "y": waits}), "a.parquet")
    ulmus("label a.parquet -t y -o b.parquet")
    filled = np.array(pq.read_table("b.parquet")["y"].to_pylist(), float)
    np.testing.assert_allclose(filled, 60 * np.arange(30) + 0.5, rtol=0.05)


def test_a_heading_is_no_class_and_stays_in_the_file(ulmus):
    lines = ["kind,x", "North,", "a,1.5", ",2", ",2.5", "South,", "b,11", ",12", ",13"]
    Path("a.csv").write_text("\n".join(lines))
    assert "--all-rows" in ulmus("label a.csv -t kind -o b.csv").err
    written = Path("b.csv").read_text().splitlines()
    assert [line.split(",")[0] for line in written] == ["kind", "North", *"aaa", "South", *"bbb"]
    assert written[5] == "South,,,"


def test_remarks_beside_the_table_are_not_learned_from(ulmus, flowers):
    lines = Path("few.csv").read_text().splitlines()
    remarks = {2: "Legend", 3: "blank = not known"}
    Path("a.csv").write_text("\n".join(f"{x},,{remarks.get(i, '')}" for i, x in enumerate(lines)))
    assert '"column_8" (remarks' in ulmus("label a.csv -t species --model m.ulmus").err
    assert "column_8" not in load("m.ulmus").feature_names_in_
    ulmus("predict m.ulmus a.csv -o b.csv")
    ulmus("label b.csv -t species --model m.ulmus")
    assert "column_8" not in load("m.ulmus").feature_names_in_


def test_rows_that_a_spreadsheet_left_unsplit_are_explained(ulmus, flowers):
    pd.read_csv("few.csv", sep="\t").to_excel("a.xlsx", index=False)
    assert "Text to Columns" in ulmus("label a.xlsx -t species", status=2).err
