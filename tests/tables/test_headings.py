import pytest

from tests.tables.test_formats import workbook

FIRST_CELLS = {
    "amounts": [f"{i}.5" for i in range(12)],
    "dates": [f"2024-01-{i + 10}" for i in range(12)],
    "codes": [f"P{i:03}" for i in range(12)],
    "categories": ["clay", "sand"] * 6,
    "names": [f"Mr {letter}" for letter in "ABCDEFGHIJKL"],
}


def table(kind, lone=None, rest=",,"):
    lines = [f"{cell},{i * i},{'uv'[i % 2]}" for i, cell in enumerate(FIRST_CELLS[kind])]
    between = [] if lone is None else [lone + rest]
    return "\n".join(["a,b,c", *lines[:4], *between, *lines[4:8], *between, *lines[8:]])


@pytest.mark.parametrize("rest", [",,", ", , ", ""])
@pytest.mark.parametrize("kind", ["amounts", "dates", "codes", "categories"])
def test_headings_are_not_data(read, kind, rest):
    result = read(table(kind, "Northern region", rest))
    assert result.columns == read(table(kind)).columns
    assert 'row 6 ("Northern region") and 1 more like it as a heading' in result.notes


def test_all_rows_keeps_them(read):
    assert len(read(table("categories", "North"), all_rows=True).numbers) == 14


@pytest.mark.parametrize(
    ("kind", "cell"),
    [
        ("amounts", "7"),
        ("dates", "2024-03-01"),
        ("codes", "Q1"),
        ("categories", "Clay"),
        ("names", "Ann"),
    ],
)
def test_a_nearly_empty_row_that_fits_its_column_is_data(read, kind, cell):
    result = read(table(kind, cell))
    assert len(result.numbers) == 14
    assert f'read row 6 ("{cell}") and 1 more like it as data' in result.notes


@pytest.mark.parametrize("row", ["NA,,", ",,w", "loam,,u"])
def test_other_gaps_need_no_note(read, row):
    result = read(table("categories", row, rest=""))
    assert (len(result.numbers), result.notes) == (14, "")


def test_where_most_rows_have_one_cell_none_is_a_heading(read):
    result = read(table("categories") + "".join(f"\nsoil {i},," for i in "abcdefg") + "\nclay,1,u")
    assert (len(result.numbers), result.notes) == (20, "")


@pytest.mark.parametrize("heading", [["North"], [None, "North"]])
def test_a_heading_may_stand_beside_an_indented_table(read, heading):
    rows = [[None, *line.split(",")] for line in table("amounts").splitlines()]
    content = workbook(Data=[*rows[:5], heading, *rows[5:]])
    assert read(content, "a.xlsx").columns == read(table("amounts")).columns
