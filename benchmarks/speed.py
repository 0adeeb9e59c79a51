"""Speed of the classic ELM: python benchmarks/speed.py [PART]... [--rounds N]

Method. Inputs are standard normal float32, with 10 outputs. Our time is the whole public fit of
ELMRegressor(nodes=..., n_nodes=L, alpha=1.0). The peers are hpelm in single precision, and
scikit-learn's RBFSampler with Ridge in float32. The limit is the pass's arithmetic,
nL² + 2ndL + 2nLk + 2L³/3, over the float32 matrix-product rate measured in the same run. The
contestants take turns, and each one's median time counts.
"""

import argparse
import contextlib
import io
import time
import timeit
import tracemalloc
from functools import partial
from unittest import mock

import numpy as np
from common import import_hpelm, print_table, timed
from sklearn.kernel_approximation import RBFSampler
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ulmus import ELMRegressor

SHAPES = [(300_000, 20, 200), (100_000, 50, 1_000), (30_000, 256, 3_000)]
LARGE_SHAPES = [(360_000, 50, 4_000)]
N_OUTPUTS = 10


def make_data(n_rows, n_columns):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((n_rows, n_columns), dtype=np.float32)
    return X, np.sin(X[:, :N_OUTPUTS]) + X[:, -N_OUTPUTS:]


def median_times(contestants, rounds):
    times = {name: [] for name in contestants}
    for _ in range(rounds):
        for name, work in contestants.items():
            time.sleep(0.1)  # lets the last contestant's BLAS threads stop spinning
            times[name].append(timed(work)[1])
    return {name: float(np.median(seconds)) for name, seconds in times.items()}


def ours(nodes, n_nodes, **options):
    return ELMRegressor(nodes=nodes, n_nodes=n_nodes, alpha=1.0, verbose=False, **options)


def scikit_learn(n_columns, n_nodes):
    return [RBFSampler(gamma=0.5 / n_columns, n_components=n_nodes, random_state=0), Ridge(1.0)]


def fit_hpelm(X, Y, n_nodes):
    hpelm = import_hpelm()
    with contextlib.redirect_stdout(io.StringIO()):
        model = hpelm.ELM(X.shape[1], Y.shape[1], precision="single", norm=1.0)
        model.add_neurons(n_nodes, "tanh")
        model.train(X, Y, "r")


def fit_row(n, d, L, rounds):
    X, Y = make_data(n, d)
    square = np.ones((3_000, 3_000), dtype=np.float32)
    seconds = median_times(
        {
            "product": partial(np.matmul, square, square.copy()),
            "tanh": partial(ours("tanh", L).fit, X, Y),
            "laplace": partial(ours("laplace", L).fit, X, Y),
            "scikit-learn": partial(make_pipeline(*scikit_learn(d, L)).fit, X, Y),
            "hpelm": partial(fit_hpelm, X, Y, L),
        },
        rounds,
    )
    rate = 2 * len(square) ** 3 / seconds["product"]
    limit = (n * L**2 + 2 * n * d * L + 2 * n * L * N_OUTPUTS + 2 * L**3 / 3) / rate
    ratios = [f"{seconds[name] / seconds['tanh']:.2f}×" for name in ("hpelm", "scikit-learn")]
    return [
        f"{n:,} × {d}, {L:,}",
        f"{seconds['tanh']:.2f}",
        f"{limit / seconds['tanh']:.0%} of {rate / 1e9:.0f} GFLOP/s",
        *ratios,
        f"{seconds['laplace'] / seconds['tanh']:.2f}",
    ]


def fit(rounds=5):
    header = ["rows × columns, nodes", "fit, s", "share of the limit", "against hpelm"]
    header += ["against scikit-learn", "Laplace time / tanh time"]
    print_table(header, (fit_row(*shape, rounds) for shape in SHAPES))


