"""A text model in ONNX form, run without torch."""

import json
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from tokenizers import Tokenizer

from ulmus._data.encoders.token_scales import with_token_scales
from ulmus._types import Floats

_MOST_TOKENS = 256
_BATCH_TOKENS = 256  # so that a batch's activations stay in a core's own cache


class OnnxText:
    """Averages the tokens' vectors. Batches hold texts of one length, so nothing is padded."""

    def __init__(self, folder: Path, weights: str, prompt: str) -> None:
        self._prompt = prompt
        settings = json.loads((folder / "tokenizer.json").read_bytes())
        tokenizer = Tokenizer.from_str(json.dumps(settings | {"padding": None, "truncation": None}))
        # From version 1 on, tokenizers encodes only with a compiled copy.
        self._tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a batch for each core is quicker than a shared one
        options.log_severity_level = 3
        model = onnx.load(folder / weights, load_external_data=False)
        self._apart = _weights_apart(model, (folder / weights).parent)  # the session uses them
        if self._apart:
            options.add_external_initializers(list(self._apart), list(self._apart.values()))
        self._session = onnxruntime.InferenceSession(
            with_token_scales(model), options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [entry.name for entry in self._session.get_inputs()]

    def count_tokens(self, text: str) -> int:
        return len(self._tokenizer.encode(text).ids)

    def __call__(self, texts: list[str], n_threads: int) -> Floats:
        tokens = [list(self._tokenizer.encode(self._prompt + text).ids) for text in texts]
        by_length = defaultdict(list)
        for row, ids in enumerate(tokens):
            del ids[_MOST_TOKENS - 1 : -1]  # the last token marks the end
            by_length[len(ids)].append(row)
        batches = [
            rows[start : start + size]
            for length, rows in sorted(by_length.items(), reverse=True)
            for size in [max(1, _BATCH_TOKENS // max(1, length))]
            for start in range(0, len(rows), size)
        ]
        with ThreadPoolExecutor(n_threads) as threads:
            done = list(threads.map(lambda rows: self._run([tokens[i] for i in rows]), batches))
        return np.concatenate(done)[np.argsort(np.concatenate(batches))]

    def _run(self, tokens: list[list[int]]) -> Floats:
        ids = np.array(tokens, np.int64)
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        return self._session.run(None, {name: known[name] for name in self._inputs})[0].mean(axis=1)


def _weights_apart(model: Any, folder: Path) -> dict[str, Any]:
    """Return the weights that lie in files beside the graph.

    onnx would not follow the links of the hub's cache, nor fit over 2 GB of them into a graph.
    """
    weights = {}
    for tensor in model.graph.initializer:
        if place := {entry.key: entry.value for entry in tensor.external_data}:
            dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.data_type)
            path, offset = folder / Path(place["location"]).name, int(place.get("offset", 0))
            array = np.memmap(path, dtype, "r", offset, tuple(tensor.dims))
            weights[tensor.name] = onnxruntime.OrtValue.ortvalue_from_numpy(array)
    return weights
