"""Fit the weights of the few-label classifier, and report its error on sets that were left out.

    python benchmarks/fit_weights.py DATA_DIR CACHE_DIR [--embeddings DIR] [--write]

weight_trials.py lists the data sets, and runs the method on them once. The weights of the
candidates and of the blends then minimize the mean root Brier score on unlabeled rows, relative
to a constant guess's, plus a ridge penalty. Those of the accuracy estimate are least squares.
"left out" is the mean over four parts of the sets, each scored with weights from the other three.

The experts are those of the weights in place, so after a large change, empty the cache and repeat.
``--embeddings`` adds a folder of .npz files with X and y. ``--write`` replaces fitted_weights.py.
"""

import argparse
import json
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from common import print_table
from scipy.optimize import minimize
from scipy.special import softmax
from weight_trials import Trial, all_trials

from ulmus._fits.reference import assessment, fitted_weights
from ulmus._fits.reference.evidence import probabilities_of
from ulmus._fits.reference.fitted_weights import WEIGHTS

PARTS = 4
PENALTIES = {"candidates": 5e-5, "blend": 3e-4, "accuracy": 1e-4}
SHARPNESSES = (0.25, 0.5, 1, 1.5, 2, 3, 5)
# On data unlike any of these sets, the labels must still be able to overrule the features.
# Up to about these weights, the score on the sets that are left out stays level.
LEAST_LIKELIHOOD = {"candidates": 0.35, "blend": 0.75}
# To promise much of a useless model is worse than to promise little of a fair one. At this weight,
# coin flips get under 54%, and other trials of over 20 labels lose under a point.
COIN_WEIGHT = 15
Weights = dict[str, float]


