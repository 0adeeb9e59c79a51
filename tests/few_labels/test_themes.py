"""Groups of similar rows, and their names."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from tests.few_labels.texts import TOPICS, topic_texts
from ulmus import SemiSupervisedELMClassifier
from ulmus._data.sources import open_source
from ulmus._elm.moments import Engine
from ulmus._fits.few_labels import Pool
from ulmus._fits.themes import find_themes, unexplained_rows
from ulmus._fits.themes.naming import name_groups

TEXTS, CODES = topic_texts(400, 4, np.random.default_rng(0))


def pool_of(X, **options):
    return Pool(open_source(X), engine=Engine(), **options)


@pytest.fixture(scope="module")
def pool():
    return pool_of({"note": TEXTS})


@pytest.mark.parametrize("n", [4, None])
def test_topics_are_found_and_named_by_their_own_words(pool, n):
    themes, found = find_themes(pool, n), np.full(400, -1)
    for number, theme in enumerate(themes):
        found[theme.rows] = number
        (topic,) = set(CODES[theme.examples])
        assert set(theme.name.split(", ")) <= set(TOPICS[topic])
        assert set(theme.examples) <= set(theme.rows)
    assert sum(len(theme.rows) for theme in themes) == 400
    assert adjusted_rand_score(CODES, found) > 0.95


def test_a_split_parts_the_topics_that_were_merged(pool):
    largest = find_themes(pool, 3)[0]
    parts = find_themes(pool, 2, among=largest.rows)
    assert sorted(np.concatenate([part.rows for part in parts])) == sorted(largest.rows)
    assert all(np.bincount(CODES[part.rows]).max() > 0.95 * len(part.rows) for part in parts)


def test_the_rows_that_no_class_explains_are_the_unlabeled_topic(pool):
    rows = np.flatnonzero(CODES < 3)[:24]
    kinds = SemiSupervisedELMClassifier()._fit_pool(pool, rows, CODES[rows])._fitted.kinds
    themes = find_themes(pool, among=np.setdiff1d(unexplained_rows(pool, kinds), rows))
    grouped = CODES[np.concatenate([theme.rows for theme in themes])]
    assert np.count_nonzero(grouped == 3) > 90
    assert np.count_nonzero(grouped < 3) < 20


def test_the_groups_of_a_long_table_are_named_by_their_telling_values():
    rng, is_firm = np.random.default_rng(0), np.arange(900) % 3 == 0
    X = {"plan": np.where(is_firm, "firm", "home"), "seats": rng.normal(5 + 40 * is_firm).round()}
    homes, firms = find_themes(pool_of(X | {"noise": rng.normal(size=900)}, most_rows=300), 2)
    assert is_firm[firms.rows].all()
    assert not is_firm[homes.rows].any()
    assert set(firms.name.split(", ")) == {"plan is firm", "seats 44 to 46"}


@pytest.mark.parametrize("n_distinct", [1, 2, 5])
def test_there_are_no_more_themes_than_distinct_rows(n_distinct):
    themes = find_themes(pool_of(np.arange(20.0)[:, None] % n_distinct), 8)
    assert 1 <= len({theme.name for theme in themes}) == len(themes) <= n_distinct
    assert sum(len(theme.rows) for theme in themes) == 20


def test_no_name_is_half_of_a_contraction():
    texts = [
        f"{text} didn't we've" if code else text for text, code in zip(TEXTS, CODES, strict=True)
    ]
    names = name_groups(pool_of({"note": texts}), [np.flatnonzero(CODES)], np.arange(400))
    assert not {"didn", "ve"} & set(names[0].split(", "))
