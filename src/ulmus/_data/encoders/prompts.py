"""The words that a text model expects before each text."""

import re
from pathlib import Path

from ulmus._data.encoders.files import CARD, read_settings

_E5_PROMPT = "query: "
_E5_NAME = re.compile(r"(?!.*instruct)(.*[\W_])?e5[\W_]", re.IGNORECASE)


def prompt_of(folder: Path, name: str) -> str:
    """Return the model's default prompt, or else the one that suits classification."""
    settings = read_settings(folder / "config_sentence_transformers.json")
    given = settings.get("prompts")
    prompts = {key.lower(): text for key, text in given.items()} if isinstance(given, dict) else {}
    keys = [str(settings.get("default_prompt_name")).lower(), "classification"]
    # A model whose documents have a prompt too has never seen a text without one.
    if prompts.get("document") or prompts.get("passage"):
        keys.append("query")
    if declared := [prompts[key] for key in keys if isinstance(prompts.get(key), str)]:
        return declared[0]
    # E5 is such a model, and says so only in its card, which a renamed copy keeps.
    card = (folder / CARD).read_bytes() if (folder / CARD).is_file() else b""
    is_e5 = _E5_NAME.match(f"{Path(name).name}-") or (b'"query: ' in card and b'"passage: ' in card)
    return _E5_PROMPT if is_e5 else ""
