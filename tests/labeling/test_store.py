"""No answer is lost: the store, and how answers find their rows."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.labeling.tables import known, labels_of, opened, tell, tickets
from ulmus._data.columns import as_table
from ulmus._labeling import StoreError, store_beside
from ulmus._labeling.evidence import Store
from ulmus._labeling.rows import Cells, Layout, Rows

REFERENCE = Path(__file__).parent / "version_1.answers"


@pytest.mark.parametrize("is_copy", [False, True])
def test_the_reference_file_of_format_1_opens_as_it_was_written(path, is_copy):
    """It was written once, by format 1, and must never be written again."""
    shutil.copy(REFERENCE, path)
    for _ in range(2):  # the second time it has been migrated
        with opened(tickets(), Store(path, is_copy=is_copy)) as own:
            evidence = own.evidence
            assert labels_of(own) == ["tech", "tech", None, "café", *[None] * 6, 7, None]
            assert (evidence.skipped, list(evidence.checks)) == ({5}, [3])
            assert evidence.decode(sorted(evidence.classes)).tolist() == ["billing", "spare"]
            assert own.journal.sample.order.tolist() == [11, 9, 3, 5, 2, 0, 8, 7, 6, 10, 4, 1]
            assert [point[:4] for point in own.journal.history()] == [(4, 0.5, 0.25, 0.75)]
    assert (path.read_bytes() == REFERENCE.read_bytes()) == is_copy


def test_migrating_removes_the_whole_hashes_and_keeps_rows_that_are_away(path):
    shutil.copy(REFERENCE, path)
    with closing(sqlite3.connect(path)) as db:
        whole = dict(db.execute("SELECT position, cells FROM rows"))
    assert known(tickets().drop(index=10), path).count(None) == 8
    assert [row for row, cells in whole.items() if cells in path.read_bytes()] == [10]
    assert known(tickets(), path)[10] == 7
    assert not any(cells in path.read_bytes() for cells in whole.values())


def test_each_answer_keeps_its_source_its_time_and_how_its_row_was_chosen(path, blobs):
    X, y = blobs[0][:60], blobs[1]
    with opened(X, path, classes={"ash": "Gray bark", "elm": None}, person="ana") as own:
        asked = [row for row, _ in own.questions(5)]
        own.tell(rows := [*asked, min(set(range(60)) - set(asked))], y[rows])
    with opened(X, path) as own:
        entries = [own.evidence.answered[row].entry for row in rows]
        assert [entry.chosen for entry in entries] == ["pick"] * 4 + ["check", "own"]
        assert {entry.source for entry in entries} == {"ana"}
        assert datetime.fromisoformat(entries[0].time).utcoffset() == timedelta(0)
        own.rename("ash", "Fraxinus")
        assert own.status().classes[0].description == "Gray bark"


@pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be replaced there")
def test_a_store_that_is_replaced_by_an_older_copy_takes_all_answers_again(path, tmp_path):
    with opened(tickets(), path) as own:
        own.tell([0], ["a"])
        own.tell([1], ["slip"])
        shutil.copy(path, tmp_path / "older")
        tell(tickets(), tmp_path / "older", [5], ["elsewhere"])
        own.undo()
        own.tell([2], ["b"])
        (tmp_path / "older").replace(path)
        own.tell([3], ["c"])
    assert known(tickets(), path)[:6] == ["a", None, "b", "c", None, "elsewhere"]


@pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be replaced there")
def test_no_answer_is_lost_if_the_replacement_is_locked_at_first(path, tmp_path, monkeypatch):
    monkeypatch.setattr("ulmus._labeling.evidence.store._PATIENCE_SECONDS", 0.01)
    with opened(tickets(), path) as own:
        older = shutil.copy(path, tmp_path / "older")
        own.tell([0], ["a"])
        older.replace(path)
        with closing(sqlite3.connect(path)) as other:
            other.execute("BEGIN IMMEDIATE")
            with pytest.raises(StoreError, match="locked"):
                own.tell([1], ["b"])
        own.tell([1], ["b"])
    assert known(tickets(), path)[:2] == ["a", "b"]


def test_a_commit_reaches_the_disk_on_macos_too(path):
    with closing(Store(path)) as store:
        assert store._db.execute("PRAGMA fullfsync").fetchone() == (1,)


def test_the_store_alone_gives_away_no_salary_and_no_long_id(path):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {"ssn": rng.integers(10**8, 10**9, 400), "salary": rng.integers(2e4, 2e5, 400)}
    )
    tell(X, path, range(10), ["a", "b"] * 5)
    with closing(Store(path)) as store:
        ((number, layout),) = store.layouts().items()
        stored = np.array([own.cells for own in store.sketches(number, layout.width).values()])

    def n_fitting(j, values):
        tried = layout.fields[j].hashes(Cells(as_table({"x": values})), "x")
        return np.array([np.count_nonzero(tried == cell) for cell in stored[:, j]])

    assert n_fitting(0, X.ssn).min() >= 1  # this is the hash that the store uses
    assert n_fitting(1, np.arange(20_000, 200_000)).min() > 30
    # A hundredth of all ids, which should hold a hundredth of the 54 that fit.
    assert n_fitting(0, np.arange(10**8, 10**8 + 9 * 10**6)).mean() > 0.3


def test_a_matrix_keeps_its_hashes():
    with opened(np.array([[0, 1.5], [np.nan, 2]])) as own:
        assert Rows(Layout.whole([""], "any case"), own.cells).sums.tolist() == [
            5952496798463076123,
            10570735011945963381,
        ]


def test_a_store_without_answers_takes_any_table_and_task(path):
    with opened(tickets(), path, task="regression"):
        pass
    with opened(np.eye(3), path, task="classification") as own:
        own.tell([0], ["a"])
    assert known(np.eye(3), path) == ["a", None, None]


def test_a_store_keeps_its_task(path):
    with opened(tickets(), path, task="regression") as own:
        own.tell([0], [12])
    with opened(tickets(), path) as own:
        assert own.task.name == "regression"
    with pytest.raises(ValueError, match="holds answers for regression"):
        opened(tickets(), path, classes=["a"])


def test_undo_takes_back_one_step_at_a_time_also_after_a_restart(path):
    y, states = ["given"] + [None] * 11, []
    with opened(tickets(), path, y) as own:
        for act in (
            lambda: own.tell([1, 2, 3], ["a", "b", "b"]),
            lambda: own.skip([4]),
            lambda: own.rename("given", "b"),
            lambda: own.rename("b", "c"),
            lambda: own.tell([0, 1], [None, "b"]),
            lambda: own.remove_class("c"),
        ):
            states.append(labels_of(own))
            act()
        assert labels_of(own)[:5] == [None, "b", None, None, None]
    for what in ("remove", "answer", "rename", "rename", "skip", "answer"):
        with opened(tickets(), path, y) as own:
            assert own.journal.last_step().what == own.undo().what == what
            assert labels_of(own) == states.pop()
    with opened(tickets(), path, y) as own:
        assert own.undo() is None


def test_an_answer_that_is_pasted_in_is_not_renamed_as_an_earlier_class_was(path):
    with opened(tickets(), path) as own:
        own.tell([0], ["billing"])
        own.rename("billing", "invoice")
        own.tell([1], ["billing"])
    labels = ["invoice", "billing", *[None] * 10]
    assert known(tickets(), path, labels) == labels


@pytest.mark.parametrize(("old", "left"), [("other", None), (("other", "tech"), ("tech",))])
def test_a_removed_class_leaves_the_rows_that_the_table_gives_it_later(path, tmp_path, old, left):
    with opened(tickets(), path, [old, *[None] * 11]) as own:
        own.tell([1, 2], [old, old])
        own.remove_class("other")
    later = [old, None, old, old, *[None] * 8][::-1]
    for store, others in (path, []), (tmp_path / "new", [path]):
        with opened(tickets()[::-1], store, later, others=others) as own:
            assert labels_of(own)[::-1][:4] == [left, left, old, old]
            own.remove_class("other")
            assert labels_of(own)[::-1][:4] == [left] * 4
            own.undo()


def test_labels_keep_their_types_and_a_typed_digit_is_the_same_class(path):
    tell(tickets(), path, [0, 1, 2, 3], [np.int64(1), True, "=1+1'; --", "1"])
    assert [repr(x) for x in known(tickets(), path)[:4]] == ["1", "True", '"=1+1\'; --"', "1"]


def test_two_sittings_on_one_store_see_each_other(path):
    with opened(tickets(), path) as one, opened(tickets()[::-1], path) as other:
        one.tell([0, 1], ["a", "b"])
        before = one.evidence.revision
        other.tell([11], ["c"])
        assert one.evidence.revision != before
        assert labels_of(one) == labels_of(other)[::-1] == ["c", "b", *[None] * 10]
        assert one.undo().rows == [0]
        assert labels_of(other)[11] == "a"


WRITER = """
import sys
import numpy as np
from ulmus._labeling import Sitting
book = Sitting(np.arange(20000.0)[:, None], store=sys.argv[1])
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
    with opened(tickets(1000), path) as own:
        own.tell([0], ["a"])
        db = own.journal.store._db
        db.execute("PRAGMA max_page_count = 1")  # no more than it has
        with pytest.raises(StoreError, match=r"tickets\.answers.*disk is full"):
            own.tell(rows, ["b"] * 999)
        assert labels_of(own) == known(tickets(1000), path) == ["a", *[None] * 999]
        db.execute("PRAGMA max_page_count = 100000")
        own.tell(rows, ["b"] * 999)
    assert known(tickets(1000), path) == ["a", *["b"] * 999]


