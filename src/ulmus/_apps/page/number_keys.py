"""Which number key answers with which class. The store keeps that, since the hand has learned it.

In the style "fixed" a class keeps its key, whatever happens to the others. In "ranked" the page
numbers each row's likeliest classes, and in "off" digits are only typed. The first classes decide
the style, and from then on only the person changes it.
"""

import re
from contextlib import suppress

from ulmus._labeling.evidence import Journal, StoreError

STYLES = ("fixed", "ranked", "off")
_DIGITS = "123456789"
_DIGIT = re.compile(r"[0-9](\.0)?")  # pandas writes 1.0 in a column that has blanks
_NUMERIC_START = re.compile(r"[-.]?\d")
_RARE = 0.1  # if more of the names start with a digit, the next new one probably does too


class NumberKeys:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        with journal.lock:
            self._kept = journal.store.setting("keys") or {"style": None, "classes": {}}
        self.style: str | None = self._kept["style"]
        self._earlier: dict[str, str | None] = self._kept["classes"]
        self._keys: dict[int, str | None] = {}  # by code, also of classes that are gone

    def of(self, names: dict[int, str], n_codes: int) -> dict[int, str | None]:
        """Return the fixed key of each of these classes, by its code. An undo may free codes."""
        self._keys = {code: key for code, key in self._keys.items() if code < n_codes}
        self.style = (self.style or _style_for(list(names.values()))) if names else None
        new = [code for code in names if code not in self._keys]
        self._keys |= {c: self._earlier[names[c]] for c in new if names[c] in self._earlier}
        self._earlier = {}
        for code in new:
            if code not in self._keys:
                self._keys[code] = self._free_key(names[code], names)
        self._keep({name: self._keys[code] for code, name in names.items()})
        return {code: self._keys[code] for code in names}

    def _free_key(self, name: str, names: dict[int, str]) -> str | None:
        """A key answers at once, so it must not be how a name begins. That of a class which is
        gone rests for as long as there are others."""
        starts = {own[0] for own in names.values()}
        wanted = [name[0]] if _DIGIT.fullmatch(name) else [k for k in _DIGITS if k not in starts]
        owners = {key: code for code, key in self._keys.items()}
        free = [key for key in wanted if owners.get(key) not in names]
        if (key := min(free, key=lambda own: own in owners, default=None)) and key in owners:
            del self._keys[owners[key]]
        return key

    def _keep(self, keys: dict[str, str | None]) -> None:
        if (now := {"style": self.style, "classes": keys}) != self._kept:
            self._kept = now
            with self._journal.lock, suppress(StoreError):  # the next answer will report the cause
                self._journal.store.set("keys", now)


def _style_for(names: list[str]) -> str:
    if len(names) > 1 and all(map(_DIGIT.fullmatch, names)):
        return "fixed"
    if sum(bool(_NUMERIC_START.match(name)) for name in names) > _RARE * len(names):
        return "off"
    return "ranked" if len(names) > len(_DIGITS) else "fixed"
