"""Parts of messages: users' text, lists, and the cures that differ between Python and commands."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

_MOST_CHARACTERS = 80
_MOST_LISTED = 8


def quoted(text: object) -> str:
    """Show a user's text in quotes, on one line, and short."""
    shown = str(text)
    if len(shown) > _MOST_CHARACTERS:
        shown = shown[: _MOST_CHARACTERS - 3] + "..."
    return '"' + "".join(c if c.isprintable() else ascii(c)[1:-1] for c in shown) + '"'


def listed(texts: Sequence[str]) -> str:
    """Show the first few of several texts."""
    return first_few(map(quoted, texts[:_MOST_LISTED]), len(texts))


def first_few(shown: Iterable[object], n_all: int) -> str:
    """Join some things, and count the rest of them."""
    texts = list(map(str, shown))
    return ", ".join(texts) + f" and {n_all - len(texts):,} more" * (n_all > len(texts))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + "s" * (count != 1)


def capitalized(message: str) -> str:
    """A note or an error, as it stands on the page."""
    return message[:1].upper() + message[1:]


def percent(share: float) -> str:
    """Round to a whole percent, but never to "none" or "all" unless that is so."""
    if 0 < share <= 0.005:
        return "<1%"
    return f"{min(share, 0.999):.1%}" if 0.99 < share < 1 else f"{share:.0%}"


def amount(value: float, grouping: str = ",") -> str:
    """Show three digits, or all that come before the point."""
    return f"{value:{grouping}.0f}" if 999.5 <= abs(value) < 1e15 else f"{value:.3g}"


@dataclass(frozen=True)
class Cures:
    """What a verdict tells its reader to do."""

    suggest: str = "suggest"
    drop: str = "drop"
    find: str = "use Labeler(find={})"
    settle: str = "call settle(rows, labels)"


_cures: ContextVar[Cures | None] = ContextVar("cures", default=None)


def cures() -> Cures:
    return _cures.get() or Cures()


@contextmanager
def advising(own: Cures) -> Iterator[None]:
    token = _cures.set(own)
    try:
        yield
    finally:
        _cures.reset(token)
