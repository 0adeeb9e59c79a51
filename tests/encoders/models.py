"""Tiny random models in folders, and the real small ones where they can be had."""

import json
import os

import numpy as np
import pytest

from ulmus._data.encoders import EncoderError, default_model, is_installed

TOPICS = {
    "weather": ["rain", "wind", "cloud", "storm", "snow", "frost"],
    "food": ["bread", "soup", "cheese", "apple", "rice", "salt"],
    "travel": ["train", "ticket", "hotel", "flight", "harbor", "road"],
}
FILLERS = ["the", "a", "today", "very", "and", "some", "with", "again"]
VOCABULARY = ["[UNK]", "[PAD]", *FILLERS, *TOPICS, *(w for some in TOPICS.values() for w in some)]


def needs(extra):
    if not is_installed(extra):
        pytest.skip(f'needs the "{extra}" extra')


def real_model(medium):
    try:
        return default_model(medium)
    except EncoderError as error:
        if os.environ.get("ULMUS_TEST_MODELS") == "required":
            raise
        pytest.skip(str(error))


def sentences(n, seed=0):
    """Return texts of three topical words among fillers, and their topics."""
    rng, topics = np.random.default_rng(seed), np.resize(list(TOPICS), n).astype(object)
    words = [
        rng.permutation([*rng.choice(TOPICS[topic], 3), *rng.choice(FILLERS, rng.integers(2, 6))])
        for topic in topics
    ]
    return [" ".join(own) for own in words], topics


def write_tokenizer(folder):
    places = {word: k for k, word in enumerate(VOCABULARY)}
    settings = dict.fromkeys(["truncation", "padding", "normalizer", "post_processor", "decoder"])
    settings |= {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": places, "unk_token": "[UNK]"},
    }
    (folder / "tokenizer.json").write_text(json.dumps(settings))


def onnx_weights(seed=0):
    """Return a table of the words' vectors, close within a topic, and a matrix in 7 bits."""
    rng = np.random.default_rng(seed)
    table = rng.normal(0, 0.4, (len(VOCABULARY), 16))
    for k, (topic, words) in enumerate(TOPICS.items()):
        table[[VOCABULARY.index(word) for word in (topic, *words)], k] += 3
    return table.astype(np.float32), rng.integers(-64, 64, (16, 24), dtype=np.int8)


def write_onnx(folder, seed=0):
    """Write a model that looks each word up and multiplies it, quantized as exporters do."""
    needs("text")
    import onnx.parser
    from onnx.numpy_helper import from_array

    model = onnx.parser.parse_model("""
        <ir_version: 8, opset_import: ["" : 13]>
        tiny (int64[texts, tokens] input_ids) => (float[texts, tokens, 24] states) {
            x = Gather(table, input_ids)
            rounded, scale, zero = DynamicQuantizeLinear(x)
            scales = Mul(scale, matrix_scale)
            whole = MatMulInteger(rounded, matrix, zero, matrix_zero)
            product = Cast<to = 1>(whole)
            states = Mul(product, scales)
        }""")
    table, matrix = onnx_weights(seed)
    arrays = {"table": table, "matrix": matrix, "matrix_zero": np.zeros(24, np.int8)}
    arrays["matrix_scale"] = np.full(24, 0.01, np.float32)
    model.graph.initializer.extend(from_array(array, name) for name, array in arrays.items())
    (folder / "onnx").mkdir(parents=True, exist_ok=True)
    onnx.save(model, folder / "onnx" / "model_quantized.onnx")
    write_tokenizer(folder)
    return folder


_TINY = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}


def write_bert(folder):
    needs("pretrained")
    import torch
    from transformers import BertConfig, BertModel

    torch.manual_seed(0)
    config = BertConfig(vocab_size=len(VOCABULARY), intermediate_size=16, **_TINY)
    BertModel(config).save_pretrained(folder)
    write_tokenizer(folder)
    settings = {"tokenizer_class": "PreTrainedTokenizerFast", "pad_token": "[PAD]"}
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    return folder


def write_vit(folder, kind="vit", **options):
    needs("pretrained")
    import torch
    from transformers import AutoConfig, AutoModel

    torch.manual_seed(0)
    config = AutoConfig.for_model(
        kind, image_size=16, patch_size=8, intermediate_size=16, initializer_range=0.1, **_TINY
    )
    AutoModel.from_config(config, **options).save_pretrained(folder)
    settings = {"image_processor_type": "ViTImageProcessor", "size": {"height": 16, "width": 16}}
    (folder / "preprocessor_config.json").write_text(json.dumps(settings))
    return folder


def write_picture(path, color, seed=0):
    """Write a noisy patch of red, green or blue."""
    needs("pretrained")
    from PIL import Image

    pixels = np.random.default_rng(seed).integers(0, 70, (20, 24, 3), dtype=np.uint8)
    pixels[..., ["red", "green", "blue"].index(color)] += 180
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)
    return path
