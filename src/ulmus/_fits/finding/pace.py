"""When to turn from the likeliest rows to random ones, and a guess at what is left.

Nothing here bears on whether the promise holds, only on how soon.
"""

from dataclasses import dataclass

import numpy as np

from ulmus._types import Ints

FIRST_PICKS = 10
_FORGETTING = 4  # a find at pick s of t counts (s / t) to this power in the present rate
# A hidden row costs about as many draws as reading on does, where the likeliest rows hold this
# many times the breaking count for each unread row. benchmarks/finding.py shows what it gives.
_WORTH_A_PICK = 2.0
_DECAY = 3.0  # the rate of finds falls as this power of the rows read


@dataclass(frozen=True, eq=False)
class Pace:
    n_picks: int  # the rows that were read, and not drawn
    finds: Ints  # the number of those by each find, drawn or not

    @property
    def is_early(self) -> bool:
        """Whether the rate of finds has yet to fall, so that nothing says where it will end."""
        return self.n_picks < FIRST_PICKS or bool(self.rate() * self.n_picks > len(self.finds))

    def rate(self, n_more: Ints | int = 0) -> np.ndarray:
        """Return the recent finds a pick, if so many further picks bring none."""
        t = np.maximum(self.n_picks + np.asarray(n_more, float), 1)
        weight = np.sum(self.finds.astype(float) ** _FORGETTING)
        return (_FORGETTING + 1) * weight / t ** (_FORGETTING + 1)

    def picks_left(self, n_unread: int, breaking: int) -> int:
        """Return how many of the likeliest rows are worth reading, if none of them is wanted."""
        more = np.arange(n_unread)
        t = np.maximum(self.n_picks + more, 1)
        rate = self.rate(more) + 1 / t  # one find is always credited
        is_dry = (rate * (n_unread - more) <= _WORTH_A_PICK * breaking) & (t >= FIRST_PICKS)
        return int(np.append(is_dry, True).argmax())

    def expected(self, n_unread: int) -> float:
        """Return the finds that reading all would bring, if their rate goes on falling."""
        t = max(self.n_picks, 1)
        return float(self.rate()) * t / (_DECAY - 1) * (1 - (t / (t + n_unread)) ** (_DECAY - 1))
