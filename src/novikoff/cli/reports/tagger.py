"""What the commands say about a tagger."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from novikoff.cli.console import say, say_fields, say_json, say_table
from novikoff.features.base import counted
from novikoff.tagging.documents import Gold
from novikoff.tagging.evaluation import Matches, TagEvaluation
from novikoff.tagging.tagger import Tagger

_MOST_LABELS_NAMED = 20
_RATIOS = ("precision", "recall", "f1")


def show_training(
    tagger: Tagger,
    given: Gold,
    tested: TagEvaluation | None,
    output: Path | None,
    as_json: bool,
) -> None:
    sentences = [sentence for sentence in given.sentences if sentence]
    tokens = sum(len("".join(s)) if tagger.segment else len(s) for s in sentences)
    if as_json:
        scores = (
            {f"test_{name}": value for name, value in _totals(tested).items()} if tested else {}
        )
        say_json({"sentences": len(sentences), "tokens": tokens, **_summary(tagger), **scores})
        return
    size = f"{tokens:,} {_unit(tagger.segment)} in {counted(len(sentences), 'sentence')}"
    say_fields([("Data", f"{size}; learning {given.label_name}"), *_fields(tagger)])
    say_fields(_scores("Test", tested, tagger.segment) if tested else [])
    say_fields([("Saved", str(output))] if output else [])


def show_evaluation(result: TagEvaluation, segment: bool, as_json: bool) -> None:
    if as_json:
        groups = {"labels": result.labels, **({"types": result.types} if result.spans else {})}
        details = {
            key: {name: {**_ratios(found), "support": found.true} for name, found in group.items()}
            for key, group in groups.items()
        }
        say_json({**_totals(result), **details})
        return
    say_fields(_scores("Accuracy", result, segment))
    if rows := {name: found for name, found in (result.types or result.labels).items() if name}:
        say()
        say_table(
            [(*(("type", "spans") if result.types else ("label", "tokens")), *_RATIOS[:2], "F1")]
            + [
                (name, f"{m.true:,}", *map(_percent, _ratios(m).values()))
                for name, m in rows.items()
            ]
        )


def show_weights(tagger: Tagger, top: int, as_json: bool) -> None:
    """The JSON has every weight; the tables have the `top` that speak most for a label."""
    if as_json:
        features, transitions = tagger.state_features_, tagger.transition_features_
        say_json(
            {**_summary(tagger), "weights": _nested(features), "transitions": _nested(transitions)}
        )
        return
    learned, labels = tagger.learned, tagger.classes_
    say_fields(_fields(tagger))
    tables: list[tuple[tuple[str, str], np.ndarray, Callable[[int], str]]] = [
        (("feature", "label"), learned.weights, learned.lexicon.name),
        (("label", "next label"), learned.transitions, labels.__getitem__),
    ]
    for titles, weights, name in tables:
        i, j = np.nonzero(weights > 0)
        best = np.argsort(-weights[i, j], kind="stable")[:top]
        rows = [(name(i[k]), labels[j[k]], f"{weights[i[k], j[k]]:.1f}") for k in best]
        say()
        say_table([(*titles, "weight"), *rows], left=2)


def _summary(tagger: Tagger) -> dict[str, Any]:
    learned = tagger.learned
    return {
        "classes": tagger.classes_,
        "scheme": learned.tagset.scheme,
        "features": len(learned.lexicon),
        "passes": learned.history.passes,
        "updates": learned.history.updates,
    }


def _fields(tagger: Tagger) -> list[tuple[str, str]]:
    names, scheme, features, passes, updates = _summary(tagger).values()
    listed = ", ".join(names[:_MOST_LABELS_NAMED]) + ", ..." * (len(names) > _MOST_LABELS_NAMED)
    return [
        ("Labels", listed + (f" (spans, as in {scheme})" if scheme else "")),
        ("Features", f"{features:,}"),
        ("Training", f"{counted(updates, 'update')} in {counted(passes, 'pass')}"),
    ]


def _totals(result: TagEvaluation) -> dict[str, Any]:
    spans = _ratios(result.spans) if result.spans else {}
    return {"tokens": result.tokens, "accuracy": result.accuracy, **spans}


def _scores(title: str, result: TagEvaluation, segment: bool) -> list[tuple[str, str]]:
    counts = f"{round(result.accuracy * result.tokens):,} of {result.tokens:,} {_unit(segment)}"
    fields = [(title, f"{_percent(result.accuracy)} ({counts})")]
    if spans := result.spans:
        precision, recall, f1 = map(_percent, _ratios(spans).values())
        text = (
            f"F1 {f1}, precision {precision}, recall {recall} ({spans.right:,} of {spans.true:,})"
        )
        fields.append(("Words" if segment else "Spans", text))
    return fields


def _ratios(found: Matches) -> dict[str, float]:
    return {name: getattr(found, name) for name in _RATIOS}


def _nested(weights: dict[tuple[str, str], float]) -> dict[str, dict[str, float]]:
    nested: dict[str, dict[str, float]] = {}
    for (row, label), weight in weights.items():
        nested.setdefault(row, {})[label] = weight
    return nested


def _percent(ratio: float) -> str:
    return f"{ratio:.2%}"


def _unit(segment: bool) -> str:
    return "characters" if segment else "tokens"
