"""How many answers the Labeler needs, and whether what it says of itself is true.

    python benchmarks/labeling.py DATA_DIR [--seeds N] [--sets SET ...] [--results FOLDER]
    python benchmarks/labeling.py DATA_DIR --doubts

Each run starts with no label and no class, and answers 200 questions in batches of 10. After 50,
100 and 200 it notes the true error on the blank rows, and what ``status()`` said. It does so again
after 70, 140 and 200 further checks. Texts (the first 4,000) and pictures use ``encoder="auto"``.

"Logistic" is logistic regression on the same features with 400 random labels: the mean of two
draws, at the best of four penalties in hindsight.

``--doubts`` swaps 5 of 100 answers for another class, and looks for them in the first ten doubts.
"""

from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
from common import print_table
from played import BATCH, MATRICES, PICTURES, TEXTS, answer, open_labeler, parser_for, runs
from scipy.optimize import curve_fit
from sklearn.linear_model import LogisticRegression

from ulmus import Labeler
from ulmus._labeling.goals import fill
from ulmus._labeling.tasks import classes

STOPS, FURTHER_CHECKS = (50, 100, 200), (70, 70, 60)
N_SWAPPED, N_DOUBTS = 5, 10


def logistic_error(Z: np.ndarray, y: np.ndarray) -> float:
    Z, codes = Z - Z.mean(axis=0), np.unique(y, return_inverse=True)[1]
    Z, errors = Z / np.sqrt(np.square(Z).sum(axis=1).mean()), []
    for seed in range(2):
        rows, rest = np.split(np.random.default_rng(seed).permutation(len(y)), [400])
        model = LogisticRegression(max_iter=1000, tol=1e-3, warm_start=True)
        fits = (model.set_params(C=C).fit(Z[rows], codes[rows]) for C in (1, 10, 100, 1000))
        errors.append([1 - own.score(Z[rest], codes[rest]) for own in fits])
    return float(np.mean(errors, axis=0).min())


def note_stop(labeler: Labeler, y: np.ndarray, asked: list[int]) -> dict[str, object]:
    with mock.patch.object(classes, "of_classes", wraps=classes.of_classes) as estimating:
        status = labeler.status()
    predicted, truth = np.delete(labeler.predict(), asked), np.delete(y, asked)
    right = np.mean(predicted == truth)
    missed = [np.sum((truth == own.name) & (predicted != truth)) for own in status.classes]
    holding = [
        own.missed_low <= n <= own.missed_high
        for own, n in zip(status.classes, missed, strict=True)
    ]
    return {
        "answers": len(asked),
        "classes": status.n_classes,
        "error": 1 - right,
        "excess": status.accuracy - right,
        "excess of checks": estimating.call_args.args[0].is_right.mean() - right,
        "holds": status.low <= right <= status.high,
        "missed hold": np.mean(holding),
        "gain": status.gain,
    }


def stops(name: str, X: object, y: np.ndarray, seed: int, _: Path) -> list[dict]:
    labeler, asked, notes = open_labeler(name, X, seed), [], []
    while len(asked) < STOPS[-1]:
        asked += answer(labeler, y, BATCH)
        if len(asked) in STOPS:
            notes.append(note_stop(labeler, y, asked))
    for count in FURTHER_CHECKS:
        asked += answer(labeler, y, count, checks=True)
        notes.append(note_stop(labeler, y, asked))
    if not seed:
        Z = X if isinstance(X, np.ndarray) else labeler._sitting.start().pool.Z
        notes[0]["logistic"] = logistic_error(Z, y)
    return notes


