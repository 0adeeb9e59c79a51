from ulmus._phrases import percent


def test_a_share_is_shown_as_none_or_all_only_if_it_is():
    shown = [percent(count / 2000) for count in range(2001)]
    assert (shown[0], shown[1000], shown[-1]) == ("0%", "50%", "100%")
    assert not {"0%", "100%", "100.0%"} & set(shown[1:-1])
