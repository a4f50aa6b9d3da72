"""The result of `evaluate`."""

from typing import Any

from novikoff.cli.console import say, say_table
from novikoff.pipeline.evaluation import WIDEST_CONFUSION, Evaluation


def as_json(result: Evaluation) -> dict[str, Any]:
    return {
        "rows": result.rows,
        **result.measures(),
        "classes": result.classes,
        "positive": result.positive,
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
    summary = result.summary()
    say(summary[0].upper() + summary[1:])
    if result.positive:
        say(f"The positive class is {result.positive}.")
    say()
    say_table(result.class_table())
    say()
    if len(result.classes) > WIDEST_CONFUSION:
        say("The confusion table is too wide to show. --json has it.")
    else:
        say_table(result.confusion_table())
