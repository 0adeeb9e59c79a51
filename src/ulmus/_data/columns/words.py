"""Text as people type it: spellings of "missing", and words that differ only in form."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ulmus._data.columns.cells import as_text
from ulmus._phrases import listed, quoted
from ulmus._types import Bools, Values

# No one names a class like this.
SURE_GAPS = frozenset(
    {"", "?", "nan", "<na>", "\\n", "#n/a", "#na", "#nv", "#div/0!", "#value!", "#ref!"}
    | {"#name?", "#num!", "#null!", "#spill!", "#calc!", "#error!"}
    # The same in German, French, Spanish and Portuguese.
    | {"#wert!", "#bezug!", "#zahl!", "#valeur!", "#nom?", "#nombre!", "#n/d", "#valor!"}
    | {"#¡div/0!", "#¡valor!", "#¡ref!", "#¡num!"}
)
# Among categories these are gaps, but a class may be called so.
TEXT_GAPS = SURE_GAPS | {"na", "n/a", "n.a.", "null"}
# Among numbers or dates these can mean nothing else.
GAPS = TEXT_GAPS | {"none", "nil", "nat", "-nan", "missing", "unknown", "n.d.", "n/d", "k.a."}
GAPS |= {"-", "--", "---", "–", "—", ".", "..", "...", "??"}

_INVISIBLE = dict.fromkeys(map(ord, "\0\u200b\ufeff"))
_ZERO_DECIMALS = re.compile(r"(-?\d+)[.,]0{1,2}")


def fold(text: str) -> str:
    """The key that texts share when they differ only in case, spacing or Unicode form."""
    if not text.isascii() or "\0" in text:
        text = unicodedata.normalize("NFKC", text.translate(_INVISIBLE))
    key = " ".join(text.casefold().split())
    whole = _ZERO_DECIMALS.fullmatch(key)
    return whole[1] if whole else key


def name_key(name: str) -> str:
    """The key that "Body mass" and "body_mass" share."""
    return re.sub(r"[\s_]+", "", fold(name))


def tally(cells: pa.Array) -> Counter[str]:
    counts = pc.value_counts(cells.drop_null())
    return Counter(dict(zip(*(part.to_pylist() for part in counts.flatten()), strict=True)))


def usual_spellings(counts: Mapping[str, int], *, exact: bool) -> Counter[str]:
    """Count each word under the commonest of its spellings; if ``exact``, only trim them."""
    trimmed = Counter[str]()
    for text, count in counts.items():
        trimmed[text.strip()] += count
    if exact:
        return trimmed
    usual, merged = dict[str, str](), Counter[str]()
    for text, count in trimmed.most_common():
        merged[usual.setdefault(fold(text), text)] += count
    return merged


def respell(cells: pa.Array | Values, spellings: Sequence[str], gaps: frozenset[str]) -> Values:
    """Give each text its usual spelling, if it has one, and make the gaps None."""
    exact, usual = set(spellings), {fold(text): text for text in reversed(spellings)}
    longest = max(map(len, [*usual, *gaps]), default=0) + len(".00")

    def respelled(text: str | None) -> str | None:
        if text is None:
            return None
        if text.isascii() and "\0" not in text and len(spaced := " ".join(text.split())) > longest:
            return text if text in exact else spaced  # a sentence, which is not worth folding
        if (key := fold(text)) in gaps:
            return None
        if text in exact:
            return text
        return usual.get(key) or " ".join(unicodedata.normalize("NFC", text).split())

    # Rows share each value's one string, so millions of them stay small.
    if isinstance(cells, np.ndarray):
        known = {text: respelled(text) for text in set(cells)}
        return np.fromiter(map(known.__getitem__, cells), object, len(cells))
    coded = pc.utf8_trim_whitespace(cells).dictionary_encode()
    values = np.array([*map(respelled, coded.dictionary.to_pylist()), None], dtype=object)
    return values[coded.indices.fill_null(-1).to_numpy()]


def are_among(cells: pa.Array, keys: frozenset[str]) -> Bools:
    """Which cells are null, or fold to one of ``keys``."""
    coded = as_text(cells).dictionary_encode()
    found = pa.array([fold(text) in keys for text in coded.dictionary.to_pylist()], pa.bool_())
    return found.take(coded.indices).fill_null(True).to_numpy(zero_copy_only=False)


def find_name(wanted: str, names: Sequence[str]) -> int | None:
    """The position of a name, spelled exactly or else in only one similar way."""
    if wanted in names:
        return names.index(wanted)
    key = name_key(wanted)
    similar = [j for j, name in enumerate(names) if name_key(name) == key]
    return similar[0] if len(similar) == 1 else None


def choose(
    wanted: str, names: Sequence[str], owner: str, noun: str, *, by_position: bool = True
) -> int:
    """The position of a column or sheet given by name, by position from 1, or as first or last."""
    if (found := find_name(wanted, names)) is not None:
        return found
    position = {"first": "1", "last": str(len(names))}.get(wanted.lower(), wanted)
    if (
        by_position
        and position.isdecimal()
        and len(position) < 9
        and 1 <= int(position) <= len(names)
    ):
        return int(position) - 1
    close = difflib.get_close_matches(wanted, names, n=1, cutoff=0.7)
    hint = f"Did you mean {quoted(close[0])}?" if close else f"It has {listed(names)}."
    raise ValueError(f"{owner} has no {noun} {quoted(wanted)}. {hint}")
