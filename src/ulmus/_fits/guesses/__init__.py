"""Columns of guesses, as a language model or some rules wrote them: reading and judging them."""

from ulmus._fits.guesses.checks import GuessQuality, judge_guesses
from ulmus._fits.guesses.spelling import Matched, classes_of_guesses, match_guesses

__all__ = ["GuessQuality", "Matched", "classes_of_guesses", "judge_guesses", "match_guesses"]
