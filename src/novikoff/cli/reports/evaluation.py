"""The result of `evaluate`."""

from typing import Any

from novikoff.cli.console import say, say_table
from novikoff.pipeline.evaluation import Evaluation

_WIDEST_CONFUSION = 30  # classes


def as_json(result: Evaluation) -> dict[str, Any]:
    return {
        "rows": result.rows,
        "accuracy": result.accuracy,
        "classes": result.classes,
        **{
            measure: dict(zip(result.classes, getattr(result, measure).tolist(), strict=True))
            for measure in ("precision", "recall", "f1", "support")
        },
        "confusion": result.confusion.tolist(),
        "unknown_label_rows": int(result.unknown.sum()),
    }


def share(accuracy: float, rows: int) -> str:
    """With the counts, since 100.0% may be rounded."""
    return f"{accuracy:.1%} ({round(accuracy * rows):,} of {rows:,})"


def show(result: Evaluation) -> None:
    say(f"Accuracy {share(result.accuracy, result.rows)}")
    say()
    ratios = zip(result.precision, result.recall, result.f1, strict=True)
    say_table(
        [("class", "rows", "precision", "recall", "F1")]
        + [
            (name, f"{rows:,}", *(f"{ratio:.1%}" for ratio in three))
            for name, rows, three in zip(result.classes, result.support, ratios, strict=True)
        ]
    )
    say()
    if len(result.classes) > _WIDEST_CONFUSION:
        say("The confusion table is too wide to show. --json has it.")
        return
    rows = [[name, *counts] for name, counts in zip(result.classes, result.confusion, strict=True)]
    if result.unknown.any():
        rows.append(["(unknown)", *result.unknown])
    say_table([["true \\ predicted", *result.classes], *rows])
