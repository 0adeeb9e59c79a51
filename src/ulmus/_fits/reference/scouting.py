"""A trial of the views on a few rows, so that a large pool builds the graphs of only one."""

from dataclasses import replace

import numpy as np

from ulmus._elm.moments import Engine
from ulmus._fits.reference.known import Known
from ulmus._fits.reference.landmarks import pick_landmarks
from ulmus._fits.reference.panel import MOST_WEIGHING_LABELS, convene
from ulmus._fits.reference.reference import located
from ulmus._fits.structure.geometry import Geometry
from ulmus._threads import limit_blas
from ulmus._types import Floats, Ints

LARGE_POOL = 5000  # rows; with fewer, a trial would cost about as much as it saves
_TRIAL_ROWS = 1000
_LEAST_LABELS = 50  # fewer cannot tell the views apart, and do better with all


@limit_blas(1)
def leading_view(
    geometry: Geometry, Z: Floats, labeled: Ints, known: Known, engine: Engine
) -> str | None:
    """Name the view whose candidates weigh most, or return None if all are to be built.

    Z is the geometry's sample, followed by any guests.
    """
    first = geometry.distinct.first
    has_choice = len(geometry.views) > 1 and not geometry.has_given_graph
    if not has_choice or len(first) < LARGE_POOL or len(labeled) < _LEAST_LABELS:
        return None
    rng = geometry.rng("trial")
    some, scales = rng.permutation(first)[:_TRIAL_ROWS], {v.name: v.scale for v in geometry.views}
    small = geometry.kept(
        "trial", lambda: Geometry(Z[some], scales, seed=int(rng.integers(2**31)), engine=engine)
    )
    seen = pick_landmarks(labeled, known.codes, MOST_WEIGHING_LABELS // 2)
    structure = small.structure(Z[np.append(some, labeled[seen])], "graph", 0)
    guests = len(some) + np.arange(len(seen))
    known = located(replace(known, codes=known.codes[seen]), structure.distinct, guests)
    panel = convene(structure, known, engine, quick=True)
    shares = panel.weights() @ panel.candidates.mixtures
    return max(scales, key=lambda name: shares @ [k.view == name for k in structure.kernels])
