"""Made-up tables, and sittings that only take answers."""

from contextlib import closing

import numpy as np
import pandas as pd

from ulmus._labeling import Sitting


def tickets(n=12):
    return pd.DataFrame(
        {
            "id": np.arange(n) + 1,
            "text": [f"ticket über {i % 10}" for i in range(n)],
            "hours": [np.nan if i == 3 else (i % 10) / 3 for i in range(n)],
        }
    )


def customers(seed=0, n=200):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "customer_id": np.arange(n) + 1,
            "plan": rng.choice(["basic", "plus", "pro"], n),
            "city": rng.choice(["Oslo", "Rome", "Lima", "Kyiv"], n),
        }
    )


def opened(X, path=None, y=None, **options):
    return closing(Sitting(X, y, store=path, **options))


def labels_of(sitting):
    evidence = sitting.evidence
    return evidence.decode(evidence.codes).tolist()


def known(X, path, y=None):
    with opened(X, path, y) as own:
        return labels_of(own)


def tell(X, path, rows, labels):
    with opened(X, path) as own:
        own.tell(rows, labels)
