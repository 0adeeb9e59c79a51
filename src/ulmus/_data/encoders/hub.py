"""Getting a model's files from the Hugging Face hub into the hub's own cache.

The client's calls that list files have no time limit, and fail a cached model on many kinds of
fault. So the cache is read here, and each visit to the hub opens with a request that has a limit.
"""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from json import JSONDecodeError
from pathlib import Path
from typing import Any

from ulmus._data.encoders.extras import EncoderError

PATIENCE_SECONDS = 15.0
GLANCE_SECONDS = 3.0  # where a cached copy will do


class _OtherPage(Exception):
    """What answered is not the hub."""


def snapshot(name: str, revision: str) -> Path:
    """Return the cache's folder for a commit. It may be missing, or hold only some files."""
    return _repository(name) / "snapshots" / revision


def known_revision(name: str) -> str | None:
    """Return the commit that was the newest when the model was last fetched."""
    with suppress(OSError, ValueError):
        return (_repository(name) / "refs" / "main").read_text().strip()
    return None


def remember_revision(name: str, revision: str) -> None:
    with suppress(OSError):  # the cache may be read-only
        (refs := _repository(name) / "refs").mkdir(exist_ok=True)
        (refs / "main").write_text(revision)


def listing(name: str, revision: str | None, *, is_needed: bool = True) -> tuple[str, list[str]]:
    """Return a commit, by default the newest, and the names of its files."""
    from huggingface_hub import HfApi

    seconds = PATIENCE_SECONDS if is_needed else GLANCE_SECONDS
    with _explained(name):
        about = HfApi().model_info(name, revision=revision, timeout=seconds)
        return about.sha, [file.rfilename for file in about.siblings]


def download(name: str, revision: str, files: Sequence[str]) -> Path:
    """Return the folder that holds these files. The hub is asked only for those that it lacks."""
    folder = snapshot(name, revision)
    if missing := [file for file in files if not (folder / file).is_file()]:
        from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

        with _explained(name):
            addresses = (hf_hub_url(name, file, revision=revision) for file in missing)
            found = [get_hf_file_metadata(own, timeout=PATIENCE_SECONDS) for own in addresses]
            if not all(about.commit_hash for about in found):
                raise _OtherPage
            sizes = [about.size or 0 for about in found]
            _announce(name, sum(sizes))
            # The weights come last, so that a model that has them is whole.
            for size, file in sorted(zip(sizes, missing, strict=True)):
                hf_hub_download(name, file, revision=revision, tqdm_class=_bar(size))
    return folder


def _repository(name: str) -> Path:
    from huggingface_hub.constants import HF_HUB_CACHE

    return Path(HF_HUB_CACHE).expanduser() / f"models--{name.replace('/', '--')}"


def _announce(name: str, size: int) -> None:
    from huggingface_hub.constants import ENDPOINT

    amount = f"{size / 1e6:,.0f} MB" if size >= 1e6 else "under 1 MB"
    print(f'note: downloading the encoder "{name}" ({amount}) from {ENDPOINT}.', file=sys.stderr)


def _bar(size: int) -> Any:
    from huggingface_hub.utils import tqdm

    is_shown = size >= 1e6 and sys.stderr is not None and sys.stderr.isatty()

    class Bar(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"disable": not is_shown})

    return Bar


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the hub's client passes on the errors of several libraries
        raise EncoderError(_sentence(name, error)) from error


def _sentence(name: str, error: Exception) -> str:
    from huggingface_hub import errors

    response = getattr(error, "response", getattr(error.__cause__, "response", None))
    status = getattr(response, "status_code", None)
    if isinstance(error, errors.GatedRepoError):
        return (
            f'the encoder "{name}" is gated. Accept its terms on its page at the Hugging Face hub, '
            "and set HF_TOKEN to a token of that account."
        )
    if isinstance(error, errors.HFValidationError) or status in (401, 404):
        return (
            f'the encoder "{name}" is neither a folder nor a model that the Hugging Face hub '
            'serves. Check the name, which looks like "owner/model"; for a private model, set '
            "HF_TOKEN."
        )
    cause = " ".join(str(error).split())[:200].rstrip(".") or type(error).__name__
    cure = "Check the connection to the Hugging Face hub"
    if status == 403:
        cause = "the hub or a proxy forbids it"
        cure = "If the model is gated or private, set HF_TOKEN to a token that may read it"
    elif status == 407 or cause.startswith("407"):  # a refused tunnel leaves no response
        cause, cure = "a proxy asks for a login", "Put the login in HTTPS_PROXY"
    elif isinstance(error, JSONDecodeError | _OtherPage):
        cause, cure = "another page answers in the hub's place", "Log in to the network"
    return (
        f'cannot download the encoder "{name}" ({cause}). {cure}, or download the model elsewhere '
        "and give its folder as the encoder."
    )
