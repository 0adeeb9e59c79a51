"""Which encoding some bytes are in. chardet decides; this chooses what it is shown."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

import chardet

MARKED = ("utf-8-sig", "utf-16", "utf-32")
_UNMARKED = ("ascii", "utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
_WESTERN = "cp1252"
_LEGACY = (
    "gb18030",
    "big5hkscs",
    "cp932",
    "euc_jis_2004",
    "cp949",
    "cp1251",
    "koi8-r",
    "cp866",
    "cp1253",
    "cp1255",
    "cp1256",
    "cp874",
)
# Of another script's confidence over the Western one. With a smaller lead, it was more often a
# stray match than a short text in that script, on small tables of translated messages.
_LEAST_LEAD, _CLEAR_LEAD = 0.06, 0.2
_JUDGED_BLOCKS = 8
_JUDGED_BYTES = 200_000
_GOOD_FOR_A_STRAY = 3  # characters of UTF-8; legacy encodings make far fewer by chance


class Guess(NamedTuple):
    encoding: str | None  # None if the bytes do not look like text
    rival: str | None = None  # where the guess is weak

    @property
    def is_legacy(self) -> bool:
        return self.encoding in (_WESTERN, *_LEGACY)

    @property
    def told(self) -> str:
        doubt = f", on little evidence. If that garbles it, try --encoding {self.rival}."
        cure = doubt if self.rival else ". To change that, use --encoding."
        return f"read as {self.encoding}{cure}"


def guess_encoding(blocks: Iterable[bytes]) -> Guess:
    """ASCII past the start says nothing, so an accent counts however deep in the file it lies."""
    telling = (block for i, block in enumerate(blocks) if not (i and block.isascii()))
    first = list(islice(telling, _JUDGED_BLOCKS + 1))
    sample = b"".join(first)
    if b"\0" not in sample:  # as UTF-16 has
        sample = _telling_cells(sample, is_cut=len(first) > _JUDGED_BLOCKS)
    ranking = chardet.detect_all(
        sample,
        ignore_threshold=True,
        max_bytes=_JUDGED_BYTES,
        include_encodings=(*MARKED, *_UNMARKED, _WESTERN, *_LEGACY),
        no_match_encoding=_WESTERN,
        empty_input_encoding="ascii",
        compat_names=False,
    )
    confidences = {found["encoding"]: found["confidence"] for found in ranking}
    best = ranking[0]["encoding"]
    lead = confidences[best] - confidences.get(_WESTERN, 0)
    if best not in _LEGACY or lead >= _CLEAR_LEAD:
        return Guess(best)
    return Guess(best, _WESTERN) if lead >= _LEAST_LEAD else Guess(_WESTERN, best)


def _telling_cells(sample: bytes, *, is_cut: bool) -> bytes:
    """Each cell that is not ASCII, once: a table's numbers and repeats would drown them.

    Where nearly all is sound UTF-8, the stray bytes are left out too.
    """
    cells = re.split(rb"[,;\t\r\n]", sample)
    cells = cells[:-1] if is_cut and len(cells) > 1 else cells
    telling = [cell for cell in cells if not cell.isascii()]
    text = (joined := b" ".join(telling)).decode(errors="ignore")
    n_strays = len(joined) - len(text.encode())
    if len(text) - len(text.encode("ascii", "ignore")) >= _GOOD_FOR_A_STRAY * n_strays:
        return text.encode()
    return b" ".join(dict.fromkeys(telling))
