"""Whether the reader keeps every row of published files, and what reading and writing cost.

    python benchmarks/reading.py DATA_DIR

Method: the rows of data in each file of files/, tables/ and text/ are counted, beside the lines
that Python's csv module finds below the header. Then four CSV files of 32 MB are read, checked and
written back with one more column, beside pyarrow's plain read and write of the same text, on one
core. Times are the CPU seconds of the best of three runs.
"""

import csv
import gzip
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
from common import data_folder, print_table

from ulmus._data.tables import Answer, NewCells, Output, ReadOptions, open_grid, survey, write_table

SIZE = 32_000_000
REPEATED = {"mixed": "tables/income", "categories": "tables/nursery", "texts": "text/ag_news"}


def count_rows(path: Path) -> tuple[int, int]:
    """The rows of data, and the file's filled lines below the header."""
    with open_grid(str(path), ReadOptions(), len) as grid:
        n_rows = survey(grid, ReadOptions(), len).n_rows
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", errors="replace") as file:
        lines = [row for row in csv.reader(file) if "".join(row).strip()]
    if path.suffix == ".arff":
        return n_rows, sum(row[0].lstrip()[:1] not in ("@", "%") for row in lines)
    return n_rows, len(lines) - (grid.header is not None)


def rewrite(path: Path, copy: Path) -> None:
    with open_grid(str(path), ReadOptions(), len) as grid:
        pieces = survey(grid, ReadOptions(), len, tallied=grid.width - 1).rows()
        answers = (Answer(rows, [NewCells(pa.repeat("x", len(rows)))]) for rows in pieces)
        write_table(Output(grid, answers, ["new"]), copy)


def rewrite_plainly(path: Path, copy: Path) -> None:
    names = pyarrow.csv.open_csv(path).schema.names
    table = pyarrow.csv.read_csv(
        path,
        pyarrow.csv.ReadOptions(use_threads=False),
        pyarrow.csv.ParseOptions(newlines_in_values=True),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
    pyarrow.csv.write_csv(table, copy)


def cpu_seconds(work, *arguments) -> float:
    seconds = []
    for _ in range(3):
        start = time.process_time()
        work(*arguments)
        seconds.append(time.process_time() - start)
    return min(seconds)


def time_file(kind: str, data: Path, scratch: Path) -> list[str]:
    path, copy = scratch / "a.csv", scratch / "b.csv"
    if kind in REPEATED:
        header, body = gzip.decompress((data / f"{REPEATED[kind]}.csv.gz").read_bytes()).split(
            b"\n", 1
        )
        path.write_bytes(header + b"\n" + body * (1 + SIZE // len(body)))
    else:
        X = np.random.default_rng(0).normal(size=(40, SIZE // 300)).round(4)
        pyarrow.csv.write_csv(pa.table({f"x{j}": column for j, column in enumerate(X)}), path)
    ours, plain = (cpu_seconds(work, path, copy) for work in (rewrite, rewrite_plainly))
    return [kind, f"{ours:.2f}", f"{plain:.2f}", f"{ours / plain:.1f}"]


def main() -> None:
    data, rows = Path(sys.argv[1]), []
    for name in ("files", "tables", "text"):
        counts = {path: count_rows(path) for path in sorted(data_folder(data, name).iterdir())}
        differing = [path.name for path, (ours, theirs) in counts.items() if ours != theirs]
        totals = [f"{total:,}" for total in np.sum([*counts.values()], axis=0)]
        rows.append([name, len(counts), *totals, ", ".join(differing) or "none"])
    print_table(["folder", "files", "rows of data", "lines", "files that differ"], rows)
    with tempfile.TemporaryDirectory() as scratch:
        print_table(
            ["cells", "Ulmus, s", "pyarrow, s", "ratio"],
            (time_file(kind, data, Path(scratch)) for kind in ["numbers", *REPEATED]),
        )


if __name__ == "__main__":
    main()
