"""A small table with every kind of column, and a model of each kind to fit to it.

``python -m tests.store.samples`` writes the reference files of the current format version: all, or
the named ones. Those of a released version are never written again: they prove that its files
still open.
"""

import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier
from sklearn.cluster import KMeans

import ulmus
from ulmus._model.container import FORMAT_VERSION
from ulmus._model.records.shortcut import Shortcut

FOLDER = Path(__file__).parent
WORDS = ["quick", "late", "broken", "parcel", "refund", "thanks", "great", "price", "again", "slow"]
EXPORTABLE = ["size", "income", "color", "member", "joined", "fee"]


def table(n=60):
    """Built by arithmetic alone, so that no change to a random generator can alter it."""
    i = np.arange(n)
    group = i % 3
    X = pd.DataFrame(
        {
            "size": np.where(i % 11 == 5, np.nan, 3 * group + np.sin(i)),
            "income": np.exp(group + 3 * np.cos(1.7 * i) ** 5),
            "color": [[None, "red", "grün", "blue", "red"][j % 5] for j in i],
            "member": i % 4 == 0,
            "joined": np.datetime64("2020-01-01T00") + (i * 977 % 9_001).astype("m8[h]"),
            "comment": [" ".join(WORDS[int(d)] for d in str(j * 7_919 + 100_003)) for j in i],
            "same": 1,
            "payee": [f"{WORDS[j % 4].upper()}*{j * 7_919}" for j in i],
            "fee": [f"{j % 7},50 €" for j in i],
        }
    )
    return X, np.array(["ash", "elm", "oak"])[group], group + np.sin(i)


def wide_table():
    columns = np.arange(1, 1_201)
    return np.sqrt(columns) * (columns % 12 == np.arange(12)[:, None])


def fitted_models():
    X, classes, numbers = table()
    hidden = np.arange(len(X)) % 4 > 0
    few_classes, few_numbers = np.where(hidden, None, classes), np.where(hidden, np.nan, numbers)
    labels = np.column_stack([classes == "ash", numbers > 1])
    small = {"n_nodes": 18}
    kinds = ["sigmoid", "tanh", "threshold", "relu", "sine", "linear"]
    kinds += ["gaussian", "triangular", "laplace"]
    clusters = KMeans(3, random_state=0)
    labeler = ulmus.Labeler(X, few_classes)
    labeler.tell(checks := labeler.ask(12, checks=True), classes[checks])
    tags = np.array(["ash", "ash; elm", "elm", "none"], object)[np.arange(len(X)) % 7 % 4]
    listed = [json.dumps(cell.split("; ")) for cell in tags]
    tagger = ulmus.SemiSupervisedELMClassifier(
        columns=dict.fromkeys(X.drop(columns="comment"), "drop")
    )
    return {
        "tags": clone(tagger).fit(X, np.where(hidden, None, tags), guesses=tags),
        "listed_tags": tagger.fit(X, listed),
        "labeled": labeler.model(),
        "features": ulmus.ELMFeatures(nodes=kinds, **small).fit(X),
        "autoencoder": ulmus.ELMAutoencoder(**small).fit(X),
        "kernel": ulmus.ELMRegressor(nodes="kernel").fit(X[EXPORTABLE], numbers),
        "fading": ulmus.ELMRegressor(forget=0.9, **small).partial_fit(X, numbers),
        "wide": ulmus.ELMFeatures(n_nodes=2).fit(wide_table()),
        "classifier": ulmus.ELMClassifier(class_weight={"ash": 2.0}, **small).fit(X, classes),
        "multilabel": ulmus.ELMClassifier(**small).fit(X, labels),
        "regressor": ulmus.ELMRegressor(**small).fit(X, numbers),
        "boxes": ulmus.ELMRegressor().fit(X, numbers),
        "stream": ulmus.ELMRegressor(nodes="tanh", **small).partial_fit(X, numbers),
        "sparse_classifier": ulmus.SparseELMClassifier(**small).fit(X, classes),
        "sparse_regressor": ulmus.SparseELMRegressor(**small).fit(X, numbers),
        "budget": ulmus.SparseELMClassifier(max_bytes=400).fit(X[EXPORTABLE], classes),
        "semi_classifier": ulmus.SemiSupervisedELMClassifier(**small).fit(X, few_classes),
        "semi_clusters": ulmus.SemiSupervisedELMClassifier(structure=clusters, **small).fit(
            X, few_classes
        ),
        "guessed": ulmus.SemiSupervisedELMClassifier(**small).fit(X, few_classes, guesses=classes),
        "shortcut": with_shortcut(X, few_classes),
        "semi_regressor": ulmus.SemiSupervisedELMRegressor(**small).fit(X, few_numbers),
    }


def with_shortcut(X, y):
    """Only a long table with a pretrained model would get one by itself."""
    model = ulmus.SemiSupervisedELMClassifier(n_nodes=18).fit(X[["size", "comment"]], y)
    network, text = model._state.network, model._encoder.parts[-1]
    text = replace(text, projection=text.projection[:, :3], offset=np.zeros(3))
    slopes = np.sin(np.arange(3 * network.encoder.width)).reshape(-1, 3)
    shortcut = Shortcut((text,), slopes, np.arange(3) / 10, 0.5, 0.8, 0.5)
    model._state = replace(model._state, network=replace(network, shortcut=shortcut))
    return model


def encoded_model():
    """Apart from the others, as it needs the real pretrained model."""
    X, classes, _ = table()
    return ulmus.ELMClassifier(encoder="auto", n_nodes=18).fit(X[["size", "comment"]], classes)


def answers(name, model):
    """Return what the model says of a few rows, by method."""
    X = wide_table()[:4] if name == "wide" else table()[0].iloc[:8]
    if hasattr(model, "transform"):
        return {"transform": model.transform(X)}
    second = "predict_proba" if is_classifier(model) else "predict_interval"
    return {method: np.asarray(getattr(model, method)(X)) for method in ("predict", second)}


if __name__ == "__main__":
    folder = FOLDER / f"version_{FORMAT_VERSION}"
    folder.mkdir(exist_ok=True)
    path = folder / "answers.json"
    expected = json.loads(path.read_text()) if path.exists() else {}
    for name, model in (fitted_models() | {"encoded": encoded_model()}).items():
        if name in (sys.argv[1:] or [name]):
            model.save(folder / f"{name}.ulmus", moments=name in ("boxes", "stream", "fading"))
            expected[name] = {key: value.tolist() for key, value in answers(name, model).items()}
    path.write_text(json.dumps(expected) + "\n")
