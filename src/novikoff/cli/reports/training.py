"""The result of `train`."""

from pathlib import Path
from typing import Any

from novikoff.cli.console import note, say, say_fields, say_table
from novikoff.cli.reports import summary, weights
from novikoff.cli.reports.evaluation import share
from novikoff.pipeline.evaluation import Evaluation
from novikoff.pipeline.model import Model

_MOST_WEIGHTS = 200


def as_json(model: Model) -> dict[str, Any]:
    report = model.report
    assert report
    return {
        "rows": report.rows,
        **summary.as_json(model),
        "train_accuracy": report.train_accuracy,
        **_measures("test", report.test),
        **_measures("cv", report.cv),
        "fold_accuracies": report.fold_accuracies,
        **(weights.as_json(model) if report.textbook else {}),
        **(
            {"candidates": [one._asdict() for one in report.candidates]}
            if report.candidates
            else {}
        ),
        "notes": report.notes,
    }


def _measures(prefix: str, result: Evaluation | None) -> dict[str, Any]:
    measures = result.measures() if result else {"accuracy": None}
    return {f"{prefix}_{name}": value for name, value in measures.items()}


def _judged(result: Evaluation | None, where: str, detail: str = "") -> list[tuple[str, str]]:
    if result is None:
        return []
    lines = [("Accuracy", f"{share(result.accuracy, result.rows)} {where}{detail}")]
    lines.append(("", result.summary()))
    if result.positive:
        number = result.classes.index(result.positive)
        precision, recall = result.precision[number], result.recall[number]
        lines.append(("", f"precision {precision:.1%}, recall {recall:.1%}"))
    return lines


def show(model: Model, output: Path | None) -> None:
    report = model.report
    assert report
    if report.candidates:
        rows = [
            (name, f"{a:.1%}", f"{b:.4f}", f"{n:,}", f"{m:,}")
            for name, a, b, n, m in report.candidates
        ]
        say_table([("candidate", "accuracy", "Brier score", "rows learned", "scored"), *rows])
        say()
    folds = report.fold_accuracies or [0.0]
    spread = f"; {len(folds)} folds, from {min(folds):.1%} to {max(folds):.1%}"
    has_sides = report.cv or report.test or model.decider.aim or not model.decider.positive
    say_fields(
        [
            ("Rows", f"{report.rows:,}"),
            *summary.lines(model),
            *(summary.decision(model) if has_sides else []),
            ("Accuracy", f"{share(report.train_accuracy, report.rows)} on the training rows"),
            *_judged(report.cv, "in cross-validation", spread),
            *_judged(report.test, "on the test file"),
            *([("Saved", str(output))] if output else []),
        ]
    )
    if report.textbook:
        say()
        weights.show(model, _MOST_WEIGHTS, digits=10)
    learner = model.learner
    if learner.is_linear and learner.options.margin and not report.candidates:
        note("For a more accurate model, try --tune.")
    if learner.stop_reason == "max_iter" and not learner.options.margin:
        note(
            "Note: Mistakes remained in the last pass. More --passes help only if the classes "
            "are separable, which `novikoff certify` decides."
        )
