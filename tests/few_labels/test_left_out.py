import numpy as np
import pytest

from ulmus import Labeler


@pytest.mark.statistical
@pytest.mark.filterwarnings("ignore")
def test_with_many_classes_of_texts_the_estimate_is_not_too_high():
    """Checks that seem less sure than the blank rows would be taken for good news."""
    excess = []
    for seed in range(3):
        rng = np.random.default_rng(seed)
        y = np.arange(600) % 40
        sources = np.where(rng.random((600, 5)) < 0.5, y[:, None], rng.integers(40, size=(600, 5)))
        letters = np.array(list("bcdfghklmnprstvwaeiou"))
        words = np.array(["".join(own) for own in rng.choice(letters, (160, 6))]).reshape(40, 4)
        texts = [" ".join(own) for own in words[sources, rng.integers(4, size=(600, 5))]]
        given = np.where(np.arange(600) < 160, y, None)
        labeler = Labeler({"text": texts}, given, task="classification", random_state=seed)
        labeler.tell(rows := labeler.ask(40, checks=True), y[rows])
        is_right = np.delete(labeler.predict() == y, [*range(160), *rows])
        excess.append(labeler.status().accuracy - is_right.mean())
    assert abs(np.mean(excess)) < 0.05
