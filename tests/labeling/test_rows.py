"""An answer follows its row through what people do to a table, and never lands on another."""

import os

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from tests.labeling.tables import customers, known, opened, tell, tickets


@given(st.data())
def test_answers_follow_their_rows_through_sorting_and_extending(tmp_path_factory, data):
    path = tmp_path_factory.mktemp("store") / "answers"
    cells = st.tuples(st.sampled_from(["a", "b", None]), st.sampled_from([0.1, 2.0, np.nan]))
    old = data.draw(st.lists(cells, min_size=1, max_size=8))
    new = data.draw(st.permutations(old + data.draw(st.lists(cells, max_size=4))))
    rows = data.draw(st.lists(st.integers(0, len(old) - 1), unique=True))

    def frame(cells):
        return pd.DataFrame([("x", *row) for row in cells], columns=["same", "word", "number"])

    tell(frame(old), path, rows, [repr(old[row]) for row in rows])
    labels = known(frame(new), path)
    assert sum(label is not None for label in labels) == len(rows)
    if frame(old).notna().any().all():  # else an empty column was left out of the key
        assert all(label in (None, repr(row)) for label, row in zip(labels, new, strict=True))


@pytest.mark.parametrize("kind", [int, str])
def test_rows_are_told_apart_by_the_last_digit_of_a_long_code(path, kind):
    X = pd.DataFrame({"code": [kind(9 * 10**16 + k) for k in range(3)], "text": "same"})
    tell(X, path, [0], ["a"])
    assert known(X[::-1], path) == [None, None, "a"]


def test_equal_rows_keep_their_own_answers_and_go_to_the_blank_copy(path):
    X = pd.DataFrame({"text": ["same", "same", "same", "other"]})
    with opened(X, path, ["given", None, None, None]) as own:
        own.tell([1, 2], ["a", "b"])
    assert known(X[::-1], path, [None, None, None, "given"]) == [None, "a", "b", "given"]


@pytest.mark.parametrize(
    "change",
    [
        lambda X: X,
        lambda X: X.assign(id=np.arange(len(X)) + 1),  # numbered anew
        lambda X: X.assign(note="new"),
        lambda X: X.drop(columns="id"),
        lambda X: X[["hours", "text", "id"]],
        lambda X: X.assign(hours=X.hours.round(14), id=X.id.astype(float)),  # saved by Excel
        lambda X: X.assign(id=X.id.astype(str)),
        lambda X: X.assign(hours=[f"{x} h" for x in X.hours]),  # now read as text
        pa.Table.from_pandas,
    ],
)
def test_answers_survive_what_people_do_to_a_table(path, change):
    tell(tickets(), path, [2, 3, 7], ["a", "b", "c"])
    order = [9, 8, 7, 6, 5, 4, 3, 2, 1, 0, 10, 11]
    labels = known(change(tickets().iloc[order].reset_index(drop=True)), path)
    assert {order[j]: label for j, label in enumerate(labels) if label} == {2: "a", 3: "b", 7: "c"}


def test_answers_given_without_a_column_are_found_with_it(path):
    tell(tickets(), path, [2], ["a"])
    tell(tickets().drop(columns="id"), path, [2, 4], ["b", "c"])
    assert known(tickets(), path)[2:5] == ["b", None, "c"]


def test_without_its_telling_column_a_row_is_not_guessed(path):
    X = tickets().assign(channel=["mail", "phone"] * 6).drop(columns=["id", "hours"])
    tell(X, path, [4, 7], ["a", "b"])
    with pytest.raises(ValueError, match=r'matches a row.*"text" are gone'):
        known(X[["channel"]], path)


def test_rows_that_differ_only_in_their_tenth_digit_are_told_apart(path):
    X = pd.DataFrame({"time": 1_700_000_000.25 + np.arange(9)})
    tell(X, path, [3], ["a"])
    assert known(X[::-1], path).index("a") == 5