def show_stops(notes: pd.DataFrame) -> None:
    at = notes.groupby(["answers", "set"], sort=False).mean()
    bars, holds = notes.groupby("set").logistic.mean(), notes.groupby("set").holds.mean()
    needs = {
        name: next((n for n in STOPS if at.error[n, name] <= bars[name]), np.inf)
        for name in notes.set.unique()
    }
    print_table(
        ["set", "logistic", *map(str, STOPS), "reached by", "interval holds"],
        (
            [
                name,
                *(f"{100 * own:.1f}" for own in (bars[name], *(at.error[n, name] for n in STOPS))),
                need if np.isfinite(need) else f"over {STOPS[-1]}",
                f"{100 * holds[name]:.0f}",
            ]
            for name, need in needs.items()
        ),
    )
    print(
        f"\nThe median set reaches logistic regression by {np.median([*needs.values()]):g} answers."
    )
    for n, own in notes.groupby("answers"):
        ours, theirs = (100 * np.sqrt(np.mean(own[k] ** 2)) for k in ("excess", "excess of checks"))
        print(
            f"At {n} answers the estimate's RMS error is {ours:.1f} points, and that of the checks "
            f"alone {theirs:.1f}: {ours / theirs:.2f} of it."
        )
    for is_later, own in notes.groupby(notes.answers > STOPS[-1]):
        print(
            f"{'After further checks' if is_later else 'Up to 200 answers'} the interval holds in "
            f"{own.holds.mean():.1%} of {len(own)}, and a class's range of missed rows in "
            f"{own['missed hold'].mean():.1%}."
        )
    before = pd.concat(
        [at.loc[n].assign(n=n, got=at.error[n] - at.error[2 * n]) for n in STOPS[:-1]]
    )
    for n, own in before.groupby("n"):
        print(
            f"From {n} to {2 * n} answers the gain was put at {100 * own.gain.mean():.1f} points, "
            f"and was {100 * own.got.mean():.1f} (correlation by set {own.gain.corr(own.got):.2f})."
        )
    used = fill.GAIN_AT_FIRST, fill.LABELS_TO_HALVE
    best = curve_fit(
        lambda own, first, half: own[0] * first / (1 + own[1] / half),
        np.array([before.error, before.n / before.classes]),
        before.got,
        used,
    )[0]
    print(f"The gain's constants are {used}, and {best.round(2).tolist()} would fit best.")


def doubts(name: str, X: object, y: np.ndarray, seed: int, _: Path) -> list[dict]:
    labeler, rng, asked, swapped = open_labeler(name, X, seed), np.random.default_rng(seed), [], []
    slips, said = rng.choice(100, N_SWAPPED, replace=False), y.copy()
    while len(asked) < 100:
        for row in (rows := labeler.ask(BATCH)).tolist():
            if len(asked) in slips:
                said[row] = rng.choice([label for label in np.unique(y) if label != y[row]])
                swapped.append(row)
            asked.append(row)
        labeler.tell(rows, said[rows])
    sitting = labeler._sitting
    picks = [row for row in swapped if row not in sitting.evidence.checks]
    listed = {doubt.row for doubt in sitting.hints().doubts(N_DOUBTS)}
    accuracy = np.delete(labeler.predict() == y, asked).mean()
    return [{"accuracy": accuracy, "swapped": len(picks), "listed": len(listed & set(picks))}]


def show_doubts(notes: pd.DataFrame) -> None:
    sets = notes.groupby("set", sort=False).agg(
        {"accuracy": "mean", "swapped": "sum", "listed": "sum"}
    )
    rows = (
        [own.Index, f"{100 * own.accuracy:.0f}", own.swapped, own.listed]
        for own in sets.itertuples()
    )
    print_table(["set", "accuracy", "swapped picks", "in the first ten doubts"], rows)
    good = sets[sets.accuracy > 0.8]
    print(f"\nWhere accuracy is over 80%: {good.listed.sum()} of {good.swapped.sum()}.")


def main() -> None:
    parser = parser_for(__doc__, f"{TEXTS} {PICTURES} {MATRICES}", seeds=5)
    parser.add_argument("--doubts", action="store_true")
    options = parser.parse_args()
    if options.doubts:
        show_doubts(runs(options, doubts))
    else:
        print("Errors after so many answers, in percent.\n")
        show_stops(runs(options, stops))


if __name__ == "__main__":
    main()
