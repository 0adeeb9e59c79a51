"""A fitted model of any family: columns, hidden layer and readout, and what is known of them."""

from collections.abc import Callable
from contextvars import copy_context
from dataclasses import dataclass, replace
from itertools import starmap
from typing import Any

import numpy as np
from scipy.special import softmax

from ulmus._data.columns import Encoder, Table
from ulmus._data.columns.blocks import familiar_shares
from ulmus._data.columns.targets import Targets
from ulmus._elm.hidden import HiddenLayer
from ulmus._elm.moments import Engine, LazyRows
from ulmus._elm.readout.calibration import Calibration
from ulmus._elm.readout.intervals import Intervals, Reach
from ulmus._elm.readout.weights import Weights
from ulmus._model.estimate.review import Review
from ulmus._model.records.guess_weights import GuessWeights
from ulmus._model.records.importance import importances
from ulmus._model.records.kinds import RAMP, Kinds, counted_chances, lowered
from ulmus._model.records.shortcut import Shortcut
from ulmus._progress import task
from ulmus._threads import limit_blas, running_ahead
from ulmus._types import Bools, Floats, Ints, Precision, Values

_PROBE_ROWS, _SCANNED_ROWS, _SORTED_ROWS = 128, 1024, 10_000
# Weights this many times the outputs' spread turn float32's rounding into a thousandth of it.
_LARGEST_FLOAT32_GAIN = 3e3
_FLOAT32_RANGE = 1e25  # of the weights; it leaves room for their products and sums


def encoded_rows(encoder: Encoder, table: Table, dtype: Precision) -> LazyRows:
    if table.encoded is not None and table.encoded[0] is encoder and dtype == np.float32:
        return LazyRows(table.n_rows, table.encoded[1].__getitem__)
    aligned = encoder.align(table)
    encoder.prepare(aligned)
    context = copy_context()  # it tells the engine's threads where the vectors are

    def encoded(span: slice) -> Floats:
        return context.copy().run(encoder.encode, aligned.slice(span.start, span.stop), dtype)

    return LazyRows(table.n_rows, encoded)


@dataclass(frozen=True, eq=False)
class Network:
    """Outputs are ``layer.activate(encoder.encode(X)) @ weights.coef + weights.intercept``.

    In the rows that a ``shortcut`` is sure of, they are its own.
    """

    encoder: Encoder
    layer: HiddenLayer
    weights: Weights
    importances: Floats  # for each of the user's columns; they sum to 1, or are all 0
    needs_float64: bool
    shortcut: Shortcut | None = None  # a few-label classifier's, of a long table of texts

    @classmethod
    @limit_blas(1)  # too little work to be worth waking BLAS's threads
    def of(
        cls,
        encoder: Encoder,
        layer: HiddenLayer,
        weights: Weights,
        Z: Floats,
        *,
        has_units: bool = False,
    ) -> "Network":
        """Put the parts together, and probe them on a few of the encoded training rows Z.

        ``has_units`` says that each output has its own scale, as numbers do and class scores don't.
        """
        probe = Z[np.linspace(0, len(Z) - 1, min(len(Z), _PROBE_ROWS)).astype(int)]
        variances = (layer.activate(probe.astype(np.float64)) @ weights.coef).var(axis=0)
        spreads = np.sqrt(variances if has_units else variances.mean())
        coef = weights.coef / np.where(spreads > 0, spreads, np.inf)
        is_delicate = bool(np.linalg.norm(coef, axis=0).max() > _LARGEST_FLOAT32_GAIN)
        largest = np.abs(weights.coef).max(initial=0)
        is_delicate |= bool(largest and not 1 / _FLOAT32_RANGE < largest < _FLOAT32_RANGE)
        probe = probe.astype(np.float64 if is_delicate else np.float32)
        return cls(encoder, layer, weights, importances(encoder, layer, coef, probe), is_delicate)

    def reach(self, Z: Floats, T: Floats) -> Reach:
        """Note where these labeled rows lie, for the intervals of rows that lie elsewhere."""
        origins = self.encoder.origins
        return Reach.of(Z, T, self.importances[origins] / np.bincount(origins)[origins])

    def outputs(
        self,
        table: Table,
        engine: Engine,
        finish: Callable[[Floats], Values] = lambda outputs: outputs,
        watch: Callable[[slice | Ints, Floats], None] = lambda span, Z: None,
    ) -> Values:
        """Return ``finish(outputs)``, computed chunk by chunk. float32 input is run in float32.

        ``watch`` is shown each span of encoded rows, which spares it encoding them again.
        """
        if self.shortcut is None or not table.n_rows:
            return self._through_nodes(table, engine, finish, watch)
        shortcut, aligned = self.shortcut, self.encoder.align(table)

        def by_words(start: int) -> tuple[int, Table, Floats, Bools]:
            some = aligned.slice(start, start + _SORTED_ROWS)
            return start, some, *shortcut.outputs(self.encoder, some)

        def completed(start: int, some: Table, outputs: Floats, is_sure: Bools) -> Values:
            if len(rows := np.flatnonzero(~is_sure)):
                outputs[rows] = self._through_nodes(
                    replace(some.take(rows), is_rough=table.is_rough),
                    engine,
                    lambda raw: raw,
                    lambda span, Z: watch(start + rows[span], Z),
                )
            advance(some.n_rows)
            return finish(outputs)

        starts = range(0, table.n_rows, _SORTED_ROWS)
        # Reading words takes one core, so the next rows are read while these are encoded.
        is_shared = engine.n_threads > 1 and len(starts) > 1
        read = running_ahead(by_words, starts, 1, 1) if is_shared else map(by_words, starts)
        with task(f"Predicting {table.n_rows:,} rows", table.n_rows) as advance:
            return np.concatenate([*starmap(completed, read)])

    def _through_nodes(
        self,
        table: Table,
        engine: Engine,
        finish: Callable[[Floats], Values],
        watch: Callable[[slice, Floats], None],
    ) -> Values:
        is_single = (table.is_rough or table.is_float32) and not self.needs_float64
        dtype: Precision = np.float32 if is_single else np.float64
        coef, intercept = self.weights.coef, self.weights.intercept.astype(np.float64)
        encoded = encoded_rows(self.encoder, table, dtype)

        def watched(span: slice) -> Floats:
            watch(span, Z := encoded[span])
            return Z

        rows = LazyRows(table.n_rows, watched)
        return engine.outputs(self.layer, rows, coef, dtype, lambda raw: finish(raw + intercept))

    def scan(
        self, table: Table, engine: Engine, work: Callable[[Floats, Floats], Values]
    ) -> Values:
        """Return ``work`` on the encoded rows and their shares of known words, chunk by chunk."""
        familiar = familiar_shares(self.encoder, table)
        encoded = encoded_rows(self.encoder, table, np.float64)
        starts = range(0, table.n_rows, _SCANNED_ROWS)
        spans = (slice(start, min(start + _SCANNED_ROWS, table.n_rows)) for start in starts)
        return np.concatenate(engine.map(lambda span: work(encoded[span], familiar[span]), spans))