@dataclass(frozen=True)
class Choice:
    """Rivals to average. Their logits are ``factors`` times the ``outputs``."""

    trial: Trial
    features: dict[str, np.ndarray]
    factors: np.ndarray  # (rivals, e)
    outputs: np.ndarray  # (e, classes, rows)

    def matrix(self, names: Sequence[str]) -> np.ndarray:
        absent = np.zeros(len(self.factors))
        return np.column_stack([absent + self.features.get(name, 0) for name in names])

    @cached_property
    def targets(self) -> tuple[np.ndarray, float]:
        """The true classes as indicators, and a constant guess's squared error."""
        n_classes, n_rows = self.outputs.shape[1:]
        T = np.float32(self.trial.truth[:n_rows] == np.arange(n_classes)[:, None])
        return T, float(np.square(T - T.mean(axis=1, keepdims=True)).sum() + 1)

    def loss(self, log_weights: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """Return the loss, its gradient in the log weights, and the probabilities."""
        (T, constant), flat = self.targets, self.outputs.reshape(len(self.outputs), -1)
        weights = probabilities_of(log_weights)
        P = probabilities_of((np.float32(weights @ self.factors) @ flat).reshape(T.shape).T).T
        misses = P - T
        loss = np.sqrt(np.vdot(misses, misses) / constant + 0.01)  # no case counts without bound
        by_logit = P * (misses - (P * misses).sum(axis=0))
        by_weight = self.factors @ (flat @ by_logit.ravel()) / (loss * constant)
        return loss, weights * (by_weight - weights @ by_weight), P


def candidate_choices(trial: Trial) -> list[Choice]:
    """All candidates, and the plain ones. Each average gets the sharpness that suits it now."""
    choices = []
    for own in (slice(None), trial.is_plain):
        features = {name: np.asarray(value)[own] for name, value in trial.features.items()}
        scores = np.ascontiguousarray(trial.scores[own].swapaxes(1, 2), np.float32)
        tried = [Choice(trial, features, t * np.eye(len(scores)), scores) for t in SHARPNESSES]
        now = tried[0].matrix(list(WEIGHTS["candidates"])) @ list(WEIGHTS["candidates"].values())
        choices.append(min(tried, key=lambda choice: choice.loss(now)[0]))
    return choices


def blend_choice(trial: Trial) -> Choice:
    blends = trial.blends
    logits = np.ascontiguousarray(trial.logits.swapaxes(1, 2))
    return Choice(trial, dict(blends.rivals.features_without()), blends.factors, logits)


def fit_choices(choices: list[Choice], stage: str) -> Weights:
    names = list(dict.fromkeys(name for choice in choices for name in choice.features))
    matrices = [choice.matrix(names) for choice in choices]
    # The optimizer works in units of each feature's spread among rivals.
    units = np.median([own.std(axis=0) for own in matrices], axis=0).clip(0.3)

    def cost(x: np.ndarray) -> tuple[float, np.ndarray]:
        weights = x / units
        value, slope = PENALTIES[stage] * weights @ weights, 2 * PENALTIES[stage] * weights
        for choice, matrix in zip(choices, matrices, strict=True):
            loss, gradient, _ = choice.loss(matrix @ weights)
            value, slope = value + loss / len(choices), slope + gradient @ matrix / len(choices)
        return 1000 * value, 1000 * slope / units

    least = {"likelihood": LEAST_LIKELIHOOD[stage], "likelihood / root of labels": 0.0}
    start = units * [least.get(name, 0.0) for name in names]
    bounds = [
        (least[name] * u if name in least else None, None)
        for name, u in zip(names, units, strict=True)
    ]
    best = minimize(cost, start, jac=True, bounds=bounds, options={"maxiter": 20}).x
    return dict(zip(names, np.round(best / units, 2).tolist(), strict=True))


def score_choice(choice: Choice, weights: Weights) -> list[float]:
    loss, _, P = choice.loss(choice.matrix(list(weights)) @ list(weights.values()))
    return [100 * loss, 100 * np.mean(P.argmax(axis=0) != choice.trial.truth[: P.shape[1]])]


@dataclass(frozen=True)
class Estimate:
    trial: Trial
    facts: tuple[np.ndarray, float, int]  # the arguments of ``estimate_accuracy``
    accuracy: float


def estimate_of(trial: Trial, weights: Weights) -> Estimate:
    blends = trial.blends
    P = softmax(np.tensordot(blends.weights(weights) @ blends.factors, trial.logits, 1), axis=1)
    right = assessment.are_right(blends.held_out(weights), trial.codes)
    facts = right, float(P.max(axis=1).mean()), P.shape[1]
    return Estimate(trial, facts, float(np.mean(P.argmax(axis=1) == trial.truth)))


def fit_estimates(estimates: list[Estimate], stage: str) -> Weights:
    rows = [assessment.accuracy_features(*estimate.facts) for estimate in estimates]
    gaps = [own.accuracy - row.pop("seeming") for own, row in zip(estimates, rows, strict=True)]
    F = np.array([list(row.values()) for row in rows])
    # More labels make a gap less noisy, and a bias easier to notice.
    G = F.T * np.sqrt([len(estimate.trial.codes) / 50 for estimate in estimates])
    G *= [COIN_WEIGHT if "coins" in estimate.trial.case else 1 for estimate in estimates]
    best = np.linalg.solve(G @ F + PENALTIES[stage] * len(F) * np.eye(len(G)), G @ gaps)
    return dict(zip(rows[0], np.round(best, 2).tolist(), strict=True))


def score_estimate(estimate: Estimate, weights: Weights) -> list[float]:
    found = assessment.estimate_accuracy(*estimate.facts, weights)
    gap, holds = found.estimate - estimate.accuracy, found.low <= estimate.accuracy <= found.high
    return [100 * gap, 100 * abs(gap), 100 * holds]


def report_fit(stage: str, items: list, fit: Callable, score: Callable, *titles: str) -> Weights:
    parts = np.array([zlib.crc32(item.trial.origin.encode()) % PARTS for item in items])
    by_part = [
        fit([item for item, own in zip(items, parts, strict=True) if own != part], stage)
        for part in range(PARTS)
    ]
    weights = fit(items, stage)
    chosen = {
        "in place": [WEIGHTS[stage]] * PARTS,
        "fitted": [weights] * PARTS,
        "left out": by_part,
    }
    rows = []
    for title, own in chosen.items():
        scores = [score(item, own[part]) for item, part in zip(items, parts, strict=True)]
        rows.append([title, *np.round(np.mean(scores, axis=0), 2)])
    print_table([f"weights of the {stage}", *titles], rows)
    print()
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--embeddings", type=Path)
    parser.add_argument("--write", action="store_true")
    args = parser.parse_args()
    trials = all_trials(args.data, args.embeddings, args.cache)
    print(f"{len(trials)} trials on {', '.join(sorted({trial.origin for trial in trials}))}.\n")

    found, titles = {}, ("root Brier score %", "error %")
    by_stage = {
        "candidates": [choice for trial in trials for choice in candidate_choices(trial)],
        "blend": [blend_choice(trial) for trial in trials],
    }
    for stage, choices in by_stage.items():
        found[stage] = report_fit(stage, choices, fit_choices, score_choice, *titles)
    estimates = [estimate_of(trial, found["blend"]) for trial in trials if not trial.is_spoiled]
    titles = "estimate less truth", "its size", "interval holds %"
    found["accuracy"] = report_fit("accuracy", estimates, fit_estimates, score_estimate, *titles)
    if args.write:
        record = json.dumps(found, indent=4).replace("\n    }", ",\n    }").replace("\n}", ",\n}")
        path = Path(fitted_weights.__file__)
        path.write_text(f"{path.read_text().partition(' = ')[0]} = {record}\n")


if __name__ == "__main__":
    main()
