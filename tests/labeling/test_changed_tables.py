"""Checks stop counting when the table changes in a way that would flatter the model."""

import numpy as np
import pandas as pd
import pytest

from ulmus import Labeler

N = 1500
pytestmark = pytest.mark.filterwarnings("ignore:left out")


def table(seed, junk=0.0):
    """Two classes that overlap. A junk row looks like one of them, and is of neither."""
    rng = np.random.default_rng(seed)
    codes = rng.integers(2, size=N)
    X = pd.DataFrame(rng.normal(size=(N, 2)) + (3.5 if junk else 1.5) * codes[:, None])
    X = X.add_prefix("x").assign(id=[f"R{k:05}" for k in range(N)])
    return X, np.where(rng.random(N) < junk, "junk", np.array(["ash", "elm"], object)[codes])


def answer(labeler, y, n_picks=20, n_checks=240):
    asked = labeler.ask(n_picks)
    labeler.tell(asked, np.where(y[asked] == "junk", None, y[asked]))
    checks = labeler.ask(n_checks, checks=True)
    labeler.tell(checks, np.where(y[checks] == "junk", None, y[checks]))
    return np.append(asked, checks)


@pytest.mark.parametrize("cure", ["delete", "mend", "remark"])
def test_cleaning_only_the_asked_rows_voids_the_checks(path, cure, caplog):
    X, y = table(0, junk=0.15)
    asked = answer(Labeler(X, store=path), y)
    junk = asked[y[asked] == "junk"]
    if cure == "delete":
        X, y = X.drop(index=junk), np.delete(y, junk)
    elif cure == "mend":
        X.loc[junk, "x0"] += 0.25
    else:
        X = X.assign(notes=np.where(np.isin(np.arange(N), asked), y, None))
    labeler = Labeler(X, store=path)
    status = labeler.status()
    assert (status.accuracy, status.n_checks, status.n_answers) == (None, 0, 260 - len(junk))
    assert "can no longer measure" in caplog.text
    assert pd.notna(labeler.finish(0.05)).sum() == status.n_answers
    checks = labeler.ask(100, checks=True)
    labeler.tell(checks, np.where(y[checks] == "junk", None, y[checks]))
    assert labeler.status().n_checks > 70
    assert labeler.status().low < 0.85


def test_sorting_renaming_and_one_typo_void_nothing(path):
    X, y = table(0)
    asked = answer(Labeler(X, store=path), y, n_checks=60)
    X.loc[asked[-1], "x1"] = 0.123
    status = Labeler(X[::-1].rename(columns={"x0": "width"}), store=path).status()
    assert (status.n_answers, status.n_checks) == (80, 63)
    assert status.accuracy is not None


def test_after_the_easy_rows_are_filled_the_accuracy_is_that_of_the_hard_ones(path):
    n_held = 0
    for seed in range(3):
        path.unlink(missing_ok=True)
        X, y = table(seed)
        first = Labeler(X, store=path)
        answer(first, y)
        filled = first.finish(0.15)
        assert 0.3 < pd.notna(filled).mean() < 1
        second = Labeler(X, filled, store=path)
        assert second.status().accuracy is None
        assert pd.notna(second.finish(0.15)).sum() == pd.notna(filled).sum()
        checks = second.ask(40, checks=True)
        second.tell(checks, y[checks])
        blank, status = np.setdiff1d(np.flatnonzero(pd.isna(filled)), checks), second.status()
        n_held += status.low <= np.mean(second.predict()[blank] == y[blank]) <= status.high
    assert n_held >= 2
