"""Few labels on raw tables, beside our ridge estimator and three peers on the labels alone.

    python benchmarks/few_labels_tables.py DATA_DIR [--draws 5] [--cache FILE] [--sets NAME ...]

A case is the first 3,000 rows of a table with 50, 200 or 500 labels: one of each class, and the
rest at random. The error is that of tables.py, on the unlabeled rows. "best peer" is CatBoost, the
forest or the linear model, whichever has the least mean error in that case.
"""

import argparse
import json
import warnings
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from common import data_folder, print_table
from few_labels import default_pool, draw_trials
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score
from tables import MODELS

from ulmus import SemiSupervisedELMClassifier, SemiSupervisedELMRegressor

ROWS, SIZES, PEERS, RARE = 3000, (50, 200, 500), ("CatBoost", "forest", "linear"), 0.2


def answers(model, X: pd.DataFrame, y: np.ndarray) -> np.ndarray:
    return model.predict_proba(X) if y.dtype.kind == "i" else model.predict(X)


def error(outputs: np.ndarray, y: np.ndarray) -> float:
    truth = np.eye(outputs.shape[1])[y] if y.dtype.kind == "i" else y
    return 100 * float(np.linalg.norm(outputs - truth) / np.linalg.norm(truth - truth.mean(axis=0)))


def claims(model, P: np.ndarray, ridge: np.ndarray, y: np.ndarray, labeled: np.ndarray) -> dict:
    """Judge what a classifier says of itself, and its ranking of the rare classes."""
    facts, truth, count = model.summary().to_dict(), np.delete(y, labeled), len(labeled)
    said, accuracy = facts["score"], np.mean(P.argmax(axis=1) == truth)
    wilson = binomtest(round(accuracy * count), count).proportion_ci(0.9, "wilson")
    is_rare, is_flagged = np.bincount(y) < RARE * len(y), np.isin(labeled, model.label_issues_)
    found = {
        "estimate less accuracy, points": [100 * (said["estimate"] - accuracy)],
        "interval holds, %": [100 * bool(said["low"] <= accuracy <= said["high"])],
        "interval's width / Wilson's": [(said["high"] - said["low"]) / (wilson.high - wilson.low)],
        'says "helped", %': [100 * bool(facts["unlabeled_helped"])],
        "labels flagged, %": 100 * is_flagged,
        "rare classes' labels flagged, %": 100 * is_flagged[is_rare[y[labeled]]],
    }
    if len(rare := np.flatnonzero(is_rare)):
        ours, theirs = ([roc_auc_score(truth == c, Q[:, c]) for c in rare] for Q in (P, ridge))
        found["rare classes' AUC less the ridge estimator's"] = [np.mean(ours) - np.mean(theirs)]
    return found


def run_trial(X: pd.DataFrame, y: np.ndarray, labeled: np.ndarray, name: str, pool) -> dict:
    """Return a peer's error, or ours with the ridge estimator's and what ours says of itself."""
    rest, is_class = np.delete(np.arange(len(y)), labeled), y.dtype.kind == "i"
    model = MODELS[name](X, is_class).fit(X.iloc[labeled], y[labeled])
    alone = answers(model, X.iloc[rest], y)
    if name != "Ulmus":
        return {name: error(alone, y[rest])}
    ours = SemiSupervisedELMClassifier() if is_class else SemiSupervisedELMRegressor()
    outputs = answers(ours._fit_pool(pool, labeled, y[labeled]), X.iloc[rest], y)
    said = claims(ours, outputs, alone, y, labeled) if is_class else {}
    return {"ours": error(outputs, y[rest]), "ridge": error(alone, y[rest])} | said


def cases(args: argparse.Namespace, ratios: list, said: dict) -> Iterator[list[str]]:
    cached = json.loads(args.cache.read_text()) if args.cache and args.cache.exists() else {}
    for path in sorted(data_folder(args.data, "tables").glob("*.csv*")):
        if (name := path.name.partition(".")[0]) not in (args.sets or [name]):
            continue
        frame = pd.read_csv(path)[:ROWS]
        X, y, is_class = frame.iloc[:, :-1], frame.iloc[:, -1], frame.columns[-1] == "label"
        y = np.unique(y, return_inverse=True)[1] if is_class else y.to_numpy(float)
        pool = default_pool(X)
        for size in SIZES:
            found = defaultdict(list)
            for draw, labeled in enumerate(draw_trials(y * is_class, size, args.draws)):
                for model in ("Ulmus", *(PEERS if draw < args.peer_draws else ())):
                    if (key := f"{name}/{size}/{draw}/{model}") not in cached:
                        cached[key] = run_trial(X, y, labeled, model, pool)
                    for title, value in cached[key].items():
                        found[title].append(value)
            if args.cache:
                args.cache.write_text(json.dumps(cached, indent=0, default=np.ndarray.tolist))
            beside_peers = np.mean(found["ours"][: args.peer_draws])
            mine, ridge, *peers = (np.mean(found.pop(own)) for own in ("ours", "ridge", *PEERS))
            for title, values in found.items():
                said[title].extend(np.concatenate(values))
            ratios.append([beside_peers / min(peers), mine / ridge])
            yield [f"{name}/{size}", *(f"{value:.1f}" for value in (mine, ridge, *peers))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--sets", nargs="+", help="only these tables")
    parser.add_argument(
        "--cache", type=Path, help="keep each fit's results in this file, to resume"
    )
    parser.add_argument("--peer-draws", type=int, default=5, help="meet the peers on so many only")
    ratios, said = [], defaultdict(list)
    with warnings.catch_warnings(action="ignore"):
        header = ["case / labels", "semi-supervised", "ridge", *PEERS]
        print_table(header, cases(parser.parse_args(), ratios, said))
    print()
    titles = "error / the best peer's", "error / the ridge estimator's"
    rows = [
        [f"{title}, geometric mean", np.exp(np.log(own).mean()), own.min(), own.max()]
        for title, own in zip(titles, np.transpose(ratios), strict=True)
    ]
    rows += [[title, np.mean(own), min(own), max(own)] for title, own in said.items() if own]
    print_table(["", "mean", "least", "most"], ([t, *np.round(own, 3)] for t, *own in rows))


if __name__ == "__main__":
    main()
