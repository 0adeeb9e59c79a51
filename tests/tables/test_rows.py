import numpy as np
import pytest

from ulmus._data.tables import ReadOptions, open_grid, survey


@pytest.mark.parametrize("positions", [[0, 1, 2], [2, 0, 1], [1, 1, 2], [2, 0]])
def test_rows_come_in_the_order_asked_for(tmp_path, positions):
    (path := tmp_path / "a.csv").write_text("a,b\n0,u\n1,v\n2,u\n")
    with open_grid(str(path), ReadOptions(), len) as grid:
        (rows,) = survey(grid, ReadOptions(), len).take(np.array(positions))
    assert rows.column(0).to_pylist() == list(map(str, positions))
