"""Formulas → C. A step is an array on the stack, and each of its parts one loop.

The user's text appears only in string literals, never in a name or a comment.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ulmus._model.formulas.c_text import FUNCTIONS, HELPERS, TYPES, number_array, string_array
from ulmus._model.formulas.language import (
    Apply,
    Constant,
    Distances,
    Formula,
    LevelCode,
    Lookup,
    NumberInput,
    Product,
    Reduce,
    Step,
    Take,
    Trees,
)
from ulmus._model.formulas.storage import as_indices, stored
from ulmus._types import Floats, Precision, Values

_WORD = 4  # the bytes of a pointer on a 32-bit processor, and the most that an array is aligned to


class Array(NamedTuple):
    """Constant numbers or texts."""

    stem: str
    name: str
    items: Values | tuple[str, ...]

    @property
    def n_bytes(self) -> int:
        """With its padding, on a 32-bit processor."""
        if isinstance(self.items, tuple):
            size = sum(_WORD + len(text.encode(errors="replace")) + 1 for text in self.items)
        else:
            size = self.items.nbytes
        return -(-size // _WORD) * _WORD

    def definition(self) -> str:
        if isinstance(self.items, tuple):
            return string_array(f"static const char *const {self.name}[]", self.items)
        return number_array(self.name, self.items)


class Source:
    """Collects the arrays, helpers and statements that formulas need. Entry i is being computed."""

    def __init__(self, prefix: str, precision: Precision, *, takes_codes: bool = False) -> None:
        self.prefix, self.precision, self.takes_codes = prefix, precision, takes_codes
        self.real = TYPES[np.dtype(precision).name]
        self.arrays: list[Array] = []
        self.helpers: dict[str, str] = {}
        self.statements: list[str] = []
        self.stack_bytes = 0
        self._words = {"real": self.real, "f": "f" * (self.real == "float")}
        self._uses: Counter[str] = Counter()
        self._entries: dict[Formula, str] = {}
        self._steps: dict[Step, str] = {}

    def fill(self, step: Step, name: str | None = None) -> None:
        """Compute a step: into the caller's array of its own name, or into a new one."""
        entries = [self._entry(part) for part in step.parts]  # first, as they add earlier steps
        self.statements += ["", f"/* {step.comment} */"] if step.comment else []
        self._steps[step] = name = self._declare(name, step.width) if name else step.name
        start = 0
        for part, entry in zip(step.parts, entries, strict=True):
            place = f"{start} + i" if start else "i"
            self.statements.append(f"for (long i = 0; i < {part.width}; i++)")
            self.statements.append(f"    {name}[{place}] = {entry};")
            start += part.width

    def call(self, stem: str, *arguments: Array | str | int) -> str:
        """Return a call of a helper, which is made for the types of the arrays that it is given."""
        arrays = [own.items for own in arguments if isinstance(own, Array)]
        kinds = [own.dtype.name for own in arrays if not isinstance(own, tuple)]
        name = "_".join([self.prefix, stem, *(kind[0] + kind.lstrip("uintfloa") for kind in kinds)])
        self.helpers[name] = HELPERS[stem].format(*map(TYPES.get, kinds), name=name, **self._words)
        return f"{name}({', '.join(a.name if isinstance(a, Array) else str(a) for a in arguments)})"

    def _name(self, stem: str) -> str:
        self._uses[stem] += 1
        return stem if self._uses[stem] == 1 else f"{stem}{self._uses[stem]}"

    def _declare(self, stem: str, width: int) -> str:
        name = self._name(stem)
        self.stack_bytes += np.dtype(self.precision).itemsize * width
        self.statements.append(f"{self.real} {name}[{width}];")
        return name

    def _keep(self, stem: str, items: Values | Sequence[str]) -> Array:
        own = items if isinstance(items, np.ndarray) else tuple(items)
        self.arrays.append(Array(stem, self._name(f"{self.prefix}_{stem}"), own))
        return self.arrays[-1]

    def _numbers(self, stem: str, values: Floats) -> tuple[Array, float]:
        """Return the values as they are stored, and the unit that they are in."""
        items, unit = stored(values, self.precision)
        return self._keep(stem, items), unit

    def _literal(self, value: float) -> str:
        with np.errstate(over="ignore"):  # the export refuses such a model, but it has a size
            text = f"{self.precision(value)!s}{self._words['f']}"
        return f"({text})" if np.signbit(value) else text

    def _times(self, entry: str, unit: float) -> str:
        return f"({self.real}){entry}" if unit == 1 else f"({entry} * {self._literal(unit)})"

    def _vector(self, source: Step | NumberInput) -> str:
        if isinstance(source, NumberInput):
            return "numbers"
        if source not in self._steps:
            self.fill(source, source.name)
        return self._steps[source]

    def _entry(self, formula: Formula) -> str:
        if formula not in self._entries:
            self._entries[formula] = self._render(formula, "i" if formula.width > 1 else "0")
        return self._entries[formula]

    def _render(self, formula: Formula, i: str) -> str:
        match formula:
            case Constant("literal", values):
                return self._literal(values[0])
            case Constant("count"):
                return f"({self.real}){i}"
            case Constant(name, values):
                is_same = (values == values[0]).all()
                array, unit = self._numbers(name, values[:1] if is_same else values)
                return self._times(f"{array.name}[{0 if is_same else i}]", unit)
            case Apply("square", (argument,)):
                return self.call("square", self._entry(argument))
            case Apply(function, arguments):
                return FUNCTIONS[function].format(*map(self._entry, arguments), **self._words)
            case Step():
                return f"{self._vector(formula)}[{i}]"
            case Take(source, places) if (np.diff(places) == 1).all():
                return f"{self._vector(source)}[{f'{places[0]} + {i}' if places[0] else i}]"
            case Take(source, places, name):
                return f"{self._vector(source)}[{self._keep(name, as_indices(places)).name}[i]]"
            case Product():
                return self._product(formula, i)
            case Distances(centers, source):
                array, unit = self._numbers("centers", centers)
                u, n = self._vector(source), source.width
                return self.call("distance", _row(array, i, n), self._literal(unit), u, n)
            case Lookup(table, source):
                array, unit = self._numbers("scores", table)
                row = f"(long){self._vector(source)}[0] * {formula.width}"
                return self._times(f"{array.name}[{row} + {i}]", unit)
            case Trees():
                return self._tree_sums(formula, i)
            case Reduce("sum", source):
                return self.call("sum", self._vector(source), source.width)
            case Reduce("max", source):
                vector = self._vector(source)
                return f"{vector}[{self.call('argmax', vector, source.width)}]"
            case LevelCode():
                return f"({self.real}){self._code(formula)}"
        raise NotImplementedError(formula)

    def _code(self, level: LevelCode) -> str:
        given, unknown = f"categories[{level.place}]", level.unknown
        if self.takes_codes:
            return f"({given} >= 0 && {given} < {unknown} ? {given} : {unknown})"
        texts = sorted(level.codes, key=str.encode)
        codes = self._keep("codes", as_indices(np.array([*map(level.codes.get, texts), unknown])))
        return f"{codes.name}[{self.call('find', given, self._keep('levels', texts), len(texts))}]"

    def _tree_sums(self, trees: Trees, i: str) -> str:
        x, asked = self._vector(trees.source), self._keep("asked", as_indices(trees.columns))
        thresholds, step = self._numbers("thresholds", trees.thresholds)
        leaves, unit = self._numbers("leaves", trees.leaves)
        self.statements += ["", "/* The sums of trees. */"]
        sums = self._declare("boxes", trees.width)
        n_trees, depth = trees.columns.shape
        arguments = asked, thresholds, self._literal(step), leaves, int(n_trees), int(depth)
        self.statements.append(f"{self.call('trees', *arguments, x, sums, trees.width)};")
        return self._times(f"{sums}[{i}]", unit)

    def _product(self, product: Product, i: str) -> str:
        """Store the whole matrix, or its nonzero entries with their places: whichever is less."""
        x, n, stem = self._vector(product.source), product.source.width, product.name
        whole, unit = stored(product.matrix, self.precision)
        rows, columns = np.nonzero(whole)
        starts = np.searchsorted(rows, np.arange(len(whole) + 1))
        parts = whole[rows, columns], as_indices(columns), as_indices(starts)
        if not len(rows) or whole.nbytes <= sum(own.nbytes + _WORD for own in parts):
            return self._times(self.call("dot", _row(self._keep(stem, whole), i, n), x, n), unit)
        values, places, firsts = (self._keep(stem, own) for own in parts)
        return self._times(self.call("sparse_dot", values, places, _row(firsts, i, 1), x), unit)


def _row(matrix: Array, i: str, width: int) -> Array:
    return matrix._replace(name=f"{matrix.name} + {i} * {width}")
