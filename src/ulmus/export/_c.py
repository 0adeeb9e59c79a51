"""A model as one C99 file: its source, behind a signature and a comment on how to call it."""

import json
from collections.abc import Sequence

import numpy as np

from ulmus._model.formulas.c_source import Array, Source
from ulmus._model.formulas.c_text import string_array
from ulmus._model.formulas.language import Step
from ulmus._model.formulas.network import Model
from ulmus._version import __version__

_FILE = """\
/* {estimator} with {n_nodes:,} nodes, exported by Ulmus {version}. Compile it as C99 with -lm.
 *
 *     {signature};
 *
{usage}
 *
 * It allocates nothing, keeps no state, and takes about {stack:,} bytes of stack.
 */
#include <math.h>

#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#error "Gaps are NaN, which -ffast-math cannot see. Add -fno-finite-math-only."
#endif

{definitions}

{signature};

{signature}
{{
{body}
}}
"""


def render_c(
    estimator: str, model: Model, source: Source, ends: Sequence[Step]
) -> tuple[bytes, int, int]:
    """Return the file's contents, the bytes of its numbers, and those of all of its data."""
    prefix, real, classes = source.prefix, source.real, model.class_names
    parameters, usage = _inputs(model, source)
    for step in (model.result, *ends):
        source.fill(step)
        parameters.append(f"{real} {step.name}[{step.width}]")
    usage.append(f"{', '.join(s.name for s in (model.result, *ends))}: filled in by the call.")
    for k, (tag, cut) in enumerate(model.cuts.items()):
        name = json.dumps(tag).replace("/", r"\u002f")  # which cannot end the comment
        usage.append(f"The row has the tag {name} if probabilities[{k}] > {cut:.6g}.")
    if classes:
        usage.append(f"It returns the most probable class, as a position in {prefix}_classes.")
        source.statements.append(f"return {source.call('argmax', 'probabilities', len(classes))};")

    kept, optional = _lists(model, source)
    definitions = list(map(_public, kept))
    if optional:
        usage.append(f"Define ULMUS_NAMES to compile {', '.join(own.name for own in optional)}.")
        definitions.append("\n".join(["#ifdef ULMUS_NAMES", *map(_public, optional), "#endif"]))
    definitions += [*(array.definition() for array in source.arrays), *source.helpers.values()]
    text = _FILE.format(
        estimator=estimator,
        n_nodes=model.n_nodes,
        version=__version__,
        signature=f"{'int' if classes else 'void'} {prefix}_predict({', '.join(parameters)})",
        usage="\n".join(f" * {line}" for line in usage),
        stack=source.stack_bytes,
        definitions="\n\n".join(definitions),
        body="\n".join(f"    {line}".rstrip() for line in source.statements).lstrip("\n"),
    )
    weight_bytes = sum(a.items.nbytes for a in source.arrays if isinstance(a.items, np.ndarray))
    return text.encode(), weight_bytes, sum(array.n_bytes for array in source.arrays + kept)


def _inputs(model: Model, source: Source) -> tuple[list[str], list[str]]:
    """Return the parameters, and a line on each."""
    prefix, parameters, usage = source.prefix, [], []
    level = "char *const", 'with "" for a gap'
    if source.takes_codes:
        level = "int", f"column J as a position in {prefix}_levels_J, or -1"
    for name, columns, (kind, how) in (
        ("numbers", model.inputs.numbers, (source.real, "with NAN for a gap")),
        ("categories", model.inputs.categories, level),
    ):
        if columns:
            parameters.append(f"const {kind} {name}[{len(columns)}]")
            usage.append(f"{name}: the columns named in {prefix}_{name}, {how}.")
    return parameters, usage


def _lists(model: Model, source: Source) -> tuple[list[Array], list[Array]]:
    """Return the lists of names that are always compiled, and those that a device can spare."""
    inputs = model.inputs
    lists = {"numbers": inputs.numbers, "categories": inputs.categories}
    spared = set(lists) if source.real == "float" else set()
    lists["classes"] = model.class_names
    if source.takes_codes:
        for place, codes in enumerate(inputs.codes.values()):
            first_spellings = {code: text for text, code in reversed(codes.items())}
            lists[f"levels_{place}"] = tuple(text for _, text in sorted(first_spellings.items()))
        spared = set(lists)
    arrays = [Array(stem, f"{source.prefix}_{stem}", own) for stem, own in lists.items() if own]
    return [a for a in arrays if a.stem not in spared], [a for a in arrays if a.stem in spared]


def _public(texts: Array) -> str:
    return string_array(f"const char *const {texts.name}[{len(texts.items)}]", texts.items)
