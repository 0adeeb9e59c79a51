"""A header of two or three rows is read as one."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

from tests.tables.reading import read_table, rewrite

ANSWERS = [
    f"{70 + i},{'yn'[i % 2]},{'Bus' * (i % 3 > 0)},{'Car' * (i % 4 > 1)},{'EW'[i % 2]}"
    for i in range(12)
]
OPTIONS = "\n".join(["ID,Do you work?,You travel by,,Area", ",Response,Bus,Car,Response", *ANSWERS])
QUESTIONS = "\n".join(
    [
        "Start,Q1,Q2",
        "Start Date,Your age?,Your pet?",
        '"{""ImportId"":""start""}","{""ImportId"":""1""}","{""ImportId"":""2""}"',
        *(f"2024-05-{10 + i} 09:00:00,{20 + i},{['cat', 'dog'][i % 2]}" for i in range(12)),
    ]
)


@pytest.mark.parametrize("target", [None, "Area", "Do you work?"])
@pytest.mark.parametrize("header_rows", [None, 2])
def test_a_question_with_a_column_for_each_option(read, target, header_rows):
    result = read(OPTIONS, target=target, header_rows=header_rows)
    names = ["ID", "Do you work?", "You travel by Bus", "You travel by Car", "Area"]
    assert (list(result.columns), result.numbers) == (names, list(range(3, 15)))
    assert ("--header-rows" in result.notes) == (header_rows is None)


def test_single_choices_only(read):
    lines = [f"{70 + i},{'yn'[i % 2]},{'EW'[i % 3 > 0]}" for i in range(12)]
    assert read("\n".join(["ID,Work?,Area", ",Response,Response", *lines])).numbers[0] == 3


def test_codes_above_questions_above_import_keys(read):
    result = read(QUESTIONS, target="Q2")
    assert (list(result.columns), len(result.numbers)) == (["Start", "Q1", "Q2"], 12)
    assert 'read 3 rows as one header: row 1 ("Start, Q1, Q2"), row 2' in result.notes


def test_a_column_goes_by_any_of_its_cells(read):
    assert read(QUESTIONS, target="Your pet?").columns["Your pet?"][:2] == ["cat", "dog"]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("index_name", [None, "site"])
def test_the_levels_of_pandas(tmp_path, suffix, index_name):
    columns = pd.MultiIndex.from_product([["rain", "sun"], ["mean", "max"]])
    frame = pd.DataFrame(np.arange(32).reshape(8, 4) / 7, list("abcdefgh"), columns)
    frame, path = frame.rename_axis(index_name), tmp_path / f"a{suffix}"
    frame.to_csv(path) if suffix == ".csv" else frame.to_excel(path)
    names = [index_name or "column_1", "rain mean", "rain max", "sun mean", "sun max"]
    for expected in ((), ("sun max",), tuple(names)):
        result = read_table(path, expected=expected)
        assert (list(result.columns), len(result.numbers)) == (names, 8)


def test_the_flags_settle_it(read):
    words = "\n".join(["Q1,Q2", "Why?,Who?", *(f"reason {i},{'uv'[i % 2]}" for i in range(6))])
    assert read(words, target="Q2").numbers[0] == 2
    assert read(words, target="Q2", header_rows=2).numbers[0] == 3
    assert read("Survey\n" + words, header=2, header_rows=2).numbers[0] == 4
    assert read(OPTIONS, header_rows=1, target="Area", typed=False).numbers[0] == 2
    assert read(OPTIONS, all_rows=True, target="Area", typed=False).numbers[0] == 2
    with pytest.raises(ValueError, match="fewer than 30 rows"):
        read(words, header_rows=30)


@pytest.mark.parametrize("first", ["Ann,,u", "Ann,,w", "Ann,soon,w", ",,w"])
def test_a_first_row_with_a_gap_or_a_new_class_is_data(read, first):
    lines = [f"name {i},{i},{'uv'[i % 2]}" for i in range(12)]
    assert read("\n".join(["name,size,kind", first, *lines]), typed=False).numbers[0] == 2


def test_a_first_row_with_gaps_and_new_values_throughout_is_data(read):
    lines = [f"name {i},{'NS'[i % 2]},{i},{i * i},{'uv'[i % 2]}" for i in range(12)]
    assert read("\n".join(["name,area,a,b,kind", "Ann,W,,,w", *lines])).numbers[0] == 2


def test_files_keep_the_rows_and_other_outputs_have_one(tmp_path, capsys):
    (source := tmp_path / "a.csv").write_text(OPTIONS)
    for path in (tmp_path / "b.csv", tmp_path / "b.xlsx", None):
        rewrite(source, path)
    lines = (tmp_path / "b.csv").read_text().splitlines()
    assert lines[:2] == [OPTIONS.splitlines()[0] + ",new", OPTIONS.splitlines()[1] + ","]
    assert openpyxl.load_workbook(tmp_path / "b.xlsx").active["D2"].value == "Car"
    assert capsys.readouterr().out.splitlines()[:2] == [
        "ID,Do you work?,You travel by Bus,You travel by Car,Area,new",
        ANSWERS[0] + ",x",
    ]
    assert list(read_table(tmp_path / "b.csv").columns)[3:] == ["You travel by Car", "Area", "new"]


@pytest.mark.parametrize(("first", "is_odd"), [("Why?,Who?", True), ("Why?,u", False)])
def test_a_possible_second_header_over_words_gets_a_note(read, first, is_odd):
    words = "\n".join(["Q1,Q2", first, *(f"reason {chr(97 + i)},{'uv'[i % 2]}" for i in range(12))])
    result = read(words, target="Q2")
    assert (result.numbers[0], "--header-rows 2" in result.notes) == (2, is_odd)
    assert not read(words, target="Q2", header_rows=1).notes


@pytest.mark.parametrize("header", [",,spam", "id,,spam", "id,text,spam"])
@pytest.mark.parametrize("labels", [["ham", "spam", ""] * 4, ["ham", "spam", *[""] * 10]])
@pytest.mark.parametrize("title", ["", "spam,,\n"])
def test_a_column_named_as_one_of_its_classes(read, header, labels, title):
    rows = [f"{i},word {i},{label}" for i, label in enumerate(labels)]
    assert len(read(title + "\n".join([header, *rows]), typed=False, target="spam").cells) == 12
