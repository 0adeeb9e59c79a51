"""The rivals, each at the setting of its grid that turns out best on the unlabeled rows."""

import time
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.svm import SVC

from br_elm_study.problems import Problem
from ulmus import ELMClassifier
from ulmus.baselines import SSELM, TSVM, XNV, LapRLS, LapSVM

RIVALS = ("plain ELM", "SVM", "SS-ELM", "LapRLS", "LapSVM", "TSVM", "XNV")

_GAMMAS = (0.25, 1, 4)
_PENALTIES = ((1e-2, 0.1), (1e-4, 0.01), (1e-6, 0.01), (1e-6, 1))  # alpha and graph_weight
_GRAPHS = [
    {"n_neighbors": n_neighbors, "power": power, "alpha": alpha, "graph_weight": graph_weight}
    for (n_neighbors, power), (alpha, graph_weight) in product(
        ((4, 1), (4, 2), (10, 2)), _PENALTIES
    )
]


def grid(rival: str, X: np.ndarray) -> list[BaseEstimator]:
    gammas = np.array(_GAMMAS) / X.var(axis=0).sum()
    match rival:
        case "plain ELM":
            return [
                ELMClassifier(nodes="sigmoid", n_nodes=1000, width=width, alpha=alpha)
                for width, alpha in product((0.5, 2), (0.01, 1))
            ]
        case "SVM":
            return [SVC(gamma=gamma, C=C) for gamma, C in product(gammas, (1, 10, 100))]
        case "SS-ELM":
            layers = [{"width": 0.25}, {"width": 1}, {"nodes": "laplace", "width": 2}]
            return [SSELM(**layer, **graph) for layer, graph in product(layers, _GRAPHS)]
        case "LapRLS" | "LapSVM":
            machine = LapRLS if rival == "LapRLS" else LapSVM
            return [machine(gamma=gamma, **graph) for gamma, graph in product(gammas, _GRAPHS)]
        case "TSVM":
            return [TSVM(gamma=gamma) for gamma in gammas] + [TSVM(unlabeled_weight=1)]
        case _:
            return [
                XNV(gamma=gamma, n_landmarks=count, alpha=alpha)
                for gamma, count, alpha in product(gammas, (25, 50, 200), (1e-3, 0.1))
            ]


def runs(model: BaseEstimator, problem: Problem) -> Iterator[tuple[float, float]]:
    """Yield each draw's error, and the seconds that a fit and a prediction take.

    What a semi-supervised rival does before it sees a label is done once, and timed for each draw.
    """
    X, y = problem.X, problem.y
    is_supervised = isinstance(model, SVC | ELMClassifier)
    start = time.process_time()
    if not is_supervised:
        prepared, features = model._prepare(X), model._features(X)
    shared = time.process_time() - start
    for _, labeled in problem.draws:
        start = time.process_time()
        if is_supervised:
            predicted = model.fit(X[labeled], y[labeled]).predict(X)
        else:
            signs = np.where(y[labeled, None] == np.unique(y), 1.0, -1.0)
            is_pair = signs.shape[1] == 2
            coef, intercept = model._solve(prepared, labeled, signs[:, 1:] if is_pair else signs)
            scores = features @ coef + intercept
            predicted = scores[:, 0] > 0 if is_pair else scores.argmax(axis=1)
        yield problem.error(predicted, labeled), shared + time.process_time() - start


def tuned(rival: str, group: Sequence[Problem]) -> np.ndarray:
    """Return (problems × draws, 2) errors and times, at the one setting best for the group."""
    by_problem = [[list(runs(model, one)) for model in grid(rival, one.X)] for one in group]
    results = np.concatenate(by_problem, axis=1)
    return results[results[:, :, 0].mean(axis=1).argmin()]
