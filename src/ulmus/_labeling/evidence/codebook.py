"""Labels and their codes, through renamings and merges."""

from dataclasses import dataclass, field

from ulmus._data.columns.labels import UNLABELED
from ulmus._labeling.evidence.labels import Label, as_tags, identity, objects
from ulmus._types import Ints, Values


@dataclass(eq=False, kw_only=True)
class Codebook:
    """A label's code is its place in ``values``. A set of tags has one, and so has each tag."""

    values: list[Label] = field(default_factory=list)
    code_of: dict[str, int] = field(default_factory=dict)  # by identity
    formerly: dict[str, int] = field(default_factory=dict)  # the same, for names that were changed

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
