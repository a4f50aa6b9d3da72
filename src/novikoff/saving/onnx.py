"""A linear model as an ONNX graph, in float64 and from raw columns."""

import json
import os
from collections.abc import Iterator
from importlib.metadata import version
from itertools import islice
from typing import Any

import numpy as np

from novikoff.atomic import atomic_write
from novikoff.errors import ModelError, UsageError
from novikoff.features.base import Floats, Recipe, listed
from novikoff.features.numeric import Numbers
from novikoff.features.styles import NUMBER, Style
from novikoff.features.table import TableRecipe
from novikoff.files.cells import MISSING

try:
    from onnx import TensorProto, helper, numpy_helper
except ModuleNotFoundError:
    raise UsageError(
        'Export needs onnx. In a clone of novikoff, run: pip install ".[onnx]"'
    ) from None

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


def export(
    path: str | os.PathLike[str],
    recipe: Recipe,
    planes: tuple[Floats, Floats],
    classes: list[str],
    positive: int,
    cutoff: float,
    temperature: float | None,
) -> None:
    """Of two classes, the `positive` one is predicted where the score is above the cutoff."""
    _check_exportable(recipe)
    graph = _Graph()
    scores = _add_scores(graph, recipe, *planes)
    if len(classes) == 2:
        score = graph.add("Squeeze", scores, np.array([1], np.int64))
        number = graph.add("Cast", graph.add("Greater", score, cutoff), to=TensorProto.INT64)
        names, logits = (
            classes[:: 1 if positive else -1],
            graph.add("Mul", scores, np.eye(2)[positive]),
        )
    else:
        number, names, logits = graph.add("ArgMax", scores, axis=1, keepdims=0), classes, scores
    graph.add("Gather", np.array(names, object), number, result="label")

    outputs = [
        helper.make_tensor_value_info("label", TensorProto.STRING, ["rows"]),
        helper.make_tensor_value_info("scores", TensorProto.DOUBLE, ["rows", len(planes[1])]),
    ]
    if temperature is not None:
        graph.add("Softmax", graph.add("Div", logits, temperature), result="probabilities")
        shape: list[Any] = ["rows", len(classes)]
        outputs.append(helper.make_tensor_value_info("probabilities", TensorProto.DOUBLE, shape))
    exported = helper.make_model_gen_version(
        helper.make_graph(graph.nodes, "perceptron", graph.inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid(*opset) for opset in _OPSETS.items()],
        producer_name="novikoff",
        producer_version=version("novikoff"),
    )
    described = {**graph.columns, "classes": classes}
    helper.set_model_props(exported, {key: json.dumps(value) for key, value in described.items()})
    with atomic_write(path) as file:
        file.write(exported.SerializeToString())


def _check_exportable(recipe: Recipe) -> None:
    if not isinstance(recipe, TableRecipe):
        return
    times = [name for name, style in recipe.numbers.styled.items() if style.measure != NUMBER]
    if others := [part.column for part in recipe.words] + times:
        raise ModelError(
            "Only numeric and categorical columns can be exported, not the text, dates or times in "
            f"{listed(others)}. Train with those under --ignore."
        )


def _add_scores(graph: _Graph, recipe: Recipe, coef: Floats, intercept: Floats) -> str:
    if isinstance(recipe, TableRecipe):
        numbers, categories = recipe.numbers, recipe.categories
    else:
        centre, scale = map(np.array, recipe.scaling())
        styles, categories = [Style()] * recipe.width, []
        numbers = Numbers(recipe.feature_names(), styles, np.zeros(recipe.width), centre, scale)
    weights = iter(coef.T)  # a line for each feature, taken in their order
    terms, lookups = _add_numbers(graph, numbers, weights) if numbers.columns else ([], {})
    for part in categories:
        lines = np.array(list(islice(weights, part.width)))
        texts = _usual_spellings([*part.spellings, *part.levels, *part.aliases]) | MISSING
        lookups[part.column] = {text: lines[part.features_of(text)].sum(axis=0) for text in texts}
    if lookups:
        graph.input("categories", TensorProto.STRING, list(lookups))
    terms += [_add_lookup(graph, j, shares) for j, shares in enumerate(lookups.values())]
    total = terms[0]
    for term in terms[1:]:
        total = graph.add("Add", total, term)
    return graph.add("Add", total, intercept, result="scores")


def _add_numbers(
    graph: _Graph, numbers: Numbers, weights: Iterator[Floats]
) -> tuple[list[str], dict[str, dict[str, Floats]]]:
    """The terms of the score, and what each word among numbers adds to it."""
    given = graph.input("numbers", TensorProto.DOUBLE, numbers.columns)
    slopes = np.array(list(islice(weights, len(numbers.columns))))
    absent, terms, lookups = graph.add("IsNaN", given), [], {}
    for j, (name, style) in enumerate(numbers.styled.items()):
        if lines := list(islice(weights, len(style.words))):
            texts = _usual_spellings(style.words)
            lookups[name] = {t: lines[i] for t in texts if (i := style.word_number(t)) >= 0}
        for sentinel in style.sentinels:
            is_here = np.arange(len(numbers.columns)) == j
            found = graph.add("And", graph.add("Equal", given, sentinel), is_here)
            absent = graph.add("Or", absent, found)
            found = graph.add("Cast", found, to=TensorProto.DOUBLE)
            terms.append(graph.add("MatMul", found, np.outer(is_here, next(weights))))
    values = graph.add("Where", absent, numbers.fill, given)
    if numbers.limits:
        low, high = np.array([numbers.limits.get(n, (-np.inf, np.inf)) for n in numbers.columns]).T
        values = graph.add("Min", graph.add("Max", values, low), high)
    # Centring first keeps the digits of large values such as timestamps.
    values = graph.add("Div", graph.add("Sub", values, numbers.centre), numbers.scale)
    return [graph.add("MatMul", values, slopes), *terms], lookups


def _usual_spellings(texts: list[str]) -> set[str]:
    """ONNX cannot fold letter case the same way on every system."""
    cases = (str, str.lower, str.upper, str.title, str.capitalize)
    return {case(text) for text in texts for case in cases}


def _add_lookup(graph: _Graph, column: int, shares: dict[str, Floats]) -> str:
    texts = sorted(shares)
    lines, places = np.unique([shares[text] for text in texts], axis=0, return_inverse=True)
    place = graph.add(
        "LabelEncoder",
        graph.add("Gather", "categories", np.int64(column), axis=1),
        domain="ai.onnx.ml",
        keys_strings=texts,
        values_int64s=places.ravel().tolist(),
        default_int64=-1,
    )
    # An unseen text is -1, which picks the row of zeros at the end.
    return graph.add("Gather", np.pad(lines, ((0, 1), (0, 0))), place)
