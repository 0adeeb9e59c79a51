"""No answer is lost: the store, and how answers find their rows."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats

from ulmus._data.columns import as_table
from ulmus._labeling import StoreError, store_beside
from ulmus._labeling.book import Book
from ulmus._labeling.store import Store

REFERENCE = Path(__file__).parent / "version_1.answers"


def tickets(n=12):
    return pd.DataFrame(
        {
            "id": np.arange(n) + 1,
            "text": [f"ticket über {i % 10}" for i in range(n)],
            "hours": [np.nan if i == 3 else (i % 10) / 3 for i in range(n)],
        }
    )


@pytest.fixture
def path(tmp_path):
    return tmp_path / "tickets.answers"


def book(X, path=None, y=None, **options):
    return closing(Book(as_table(X), y, store=path, **options))


def known(X, path, y=None):
    with book(X, path, y) as opened:
        return opened.known().tolist()


def tell(X, path, rows, labels):
    with book(X, path) as opened:
        opened.tell(rows, labels)


def test_the_reference_file_opens_as_it_was_written(path):
    """It was written once, by format 1, and must never be written again."""
    shutil.copy(REFERENCE, path)
    with book(tickets(), path) as opened:
        labels = opened.answers.labels
        assert opened.known().tolist() == ["tech", "tech", None, "café", *[None] * 6, 7, None]
        assert (labels.skipped, list(labels.checks)) == ({5}, [3])
        assert [labels.values[code] for code in sorted(labels.declared)] == ["billing", "spare"]
        assert opened.answers.order.tolist() == [11, 9, 3, 5, 2, 0, 8, 7, 6, 10, 4, 1]
        assert opened.answers.store.history() == [(4, 0.5, 0.25, 0.75)]


def test_a_matrix_keeps_its_hashes():
    with book(np.array([[0, 1.5], [np.nan, 2]])) as opened:
        assert opened.answers.fingerprints.sums.tolist() == [
            5952496798463076123,
            10570735011945963381,
        ]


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
    with book(X, path, ["given", None, None, None]) as opened:
        opened.tell([1, 2], ["a", "b"])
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


def test_without_its_telling_column_a_row_is_found_in_its_place_or_not_at_all(path):
    X = tickets().assign(channel=["mail", "phone"] * 6).drop(columns=["id", "hours"])
    tell(X, path, [4, 7], ["a", "b"])
    assert known(X[["channel"]], path) == known(X, path)
    with pytest.raises(ValueError, match="matches a row"):
        known(X[["channel"]][::-1], path)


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
    with book(tickets().drop(index=2), path) as opened:
        assert opened.notes[0].startswith("1 answer matches no row")
        opened.tell([0], ["c"])
    assert known(tickets(), path)[:5] == ["c", None, "a", None, "b"]


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (tickets().assign(text="next month's"), "matches a row"),
        (tickets().rename(columns={"text": "body"}), 'columns "text"'),
    ],
)
def test_the_store_of_another_table_is_refused(path, other, message):
    tell(tickets(), path, [2], ["a"])
    with pytest.raises(ValueError, match=message):
        known(other, path)


def test_a_store_without_answers_takes_any_table_and_task(path):
    with book(tickets(), path, task="regression"):
        pass
    with book(np.eye(3), path, task="classification") as opened:
        opened.tell([0], ["a"])
    assert known(np.eye(3), path) == ["a", None, None]


def test_a_store_keeps_its_task(path):
    with book(tickets(), path, task="regression") as opened:
        opened.tell([0], [12])
    with book(tickets(), path) as opened:
        assert opened.is_amounts
    with pytest.raises(ValueError, match="holds answers for regression"):
        book(tickets(), path, classes=["a"])


def test_undo_takes_back_one_step_at_a_time_also_after_a_restart(path):
    y, states = ["given"] + [None] * 11, []
    with book(tickets(), path, y) as opened:
        for act in (
            lambda: opened.tell([1, 2, 3], ["a", "b", "b"]),
            lambda: opened.skip([4]),
            lambda: opened.rename("given", "b"),
            lambda: opened.rename("b", "c"),
            lambda: opened.tell([0, 1], [None, "b"]),
        ):
            states.append(opened.known().tolist())
            act()
        assert opened.known().tolist()[:5] == [None, "b", "c", "c", None]
    for what in ("answer", "rename", "rename", "skip", "answer"):
        with book(tickets(), path, y) as opened:
            assert opened.undo().what == what
            assert opened.known().tolist() == states.pop()
    with book(tickets(), path, y) as opened:
        assert opened.undo() is None


def test_labels_keep_their_types_and_a_typed_digit_is_the_same_class(path):
    tell(tickets(), path, [0, 1, 2, 3], [np.int64(1), True, "=1+1'; --", "1"])
    assert [repr(x) for x in known(tickets(), path)[:4]] == ["1", "True", '"=1+1\'; --"', "1"]


def test_two_books_on_one_store_see_each_other(path):
    with book(tickets(), path) as one, book(tickets()[::-1], path) as other:
        one.tell([0, 1], ["a", "b"])
        before = one.revision
        other.tell([11], ["c"])
        assert one.revision != before
        assert one.known().tolist() == other.known().tolist()[::-1] == ["c", "b", *[None] * 10]
        assert one.undo().rows == [0]
        assert other.labels_of([11]) == [("a", "answered")]


WRITER = """
import sys
import numpy as np
from ulmus._data.columns import as_table
from ulmus._labeling.book import Book
book = Book(as_table(np.arange(20000.0)[:, None]), store=sys.argv[1])
for row in range(int(sys.argv[2]), 20000, 4):
    book.tell([row, row + 1], ["a", "a"])
    print(row, flush=True)
