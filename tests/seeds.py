"""Claims about the quality of a fit, stated so that they hold on any processor.

A fit chooses among close rivals and runs chains of draws, so other rounding can change it as much
as another seed does. A bound near one seed's result then fails on some machine. Mark such a test
``statistical``, and bound the result of several seeds.
"""

import numpy as np


def typical(measure, n_seeds=5):
    """Return the median over the seeds of ``measure(seed)``, which is one figure or several."""
    return np.median([measure(seed) for seed in range(n_seeds)], axis=0)
