"""The result of `train`."""

from pathlib import Path
from typing import Any

from novikoff.cli.console import note, say, say_fields
from novikoff.cli.reports import summary, weights
from novikoff.cli.reports.evaluation import share
from novikoff.pipeline.evaluation import Evaluation
from novikoff.pipeline.model import Model

_MOST_WEIGHTS = 200


def as_json(model: Model, tested: Evaluation | None) -> dict[str, Any]:
    report = model.report
    assert report
    return {
        "rows": report.rows,
        **summary.as_json(model),
        "train_accuracy": report.train_accuracy,
        "test_accuracy": tested and tested.accuracy,
        "cv_accuracy": report.cv_accuracy,
        "fold_accuracies": report.fold_accuracies,
        **(weights.as_json(model) if report.textbook else {}),
        "notes": report.notes,
    }


def show(model: Model, tested: Evaluation | None, output: Path | None) -> None:
    report = model.report
    assert report
    accuracies = [f"{share(report.train_accuracy, report.rows)} on the training rows"]
    if report.cv_accuracy is not None:
        folds = report.fold_accuracies
        accuracies.append(
            f"{share(report.cv_accuracy, report.rows)} in cross-validation; "
            f"{len(folds)} folds, from {min(folds):.1%} to {max(folds):.1%}"
        )
    if tested:
        accuracies.append(f"{share(tested.accuracy, tested.rows)} on the test file")
    say_fields(
        [("Rows", f"{report.rows:,}"), *summary.lines(model)]
        + [("Accuracy", accuracy) for accuracy in accuracies]
        + ([("Saved", str(output))] if output else [])
    )
    if report.textbook:
        say()
        weights.show(model, _MOST_WEIGHTS, digits=10)
    learner = model.learner
    if learner.stop_reason == "max_iter" and not learner.options.margin:
        note(
            "Note: Mistakes remained in the last pass. More --passes help only if the classes "
            "are separable, which `novikoff certify` decides."
        )
