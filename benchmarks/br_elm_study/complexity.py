"""Each bound beside the true error, on pairs of classes, with a reference and without."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import Ridge

from br_elm_study.ours import clusterer
from br_elm_study.problems import Problem
from ulmus import ELMFeatures, bounds

BOUNDS = {"discrepancy": bounds.maximal_discrepancy, "rademacher": bounds.rademacher}
BOUNDS["ball"] = bounds.ball
ALPHAS = np.logspace(-2, 4, 13)
N_NODES = 200


class Curve(NamedTuple):
    """One draw's values at each of ``ALPHAS``."""

    count: int
    has_reference: bool
    true_error: np.ndarray  # (alphas,)
    terms: np.ndarray  # (bounds, alphas, 3): training error, complexity and sample term


def curves(problem: Problem) -> Iterator[Curve]:
    """The reference is a ridge fit to two spectral clusters. The labels choose only its sign."""
    layer = ELMFeatures(nodes="laplace", n_nodes=N_NODES, width=1.0)
    H = np.asarray(layer.fit_transform(problem.X), dtype=np.float64)
    A, signs = np.column_stack([H, np.ones(len(H))]), 2.0 * problem.y - 1
    clusters = 2.0 * clusterer("spectral", 2).fit_predict(problem.X) - 1
    unnamed = Ridge(1e-3, fit_intercept=False).fit(A, clusters).predict(A)
    for count, rows in problem.draws:
        named = unnamed if np.mean(np.sign(unnamed[rows]) == signs[rows]) >= 0.5 else -unnamed
        for trust in (0, 1):
            residuals = np.tile((signs - trust * named)[rows, None], len(ALPHAS))
            shifts = Ridge(ALPHAS, fit_intercept=False).fit(A[rows], residuals).predict(A)
            errors = [problem.error(trust * named + shift > 0, rows) / 100 for shift in shifts.T]
            terms = np.empty((len(BOUNDS), len(ALPHAS), 3))
            for i, j in np.ndindex(terms.shape[:2]):
                name, bound = list(BOUNDS.items())[i]
                extra = {"n_choices": 1 + trust} if name == "ball" else {}
                found = bound(
                    H[rows],
                    signs[rows],
                    alpha=ALPHAS[j],
                    trust=trust,
                    reference=named[rows],
                    **extra,
                )
                terms[i, j] = found.training_error, found.complexity, found.sample_term
            yield Curve(count, bool(trust), np.array(errors), terms)


def select(all_curves: list[Curve], count: int, has_reference: bool) -> list[Curve]:
    return [c for c in all_curves if (c.count, c.has_reference) == (count, has_reference)]


def at_least_bound(group: list[Curve], bound: int) -> np.ndarray:
    """Return the mean three terms and true error, each draw at the alpha of its least bound."""
    picks = [np.round(curve.terms[bound].sum(axis=1), 12)[::-1].argmin() for curve in group]
    rows = [
        [*curve.terms[bound, -1 - pick], curve.true_error[-1 - pick]]
        for curve, pick in zip(group, picks, strict=True)
    ]
    return np.mean(rows, axis=0)
