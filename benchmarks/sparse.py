"""The L1-L2-ELM against rivals of its size, and the plain, ridge and optimally pruned ELMs.

    python benchmarks/sparse.py DATA_DIR [bytes] [sets] [sinc] [grouping] [speed]
                                [--plot SINC.png] [--plot-bytes BYTES.png] [--cache FILE.json]

bytes     max_bytes against the best rival of that size (see sparse_peers.py), on the digits and on
          the sets of supervised.py, with its split and its errors. Each model is also compiled for
          a Cortex-M4, which needs arm-none-eabi-gcc, and run as C on this machine.
sets      The 15 sets of the OP-ELM paper. Split s, of ten, is default_rng(s).permutation(n), cut at
          the paper's training size. Cells are the mean test error (MSE, or % wrong for classes) and
          the nodes kept. The plain ELM has min(100, rows / 2) sigmoid nodes and no penalty. The
          OP-ELMs (hpelm's only if installed) start from as many, and the linear ones. "BIC" is
          the published L1-L2-ELM, criterion="bic". Bytes are of the C export in single precision.
sinc      sin(x) / x on [-10, 10], 1,000 rows with noise of deviation 0.2, ten draws. The error is
          the RMSE against the true curve.
grouping  One layer of 200 tanh nodes for each regression set, and 20 random halves of its rows.
          Stability is Nogueira's index of the kept nodes: 0 by chance, 1 if always the same.
speed     20,000 × 20 synthetic rows and 1,000 tanh nodes: the whole fit against LassoLarsIC, which
          is given the same hidden outputs ready made. The best of three runs, after a warm-up.
"""

import argparse
import contextlib
import io
import time
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from common import data_folder, import_hpelm, print_table, timed
from scipy.stats import gmean
from sklearn.linear_model import LassoLarsIC
from sparse_bytes import error_against_bytes

import ulmus
from ulmus import baselines
from ulmus._elm.moments import Moments
from ulmus._elm.readout.elastic_net import solve_elastic_net

N_SPLITS = 10
OURS = "default"


class Hpelm:
    """hpelm's OP-ELM, with scikit-learn's method names."""

    def __init__(self, n_nodes: int, is_classifier: bool) -> None:
        self.n_nodes, self.is_classifier = n_nodes, is_classifier

    def fit(self, X: Any, y: Any) -> "Hpelm":
        hpelm = import_hpelm()
        T = np.eye(y.max() + 1)[y] if self.is_classifier else y[:, None]
        np.random.seed(0)  # noqa: NPY002  (hpelm draws from the global generator)
        self.model = hpelm.ELM(X.shape[1], T.shape[1])
        self.model.add_neurons(X.shape[1], "lin")
        self.model.add_neurons(self.n_nodes, "sigm")
        with contextlib.redirect_stdout(io.StringIO()):
            self.model.train(X, T, "LOO", "OP", "c" if self.is_classifier else "r")
        self.n_nodes_ = self.model.nnet.L
        return self

    def predict(self, X: Any) -> Any:
        outputs = self.model.predict(X)
        return outputs.argmax(axis=1) if self.is_classifier else outputs[:, 0]


