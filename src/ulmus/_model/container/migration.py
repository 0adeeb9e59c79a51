"""Bringing a model of an earlier format up to date, so that it predicts as it did.

Format 1 kept column types only for models that the command line fitted, in "notes" beside the
state. Now the encoder holds them. Up to format 2 an estimate had two other forms.
"""

from dataclasses import replace
from typing import Any

from ulmus._data.columns import ColumnType, Encoder, Schema
from ulmus._data.columns.column import QUANTITIES
from ulmus._data.columns.written_numbers import NumberStyle
from ulmus._model.records.network import Fitted


def with_todays_records(node: Any) -> Any:
    """Rewrite the records of earlier formats in a document's JSON."""
    if isinstance(node, list):
        return [with_todays_records(item) for item in node]
    if not isinstance(node, dict):
        return node
    node = {key: with_todays_records(value) for key, value in node.items()}
    match node:
        case {"is": "Numbers" | "WideNumbers", "fields": fields}:
            fields.pop("durations", None)  # the columns' types now tell
        case {"is": "Accuracy"}:
            node["is"] = "Estimate"
        case {"is": "Review", "fields": {"checked": {"is": "tuple", "items": numbers}}}:
            fields = dict(zip(("estimate", "low", "high"), numbers, strict=True))
            node["fields"]["checked"] = {"is": "Estimate", "fields": fields}
    return node


def with_notes(state: Fitted, notes: dict[str, Any]) -> Fitted:
    """Move the command line's notes into the encoder."""
    encoder = state.network.encoder
    encoder = replace(encoder, schema=_schema(notes, encoder))
    return replace(state, network=replace(state.network, encoder=encoder))


def _schema(notes: dict[str, Any], encoder: Encoder) -> Schema:
    encoded = {note.name: note.kind for note in encoder.notes()}

    def column(plain: dict[str, Any]) -> ColumnType:
        kind = plain["kind"]
        if kind in ("text", "category"):  # the encoder had a second look at text
            kind = encoded[plain["name"]] if encoded.get(plain["name"]) in QUANTITIES else "string"
        style = (plain.get("decimal", "."), plain.get("unit", ""), plain.get("unit_first", False))
        return ColumnType(
            plain["name"],
            plain["position"],
            "duration" if plain["kind"] == "time" else kind,  # times were plain seconds
            NumberStyle(*style),
            plain.get("day_first"),
            tuple(plain.get("spellings", ())),
            plain.get("size", 0),
            tuple(notes["missing"]),
        )

    columns = tuple(map(column, notes["columns"]))
    return Schema(columns, column(notes["target"]), notes["width"], notes["has_names"])
