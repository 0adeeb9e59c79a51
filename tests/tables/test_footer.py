"""Examples at the end of a table are not taken for its footer, nor a footer for examples."""

import pytest

from tests.tables.reading import read_table, rewrite

NAMES = [a + b for a in "BCDFGHJKLM" for b in ("al", "en", "im", "ob", "us", "ay", "ex", "it")]
PEOPLE = [f"{name},{20 + i % 41},{150 + i * 7 % 40}" for i, name in enumerate(NAMES)]
WORDS = [f"{name},{'uv'[i % 2]},{'pqr'[i % 3]}" for i, name in enumerate(NAMES)]


def table(rows, *below, header="name,a,b,kind", blank=","):
    """Only the first rows have a label. The others end in ``blank``."""
    labeled = [row + (",x" if i < 3 else blank) if row else "" for i, row in enumerate(rows)]
    return "\n".join([header, *labeled, *below]) + "\n"


@pytest.mark.parametrize("name", ["Count", "Mean", "Total"])
def test_a_name_with_ordinary_numbers_is_data(read, name):
    result = read(table(PEOPLE, f"{name},33,158,"))
    assert [result.columns[key][-1] for key in ("name", "a", "b")] == [name, 33, 158]
    assert f'row 82 ("{name}") as data' in result.notes


@pytest.mark.parametrize(
    "below",
    [
        ["Total,3161,13560,"],
        ["Mean,39.5,169.5,"],
        ["Average,40,170,"],
        ["Maximum,60,189,"],
        ["Count,80,80,"],
        ["Mean,33,,"],
        ["", "Mean,33,158,"],
        ["Mean,33,158,", "Median,33,158,"],
    ],
)
def test_statistics_are_not_data(read, below):
    assert read(table(PEOPLE, *below)).columns["name"] == NAMES


@pytest.mark.parametrize(
    ("cells", "total"), [(["-9", "12", "-7", "8"], "4"), (["1:10:00"] * 4, "4:40:00")]
)
def test_a_total_of_losses_or_times_is_not_data(read, cells, total):
    rows = map(",".join, zip([*NAMES[:4], "Total"], [*cells, total], strict=True))
    assert read("\n".join(["name,a", *rows])).columns["name"] == NAMES[:4]


def test_a_label_that_is_used_far_above_is_no_caption(read):
    rows = [f"{'Average' * (i in (1, 199))},{i},{i * i}" for i in range(200)]
    result = read("\n".join(["kind,a,b", *rows]))
    assert (result.columns["kind"][-1], result.columns["a"][-1]) == ("Average", 199)


@pytest.mark.parametrize("blank", [",", ""])
@pytest.mark.parametrize("size", [1, 5, 79])
@pytest.mark.parametrize("rows", [PEOPLE, WORDS], ids=["numbers", "words"])
def test_groups_of_unlabeled_rows_are_data(read, rows, size, blank):
    parted = [*rows[:3], *(x for i in range(3, 80) for x in [""] * (i % size == 0) + [rows[i]])]
    assert read(table(parted, blank=blank), expected=("kind",)).columns["name"] == NAMES
    remarked = table(parted, "", "Source: me", blank=blank)
    assert read(remarked, expected=("kind",)).columns["name"] == NAMES


def test_texts_that_lack_their_label_are_data(read):
    texts = [f"{name} is a good film" for name in NAMES]
    content = table([*texts[:70], "", *texts[70:]], header="text,kind", blank="")
    result = read(content, expected=("kind",))
    assert result.columns == {"text": texts, "kind": ["x"] * 3 + [None] * 77}


def test_a_last_group_of_gappy_rows_is_no_second_table(read):
    rows = [f"{row},{i},{i},{i}" for i, row in enumerate(WORDS)]
    result = read(table(rows, "", "Zed,u,,,,,", "Yan,,,4,,,", header="name,a,b,c,d,e,kind"))
    assert result.columns["name"] == [*NAMES, "Zed", "Yan"]


def test_tags_that_lack_their_label_are_no_comments(read):
    tags = [f"#{row}" for row in PEOPLE]
    result = read(table(tags, "# by me, in, May", blank=""))
    assert result.columns["name"] == [f"#{name}" for name in NAMES]
    assert 'row 82 ("# by me") as a comment' in result.notes


@pytest.mark.parametrize(
    "below", [["# checked", "Zed,1,2,"], ["", "Source: a survey, May 2024"], ["Made by hand"]]
)
def test_remarks_are_still_remarks_in_the_output(tmp_path, below):
    (source := tmp_path / "a.csv").write_text(table(PEOPLE, *below))
    rewrite(source, copy := tmp_path / "b.csv")
    assert read_table(copy).columns["name"] == read_table(source).columns["name"]
    assert read_table(copy).numbers == read_table(source).numbers
