"""References from what the user brings: a clustering, or another model's probabilities."""

from collections.abc import Callable

import numpy as np

from ulmus._fits.reference.class_sizes import balance
from ulmus._fits.reference.evidence import SLIP, probabilities_of
from ulmus._fits.reference.reference import Reference
from ulmus._fits.structure.clusters import memberships, name_clusters
from ulmus._fits.structure.views import View, most_coherent
from ulmus._types import Bools, Floats, Ints


def reference_from_clusters(
    cluster: Callable[[Floats], Ints],
    views: list[View],
    labeled: Ints,
    codes: Ints,
    class_prior: Floats | None,
) -> Reference:
    """Cluster each view, name the clusters by their labels, and keep the view that fits best."""
    onehot = np.eye(int(codes.max()) + 1)

    def attempt(view: View) -> Reference:
        cluster_of = cluster(view.columns)
        members = memberships(cluster_of)
        votes = members[labeled].T @ onehot[codes]
        P = members @ name_clusters(votes)
        P[cluster_of < 0] = 1 / len(onehot)
        left_out = P[labeled]
        pairs = np.column_stack([cluster_of[labeled], codes])
        for own, code in np.unique(pairs[pairs[:, 0] >= 0], axis=0):
            votes[own, code] -= 1
            left_out[(pairs == (own, code)).all(axis=1)] = name_clusters(votes)[own]
            votes[own, code] += 1
        unnamed = (cluster_of < 0) | ~votes.any(axis=1)[cluster_of]
        return _given("clusterer", *_meet_prior(P, left_out, class_prior), view, unnamed)

    return max(map(attempt, views), key=lambda found: np.vdot(found.left_out, onehot[codes]))


def reference_from_model(
    P: Floats, views: list[View], labeled: Ints, class_prior: Floats | None
) -> Reference:
    """Take the probabilities of a model that has not seen these labels."""
    view = most_coherent(views, np.arange(len(P)), P.argmax(axis=1))
    return _given("model", *_meet_prior(P, P[labeled], class_prior), view, np.zeros(len(P), bool))


def _given(source: str, P: Floats, left_out: Floats, view: View, remote: Bools) -> Reference:
    return Reference(np.log(P + 1e-30), left_out, None, view, {source: 1.0}, remote, is_blend=False)


def _meet_prior(P: Floats, left_out: Floats, class_prior: Floats | None) -> tuple[Floats, Floats]:
    if class_prior is None:
        return P, left_out
    logits, own = np.log(P + SLIP / P.shape[1]), np.log(left_out + SLIP / P.shape[1])
    offsets = balance(logits, class_prior)
    return probabilities_of(logits + offsets), probabilities_of(own + offsets)
