"""Made-up survey answers, each with any number of tags."""

import numpy as np
import pandas as pd

WORDS = {
    "price": "price expensive cheap cost bill overpriced",
    "staff": "staff waiter rude friendly manager polite",
    "taste": "taste bland delicious salty flavor stale",
    "wait": "wait queue slow late minutes delay",
}
TAGS = list(WORDS)
FILLERS = "today again really place visit evening family lunch quite there overall honestly"


def survey(seed=0, n=400, share=0.3):
    """Return the answers, and a frame of 0 and 1."""
    rng = np.random.default_rng(seed)
    Y = rng.random((n, len(TAGS))) < share

    def text(has):
        own = [rng.choice(WORDS[tag].split(), 3) for tag in np.array(TAGS)[has]]
        return " ".join(rng.permutation(np.concatenate([*own, rng.choice(FILLERS.split(), 5)])))

    return pd.DataFrame({"text": list(map(text, Y))}), pd.DataFrame(Y.astype(int), columns=TAGS)


def measurements(seed=0, n=500):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 5))
    rules = X[:, 0] > 0.5, X[:, 1] + X[:, 2] < 0, np.abs(X[:, 3]) > 1
    return X, np.column_stack(rules).astype(int)


def lists(Y):
    return [[tag for tag, has in zip(Y.columns, row, strict=True) if has] for row in Y.to_numpy()]


def cells(Y, separator="; "):
    return [separator.join(tags) or "none" for tags in lists(Y)]


def hidden(Y, n_labels):
    Y = Y.astype(float)
    Y[n_labels:] = np.nan
    return Y
