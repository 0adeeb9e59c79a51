"""A person at the Labeler, played from the true labels."""

import argparse
import json
import logging
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from common import data_folder

from ulmus import Labeler

TEXTS = "banking77 hwu64 ag_news stackoverflow sst2 trec sms_spam tweet_emotion"
PICTURES = "cifar10 trashnet"
MATRICES = "usps isolet landsat coil20"
TABLES = "sick page_blocks bank car employee"
BATCH = 10


def load(root: Path, name: str, scratch: Path) -> tuple[object, np.ndarray]:
    if name in TEXTS.split():
        table = pd.read_csv(data_folder(root, "text") / f"{name}.csv.gz", keep_default_na=False)
        return table[["text"]][:4000], table["label"].to_numpy(object)[:4000]
    if name in PICTURES.split():
        with zipfile.ZipFile(data_folder(root, "images") / f"{name}.zip") as archive:
            archive.extractall(scratch / name)
        paths = sorted((scratch / name).rglob("*.jpg"))
        y = np.array([path.parent.name for path in paths], object)
        return pd.DataFrame({"picture": list(map(str, paths))}), y
    if name in TABLES.split():
        table = pd.read_csv(data_folder(root, "tables") / f"{name}.csv.gz")[:4000]
        return table.iloc[:, :-1], table.iloc[:, -1].astype(str).to_numpy(object)
    with np.load(data_folder(root, "semi") / f"{name}.npz") as file:
        return file["X"], file["y"].astype(object)


def open_labeler(name: str, X: object, seed: int, store: Path | None = None) -> Labeler:
    encoder = "auto" if name in f"{TEXTS} {PICTURES}".split() else None
    return Labeler(X, task="classification", encoder=encoder, random_state=seed, store=store)


def answer(labeler: Labeler, y: np.ndarray, count: int, **options: bool) -> list[int]:
    rows = labeler.ask(count, **options)
    labeler.tell(rows, y[rows])
    return rows.tolist()


def parser_for(description: str, sets: str, seeds: int) -> argparse.ArgumentParser:
    logging.getLogger("ulmus").setLevel(logging.ERROR)
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=seeds)
    parser.add_argument("--sets", nargs="+", default=sets.split())
    parser.add_argument("--results", type=Path, help="a folder that keeps each run, to resume from")
    return parser


def runs(
    options: argparse.Namespace, play: Callable[..., list[dict]], load: Callable = load
) -> pd.DataFrame:
    """Return the records of ``play(name, X, y, seed, scratch)`` for every set and seed."""
    records = []
    for seed in range(options.seeds):
        for name in options.sets:
            with tempfile.TemporaryDirectory() as folder:
                scratch = Path(folder)
                path = (options.results or scratch) / f"{play.__name__}-{name}-{seed}.json"
                if not path.exists():
                    own = play(name, *load(options.data, name, scratch), seed, scratch)
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_text(json.dumps(own, default=lambda value: value.item()))
                records += [own | {"set": name} for own in json.loads(path.read_text())]
    return pd.DataFrame(records)