def test_a_store_that_is_locked_says_so(path, monkeypatch):
    monkeypatch.setattr("ulmus._labeling.evidence.store._PATIENCE_SECONDS", 0.01)
    with opened(tickets(), path) as own, closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(StoreError, match="locked"):
            own.tell([0], ["a"])


@pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be deleted there")
def test_a_store_that_was_deleted_takes_no_answer_silently(path):
    with opened(tickets(), path) as own:
        path.unlink()
        with pytest.raises(StoreError, match="is gone"):
            own.tell([0], ["a"])


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (None, "not a store"),
        ("CREATE TABLE theirs (a)", "not a store"),
        ("PRAGMA user_version = 3", "has format 3.*Upgrade"),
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
    with opened(tickets(), Store(path, is_copy=True)) as own:
        own.tell([1], ["b"])
        assert labels_of(own)[:2] == ["a", "b"]
    assert path.read_bytes() == before


def test_each_target_has_a_store_of_its_own_beside_the_table(tmp_path):
    table = tmp_path.resolve() / "tickets.xlsx"
    assert store_beside(table, "topic") == table.with_name("tickets.xlsx.topic.answers")
    paths = {store_beside(table, target) for target in ("../a b", "../a/b", "a_b", "é" * 300)}
    assert len(paths) == 4
    assert all(own.parent == table.parent and len(own.name.encode()) < 255 for own in paths)


def test_the_order_of_the_checks_is_uniform_and_ignores_the_order_of_the_table():
    X = np.array([[0.0], [0], [0], [1], [2], [3]])  # equal rows too
    with opened(X) as own, opened(X[::-1]) as turned:
        prints = own.journal.sample.rows
        assert X[own.journal.sample.order].tolist() == X[::-1][turned.journal.sample.order].tolist()
    pairs = np.array([prints.shuffled(seed)[:2] for seed in range(3000)])
    counts = np.unique(pairs, axis=0, return_counts=True)[1]
    assert len(counts) == 30
    assert stats.chisquare(counts).pvalue > 0.001
