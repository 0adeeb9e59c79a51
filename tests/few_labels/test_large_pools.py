"""A large pool does less work, and must lose no answer by it."""

import numpy as np
import pytest

import ulmus
from ulmus._elm.moments import Engine
from ulmus._fits.reference.reference import know
from ulmus._fits.reference.scouting import leading_view
from ulmus._fits.structure.geometry import Geometry


@pytest.mark.parametrize("order", [["blurred", "sharp"], ["sharp", "blurred"]])
def test_the_view_that_shows_the_classes_leads(order):
    rng = np.random.default_rng(0)
    y, Z = np.arange(5000) % 3, rng.normal(size=(5000, 12)).astype(np.float32)
    Z[:, 0] = y + 0.1 * Z[:, 0]
    scales = {"blurred": np.r_[0.1, np.ones(11)], "sharp": np.r_[1, np.full(11, 0.05)]}
    geometry = Geometry(Z, {name: scales[name] for name in order}, seed=0, engine=Engine())
    known = know(geometry.distinct, labeled := np.arange(60), y[:60], None)
    assert leading_view(geometry, Z, labeled, known, Engine()) == "sharp"
    kernels = geometry.structure(Z, "graph", 3, leader="sharp").kernels
    assert {kernel.view for kernel in kernels if kernel.family != "plain"} == {"sharp"}


@pytest.mark.parametrize("n_rare", [0, 10])
def test_clear_classes_get_few_nodes_and_a_rare_one_is_kept(n_rare):
    rng = np.random.default_rng(0)
    y = np.where(np.arange(5000) < 5000 - n_rare, np.arange(5000) % 2, 2)
    X = rng.normal(size=(5000, 4)) + 9 * np.eye(4)[y]
    given = np.full(5000, np.nan)
    given[[*range(8), -2, -1]] = y[[*range(8), -2, -1]]
    model = ulmus.SemiSupervisedELMClassifier().fit(X, given)
    is_right = model.predict(X) == y
    assert is_right[-10:].mean() >= 0.9
    # Two labels in ten overstate the rare class, so the reference gives it some rows too many.
    assert is_right.mean() > (0.95 if n_rare else 0.995)
    assert n_rare or model._fitted.network.layer.n_nodes == 300
