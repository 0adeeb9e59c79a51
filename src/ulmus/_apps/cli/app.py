"""The list of commands, and how each kind of failure ends."""

import atexit
import errno
import gc
import os
import re
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from cyclopts import App, CycloptsError, MissingArgumentError, Parameter, UnusedCliTokensError

import ulmus
from ulmus._apps.cli.annotate import annotate
from ulmus._apps.cli.demo import demo
from ulmus._apps.cli.evaluate import evaluate
from ulmus._apps.cli.export import export
from ulmus._apps.cli.fit import fit
from ulmus._apps.cli.inspect import inspect
from ulmus._apps.cli.label import label
from ulmus._apps.cli.predict import predict
from ulmus._apps.cli.shares import shares
from ulmus._apps.cli.suggest import suggest
from ulmus._apps.cli.themes import themes
from ulmus._apps.messages import tell, uncapitalized, warn
from ulmus._files import forgetting_inputs
from ulmus._head_start import start_compiling
from ulmus._phrases import Cures, advising
from ulmus._progress import showing

COMMANDS: list[Callable[..., None]] = [
    demo,
    annotate,
    label,
    suggest,
    themes,
    shares,
    fit,
    predict,
    evaluate,
    inspect,
    export,
]
_GROWING_TREES = {"demo", "annotate", "label", "fit", "evaluate"}
_MISTAKE, _INTERRUPTED, _PIPE_CLOSED = 2, 130, 141
_CURES = Cures(
    suggest="ulmus suggest",
    drop="use --drop",
    find="use --find {}",
    settle="settle it, on a sheet from ulmus suggest --conflicts or in ulmus annotate",
)
_KILLED = 128  # plus the signal's number, as in a shell
_OBJECTS_BETWEEN_COLLECTIONS = 20_000
_WRITE_FAILURES = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)


def _app() -> App:
    app = App(
        name="ulmus",
        help="Accurate models of a table in seconds, even from a handful of labels.\n\n"
        "Start with ulmus demo. For a command's options, run ulmus COMMAND --help.",
        version=ulmus.__version__,
        help_format="plaintext",
        default_parameter=Parameter(negative=(), show_default=False),
        result_action="return_value",
    )
    for order, command in enumerate(COMMANDS):
        app.command(command, sort_key=order)
    return app


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    atexit.register(gc.freeze)  # a last search for cycles among all modules takes a tenth of a run
    if arguments is None and _GROWING_TREES.intersection(sys.argv[1:2]):
        start_compiling()
    try:
        with (
            warnings.catch_warnings(),
            _collecting_seldom(),
            _cleaning_up_when_terminated(),
            showing("auto"),
            advising(_CURES),
            forgetting_inputs(),
        ):
            warnings.showwarning = lambda message, *_, **__: warn(
                _with_flags(uncapitalized(str(message)))
            )
            _app()(arguments, exit_on_error=False, print_error=False)
            sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except SystemExit as stop:  # cyclopts ends Ctrl-C so
        return stop.code if isinstance(stop.code, int) else 1
    except BrokenPipeError:
        # Python flushes standard output once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except (CycloptsError, ValueError, OSError, MemoryError, ImportError) as error:
        tell(f"error: {_sentence(error)}")
        return _MISTAKE
    return 0


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """At Python's own pace, searches for cycles take a quarter of the time that imports do."""
    before = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*before)


def _sentence(error: Exception) -> str:
    if isinstance(error, UnusedCliTokensError) and error.unused_tokens:
        return (
            f'"{error.unused_tokens[0]}" is not expected here. Put an option such as --target '
            "before each value, and quotes around a name with spaces."
        )
    if isinstance(error, MissingArgumentError) and error.argument is not None:
        what = (error.argument.parameter.help or "see --help.").rstrip(".")
        return f"{error.argument.name} needs a value. {what}."
    if isinstance(error, OSError) and error.strerror:
        verb = "write" if error.errno in _WRITE_FAILURES else "open"
        what = (
            "standard output or a temporary file"
            if error.filename is None
            else f'"{error.filename}"'
        )
        return f"cannot {verb} {what}: {error.strerror.lower()}."
    if isinstance(error, MemoryError) and not str(error):
        return "out of memory. Use fewer nodes (--n-nodes) or columns (--drop)."
    return _with_flags(str(error))


def _with_flags(message: str) -> str:
    """The library's messages name parameters, which here are flags."""
    message = re.sub(r"^(device|nodes)(?= must)", r"--\1", message)
    message = re.sub(r'\b(device|nodes)="([\w:]+)"', r"--\1 \2", message)
    return re.sub(r'(?<![\w"/])(n|max)_(nodes|jobs)\b(?!["/]|\.\w)', r"--\1-\2", message)


@contextmanager
def _cleaning_up_when_terminated() -> Iterator[None]:
    """Turn a kill or a hang-up into an exception, so that drafts and copies are removed."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = {
        number: signal.signal(number, lambda number, _: sys.exit(_KILLED + number))
        for name in ("SIGTERM", "SIGHUP", "SIGBREAK")
        # nohup ignores the hang-up on purpose.
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN
    }
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
