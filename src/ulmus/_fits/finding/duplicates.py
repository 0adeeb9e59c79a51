"""Records that a search returned twice. In doubt they stay apart: that costs only a reading."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ulmus._data.columns import Table
from ulmus._data.columns.kinds import is_named_as_id, string_kind
from ulmus._data.columns.repeats import row_keys
from ulmus._data.columns.words import find_name
from ulmus._types import Ints

_TELLING_LETTERS = 30  # "Editorial" is the title of many records


def first_duplicate(table: Table) -> Ints:
    """Return for each row the first one that it repeats, or else itself.

    References repeat by their title and abstract, and other rows with a text by all cells but ids.
    Rows without any text never do: two equal measurements are still two.
    """
    names, own = list(table.names or ()), np.arange(table.n_rows)
    strings = [] if table.is_matrix else range(table.n_columns)
    strings = [j for j in strings if table.column(j).holds_strings]
    title, abstract = (find_name(name, names) for name in ("title", "abstract"))
    if title in strings and abstract in strings:
        letters = [_letters(table, j) for j in (title, abstract) if j is not None]
        joined = pc.binary_join_element_wise(*letters, pa.scalar(" ", pa.large_string()))
        keys = joined.dictionary_encode().indices.to_numpy()
        is_telling = pc.utf8_length(joined).to_numpy() > _TELLING_LETTERS
    else:
        texts = [j for j in strings if string_kind(Counter(table.column(j).values)) == "text"]
        if not texts:
            return own
        ids = [j for j, name in enumerate(names) if is_named_as_id(name) and j not in texts]
        keys = row_keys(table, np.delete(np.arange(table.n_columns), ids))
        is_telling = ~np.all([table.column(j).gaps() for j in texts], axis=0)
    _, first, groups = np.unique(keys, return_index=True, return_inverse=True)
    return np.where(is_telling, first[groups], own)


def _letters(table: Table, position: int) -> pa.Array:
    """Databases differ in case, spacing and punctuation."""
    texts = [(text or "").encode(errors="replace") for text in table.column(position).values]
    lower = pc.utf8_lower(pa.array(texts, pa.large_string()))
    return pc.replace_substring_regex(lower, r"[^\pL\pM\pN]+", "")
