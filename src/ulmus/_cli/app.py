"""The list of commands, and how each kind of failure ends."""

import os
import re
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from cyclopts import App, CycloptsError, Parameter

import ulmus
from ulmus._cli.demo import demo
from ulmus._cli.evaluate import evaluate
from ulmus._cli.export import export
from ulmus._cli.fit import fit
from ulmus._cli.inspect import inspect
from ulmus._cli.label import label
from ulmus._cli.messages import tell, warn
from ulmus._cli.predict import predict
from ulmus._cli.suggest import suggest
from ulmus._progress import showing

COMMANDS: list[Callable[..., None]] = [
    demo,
    label,
    suggest,
    fit,
    predict,
    evaluate,
    inspect,
    export,
]
_MISTAKE, _INTERRUPTED, _PIPE_CLOSED, _TERMINATED = 2, 130, 141, 143


def _app() -> App:
    app = App(
        name="ulmus",
        help="Accurate models of a table in seconds, even from a handful of labels.",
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
    try:
        with warnings.catch_warnings(), _cleaning_up_when_terminated(), showing("auto"):
            warnings.showwarning = lambda message, *_, **__: warn(str(message))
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


def _sentence(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        own = error.filename is None or ".ulmus-" in str(error.filename)
        where = "cannot write the output" if own else f'cannot open "{error.filename}"'
        return f"{where}: {error.strerror.lower()}."
    if isinstance(error, MemoryError) and not str(error):
        return "out of memory. Use fewer nodes (--n-nodes) or columns (--drop)."
    # The library's messages name parameters, which here are flags.
    return re.sub(r'(?<![\w"])(n_nodes|max_nodes|n_jobs)\b(?!")', _flag, str(error))


def _flag(parameter: re.Match[str]) -> str:
    return "--" + parameter[0].replace("_", "-")


@contextmanager
def _cleaning_up_when_terminated() -> Iterator[None]:
    """Turn SIGTERM into an exception, so that drafts and temporary copies are removed."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, lambda *_: sys.exit(_TERMINATED))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
