"""Invented references. The relevant ones are of two kinds, which share no word of their own."""

import numpy as np
import pandas as pd

COMMON = [f"{a}{b}" for a in ("bar", "cor", "dun", "fel", "gim") for b in "aeiouy"]
TOPICS = {
    "elm": ["elm", "bark", "beetle", "wilt", "canopy"],
    "ash": ["ash", "dieback", "lesion", "spore", "crown"],
    "cod": ["cod", "trawl", "quota", "spawn", "harbor"],
    "ore": ["ore", "smelter", "seam", "slag", "furnace"],
}


def references(n_rows=300, n_elm=24, n_ash=0, seed=0):
    """Return a frame of titles and abstracts, and each row's true answer."""
    rng = np.random.default_rng(seed)
    topics = ["elm"] * n_elm + ["ash"] * n_ash
    topics = rng.permutation([*topics, *rng.choice(["cod", "ore"], n_rows - len(topics))])

    def text(topic, n_own, n_common):
        words = [*rng.choice(TOPICS[topic], n_own), *rng.choice(COMMON, n_common)]
        return " ".join(rng.permutation(words)).capitalize()

    X = pd.DataFrame(
        [(text(topic, 2, 4), text(topic, 5, 14) + ".") for topic in topics],
        columns=["title", "abstract"],
    )
    return X, np.where(np.isin(topics, ["elm", "ash"]), "include", "exclude").astype(object)


def screen(labeler, truth, n=10):
    """Answer until the promise holds, and return the rows in the order asked."""
    asked = []
    while labeler.status().next != "finish" and len(rows := labeler.ask(n)):
        labeler.tell(rows, truth[rows])
        asked += rows.tolist()
    return np.array(asked)