def predict_row(n, d, L, rounds):
    X, Y = make_data(n, d)
    pipeline = make_pipeline(StandardScaler(), *scikit_learn(d, L))
    models = [model.fit(X[:4_000], Y[:4_000]) for model in (ours("tanh", L), pipeline)]
    one = [min(timeit.repeat(partial(m.predict, X[:1]), number=100, repeat=5)) for m in models]
    whole = median_times({i: partial(model.predict, X) for i, model in enumerate(models)}, rounds)
    cells = [f"{1e4 * seconds:.0f}" for seconds in one] + [f"{s:.2f}" for s in whole.values()]
    return [f"{n:,} × {d}, {L:,}", *cells]


def predict(rounds=5):
    header = ["rows × columns, nodes", "one row, µs", "scikit-learn, µs"]
    header += ["all rows, s", "scikit-learn, s"]
    print_table(header, (predict_row(*shape, rounds) for shape in SHAPES))


def written_row(kind, cell, rounds):
    rng = np.random.default_rng(0)
    X = {"x": rng.normal(size=300).tolist(), "written": [cell(i) for i in range(300)]}
    model = ours("tanh", 200).fit(X, X["x"])
    one = partial(model.predict, {name: values[:1] for name, values in X.items()})
    return [kind, f"{50 * min(timeit.repeat(one, number=20, repeat=rounds)):.1f}"]


def written(rounds=5):
    cells = {
        "a number": float,
        "a date, 2024-01-31": lambda i: f"2024-{1 + i % 12:02}-{1 + i % 28:02}",
        "a date, 1/31/2024": lambda i: f"{1 + i % 12}/{1 + i % 28}/2024",
        "money, $1,200.50": lambda i: f"${1000 + 7.5 * i:,.2f}",
    }
    header = ["the second of two columns", "one row, ms"]
    print_table(header, (written_row(*pair, rounds) for pair in cells.items()))


def scale_row(n, rounds):
    X, Y = make_data(n, 50)
    work = partial(ours("tanh", 1_000).fit, X, Y)
    seconds = median_times({"fit": work}, rounds)["fit"]
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return [f"{n:,}", f"{seconds:.2f}", f"{peak / 1e6:.0f}"]


def scale(rounds=1):
    header = ["rows (50 columns, 1,000 nodes)", "fit, s", "peak allocation beyond the input, MB"]
    print_table(header, (scale_row(n, rounds) for n in (100_000, 1_000_000)))


def iterate_row(n, d, L, rounds):
    X, Y = make_data(n, d)
    iterative, direct = ours("tanh", L), ours("tanh", L)

    def fit_directly():
        with mock.patch("ulmus._fits.supervised.ridge.plan_iterations", return_value=None):
            direct.fit(X, Y)

    seconds = median_times({"rule": partial(iterative.fit, X, Y), "direct": fit_directly}, rounds)
    gap = np.std(iterative.predict(X[:5_000]) - direct.predict(X[:5_000])) / Y.std()
    return [f"{n:,} × {d}, {L:,}", *(f"{s:.1f}" for s in seconds.values()), f"{gap:.2%}"]


def iterate(rounds=1):
    header = ["rows × columns, nodes", "conjugate gradients, s", "moments, s", "RMS difference"]
    print_table(header, (iterate_row(*shape, rounds) for shape in LARGE_SHAPES))


if __name__ == "__main__":
    parts = {"fit": fit, "predict": predict, "written": written, "scale": scale, "iterate": iterate}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"{', '.join(parts)}; all by default")
    parser.add_argument("--rounds", type=int, help="by default 5, and 1 for scale and iterate")
    arguments = parser.parse_args()
    print(__doc__)
    ours("tanh", 200).fit(*make_data(100_000, 20))  # compiles the activations
    ours("laplace", 200).fit(*make_data(100_000, 20))
    for name in arguments.parts or parts:
        parts[name](*filter(None, [arguments.rounds]))
        print()