def test_a_sparse_matrix_shares_the_store_of_the_dense_one(path):
    X = np.array([[0, 1.5], [0, 0], [2, 0], [1.5, 0]])
    tell(X, path, [0, 1], ["a", "b"])
    assert known(sparse.csr_array(X[::-1]), path) == [None, None, "b", "a"]


def test_the_answer_of_a_missing_row_is_reported_and_kept(path):
    tell(tickets(), path, [2, 4], ["a", "b"])
    with opened(tickets().drop(index=2), path) as own:
        assert '"a" for what was position 2' in own.notes[0]
        own.tell([0], ["c"])
    assert known(tickets(), path)[:5] == ["c", None, "a", None, "b"]


@pytest.mark.parametrize("seed", range(5))
def test_the_store_of_another_table_with_the_same_columns_is_refused_by_name(path, seed):
    tell(customers(seed), path, range(0, 200, 5), "a")
    with pytest.raises(ValueError, match=r"tickets\.answers.*matches a row"):
        known(customers(seed + 100), path)


def test_other_texts_beside_the_same_numbers_are_other_rows(path):
    tell(tickets(), path, [2], ["a"])
    with pytest.raises(ValueError, match="matches a row"):
        known(tickets().assign(text="next month's"), path)


@pytest.mark.parametrize("seed", range(5))
def test_a_customers_answer_stays_with_that_customer_or_is_set_aside(path, seed):
    X = customers(seed)
    tell(X, path, [4], ["five"])
    assert set(known(X.drop(index=4), path)) == {None}
    X.loc[4, "city"] = "Oslo" if X.city[4] != "Oslo" else "Rome"
    assert set(np.delete(known(X, path), 4)) == {None}


def test_keys_that_differ_only_in_their_case_keep_their_own_answers(path):
    X = pd.DataFrame({"key": ["xA1", "xa1", "xB2"], "plan": "basic"})
    tell(X, path, [0, 1], ["upper", "lower"])
    assert known(X[::-1], path) == [None, "lower", "upper"]
    assert known(X[1:], path) == ["lower", None]


@pytest.mark.parametrize(
    "ids", [np.arange(1, 61), np.arange(1001, 1061), [f"T-{k:04}" for k in range(60)]]
)
def test_a_corrected_row_with_an_id_keeps_its_answer(path, ids):
    X = pd.DataFrame({"id": ids, "text": [f"ticket {k}" for k in range(60)], "notes": None})
    tell(X, path, [10, 20, 30], ["a", "b", "c"])
    X.loc[10, "text"], X.loc[20, "notes"] = "quite another text", "ask Ana"
    assert known(X, path)[10:31:10] == ["a", "b", "c"]


def test_a_corrected_row_without_an_id_is_known_by_its_other_cells(path):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 4)), columns=list("abcd"))
    tell(X, path, [10, 20], ["a", "b"])
    X.loc[10, "c"] = 0.5
    assert known(X, path)[10:21:10] == ["a", "b"]


@pytest.mark.parametrize("as_text", [False, True])
def test_answers_survive_renamed_columns_and_times_without_seconds(path, as_text):
    times = pd.Series(pd.date_range("2024-01-01 08:00:17", periods=200, freq="431s"))
    X, saved = customers().drop(columns="customer_id"), times.dt.floor("min")
    if as_text:
        times, saved = times.astype(str), saved.dt.strftime("%Y-%m-%d %H:%M")
    tell(X.assign(time=times), path, [3, 77], ["a", "b"])
    labels = known(X.assign(time=saved).rename(columns={"city": "town", "time": "at"}), path)
    assert {row: label for row, label in enumerate(labels) if label} == {3: "a", 77: "b"}


def test_a_label_that_is_corrected_in_the_table_stands_and_the_conflict_is_shown(path):
    y = [None] * 12
    tell(tickets(), path, [2, 3], ["a", "b"])
    y[2], y[3] = "c", "b"
    with opened(tickets(), path, y) as own:
        assert (own.evidence.label(2), own.status().conflicts) == ("c", (2,))
        assert 'position 2 ("c" in the table, answered "a")' in own.notes[0]
        own.tell([2], ["a"])
    with opened(tickets(), path, y) as own:
        assert (own.evidence.label(2), own.notes) == ("a", [])


