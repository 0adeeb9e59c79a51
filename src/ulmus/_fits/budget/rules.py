"""Finding rules to offer a sparse readout, among the questions of a few small trees (RuleFit)."""

from itertools import combinations, product

import numpy as np

from ulmus._elm.hidden import BoxGroup, HiddenLayer
from ulmus._elm.hidden.rules import rule_group
from ulmus._elm.moments import Moments
from ulmus._elm.readout.span import Span
from ulmus._fits.budget import trees
from ulmus._fits.budget.rows import Rows
from ulmus._types import Floats, Ints

_DEPTH = 3
_TREES, _RATE = 32, 0.3
_FEWEST_ROWS = 5  # on either side of a rule
_CUTS = 8  # the thresholds of a column that differ enough to count as separate tries
_MOST_FOUND = 100
_LEAST_SPREAD = 1e-6  # the variance of a node, or of an error, below which float32 hides it


def find_rules(
    rows: Rows, others: HiddenLayer, count: int, rng: np.random.Generator
) -> HiddenLayer:
    """Return up to ``count`` rules that clearly add to what a few of the other nodes fit.

    Rules that were grown on the rows fit their noise too, and no criterion could tell afterwards.
    So each must gain more than the best of all rules of its length would by chance.
    """
    if (grown := trees.grow(rows, _TREES, _DEPTH, _RATE, rng)) is None:
        return HiddenLayer(())
    lengths = np.arange(1, _DEPTH + 1)
    offer = HiddenLayer(tuple(_all_rules(grown.group, length) for length in lengths.tolist()))
    smooth, rules = others.activate(rows.Z), offer.activate(rows.Z)
    sizes, (n, width) = rules.sum(axis=0), rows.Z.shape
    prices = 2 * np.log(_CUTS * width) * lengths.repeat([g.n_nodes for g in offer.groups])
    prices += np.log(n)  # BIC's price of a weight, which the other nodes pay too
    prices[np.minimum(sizes, n - sizes) < _FEWEST_ROWS] = np.inf
    smooth = smooth[:, _worth_their_price(rows, smooth, np.full(others.n_nodes, np.log(n)), 0)]
    found = _worth_their_price(rows, np.hstack([smooth, rules]), prices, smooth.shape[1])
    if len(found):  # These only correct the other nodes. On their own, fewer rules may say it all.
        found = np.r_[_worth_their_price(rows, rules, prices, 0)[: (count + 1) // 2], found]
    return offer.take(np.unique(found[:count]))


def _worth_their_price(rows: Rows, H: Floats, prices: Floats, n_given: int) -> Ints:
    """After H's first nodes, add others while the log likelihood, doubled, gains their price."""
    moments = Moments.of(H, rows.T, rows.weights)
    span = Span(moments.gram, moments.cross, noise=_LEAST_SPREAD * moments.count)
    rss, found = moments.target_squares + _LEAST_SPREAD * moments.count, list[int]()
    for step in range(min(n_given + _MOST_FOUND, len(H) // 2)):
        gains = np.square(span.cross) / np.where(span.outside, span.spread, np.inf)[:, None]
        node = step
        if step >= n_given:
            surplus = (len(H) - step) * (gains[n_given:] / rss).sum(axis=1) - prices
            if not (surplus > 0).any():
                break
            found.append(int(surplus.argmax()))
            node = n_given + found[-1]
        if span.outside[node]:
            span.add(node)
            rss -= gains[node]
    return np.array(found, np.intp)


def _all_rules(grown: BoxGroup, length: int) -> BoxGroup:
    """Return each way of answering each ``length`` of a tree's questions."""
    subsets = list(combinations(range(_DEPTH), length))
    answers = np.array(list(product([True, False], repeat=length))[: None if length > 1 else 1])
    asked, cuts = (
        own[0][:, subsets].reshape(-1, length).repeat(len(answers), axis=0)
        for own in (grown.columns, grown.thresholds)
    )
    return rule_group(grown.n_inputs, asked, cuts, np.resize(answers, asked.shape))
