import enum
from contextlib import nullcontext

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ulmus._data.columns import as_table, learn_encoder

N = 120
NOISE = np.random.default_rng(0).normal(size=N)
SHUFFLED = np.random.default_rng(0).permutation(N)


def fit(cells, **options):
    return learn_encoder(as_table(pd.DataFrame(cells)), seed=0, **options)


def encode(encoder, columns):
    return encoder.encode(encoder.align(as_table(pd.DataFrame(columns))), np.float64)


def cycled(*values):
    return [values[row % len(values)] for row in range(N)]


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("a", cycled("1.5", "-2", "?", "1e3"), "number"),
        ("a", cycled("007", "010", "123"), "category"),
        ("a", cycled("12345678901234567", "12345678901234568", "n/a"), "category"),
        ("a", cycled(12345678901234567, 12345678901234568), "category"),
        ("a", 1_700_000_000_000_000_000 + 10**9 * SHUFFLED, "number"),
        ("a", cycled("34B", "36B", "36M"), "category"),
        ("a", [f"{row + 1}{'KM'[row % 2]}" for row in range(N)], "number"),
        ("a", cycled("1_2", "3_4"), "category"),
        ("a", cycled("$1,200", "$85", "-"), "number"),
        ("a", cycled("12%", "7.5%"), "number"),
        ("a", cycled("31/01/2024", "2 Feb 2024"), "date"),
        ("a", cycled("1:30", "36:10"), "duration"),
        ("a", cycled("none", "unknown"), "category"),
        ("a", cycled("2011UP", "2012DOWN", "2013UP", "2013DOWN"), "category"),
        ("a", cycled("TRUE", "false", None), "boolean"),
        ("a", cycled("2020-01-31", "2021/05/01", "2020-01-01T10:00:00Z"), "date"),
        ("a", cycled("9:30", "17:05:10"), "time"),
        ("a", cycled("same"), "constant"),
        ("a", cycled("2020-01-01"), "constant"),
        ("a", cycled("New York City area", "Los Angeles County area"), "category"),
        ("a", [f"user{row}" for row in range(N)], "identifier"),
        ("file", [f"mail/{('spam', 'ham')[row % 2]}/{row}.txt" for row in range(N)], "identifier"),
        ("file", [rf"my {('cats', 'dogs')[row % 2]}\{row}.JPG" for row in range(N)], "identifier"),
        ("file", [f"{('offer', 'bill')[row % 2]}_{row}.txt" for row in range(N)], "text"),
        ("a", [f"the order {row} was {'late' if row % 2 else 'fine'}" for row in range(N)], "text"),
        ("a", ["这个产品" + "好坏"[row % 2] + chr(0x4E00 + row) for row in range(N)], "text"),
        ("a", pd.Categorical([f"order {row % 60} was late again" for row in range(N)]), "text"),
        (0, np.arange(N), "identifier"),
        ("column_1", SHUFFLED + 1.0, "identifier"),
        ("Sr. No.", np.arange(N) + 1, "identifier"),
        ("EmployeeNumber", SHUFFLED * 3, "identifier"),
        (0, 2 * np.arange(N), "number"),
        ("depth", np.arange(N), "number"),
        ("atomic_number", np.arange(N) + 1, "number"),
        ("s", np.arange(N), "number"),
        ("customerId", SHUFFLED * 977 + 10**6, "identifier"),
        ("order_id", SHUFFLED * 977 + 10**6, "identifier"),
        ("__index_level_0__", SHUFFLED * 7 + 500, "identifier"),
        ("CUSTOMERID", np.arange(N) + 1, "identifier"),
        ("rowid", np.arange(N) + 1, "identifier"),
        ("acid", np.arange(N), "number"),
        ("paid", SHUFFLED * 977 + 10**6, "number"),
        ("store_id", cycled(1, 2, 3), "number"),
        ("day", np.arange(N), "number"),
        ("a", 1900 + np.arange(N), "number"),
        ("a", 1_700_000_000 + 60 * np.arange(N), "number"),
    ],
)
def test_kinds(name, values, kind):
    warning = pytest.warns(UserWarning, match=f'left out "{name}".* columns=')
    with warning if kind == "identifier" else nullcontext():
        encoder = fit({name: values, "other": NOISE})
    assert encoder.notes()[0].kind == kind
    assert (0 in encoder.origins) == (kind not in ("identifier", "constant"))


def test_a_count_is_used_when_there_is_nothing_else():
    assert fit({"a": np.arange(N)}).notes()[0].kind == "number"


def test_a_row_number_is_found_in_a_sample_of_a_long_file():
    rows = np.sort(np.random.default_rng(0).choice(10**7, 20_000, replace=False))
    with pytest.warns(UserWarning, match="left out"):
        assert fit({0: rows, 1: np.sin(rows)}).notes()[0].kind == "identifier"


def test_identifiers_can_be_kept():
    names = [f"user{row}" for row in range(N)]
    declared = pa.array(names).dictionary_encode()
    table = as_table(pa.table({"id": np.arange(N), "user": names, "declared": declared}))
    notes = learn_encoder(table, seed=0, columns={"id": "number", "user": "category"}).notes()
    assert [note.kind for note in notes] == ["number", "category", "category"]


