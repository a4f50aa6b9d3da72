"""A model as an ONNX graph, in float64 and from raw columns."""

import json
import os
from functools import partial, reduce
from importlib.metadata import version
from itertools import count, islice
from typing import Any

import numpy as np

from novikoff.atomic import atomic_write
from novikoff.errors import ModelError, UsageError
from novikoff.features.base import Floats, Recipe, listed
from novikoff.features.curves import Curves
from novikoff.features.numeric import Numbers
from novikoff.features.styles import NUMBER, Style
from novikoff.features.table import TableRecipe
from novikoff.files.cells import MISSING
from novikoff.training import Learner
from novikoff.training.matrix import dense

try:
    from onnx import TensorProto, helper, numpy_helper
except ModuleNotFoundError:
    raise UsageError(
        'Export needs onnx. In a clone of novikoff, run: pip install ".[onnx]"'
    ) from None

_OPSETS = {"": 13, "ai.onnx.ml": 2}
_MOST_NUMBERS = 2**27  # 1 GiB. An ONNX file cannot pass twice that.

_Lookup = dict[str, list[int]]  # the features that each text sets to 1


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
    learner: Learner,
    shift: Floats,
    classes: list[str],
    positive: int,
    cutoff: float,
    temperature: float | None,
) -> None:
    """Of two classes, the `positive` one is predicted where the score is above the cutoff."""
    _check_exportable(recipe, learner)
    graph = _Graph()
    features, kept = _Features(graph, recipe), learner.kept(by_column=learner.is_linear)
    coef, intercept = (part if positive else 0.0 - part for part in (kept.coef, kept.b + shift))
    if learner.is_linear:
        sums = features.products(coef)
    else:
        sums = graph.add("MatMul", _add_kernel(graph, features, learner), coef.T)
    scores = graph.add("Add", sums, intercept, result="scores")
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
        helper.make_tensor_value_info("scores", TensorProto.DOUBLE, ["rows", len(shift)]),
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


def _check_exportable(recipe: Recipe, learner: Learner) -> None:
    if learner.options.keep == "voted":
        raise ModelError("A voted model cannot be exported. Train without --keep voted.")
    if not learner.is_linear and (rows := len(learner.support.ids)) * recipe.width > _MOST_NUMBERS:
        raise ModelError(
            f"This kernel model keeps {rows:,} rows of {recipe.width:,} features, and an ONNX "
            f"file has room for {_MOST_NUMBERS:,} numbers. Train with a smaller --budget, or "
            "without --kernel."
        )
    if not isinstance(recipe, TableRecipe):
        return
    times = [name for name, style in recipe.numbers.styled.items() if style.measure != NUMBER]
    if others := [part.column for part in recipe.words] + times:
        raise ModelError(
            "Only numeric and categorical columns can be exported, not the text, dates or times in "
            f"{listed(others)}. Train with those under --ignore."
        )


def _add_kernel(graph: _Graph, features: "_Features", learner: Learner) -> str:
    """Its value for each row and each support row."""
    kernel, support = learner.kernel, np.array(dense(learner.support.rows), np.float64)
    if kernel.name == "poly":
        base = graph.add("Add", features.products(kernel.gamma * support), float(kernel.coef0))
        return graph.add("Pow", base, float(kernel.degree))
    # Far from the origin, |a|^2 + |b|^2 - 2 a.b would cancel to noise.
    features.recentre(support)
    squares = graph.add("Add", features.squares(), np.einsum("ij,ij->i", support, support))
    nearness = graph.add("Min", graph.add("Sub", features.products(2 * support), squares), 0.0)
    return graph.add("Exp", graph.add("Mul", nearness, float(kernel.gamma)))


