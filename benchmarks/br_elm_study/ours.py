"""br-ELM with each reference, and with each way to choose λ₁ and λ₂. Nothing is tuned."""

import time
import warnings
from collections.abc import Sequence

import numpy as np
from sklearn.cluster import KMeans, SpectralClustering

from br_elm_study.problems import Problem
from ulmus import SemiSupervisedELMClassifier

REFERENCES = ("br-ELM, k-means", "br-ELM, spectral", "br-ELM")
SELECTIONS = {
    f"{reference}, by {selection}": (reference, selection)
    for reference in ("br-ELM, k-means", "br-ELM")
    for selection in ("discrepancy", "rademacher")
}


def clusterer(name: str, n_clusters: int) -> KMeans | SpectralClustering:
    if name == "k-means":
        return KMeans(n_clusters, n_init=3, random_state=0)
    # A graph that falls apart into classes is the best case here, not a fault.
    warnings.filterwarnings("ignore", "Graph is not fully connected")
    return SpectralClustering(
        n_clusters, affinity="nearest_neighbors", assign_labels="cluster_qr", random_state=0
    )


def untuned(method: str, group: Sequence[Problem]) -> np.ndarray:
    """Return (problems × draws, 2) errors and times."""
    reference, selection = SELECTIONS.get(method, (method, "loo"))
    results = []
    for problem in group:
        name = reference.partition(", ")[2]
        structure = clusterer(name, problem.y.max() + 1) if name else "auto"
        model = SemiSupervisedELMClassifier(structure=structure, selection=selection, verbose=False)
        for _, labeled in problem.draws:
            start = time.process_time()
            predicted = model.fit(problem.X, problem.blanked(labeled)).predict(problem.X)
            results.append((problem.error(predicted, labeled), time.process_time() - start))
    return np.array(results)
