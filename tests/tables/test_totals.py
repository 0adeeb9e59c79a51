import pytest

from tests.tables.reading import read_table

SALES = [f"{['North', 'South'][i // 5]},item {i},{10 + i}.50" for i in range(10)]


@pytest.fixture
def read(tmp_path):
    def read(lines, **options):
        (tmp_path / "t.csv").write_text("\n".join(["region,item,amount", *lines]), "utf-8")
        return read_table(tmp_path / "t.csv", **options)

    return read


def test_subtotals_are_not_data(read):
    lines = [*SALES[:5], "North Total,,62.50", *SALES[5:], "Subtotal: South,,87.50", "Total,,150"]
    table = read(lines)
    assert table.numbers == [2, 3, 4, 5, 6, 8, 9, 10, 11, 12]
    assert "row 7 and 1 more" in table.notes
    assert len(read(lines, all_rows=True).numbers) == 13


@pytest.mark.parametrize("last", [",,150.00", "All,,150", ",,$150"])
def test_a_last_row_of_sums_is_not_data(read, last):
    assert read([*SALES, last]).numbers == list(range(2, 12))


@pytest.mark.parametrize("row", [",,149", "7,Colgate Total,", "Total,petrol,3", "South,,"])
def test_rows_that_only_resemble_totals_are_data(read, row):
    assert len(read([*SALES, row]).numbers) == 11


def test_statistics_under_the_table_are_not_data(read):
    lines = ["Average,,15", "Std. dev.,,3", "Min,,10.5", "Max,,19.5", "Count:,,10"]
    assert read([*SALES, *lines]).numbers == list(range(2, 12))
    assert len(read([*SALES, "Max,,19.5"]).numbers) == 11


@pytest.mark.parametrize(
    ("below", "n_rows"),
    [
        (["Summary,,,,", "region,count,,,", "North,5,,,"], 10),
        (["North,,3,,", "South,,4,,"], 12),
        (["South,item,,,", "North,item,3,u,v"], 12),
    ],
)
def test_a_small_table_under_the_table_is_not_data(tmp_path, below, n_rows):
    lines = ["region,item,amount,a,b", *(line + ",u,v" for line in SALES), ",,,,", *below]
    (tmp_path / "t.csv").write_text("\n".join(lines))
    assert len(read_table(tmp_path / "t.csv").numbers) == n_rows
