"""Choose whatever the user left open: the nodes' type, width, number and input metric."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ulmus._hidden import HiddenLayer, NodeGroup, draw_layer
from ulmus._moments import Engine
from ulmus._moments.blocks import MOST_CHUNK_ROWS
from ulmus._moments.moments import rounding_noise
from ulmus._moments.threads import limit_blas
from ulmus._progress import task
from ulmus._readout.ridge import NOISE_MARGIN
from ulmus._search.contest import Contest
from ulmus._search.folds import VIEWS, make_folds
from ulmus._search.growth import Grower
from ulmus._search.metric import average
from ulmus._search.recipe import Recipe, View, linear_nodes, total_variance
from ulmus._search.rows import Sample
from ulmus._types import Floats, Ints

_LEAST_ROWS = 4
_FIRST_RADIAL_NODES = 256
_HINGES = 128
_MOST_NODES_FOR_ONE_OUTPUT, _MOST_NODES = 1600, 3200
_NODES_FOR_ANY_ROW_COUNT = 800
_PASS_BUDGET = 5e11  # rows times nodes squared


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


def search_layer(
    Z: Floats,
    T: Floats,
    weights: Floats | None,
    *,
    units: Floats,
    classification: bool,
    n_rows: int,
    nodes: str | Sequence[str],
    n_nodes: int | str,
    width: float | str,
    rng: np.random.Generator,
    engine: Engine,
) -> Choice:
    """Return the layer for ``n_rows`` rows, of which Z and T are a sample.

    T holds standardized outputs, or 0/1 columns for classes. Named ``nodes`` are only drawn.
    """
    count = None if isinstance(n_nodes, str) else int(n_nodes)
    radius = None if isinstance(width, str) else float(width)
    kinds = [nodes] if isinstance(nodes, str) else list(nodes)
    counted = np.arange(len(Z)) if weights is None else np.flatnonzero(weights)
    if kinds != ["auto"] or len(counted) < _LEAST_ROWS:
        kinds = ["laplace"] if kinds == ["auto"] else kinds
        count = count or int(np.clip(2 * n_rows, 200, 1000))
        return Choice(draw_layer(Z, kinds, count, radius or 1.0, rng), None, "Drawn at random.")

    mean_weight = 1.0 if weights is None else float(weights[counted].mean())
    sample = Sample(Z, T, None if weights is None else weights / mean_weight, classification)
    order = rng.permutation(counted)
    sample = sample[order]
    n_rows = n_rows * len(counted) // len(Z)
    choice = _search(sample, units, n_rows, count, radius, rng, engine)
    if choice.alpha is None:
        return choice
    return replace(
        choice,
        alpha=choice.alpha * mean_weight,
        needs_float64=_is_too_fine(choice.alpha, choice.layer, sample, n_rows),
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
) -> Choice:
    n = len(sample)
    with task("Choosing the nodes", 3) as advance:
        # These products are too small for BLAS's threads to pay.
        with limit_blas(1):
            folds = make_folds(sample, units, rng)
            advance(1)
            contest = Contest(folds, linear_nodes(sample.Z, rng), engine)
            recipe, result = contest.best_recipe(width)
            advance(1)
            # Many more rows may show a curve that this sample cannot.
            if n_nodes is None and width is None and n_rows <= 2 * n:
                by_errors = 0.5 + 20 / n if sample.is_small else 0.0
                if not result.beats(contest.linear_result(), by_errors):
                    note = "Linear nodes, as no curved ones did clearly better on left-out rows."
                    return Choice(HiddenLayer((contest.linear,)), None, note)

        view = View.of(average([fold.metrics[recipe.view] for fold in folds]), sample.Z)
        least, most = (n_nodes, n_nodes) if n_nodes else _size_range(sample, n_rows)
        layer = _first_layer(sample, recipe, view, contest.linear, least, n_nodes, rng)
        alpha = result.penalty * total_variance(layer, sample.Z)
        if not sample.is_small and layer.n_nodes < most:
            is_center = np.arange(n) < len(layer.groups[0].offsets)
            grower = Grower(sample, recipe, view, is_center, rng, engine)
            layer, alpha = grower.grow(layer, alpha, least, most)
    return Choice(layer, alpha, _describe(recipe))


def _size_range(sample: Sample, n_rows: int) -> tuple[int, int]:
    """Return the least and the most nodes to grow to."""
    most = _MOST_NODES_FOR_ONE_OUTPUT if sample.T.shape[1] == 1 else _MOST_NODES
    affordable = max(int((_PASS_BUDGET / n_rows) ** 0.5), _NODES_FOR_ANY_ROW_COUNT)
    most = min(most, affordable, int(0.7 * n_rows))
    # Growth is checked on few rows, and so stops too soon for many.
    return (min(most, _NODES_FOR_ANY_ROW_COUNT) if n_rows > 2 * len(sample) else 0), most


def _first_layer(
    sample: Sample,
    recipe: Recipe,
    view: View,
    linear: NodeGroup,
    least: int,
    n_nodes: int | None,
    rng: np.random.Generator,
) -> HiddenLayer:
    """Return the whole layer for few rows, and the layer to grow from for many."""
    n, n_hinges = len(sample), _HINGES
    if n_nodes is None:
        n_radial = max(n, least) if sample.is_small else _FIRST_RADIAL_NODES
    else:
        n_hinges = min(n_hinges, n_nodes // 4)
        if len(linear.offsets) > n_nodes // 2:
            linear = NodeGroup("linear", linear.weights[:0], linear.offsets[:0])
        n_radial = n_nodes - n_hinges - len(linear.offsets)
        n_radial = n_radial if sample.is_small else min(n_radial, _FIRST_RADIAL_NODES)
    widths = recipe.widths(np.arange(n_radial) >= n, rng)
    radial = view.radial(recipe.kind, sample.Z[np.arange(n_radial) % n], widths)
    return recipe.blend(radial, view.hinges(sample.Z, n_hinges, rng), linear, sample.Z)


def _describe(recipe: Recipe) -> str:
    return (
        f"Chosen on left-out rows: {recipe.kind} nodes of width {recipe.width:g}, on "
        f"{VIEWS[recipe.view]}."
    )
