"""`ulmus label` on a long CSV file, beside pyarrow reading and writing it.

    python benchmarks/label_speed.py SCRATCH_DIR [--rows 600000] [--rounds 5]

Method: the file has 40 numeric columns, a category, and a column that names one of five Gaussian
classes in 100 random rows. Each contestant is a whole process, start-up included, and they take
turns; the median counts. pyarrow runs read_csv and write_csv at their defaults. A short file is
labeled first, so that nothing is left to compile. Every cell of the written file is then compared
with the input's. The folder needs room for the file twice. Linux and macOS only.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
from common import print_table
from large_file import run

N_COLUMNS, N_CLASSES, N_LABELS, BLOCK_ROWS = 40, 5, 100, 10_000
PYARROW = "import pyarrow.csv as csv; csv.write_csv(csv.read_csv('long.csv'), 'out.csv')"
LABEL = "label long.csv -t kind -o out.csv"
CONTESTANTS = {
    "pyarrow": [sys.executable, "-c", PYARROW],
    "`ulmus label`": [sys.executable, "-m", "ulmus", *LABEL.split()],
}


def write_file(path: Path, n_rows: int) -> np.ndarray:
    """Return each row's class."""
    rng = np.random.default_rng(0)
    centers, codes = (
        rng.normal(0, 0.5, (N_CLASSES, N_COLUMNS)),
        rng.integers(N_CLASSES, size=n_rows),
    )
    is_blank = rng.permutation(n_rows) >= N_LABELS
    names = [*(f"x{j}" for j in range(N_COLUMNS)), "site", "kind"]
    options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
    with path.open("wb") as file:
        file.write(",".join(names).encode() + b"\n")
        for start in range(0, n_rows, BLOCK_ROWS):
            own, blank = (each[start : start + BLOCK_ROWS] for each in (codes, is_blank))
            X = (centers[own] + rng.normal(size=(len(own), N_COLUMNS))).round(4)
            site = rng.choice(["north", "south", "east"], len(own))
            kind = pa.array([f"class {code}" for code in own], mask=blank)
            pyarrow.csv.write_csv(pa.table([*X.T, site, kind], names=names), file, options)
    return codes


def checked_accuracy(folder: Path, codes: np.ndarray) -> float:
    n_right = 0
    with (folder / "long.csv").open() as given, (folder / "out.csv").open() as written:
        next(given), next(written)
        for code, line, answer in zip(codes.tolist(), given, written, strict=True):
            if not answer.startswith(line.rstrip("\n")):
                raise SystemExit(f"a row was changed:\n{line}{answer}")
            n_right += answer.rsplit(",", 3)[1] == f"class {code}"
    return n_right / len(codes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--rows", type=int, default=600_000)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    usages = {name: [] for name in CONTESTANTS}
    with tempfile.TemporaryDirectory(dir=arguments.scratch) as name:
        folder = Path(name)
        write_file(folder / "long.csv", 2 * N_LABELS)
        run(CONTESTANTS["`ulmus label`"], folder)
        codes = write_file(folder / "long.csv", arguments.rows)
        for _ in range(arguments.rounds):
            for contestant, command in CONTESTANTS.items():
                (folder / "out.csv").unlink()
                usages[contestant].append(run(command, folder))
        size, accuracy = (folder / "long.csv").stat().st_size, checked_accuracy(folder, codes)
    print(f"\n{size / 1e6:.0f} MB, {len(codes):,} rows; {accuracy:.1%} are labeled right\n")
    medians = {contestant: np.median(own, axis=0) for contestant, own in usages.items()}
    plain = medians["pyarrow"][0]
    print_table(
        ["process", "seconds", "against pyarrow", "CPU seconds", "peak MB"],
        (
            [name, f"{seconds:.1f}", f"{seconds / plain:.2f}×", f"{cpu:.1f}", f"{peak / 1e6:.0f}"]
            for name, (seconds, cpu, peak) in medians.items()
        ),
    )


if __name__ == "__main__":
    main()
