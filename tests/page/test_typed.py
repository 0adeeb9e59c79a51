"""Reading typed amounts, and keeping number keys."""

from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ulmus._apps.page.number_keys import NumberKeys
from ulmus._apps.page.refusals import Unclear
from ulmus._apps.page.typed import Amounts
from ulmus._data.columns.written_numbers import NumberStyle
from ulmus._labeling import Sitting


@pytest.mark.parametrize(
    ("typed", "amount"),
    [
        ("1.5", 1.5),
        ("1,5", 1.5),
        ("0,125", 0.125),
        (" -1,200.5 ", -1200.5),
        ("1.200.000", 1_200_000),
        ("$1,200", 1200),
        ("12,50 €", 12.5),
    ],
)
def test_amounts_are_read_as_people_type_them(typed, amount):
    assert Amounts(NumberStyle()).read(typed) == amount


@pytest.mark.parametrize("typed", ["heavy", "nan", "inf", "", None, "1,2,3", "€5"])
def test_what_is_no_amount_in_the_columns_unit_is_refused(typed):
    with pytest.raises(ValueError, match=r"not a number in \$"):
        Amounts(NumberStyle(unit="$")).read(typed)


def test_a_reply_holds_for_its_own_mark_until_an_amount_speaks_against_it():
    amounts = Amounts(NumberStyle())
    assert amounts.read("2,125", ",") == 2.125
    assert [amounts.read("3,5"), amounts.read("3,250")] == [3.5, 3.25]
    for typed in ("3.250", "$1,200"):
        with pytest.raises(Unclear):
            amounts.read(typed)
    amounts.read("3.5")
    with pytest.raises(Unclear):
        amounts.read("3,250")


@given(st.integers(-(10**10), 10**10), st.integers(0, 4), st.booleans(), st.sampled_from(".,"))
def test_an_amount_is_read_rightly_or_asked_about(whole, places, is_grouped, decimal):
    amount = whole / 10**places
    typed = f"{amount:{',' * is_grouped}.{places}f}"
    typed = typed if decimal == "." else typed.translate(str.maketrans(".,", ",."))
    try:
        read = Amounts(NumberStyle()).read(typed)
    except Unclear:
        read = Amounts(NumberStyle()).read(typed, decimal)
    assert read == pytest.approx(amount)


def test_no_class_ever_changes_its_key_or_shares_one():
    rng = np.random.default_rng(0)
    with closing(Sitting(np.eye(4))) as sitting:
        keys, names, before = NumberKeys(sitting.journal), {0: "first"}, {}
        for code in range(1, 200):
            if len(names) > 1 and rng.random() < 0.45:
                del names[rng.choice(list(names))]
            else:
                names[code] = f"class {code}"
            if rng.random() < 0.1:  # a restart
                keys.of(names, code + 1)
                keys = NumberKeys(sitting.journal)
            now = keys.of(names, code + 1)
            assert all(now[own] == key for own, key in before.items() if own in now)
            assert len(set(used := list(filter(None, now.values())))) == len(used) > 0
            before = now
        assert keys.style == "fixed"
