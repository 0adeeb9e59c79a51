"""Labels and their codes, through renamings and merges, and since when each tag is known."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ulmus._data.columns.labels import UNLABELED
from ulmus._labeling.evidence.labels import Label, as_tags, identity, objects
from ulmus._labeling.evidence.voices import Said
from ulmus._types import Bools, Ints, Values


@dataclass(eq=False, kw_only=True)
class Codebook:
    """A label's code is its place in ``values``. A set of tags has one, and so has each tag."""

    values: list[Label] = field(default_factory=list)
    code_of: dict[str, int] = field(default_factory=dict)  # by identity
    formerly: dict[str, int] = field(default_factory=dict)  # the same, for names that were changed
    named_at: dict[int, int] = field(default_factory=dict)  # by code: the step that first named it

    def members(self, code: int) -> list[int]:
        """Return the codes of a label's tags, or else its own."""
        if not isinstance(label := self.values[code], tuple):
            return [int(code)]
        return [own for own in map(self.find_former, label) if own is not None]

    def holding(self, label: Label) -> list[int]:
        """Return the codes of the labels that are this class, or have this tag."""
        own = self.find(label)
        return [code for code in self.code_of.values() if own in self.members(code)]

    def decode(self, codes: Ints) -> Values:
        """Return the labels of these codes, with None for UNLABELED."""
        return objects([*self.values, None])[codes]

    def find(self, label: Label) -> int | None:
        """Return a label's code, unless it is unknown, or was renamed."""
        return self.code_of.get(identity(label))

    def find_former(self, label: Label) -> int | None:
        """Return a label's code, also after it was renamed or merged."""
        code = self.code_of.get(identity(label), self.formerly.get(identity(label)))
        return None if code == UNLABELED else code

    def unasked(self, answers: Sequence[Said], tags: list[int]) -> Bools:
        """Return (answers, tags): the tags that the store of each answer did not have yet."""
        steps = np.array([said.entry.step for said in answers], np.intp)
        is_unasked = steps[:, None] < [self.named_at.get(tag, 0) for tag in tags]
        for own, said in zip(is_unasked, answers, strict=True):
            if names := said.entry.details.get("unasked"):
                codes = set(map(self.find_former, names))
                own |= [tag in codes for tag in tags]
        return is_unasked

    def _fullest(self, answers: Sequence[Said]) -> Said | None:
        """Return the set of tags from which the others differ only by tags that came after them."""
        if len(answers) < 2 or not isinstance(self.values[answers[0].code], tuple):
            return None
        tags = list(self.named_at)
        owned = (set(self.members(said.code)) for said in answers)
        has = np.array([[tag in own for tag in tags] for own in owned], bool)
        is_known, union = has | ~self.unasked(answers, tags), has.any(axis=0)
        full = np.flatnonzero((has == union).all(axis=1))
        if not len(full) or (is_known & (has != union)).any():
            return None
        return answers[full[is_known[full].sum(axis=1).argmax()]]

    def _name(self, code: int, step: int) -> None:
        for own in self.members(code) if code != UNLABELED else ():
            self.named_at.setdefault(own, step)

    def _code(self, label: Label | None) -> int:
        if label is None:
            return UNLABELED
        if isinstance(label, tuple | list):
            label = as_tags([self.values[self._code(tag)] for tag in label])
        code = self.code_of.setdefault(identity(label), len(self.values))
        if code == len(self.values):
            self.values.append(label)
        return code

    def _renamed(self, label: Label) -> Label:
        if isinstance(label, tuple | list):
            return as_tags(map(self._renamed, label))
        return label if (code := self.find_former(label)) is None else self.values[code]

    def _respell(self, old: Label, new: Label | None) -> tuple[int, int]:
        """Return the old name's code, and the one that its rows are to have."""
        code = self.code_of.pop(identity(old))
        other = UNLABELED if new is None else self.code_of.setdefault(identity(new), code)
        former = [*self.formerly.items(), (identity(old), code)]
        self.formerly = {name: other if own == code else own for name, own in former}
        if new is not None and other == code:
            self.values[code] = new
        return code, other
