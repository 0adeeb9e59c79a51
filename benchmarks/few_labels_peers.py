"""The peers of the few-label benchmarks.

The SVM has an RBF kernel and C = 10. Self-training wraps logistic regression for 5 rounds. Label
spreading (alpha = 0.9), Laplace learning and Poisson learning share GraphLearning's weighted graph
of 10 exact neighbors. Poisson learning uses its gradient-descent solver: the default one can run
for many minutes on a graph that falls apart.
"""

import warnings
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import scale
from sklearn.semi_supervised import LabelSpreading, SelfTrainingClassifier
from sklearn.svm import SVC

PEERS = ("SVM", "logistic", "self-training", "spreading", "Laplace", "Poisson")


def exact_graph(X: np.ndarray) -> Any:
    """GraphLearning's weights without its approximate search, or the NaN that equal rows give."""
    import graphlearning

    distances, positions = NearestNeighbors(n_neighbors=11).fit(X).kneighbors(X)
    return graphlearning.weightmatrix.knn(None, 10, knn_data=(positions, distances + 1e-9))


def predict(peer: str, X: np.ndarray, graph: Any, given: np.ndarray) -> np.ndarray:
    """Return a peer's class for every row. ``given`` is NaN where a row is unlabeled."""
    import graphlearning

    labeled, marked = np.flatnonzero(~np.isnan(given)), np.nan_to_num(given, nan=-1).astype(int)
    if peer in ("SVM", "logistic"):
        model = SVC(C=10) if peer == "SVM" else LogisticRegression(max_iter=300)
        return model.fit(X[labeled], marked[labeled]).predict(X)
    if peer == "self-training":
        model = SelfTrainingClassifier(LogisticRegression(max_iter=300), max_iter=5)
        return model.fit(X, marked).predict(X)
    if peer == "spreading":
        model = LabelSpreading(kernel=lambda *_: graph, alpha=0.9, max_iter=100)
        return model.fit(X, marked).transduction_
    if peer == "Laplace":
        return graphlearning.ssl.laplace(graph).fit_predict(labeled, marked[labeled])
    model = graphlearning.ssl.poisson(graph, solver="gradient_descent")
    return model.fit_predict(labeled, marked[labeled])


def graph_learning(X: np.ndarray, given: np.ndarray) -> np.ndarray:
    """The whole job as GraphLearning does it: the graph, then Poisson learning."""
    import graphlearning

    return predict("Poisson", X, graphlearning.weightmatrix.knn(X.astype(np.float64), 10), given)


class Peers:
    """Both scalings of a data set, each with its graph."""

    def __init__(self, X: np.ndarray) -> None:
        with warnings.catch_warnings(action="ignore"):
            self.views = [(view, exact_graph(view)) for view in (X, scale(X))]

    def error(self, peer: str, trials: list[np.ndarray], y: np.ndarray) -> float:
        """Return the mean error in percent, on the scaling that turns out better."""
        with warnings.catch_warnings(action="ignore"):
            errors = [
                [np.mean((predict(peer, *view, given) != y)[np.isnan(given)]) for given in trials]
                for view in self.views
            ]
        return 100 * float(np.mean(errors, axis=1).min())
