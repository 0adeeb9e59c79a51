"""``ulmus export``"""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from ulmus._apps import options as shared
from ulmus._apps.jobs.paths import check_outputs
from ulmus._apps.messages import note
from ulmus._phrases import counted, quoted

_MOST_LISTED = 30


def export(
    model: shared.ModelPath,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o", help="The file to write: FILE.onnx or FILE.c.")],
    precision: Annotated[
        Literal["double", "single"],
        Parameter(help="The arithmetic. Most microcontrollers have single only."),
    ] = "double",
    intervals: Annotated[
        float | None,
        Parameter(help="For C: also give intervals that hold this share of values, such as 0.9."),
    ] = None,
    category_codes: Annotated[
        bool, Parameter(help="For C: take categories as numbers, and compile no strings.")
    ] = False,
) -> None:
    """Write a saved model as an ONNX graph, or as one C file."""
    from ulmus._apps.jobs.new_table import load_predictor
    from ulmus.export import to_c, to_onnx

    check_outputs([model], exported=output)
    suffix = output.suffix.lower()
    if suffix not in (".c", ".onnx"):
        raise ValueError(f'cannot tell the format of "{output}". End its name in .onnx or .c.')
    if suffix == ".onnx" and (intervals is not None or category_codes):
        raise ValueError("--intervals and --category-codes are for C. End the file's name in .c.")
    fitted = load_predictor(model)
    if suffix == ".onnx":
        exported = to_onnx(fitted, output, precision=precision)
    else:
        exported = to_c(
            fitted, output, precision=precision, intervals=intervals, category_codes=category_codes
        )
    nodes, size = counted(exported.n_nodes, "node"), counted(exported.weight_bytes, "byte")
    in_all = f", {exported.data_bytes:,} of data in all" if suffix == ".c" else ""
    note(f'wrote "{output}": {nodes}, {size} of weights{in_all}.')
    if getattr(fitted, "max_bytes", None) and precision == "double":
        note("the model's budget is for single precision: add --precision single.")
    for name, columns in (("numbers", exported.numbers), ("categories", exported.categories)):
        if len(columns) > _MOST_LISTED:
            note(f"its input {name} takes {len(columns):,} columns, which the file lists.")
        elif columns:
            note(f"its input {name} takes {', '.join(map(quoted, columns))}.")