class Editor:
    """Does to a table what people do. The frame's index says which row is which."""

    def __init__(self, rng, key, kinds):
        self.rng, self.key, self.kinds, self.n_made = rng, key, kinds, 0
        self.X = self.new_rows(int(rng.integers(15, 60)))
        self.names = dict(zip(self.X, self.X, strict=True))

    def cells(self, kind, n):
        words = np.array(["card", "late", "box", "fee", "van", "lost", "bill", "road", "app"])
        return {
            "plan": lambda: self.rng.choice(["basic", "plus", "pro"], n),
            "city": lambda: self.rng.choice(["Oslo", "Rome", "Lima", "Kyiv"], n),
            "price": lambda: self.rng.uniform(0, 500, n).round(2),
            "text": lambda: [" ".join(self.rng.choice(words, 7)) for _ in range(n)],
        }[kind]()

    def new_rows(self, n):
        index, self.n_made = np.arange(self.n_made, self.n_made + n), self.n_made + n
        keys = {
            "code": [f"C{k * 7919 % 10007:05}" for k in index],
            "serial": [f"T-{k:04}" for k in index],
            "long": 10**8 + index * 15_485_863 % (9 * 10**8),
            "counter": index + 1,
        }
        own = {} if self.key is None else {"id": keys[self.key]}
        return pd.DataFrame(own | {kind: self.cells(kind, n) for kind in self.kinds}, index)

    def sort(self):
        self.X = self.X.iloc[self.rng.permutation(len(self.X))]

    def edit(self):
        kind, rows = self.rng.choice(self.kinds), self.rng.choice(self.X.index, 2, replace=False)
        self.X.loc[rows, kind] = self.cells(kind, 2)

    def delete(self):
        self.X = self.X.drop(index=self.rng.choice(self.X.index, 2))

    def add(self):
        self.X = pd.concat([self.X, self.new_rows(3)])

    def renumber(self):
        if self.key == "counter":
            self.X = self.X.assign(id=np.arange(1, len(self.X) + 1))

    def rename(self):
        self.names[self.rng.choice(list(self.names))] += " new"

    def table(self):
        return self.X.rename(columns=self.names)


def changed_tables(seed, key, kinds, path):
    """Yield each answer as (its row then, the row that it is on now), and the number missed."""
    editor = Editor(rng := np.random.default_rng(seed), key, kinds)
    then = editor.X.copy()
    rows = rng.choice(len(then), 8, replace=False)
    tell(editor.table(), path, rows, [f"row {row}" for row in rows])
    acts = [editor.sort, editor.edit, editor.delete, editor.add, editor.renumber, editor.rename]
    for _ in range(3):
        for act in rng.choice(acts, 2):
            act()
        try:
            labels = known(editor.table(), path)
        except ValueError:  # taken for another table's store, which misplaces nothing
            labels = []
        found = {int(label[4:]): editor.X.iloc[j] for j, label in enumerate(labels) if label}
        n_missed = sum(row in editor.X.index and row not in found for row in rows)
        yield [(then.loc[row], now) for row, now in found.items()], n_missed


@pytest.mark.parametrize("key", [None, "counter", "serial", "code", "long"])
@pytest.mark.parametrize("kinds", [["plan", "city"], ["text"], ["plan", "price", "text"]], ids=str)
def test_no_sequence_of_changes_misplaces_an_answer_or_loses_one_with_an_id(path, key, kinds):
    n_found = 0
    for seed in range(int(os.environ.get("ULMUS_TEST_SEEDS", "5"))):
        path.unlink(missing_ok=True)
        for pairs, n_missed in changed_tables(seed, key, kinds, path):
            for then, now in pairs:
                # Without an id, rows that are equal in all cells are one to any reader.
                is_equal = key in (None, "counter") and then[kinds].equals(now[kinds])
                assert then.name == now.name or is_equal, seed
            assert not n_missed or key in (None, "counter"), seed
            n_found += len(pairs)
    assert n_found > 25
