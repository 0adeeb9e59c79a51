"""What the library makes of strings, of ``columns=``, and of the shapes that X can take."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import ulmus
from ulmus._data.columns import as_table, learn_encoder

N = 90
RNG = np.random.default_rng(0)
NOISE = RNG.normal(size=N)
QUICK = {"nodes": "linear", "n_nodes": 20}


def fit(X, **columns):
    return learn_encoder(as_table(X), seed=0, columns=columns or None)


def read(cells, later=None, **columns):
    """The values of one column, as the encoder that was fitted to ``cells`` reads them."""
    table = fit({"a": cells}, **columns).align(as_table({"a": later or cells}))
    return table.column(0).values.tolist()


def kinds(encoder):
    return [note.kind for note in encoder.notes()]


def seconds(text):
    return pd.Timestamp(text).timestamp()


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["$1,200", "$85", "($4)"], [1200, 85, -4]),
        (["12%", "7.5 %", "n/a"], [0.12, 0.075, np.nan]),
        (["1.234,5", "0,25"], [1234.5, 0.25]),
        (["70ml", "85 ml", *map(str, range(60, 70))], [70, 85, *range(60, 70)]),
        (["£480K", "£2.5M", "£900", "£1.1bn"], [480e3, 2.5e6, 900, 1.1e9]),
        (["12,5 k€", "3 M€", "700 €"], [12.5e3, 3e6, 700]),
        (["950", "1.2K", "35K", "4M"], [950, 1200, 35e3, 4e6]),
        (["1 year", "2 years", "3 Years"], [1, 2, 3]),
        (["9 KG", "8kg", "7 kgs"], [9, 8, 7]),
        (["4 acres", "9 acres", *map(str, range(20))], [4, 9, *range(20)]),
        (["273 K", "300 K"], [273, 300]),
        (["3m", "12m", "7"], [3, 12, 7]),
        (["$3 USD", "$4 USD"], [3, 4]),
        (["١٢٣", "٤٥"], [123, 45]),
        (["05", *map(str, range(7, 140))], [5, *range(7, 140)]),
    ],
)
def test_numbers_are_read_as_in_a_file(cells, numbers):
    assert_allclose(read(cells), numbers)


@pytest.mark.parametrize(
    ("text", "utc"),
    [
        ("2023/11/20 9:15:00 PM GMT+5:30", "2023-11-20 15:45"),
        ("2023/11/20 9:15:00 a.m. GMT-4", "2023-11-20 13:15"),
        ("2023/11/20 9:15:00 PM EST", "2023-11-20 21:15"),
        ("Mon Nov 20 2023 21:15:00 GMT+0100 (Central European Time)", "2023-11-20 20:15"),
        ("Mon Nov 20 21:15:00 +0000 2023", "2023-11-20 21:15"),
        ("Mon Nov  6 21:15:00 PST 2023", "2023-11-06 21:15"),
        ("20/Nov/2023:21:15:00 -0700", "2023-11-21 04:15"),
        ("November 20, 2023 at 9 PM", "2023-11-20 21:00"),
        ("2023-11-20T21:15:00,5+01:00[Europe/Paris]", "2023-11-20 20:15:00.5"),
        ("2023年11月20日", "2023-11-20"),
        ("2023-W47-1", "2023-11-20"),
        ("20231120", "2023-11-20"),
    ],
)
def test_dates_are_read_with_their_zones(text, utc):
    assert read(["2020-01-31", "2020-03-01", text])[2] == seconds(utc)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1", "2", "3+"], 'holds numbers, but also many cells such as "3\\+"'),
        (["1 kg", "2 kg", "3 kg", "4 lb", "5 lb"], "convert all to kg"),
        (["1 km", "2 km", "3 m", "4 m", "5 mi", "6 mi"], "convert all to km"),
        (["1 mW", "2 mW", "3 mW", "4 MW", "5 MW"], "convert all to mW"),
        (["2024-01-31 noonish", "2024-02-01 late"], 'holds dates, .* "2024-01-31 noonish"'),
        (["AA", "Aa", "aa"], '"Aa" and "AA" in "a" are read as one value'),
    ],
)
def test_the_library_warns_where_the_command_line_has_a_note(cells, message):
    with pytest.warns(UserWarning, match=message):
        assert kinds(fit({"a": cells * 10, "b": NOISE[: 10 * len(cells)]}))[0] != "number"
    stored = pd.DataFrame({"a": pd.Categorical(cells * 10)})
    assert len(fit(stored).parts[0].levels) == len(cells)


def test_a_stray_word_is_a_gap_with_a_warning():
    cells = [*(f"{x:.2f}" for x in NOISE), "oops"]
    with pytest.warns(UserWarning, match="column \"a\" looks like numbers, but it holds 'oops'"):
        encoder = fit({"a": cells})
    assert np.isnan(encoder.align(as_table({"a": "oops"})).column(0).values[0])
    with pytest.warns(UserWarning, match="'whoops'"):
        assert np.isnan(encoder.align(as_table({"a": "whoops"})).column(0).values[0])


def test_a_stray_word_beyond_the_sample_does_not_end_a_fit():
    x = np.arange(60_000) % 97
    X = pd.DataFrame({"a": x.astype(str)})
    X.loc[[11, 20_011, 40_011], "a"] = ["one", "two", "three"]
    with pytest.warns(UserWarning, match="looks like numbers"):
        model = ulmus.ELMRegressor(**QUICK).fit(X, x)
    assert model.predict({"a": "50"}) == pytest.approx(50, abs=0.1)


def test_an_ambiguous_date_is_a_warning_unless_the_model_knows_the_order():
    with pytest.warns(UserWarning, match='"01/02/2024" could have the day or the month first'):
        assert read(["01/02/2024", "03/04/2024"])[0] == seconds("2024-01-02")
    assert read(["31/01/2024", "01/03/2024"], ["01/02/2024"]) == [seconds("2024-02-01")]


@pytest.mark.parametrize(
    ("cells", "new"),
    [
        (["3G", "4G"], "LTE"),
        (["720p", "1080p"], "4K"),
        (["$1,200", "$80"], "on request"),
        (["Jan 2020", "Feb 2020"], "Q1 2020"),
    ],
)
def test_a_new_name_among_names_that_read_as_quantities_is_a_warning(cells, new):
    with pytest.warns(UserWarning, match=f"holds '{new}'"):
        assert np.isnan(read(cells, [new, cells[0]])).tolist() == [True, False]


def test_a_table_that_is_written_another_way_is_read_in_its_own():
    encoder = fit({"a": ["1,234.5", "2.5"], "d": ["01/31/2024", "02/01/2024"]})
    other = encoder.align(as_table({"a": ["1,234", "2,5"], "d": ["31/01/2024", "02/01/2024"]}))
    assert other.column(0).values.tolist() == [1.234, 2.5]
    assert other.column(1).values[1] == seconds("2024-01-02")
    assert read(["2024-01-31", "2024-02-01"], ["01.02.2024"]) == [seconds("2024-02-01")]


def test_the_word_none_is_the_gap_that_pandas_made_of_it_in_training():
    encoder = fit({"a": ["brick", "stone", None] * 10})
    word, gap, other = encoder.encode(as_table({"a": ["None", None, "slate"]}), np.float64)
    assert_array_equal(word, gap)
    assert (other != gap).any()


@pytest.mark.parametrize("blank", [[None], pd.Series([None], dtype="string")])
def test_a_lone_blank_text_is_a_gap(blank):
    encoder = fit({"a": ["brick", "stone", None] * 10})
    gap = encoder.encode(as_table([None, "brick"]), np.float64)[:1]
    assert_array_equal(encoder.encode(as_table(blank), np.float64), gap)


def test_columns_whose_keys_are_out_of_step_are_refused():
    with pytest.raises(ValueError, match="differ in their keys or order"):
        as_table({"a": {0: 1, 1: 2}, "b": {1: 20, 0: 10}})


def test_another_unit_is_never_converted_and_a_new_one_is_told():
    with pytest.warns(UserWarning, match="holds '3 lb'"):
        assert np.isnan(read(["1 kg", "2 kg"], ["3 lb", "4 lb"])).all()
    with pytest.warns(UserWarning, match="is in kg, and the model learned it without a unit"):
        assert read([1.0, 2.0], ["3 kg", "4 kg"]) == [3, 4]
    assert read(["5K", "2M"], ["7K", "8K"]) == [7e3, 8e3]


@pytest.mark.parametrize("form", ["{}#{}", "{}{}", "pos_{}_{}", "{}*{}Q7Z"])
def test_names_with_reference_numbers_are_learned(form):
    shops = np.array(["KIOSK", "PETROL", "CINEMA", "GROCER"])[RNG.integers(4, size=N)]
    X = {"a": [form.format(shop, 100_000 + 37 * row) for row, shop in enumerate(shops)]}
    model = ulmus.ELMClassifier(**QUICK).fit(X, shops)
    assert model.predict([form.format("CINEMA", 999)]).tolist() == ["CINEMA"]


@pytest.mark.parametrize("make", [lambda: RNG.bytes(16).hex(), lambda: f"INV-{RNG.integers(1e9)}"])
def test_random_codes_stay_identifiers(make):
    with pytest.warns(UserWarning, match='left out "a"'):
        fit({"a": [make() for _ in range(2_000)], "b": np.sin(np.arange(2_000))})


def test_columns_overrides_every_guess():
    X = {
        "zip": [10, 20, 30] * 30,
        "dose": [f"{row:03}" for row in range(N)],
        "note": ["red fox", "red hen", "big fox"] * 30,
        "day": [20240101 + row % 28 for row in range(N)],
        "odd": [{"a": 1}] * N,
    }
    encoder = fit(X, zip="category", dose="number", note="text", day="date", odd="drop")
    assert kinds(encoder) == ["category", "number", "text", "date", "dropped"]
    later = encoder.align(as_table({"zip": "20", "dose": 7, "note": "", "day": 20240105}))
    assert later.column(3).values[0] == seconds("2024-01-05")


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_columns_of_a_matrix_are_given_by_position(container):
    X = np.column_stack([np.arange(N), np.arange(N) % 3, NOISE])
    model = ulmus.ELMRegressor(columns={0: "number", 1: "category", -1: "drop"}, **QUICK)
    y = X[:, 0] + 10 * (X[:, 1] == 1)
    assert_allclose(model.fit(container(X), y).predict(container(X)), y, atol=0.1)
    assert [c["kind"] for c in model.summary().to_dict()["columns"]][2] == "dropped"


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (["city"], "must be a dict"),
        ({"citi": "category"}, 'no column "citi". Did you mean "city"'),
        ({"city": "categorical"}, 'Did you mean "category"'),
        ({5: "drop"}, "X has only 1"),
        ({"city": "number"}, "as numbers, but it holds 'Oslo'"),
    ],
)
def test_mistakes_in_columns_are_named(columns, message):
    with pytest.raises(ValueError, match=message):
        ulmus.ELMFeatures(columns=columns).fit({"city": ["Oslo", "Lima"]})


def test_rows_may_be_dicts():
    X = pd.DataFrame({"x": NOISE, "city": ["Oslo", "Lima", None] * 30})
    model = ulmus.ELMRegressor(**QUICK).fit(X, NOISE + (X["city"] == "Lima"))
    expected, (first, second, third) = model.predict(X[:3]), NOISE[:3]
    rows = [{"x": first, "city": "Oslo"}, {"city": "Lima", "x": str(second)}, {"x": third}]
    assert_allclose(model.predict(rows), expected)
    assert_allclose(model.predict(rows[0]), expected[:1])
    assert_allclose(model.predict(X[:3].to_dict("list")), expected)
    assert_allclose(model.predict(X[:3].to_dict()), expected)
    assert_allclose(model.predict(dict(X[:3])), expected)
    with pytest.raises(ValueError, match="differ in length"):
        model.predict({"x": [1, 2], "city": ["Oslo"]})
    with pytest.raises(ValueError, match="For one row"):
        model.predict(["0.5", "Oslo"])


@pytest.mark.parametrize("container", [list, np.array, pd.Series, pl.Series, pa.array])
def test_texts_need_no_table(container):
    texts = [f"parcel {row} came {'late' if row % 2 else 'early'} today" for row in range(N)]
    y, new = np.arange(N) % 2, container(["so late", "so early"])
    X = pd.DataFrame({"id": range(N), "note": texts})
    for model in (
        ulmus.ELMClassifier(columns={"id": "drop"}, nodes="linear").fit(X, y),
        ulmus.ELMClassifier(nodes="linear").fit(container(texts), y),
    ):
        assert model.predict(new).tolist() == [1, 0]


@pytest.mark.parametrize("container", [pd.DataFrame, pl.DataFrame, pa.table])
def test_lists_of_numbers_are_spread_over_columns(container):
    V = RNG.normal(size=(N, 3))
    X = container({"v": V.tolist(), "x": NOISE})
    assert_array_equal(
        fit(X).encode(as_table(X), float), fit(W := np.c_[V, NOISE]).encode(as_table(W), float)
    )
    assert_array_equal(fit(X).encode(as_table(W), float), fit(X).encode(as_table(X), float))


def test_a_model_keeps_no_texts():
    texts = [f"dear {name}, your order is late" for name in ("Ann", "Bo", "Cy")] * 2
    assert "Ann" not in repr(fit({"a": [*texts, "x y z w"]}, a="text"))


@pytest.mark.parametrize("family", ["ELM", "SparseELM", "SemiSupervisedELM"])
@pytest.mark.parametrize(
    "write",
    ["${:,.0f}".format, lambda v: f"{100 * v:.0f}%", lambda v: f"{v:.1f}".replace(".", ",")],
)
def test_a_regressor_reads_its_target_as_in_a_file(family, write):
    X, y = NOISE[:, None], (1500 + 400 * NOISE).round()
    model = getattr(ulmus, f"{family}Regressor")(**QUICK)
    expected, written = model.fit(X, y).predict(X), pd.Series(map(write, y))
    assert_array_equal(model.fit(X, written).predict(X), expected)
    assert model.score(X, written) == model.score(X, y)
    with pytest.raises(ValueError, match='y must hold numbers, and holds "free"'):
        model.fit(X, [*written[1:], "free"])


def test_reports_and_labeling_read_amounts_as_a_regressor_does():
    X, y = NOISE[:, None], (1500 + 400 * NOISE).round()
    written = np.array([f"${amount:,.0f}" for amount in y], object)
    model = ulmus.ELMRegressor(**QUICK).fit(X, written)
    assert ulmus.report(model, X, written) == ulmus.report(model, X, y)
    written[20:] = None
    assert ulmus.suggest(X, written, task="regression").min() >= 20
    assert_array_equal(ulmus.Labeler(X, written, task="regression").predict()[:20], y[:20])
