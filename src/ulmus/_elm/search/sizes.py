"""How many nodes of each kind a searched layer gets."""

from dataclasses import dataclass

from ulmus._elm.search.sample import Sample

_FIRST_RADIAL_NODES = 256
_HINGES = 128
_MOST_NODES_FOR_ONE_OUTPUT, _MOST_NODES = 1500, 2500
_NODES_FOR_ANY_ROW_COUNT = 800
_PASS_BUDGET = 5e11  # rows times nodes squared
_LEAST_SHARE_TO_GROW, _SHARE_FOR_FULL_SIZE = 0.05, 0.7


@dataclass(frozen=True)
class Sizes:
    """The groups of the first layer, and the range of totals that growth may end in."""

    radial: int
    hinges: int
    linear: int
    steps: int
    least: int
    most: int
    is_long: bool = False  # whether the pass over all rows costs far more than the search

    def for_share(self, share: float) -> tuple[int, int]:
        """Return the range for a layer that has this share in the blend with the box nodes.

        The pass costs the square of the size, and a layer that counts for little cannot repay it.
        """
        if share < _LEAST_SHARE_TO_GROW:
            return 0, 0
        factor = min(1.0, share / _SHARE_FOR_FULL_SIZE) if self.is_long else 1.0
        return round(factor * self.least), round(factor * self.most)


def free_sizes(sample: Sample, n_rows: int, n_linear: int, n_steps: int) -> Sizes:
    """Return the sizes for ``n_rows`` rows, when the user has not set a total."""
    most = _MOST_NODES_FOR_ONE_OUTPUT if sample.T.shape[1] == 1 else _MOST_NODES
    affordable = max(int((_PASS_BUDGET / n_rows) ** 0.5), _NODES_FOR_ANY_ROW_COUNT)
    most = min(most, affordable, int(0.7 * n_rows))
    # Growth is checked on the sample, and so stops too soon for many more rows.
    is_long = n_rows > 2 * len(sample)
    least = min(most, _NODES_FOR_ANY_ROW_COUNT) if is_long else 0
    # Linear nodes come on top, or a wide table would leave no room for the others.
    extra = max(0, n_linear - _HINGES)
    radial = max(len(sample), least) if sample.is_small else _FIRST_RADIAL_NODES
    return Sizes(radial, _HINGES, n_linear, n_steps, least, most + extra, is_long)


def fixed_sizes(sample: Sample, n_nodes: int, n_linear: int, n_steps: int) -> Sizes:
    """Return sizes that end in exactly ``n_nodes`` nodes."""
    hinges, steps = min(_HINGES, n_nodes // 4), min(n_steps, n_nodes // 8)
    linear = n_linear if n_linear <= n_nodes // 2 else 0
    rest = n_nodes - hinges - linear - steps
    radial = rest if sample.is_small else min(rest, _FIRST_RADIAL_NODES)
    return Sizes(radial, hinges, linear, steps, n_nodes, n_nodes)
