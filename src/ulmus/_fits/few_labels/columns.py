"""The reference from a pool's columns: its texts and pictures, its other columns, or both."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from ulmus._fits.few_labels.labels_alone import Part, Parts
from ulmus._fits.few_labels.meanings import (
    MEANINGS,
    has_meanings,
    meaning_reference,
    name_directions,
    other_columns,
)
from ulmus._fits.few_labels.outsiders import outsiders_of
from ulmus._fits.few_labels.pool import LabeledPool, Pool
from ulmus._fits.few_labels.request import Hints
from ulmus._fits.reference.known import Known
from ulmus._fits.reference.reference import Reference, join, located, with_all_classes
from ulmus._fits.reference.scouting import leading_view
from ulmus._fits.reference.tables import table_reference
from ulmus._fits.structure.geometry import Geometry
from ulmus._fits.structure.views import View, column_scales
from ulmus._types import Bools, Floats, Ints

Found = tuple[Reference, Parts]

# Texts and other columns each add none, half or all of their say.
_PARTNERS = {mix: 0.0 for mix in product((0.0, 0.5, 1.0), repeat=2) if max(mix) == 1}
_HEARD = 0.25  # of the logits' spread


def names_speak(pool: Pool, kind: str, hints: Hints) -> bool:
    """Whether the classes' names or descriptions say anything of these rows."""
    return kind == "auto" and has_meanings(pool, hints) and bool(name_directions(pool, hints).any())


def column_reference(
    rows: LabeledPool, known: Known, kind: str, hints: Hints, guessed: Floats | None, *, quick: bool
) -> Found | None:
    """Return None if nothing tells two classes apart. ``kind`` is one of the structures."""
    pool, others = rows.pool, other_columns(rows.pool)
    by_table = partial(_by_table, rows, kind, quick=quick)
    if kind != "auto" or not has_meanings(pool, hints):
        return fit_heard(known.has_label, known, by_table)
    is_hinted = guessed is not None or names_speak(pool, kind, hints)
    heard = known.has_label | is_hinted
    words = hints.among(np.flatnonzero(heard))
    texts = fit_heard(
        heard, known, lambda own: meaning_reference(rows, own, words, guessed, quick=quick)
    )
    if pool.graph is None:  # A given graph joins whole rows, so with one all columns are a table.
        if not len(others):
            return texts
        by_table = partial(by_table, only=others)
    if texts is None or (rest := fit_heard(known.has_label, known, by_table)) is None:
        return texts
    joined = join([texts[0], rest[0]], _PARTNERS, known)
    # The linear nodes carry the texts, so the radial ones serve the others if those count.
    radial = joined.logits - joined.gains.get(MEANINGS, 0) * texts[0].logits
    if radial.std(axis=0).mean() > _HEARD * joined.logits.std(axis=0).mean():
        joined = replace(joined, view=rest[0].view)
    return joined, texts[1] | rest[1]


def fit_heard(heard: Bools, known: Known, fit: Callable[[Known], Found | None]) -> Found | None:
    """Fit the classes that are ``heard``, if two are. The others keep their shares in every row."""
    if heard.all():
        return fit(known)
    if heard.sum() < 2 or (found := fit(known.among(heard))) is None:
        return None

    def widened(make: Callable[[], Part]) -> Part:
        return make().times(np.eye(len(heard))[heard])

    parts: Parts = {name: partial(widened, make) for name, make in found[1].items()}
    return with_all_classes(found[0], heard, known.shares), parts


def _by_table(
    rows: LabeledPool, kind: str, known: Known, *, only: Ints | None = None, quick: bool
) -> Found:
    """Go by all encoded columns, or ``only`` by those beside the texts and pictures."""
    pool, n_classes = rows.pool, len(known.shares)
    kind = kind if len(rows.unlabeled) else "none"

    def geometry() -> Geometry:
        scales = column_scales(pool.Z[:, only], pool.encoder.units[only])
        return Geometry(pool.Z[:, only], scales, seed=pool.seed, engine=pool.engine)

    if only is None:
        leader = None
        if kind == "auto" and not quick:
            leader = leading_view(pool.geometry, rows.Z, rows.labeled, known, pool.engine)
        structure = rows.structure(kind, n_classes, leader)
    else:
        of_others = pool.geometry.kept("other columns", geometry)
        structure = of_others.structure(rows.Z[:, only], kind, n_classes)
    known, first = located(known, structure.distinct, rows.labeled), structure.distinct.first
    outsiders, parts = ([], {}) if quick else outsiders_of(rows, known.codes, first, only)
    reference = table_reference(structure, known, outsiders, pool.engine, quick=quick)
    if only is not None:
        reference = replace(reference, view=_widened(reference.view, only, rows.Z.shape[1]))
    return reference, parts


def _widened(view: View, columns: Ints, width: int) -> View:
    """Return a view of some columns as one of all, which gives the rest no weight."""
    center, scale = np.zeros((2, width), np.float32)
    axes = np.zeros((width, view.axes.shape[1]), np.float32)
    center[columns], scale[columns], axes[columns] = view.center, view.scale, view.axes
    return replace(view, center=center, scale=scale, axes=axes)
