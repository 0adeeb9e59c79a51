"""Checking where the outputs go, before any work is done."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

from ulmus._files import check_writable, is_same_file, keep_as_private_as

# A model under such a name would most likely replace one of the user's files by mistake.
_NOT_MODELS = {".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods", ".parquet", ".arff", ".npy"}
_NOT_MODELS |= {".json", ".jsonl", ".gz", ".html", ".onnx", ".c"}


def to_file(output: Path | None) -> Path | None:
    """None, for standard output, if the user gave "-"."""
    return None if output is None or str(output) == "-" else output


def check_outputs(
    inputs: Sequence[str | Path | None],
    *,
    table: Path | None = None,
    model: Path | None = None,
    report: Path | None = None,
    exported: Path | None = None,
    found: Path | None = None,
    force: bool | None = None,
) -> None:
    """Refuse outputs that cannot be written, or would overwrite each other or an input.

    ``force`` lets the table replace the first input. It is None for a command without that flag.
    All that the command then writes is no more open than the inputs.
    """
    keep_as_private_as(inputs)
    written = [path for path in (table, model, report, exported, found) if path is not None]
    for path in written:
        if str(path) == "-":
            raise ValueError("only a table can go to standard output. Give the name of a file.")
        check_writable(path)
        for place, source in enumerate(inputs):
            is_read = source is not None and str(source) != "-" and is_same_file(path, Path(source))
            may_force = force is not None and path is table and place == 0
            if is_read and not (may_force and force):
                cure = ", or use --force" * may_force
                raise ValueError(f'"{path}" is also an input. Choose another name{cure}.')
    for one, other in combinations(written, 2):
        if one.resolve() == other.resolve():
            raise ValueError(f'two outputs would both be written to "{one}". Rename one.')
    if model is not None and model.suffix.lower() in _NOT_MODELS:
        name = model.with_suffix(".ulmus")
        raise ValueError(f'a model cannot be saved as {model.suffix}. Name it "{name}".')
    if report is not None and report.suffix.lower() not in ("", ".html", ".htm"):
        raise ValueError(f'the report is a web page. Name it "{report.with_suffix(".html")}".')
