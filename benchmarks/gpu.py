"""The GPU against the processor of the same machine: python benchmarks/gpu.py

Method. The data and the model are those of speed.py. Times are of the whole public fit and predict,
from and to NumPy arrays in main memory, the median of three runs after one to warm up. The last
column is the largest difference between the two models' predictions, over the targets' deviation.
"""

from functools import partial

import numpy as np
import torch
from common import print_table
from speed import make_data, median_times, ours

from ulmus._elm.moments import Engine

SHAPES = [(100_000, 50, 1_000), (2_000_000, 50, 1_000), (1_000_000, 256, 4_000)]


def row(n, d, L, nodes):
    X, Y = make_data(n, d)
    models = [ours(nodes, L, device=device).fit(X, Y) for device in ("cpu", "cuda")]
    fits = median_times({m.device: partial(m.fit, X, Y) for m in models}, rounds=3)
    predictions = median_times({m.device: partial(m.predict, X) for m in models}, rounds=3)
    gap = np.abs(models[0].predict(X[:5_000]) - models[1].predict(X[:5_000])).max() / Y.std()
    seconds = [f"{value:.2f}" for value in (*fits.values(), *predictions.values())]
    return [f"{n:,} × {d}, {L:,} {nodes}", *seconds, f"{gap:.0e}"]


if __name__ == "__main__":
    print(__doc__)
    print(f"{torch.cuda.get_device_name()}; {Engine.create().n_threads} processor threads\n")
    cases = [(*shape, "tanh") for shape in SHAPES] + [(*SHAPES[1], "laplace")]
    header = ["rows × columns, nodes", "fit, CPU, s", "fit, GPU", "predict, CPU", "predict, GPU"]
    print_table([*header, "difference"], (row(*case) for case in cases))
