import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import roc_auc_score

from tests.finding.records import TOPICS, references
from ulmus._data.columns import as_table
from ulmus._data.columns.terms import N_HASHES, count_terms
from ulmus._fits.finding.duplicates import first_duplicate
from ulmus._fits.finding.ranker import Ranker
from ulmus._fits.finding.words import Words

NONE = np.arange(0)


def test_words_are_weighed_as_scikit_learn_weighs_them():
    counts = count_terms(references(60)[0].abstract.to_numpy(object))
    ours = Words.of([counts[:25], counts[25:]], 3.0).encode(counts)
    shared = np.flatnonzero(np.bincount(counts.indices[counts.indices < N_HASHES]) > 1)
    theirs = TfidfTransformer(sublinear_tf=True).fit_transform(counts[:, shared])
    np.testing.assert_allclose(ours[:, : len(shared)].toarray(), theirs.toarray(), atol=1e-6)


def test_rows_beyond_the_sample_are_ranked_and_explained(monkeypatch):
    monkeypatch.setattr("ulmus._fits.finding.features._SAMPLE_ROWS", 80)
    monkeypatch.setattr("ulmus._fits.finding.features._ROWS_AT_ONCE", 70)
    X, truth = references()
    X.loc[::9, "abstract"] = None
    ranker, wanted = Ranker(as_table(X), seed=0), np.flatnonzero(truth == "include")
    assert ranker.rank(NONE, NONE, "") is None
    assert ranker.rank(NONE, NONE, "zzzz") is None
    for ranking in ranker.rank(NONE, NONE, "Wilt of the elm"), ranker.rank(wanted[:4], NONE, ""):
        assert roc_auc_score(truth == "include", ranking.scores) > 0.95
    assert set(ranker.words(wanted, 3)) <= set(TOPICS["elm"])
    assert len(ranker.words(wanted, 3)) == 3


def test_a_class_that_no_plane_parts_is_ranked_in_a_table():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(400, 2)), columns=["a", "b"])
    X["shift"] = rng.choice(["day", "night"], 400)
    is_wanted = np.hypot(X.a, X.b).to_numpy() < 0.5
    wanted, others = (np.flatnonzero(own[:150]) for own in (is_wanted, ~is_wanted))
    scores = Ranker(as_table(X), seed=0).rank(wanted, others, "").scores
    assert roc_auc_score(is_wanted[150:], scores[150:]) > 0.95


LONG = "Wilt in the elms of a northern park"


@pytest.mark.parametrize(
    ("columns", "first"),
    [
        (
            {
                "Title": [LONG, f"{LONG.upper()}.", LONG, "Editorial", "Editorial"],
                "Abstract": ["We saw it.", "We  saw it", "We did not.", None, None],
                "keywords": list("abcde"),
            },
            [0, 0, 2, 3, 4],
        ),
        (
            {
                "id": [1, 2, 3, 4, 5, 6],
                "text": [LONG, LONG, LONG, f"{LONG}?", None, None],
                "photo": ["a.jpg", "a.jpg", "b.jpg", "a.jpg", "a.jpg", "a.jpg"],
                "remark": [f"The ranger wrote to us {k} times" for k in (1, 1, 1, 2, 3, 4)],
            },
            [0, 0, 2, 3, 4, 5],
        ),
        ({"size": [1.5, 1.5, 1.5], "shift": ["day"] * 3}, [0, 1, 2]),
    ],
)
def test_duplicates(columns, first):
    assert first_duplicate(as_table(pd.DataFrame(columns))).tolist() == first
