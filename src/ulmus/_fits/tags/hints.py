"""What speaks for a tag besides its labels: its name and description, and the rows' guesses."""

import numpy as np

from ulmus._data.columns.blocks import blocks_of
from ulmus._fits.few_labels.meanings import name_directions
from ulmus._fits.few_labels.pool import LabeledPool
from ulmus._fits.few_labels.request import Hints
from ulmus._fits.reference.priors import in_deviations
from ulmus._fits.tags.basis import Basis
from ulmus._fits.tags.labels import TagLabels
from ulmus._types import Floats

_USUAL_TAGS, _MOST_SHARE = 1.5, 0.3  # of a row, and of a tag, until labels say otherwise
_GUESS_NOISE = 1.0


def hints_of(
    rows: LabeledPool, basis: Basis, labels: TagLabels
) -> tuple[dict[str, Floats], Floats]:
    """Return scores for the link, and each tag's likely share of the rows."""
    k, scores = labels.targets.n_outputs, _by_names(rows, basis, labels)
    usual = np.full(k, min(_USUAL_TAGS / k, _MOST_SHARE))
    if labels.guesses is None:
        return scores, usual
    G = labels.guesses[rows.positions]
    is_given = ~np.isnan(G)
    shares = (np.nansum(G, axis=0) + usual) / (is_given.sum(axis=0) + 1)
    # Where few rows have a guess, the others would thin out what those say.
    lifts = np.nan_to_num(G - shares) / np.sqrt(shares * (1 - shares) * is_given.mean().clip(0.1))
    scores["others' guesses"] = basis.from_others(lifts.astype(np.float32), _GUESS_NOISE)
    return scores, np.clip(shares, usual / 10, 0.9)


def _by_names(rows: LabeledPool, basis: Basis, labels: TagLabels) -> dict[str, Floats]:
    """Each row's likeness to each tag's words, in deviations over the rows."""
    directions = name_directions(rows.pool, Hints(labels.targets.names, labels.descriptions))
    likeness: dict[str, Floats] = {}
    for block in blocks_of(rows.pool.encoder):
        if (own := directions[:, block.columns]).any():
            name = f"name by {block.name}"
            likeness[name] = likeness.get(name, 0) + rows.Z[:, block.columns] @ own.T
    if likeness and basis.space is not None:
        likeness["name by neighbors"] = basis.space.walk @ np.sum([*likeness.values()], axis=0)
    return {name: in_deviations(S) for name, S in likeness.items()}
