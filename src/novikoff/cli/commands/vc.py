from click import Argument

from novikoff.cli.console import say_blocks, say_json
from novikoff.cli.options import AS_JSON
from novikoff.cli.parsing import Count, option, takes


@takes(
    Argument(["dimension"], type=Count(1, 10**12), help="The number of features."),
    option("--samples -n", "Give the bound for N samples.", "N", type=Count(1)),
    option("--epsilon", "Give the sample size that makes the bound E.", "E", default=0.1),
    option("--delta", "The probability that the bound may fail.", "P", default=0.05),
    AS_JSON,
)
def command(
    dimension: int, samples: int | None, epsilon: float, delta: float, as_json: bool
) -> None:
    """Show that the VC dimension is DIMENSION + 1, and how many samples that calls for.

    Example: novikoff vc 3 --samples 10000
    """
    from novikoff.show import vc_proof

    facts = vc_proof.figures(dimension, samples, epsilon, delta)
    if as_json:
        say_json(facts)
    else:
        say_blocks(vc_proof.walk_through(facts))
