from typing import Annotated

import typer

from novikoff.cli.console import say_blocks, say_json
from novikoff.cli.options import AsJson


def command(
    dimension: Annotated[
        int, typer.Argument(min=1, max=10**12, metavar="DIMENSION", help="The number of features.")
    ],
    samples: Annotated[
        int | None,
        typer.Option("--samples", "-n", min=1, metavar="N", help="Give the bound for N samples."),
    ] = None,
    epsilon: Annotated[
        float, typer.Option(metavar="E", help="Give the sample size that makes the bound E.")
    ] = 0.1,
    delta: Annotated[
        float, typer.Option(metavar="P", help="The probability that the bound may fail.")
    ] = 0.05,
    as_json: AsJson = False,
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
