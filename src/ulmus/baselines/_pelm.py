"""P-ELM, the pruned ELM for classes (Rong et al. 2008)."""

from typing import Any

import numpy as np
from scipy.special import rel_entr

from ulmus._checks import check_choice
from ulmus._elm.hidden import HiddenLayer, draw_layer
from ulmus._elm.readout.criteria import information
from ulmus._elm.readout.span import Span
from ulmus._types import Floats, Ints
from ulmus.baselines._pruned_base import LEAST_SPREAD, PrunedClassifier

_BINS = 5


def relevance(H: Floats, codes: Ints, ranking: str) -> Floats:
    """Return each node's χ² or information gain with the class, on bins of equal counts."""
    n_classes, scores = codes.max() + 1, np.empty(H.shape[1])
    for node, outputs in enumerate(H.T):
        bins = np.searchsorted(np.quantile(outputs, np.arange(1, _BINS) / _BINS), outputs)
        seen = np.bincount(bins * n_classes + codes, minlength=_BINS * n_classes)
        seen = seen.reshape(_BINS, n_classes)
        expected = np.outer(seen.sum(axis=1), seen.sum(axis=0)) / len(H)
        seen, expected = seen[expected > 0], expected[expected > 0]
        is_chi2 = ranking == "chi2"
        terms = (seen - expected) ** 2 / expected if is_chi2 else rel_entr(seen, expected) / len(H)
        scores[node] = terms.sum()
    return scores


class PELM(PrunedClassifier):
    """The pruned ELM: sigmoid nodes ranked by their relevance to the class, and cut by AIC.

    The AIC is that of `SparseELMClassifier`, summed over the outputs. The columns must be finite
    numbers; they are standardized.

    Parameters
    ----------
    n_nodes : int, default=100
        The number of nodes before pruning.
    ranking : "chi2" or "information_gain", default="chi2"
        How the class depends on a node's output, cut into five bins of equal counts.
    random_state : int, generator or None, default=0
        The seed of the nodes.
    """

    def __init__(self, *, n_nodes: int = 100, ranking: str = "chi2", random_state: Any = 0) -> None:
        self.n_nodes = n_nodes
        self.ranking = ranking
        self.random_state = random_state

    def _draw(self, Z: Floats, rng: np.random.Generator) -> HiddenLayer:
        return draw_layer(Z, "sigmoid", self.n_nodes, 1.0, rng)

    def _rank(self, H: Floats, T: Floats) -> Ints:
        check_choice("ranking", self.ranking, ["chi2", "information_gain"])
        codes = (T[:, 0] > 0).astype(np.intp) if T.shape[1] == 1 else T.argmax(axis=1)
        span = Span(H.T @ H, H.T @ T, noise=LEAST_SPREAD)
        for node in np.argsort(-relevance(H, codes, self.ranking), kind="stable").tolist():
            if span.outside[node]:
                span.add(node)
        return np.array(span.nodes, dtype=np.intp)

    def _score(self, residuals: Floats, leverages: Floats, n_kept: int) -> float:
        rss = (residuals**2).sum(axis=0)
        df = np.full(len(rss), float(n_kept))
        scores = information("aic", rss=rss, df=df, n_rows=len(residuals), n_nodes=self.n_nodes)
        return float(scores.sum())
