"""Whether the shares' 90% intervals hold, and how wide they are, beside ppi-python's.

    python benchmarks/shares.py DATA_DIR [--trial plain|noise|rough] [--seeds N] [--sets SET ...]

A run answers 100 questions in batches of 10, and then 200 checks. Segments are the tenths of the
rows by their text's length or their most varied column. Weights are log-normal and grow with it.
With "noise" the labels are shuffled. "rough" is a sitting in which much gets in the way.

A width is over that of Wilson's interval on 300 random answers, or on those of them that would fall
in the segment; for amounts, of the normal one. A class that no answer has counts as a miss.
ppi-python gets the same checks, and Ulmus's own predictions, which have not seen them.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import played
from common import data_folder, print_table
from played import BATCH, TEXTS, answer, parser_for, runs
from ppi_py import ppi_mean_ci
from scipy import stats

from ulmus import Labeler

TAGS, AMOUNTS = "banking restaurant goemotions mixsnips", "bike insurance traffic"
ANSWERS, CHECKS, SKIPS, RARE = 100, 200, 10, 0.03
Z = stats.norm.ppf(0.95)


def load(root: Path, name: str, scratch: Path) -> tuple[pd.DataFrame, np.ndarray]:
    if name in TAGS.split():
        table = pd.read_csv(data_folder(root, "tags") / f"{name}.csv.gz", keep_default_na=False)
        tags = table["tags"].map(lambda cell: [] if cell == "none" else cell.split("; "))
        return table[["text"]][:4000], tags.to_numpy()[:4000]
    if name in AMOUNTS.split():
        table = pd.read_csv(data_folder(root, "tables") / f"{name}.csv.gz")[:4000]
        return table.iloc[:, :-1], table.iloc[:, -1].to_numpy(float)
    return played.load(root, name, scratch)


class Run:
    """A sitting after its first answers, and the truth as a table of numbers."""

    def __init__(self, name: str, X: pd.DataFrame, y: np.ndarray, seed: int) -> None:
        self.is_share, self.Y = name not in AMOUNTS.split(), pd.DataFrame({"mean": y})
        task, encoder = "regression", None
        if self.is_share:
            task, encoder = "tags" if name in TAGS.split() else "classification", "auto"
            self.Y = pd.get_dummies(pd.Series(y).explode()).groupby(level=0).sum()
        self.labeler = Labeler(X, task=task, encoder=encoder, random_state=seed)
        for _ in range(ANSWERS // BATCH):
            answer(self.labeler, y, BATCH)

    def ours(self, **options: np.ndarray) -> pd.DataFrame:
        return self.labeler.shares(**options).to_pandas().set_index("class")

    def peers(self, inside: np.ndarray) -> pd.DataFrame:
        """Labeled rows count as they are here too."""
        count = self.labeler._sitting._follower.count()
        evidence, P = count.moment.evidence, count.predicted.values
        checks = count.checks.rows[inside[count.checks.rows]]
        is_blank, limits = inside & (evidence.codes < 0), {}
        for k, name in enumerate(count.moment.task.columns(evidence)):
            y = self.Y[name].to_numpy(float)
            with np.errstate(all="ignore"):
                ends = np.ravel(ppi_mean_ci(y[checks], P[checks, k], P[is_blank, k], alpha=0.1))
            limits[name] = (y[inside & ~is_blank].sum() + is_blank.sum() * ends) / inside.sum()
        return pd.DataFrame(limits, ["low", "high"]).T

    def differences(self, segments: np.ndarray) -> list:
        """Whether all that is said to differ does so."""
        sitting, truth = self.labeler._sitting, self.Y.groupby(segments).mean()
        said = sitting.shares(sitting.segments(segments))
        truth = truth[said.names].to_numpy()
        holds = all(truth[higher, k] > truth[lower, k] for k, higher, lower in said.differences)
        return [{"case": "all differences of a run", "who": "Ulmus", "holds": holds}]

    def judge(self, case: str, said: pd.DataFrame, w: object = 1, who: str = "Ulmus") -> list:
        Y, w = self.Y, w * np.ones(len(self.Y))
        said, truth = said.reindex(Y.columns), np.average(Y, 0, w)
        n = (ANSWERS + CHECKS) * w.mean() ** 2 / np.mean(w**2)  # Kish's effective size
        width = 2 * Z * np.sqrt(np.average((Y - truth) ** 2, 0, w) / n)
        if self.is_share:
            width = np.hypot(width, Z**2 / n) / (1 + Z**2 / n)
        own = {
            "holds": (said["low"] <= truth + 1e-9) & (truth - 1e-9 <= said["high"]),
            "width": (said["high"] - said["low"]) / width,
            "size": Y.mean(),
        }
        return pd.DataFrame(own).assign(case=case, who=who).to_dict("records")


def plain(name: str, X: pd.DataFrame, y: np.ndarray, seed: int, _: Path) -> list:
    order = X["text"].str.len() if "text" in X else X[X.nunique().idxmax()]
    ranks, run = order.rank(method="first", pct=True).to_numpy(), Run(name, X, y, seed)
    tenths = np.ceil(10 * ranks).astype(int)
    heavy = np.exp(ranks + np.random.default_rng(seed).normal(0, 0.6, len(y)))
    answer(run.labeler, y, CHECKS, checks=True)
    notes, table = run.judge("all rows", run.ours()), run.ours(by=tenths)
    notes += run.judge("all rows", run.peers(tenths > 0), who="ppi-python")
    for k in range(1, 11):
        notes += run.judge("tenths", table[table["segment"] == k], tenths == k)
        notes += run.judge("tenths", run.peers(tenths == k), tenths == k, "ppi-python")
    return notes + run.differences(tenths) + run.judge("weighted", run.ours(weights=heavy), heavy)


def noise(name: str, X: pd.DataFrame, y: np.ndarray, seed: int, scratch: Path) -> list:
    """The predictions are then constant, for which ppi-python gives no interval."""
    notes = plain(name, X, np.random.default_rng(seed).permutation(y), seed, scratch)
    return [own for own in notes if own["who"] == "Ulmus"]


def rough(name: str, X: pd.DataFrame, y: np.ndarray, seed: int, _: Path) -> list:
    run = Run(name, X, y, seed)
    return [own for case in mishaps(run, y) for own in run.judge(case, run.ours())]


def mishaps(run: Run, y: np.ndarray) -> Iterator[str]:
    """Each comes on top of the last."""
    labeler, sitting = run.labeler, run.labeler._sitting
    labeler.finish(0.1)
    answer(labeler, y, CHECKS, checks=True)
    yield "200 checks aimed at a promise"
    for sitting.person in ("ana", "ben"):
        rows = labeler.ask(CHECKS // 2, checks=True)
        is_slip = (sitting.evidence.codes[rows] >= 0) & (np.arange(len(rows)) % 20 == 0)
        labeler.tell(rows, y[rows - is_slip])
    yield "two people add 100 each, with conflicts"
    is_of_class = run.Y.iloc[:, run.Y.sum().argmax()].to_numpy() > 0
    rows = np.flatnonzero(is_of_class & (sitting.evidence.codes < 0))[::2]
    labeler.tell(rows, y[rows])
    yield "half of the largest class is labeled"
    rows = labeler.ask(CHECKS // 2, checks=True)
    is_skipped = is_of_class[rows] & (is_of_class[rows].cumsum() <= SKIPS)
    labeler.tell(rows, np.where(is_skipped, None, y[rows]))
    yield "100 more, and up to 10 of that class skipped"


def figures(notes: pd.DataFrame) -> list[str]:
    both = [notes[notes["who"] == who] for who in ("Ulmus", "ppi-python")]
    return [f"{len(both[0]):,}"] + [
        f"{own['holds'].mean():.1%} / {own['width'].median():.2f}" if len(own) else ""
        for own in both
    ]


def main() -> None:
    trials = {own.__name__: own for own in (plain, noise, rough)}
    parser = parser_for(__doc__, f"{TEXTS} {TAGS} {AMOUNTS}", seeds=3)
    parser.add_argument("--trial", choices=trials, default="plain")
    options = parser.parse_args()
    notes = runs(options, trials[options.trial], load)
    is_amount = notes["set"].isin(AMOUNTS.split())
    groups = {}
    for case, own in notes[~is_amount].groupby("case", sort=False):
        groups[case] = own
        groups[f"{case}: classes under 3%"] = own[own["size"] < RARE]
        groups[f"{case}: the others"] = own[own["size"] >= RARE]
    groups |= {f"amounts, {case}": own for case, own in notes[is_amount].groupby("case")}
    groups |= dict(list(notes[notes["case"] == "all rows"].groupby("set", sort=False)))
    header = ["case", "intervals", "Ulmus: hold / width", "ppi-python"]
    print_table(header, ([case, *figures(own)] for case, own in groups.items() if len(own)))


if __name__ == "__main__":
    main()
