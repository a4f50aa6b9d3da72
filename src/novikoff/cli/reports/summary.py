"""What `train` and `inspect` both say about a model."""

from typing import Any

from novikoff.features.base import counted
from novikoff.features.spelling import spelled
from novikoff.pipeline.model import Model
from novikoff.training import Options

_MOST_CLASSES_NAMED = 12
_ENDINGS = {
    "converged": "converged",
    "not_separable": "stopped: no hyperplane separates the classes",
    "max_iter": "stopped at the limit on passes",
    "max_updates": "stopped at the limit on updates",
    "early_stopping": "stopped once the held-out rows gained no more",
}


def settings(model: Model) -> dict[str, Any]:
    """By the names of the command line's options."""
    learner, options = model.learner, model.learner.options
    chosen = {
        "form": options.form,
        "rule": None if options.rule == Options().rule else str(options.rule),
        "kernel": options.kernel if options.form == "dual" else None,
        "degree": options.degree if options.kernel == "poly" else None,
        "gamma": learner.kernel.gamma if options.kernel != "linear" else None,
        "coef0": options.coef0 if options.kernel == "poly" else None,
        "budget": options.budget,
        "penalty": options.penalty,
        "alpha": options.alpha if options.penalty else None,
        "l1_ratio": options.l1_ratio if options.penalty == "elasticnet" else None,
        "keep": options.keep,
        "order": options.order if options.form != "batch" else None,
        "passes": options.max_iter,
        "max_updates": options.max_updates,
        "rate": options.eta0,
        "margin": options.margin,
        "multiclass": options.multiclass if len(model.labels) > 2 else None,
        "seed": options.random_state if options.order in ("shuffle", "random") else None,
        "class_weight": model.class_weight,
        "intercept": options.fit_intercept,
        "scale": model.recipe.is_scaled,
    }
    return {name: value for name, value in chosen.items() if value is not None}


def positive_name(model: Model) -> str | None:
    return model.labels.names[model.decider.positive] if len(model.labels) == 2 else None


def as_json(model: Model) -> dict[str, Any]:
    return {
        "target": model.layout and model.layout.label,
        "classes": model.labels.names,
        "positive": positive_name(model),
        "threshold": model.threshold,
        "features": model.recipe.width,
        "settings": settings(model),
        "passes": model.learner.passes,
        "updates": model.learner.updates,
        "stop_reason": model.learner.stop_reason,
    }


def lines(model: Model) -> list[tuple[str, str]]:
    learner, names = model.learner, model.labels.names
    classes = ", ".join(names[:_MOST_CLASSES_NAMED]) + ", ..." * (len(names) > _MOST_CLASSES_NAMED)
    label = f"{model.layout.label}, with " if model.layout else ""
    run = f"{counted(learner.updates, 'update')} in {counted(learner.passes, 'pass')}"
    # With a margin, running all the passes is the plan and not a failure.
    as_planned = learner.options.margin and learner.stop_reason == "max_iter"
    chosen = settings(model)
    return [
        ("Label", f"{label}{len(names):,} classes: {classes}"),
        ("Features", f"{model.recipe.width:,}, from {model.recipe.summary()}"),
        ("Settings", ", ".join(filter(None, (_phrase(name, chosen[name]) for name in chosen)))),
        ("Training", run if as_planned else f"{run}, {_ENDINGS[learner.stop_reason]}"),
    ]


def decision(model: Model) -> list[tuple[str, str]]:
    if (name := positive_name(model)) and model.threshold is not None:
        above = f"predicted above a probability of {model.threshold:.3g}"
        name = f"{name}, {above}, for {model.decider.aim}"
    return [("Positive", name)] if name else []


def _phrase(name: str, value: Any) -> str:
    if name == "intercept":
        return "" if value else "no intercept"
    if name == "scale":
        return "scaled" if value else "unscaled"
    return f"{name.replace('_', ' ')} {spelled(value) if isinstance(value, float) else value}"