def test_levels_lie_equally_far_apart_and_unseen_ones_between_them():
    encoder = fit({"c": cycled("a", "b", None, "a")})
    Z = encode(encoder, {"c": ["a", "b", None, "new", " a "]})
    assert_allclose(np.linalg.norm(Z[:3] - Z[[1, 2, 0]], axis=1), 2)
    assert_allclose(np.linalg.norm(Z[:3] - Z[3], axis=1), 2**0.5)
    assert_array_equal(Z[4], Z[0])


@pytest.mark.parametrize("later", [[1, 2], [1.0, 2.0], ["1", "2"], ["1.0", "2.0"]])
@pytest.mark.parametrize("first", [pd.Categorical([1, 2, 3]), ["01", "02", "x"], [1.0, 2, "x"]])
def test_a_level_is_the_same_however_it_was_read(first, later):
    encoder = fit({"c": first}, columns={"c": "category"})
    assert_array_equal(encode(encoder, {"c": later}), encode(encoder, {"c": first})[:2])


def test_levels_beyond_the_most_frequent_have_a_rank():
    values = [f"z{level}" for level in range(1_000) for _ in range(3 if level < 255 else 2)]
    encoder = fit({"c": [*values, "once"]})
    assert set(encoder.parts[0].levels) == {f"z{level}" for level in range(255)}
    assert "745 more by rank (1 rarer" in encoder.notes()[0].action


@pytest.mark.parametrize("n_levels", [5, 255, 1_000])
def test_a_level_can_be_read_back_from_its_columns(n_levels):
    encoder = fit({"c": [f"z{level}" for level in range(n_levels)] * 3})
    (part,) = encoder.parts
    weights, offset, n_codes = part.decoding
    Z = encode(encoder, {"c": [*part.ranked, "unseen"]}).astype(np.float32)
    assert_allclose(Z @ weights + offset, np.arange(n_codes), atol=0.01)


def test_dates_give_cycles_and_the_time_between_columns():
    start = pd.date_range("2020-01-01", periods=N, freq="7h")
    minutes = SHUFFLED + 1
    columns = {"start": start, "end": start + pd.to_timedelta(minutes, "min")}
    encoder = fit(columns)
    Z = encode(encoder, columns)
    for wanted in (np.sin(2 * np.pi * start.hour.to_numpy() / 24), minutes):
        assert np.abs(np.corrcoef(wanted, Z.T)[0, 1:]).max() == pytest.approx(1)
    assert encoder.notes()[0].action == "trend, time of day, weekday"
    assert_allclose(encode(encoder, {k: v.astype(str) for k, v in columns.items()}), Z)
    assert np.isfinite(encode(encoder, {"start": [None], "end": [np.nan]})).all()


def test_texts_that_share_words_lie_close():
    rng = np.random.default_rng(0)
    topics = [["goal", "team", "match", "coach", "win"], ["bank", "loan", "rate", "debt", "tax"]]
    encoder = fit({"t": [" ".join(rng.choice(topics[row % 2], 6)) for row in range(N)]})
    Z = encode(encoder, {"t": ["Goal, team, win!", "team goal", "bank loan", "unheard", None]})
    assert np.linalg.norm(Z[0] - Z[1]) < 0.6 * np.linalg.norm(Z[0] - Z[2])
    assert_array_equal(Z[3], Z[4])


@pytest.mark.parametrize(
    ("first", "later", "message"),
    [
        ([1.0, 2.0], ["tall"], "as numbers, but it holds 'tall'"),
        ([1.0, 2.0], pd.to_datetime(["2020-01-01"]), "as numbers, but it holds dates"),
        (["2020-01-01", "2020-02-01"], ["1 May"], "as dates, but it holds '1 May'"),
        (["2020-01-01", "2020-02-01"], [5], "as dates, but it holds numbers"),
        (pd.to_timedelta([1, 2], "h"), [5], "as durations, but it holds numbers"),
    ],
)
def test_another_kind_at_prediction_is_refused(first, later, message):
    with pytest.raises(ValueError, match=f'column "c" {message}'):
        encode(fit({"c": first}), {"c": later})


@pytest.mark.parametrize("names", [["id", "height", "color"], [0, 1, 2]])
def test_columns_are_matched_by_name(names):
    frame = pd.DataFrame(dict(zip(names, [np.arange(N), NOISE, cycled("a", "b")], strict=True)))
    encoder = fit(frame, columns={names[0]: "drop"})
    expected = encode(encoder, frame)
    assert_array_equal(encode(encoder, frame[names[:0:-1]].assign(extra=1)), expected)
    assert_array_equal(encoder.encode(encoder.align(as_table(frame.to_numpy())), float), expected)


def test_missing_columns_are_refused():
    encoder = fit({"height": NOISE, "weight": NOISE})
    with pytest.raises(ValueError, match=r'no column "height".* Is it "heigth"'):
        encode(encoder, {"heigth": [1], "weight": [2]})
    with pytest.raises(ValueError, match="X has 3 features, but Ulmus is expecting 2"):
        encoder.align(as_table(np.ones((1, 3))))


def test_codes_and_enumerations_are_categories():
    color = enum.Enum("Color", "red blue")
    encoder = fit({"zip": [f"{row % 40:05}" for row in range(N)], "color": cycled(*color)})
    assert [note.action for note in encoder.notes()] == ["one-hot, 40 levels", "one-hot, 2 levels"]
