"""Where a searched layer's radial nodes go."""

from dataclasses import dataclass

import numpy as np

from ulmus._elm.hidden import NodeGroup, StandIns, apply_metric, radial_group
from ulmus._elm.search.recipe import Recipe, View
from ulmus._elm.search.sample import Sample
from ulmus._types import Ints


@dataclass(frozen=True, eq=False)
class Centers:
    recipe: Recipe
    view: View
    stand_ins: StandIns  # for the sample's rows, less the held ones
    rng: np.random.Generator

    @classmethod
    def of(cls, sample: Sample, recipe: Recipe, view: View, rng: np.random.Generator) -> "Centers":
        """Keep the cells within classes, unless the same rows have to judge the layer."""
        rows, classes = sample, None
        if not sample.is_small:
            rows = sample[: -sample.n_held]
            if sample.classification:
                classes = np.column_stack([np.full(len(rows), 0.5), rows.T]).argmax(axis=1)
        return cls(recipe, view, StandIns.of(apply_metric(rows.Z, view.metric), classes), rng)

    def near(self, rows: Ints) -> NodeGroup:
        """Return a node near each of these rows."""
        centers = self.stand_ins.draw(rows, self.rng)
        return radial_group(self.recipe.kind, centers, self.recipe.width, self.view.metric)