def models(n_rows: int, is_classifier: bool, with_hpelm: bool) -> dict[str, Any]:
    task, n_nodes = "Classifier" if is_classifier else "Regressor", min(100, n_rows // 2)
    dense, sparse = getattr(ulmus, f"ELM{task}"), getattr(ulmus, f"SparseELM{task}")
    return {
        "plain": dense(nodes="sigmoid", n_nodes=n_nodes, width=1.0, alpha=0),
        "ridge": dense(),
        "OP": getattr(baselines, f"OPELM{task}")(n_nodes=n_nodes),
        **({"hpelm OP": Hpelm(n_nodes, is_classifier)} if with_hpelm else {}),
        "BIC": sparse(criterion="bic"),
        OURS: sparse(),
    }


def measure(splits: Iterator[tuple[Any, ...]], only: Any, *, with_hpelm: bool) -> dict[str, Any]:
    """Return each model's mean error, nodes, seconds, and bytes if it can tell them."""
    runs: dict[str, list[Any]] = {}
    for X, y, X_test, y_test in splits:
        is_classifier = y.dtype.kind == "i"
        for name, model in models(len(X), is_classifier, with_hpelm).items():
            if only and name not in only:
                continue
            start = time.process_time()
            model.fit(X, y)
            seconds = time.process_time() - start
            found = model.predict(X_test)
            errors = 100 * (found != y_test) if is_classifier else (found - y_test) ** 2
            n_bytes = model.summary().to_dict()["n_bytes"] if name in ("BIC", OURS) else np.nan
            runs.setdefault(name, []).append((errors.mean(), model.n_nodes_, seconds, n_bytes))
    return {name: np.mean(rows, axis=0) for name, rows in runs.items()}


def set_splits(path: Path) -> Iterator[tuple[Any, ...]]:
    with np.load(path) as stored:
        X, y, n_train = stored["X"].astype(float), stored["y"], int(stored["n_train"])
    for seed in range(N_SPLITS):
        train, test = np.split(np.random.default_rng(seed).permutation(len(y)), [n_train])
        yield X[train], y[train], X[test], y[test]


def sets(paths: list[Path], only: Any) -> None:
    with_hpelm = find_spec("hpelm") is not None
    results = [measure(set_splits(path), only, with_hpelm=with_hpelm) for path in paths]
    names = list(results[0])
    table = np.array([list(result.values()) for result in results])  # (sets, models, 4)
    errors, nodes, seconds, sizes = table.transpose(2, 0, 1)
    rows = [
        [path.stem, *(f"{error:.4g} ({count:.0f})" for error, count, *_ in row)]
        for path, row in zip(paths, table, strict=True)
    ]
    ratios, fewer = errors / errors[:, -1:], nodes[:, -1:] < nodes
    rows += [
        [f"error over {OURS}'s, geometric mean", *(f"{r:.3f}" for r in gmean(ratios))],
        ["nodes, geometric mean", *(f"{count:.0f}" for count in gmean(nodes))],
        ["bytes, geometric mean", *("" if np.isnan(n) else f"{n:,.0f}" for n in gmean(sizes))],
        [f"sets where {OURS} errs no more", *(ratios >= 1).sum(axis=0)[:-1], ""],
        [f"sets where {OURS} has fewer nodes", *fewer.sum(axis=0)[:-1], ""],
        ["CPU seconds a fit, mean", *(f"{mean:.3f}" for mean in seconds.mean(axis=0))],
    ]
    print_table(["set", *names], rows)


def sinc_split(seed: int) -> tuple[Any, ...]:
    rng = np.random.default_rng(seed)
    x, grid = rng.uniform(-10, 10, 1000), np.linspace(-10, 10, 1001)
    y = np.sinc(x / np.pi) + 0.2 * rng.standard_normal(len(x))
    return x[:, None], y, grid[:, None], np.sinc(grid / np.pi)


def sinc(only: Any) -> None:
    # On these nodes hpelm stops with a singular matrix.
    results = measure(map(sinc_split, range(N_SPLITS)), only, with_hpelm=False).items()
    rows = [[name, f"{mse**0.5:.4f}", f"{n:.0f}", f"{s:.3f}"] for name, (mse, n, s, _) in results]
    print_table(["sinc", "RMSE", "nodes", "CPU seconds"], rows)


def plot_sinc(path: Path) -> None:
    from matplotlib.figure import Figure

    X, y, grid, truth = sinc_split(0)
    model = ulmus.SparseELMRegressor().fit(X, y)
    (trace,) = model.paths_
    figure = Figure(figsize=(9, 3.3), layout="constrained")
    fit, curve = figure.subplots(1, 2)
    fit.scatter(X, y, s=4, color="0.78", label="training rows")
    fit.plot(grid, truth, "k--", linewidth=1, label="sin(x) / x")
    fit.plot(grid, model.predict(grid), linewidth=2, label=f"fit, {model.n_nodes_} nodes")
    fit.set(xlabel="x", ylabel="y")
    curve.semilogx(trace.l1, trace.score, label="path")
    curve.plot(trace.l1[trace.chosen], trace.score[trace.chosen], "o", label="chosen")
    curve.set(xlabel="l1 (falling: more nodes to the right)", ylabel="criterion")
    curve.invert_xaxis()
    for axes in (fit, curve):
        axes.legend(frameon=False, loc="upper right")
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110, metadata={"Software": None})


def stability(kept: Any) -> float:
    """Return the index of Nogueira, Sechidis and Brown for a (resamples, nodes) selection."""
    return 1 - kept.var(axis=0, ddof=1).mean() / (kept.mean() * (1 - kept.mean()))


