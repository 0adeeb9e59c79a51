"""Arguments and groups of options that several commands share."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Group, Parameter, Token, validators


def _not_an_option(_: object, path: object) -> None:
    """Paths may start with a hyphen, for "-". That must not hide a mistyped option."""
    if str(path).startswith("-") and str(path) != "-":
        raise ValueError(f"Expected a file, not {path}. See --help for the options.")


def _is_a_count_of_cores(_: object, count: int | None) -> None:
    if count == 0:
        raise ValueError("Give 1 or more, or leave it out to use all cores.")


def _share(_: type, tokens: Sequence[Token]) -> float:
    with suppress(ValueError):
        if 0 < (share := float(tokens[0].value)) < 1:
            return share
    raise ValueError("give a share between 0 and 1, such as 0.05 for 5%.")


Share = Annotated[float | None, Parameter(converter=_share)]
TablePath = Annotated[
    str,
    Parameter(
        help="The table: CSV, text, a workbook, Parquet, JSON, RIS, SPSS, Stata, ARFF, LIBSVM "
        "or .npy; a folder of pictures or texts; - for stdin.",
        allow_leading_hyphen=True,
        validator=_not_an_option,
    ),
]
NamedTable = Annotated[TablePath, Parameter(help="The table, or a folder of pictures or texts.")]
ModelPath = Annotated[Path, Parameter(help="A model file, as fit or label --model writes it.")]
TargetName = Annotated[
    str | None,
    Parameter(
        alias="-t",
        help="The column to predict: its name, its position from 1, or last. For tags with a 0/1 "
        "column each: a,b,c or a..c.",
    ),
]
TableOutput = Annotated[
    Path | None,
    Parameter(
        alias="-o",
        allow_leading_hyphen=True,
        validator=_not_an_option,
        help="The file to write, in the format of its extension. Default: stdout.",
    ),
]
Report = Annotated[Path | None, Parameter(help="Write an HTML report to this file.")]
Force = Annotated[bool, Parameter(help="Let -o overwrite the table that is read.")]
Json = Annotated[bool, Parameter(help="Print JSON.")]
Sparse = Annotated[bool, Parameter(help="Prune the model to few nodes (L1-L2-ELM).")]
MaxNodes = Annotated[
    int | None,
    Parameter(
        help="Prune it to at most this many nodes. Implies --sparse.",
        validator=validators.Number(gte=1),
    ),
]
MaxBytes = Annotated[
    int | None,
    Parameter(
        help="Make its C export, in single precision, take at most so many bytes of data.",
        validator=validators.Number(gte=1),
    ),
]
Seed = Annotated[
    int,
    Parameter(
        help="Seeds all random draws. Default: 0.", validator=validators.Number(gte=0, lt=2**32)
    ),
]
MinConfidence = Annotated[
    float | None,
    Parameter(
        help="Leave rows blank whose confidence is lower, from 0 to 1.",
        validator=validators.Number(gte=0, lte=1),
    ),
]
Probabilities = Annotated[
    bool, Parameter(help="Add a column for each class, with its probability.")
]
Answers = Annotated[
    tuple[Path, ...],
    Parameter(help="A filled-in sheet from suggest, or the store of annotate. Can be repeated."),
]
Person = Annotated[
    str | None,
    Parameter(help="Who answers. People get different rows, but for one in five that all answer."),
]
Words = Annotated[tuple[str, ...], Parameter(allow_leading_hyphen=True)]


@Parameter(name="*", group=Group("Reading (guessed unless given)", sort_key=3))
@dataclass(frozen=True, kw_only=True)
class Reading:
    """How the file is read.

    Parameters
    ----------
    sheet
        A workbook's sheet, or a JSON file's list of rows, by name or position.
    separator
        One character, tab or space.
    encoding
        Such as utf-8, cp1251 or shift-jis.
    header
        The row that holds the column names, from 1.
    header_rows
        How many rows the names take, as in a survey's export.
    no_header
        No row holds names.
    all_rows
        Set no row aside as a total, a remark or blank.
    decimal
        The decimal mark.
    dates
        How to read 01/02/2024.
    missing
        A further word or number that means a gap. Can be repeated.
    exact_case
        Tell apart labels and categories that differ only in case.
    labels
        For .npy features: a .npy or text file with a label for each row.
    """

    sheet: str | None = None
    separator: str | None = None
    encoding: str | None = None
    header: Annotated[int | None, Parameter(validator=validators.Number(gte=1))] = None
    header_rows: Annotated[int | None, Parameter(validator=validators.Number(gte=1))] = None
    no_header: bool = False
    all_rows: bool = False
    decimal: Literal["point", "comma"] | None = None
    dates: Literal["day-first", "month-first"] | None = None
    missing: Words = ()
    exact_case: bool = False
    labels: str | None = None


@Parameter(name="*", group=Group("Columns", sort_key=2))
@dataclass(frozen=True, kw_only=True)
class Columns:
    """What the columns mean.

    Parameters
    ----------
    task
        Whether the target holds a class, any number of tags, or an amount. Default: guessed.
    unlabeled
        What marks an unlabeled row besides a blank, such as -1. Can be repeated.
    drop
        Columns to leave out. Repeat it, or separate them with commas.
    keep
        Columns to use although they look like identifiers, an index or remarks.
    categorical
        Columns to read as categories, such as postal codes.
    numeric
        Columns to read as numbers, although they have leading zeros.
    encoder
        Read texts and pictures through a pretrained model: auto, its hub name or folder, or none.
    """

    task: Literal["classification", "tags", "regression"] | None = None
    unlabeled: Words = ()
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    encoder: str | None = None


@Parameter(name="*", group=Group("Model (chosen from the data unless given)", sort_key=4))
@dataclass(frozen=True, kw_only=True)
class Layer:
    """The hidden layer.

    Parameters
    ----------
    n_nodes
        The number of hidden nodes.
    nodes
        Their kind, such as tanh or laplace. Separate several with commas. For a sparse model,
        rules gives one that can be read.
    """

    n_nodes: int | None = None
    nodes: str | None = None
    seed: Seed = 0


@Parameter(name="*", group=Group("Hardware", sort_key=5))
@dataclass(frozen=True, kw_only=True)
class Hardware:
    """Where the work is done.

    Parameters
    ----------
    n_jobs
        The number of cores. Default: all.
    device
        cpu, or cuda for a GPU.
    """

    n_jobs: Annotated[int | None, Parameter(validator=_is_a_count_of_cores)] = None
    device: str = "cpu"


@Parameter(name="*", group=Group("Finding one class", sort_key=1))
@dataclass(frozen=True, kw_only=True)
class Finding:
    """The goal of finding nearly all rows of a rare class.

    Parameters
    ----------
    find
        The class. Its likeliest rows are read first, until the recall can be promised.
    min_recall
        The share of it to find, with 90% confidence. Default: 0.95.
    """

    find: str | None = None
    min_recall: float | None = None


@Parameter(name="*", group=Group("Starting without labels", sort_key=0))
@dataclass(frozen=True, kw_only=True)
class Start:
    """What there is to go by, besides labels.

    Parameters
    ----------
    classes
        Names between commas, or a file with a name and a description in each row.
    guesses
        A column that a language model or a rule has filled in. Can be repeated.
    earlier
        A table that was labeled before, or its model, to learn from. Can be repeated.
    """

    classes: str | None = None
    guesses: tuple[str, ...] = ()
    earlier: tuple[Path, ...] = ()

    @property
    def files(self) -> list[str | Path | None]:
        """All that may be read, and so must not be written."""
        return [self.classes, *self.earlier]


AS_STORED, FROM_LABELS = Finding(), Start()

Scheduler = Annotated[
    str | None, Parameter(help="The address of a Dask scheduler whose workers can read the file.")
]

GUESSED, ALL_COLUMNS, AUTOMATIC, THIS_MACHINE = Reading(), Columns(), Layer(), Hardware()
