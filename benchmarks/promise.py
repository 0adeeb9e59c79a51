"""How much a promise about the error fills, how often it is broken, and whether offers are met.

    python benchmarks/promise.py DATA_DIR [--seeds N] [--sets SET ...] [--results FOLDER]

A run answers 200 questions in batches of 10. Then, for each error, it calls ``finish``, answers 200
checks, and calls it again. "Unaimed" answers the checks before it names any error.

A replay keeps the run's model after 200 answers, and draws all checks anew. That is the harder
case, as no later model withdraws a row. It follows each offer until none is left, and looks at the
promise after every 20 checks. "Any error" counts it as broken if one was at any of five errors.
"""

import shutil
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
from common import print_table
from played import BATCH, TEXTS, answer, open_labeler, parser_for, runs

from ulmus import Labeler
from ulmus._labeling.evidence import Evidence
from ulmus._labeling.evidence.lines import Entry
from ulmus._labeling.goals.checks import next_checks
from ulmus._labeling.goals.filling import Filling
from ulmus._labeling.goals.promise import LOOKS, Ranked

ERRORS, PEEKED = (0.1, 0.05), (0.01, 0.02, 0.05, 0.1, 0.2)
ANSWERS, CHECKS, REPLAYS, EARLY_CHECKS = 200, 200, 20, 40


def finished(labeler: Labeler, y: np.ndarray, asked: list[int], error: float) -> dict:
    labels, truth = np.delete(labeler.finish(error), asked), np.delete(y, asked)
    is_filled = pd.notna(labels)
    is_broken = (labels != truth)[is_filled].sum() > error * is_filled.sum()
    return {"error": error, "filled": is_filled.mean(), "broken": is_broken}


def replay(confidence: np.ndarray, is_wrong: np.ndarray, error: float, rng: object) -> dict:
    """The true class is 0 throughout. Two further rows stand for the labels that taught."""
    n = len(confidence)
    evidence = Evidence.of(np.array([None] * n + [0, 1]), n + 2)
    ranked = Ranked(np.append(is_wrong, [0, 1]).astype(int), np.append(confidence, [1, 1]))
    order = rng.permutation(n)
    sample = SimpleNamespace(order=order, orders=[order], n_lost=0, n_left=0)

    def check(order: np.ndarray, count: int, **details: int) -> Filling:
        nonlocal evidence
        step, rows = evidence.revision + 1, next_checks(order, evidence, count, set())
        lines = ((action, row) for row in rows for action in ("check", "answer"))
        evidence = evidence.after(
            [Entry(0, step, *own, 0, details, None, "", None) for own in lines], step
        )
        return Filling(sample, evidence, lambda codes: ranked, 1.0)

    filling, reached, broken = check(sample.order, EARLY_CHECKS), [], set()
    while len(evidence.checks) < 500:
        offer = filling.promise(error)
        count = offer.more_checks or next(k for k in LOOKS if k > len(evidence.checks)) - len(
            evidence.checks
        )
        plan = filling.plan(error, count)
        for _ in range(count // 20):
            filling = check(plan.order, 20, **({} if plan.until is None else {"aimed": plan.until}))
            if len(evidence.checks) in LOOKS:  # in between, the promise stays as it is
                filled = {own: filling.rows(own) for own in PEEKED}
                broken |= {
                    e for e, rows in filled.items() if ranked.codes[rows].sum() > e * len(rows)
                }
        if offer.more_checks:
            reached.append(len(filling.rows(error)) >= max(offer.would_fill_low, 1))
    return {
        "offers": len(reached),
        "reached": sum(reached),
        "broken": error in broken,
        "any": bool(broken),
    }


def promises(name: str, X: object, y: np.ndarray, seed: int, scratch: Path) -> list[dict]:
    first, asked, notes = open_labeler(name, X, seed, scratch / "answers"), [], []
    while len(asked) < ANSWERS:
        asked += answer(first, y, BATCH)
    for error in (None, *ERRORS):
        labeler = open_labeler(
            name, X, seed, shutil.copy(scratch / "answers", scratch / str(error))
        )
        if error is not None:
            labeler.finish(error)
        rows = asked + answer(labeler, y, CHECKS, checks=True)
        kind = {"kind": "unaimed" if error is None else "aimed"}
        notes += [kind | finished(labeler, y, rows, own) for own in ([error] if error else ERRORS)]
    blank, rng = np.delete(np.arange(len(y)), asked), np.random.default_rng(seed)
    confidence, is_wrong = first._sitting.result().prediction.confidence, first.predict() != y
    return notes + [
        {"kind": "replay", "error": error} | replay(confidence[blank], is_wrong[blank], error, rng)
        for error in ERRORS
        for _ in range(REPLAYS)
    ]


def main() -> None:
    notes = runs(parser_for(__doc__, TEXTS, seeds=5).parse_args(), promises)
    cases = [(kind, error) for kind in ("aimed", "unaimed") for error in ERRORS]
    filled = notes.groupby(["kind", "error", "set"]).filled.mean()

    def rows() -> Iterator[list[str]]:
        for name in notes.set.unique():
            yield [name, *(f"{100 * filled[*case, name]:.0f}" for case in cases)]
        yield ["**mean**", *(f"{100 * filled[case].mean():.1f}" for case in cases)]

    print_table(["set", *(f"{kind}, {error:.0%}" for kind, error in cases)], rows())
    real = notes[notes.kind != "replay"]
    print(f"\nBroken in {real.broken.sum()} of {len(real)} runs.")
    for error, own in notes[notes.kind == "replay"].groupby("error"):
        print(
            f"At {error:.0%}, of {len(own)} replays, {own.broken.mean():.1%} are broken, and "
            f"{own['any'].mean():.1%} at any error. {own.reached.sum() / own.offers.sum():.0%} of "
            f"{own.offers.sum():.0f} offers reach their low end, and fill some rows."
        )


if __name__ == "__main__":
    main()
