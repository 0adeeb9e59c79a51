"""The last step to a reference: a blend of a few experts' logits.

Every hint is an expert: the structure, the words and vectors, the labels alone. A blend gives each
a share, at one of several temperatures. All blends are weighed as rivals, and averaged.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from itertools import product

import numpy as np

from ulmus._fits.reference.class_sizes import Scaling, fit_scaling
from ulmus._fits.reference.evidence import label_evidence
from ulmus._fits.reference.fitted_weights import WEIGHTS
from ulmus._fits.reference.known import Known
from ulmus._fits.reference.weighing import Features, Rivals, weights_among
from ulmus._types import Floats, Ints

_PARTS = 4
_SHARPNESSES = 2.0 ** np.array([-2, -1, -0.4, 0, 0.4, 1, 1.7])
_MOST_CELLS, _LEAST_LABELS = 20_000, 200  # of the labels × classes that judge the blends
_MOST_IN_ALL = 1_000_000  # times the blends: few blends can afford more judges
_BAYES = {"prior": 1.0, "likelihood": 1.0}

RowsToScores = Callable[[Ints | slice], Floats]


@dataclass(frozen=True, eq=False)
class Expert:
    name: str
    logits_at: RowsToScores  # (rows, k); slow for some, and so put off
    held_out: Floats  # (l, k): each labeled row's, from a fit without its label
    _: KW_ONLY
    from_kernels: bool = True  # or else it brings nodes of its own, which cost time
    uses_unlabeled: bool = False
    sources: Mapping[str, float] = field(default_factory=lambda: {"plain": 1.0})
    gains: Mapping[str, float] = field(default_factory=dict)  # by name: those nodes' factors


def scaled_expert(
    name: str, scores_at: RowsToScores, held_out: Floats, known: Known, *, seek_gaps: bool = False
) -> tuple[Expert, Scaling]:
    """Make an expert of scores whose deviation is about one."""
    scaling = fit_scaling(scores_at(known.probe), held_out, known, seek_gaps=seek_gaps)
    held_out = scaling.logits(held_out) - known.own_pull
    return Expert(name, lambda rows: scaling.logits(scores_at(rows)), held_out), scaling


@dataclass(frozen=True, eq=False)
class Blends:
    """c rivals. Each one's logits are ``base`` plus its ``factors`` times the experts'."""

    experts: Sequence[Expert]
    factors: Floats  # (c, experts)
    base: Floats | float
    judges: Ints  # places among the labels
    rivals: Rivals
    usual: Mapping[str, float]  # what each of the rivals' features counts for

    @classmethod
    def of(
        cls,
        experts: Sequence[Expert],
        factors: Floats,
        features: Features,
        usual: Mapping[str, float],
        known: Known,
        base: Floats | float = 0.0,
    ) -> "Blends":
        n_cells = max(_MOST_CELLS, _MOST_IN_ALL // len(factors))
        most = max(n_cells // len(known.shares), _LEAST_LABELS)
        judges = np.argsort(known.codes, kind="stable")
        judges = judges[np.arange(len(judges)) // 2 % -(-len(judges) // most) == 0]  # in pairs
        held_out = np.array([expert.held_out[judges] for expert in experts], np.float32)
        own_labels = known.take(judges)
        evidence = [
            label_evidence(np.tensordot(some.astype(np.float32), held_out, 1) + base, own_labels)
            for some in np.array_split(factors, -(-len(factors) // len(_SHARPNESSES)))
        ]
        rivals = Rivals(features, np.vstack(evidence)[None])
        return cls(experts, factors, base, judges, rivals, usual)

    @classmethod
    def by_prior(
        cls,
        experts: Sequence[Expert],
        mixes: Mapping[tuple[float, ...], float],
        sharpnesses: Mapping[float, float],
        known: Known,
        base: Floats | float = 0.0,
    ) -> "Blends":
        """Take each mix of the experts at each sharpness. Both come with their log priors."""
        factors = np.array([np.multiply(mix, t) for mix, t in product(mixes, sharpnesses)])
        prior = np.add.outer(list(mixes.values()), list(sharpnesses.values())).ravel()
        return cls.of(experts, factors, {"prior": prior}, _BAYES, known, base)

    @property
    def shares(self) -> Floats:
        return self.factors / self.factors.sum(axis=1, keepdims=True)

    def weights(self, fitted: Mapping[str, float] | None = None) -> Floats:
        return weights_among(True, self.rivals.log_weights(fitted or self.usual))

    def held_out(
        self, fitted: Mapping[str, float] | None = None, *, labels_alone: bool = False
    ) -> Floats:
        """Return each label's logits, from blends that were weighed without it."""
        fitted = fitted or self.usual
        allowed = self.shares @ [labels_alone and e.uses_unlabeled for e in self.experts] == 0
        logits = np.array([expert.held_out for expert in self.experts])
        factors = weights_among(allowed, self.rivals.log_weights(fitted)) @ self.factors
        factors = np.tile(factors, (logits.shape[1], 1))
        by_label = weights_among(allowed[:, None], self.rivals.log_weights_by_label(fitted))
        factors[self.judges] = by_label.T @ self.factors
        return np.einsum("le,elk->lk", factors, logits) + self.base


def list_blends(experts: Sequence[Expert], known: Known, facts: Mapping[str, float]) -> Blends:
    """Blend a table's experts in quarters, with at most one of the kernels', which are much alike.

    The data's ``facts`` may call for more sharpness, or for the labels alone.
    """
    parts = np.indices([_PARTS + 1] * len(experts)).reshape(len(experts), -1).T
    n_from_kernels = (parts > 0) @ np.array([expert.from_kernels for expert in experts], int)
    parts = parts[(parts.sum(axis=1) == _PARTS) & (n_from_kernels <= 1)]
    shares = np.repeat(parts / _PARTS, len(_SHARPNESSES), axis=0)
    sharpness = np.tile(_SHARPNESSES, len(parts))
    logs = np.log(sharpness)
    alone = shares @ [not expert.uses_unlabeled for expert in experts]
    features = {expert.name: share for expert, share in zip(experts, shares.T, strict=True)}
    features |= {"concentration": (shares**2).sum(axis=1)}
    features |= {"log sharpness": logs, "log sharpness squared": logs**2}
    for name, value in facts.items():
        features |= {f"log sharpness x {name}": logs * value, f"alone x {name}": alone * value}
    return Blends.of(experts, shares * sharpness[:, None], features, WEIGHTS["blend"], known)