@dataclass(frozen=True, eq=False)
class Fitted:
    """All that an estimator keeps, and all that its file holds besides the parameters."""

    network: Network
    targets: Targets
    uncertainty: Calibration | Intervals
    n_rows: int
    layer_note: str  # how the hidden layer was chosen, for summary()
    details: Any  # the family's own record
    left_out_score: float | None = None  # accuracy or R², unless the family reports its own
    left_out_may_be_high: bool = False  # whether the scored rows helped to choose the layer
    transduction: Values | None = None  # semi-supervised: each row's class number, or targets
    review: Review | None = None  # files of format 1 have none
    kinds: Kinds | None = None  # a few-label classifier's, from format 3, if it had rows enough
    guesses: GuessWeights | None = None  # if it was fitted with guesses

    def probabilities(self, table: Table, engine: Engine, guesses: Ints | None = None) -> Floats:
        """Return a classifier's, given any ``guesses``: (rows, columns) of class numbers."""
        return lowered(*self.among_classes(table, engine, guesses))

    def among_classes(
        self, table: Table, engine: Engine, guesses: Ints | None = None
    ) -> tuple[Floats, Floats]:
        """Return the probabilities if each row is of some class, and the chance that it is not."""
        calibration, kinds, unknown = self.uncertainty, self.kinds, np.zeros(table.n_rows)
        assert isinstance(calibration, Calibration)
        familiar = unknown if kinds is None else familiar_shares(self.network.encoder, table)

        def measure(span: slice | Ints, Z: Floats) -> None:
            if kinds is not None:
                unknown[span] = kinds.unknown(Z, familiar[span], least=RAMP[0])

        P = self.network.outputs(table, engine, calibration.probabilities, measure)
        if guesses is not None and self.guesses is not None:
            P = softmax(self.guesses.inform(np.log(P + 1e-30), guesses), axis=1)
        return P, counted_chances(unknown)

    def unknown(self, table: Table, engine: Engine) -> Floats:
        """Return each row's chance of being of none of the classes."""
        if self.kinds is None:
            return np.zeros(table.n_rows)
        return self.network.scan(table, engine, self.kinds.unknown)

    def ranges(self, table: Table, engine: Engine, coverage: float) -> Floats:
        """Return the low ends, the predictions and the high ends: (rows, 3, outputs)."""
        intervals, distances = self.uncertainty, np.zeros(table.n_rows)
        assert isinstance(intervals, Intervals)

        def measure(span: slice | Ints, Z: Floats) -> None:
            if intervals.reach is not None:
                distances[span] = intervals.reach.distances(Z)

        outputs = self.network.outputs(table, engine, watch=measure)
        widths = intervals.around(outputs, distances, coverage)
        ranges = np.stack([outputs - widths, outputs, outputs + widths], axis=1)
        return ranges if intervals.floors is None else np.maximum(ranges, intervals.floors)


@dataclass(frozen=True, eq=False)
class FittedFeatures:
    encoder: Encoder
    layer: HiddenLayer
