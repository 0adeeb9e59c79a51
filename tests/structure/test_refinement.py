import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.preprocessing import scale

from ulmus._elm.moments import Engine
from ulmus._fits.reference.refinement import along_graph, by_discriminant
from ulmus._fits.structure.graphs import Graph
from ulmus._fits.structure.views import make_views

TRUTH = np.repeat([0, 1], 300)
LABELED = np.array([0, 599])


def error_after(refinement, rng):
    """Start from a guess that is wrong on a quarter of the rows."""
    first = ((2 * TRUTH - 1 + rng.normal(0, 1.5, 600))[:, None] * [-1, 1]).astype("f4")
    logits = refinement.run(first, LABELED, TRUTH[LABELED], keep_sizes=False)
    return np.mean(logits.argmax(axis=1) != TRUTH)


def test_the_graph_cleans_a_noisy_guess():
    rng = np.random.default_rng(0)
    edges = rng.random((600, 600)) < np.where(TRUTH[:, None] == TRUTH, 0.03, 0.001)
    walk = Graph.of(sparse.csr_array(edges.astype(float))).walk()
    assert error_after(along_graph(walk), rng) < 0.01


def test_the_discriminant_mends_a_guess_from_one_label_a_class():
    rng = np.random.default_rng(0)
    truth, labeled = np.arange(1000) % 10, np.arange(10)
    Z = rng.normal(size=(10, 40))[truth] + rng.normal(0, 1.2, (1000, 40))
    (view,) = make_views(Z, {"raw": np.ones(40)}, Engine(), rng)
    first = (4 * scale(-cdist(Z, Z[labeled]), axis=1)).astype("f4")
    refined = by_discriminant(view).run(first, labeled, labeled, keep_sizes=False)
    before, after = (np.mean(logits.argmax(axis=1) != truth) for logits in (first, refined))
    assert after < before / 2
