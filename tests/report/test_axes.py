import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ulmus._apps.report.axes import Axis, rounded

SUFFIXES = {"k": "e3", "M": "e6", "B": "e9", "T": "e12", ",": "", "−": "-"}


def read(label):
    return float(label.translate(str.maketrans(SUFFIXES)))


@given(
    st.floats(-1e6, 1e6, allow_subnormal=False).map(lambda x: round(x, 6)),
    st.sampled_from([0, 1e-4, 0.37, 1, 42, 1e5]),
    st.integers(-20, 20),
)
def test_each_tick_says_where_it_stands(low, span, power):
    values = np.array([low, low + span]) * 10.0**power
    axis = Axis.around(values)
    assert all(0 < place < 1 for place in axis.place(values))
    places, labels = zip(*axis.ticks(), strict=True)
    assert 2 <= len(labels) == len(set(labels)) <= 6
    np.testing.assert_allclose(axis.place(np.array([read(x) for x in labels])), places, atol=1e-3)


def test_counts_get_whole_ticks():
    assert [label for _, label in Axis.around(np.array([0, 2])).ticks(whole=True)] == list("012")


@pytest.mark.parametrize(
    ("value", "scale", "text"),
    [
        (1234.567, None, "1,230"),
        (1234.567, 2.5, "1,234.57"),
        (-0.04567, None, "−0.0457"),
        (-0.0001, 10, "0.0"),
        (2.5e-12, None, "2.5e−12"),
        (3.14159e20, None, "3.14e+20"),
    ],
)
def test_numbers_are_as_fine_as_their_scale(value, scale, text):
    assert rounded(value, scale) == text
