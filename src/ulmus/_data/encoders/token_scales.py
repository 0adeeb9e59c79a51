"""Makes a quantized ONNX graph round each token on its own.

Dynamic quantization takes one scale over a whole batch, so a text's vector would depend on the
texts beside it. With a scale for each token it does not, and it lies closer to float32's as well.
"""

from typing import Any

import numpy as np
from onnx import helper, numpy_helper

_CONSTANTS = {
    "ulmus_one": np.float32(1),
    "ulmus_middle": np.uint8(128),
    "ulmus_step": np.float32(1 / 127),
    "ulmus_tiny": np.float32(1e-30),
    "ulmus_last": np.array([-1]),
}
_AXES_BECAME_AN_INPUT = 18  # the opset
_RUNTIME = "com.microsoft"  # the domain of onnxruntime's own operators


def with_token_scales(model: Any) -> bytes:
    """Return the graph, with ``quantize(x) @ W`` turned into ``quantize(x / s) @ W * s``."""
    graph = model.graph
    opsets = {entry.domain: entry.version for entry in model.opset_import}
    nodes: list[Any] = []

    def add(operator: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        output = output or f"ulmus_{len(nodes)}"
        nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def along_token(operator: str, x: str) -> str:
        if opsets[""] >= _AXES_BECAME_AN_INPUT:
            return add(operator, x, "ulmus_last")
        return add(operator, x, axes=[-1])

    # A product is written DynamicQuantizeLinear, MatMulInteger, Cast, and Mul by the scales.
    token_scales: dict[str, str] = {}
    products: dict[str, Any] = {}
    for node in graph.node:
        if node.op_type == "DynamicQuantizeLinear":
            (x,), (rounded, scale, zero) = node.input, node.output
            low, high = add("Neg", along_token("ReduceMin", x)), along_token("ReduceMax", x)
            token_scales[rounded] = add("Mul", add("Max", low, high, "ulmus_tiny"), "ulmus_step")
            scaled = add("Mul", x, add("Reciprocal", token_scales[rounded]))
            add("QuantizeLinear", scaled, "ulmus_one", "ulmus_middle", output=rounded)
            add("Identity", "ulmus_one", output=scale)
            add("Identity", "ulmus_middle", output=zero)
        elif node.op_type == "MatMulInteger":
            products[node.output[0]] = node
        elif node.op_type == "Cast" and node.input[0] in products:
            products[node.output[0]] = products[node.input[0]]
        elif node.op_type == "Mul" and node.input[0] in products:
            rounded, weights, *zeros = products[node.input[0]].input
            inputs = (rounded, weights, token_scales[rounded], node.input[1], *zeros)
            add("MatMulIntegerToFloat", *inputs, output=node.output[0], domain=_RUNTIME)
        else:
            nodes.append(node)
    if products:
        graph.initializer.extend(
            numpy_helper.from_array(np.asarray(value), name) for name, value in _CONSTANTS.items()
        )
        graph.ClearField("node")
        graph.node.extend(nodes)
        if _RUNTIME not in opsets:
            model.opset_import.append(helper.make_opsetid(_RUNTIME, 1))
    return bytes(model.SerializeToString())