"""


def test_two_processes_that_are_killed_while_writing_lose_nothing(path):
    writers = [
        subprocess.Popen([sys.executable, "-c", WRITER, path, first], stdout=subprocess.PIPE)
        for first in "02"
    ]
    told = []
    for writer in writers:
        with writer:
            told += [int(writer.stdout.readline()) for _ in range(20)]
            writer.kill()
            told += map(int, writer.stdout)
    labels = np.array(known(np.arange(20000.0)[:, None], path))
    assert set(labels[told]) == {"a"}
    assert labels[::2].tolist() == labels[1::2].tolist()  # no step is half there


def test_a_full_disk_changes_nothing_and_the_answer_can_be_given_again(path):
    rows = np.arange(1, 1000)
    with book(tickets(1000), path) as opened:
        opened.tell([0], ["a"])
        db = opened.answers.store._db
        db.execute("PRAGMA max_page_count = 1")  # no more than it has
        with pytest.raises(StoreError, match=r"tickets\.answers.*disk is full"):
            opened.tell(rows, ["b"] * 999)
        assert opened.known().tolist() == known(tickets(1000), path) == ["a", *[None] * 999]
        db.execute("PRAGMA max_page_count = 100000")
        opened.tell(rows, ["b"] * 999)
    assert known(tickets(1000), path) == ["a", *["b"] * 999]


def test_a_store_that_is_locked_says_so(path, monkeypatch):
    monkeypatch.setattr("ulmus._labeling.store._PATIENCE_SECONDS", 0.01)
    with book(tickets(), path) as opened, closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(StoreError, match="locked"):
            opened.tell([0], ["a"])


@pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be deleted there")
def test_a_store_that_was_deleted_takes_no_answer_silently(path):
    with book(tickets(), path) as opened:
        path.unlink()
        with pytest.raises(StoreError, match="moved"):
            opened.tell([0], ["a"])


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (None, "not a store"),
        ("CREATE TABLE theirs (a)", "not a store"),
        ("PRAGMA user_version = 2", "has format 2.*Upgrade"),
        ("cut", "damaged"),
    ],
)
def test_another_file_is_refused_and_left_alone(path, script, message):
    if script is None:
        path.write_text("id,text\n1,hello\n")
    elif script == "cut":
        path.write_bytes(REFERENCE.read_bytes()[:6000])
    else:
        if "version" in script:
            shutil.copy(REFERENCE, path)
        with closing(sqlite3.connect(path)) as db:
            db.executescript(script)
    before = path.read_bytes()
    with pytest.raises(StoreError, match=message):
        known(tickets(), path)
    assert path.read_bytes() == before


def test_a_copy_leaves_the_file_alone(path):
    tell(tickets(), path, [0], ["a"])
    before = path.read_bytes()
    with book(tickets(), Store.copy_of(path)) as opened:
        opened.tell([1], ["b"])
        assert opened.known().tolist()[:2] == ["a", "b"]
    assert path.read_bytes() == before


def test_each_target_has_a_store_of_its_own_beside_the_table(tmp_path):
    table = tmp_path.resolve() / "tickets.xlsx"
    assert store_beside(table, "topic") == table.with_name("tickets.xlsx.topic.answers")
    paths = {store_beside(table, target) for target in ("../a b", "../a/b", "a_b", "é" * 300)}
    assert len(paths) == 4
    assert all(own.parent == table.parent and len(own.name.encode()) < 255 for own in paths)


def test_the_order_of_the_checks_is_uniform_and_ignores_the_order_of_the_table():
    X = np.array([[0.0], [0], [0], [1], [2], [3]])  # equal rows too
    with book(X) as opened, book(X[::-1]) as turned:
        prints = opened.answers.fingerprints
        assert X[opened.answers.order].tolist() == X[::-1][turned.answers.order].tolist()
    pairs = np.array([prints.shuffled(seed)[:2] for seed in range(3000)])
    counts = np.unique(pairs, axis=0, return_counts=True)[1]
    assert len(counts) == 30
    assert stats.chisquare(counts).pvalue > 0.001