class _Features:
    """A recipe's features in a graph. Those of texts are looked up, and never written out."""

    def __init__(self, graph: _Graph, recipe: Recipe) -> None:
        if isinstance(recipe, TableRecipe):
            numbers, curves, categories = recipe.numbers, recipe.curves, recipe.categories
        else:
            centre, scale = map(np.array, recipe.scaling())
            styles, curves, categories = [Style()] * recipe.width, None, []
            numbers = Numbers(recipe.feature_names(), styles, np.zeros(recipe.width), centre, scale)
        upcoming, lookups = count(), dict[str, _Lookup]()
        self._graph = graph
        self._places = list(islice(upcoming, curves.width if curves else len(numbers.columns)))
        for name, style in numbers.styled.items():
            if words := list(islice(upcoming, len(style.words))):
                texts = _usual_spellings(style.words)
                lookups[name] = {t: [words[i]] for t in texts if (i := style.word_number(t)) >= 0}
            self._places += islice(upcoming, len(style.sentinels))
        for part in categories:
            own = list(islice(upcoming, part.width))
            texts = _usual_spellings([*part.spellings, *part.levels, *part.aliases]) | MISSING
            lookups[part.column] = {t: [own[i] for i in part.features_of(t)] for t in texts}
        self._values = _add_numbers(graph, numbers, curves) if numbers.columns else ""
        if lookups:
            graph.input("categories", TensorProto.STRING, list(lookups))
        self._lookups = [_add_lookup(graph, j, one) for j, one in enumerate(lookups.values())]

    def products(self, vectors: Floats) -> str:
        """The dot product of each row's features with each vector."""
        graph, lines = self._graph, vectors.T
        terms = [graph.add("MatMul", self._values, lines[self._places])] if self._values else []
        for place, choices in self._lookups:
            shares = np.array([lines[list(features)].sum(axis=0) for features in choices])
            terms.append(graph.add("Gather", shares, place))
        return self._total(terms)

    def squares(self) -> str:
        """The squared length of each row's features, as a column."""
        graph = self._graph
        terms = [graph.add("ReduceSumSquare", self._values, axes=[1])] if self._values else []
        for place, choices in self._lookups:
            terms.append(graph.add("Gather", np.array([[len(c)] for c in choices], float), place))
        return self._total(terms)

    def recentre(self, vectors: Floats) -> None:
        """Move the features and, in place, the vectors, so that the first is near the origin."""
        if self._values:
            origin = vectors[0, self._places]
            vectors[:, self._places] -= origin
            self._values = self._graph.add("Sub", self._values, origin)

    def _total(self, terms: list[str]) -> str:
        return reduce(partial(self._graph.add, "Add"), terms)


def _add_numbers(graph: _Graph, numbers: Numbers, curves: Curves | None) -> str:
    """The scaled numbers or their ramps, and then an indicator for each sentinel."""
    given = graph.input("numbers", TensorProto.DOUBLE, numbers.columns)
    absent, indicators = graph.add("IsNaN", given), []
    if pairs := [(j, code) for j, style in enumerate(numbers.styles) for code in style.sentinels]:
        columns, codes = map(np.array, zip(*pairs, strict=True))
        found = graph.add("Equal", graph.add("Gather", given, columns, axis=1), codes)
        indicators.append(graph.add("Cast", found, to=TensorProto.DOUBLE))
        owners = columns[:, None] == np.arange(len(numbers.columns))
        counts = graph.add("MatMul", *indicators, owners.astype(float))
        absent = graph.add("Or", absent, graph.add("Greater", counts, 0.0))
    values = graph.add("Where", absent, numbers.fill, given)
    if numbers.limits:
        low, high = np.array([numbers.limits.get(n, (-np.inf, np.inf)) for n in numbers.columns]).T
        values = graph.add("Min", graph.add("Max", values, low), high)
    # Centring first keeps the digits of large values such as timestamps.
    values = graph.add("Div", graph.add("Sub", values, numbers.centre), numbers.scale)
    values = _add_ramps(graph, values, curves) if curves else values
    return graph.add("Concat", values, *indicators, axis=1) if indicators else values


def _add_ramps(graph: _Graph, values: str, curves: Curves) -> str:
    values = graph.add("Gather", values, curves.column, axis=1)
    values = graph.add("Min", graph.add("Max", values, curves.start), curves.stop)
    halves = graph.add("Sub", graph.add("Mul", values, 0.5), curves.start / 2)  # cannot overflow
    ramps = graph.add("Div", halves, curves.stop / 2 - curves.start / 2)
    return graph.add("Sub", ramps, curves.centre)


def _usual_spellings(texts: list[str]) -> set[str]:
    """ONNX cannot fold letter case the same way on every system."""
    cases = (str, str.lower, str.upper, str.title, str.capitalize)
    return {case(text) for text in texts for case in cases}


def _add_lookup(graph: _Graph, column: int, lookup: _Lookup) -> tuple[str, list[tuple[int, ...]]]:
    """Each row's place in a list, and that list: the sets of features that a text can have."""
    texts, choices = sorted(lookup), sorted({(), *map(tuple, lookup.values())})
    places = {features: place for place, features in enumerate(choices)}
    place = graph.add(
        "LabelEncoder",
        graph.add("Gather", "categories", np.int64(column), axis=1),
        domain="ai.onnx.ml",
        keys_strings=texts,
        values_int64s=[places[tuple(lookup[text])] for text in texts],
        default_int64=places[()],
    )
    return place, choices
