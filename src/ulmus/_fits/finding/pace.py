"""When to turn from the likeliest rows to random ones, and a guess at what is left.

Nothing here bears on whether the promise holds, only on how soon.
"""

from dataclasses import dataclass

import numpy as np

from ulmus._types import Floats, Ints

FIRST_PICKS = 10
# A find at pick s of t counts (s / t) to these powers. To draw too soon delays the last finds, so
# that decision has the longer memory.
_LONG_MEMORY, _SHORT_MEMORY = 2, 4
_CREDIT = 0.5  # finds that are taken to be about to come
_DECAY = 3.0  # the rate of finds falls as this power of the rows read


def _worth_picking(breaking: int) -> float:
    """Picks pay while their rate of finds, kept up over all unread rows, would bring so many.

    Where few rows break the promise, most are drawn anyway, and a pick costs little. The total
    reading hardly changes near these constants.
    """
    return 2 * breaking**1.25 - 1


@dataclass(frozen=True, eq=False)
class Pace:
    n_picks: int  # the rows that were read, and not drawn
    finds: Ints  # the number of those by each find, drawn or not

    @property
    def is_early(self) -> bool:
        """Whether the rate of finds has yet to fall, so that nothing says where it will end."""
        is_high = self._rate(_SHORT_MEMORY) * self.n_picks > len(self.finds)
        return self.n_picks < FIRST_PICKS or bool(is_high)

    def _rate(self, memory: int, n_more: Ints | int = 0) -> Floats:
        """Return the recent finds a pick, if so many further picks bring none."""
        t = np.maximum(self.n_picks + np.asarray(n_more, float), 1)
        return (memory + 1) * np.sum(self.finds.astype(float) ** memory) / t ** (memory + 1)

    def picks_left(self, n_unread: int, breaking: int) -> int:
        """Return how many of the likeliest rows are worth reading, if none of them is wanted."""
        more = np.arange(n_unread)
        t = np.maximum(self.n_picks + more, 1)
        rate = self._rate(_LONG_MEMORY, more) + _CREDIT / t
        is_dry = (rate * (n_unread - more) <= _worth_picking(breaking)) & (t >= FIRST_PICKS)
        return int(np.append(is_dry, True).argmax())

    @property
    def n_likely(self) -> int:
        """The number of further picks that are each more likely a find than not."""
        return int(self.n_picks * max(float(2 * self._rate(_SHORT_MEMORY)) ** (1 / _DECAY) - 1, 0))

    def expected(self, n_unread: int) -> float:
        """Return the finds that reading all would bring, if their rate goes on falling."""
        t, rate = max(self.n_picks, 1), float(self._rate(_SHORT_MEMORY))
        return rate * t / (_DECAY - 1) * (1 - (t / (t + n_unread)) ** (_DECAY - 1))
