"""Spelling names, numbers and the user's text in C, and the functions that formulas call."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable

import numpy as np

from ulmus._types import Values

TYPES = {
    "float32": "float",
    "float64": "double",
    "int8": "signed char",
    "int16": "short",
    "uint8": "unsigned char",
    "uint16": "unsigned short",
    "uint32": "unsigned long",
}

# {real} is the type that is computed in, and {f} the suffix of its functions.
FUNCTIONS = {
    "add": "({} + {})",
    "subtract": "({} - {})",
    "multiply": "({} * {})",
    "divide": "({} / {})",
    "negate": "(-{})",
    "equal": "({real})({} == {})",
    "greater": "({real})({} > {})",
    "isnan": "({real})!!isnan({})",
    "where": "({} != 0 ? {} : {})",
    "abs": "fabs{f}({})",
    "max": "fmax{f}({}, {})",
    "min": "fmin{f}({}, {})",
    "hypot": "hypot{f}({}, {})",
    "remainder": "fmod{f}({}, {})",
    **{name: name + "{f}({})" for name in ("asinh", "cos", "exp", "log", "sin", "sqrt", "tanh")},
}

# Each is written out only if it is called, once for each set of types {0}, {1} … of its arrays.
HELPERS = {
    "dot": """\
static {real} {name}(const {0} *row, const {real} *x, long n)
{{
    {real} total = 0;
    for (long j = 0; j < n; j++) total += row[j] * x[j];
    return total;
}}""",
    "sparse_dot": """\
static {real} {name}(const {0} *values, const {1} *columns,
    const {2} *start, const {real} *x)
{{
    {real} total = 0;
    for (unsigned long j = start[0]; j < start[1]; j++) total += values[j] * x[columns[j]];
    return total;
}}""",
    "distance": """\
static {real} {name}(const {0} *center, {real} unit, const {real} *x, long n)
{{
    {real} total = 0;
    for (long j = 0; j < n; j++) {{
        {real} gap = x[j] - center[j] * unit;
        total += gap * gap;
    }}
    return sqrt{f}(total);
}}""",
    "trees": """\
static void {name}(const {0} *asked, const {1} *thresholds, {real} unit,
    const {2} *leaves, long n_trees, int depth, const {real} *x, {real} *sums, long n_sums)
{{
    for (long j = 0; j < n_sums; j++) sums[j] = 0;
    for (long tree = 0; tree < n_trees; tree++) {{
        long leaf = tree << depth;
        for (int bit = 0; bit < depth; bit++)
            leaf |= (long)(x[*asked++] > *thresholds++ * unit) << bit;
        for (long j = 0; j < n_sums; j++) sums[j] += leaves[leaf * n_sums + j];
    }}
}}""",
    "square": "static {real} {name}({real} x) {{ return x * x; }}",
    "sum": """\
static {real} {name}(const {real} *x, long n)
{{
    {real} total = 0;
    for (long j = 0; j < n; j++) total += x[j];
    return total;
}}""",
    "argmax": """\
static int {name}(const {real} *x, int n)
{{
    int best = 0;
    for (int j = 1; j < n; j++) best = x[j] > x[best] ? j : best;
    return best;
}}""",
    "find": """\
static long {name}(const char *text, const char *const *sorted, long n)
{{
    for (long low = 0, high = n; low < high;) {{
        long middle = (low + high) / 2;
        const char *a = text ? text : "", *b = sorted[middle];
        while (*a && *a == *b) a++, b++;
        if (*a == *b) return middle;
        if ((unsigned char)*a < (unsigned char)*b) high = middle; else low = middle + 1;
    }}
    return n;
}}""",
}


def identifier(text: str) -> str:
    """Return a C name that is as much like ``text`` as can be."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    name = "_".join(re.findall("[a-z0-9]+", plain.lower()))
    return name if name[:1].isalpha() else f"model_{name}".rstrip("_")


def string(text: str) -> str:
    """Return a literal of ``text`` in UTF-8, written in ASCII."""
    if "\0" in text:
        raise ValueError(f"C cannot hold the NUL character in {text!r}. Remove it, and fit again.")
    # "?" could begin a trigraph. An octal escape, unlike a hexadecimal one, ends after 3 digits.
    escaped = re.sub(rb'["\\?]', rb"\\\g<0>", text.encode())
    return '"' + "".join(chr(b) if 32 <= b < 127 else f"\\{b:03o}" for b in escaped) + '"'


def number_array(name: str, values: Values) -> str:
    suffix = "f" if values.dtype == np.float32 else ""
    items = " ".join(f"{value!s}{suffix}," for value in values.flat)
    lines = re.findall(r"\S.{0,94},(?= |$)", items)
    return _array(f"static const {TYPES[values.dtype.name]} {name}[{values.size}]", lines)


def string_array(declaration: str, texts: Iterable[str]) -> str:
    return _array(declaration, [f"{string(text)}," for text in texts])


def _array(declaration: str, lines: list[str]) -> str:
    return f"{declaration} = {{\n" + textwrap.indent("\n".join(lines), "    ") + "\n};"
