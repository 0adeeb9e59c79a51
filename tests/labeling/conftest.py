import numpy as np
import pytest


@pytest.fixture(scope="session")
def blobs():
    """600 rows of three named classes that overlap a little."""
    rng = np.random.default_rng(0)
    codes = rng.integers(3, size=600)
    X = rng.normal(size=(600, 3)) + 3.2 * np.eye(3)[codes]
    return X, np.array(["ash", "elm", "oak"], dtype=object)[codes]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "tickets.answers"
