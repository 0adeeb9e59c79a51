"""Few labels on texts and pictures, beside other users of the same encoder.

    python benchmarks/encoders.py DATA [--part PART ...] [--sets NAME ...] [--draws 5]

The parts "text", "words", "other" and "pictures" print errors, and run by default. "speed" times
the encoding of banking77 beside sentence-transformers. "setfit" prints errors and seconds beside
SetFit, which takes minutes a draw: try it with ``--sets sst2 --draws 1``.

DATA holds text/NAME.csv.gz and images/NAME.zip. Errors are percentages of the unlabeled rows.
"""

import argparse
import os
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from common import data_folder, print_table, timed
from few_labels import default_pool
from few_labels_peers import exact_graph, predict
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

import ulmus
from ulmus._data.encoders import default_model, embed

TEXTS = {
    "banking77": (231, 385),
    "hwu64": (192, 320),
    "ag_news": (32, 128),
    "stackoverflow": (160, 640),
    "sst2": (16, 64),
    "trec": (48, 192),
    "sms_spam": (16, 64),
    "tweet_emotion": (32, 128),
}
OTHERS = {
    "news_german": (72, 288),
    "mixed_clothing": (16, 64),
    "mixed_clothing_department": (48, 192),
}
PICTURES = {"cifar10": (20, 80), "trashnet": (12, 48)}
ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"  # the default, before it was quantized
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SETFIT_LABELS_A_CLASS, SETFIT_MOST_CLASSES = 8, 20

Method = Callable[
    [np.ndarray, np.ndarray], np.ndarray
]  # labeled rows and labels → all rows' labels


