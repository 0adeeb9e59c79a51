"""Long texts, cut into passages that an encoder can read whole."""

import math
import re
from collections.abc import Callable

# Sentence encoders are trained on about this many tokens, and attention's cost grows past it.
_PASSAGE_TOKENS = 128
# Bounds the cost of one text. A longer one is read at this many places, from start to end.
MOST_PASSAGES = 5
_MEASURED_CHARACTERS = 20_000
_SPACE = re.compile(r"\s")
_LONGEST_WORD = 30


def passages(text: str, count_tokens: Callable[[str], int]) -> list[str]:
    """Return pieces of about equal length, cut between words. A short text is its only piece."""
    if len(text) <= _PASSAGE_TOKENS:
        return [text]
    start = text[:_MEASURED_CHARACTERS]
    n_pieces = math.ceil(count_tokens(start) * len(text) / len(start) / _PASSAGE_TOKENS)
    if n_pieces <= 1:
        return [text]

    def edge(number: int) -> int:
        place = number * len(text) // n_pieces
        space = _SPACE.search(text, place, place + _LONGEST_WORD) if number else None
        return space.start() if space else place

    n_read = min(n_pieces, MOST_PASSAGES)
    numbers = (round(k * (n_pieces - 1) / (n_read - 1)) for k in range(n_read))
    return [text[edge(number) : edge(number + 1)] for number in numbers]
