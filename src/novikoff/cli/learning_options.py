"""The options that steer learning. One that is not given is None, which leaves the choice open."""

import math
from typing import Any

from novikoff.cli.parsing import Bundle, Count, one_of, option
from novikoff.errors import UsageError

FORM = option("--form", "The form of the algorithm.", type=one_of("primal", "batch", "dual"))
RULE = option(
    "--rule",
    "passive-aggressive: the smallest step, at most the rate, that reaches the margin.",
    type=one_of("perceptron", "passive-aggressive"),
)
PASSES = option("--passes max_iter", "At most N passes over the rows.", "N", type=Count(1))
MAX_UPDATES = option("--max-updates", "At most N updates.", "N", type=Count(1))
RATE = option("--rate eta0", "The learning rate.", "X", type=float)
MARGIN = option("--margin", "A row is a mistake if y f(x) <= X.", "X", type=float)
INTERCEPT = option("--intercept/--no-intercept fit_intercept", "Learn an intercept.", default=None)

KERNEL_TITLE = "Kernels (which imply --form dual)"
KERNELS = [
    option(
        "--kernel",
        "poly: (gamma x.z + coef0)^degree. rbf: exp(-gamma |x - z|^2).",
        type=one_of("linear", "poly", "rbf"),
    ),
    option("--degree", "Of poly.", "N", type=int, show_default="3"),
    option("--gamma", "Of poly and rbf.", "X", type=float, show_default="from the data's spread"),
    option("--coef0", "Of poly.", "X", type=float, show_default="1"),
]

_BELONGS_TO = {
    "alpha": ["penalty"],
    "l1_ratio": ["penalty", "elasticnet"],
    "validation_fraction": ["early_stopping"],
    "n_iter_no_change": ["early_stopping"],
}


def settings_from(**given: Any) -> dict[str, Any]:
    """Those that were given, as keyword arguments for the library."""
    if given["eta0"] is not None and not 0 < given["eta0"] < math.inf:
        raise UsageError(f"--rate must be a number above 0, not {given['eta0']}.")
    if given["margin"] is not None and not 0 <= given["margin"] < math.inf:
        raise UsageError(f"--margin must be a number of 0 or more, not {given['margin']}.")
    for name, (owner, *kinds) in _BELONGS_TO.items():
        if given.get(name) is not None and not (given[owner] in kinds if kinds else given[owner]):
            flag, needed = name.replace("_", "-"), " ".join([owner.replace("_", "-"), *kinds])
            raise UsageError(f"--{flag} has no effect without --{needed}. Add that, or drop it.")
    return {name: value for name, value in given.items() if value is not None}


LEARNING = Bundle(
    settings_from,
    {
        "Learning (picked to predict well unless given)": [
            option(
                "--textbook",
                "Unscaled columns, cyclic order, margin 0, the last weights.",
                is_flag=True,
            ),
            FORM,
            RULE,
            option(
                "--keep",
                "The weights to keep.",
                type=one_of("averaged", "last", "pocket", "voted", "auto"),
            ),
            option(
                "--order", "The order of rows.", type=one_of("shuffle", "cyclic", "first", "random")
            ),
            PASSES,
            MAX_UPDATES,
            RATE,
            MARGIN,
            option("--scale/--no-scale", "Standardise numbers.", default=None),
            INTERCEPT,
            option(
                "--multiclass",
                "One rule for all classes, or one against the rest.",
                type=one_of("joint", "ovr"),
            ),
            option(
                "--class-weight", "Give every class the same total weight.", type=one_of("balanced")
            ),
            option("--seed random_state", "For shuffling and folds.", "N", type=Count(0)),
            option("--threads n_jobs", "Threads to train with.", "N", type=Count(1)),
        ],
        KERNEL_TITLE: [
            *KERNELS,
            option("--cache-size", "Memory for kernel values.", "MB", type=float),
            option("--budget", "Keep at most N support rows.", "N", type=Count(1)),
        ],
        "Against overfitting": [
            option(
                "--penalty",
                "Shrink the weights. l1 sets many of them to 0.",
                type=one_of("l2", "l1", "elasticnet"),
            ),
            option("--alpha", "The penalty's strength.", "X", type=float, show_default="0.0001"),
            option("--l1-ratio", "Of elasticnet.", "X", type=float, show_default="0.15"),
            option(
                "--early-stopping",
                "Hold rows out, and stop once their accuracy no longer rises.",
                is_flag=True,
                default=None,
            ),
            option(
                "--validation-fraction", "Of rows to hold.", "X", type=float, show_default="0.1"
            ),
            option("--n-iter-no-change", "Passes to wait.", "N", type=Count(1), show_default="5"),
        ],
    },
)
