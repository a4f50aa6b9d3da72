"""A linear model as an ONNX graph, in float64 and from raw columns."""

import json
import os
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

import numpy as np

from novikoff.atomic import atomic_write
from novikoff.errors import ModelError, UsageError
from novikoff.features.base import Floats, listed
from novikoff.features.categories import Categories
from novikoff.features.table import TableRecipe
from novikoff.files.cells import MISSING

try:
    from onnx import TensorProto, helper, numpy_helper
except ModuleNotFoundError:
    raise UsageError(
        'Export needs onnx. In a clone of novikoff, run: pip install ".[onnx]"'
    ) from None

if TYPE_CHECKING:
    from novikoff.pipeline.model import Model

_OPSETS = {"": 13, "ai.onnx.ml": 2}


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self.inputs: list[Any] = []
        self.columns: dict[str, list[str]] = {}

    def input(self, name: str, kind: int, columns: list[str]) -> str:
        self.inputs.append(helper.make_tensor_value_info(name, kind, ["rows", len(columns)]))
        self.columns[name] = columns
        return name

    def add(self, operator: str, *operands: Any, result: str = "", **attributes: Any) -> str:
        """An operand is the name of an earlier result, or else a constant."""
        names = [item if isinstance(item, str) else self._constant(item) for item in operands]
        result = result or f"step{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [result], **attributes))
        return result

    def _constant(self, value: Any) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name


def export(model: "Model", path: str | os.PathLike[str]) -> None:
    _check_exportable(model)
    graph = _Graph()
    scores = _add_scores(graph, model)
    if len(model.labels) == 2:
        number = graph.add("Greater", graph.add("Squeeze", scores, np.array([1], np.int64)), 0.0)
        number = graph.add("Cast", number, to=TensorProto.INT64)
    else:
        number = graph.add("ArgMax", scores, axis=1, keepdims=0)
    graph.add("Gather", np.array(model.labels.names, object), number, result="label")

    planes = 1 if len(model.labels) == 2 else len(model.labels)
    outputs = [
        helper.make_tensor_value_info("label", TensorProto.STRING, ["rows"]),
        helper.make_tensor_value_info("scores", TensorProto.DOUBLE, ["rows", planes]),
    ]
    exported = helper.make_model_gen_version(
        helper.make_graph(graph.nodes, "perceptron", graph.inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid(*opset) for opset in _OPSETS.items()],
        producer_name="novikoff",
        producer_version=version("novikoff"),
    )
    described = {**graph.columns, "classes": model.labels.names}
    helper.set_model_props(exported, {key: json.dumps(value) for key, value in described.items()})
    with atomic_write(path) as file:
        file.write(exported.SerializeToString())


def _check_exportable(model: "Model") -> None:
    if not model.learner.is_linear:
        raise ModelError(
            "Only a linear model can be exported, not a kernel model or a voted one. "
            "Train without --kernel and --keep voted."
        )
    if not isinstance(model.recipe, TableRecipe):
        return
    if others := [part.column for part in model.recipe.words] + model.recipe.numbers.dates:
        raise ModelError(
            "Only numeric and categorical columns can be exported, not the text or dates in "
            f"{listed(others)}. Train with those under --ignore."
        )


def _add_scores(graph: _Graph, model: "Model") -> str:
    recipe = model.recipe
    coef, intercept = model.learner.hyperplanes()
    centre, scale = recipe.scaling()
    if isinstance(recipe, TableRecipe):
        columns, fill, categories = recipe.numbers.columns, recipe.numbers.fill, recipe.categories
        limits = recipe.numbers.limits
    else:
        columns, fill, categories = recipe.feature_names(), np.zeros(recipe.width), []
        limits = {}
    count = len(columns)
    terms = []
    if columns:
        values = graph.input("numbers", TensorProto.DOUBLE, columns)
        values = graph.add("Where", graph.add("IsNaN", values), fill, values)
        if limits:
            low, high = np.array([limits.get(name, (-np.inf, np.inf)) for name in columns]).T
            values = graph.add("Min", graph.add("Max", values, low), high)
        # Centring first keeps the digits of large values such as timestamps.
        values = graph.add("Div", graph.add("Sub", values, centre[:count]), scale[:count])
        terms.append(graph.add("MatMul", values, coef[:, :count].T))
    if categories:
        graph.input("categories", TensorProto.STRING, [part.column for part in categories])
    for j, part in enumerate(categories):
        terms.append(_add_category(graph, j, part, coef[:, count : count + part.width].T))
        count += part.width
    total = terms[0]
    for term in terms[1:]:
        total = graph.add("Add", total, term)
    return graph.add("Add", total, intercept, result="scores")


def _add_category(graph: _Graph, column: int, part: Categories, weights: Floats) -> str:
    # ONNX cannot fold letter case the same way on every system, so the usual spellings are listed.
    cases = (str, str.lower, str.upper, str.title, str.capitalize)
    texts = sorted(
        {case(text) for text in [*part.spellings, *part.levels] for case in cases} | MISSING
    )
    features = part.features_of(["" if text in MISSING else text for text in texts])
    feature = graph.add(
        "LabelEncoder",
        graph.add("Gather", "categories", np.int64(column), axis=1),
        domain="ai.onnx.ml",
        keys_strings=texts,
        values_int64s=features,
        default_int64=-1,
    )
    # An unseen category is -1, which picks the row of zeros at the end.
    return graph.add("Gather", np.pad(weights, ((0, 1), (0, 0))), feature)
