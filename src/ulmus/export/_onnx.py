"""Formulas → an ONNX graph, in which each vector is a (rows, width) tensor of reals."""

import json
from collections import Counter
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from ulmus._model.formulas.language import (
    Apply,
    Constant,
    Distances,
    Formula,
    LevelCode,
    Lookup,
    NumberInput,
    Product,
    Reduce,
    Step,
    Take,
    Trees,
)
from ulmus._model.formulas.network import Model
from ulmus._model.formulas.storage import Stored, stored
from ulmus._types import Floats, Precision, Values
from ulmus._version import __version__

_IR_VERSION = 8
_OPSETS = {"": 17, "ai.onnx.ml": 2}
_WORTH_A_CAST = 16  # numbers; fewer are stored in the type that they are used in
_OPERATORS = {
    "add": "Add",
    "subtract": "Sub",
    "multiply": "Mul",
    "divide": "Div",
    "negate": "Neg",
    "abs": "Abs",
    "exp": "Exp",
    "log": "Log",
    "max": "Max",
    "min": "Min",
    "sin": "Sin",
    "tanh": "Tanh",
}


class _Graph:
    def __init__(self, precision: Precision) -> None:
        self.precision = precision
        self.real = helper.np_dtype_to_tensor_dtype(np.dtype(precision))
        self.nodes: list[Any] = []
        self.tensors: list[Any] = []
        self.n_bytes = 0
        self._uses: Counter[str] = Counter()
        self._done: dict[Formula, str] = {}

    def _name(self, stem: str) -> str:
        self._uses[stem] += 1
        return f"{stem}_{self._uses[stem]}"

    def node(self, operator: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        output = output or self._name(operator.lower())
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def tensor(self, stem: str, values: Values) -> str:
        self.tensors.append(numpy_helper.from_array(values, self._name(stem)))
        self.n_bytes += len(self.tensors[-1].raw_data)
        return self.tensors[-1].name

    def reals(self, stem: str, values: Floats) -> str:
        is_long = values.size > _WORTH_A_CAST
        items, unit = (
            stored(values, self.precision) if is_long else Stored(values.astype(self.precision))
        )
        name = self.tensor(stem, items)
        name = name if items.dtype == self.precision else self._as_real(name)
        return name if unit == 1 else self.node("Mul", name, self.reals("unit", np.array([unit])))

    def _as_real(self, name: str) -> str:
        return self.node("Cast", name, to=self.real)

    def value(self, formula: Formula) -> str:
        if formula not in self._done:
            self._done[formula] = self._render(formula)
        return self._done[formula]

    def _render(self, formula: Formula) -> str:
        match formula:
            case NumberInput():
                return "numbers"
            case Constant(name, values):
                return self.reals(name, values)
            case Apply(function, arguments):
                return self._apply(function, *map(self.value, arguments))
            case Step(_, (part,)):
                return self.value(part)
            case Step(_, parts):
                return self.node("Concat", *map(self.value, parts), axis=1)
            case Take(source, places):
                return self._columns(self.value(source), places)
            case Product(name, matrix, source):
                return self.node("MatMul", self.value(source), self.reals(name, matrix.T))
            case Distances(centers, source):
                return self._distances(self.value(source), self.reals("centers", centers.T))
            case Lookup(table, source):
                place = self.node("Cast", self.value(source), to=TensorProto.INT64)
                return self.node("GatherND", self.reals("scores", table), place)
            case Trees():
                return self._tree_sums(formula)
            case Reduce("max", source):
                return self.node("ReduceMax", self.value(source), axes=[1])
            case Reduce("sum", source):
                return self.node("ReduceSum", self.value(source), self.integers(1))
            case LevelCode():
                return self._as_real(self._code(formula))
        raise NotImplementedError(formula)

    def _code(self, level: LevelCode) -> str:
        return self.node(
            "LabelEncoder",
            self._columns("categories", np.array([level.place])),
            domain="ai.onnx.ml",
            keys_strings=list(level.codes),
            values_int64s=list(level.codes.values()),
            default_int64=level.unknown,
        )

    def integers(self, *values: int) -> str:
        return self.tensor("index", np.array(values, dtype=np.int64))

    def _columns(self, source: str, places: Values) -> str:
        return self.node("Gather", source, self.integers(*places), axis=1)

    def _apply(self, function: str, *arguments: str) -> str:
        first, *others = arguments
        match function:
            case "square":
                return self.node("Mul", first, first)
            case "greater" | "equal":
                return self._as_real(self.node(function.title(), *arguments))
            case "remainder":
                return self.node("Mod", *arguments, fmod=1)
            case "cos":  # some runtimes have Cos for floats only
                quarter = self.reals("quarter_turn", np.array([np.pi / 2]))
                return self.node("Sin", self.node("Add", first, quarter))
            case "isnan":
                return self._as_real(self.node("IsNaN", first))
            case "where":
                return self.node("Where", self.node("Cast", first, to=TensorProto.BOOL), *others)
            case "asinh":  # runtimes have Asinh for floats only
                one = self.reals("one", np.ones(1))
                root = self.node("Sqrt", self.node("Add", self._apply("square", first), one))
                size = self.node("Log", self.node("Add", self.node("Abs", first), root))
                return self.node("Mul", self.node("Sign", first), size)
        return self.node(_OPERATORS[function], *arguments)

    def _tree_sums(self, trees: Trees) -> str:
        """Find the leaves of all trees at once, a question at a time."""
        n_trees, depth = trees.columns.shape
        places = self.tensor("first_leaves", np.arange(n_trees, dtype=np.int32) << depth)
        for bit in range(depth):
            asked = self.tensor("asked", trees.columns[:, bit].astype(np.int32))
            values = self.node("Gather", self.value(trees.source), asked, axis=1)
            above = self.node("Greater", values, self.reals("thresholds", trees.thresholds[:, bit]))
            choices = (self.tensor("bit", np.array([v], np.int32)) for v in (1 << bit, 0))
            places = self.node("Add", places, self.node("Where", above, *choices))
        leaves = self.reals("leaves", trees.leaves.reshape(-1, trees.width))
        reached = self.node("Gather", leaves, places)
        return self.node("ReduceSum", reached, self.integers(1), keepdims=0)

    def _distances(self, rows: str, centers: str) -> str:
        """Expand the square, so that the work is one matrix product."""
        row_squares = self.node("ReduceSumSquare", rows, axes=[1])
        both = self.node("Add", row_squares, self.node("ReduceSumSquare", centers, axes=[0]))
        twice = self.node("MatMul", self.node("Add", rows, rows), centers)
        squares = self.node("Max", self.node("Sub", both, twice), self.reals("zero", np.zeros(1)))
        return self.node("Sqrt", squares)


def render_onnx(estimator: str, model: Model, precision: Precision) -> tuple[bytes, int]:
    """Return the file's contents, and the bytes that the model's numbers take."""
    graph = _Graph(precision)
    outputs = _outputs(graph, model)
    columns = {"numbers": model.inputs.numbers, "categories": model.inputs.categories}
    types = {"numbers": graph.real, "categories": TensorProto.STRING}
    inputs = [
        helper.make_tensor_value_info(name, types[name], ["rows", len(names)])
        for name, names in columns.items()
        if names
    ]
    domains = sorted({node.domain for node in graph.nodes})
    proto = helper.make_model(
        helper.make_graph(graph.nodes, estimator, inputs, outputs, graph.tensors),
        ir_version=_IR_VERSION,
        opset_imports=[helper.make_opsetid(domain, _OPSETS[domain]) for domain in domains],
        producer_name="ulmus",
        producer_version=__version__,
    )
    notes: dict[str, Any] = dict(columns)
    if model.classes is not None:
        notes["classes"] = model.class_names
    if model.cuts:
        notes |= {"classes": tuple(model.cuts), "cuts": tuple(model.cuts.values())}
    helper.set_model_props(proto, {key: json.dumps(names) for key, names in notes.items()})
    return proto.SerializeToString(), graph.n_bytes


def _outputs(graph: _Graph, model: Model) -> list[Any]:
    name, result = model.result.name, graph.value(model.result)
    if model.is_flat:
        graph.node("Squeeze", result, graph.integers(1), output=name)
    else:
        graph.node("Identity", result, output=name)
    shape = ["rows"] if model.is_flat else ["rows", model.result.width]
    outputs = [helper.make_tensor_value_info(name, graph.real, shape)]
    if model.classes is None:
        return outputs
    is_numeric = model.classes.dtype.kind in "biuf"
    labels = model.classes if is_numeric else np.array(model.class_names, dtype=object)
    best = graph.node("ArgMax", result, axis=1, keepdims=0)
    graph.node("Gather", graph.tensor("classes", labels), best, output="label")
    label_type = helper.np_dtype_to_tensor_dtype(labels.dtype)
    return [helper.make_tensor_value_info("label", label_type, ["rows"]), *outputs]
