"""An ELM that carries the tags' log odds to any row, and how good it is."""

from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from ulmus._elm.readout.calibration import Calibration
from ulmus._elm.readout.weights import Weights
from ulmus._fits.few_labels.labels_alone import side_by_side
from ulmus._fits.few_labels.pool import Pool
from ulmus._fits.few_labels.request import NothingToLearn, Request
from ulmus._fits.tags.cuts import best_cuts
from ulmus._fits.tags.labels import TagLabels
from ulmus._fits.tags.link import fit_link
from ulmus._fits.tags.reference import TagReference, tag_reference
from ulmus._model.estimate.left_out import LeftOut
from ulmus._model.estimate.tags import Tagged, clearly_wrong, finds_of_tags, of_tags
from ulmus._model.records.network import Fitted, Network
from ulmus._model.records.tag_details import GuessedTags, TagDetails, tagged
from ulmus._types import Floats

_POWERS = np.exp(np.linspace(-1.5, 1.0, 26))
_POWER_SPREAD = 0.3  # of its logarithm, before any label


def glance_at_tags(pool: Pool, labels: TagLabels) -> Tagged:
    """Tag the pool's rows without what needs folds, and without an ELM."""
    reference = _reference(pool, labels, quick=True)
    return _judge(reference, labels, reference.logits)[2].take(slice(len(pool.Z)))


def fit_tags(pool: Pool, labels: TagLabels, request: Request) -> tuple[Fitted, LeftOut]:
    """Return the model, and the left-out predictions of all labeled rows that it had room for."""
    is_usual = request.structure == "auto" and request.loss == "squared" and pool.graph is None
    if not (is_usual and request.is_open and request.class_prior is None):
        raise ValueError(
            "a fit to tags chooses its own nodes, structure and weights. Leave those options at "
            "their defaults, or fit one model for each tag."
        )
    reference = _reference(pool, labels, quick=False)
    rows, boxes, engine = reference.rows, reference.boxes, pool.engine
    rest = reference.logits - (0 if boxes is None else boxes.outputs(rows.Z, engine))
    part = reference.basis.carry(rest, rows.Z.shape[1])
    part = part if boxes is None else side_by_side([part, boxes])
    calibration, guessed, whole, own = _judge(reference, labels, part.outputs(rows.Z, engine))
    assert calibration.offsets is not None
    weights = Weights(part.weights.coef, part.weights.intercept - calibration.offsets)

    blank = own if _lacks_blanks(reference) else whole.take(rows.unlabeled)
    blank, n_blank = replace(blank, truth=None), max(pool.source.n_rows - len(labels), len(own.has))
    details = TagDetails(
        len(labels),
        np.count_nonzero(labels.values == 1, axis=0),
        of_tags(own, blank),
        finds_of_tags(own, own.take(slice(0)), blank, n_blank),
        rows.positions[rows.labeled[clearly_wrong(own)]],
        guessed,
    )
    network = Network.of(pool.encoder, part.layer, weights, rows.Z)
    own = own.take(rows.owner[is_kept := rows.owner >= 0])
    left_out = LeftOut(
        labels.values[is_kept], own.has, own.probabilities, labels.positions[is_kept]
    )
    return Fitted(network, labels.targets, calibration, pool.source.n_rows, "", details), left_out


def _reference(pool: Pool, labels: TagLabels, *, quick: bool) -> TagReference:
    if labels.targets.names:
        reference = tag_reference(pool, labels, quick=quick)
        if reference.is_hinted or len(labels):
            return reference
    raise NothingToLearn("no row has a tag. Label a few rows, or give guesses.")


def _judge(
    reference: TagReference, labels: TagLabels, logits: Floats
) -> tuple[Calibration, GuessedTags | None, Tagged, Tagged]:
    """Set the cuts and weigh the guesses. Also tag all rows, and the labeled ones left out."""
    rows, held_out, Y = reference.rows, reference.link.left_out, labels.values[reference.rows.kept]
    labeled, fair = rows.labeled, logits.copy()
    fair[labeled] = held_out
    is_counted = np.isin(np.arange(len(fair)), rows.unlabeled) | _lacks_blanks(reference)
    calibration = _calibrated(fair[is_counted], held_out, Y)
    own = tagged(held_out, calibration)
    G = None if labels.guesses is None else labels.guesses[rows.positions]
    if G is None or not (is_counted := is_counted & ~np.isnan(G).any(axis=1)).any():
        return calibration, None, tagged(logits, calibration), replace(own, truth=Y)
    some = np.flatnonzero(~np.isnan(G[labeled]).any(axis=1))
    scores = {"level": np.ones((1, 1)), "model": held_out[some], "guess": G[labeled[some]]}
    link = fit_link(scores, Y[some])
    guessed = GuessedTags(np.array([*link.weights.values()]), calibration)
    informed = guessed.inform(fair[is_counted], G[is_counted])
    guessed = replace(guessed, calibration=_calibrated(informed, link.left_out, Y[some]))
    own.put(some, tagged(link.left_out, guessed.calibration))
    return calibration, guessed, tagged(logits, calibration, guessed, G), replace(own, truth=Y)


def _lacks_blanks(reference: TagReference) -> bool:
    """Then the labeled rows, each left out, stand for the rows to come."""
    return len(reference.rows.unlabeled) < len(reference.rows.labeled) / 10


def _calibrated(logits: Floats, left_out: Floats, Y: Floats) -> Calibration:
    """Cut the blank rows' ``logits``, and see on the labels Y how often a whole row is right."""
    plain = Calibration(np.ones(1), True, logit(best_cuts(expit(logits))))
    own = replace(tagged(left_out, plain), truth=Y)
    chances = (own.confidence.astype(np.float64) ** _POWERS[:, None]).clip(1e-4, 1 - 1e-4)
    fits = np.log(np.where(own.is_right, chances, 1 - chances)).sum(axis=1)
    power = _POWERS[np.argmax(fits - (np.log(_POWERS) / _POWER_SPREAD) ** 2 / 2)]
    return replace(plain, power=float(power))
