"""The last step to a reference: a blend of a few experts' logits.

A blend is one expert on the structure and any that were fitted to the labels alone, in shares of
a quarter, at one of several temperatures. All blends are weighed as rivals, and averaged.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from ulmus._fits.reference.evidence import label_evidence
from ulmus._fits.reference.known import Known
from ulmus._fits.reference.weighing import Rivals, among
from ulmus._types import Floats, Ints

_PARTS = 4
_SHARPNESSES = 2.0 ** np.array([-2, -1, -0.4, 0, 0.4, 1, 1.7])
_MOST_CELLS, _LEAST_LABELS = 20_000, 200  # of the labels × classes that judge the blends

RowsToScores = Callable[[Ints | slice], Floats]


@dataclass(frozen=True, eq=False)
class Expert:
    name: str
    logits_at: RowsToScores  # (rows, k); slow for some, and so put off
    held_out: Floats  # (l, k): each labeled row's, from a fit without its label
    from_kernels: bool  # a blend has one of these at most, as they are much alike
    uses_unlabeled: bool = False


@dataclass(frozen=True, eq=False)
class Blends:
    experts: Sequence[Expert]
    shares: Floats  # (c, experts)
    factors: Floats  # (c, experts): the shares times the sharpness
    judges: Ints  # places among the labels
    rivals: Rivals

    def weights(self, fitted: Mapping[str, float]) -> Floats:
        return among(np.True_, self.rivals.log_weights(fitted))

    def held_out(self, fitted: Mapping[str, float], *, labels_alone: bool = False) -> Floats:
        """Return each label's logits, from blends that were weighed without it."""
        allowed = self.shares @ [labels_alone and e.uses_unlabeled for e in self.experts] == 0
        logits = np.array([expert.held_out for expert in self.experts])
        factors = among(allowed, self.rivals.log_weights(fitted)) @ self.factors
        factors = np.tile(factors, (logits.shape[1], 1))
        by_label = among(allowed[:, None], self.rivals.log_weights_by_label(fitted))
        factors[self.judges] = by_label.T @ self.factors
        return np.einsum("le,elk->lk", factors, logits)


def list_blends(experts: Sequence[Expert], known: Known, facts: Mapping[str, float]) -> Blends:
    """The data's ``facts`` may call for more sharpness, or for the labels alone."""
    parts = np.array(list(product(range(_PARTS + 1), repeat=len(experts))))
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

    most = max(_MOST_CELLS // len(known.shares), _LEAST_LABELS)
    judges = np.argsort(known.codes, kind="stable")
    judges = judges[np.arange(len(judges)) // 2 % -(-len(judges) // most) == 0]  # in pairs
    held_out = np.array([expert.held_out[judges] for expert in experts], np.float32)
    factors, own_labels = shares * sharpness[:, None], known.take(judges)
    evidence = [
        label_evidence(np.tensordot(some.astype(np.float32), held_out, 1), own_labels)
        for some in np.split(factors, len(parts))
    ]
    return Blends(experts, shares, factors, judges, Rivals(features, np.vstack(evidence)[None]))