def draw(y: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Take one row of each class, and the rest at random."""
    order = np.random.default_rng(seed).permutation(len(y))
    first = order[np.unique(y[order], return_index=True)[1]]
    return np.concatenate([first, order[~np.isin(order, first)][: count - len(first)]])


def error(found: np.ndarray, y: np.ndarray, labeled: np.ndarray) -> float:
    return 100 * float(np.delete(found != y, labeled).mean())


def ours(X: Any, encoder: str | None) -> Method:
    """The default estimator. Its pool depends on no label, so the draws share one."""
    pool = default_pool(X, encoder)
    model = ulmus.SemiSupervisedELMClassifier(encoder=encoder)
    return lambda rows, labels: model._fit_pool(pool, rows, labels).transduction_


def logistic(Z: Any) -> Method:
    def method(rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
        used = Z[:, np.flatnonzero(abs(Z[rows]).sum(axis=0))]  # the others get no weight
        model = LogisticRegression(C=100, class_weight="balanced", max_iter=1000)
        return model.fit(used[rows], labels).predict(used)

    return method


def tfidf(texts: list[str]) -> Method:
    return logistic(TfidfVectorizer(sublinear_tf=True).fit_transform(texts))


def poisson(vectors: np.ndarray) -> Method:
    graph = exact_graph(vectors)

    def method(rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
        classes, codes = np.unique(labels, return_inverse=True)
        given = np.full(len(vectors), np.nan)
        given[rows] = codes
        return classes[predict("Poisson", vectors, graph, given)]

    return method


def vectors_of(medium: str, values: list[str]) -> np.ndarray:
    found = embed(default_model(medium), values).vectors
    return np.array([found[value] for value in values])


def read_texts(data: Path, name: str, n_rows: int | None) -> tuple[pd.DataFrame, np.ndarray]:
    path = data_folder(data, "text") / f"{name}.csv.gz"
    X = pd.read_csv(path, nrows=n_rows, keep_default_na=False, na_values="")
    if "text" in X:
        X["text"] = X["text"].str.strip()
    return X, X.pop("label").to_numpy(object)


def text_methods(X: pd.DataFrame, options: argparse.Namespace) -> dict[str, Method]:
    vectors = vectors_of("text", list(X["text"]))
    return {"Ulmus": ours(X, "auto"), "logistic": logistic(vectors), "Poisson": poisson(vectors)}


def word_methods(X: pd.DataFrame, options: argparse.Namespace) -> dict[str, Method]:
    return {"Ulmus, words": ours(X, None), "TF-IDF, logistic": tfidf(list(X["text"]))}


def other_methods(X: pd.DataFrame, options: argparse.Namespace) -> dict[str, Method]:
    if "text" in X:
        methods = {"English encoder": ours(X, "auto"), "words alone": ours(X, None)}
        return methods | ({"multilingual": ours(X, MULTILINGUAL)} if options.multilingual else {})
    texts = ["Title", "Review Text"]
    return {
        "all columns": ours(X, "auto"),
        "texts alone": ours(X[texts], "auto"),
        "the rest alone": ours(X.drop(columns=texts), None),
    }


def compare(
    cases: Iterator[tuple[str, tuple[int, ...], np.ndarray, dict[str, Method]]], draws: int
) -> None:
    """Print a row for each case, and the means of the cases that have the same methods."""
    header: list[str] = []
    table: list[list[float]] = []

    def print_row(name: str, errors: Any) -> None:
        print("| " + " | ".join([name, *(f"{own:.1f}" for own in errors)]) + " |", flush=True)

    for name, counts, y, methods in cases:
        if list(methods) != header:
            header, table = list(methods), []
            print()
            print_table(["set / labels", *header], [])
        for count in counts:
            labeled = [draw(y, count, seed) for seed in range(draws)]
            table.append(
                [
                    np.mean([error(m(rows, y[rows]), y, rows) for rows in labeled])
                    for m in methods.values()
                ]
            )
            print_row(f"{name} / {count}", table[-1])
    if table:
        print_row("mean", np.mean(table, axis=0))


def text_cases(options: argparse.Namespace, sets: dict[str, Any], methods: Any) -> Iterator[Any]:
    for name in filter(sets.__contains__, options.sets or sets):
        X, y = read_texts(options.data, name, options.rows)
        yield name, sets[name], y, methods(X, options)


def picture_cases(options: argparse.Namespace) -> Iterator[Any]:
    for name in filter(PICTURES.__contains__, options.sets or PICTURES):
        path = data_folder(options.data, "images") / f"{name}.zip"
        with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(path) as archive:
            archive.extractall(folder)
            files = [file for file in archive.namelist() if not file.endswith("/")]
            paths = [f"{folder}/{file}" for file in files]
            vectors, y = (
                vectors_of("image", paths),
                np.array([f.split("/")[0] for f in files], object),
            )
            methods = {"Ulmus": ours({"file": paths}, "auto"), "logistic": logistic(vectors)}
            yield name, PICTURES[name], y, methods | {"Poisson": poisson(vectors)}


@contextmanager
def cold_cache() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, ULMUS_CACHE=folder):
        yield


def speed(options: argparse.Namespace) -> None:
    """Both models are loaded and have run once before the clock starts."""
    from sentence_transformers import SentenceTransformer

    texts = list(read_texts(options.data, "banking77", None)[0]["text"])
    peer = SentenceTransformer(ENGLISH, device="cpu")
    peer.encode(texts[:64])
    with cold_cache():
        vectors_of("text", texts[:64])
    with cold_cache():
        own, own_seconds = timed(vectors_of, "text", texts)
        again = timed(vectors_of, "text", texts)[1]
    theirs, their_seconds = timed(peer.encode, texts)
    figures = own_seconds, their_seconds, their_seconds / own_seconds, again
    print_table(
        ["texts", "Ulmus, s", "sentence-transformers, s", "ratio", "from the cache, s", "cosine"],
        [
            [
                len(texts),
                *(f"{own:.2f}" for own in figures),
                f"{np.vdot(own, theirs) / len(own):.3f}",
            ]
        ],
    )


def setfit(texts: list[str], rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    classes, codes = np.unique(labels, return_inverse=True)
    model = SetFitModel.from_pretrained(ENGLISH)
    model.model_body.max_seq_length = 128
    with tempfile.TemporaryDirectory() as folder:
        settings = TrainingArguments(
            folder, num_iterations=20, num_epochs=1, save_strategy="no", report_to="none"
        )
        examples = Dataset.from_dict({"text": [texts[row] for row in rows], "label": codes})
        Trainer(model, settings, examples).train()
    return classes[np.asarray(model.predict(texts, as_numpy=True))]


def beside_setfit(options: argparse.Namespace) -> Iterator[list[str]]:
    """Processor seconds of training and labeling all rows, with only the downloads cached."""
    for name in options.sets or TEXTS:
        X, y = read_texts(options.data, name, options.rows)
        if len(set(y)) > SETFIT_MOST_CLASSES:
            continue
        results = []
        for seed in range(options.draws):
            rows = draw(y, SETFIT_LABELS_A_CLASS * len(set(y)), seed)
            start, known = time.process_time(), np.where(np.isin(range(len(y)), rows), y, None)
            with cold_cache():
                own = ulmus.SemiSupervisedELMClassifier(encoder="auto").fit(X, known).transduction_
            own_seconds = time.process_time() - start
            theirs = setfit(list(X["text"]), rows, y[rows])
            their_seconds = time.process_time() - start - own_seconds
            results.append(
                [error(own, y, rows), error(theirs, y, rows), own_seconds, their_seconds]
            )
        yield [f"{name} / {len(rows)}", *(f"{own:.1f}" for own in np.mean(results, axis=0))]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    usual = ["text", "words", "other", "pictures"]
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", nargs="+", choices=[*usual, "speed", "setfit"], default=usual)
    parser.add_argument("--sets", nargs="+", choices=[*TEXTS, *OTHERS, *PICTURES])
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--rows", type=int, default=4000, help="the first so many of each text set")
    parser.add_argument("--no-multilingual", dest="multilingual", action="store_false")
    options = parser.parse_args()
    cases = {
        "text": text_cases(options, TEXTS, text_methods),
        "words": text_cases(options, TEXTS, word_methods),
        "other": text_cases(options, OTHERS, other_methods),
        "pictures": picture_cases(options),
    }
    for part in options.part:
        if part == "speed":
            speed(options)
        elif part == "setfit":
            print_table(
                ["set / labels", "Ulmus", "SetFit", "Ulmus, s", "SetFit, s"], beside_setfit(options)
            )
        else:
            compare(cases[part], options.draws)


if __name__ == "__main__":
    main()
