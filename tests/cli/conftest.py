import csv
import io
import shlex
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from ulmus._apps.cli import main


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.out)))

    def column(self, name):
        return [row[name] for row in self.rows]


@pytest.fixture
def ulmus(tmp_path, monkeypatch, capsys):
    """Run a command line in this process, in an empty folder, and check its exit status."""
    monkeypatch.chdir(tmp_path)

    def run(line, *, status=0):
        result = Result(main(shlex.split(line)), *capsys.readouterr())
        assert result.status == status, result.err
        if status == 2:
            assert result.err.splitlines()[-1].startswith("error: ")
        return result

    return run


@dataclass
class Flowers:
    """Three well-parted classes, sorted, and a weight that follows the length."""

    species: list
    weight: np.ndarray
    rows: list

    def write(self, name, *, every=1, blank="", hidden="species", header=True, **dialect):
        """Write the table, keeping ``hidden`` on every so many rows."""
        rows = [row | {hidden: blank} if i % every else row for i, row in enumerate(self.rows)]
        with Path(name).open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, rows[0], **dialect)
            if header:
                writer.writeheader()
            writer.writerows(rows)


@pytest.fixture
def flowers(ulmus):
    rng = np.random.default_rng(0)
    codes = np.repeat([0, 1, 2], 30)
    length, width = (6 * np.array([[0, 0], [1, 0], [0, 1]])[codes] + rng.normal(9, 0.7, (90, 2))).T
    species = np.array(["rose", "None", "lily"])[codes].tolist()
    weight = (10 * length + rng.normal(0, 4, 90)).round(1)
    rows = [
        {
            "id": f"{i + 1:03}",
            "length": f"{length[i]:.2f}",
            "width": f"{width[i]:.2f}",
            "soil": ["clay", "sand"][rng.integers(2)],
            "species": species[i],
            "weight": str(weight[i]),
        }
        for i in range(90)
    ]
    flowers = Flowers(species, weight, rows)
    flowers.write("full.csv")
    flowers.write("few.csv", every=6)
    return flowers
