"""From guesses as they were written to classes.

A guess names a class if it is that name but for case, spacing and punctuation; if it is a sentence
with that name and no other in it; or if it is a near miss of one name. A doubtful one names none.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import numpy as np

from ulmus._data.columns.labels import UNLABELED
from ulmus._data.columns.values import find_blanks
from ulmus._data.columns.words import GAPS, fold
from ulmus._phrases import counted, first_few, quoted
from ulmus._types import Ints, Values

# Signs count: "-1" is not "1", nor "C++" "C", nor "A-" "A", nor ">50" "<50". An arrow is no sign.
_WORD = re.compile(r"(?<![-=])[<>≤≥]=?(?=\W*\d)|(?<!\w)-\d+|[^\W_]+(?:[+#]+|-(?![\w-]))?")
_PREAMBLE = re.compile(r"^\W*(final )?(answer|category|class|label|topic)\W*[:=]")
_REFUSAL = re.compile(
    r"\b(sorry|apologi[sz]e|as an ai|unable to|unsure|unclear|uncertain|not (sure|enough)"
    r"|(i|we) (can ?not|can t|can only|do not|don t|won t)|(can ?not|can t) (be|determine|tell)"
    r"|none of)\b"
)
_DENIALS = {"not", "no", "non", "neither", "nor", "t"}
_LEAST_LETTERS = 3  # of a name that is looked for in a sentence: "a" and "1" turn up by chance
_NEAR = 0.82  # the likeness of a near miss, such as two swapped letters in six
_LONGEST_NAME = 8  # words
_LEAST_SHARE = 0.001  # of the guesses, for a name to be a class and not a slip
_VARIANT = 0.1  # a spelling that is so much rarer than a similar one is a variant of it
_MOST_SHOWN = 3


@dataclass(frozen=True, eq=False)
class Matched:
    codes: Ints  # in the guesses' shape: class numbers, or UNLABELED
    n_refused: int
    unknown: Counter[str]  # the guesses that name no class

    @property
    def counts(self) -> tuple[int, int, int]:
        """How many guesses name a class, refuse, and name something else."""
        return int((self.codes != UNLABELED).sum()), self.n_refused, self.unknown.total()

    def note(self) -> str | None:
        """Say what was left out, if anything was."""
        parts = [counted(self.n_refused, "refusal")] * bool(self.n_refused)
        if self.unknown:
            names = (quoted(name) for name, _ in self.unknown.most_common(_MOST_SHOWN))
            shown = first_few(names, len(self.unknown))
            parts.append(f"{counted(self.unknown.total(), 'unknown name')} ({shown})")
        return f"among the guesses, left out {' and '.join(parts)}." if parts else None


def match_guesses(guesses: Values, classes: Sequence[Any]) -> Matched:
    """Read guesses of any shape. A blank is no guess, and is not counted."""
    names, is_given = _Names(classes), ~find_blanks(guesses)
    texts = list(map(str, guesses[is_given].tolist()))
    code_of, n_refused, unknown = {}, 0, Counter[str]()
    for text, count in Counter(texts).items():
        code_of[text] = names.find(text)
        if code_of[text] == UNLABELED and _is_refusal(text):
            n_refused += count
        elif code_of[text] == UNLABELED:
            unknown[text.strip()] += count
    codes = np.full(guesses.shape, UNLABELED, np.int32)
    codes[is_given] = [code_of[text] for text in texts]
    return Matched(codes, n_refused, unknown)


def classes_of_guesses(guesses: Values, known: Sequence[Any] = ()) -> Counter[Any]:
    """Count the further classes that the guesses name, each under its commonest spelling."""
    given, known_names = Counter(guesses[~find_blanks(guesses)].tolist()), _Names(known)
    spelling_of, counts = dict[str, Any](), Counter[Any]()
    for value, count in given.most_common():
        words = _words(text := str(value))
        is_name = len(words) <= _LONGEST_NAME and not _is_refusal(text)
        if is_name and known_names.find(text) == UNLABELED:
            own = value.strip() if isinstance(value, str) else value
            counts[spelling_of.setdefault(_key(words) or fold(text), own)] += count
    found, least = Counter[Any](), _LEAST_SHARE * given.total()
    for name, count in counts.most_common():
        commoner = [other for other, own in found.items() if count < _VARIANT * own]
        if count >= least and _Names(commoner).find(str(name)) == UNLABELED:
            found[name] = count
    return found


def _words(text: str) -> list[str]:
    return _WORD.findall(fold(_PREAMBLE.sub("", fold(text))))


def _key(words: list[str]) -> str:
    """Join the words, but keep numbers apart: "1, 2" is not "12"."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(words))


def _is_refusal(text: str) -> bool:
    return fold(text).rstrip(".!") in GAPS or bool(_REFUSAL.search(" ".join(_words(text))))


class _Names:
    def __init__(self, classes: Sequence[Any]) -> None:
        texts = list(map(str, classes))
        self._exact = _unique([fold(text) for text in texts]) | _unique(texts)
        self._loose = _unique([_key(_words(text)) for text in texts])
        self._phrases = _unique([" ".join(_words(text)) for text in texts])

    def find(self, text: str) -> int:
        key = _key(words := _words(text))
        for code in (self._exact.get(text), self._exact.get(fold(text)), self._loose.get(key)):
            if code is not None:
                return code
        if _is_refusal(text):
            return UNLABELED
        found = self._within(words) or self._near(key)
        return found.pop() if len(found) == 1 else UNLABELED

    def _within(self, words: list[str]) -> set[int]:
        """Return the names in a sentence, the longest at each place. A denial makes it doubtful."""
        found, start = set[int](), 0
        while start < len(words):
            for stop in range(min(start + _LONGEST_NAME, len(words)), start, -1):
                phrase = " ".join(words[start:stop])
                if len(phrase) >= _LEAST_LETTERS and phrase in self._phrases:
                    is_denied = _DENIALS.intersection(words[max(start - 2, 0) : start])
                    found.add(UNLABELED if is_denied else self._phrases[phrase])
                    break
            start = stop
        return found

    def _near(self, key: str) -> set[int]:
        """Another start, number or sign is another word, as in "irrelevant" and "level 2"."""

        def mark(own: str) -> tuple[str, list[str]]:
            return own[:2], re.findall(r"\d+|[^\w ]", own)

        alike = [own for own in self._loose if mark(own) == mark(key)]
        return {self._loose[own] for own in get_close_matches(key, alike, 2, _NEAR)}


def _unique(keys: list[str]) -> dict[str, int]:
    """Return each key's place, unless it is empty or two classes share it."""
    counts = Counter(keys)
    return {key: place for place, key in enumerate(keys) if key and counts[key] == 1}
