import csv
import io
from datetime import datetime

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ulmus._data.columns.written_dates import read_dates
from ulmus._data.columns.written_numbers import NumberStyle


@pytest.fixture
def column(read):
    def column(cells, separator=",", **options):
        text = io.StringIO()
        rows = [["n", "x"], *enumerate(cells)]
        csv.writer(text, delimiter=separator).writerows(rows)
        result = read(text.getvalue(), **options)
        return result.columns["x"], result.notes

    return column


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1e3", "+2", ".5", " 4 ", "007"], [1000, 2, 0.5, 4, 7]),
        (["1,234.5", "12", "1,234,567"], [1234.5, 12, 1234567]),
        (["1.234,5", "12", "1.234"], [1234.5, 12, 1234]),
        (["1\u00a0234,5", "2\u202f000", "0,25"], [1234.5, 2000, 0.25]),
        (["1'234.5", "1’000", "12,34,567.5"], [1234.5, 1000, 1234567.5]),
        (["12%", "7.5 %", "0"], [0.12, 0.075, 0]),
        (["$1,200.50", "-$3", "$-4", "($5)", "$ (6)", "7"], [1200.5, -3, -4, -5, -6, 7]),
        (["1,50 €", "2 €", "-3,25€"], [1.5, 2, -3.25]),
        (["−1.5", "2.5-", "(3)", "１２"], [-1.5, -2.5, -3, 12]),
        (["12 kg", "3.5kg", "4"], [12, 3.5, 4]),
        (["20 m²", "35 m²"], [20, 35]),
        (["1", "NA", "n/a", "?", "-", "#DIV/0!", "NULL", "None", "NaN", " "], [1] + [None] * 9),
    ],
)
def test_numbers(column, cells, numbers):
    assert column(cells)[0] == numbers


def test_a_doubtful_mark_is_told_and_can_be_set(column, read):
    values, notes = column(["1,234", "5,678"])
    assert values == [1234, 5678]
    assert "--decimal comma" in notes
    assert column(["1,234", "5,678"], decimal=",") == ([1.234, 5.678], "")
    assert column(["1,234", "5,678"], ";")[0] == [1.234, 5.678]
    assert "--decimal comma" in column(["1.234", "5.678"], ";")[1]
    assert read("a;b\n1.234;0,5\n5.678;1,5\n").columns["a"] == [1234, 5678]


@pytest.mark.parametrize(
    "stray", ["about 3", "1.2.3", "inf", "1e999", "3,5", "4 kg", "5%", "--1", "10²"]
)
def test_a_stray_cell_among_numbers_is_a_gap(column, stray):
    cells, expected = ["1.5", "2.5", stray, "4.5", "5.5", "6.5"], [1.5, 2.5, None, 4.5, 5.5, 6.5]
    values, notes = column(cells)
    assert values == expected
    assert f'"{stray}" in "x" (row 4)' in notes
    assert column(cells, missing=(stray,)) == (expected, "")


def test_large_numbers_are_written_in_full():
    written = NumberStyle(",").write(np.array([26034218952.5, -0.0, np.nan]))
    assert written.to_pylist() == ["26034218952,5", "0", None]


def test_units_are_never_mixed(column):
    assert column(["1 kg", "2 kg", "9 lb", "4 kg"])[0] == [1, 2, None, 4]


@pytest.mark.parametrize("n_words", [15, 400])
@pytest.mark.parametrize("word", ["trace", "<0.1"])
def test_a_word_on_many_rows_does_not_make_measurements_categories(column, word, n_words):
    values, notes = column([f"{i}.5" for i in range(40)] + [word] * n_words)
    assert values == [i + 0.5 for i in range(40)] + [None] * n_words
    assert f'"{word}" in "x" (row 42)' in notes
    assert f'"{word}"' in column(["1.5", "2.5", "3.5"] + [word] * n_words)[1]


def test_codes_that_are_often_numbers_are_text_with_a_note(column):
    values, notes = column(["2", "3", "4", "5more"] * 5)
    assert values[:4] == ["2", "3", "4", "5more"]
    assert '"5more"' in notes


def test_a_number_can_stand_for_a_gap(column):
    assert column(["1", "-999", "-999.0"], missing=("-999",))[0] == [1, None, None]


