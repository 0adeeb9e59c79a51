"""Choose whatever the user left open: the nodes' type, width, number and input metric."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ulmus._elm.hidden import HiddenLayer, Nodes, draw_layer, kinds_of
from ulmus._elm.moments import Engine
from ulmus._elm.moments.blocks import MOST_CHUNK_ROWS
from ulmus._elm.moments.moments import rounding_noise
from ulmus._elm.readout.ridge import NOISE_MARGIN
from ulmus._elm.search.centers import Centers
from ulmus._elm.search.contest import Contest
from ulmus._elm.search.folds import LEARNED_VIEWS, VIEWS, learn_fold, make_folds
from ulmus._elm.search.growth import Grower
from ulmus._elm.search.recipe import at_most, linear_nodes, total_variance
from ulmus._elm.search.sample import Sample
from ulmus._elm.search.sizes import fixed_sizes, free_sizes
from ulmus._progress import task
from ulmus._threads import limit_blas
from ulmus._types import Floats, Ints

_LEAST_ROWS = 4


@dataclass(frozen=True)
class Choice:
    """A layer, and what the search learned on the way that the readout can use."""

    layer: HiddenLayer
    alpha: float | None  # the ridge penalty for all rows
    note: str
    needs_float64: bool = False  # whether float32 moments would be too coarse for ``alpha``
    # Rows of the sample, in random order, that shaped no node. A left-out residual is fair at
    # these alone: elsewhere the row has been left out of the readout, but not out of the layer.
    unseen: Ints | None = None
    # The factor by which the other rows' residuals are too small; None if no row chose the layer.
    optimism: float | None = None


def search_layer(
    Z: Floats,
    T: Floats,
    weights: Floats | None,
    *,
    units: Floats,
    trust_distances: bool,
    classification: bool,
    n_rows: int,
    nodes: Nodes,
    n_nodes: int | str,
    width: float | str,
    rng: np.random.Generator,
    engine: Engine,
    rival: Floats | None = None,
) -> Choice:
    """Return the layer for ``n_rows`` rows, of which Z and T are a sample.

    T holds standardized outputs, or 0/1 columns for classes. Named ``nodes`` are only drawn.
    Without ``trust_distances`` the sample cannot show how curved nodes will do on new rows, so the
    layer is linear, or nearly so if its size is given. ``rival`` is what box nodes predict for T.
    """
    count = None if isinstance(n_nodes, str) else int(n_nodes)
    radius = None if isinstance(width, str) else float(width)
    kinds = kinds_of(nodes)
    counted = np.arange(len(Z)) if weights is None else np.flatnonzero(weights)
    if kinds != ["auto"] or len(counted) < _LEAST_ROWS:
        kinds = ["laplace"] if kinds == ["auto"] else kinds
        count = count or int(np.clip(2 * n_rows, 200, 1000))
        return Choice(draw_layer(Z, kinds, count, radius or 1.0, rng), None, "Drawn at random.")

    if not trust_distances:
        if count is None and radius is None:
            layer = HiddenLayer((linear_nodes(Z, rng),))
        else:
            layer = draw_layer(Z, "tanh", count or 1000, radius or 3.0, rng)
        return Choice(
            layer, None, "No radial nodes, as there are too few rows for so many columns."
        )

    mean_weight = 1.0 if weights is None else float(weights[counted].mean())
    shares = None if weights is None else weights / mean_weight
    sample = Sample(Z, T, shares, classification, rival)
    order = rng.permutation(counted)
    sample = sample[order]
    n_rows = n_rows * len(counted) // len(Z)
    # The engine's threads do the large products. The rest are too small for BLAS's to pay.
    with task("Choosing the nodes", 3) as advance, limit_blas(1):
        choice = _search(sample, units, n_rows, count, radius, rng, engine, advance)
        if choice.alpha is None:
            return choice
        needs_float64 = _is_too_fine(choice.alpha, choice.layer, sample, n_rows)
    return replace(
        choice,
        alpha=choice.alpha * mean_weight,
        needs_float64=needs_float64,
        unseen=None if sample.is_small else order[-sample.n_held :],
    )


def _is_too_fine(alpha: float, layer: HiddenLayer, sample: Sample, n_rows: int) -> bool:
    trace = n_rows * total_variance(layer, sample.Z)
    epsilon = float(np.finfo(np.float32).eps)
    noise = rounding_noise(trace, layer.n_nodes, -(-n_rows // MOST_CHUNK_ROWS), epsilon)
    return bool(alpha < 1.5 * NOISE_MARGIN * noise)


def _search(
    sample: Sample,
    units: Floats,
    n_rows: int,
    n_nodes: int | None,
    width: float | None,
    rng: np.random.Generator,
    engine: Engine,
    advance: Callable[[float], None],
) -> Choice:
    n = len(sample)
    folds = make_folds(sample, units, rng)
    advance(1)
    contest = Contest(folds, linear_nodes(sample.Z, rng), engine)
    recipe, result = contest.best_recipe(width)
    advance(1)
    # Many more rows may show a curve that this sample cannot.
    if n_nodes is None and width is None and n_rows <= 2 * n and contest.prefers_linear(result):
        note = "Linear nodes, as no curved ones did clearly better on left-out rows."
        return Choice(HiddenLayer((contest.linear,)), None, note)

    final, optimism = folds[0], 1.0
    if len(folds) > 1 and (recipe.view in LEARNED_VIEWS or recipe.has_steps):
        final = learn_fold(sample, n, n, units, rng)
        optimism = contest.optimism(recipe, result, final)
    view, steps = final.views[recipe.view], final.steps
    counts = len(contest.linear.offsets), len(steps.offsets) * recipe.has_steps
    sizes = (
        fixed_sizes(sample, n_nodes, *counts) if n_nodes else free_sizes(sample, n_rows, *counts)
    )
    centers = Centers.of(sample, recipe, view, rng)
    layer = recipe.blend(
        centers.near(np.arange(sizes.radial) % n),
        view.hinges(sample.Z, sizes.hinges, rng),
        at_most(sizes.linear, contest.linear),
        at_most(sizes.steps, steps),
        sample.Z,
    )
    alpha = result.penalty * total_variance(layer, sample.Z)
    if not sample.is_small and layer.n_nodes < sizes.most:
        grower = Grower(sample, centers, np.arange(n) < sizes.radial, rng, engine)
        layer, alpha = grower.grow(layer, alpha, sizes)
    shape = f"{recipe.kind} nodes of width {recipe.width:g}"
    note = f"Chosen on left-out rows: {shape}, on {VIEWS[recipe.view]}."
    return Choice(layer, alpha, note, optimism=optimism)
