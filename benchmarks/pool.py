"""What five more labels cost once a pool is built, against a cold fit.

    python benchmarks/pool.py

The rows are synthetic: overlapping Gaussian classes. Each time is the best of three. The quick
reference is the one that a labeling loop takes after each answer.
"""

from collections.abc import Iterator

import numpy as np
from common import print_table, timed
from sklearn.datasets import make_blobs

from ulmus import SemiSupervisedELMClassifier
from ulmus._data.sources import open_source
from ulmus._elm.moments import Engine
from ulmus._fits.few_labels import Pool, classify

CASES = ((10_000, 50, 10, 100), (13_000, 384, 77, 400))  # rows, columns, classes, labels


def rows() -> Iterator[list[str]]:
    for n_rows, n_columns, n_classes, n_labels in CASES:
        spread = n_columns**0.5 * 1.5
        X, y = make_blobs(n_rows, n_columns, centers=n_classes, cluster_std=spread, random_state=0)
        given = np.where(np.arange(n_rows) < n_labels, y, np.nan)
        cold = min(timed(SemiSupervisedELMClassifier().fit, X, given)[1] for _ in range(3))
        cells = [f"{n_rows:,} × {n_columns}", n_classes, n_labels, f"{cold:.2f}"]
        pool = Pool(open_source(X), engine=Engine.create(), most_rows=n_rows)
        counts = iter(range(n_labels - 15, 2 * n_labels, 5))
        for quick in (True, False):
            _, *times = (
                timed(classify, pool, np.arange(count), y[:count], n_classes, quick=quick)[1]
                for _, count in zip(range(4), counts, strict=False)
            )
            cells.append(f"{min(times):.2f} ({min(times) / cold:.2f})")
        yield cells


if __name__ == "__main__":
    header = ["rows × columns", "classes", "labels", "cold fit, s"]
    print_table([*header, "quick reference, s (share)", "full reference, s (share)"], rows())
