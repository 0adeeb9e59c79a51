"""How the cells of one version of a table are hashed.

A whole hash of a salary gives the salary to anyone who tries all numbers. So a store keeps only
as many bits as leave many values that fit, and more only where rows could not be told apart.
"""

import math
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from ulmus._labeling.rows.hashes import Cells, Hashes, Strictness, hash_text, mix
from ulmus._labeling.rows.profiles import Profile, Role
from ulmus._types import Ints

_HIDDEN_BITS = 6  # 64 values fit
_NARROW = 12  # bits of spread: ages, plans and cities, which eight bits would give away too
_LEAST_BITS, _MOST_BITS = 8, 32
# A row is known by so many bits, or in a long table by so many more than its rows take to count.
_TELLING_BITS, _SPARE_BITS = 24, 11
_WHOLE = 64


@dataclass(frozen=True)
class Field:
    name: str
    bits: int = _WHOLE
    strictness: Strictness = "exact"
    role: Role | None = None  # None where only the present table can tell
    spread: float = 0.0

    def hashes(self, cells: Cells, name: str, rows: Ints | None = None) -> Hashes:
        """Hash the cells of the column that now has this name."""
        whole = cells.hashes(name, self.strictness, rows)
        if self.bits == _WHOLE:
            return mix(whole + hash_text(self.name)) | np.uint64(1)
        # No name goes in, or each renaming would give away other bits of the same cells.
        return mix(whole) >> np.uint64(_WHOLE - self.bits)

    def term(self, hashes: Hashes) -> Hashes:
        """Return what these cells add to their rows' sums."""
        return hashes if self.bits == _WHOLE else mix(hashes + hash_text(self.name))


@dataclass(frozen=True)
class Layout:
    fields: tuple[Field, ...]

    @classmethod
    def whole(cls, names: list[str], strictness: Strictness = "exact") -> "Layout":
        """For sheets, which show the cells anyway. Release 0.2 overlooked case, in stores too."""
        return cls(tuple(Field(name, strictness=strictness) for name in names))

    @classmethod
    def discreet(cls, cells: Cells) -> "Layout":
        profiles = {name: Profile.of(cells, name) for name in cells.telling_names}
        counting = math.log2(max(cells.n_rows, 1))
        needed = max(_TELLING_BITS, math.ceil(counting) + _SPARE_BITS)
        bits = {name: _safe_bits(own, counting) for name, own in profiles.items()}
        widest = max(
            profiles, key=lambda name: (profiles[name].role == "id", profiles[name].spread)
        )
        if profiles[widest].role == "id":
            bits[widest] = max(bits[widest], needed)
        elif not any(own.role == "counter" for own in profiles.values()):
            held = sum(min(bits[name], own.spread) for name, own in profiles.items())
            bits[widest] += max(math.ceil(needed - held), 0)
        return cls(
            tuple(
                Field(
                    name,
                    min(bits[name], _MOST_BITS),
                    "exact" if own.role == "id" else "any case or second",
                    own.role,
                    round(own.spread, 1),
                )
                for name, own in profiles.items()
            )
        )

    @classmethod
    def from_plain(cls, plain: list[dict[str, Any]]) -> "Layout":
        return cls(tuple(Field(**own) for own in plain))

    def to_plain(self) -> list[dict[str, Any]]:
        return [asdict(field) for field in self.fields]

    @property
    def names(self) -> list[str]:
        return [field.name for field in self.fields]

    @property
    def width(self) -> str:
        """The type in which a store keeps a cell's hash."""
        return "<u8" if self.fields[0].bits == _WHOLE else "<u4"

    def profiled(self, cells: Cells, names: list[str | None]) -> "Layout":
        """Take the roles that were not kept from these columns of the present table."""

        def profiled(field: Field, name: str | None) -> Field:
            if field.role is not None or name is None:
                return field
            return replace(field, **asdict(Profile.of(cells, name)))

        return Layout(tuple(map(profiled, self.fields, names)))


def is_serial(spread: float, counting: float) -> bool:
    """Whether ids fill so much of their range that another table would have the same ones."""
    return spread <= counting + _HIDDEN_BITS


def _safe_bits(profile: Profile, counting: float) -> int:
    is_key = profile.role in ("id", "counter")
    if profile.spread <= _NARROW or (is_key and is_serial(profile.spread, counting)):
        return _MOST_BITS
    return max(int(profile.spread) - _HIDDEN_BITS, _LEAST_BITS)
