from ulmus._phrases import amount, percent


def test_a_share_is_shown_as_none_or_all_only_if_it_is():
    shown = [percent(count / 2000) for count in range(2001)]
    assert (shown[0], shown[1000], shown[-1]) == ("0%", "50%", "100%")
    assert not {"0%", "100%", "100.0%"} & set(shown[1:-1])


def test_an_amount_is_not_written_as_a_power_of_ten():
    values = (51_712.4, 999.7, 12.345, -0.01234)
    assert list(map(amount, values)) == ["51,712", "1,000", "12.3", "-0.0123"]
