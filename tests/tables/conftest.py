import pytest

from tests.tables.reading import read_table
from ulmus._data.tables import grid, surveying


@pytest.fixture
def read(tmp_path):
    """Write text or bytes to a file, and read it as the commands do."""

    def read(content, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, **options)

    return read


@pytest.fixture
def small_parts(monkeypatch):
    """Treat a few hundred bytes as a file beyond memory."""
    monkeypatch.setattr(grid, "PART_BYTES", 200)
    monkeypatch.setattr(surveying, "CACHE_BYTES", 0)
