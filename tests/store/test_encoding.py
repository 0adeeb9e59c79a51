import datetime
import decimal
import json
from dataclasses import dataclass

import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays_of
from numpy.testing import assert_array_equal

from ulmus._model.container import decode, encode, read_file, write_file


@dataclass(frozen=True)
class Pair:
    left: object
    right: object


RECORDS = {"Pair": Pair}


@pytest.fixture(scope="module")
def round_trip(tmp_path_factory):
    path = tmp_path_factory.mktemp("store") / "file"

    def through_a_file(value):
        arrays = {}
        write_file(path, encode(value, RECORDS, arrays), arrays)
        document, arrays = read_file(path)
        return decode(document, RECORDS, arrays)

    return through_a_file


LEAVES = st.one_of(
    st.none(), st.booleans(), st.integers(), st.floats(), st.text(), st.binary(), st.dates()
)
NESTED = st.recursive(
    LEAVES | st.sampled_from([decimal.Decimal("1.10"), datetime.datetime(2020, 1, 2, 3)]),
    lambda inner: st.one_of(
        st.lists(inner, max_size=3),
        st.tuples(inner, inner),
        st.dictionaries(st.text() | st.integers() | st.just("is"), inner, max_size=3),
        st.builds(Pair, inner, inner),
    ),
)


@given(NESTED)
def test_plain_data_and_records_come_back_the_same(round_trip, value):
    assert repr(round_trip(value)) == repr(value)


@pytest.mark.parametrize("dtype", ["?", "i1", "u8", "f4", "f8", "M8[ns]", "m8[s]", "U3", "S2"])
@given(data=st.data())
def test_arrays_come_back_the_same_in_any_layout(round_trip, dtype, data):
    shapes = arrays_of.array_shapes(min_dims=2, max_dims=2, min_side=0)
    array = data.draw(arrays_of.arrays(dtype, shapes))
    for view in array, array.T, array[::2, ::-1]:
        restored = round_trip(view)
        assert_array_equal(restored, view, strict=True)
    assert round_trip(array.T).flags.f_contiguous or dtype[0] in "US"


def test_only_listed_records_are_written_or_built():
    with pytest.raises(TypeError, match="cannot hold a value of type Pair"):
        encode(Pair(1, 2), {}, {})
    with pytest.raises(KeyError):
        decode(json.loads('{"is": "Popen", "fields": {}}'), RECORDS, {})
