import webbrowser
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Any

from click import Argument

from novikoff.cli import tracing
from novikoff.cli.console import note, say
from novikoff.cli.options import COLUMNS, READING, TARGET
from novikoff.cli.outputs import inert
from novikoff.cli.parsing import Count, option, takes
from novikoff.errors import UsageError

if TYPE_CHECKING:
    from novikoff.features.examples import Examples
    from novikoff.show.playground.board import Board


@takes(
    Argument(["data"], required=False, help="Points to start from; else the textbook's three."),
    TARGET,
    tracing.POSITIVE,
    option("--axes", "The two columns to use, if there are more.", "ACROSS,UP"),
    option("--port", "On 127.0.0.1.", "N", type=Count(0, 65535), show_default="a free one"),
    option("--browser/--no-browser", "Open the page in your browser.", default=True),
    columns=COLUMNS,
    reading=READING,
)
def command(
    data: str | None,
    target: str | None,
    positive: str | None,
    axes: str | None,
    port: int | None,
    browser: bool,
    columns: Any,
    reading: Any,
) -> None:
    """Open a playground: place points, and watch the perceptron learn them.

    Example: novikoff play examples/xor.csv
    """
    from novikoff.show.playground import server
    from novikoff.show.playground.board import EXAMPLES

    starts = EXAMPLES
    if data:
        board = _board(tracing.read(data, target, reading, columns), positive, axes)
        starts = {f"File {Path(data).name}": board, **EXAMPLES}
    listening = server.listen(server.application(starts, inert), port or 0)
    address = f"http://{server.LOOPBACK}:{listening.socket.getsockname()[1]}/"
    say(f"The playground is at {address}")
    note("Press Ctrl-C to stop it.")
    if browser:  # one that runs in the terminal returns only when it is closed
        Thread(target=webbrowser.open, args=[address], daemon=True).start()
    with suppress(KeyboardInterrupt), listening:
        listening.serve_forever()


def _board(examples: "Examples", positive: str | None, axes: str | None) -> "Board":
    from novikoff.show.playground.board import Board
    from novikoff.training.matrix import dense

    features = examples.features
    names = [name.strip() for name in axes.split(",")] if axes else features
    if len(names) != 2 or not set(names) <= set(features):
        found = ", ".join(features[:20]) + ", ..." * (len(features) > 20)
        raise UsageError(f"The playground needs two columns. Name two of these in --axes: {found}.")
    chosen, sides = tracing.two_sides(examples, positive)
    if positive is None:
        tracing.explain_signs(sides)
    points = dense(examples.X[:, list(map(features.index, names))])
    return Board(
        points, (examples.y == chosen).astype(int), [*names, examples.target or "y"], sides
    )
