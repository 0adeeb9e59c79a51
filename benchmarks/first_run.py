"""The first `ulmus demo` after installing, beside the second.

    python benchmarks/first_run.py [--rounds 5]

Method: each round gives numba an empty cache, and runs the whole command twice. Python's own
bytecode is compiled already, as pip leaves it. The medians count. CPU seconds include the process
that compiles beside the first run. Linux and macOS only.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from common import print_table
from large_file import run

DEMO = ["sh", "-c", '"$0" -m ulmus demo >/dev/null 2>&1', sys.executable]


def two_runs() -> list[tuple[float, ...]]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["NUMBA_CACHE_DIR"] = folder
        return [run(DEMO, Path(folder))[:2] for _ in range(2)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    first, second = np.median([two_runs() for _ in range(parser.parse_args().rounds)], axis=0)
    rows = [
        [name, f"{one:.1f}", f"{other:.1f}", f"{one / other:.2f}×"]
        for name, one, other in zip(["seconds", "CPU seconds"], first, second, strict=True)
    ]
    print_table(["`ulmus demo`", "first", "second", "ratio"], rows)


if __name__ == "__main__":
    main()
