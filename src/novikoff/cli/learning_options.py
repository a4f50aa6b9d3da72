"""The options of `train` that steer learning. None leaves the choice to `train`."""

import math
from typing import Annotated, Any, Literal

from novikoff.cli.options import panel
from novikoff.errors import UsageError

_learning = panel("Learning (picked to predict well unless given)")
_kernel = panel("Kernels (which imply --form dual)")

Kernel = Annotated[
    Literal["linear", "poly", "rbf"] | None,
    _kernel("poly: (gamma x.z + coef0)^degree. rbf: exp(-gamma |x - z|^2)."),
]
Degree = Annotated[int | None, _kernel("Of poly.", metavar="N", show_default="3")]
Gamma = Annotated[
    float | None, _kernel("Of poly and rbf.", metavar="X", show_default="from the data's spread")
]
Coef0 = Annotated[float | None, _kernel("Of poly.", metavar="X", show_default="1")]


def learning_options(
    textbook: Annotated[
        bool, _learning("Unscaled columns, cyclic order, margin 0, the last weights.", "--textbook")
    ] = False,
    form: Annotated[
        Literal["primal", "batch", "dual"] | None,
        _learning("primal, batch or dual.", metavar="NAME"),
    ] = None,
    keep: Annotated[
        Literal["averaged", "last", "pocket", "voted", "auto"] | None,
        _learning("The weights to keep: averaged, last, pocket, voted or auto.", metavar="NAME"),
    ] = None,
    order: Annotated[
        Literal["shuffle", "cyclic", "first", "random"] | None,
        _learning("The order of rows: shuffle, cyclic, first or random.", metavar="NAME"),
    ] = None,
    max_iter: Annotated[
        int | None, _learning("At most N passes over the rows.", "--passes", metavar="N", min=1)
    ] = None,
    max_updates: Annotated[int | None, _learning("At most N updates.", metavar="N", min=1)] = None,
    eta0: Annotated[float | None, _learning("The learning rate.", "--rate", metavar="X")] = None,
    margin: Annotated[
        float | None, _learning("A row is a mistake if y f(x) <= X.", metavar="X", min=0)
    ] = None,
    scale: Annotated[bool | None, _learning("Standardise numbers.", "--scale/--no-scale")] = None,
    fit_intercept: Annotated[
        bool | None, _learning("Learn an intercept.", "--intercept/--no-intercept")
    ] = None,
    multiclass: Annotated[
        Literal["joint", "ovr"] | None,
        _learning("One rule for all classes, or one against the rest."),
    ] = None,
    class_weight: Annotated[
        Literal["balanced"] | None, _learning("Give every class the same total weight.")
    ] = None,
    random_state: Annotated[
        int | None, _learning("For shuffling and folds.", "--seed", metavar="N", min=0)
    ] = None,
    n_jobs: Annotated[
        int | None, _learning("Threads to train with.", "--threads", metavar="N", min=1)
    ] = None,
    kernel: Kernel = None,
    degree: Degree = None,
    gamma: Gamma = None,
    coef0: Coef0 = None,
    cache_size: Annotated[float | None, _kernel("Memory for kernel values.", metavar="MB")] = None,
) -> dict[str, Any]:
    """Keyword arguments for `novikoff.train`."""
    if eta0 is not None and not 0 < eta0 < math.inf:
        raise UsageError(f"--rate must be a number above 0, not {eta0}.")
    return dict(locals())
