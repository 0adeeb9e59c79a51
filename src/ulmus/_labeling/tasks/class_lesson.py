"""What a classifier learns from in a sitting: labels, the classes that were named, and guesses."""

from dataclasses import dataclass, replace

import numpy as np

from ulmus._data.columns.labels import UNLABELED, Tally, learn_classes
from ulmus._fits.few_labels import Pool, classify
from ulmus._fits.few_labels.classifier import fit_classifier
from ulmus._fits.few_labels.columns import names_speak
from ulmus._fits.few_labels.labels import Labels
from ulmus._fits.few_labels.request import Hints, NothingToLearn, Request
from ulmus._labeling.tasks.records import Prediction
from ulmus._model.estimate.left_out import LeftOut
from ulmus._model.records.network import Fitted
from ulmus._types import Bools, Floats, Ints, Values


@dataclass(frozen=True, eq=False)
class ClassLesson(Labels):
    names: Values  # of all classes, sorted
    descriptions: tuple[str, ...]
    is_named: Bools  # whether each would be a class without its labels
    guesses: Ints | None  # (the table's rows, columns): places among the names, or UNLABELED

    @property
    def key(self) -> tuple[object, ...]:
        guesses = None if self.guesses is None else hash(self.guesses.tobytes())
        return *super().key, repr(self.names.tolist()), self.descriptions, guesses

    @property
    def codes(self) -> Ints:
        return np.searchsorted(self.names, self.values)

    @property
    def hints(self) -> Hints:
        """A bare list of classes that all have labels tells nothing more than those do."""
        is_news = any(self.descriptions) or len(np.unique(self.codes)) < len(self.names)
        return Hints(tuple(self.names.tolist()), self.descriptions * is_news, self.guesses)

    def heard(self, pool: Pool) -> "ClassLesson":
        """Leave out the classes that nothing speaks for: no label, no guess, and no name."""
        said = np.append(self.codes, () if self.guesses is None else np.unique(self.guesses))
        is_heard = np.isin(np.arange(len(self.names)), said)
        if is_heard.all() or names_speak(pool, "auto", self.hints):
            return self
        if is_heard.sum() < 2:
            raise NothingToLearn
        kept, places = np.flatnonzero(is_heard), np.append(np.cumsum(is_heard) - 1, UNLABELED)
        return replace(
            self,
            names=self.names[kept],
            descriptions=tuple(self.descriptions[k] for k in kept),
            is_named=self.is_named[kept],
            guesses=None if self.guesses is None else places[self.guesses].astype(np.int32),
        )

    def glance(self, pool: Pool) -> Prediction:
        P = self._quickly(pool, np.ones(len(self), bool))
        if len(np.unique(self.codes)) < 2 and (P[0] == P).all():
            raise NothingToLearn
        return Prediction.of_classes(P, self.names.tolist())

    def fit(self, pool: Pool, request: Request) -> tuple[Fitted, LeftOut]:
        """The left-out probabilities are given the rows' guesses, as the sitting's are."""
        request = replace(request, hints=self.hints)
        fitted, own = fit_classifier(pool, self, learn_classes(Tally.of(self.names)), request)
        assert own.rows is not None
        P = own.probabilities if own.with_guesses is None else own.with_guesses
        assert P is not None
        # A fit cannot leave out a class's only label. But a named class is known without it.
        is_alone = (np.bincount(self.codes, minlength=len(self.names)) == 1) & self.is_named
        is_alone = is_alone[self.codes] & ((places := pool.places(self.positions)) >= 0)
        rows, given = own.rows, own.given
        if is_alone.any():
            P = np.vstack([P, self._quickly(pool, ~is_alone)[places[is_alone]]])
            rows = np.append(rows, self.positions[is_alone])
            given = np.append(given, self.values[is_alone])
        return fitted, LeftOut(given, self.names[P.argmax(axis=1)], P, rows)

    def _quickly(self, pool: Pool, some: Bools) -> Floats:
        known = self.positions[some], self.codes[some], len(self.names)
        return classify(pool, *known, quick=True, **vars(self.hints)).probabilities