def grouping(paths: list[Path]) -> None:
    penalties = {"lasso": 0.0, 'l2="auto"': None, "l2=0.001": 1e-3, "l2=0.1": 0.1}
    names, table = [], []
    for path in paths:
        X, y, *_ = next(set_splits(path))
        if y.dtype.kind == "i":
            continue
        H = ulmus.ELMFeatures(nodes="tanh", n_nodes=200).fit_transform(X)
        kept = np.zeros((len(penalties), 20, H.shape[1]))
        for resample in range(20):
            half = np.random.default_rng(resample).permutation(len(y))[: len(y) // 2]
            moments = Moments.of(H[half], y[half, None])
            for own, l2 in zip(kept, penalties.values(), strict=True):
                own[resample, solve_elastic_net(moments, l2=l2).kept_nodes] = 1
        names.append(path.stem)
        table.append([(stability(own), own.sum(axis=1).mean()) for own in kept])
    rows = zip([*names, "mean"], [*table, np.mean(table, axis=0)], strict=True)
    cells = ([name, *(f"{index:.2f} ({n:.0f})" for index, n in row)] for name, row in rows)
    print_table(["stability (nodes)", *penalties], cells)


def speed() -> None:
    rng = np.random.default_rng(0)
    X = rng.standard_normal((20_000, 20))
    y = np.sin(X[:, 0]) + X[:, 1] * X[:, 2] + np.abs(X[:, 3]) + 0.3 * rng.standard_normal(len(X))
    layer = {"nodes": "tanh", "n_nodes": 1000, "width": 1.0}
    H = ulmus.ELMRegressor(**layer, alpha=1.0).fit(X, y).features_.transform(X)
    H = (H - H.mean(axis=0)) / H.std(axis=0)
    contenders = {
        "LassoLarsIC, whole path": (LassoLarsIC("bic", max_iter=10**5), H),
        "LassoLarsIC, its default 500 steps": (LassoLarsIC("bic"), H),
        "l2=0": (ulmus.SparseELMRegressor(**layer, l2=0), X),
        'l2="auto"': (ulmus.SparseELMRegressor(**layer, criterion="bic"), X),
    }
    rows = []
    for name, (model, inputs) in contenders.items():
        start = time.process_time()
        seconds = min(timed(model.fit, inputs, y)[1] for _ in range(3))
        cpu_seconds = (time.process_time() - start) / 3
        df = n_nodes = np.count_nonzero(model.coef_)
        if inputs is X:
            same = np.corrcoef(model.features_.transform(X[:200]).T[:1], H[:200].T)[0, 1:].max()
            assert same > 1 - 1e-9, "both must see the same hidden layer"
            df = model.paths_[0].df[model.paths_[0].chosen]
        bic = len(y) * np.log(np.mean((y - model.predict(inputs)) ** 2)) + df * np.log(len(y))
        rows.append([name, f"{seconds:.2f}", f"{cpu_seconds:.2f}", n_nodes, f"{bic:.2f}"])
    print_table(["fit", "seconds", "CPU seconds, mean", "nodes", "BIC"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help="the parts to run; by default, all")
    parser.add_argument("--plot", type=Path, help="draw the sinc fit and its path here")
    parser.add_argument("--plot-bytes", type=Path, help="draw the error against the bytes here")
    parser.add_argument("--cache", type=Path, help="keep the errors of the bytes' rivals here")
    parser.add_argument("--only", nargs="+", help="the models of sets and sinc to run")
    arguments = parser.parse_args()
    paths = sorted(data_folder(arguments.data, "opelm").glob("*.npz"))
    parts = {
        "bytes": lambda: error_against_bytes(
            sorted(data_folder(arguments.data, "supervised").glob("*.npz")),
            arguments.cache,
            arguments.plot_bytes,
        ),
        "sets": lambda: sets(paths, arguments.only),
        "sinc": lambda: sinc(arguments.only),
        "grouping": lambda: grouping(paths),
        "speed": speed,
    }
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"there is no part {min(unknown)!r}. Choose from {', '.join(parts)}.")
    ulmus.SparseELMRegressor().fit(*sinc_split(0)[:2])  # loads the compiled solver
    for name in arguments.parts or parts:
        parts[name]()
        print()
    if arguments.plot:
        plot_sinc(arguments.plot)


if __name__ == "__main__":
    main()
