from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ulmus._data.columns.tag_cells import TagCells
from ulmus._data.columns.tag_targets import find_tags, tag_sets
from ulmus._data.columns.tags import Listed, Separated


def test_case_a_second_separator_and_no_tag():
    cells = TagCells.of(
        Counter(["price; staff", "price", "Staff", "staff, price", "None", "staff"])
    )
    assert cells.names == ("price", "staff")
    assert cells.split("Staff , PRICE") == ["staff", "price"]
    assert cells.split("no tag") == []
    assert cells.join([]) == "None"


def test_a_known_name_keeps_its_comma():
    cells = TagCells.of(Counter(["Food, drink", "price"]), known=["Food, drink"])
    assert cells.names == ("Food, drink", "price")


@pytest.mark.parametrize(
    "y", [["Food, drink", "Nurse, senior", "price"], [1, 2, 3], ["a", None, "b"], [["a"], ["b"]]]
)
def test_classes_are_no_tags(y):
    assert find_tags(y) is None


NAMES = st.text("abc ,;#|[é", min_size=1, max_size=5).map(str.strip).filter(bool)


@given(st.lists(NAMES, unique=True, max_size=3), st.sampled_from([Separated(", "), Listed()]))
def test_a_written_cell_reads_back(tags, form):
    cells = TagCells(form, tuple(tags))
    assert cells.split(cells.join(tags)) == tags


@given(st.integers(0, 20), st.integers(0, 100))
def test_sets_spell_their_matrix(width, seed):
    has = np.random.default_rng(seed).random((15, width)) < 0.2
    sets, places = tag_sets(has, range(width))
    assert [list(sets[j]) for j in places] == [np.flatnonzero(row).tolist() for row in has]


def test_a_period_after_a_list_makes_no_further_tag():
    cells = TagCells.of({"price; staff.": 1, "staff; etc.": 1, "None.": 1})
    assert cells.names == ("etc.", "price", "staff")
    assert [cells.split(own) for own in ("price; staff.", "None.")] == [["price", "staff"], []]
