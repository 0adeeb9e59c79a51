"""The bounded sample of rows that the page is made from."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ulmus._apps.report.row_map import lay_out
from ulmus._data.columns.labels import UNLABELED
from ulmus._data.columns.tag_targets import TagTargets
from ulmus._data.columns.targets import ClassTargets
from ulmus._data.columns.values import find_blanks
from ulmus._data.sources import Batch, Source
from ulmus._data.sources.sampling import draw_positions
from ulmus._data.sources.source import MemorySource
from ulmus._labeling.result import Result
from ulmus._labeling.tasks import Prediction
from ulmus._model.estimate.left_out import LeftOut
from ulmus._model.records.network import Fitted
from ulmus._types import Bools, Floats, Ints

_MOST_ROWS = 20_000
_LEAST_ROWS = 100
_MOST_WORK = 30_000_000  # rows × (columns + outputs)
_MOST_DOTS = 1_800
_FEW_LABELS = 200


@dataclass(frozen=True, eq=False)
class PageSample:
    """A random sample of the rows, and a map of some of them."""

    source: Source
    row_numbers: Callable[[Ints], Ints]  # from positions in the source to the user's numbers
    batch: Batch
    numbers: Ints
    is_labeled: Bools
    is_left_blank: Bools
    prediction: Prediction | None  # a sitting's, which allows for the rows' guesses
    dots: Ints  # the places in the sample of the rows on the map
    places: Floats  # (dots, 2), from 0 to 1
    is_training: bool  # whether the source holds the rows that the model was fitted to

    def at(self, positions: Ints) -> Batch:
        """Return the rows at these positions in the source, sampled or not, in this order."""
        if not len(positions):
            return self.batch.take(positions)
        ordered, places = np.unique(positions, return_inverse=True)
        return self.source.take(ordered).take(places)


def may_be_training(fitted: Fitted, left_out: LeftOut | None, source: Source) -> bool:
    """A fit keeps no rows, but it knows their number and, if few, their labels in some order."""
    is_all_known = left_out and fitted.review and len(left_out.given) == fitted.review.n_labeled
    is_all_known = is_all_known and not isinstance(fitted.targets, TagTargets)  # some may be late
    if not (left_out and is_all_known and isinstance(source, MemorySource)):
        return source.n_rows == fitted.n_rows
    y = source.batch.targets[_is_labeled(fitted, source.batch)]
    if (source.n_rows, len(y)) != (fitted.n_rows, len(left_out.given)):
        return False
    ours, theirs = (np.sort(fitted.targets.encode(own), axis=0) for own in (left_out.given, y))
    return not len(y) or np.allclose(ours, theirs, atol=1e-4 * np.ptp(ours))


def _is_labeled(fitted: Fitted, batch: Batch) -> Bools:
    if isinstance(fitted.targets, ClassTargets):
        return fitted.targets.classes.codes(batch.targets) != UNLABELED
    if isinstance(fitted.targets, TagTargets):
        return fitted.targets.is_labeled(batch.targets)
    return ~find_blanks(batch.targets).ravel()


def draw_sample(
    fitted: Fitted,
    source: Source,
    row_numbers: Callable[[Ints], Ints],
    result: Result | None,
    *,
    is_training: bool,
) -> PageSample:
    rng, network = np.random.default_rng(0), fitted.network
    most = min(_MOST_ROWS, _MOST_WORK // (network.encoder.n_columns + fitted.targets.n_outputs))
    is_labeled = partial(_is_labeled, fitted)

    # Few labels would be lost in a sample, and where they lie is much of the map's point.
    kept = np.arange(0)
    if is_training and fitted.review is not None and fitted.review.n_labeled <= _FEW_LABELS:
        kept = np.concatenate(source.reduce(lambda b: [b.start + np.flatnonzero(is_labeled(b))]))
    positions = np.union1d(draw_positions(source.n_rows, max(most, _LEAST_ROWS), rng), kept)
    batch = source.take(positions)
    dots = draw_positions(len(positions), _MOST_DOTS, rng)
    dots = np.union1d(dots, np.searchsorted(positions, kept))
    places = lay_out(network, batch.table.take(dots), rng)
    numbers, is_left_blank = row_numbers(positions), np.zeros(len(positions), bool)
    if result is not None:
        is_left_blank = np.equal(result.source[positions], np.array(None))
    prediction = result.prediction.take(positions) if result and result.prediction else None
    return PageSample(
        source,
        row_numbers,
        batch,
        numbers,
        is_labeled(batch),
        is_left_blank,
        prediction,
        dots,
        places,
        is_training,
    )