def test_categories_take_their_usual_spelling(column):
    cells = [
        "Red",
        "Red",
        " RED ",
        "Ｒed",
        "None",
        "N/A",
        "?",
        "caf\u00e9",
        "caf\u00e9",
        "cafe\u0301",
    ]
    assert column(cells)[0] == ["Red"] * 4 + ["None", None, None] + ["caf\u00e9"] * 3
    assert column(["a", "A", "a", "A"], exact_case=True)[0] == ["a", "A", "a", "A"]


def test_booleans_and_vectors(column, read):
    assert column(["TRUE", "false", ""])[0] == [True, False, None]
    assert read('v,k\n"[1, 2.5]",a\n"[3,4]",b\n,c\n').columns["v[1]"] == [2.5, 4, None]


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%d/%m/%Y",
        "%m/%d/%y",
        "%d.%m.%Y",
        "%d %b %Y",
        "%B %d, %Y",
        "%d-%b-%y",
    ],
)
@pytest.mark.parametrize("time", ["", " %H:%M", " %I:%M:%S %p", "T%H:%M:%SZ"])
def test_dates(column, form, time):
    moments = [
        datetime(2024, 1, 31, 0, 5),
        datetime(1999, 2, 3, 12, 30),
        datetime(2020, 2, 29, 23, 0),
    ]
    expected = [m if time else m.replace(hour=0, minute=0) for m in moments]
    assert column([m.strftime(form + time) for m in moments] + ["n/a"])[0] == [*expected, None]


def test_zones_become_utc(column):
    cells = ["2024-01-31T10:00:00.25+02:00", "2024-01-31 10:00 -0130"]
    assert column(cells)[0] == [
        datetime(2024, 1, 31, 8, 0, 0, 250_000),
        datetime(2024, 1, 31, 11, 30),
    ]


def test_ambiguous_dates_need_a_flag_or_another_column(column, read):
    cells = ["01/01/2024", "01/02/2024"]
    with pytest.raises(ValueError, match=r'row 3, column "x": "01/02/2024".*--dates'):
        column(cells)
    assert column(cells, day_first=True)[0][1] == datetime(2024, 2, 1)
    assert column(cells, day_first=False)[0][1] == datetime(2024, 1, 2)
    assert read("a,b\n01/02/2024,31/01/2024\n").columns["a"] == [datetime(2024, 2, 1)]


def test_an_impossible_date_is_a_gap(column):
    assert column(["2023-02-28", "2023-02-29", "2023-03-01"])[0][1] is None


@given(st.lists(st.datetimes(datetime(1900, 1, 1), datetime(2200, 1, 1)), min_size=1))
def test_dates_match_python(moments):
    cells = pa.array([moment.strftime("%d/%m/%Y %I:%M:%S.%f %p") for moment in moments])
    assert read_dates(cells, day_first=True).tolist() == moments


@given(
    st.lists(st.integers(-(10**12), 10**12), min_size=1),
    st.sampled_from([",.", ".,", " ,", "'."]),
    st.sampled_from(["", "$", "%", "kg"]),
)
def test_numbers_round_trip(cents, marks, unit):
    style = NumberStyle(marks[1], unit, unit_first=unit == "$")
    digits = [f"{c / 100:,.2f}".translate(str.maketrans(",.", marks)) for c in cents]
    values = style.read(pa.array([unit + d if style.unit_first else d + unit for d in digits]))
    np.testing.assert_allclose(
        values, np.array(cents) / (10_000 if unit == "%" else 100), rtol=1e-14
    )
    np.testing.assert_allclose(style.read(style.write(values)), values, rtol=1e-14)


def test_times_of_day_and_durations_are_seconds(column):
    cells = ["8:05", "23:59:30.5", "12:10 AM", "2:05pm", "36:00:01", "n/a"]
    assert column(cells)[0] == [29_100, 86_370.5, 600, 50_700, 129_601, None]
    assert column(["1:02:03", "59:10", "1:10:00"])[0] == [3723, None, 4200]


def test_padded_codes_and_nested_objects_get_a_note(column):
    assert '--numeric "x"' in column(["02134", "10001", "94105", "02134"])[1]
    assert column(["0001", "0002", "0003", "0004"])[1] == ""
    assert "nested objects" in column(['{"a": 1}', '{"a": 2}'])[1]
