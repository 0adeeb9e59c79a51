"""Choose the recipe, one ingredient at a time, by the left-out errors of small layers."""

from dataclasses import dataclass, replace

import numpy as np

from ulmus._elm.hidden import HiddenLayer, NodeGroup
from ulmus._elm.moments import Engine
from ulmus._elm.search.folds import Fold
from ulmus._elm.search.recipe import Recipe
from ulmus._elm.search.trial import PENALTIES, left_out_losses
from ulmus._types import Floats

_SHAPES = (("laplace", 2.0), ("gaussian", 1.0), ("gaussian", 0.5))
_SHARES = ((0.003, 0.003), (0.1, 0.1), (0.01, 3.0))  # of hinges, and of linear nodes
_NODES_FOR_FEW_ROWS, _NODES_FOR_MANY_ROWS = 128, 200
# Gaussian nodes gain less from growth than Laplace ones do, so a small trial flatters them.
_CLEAR_GAIN_OF_SHAPE = 2.0
_AS_GOOD = 1.002
_CLEAR_GAIN = 0.5  # standard errors by which a more flexible recipe must win
_MOST_OPTIMISM = 2.0  # a trial without noise can fit exactly, which the final readout will not


@dataclass(frozen=True, eq=False)
class Result:
    """How a layer did on the held rows, at its best penalty."""

    losses: Floats
    penalty: float  # relative to the sum of the nodes' variances

    @property
    def loss(self) -> float:
        return float(self.losses.mean())

    def beats(self, other: "Result", by_errors: float) -> bool:
        """Say whether the mean loss is the lower one by so many standard errors."""
        gains = other.losses - self.losses
        return bool(gains.mean() > by_errors * gains.std() / np.sqrt(len(gains)))


@dataclass(frozen=True, eq=False)
class Contest:
    folds: list[Fold]
    linear: NodeGroup
    engine: Engine

    def best_recipe(self, width: float | None) -> tuple[Recipe, Result]:
        """Choose the view, then the nodes' kind and width unless it is given, then the shares."""
        shapes = list(dict.fromkeys((kind, width or own) for kind, own in _SHAPES))
        plain = Recipe("scaled", *shapes[0])
        results = self._try([replace(plain, view=view) for view in self.folds[0].views])
        best = _clear_winner(results, plain, _CLEAR_GAIN)
        reshaped = [replace(best, kind=kind, width=own) for kind, own in shapes[1:]]
        results = {best: results[best]} | self._try(reshaped)
        best = _clear_winner(results, best, _CLEAR_GAIN_OF_SHAPE)
        results = self._try([replace(best, hinge_share=h, linear_share=s) for h, s in _SHARES])
        best = _least(results)
        if any(len(fold.steps.offsets) for fold in self.folds):
            stepped = replace(best, has_steps=True)
            results |= self._try([stepped])
            best = _clear_winner(results, best, _CLEAR_GAIN)
        return best, results[best]

    def prefers_linear(self, best: Result) -> bool:
        """Say whether linear nodes alone are about as good as the best recipe."""
        layer = HiddenLayer((self.linear,))
        linear = _result(
            [left_out_losses(layer, fold.rows, fold.n_scored, 0) for fold in self.folds]
        )
        # On few rows the best of several recipes wins by luck. On many, growth is still to come.
        is_small = self.folds[0].rows.is_small
        return not best.beats(linear, _CLEAR_GAIN + 20 / len(best.losses) if is_small else 0.0)

    def optimism(self, recipe: Recipe, fair: Result, whole: Fold) -> float:
        """Estimate by what factor errors seem too small once all rows have shaped the layer.

        The folds' errors are too large instead, as each learned from half of the rows. The truth
        is taken to lie midway, on a log scale.
        """
        flattered = _result([self._losses(recipe, whole)]).loss
        return min(max(1.0, fair.loss / max(flattered, 1e-12)) ** 0.25, _MOST_OPTIMISM)

    def _try(self, recipes: list[Recipe]) -> dict[Recipe, Result]:
        pairs = [(recipe, fold) for recipe in recipes for fold in self.folds]
        losses = iter(self.engine.map(lambda pair: self._losses(*pair), pairs))
        return {recipe: _result([next(losses) for _ in self.folds]) for recipe in recipes}

    def _losses(self, recipe: Recipe, fold: Fold) -> Floats:
        Z = fold.rows.Z
        centers = Z[: _NODES_FOR_FEW_ROWS if fold.rows.is_small else _NODES_FOR_MANY_ROWS]
        radial = fold.views[recipe.view].on_rows(recipe.kind, centers, recipe.width)
        layer = recipe.blend(radial, fold.hinges[recipe.view], self.linear, fold.steps, Z)
        return left_out_losses(layer, fold.rows, fold.n_scored, len(centers))


def _result(losses_by_fold: list[Floats]) -> Result:
    losses = np.hstack(losses_by_fold)
    means = losses.mean(axis=1)
    largest = np.flatnonzero(means <= _AS_GOOD * means.min())[-1]
    return Result(losses[largest], float(PENALTIES[largest]))


def _clear_winner(results: dict[Recipe, Result], default: Recipe, by_errors: float) -> Recipe:
    best = _least(results)
    return best if results[best].beats(results[default], by_errors) else default


def _least(results: dict[Recipe, Result]) -> Recipe:
    return min(results, key=lambda recipe: results[recipe].loss)
