"""The playground's web server. It keeps no state, writes no file, and answers its own page only."""

import csv
import io
import socket
from collections.abc import Callable
from importlib.resources import files
from typing import Any

from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from novikoff.errors import NovikoffError, UsageError
from novikoff.show.page.build import assembled, page
from novikoff.show.playground.board import Board, run_of, sketch

LOOPBACK = "127.0.0.1"
MOST_REQUEST_BYTES = 2**18
_HEADERS = {
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def application(starts: dict[str, Board], inert: Callable[[str], str]) -> Flask:
    """The page opens with the first of `starts`. `inert` makes a name safe for a spreadsheet."""
    app = Flask(__name__, static_folder=None)
    app.config.update(TRUSTED_HOSTS=[LOOPBACK, "localhost"], MAX_CONTENT_LENGTH=MOST_REQUEST_BYTES)

    def sent() -> tuple[Board, dict[str, Any]]:
        state = request.get_json()
        if not isinstance(state, dict) or str(state.get("start")) not in starts:
            raise UsageError("This page is from an earlier playground. Reload it.")
        return starts[str(state["start"])].edited(state), state

    @app.before_request
    def refuse_other_origins() -> None:
        if request.origin not in (None, f"http://{request.host}"):
            abort(403, "The playground answers only its own page.")

    @app.after_request
    def guard(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(NovikoffError)
    def explain(error: NovikoffError) -> Response:
        return Response(str(error), 400, mimetype="text/plain")

    @app.errorhandler(HTTPException)
    def refuse(error: HTTPException) -> Response:
        return Response(error.description, error.code, mimetype="text/plain")

    @app.get("/")
    def front() -> str:
        def part(kind: str) -> str:
            return (files(__package__) / f"playground.{kind}").read_text("utf-8")

        return assembled(
            "The perceptron playground",
            [{"start": name, **board.state()} for name, board in starts.items()],
            controls=part("html"),
            style=part("css"),
            script=part("js"),
            connect="'self'",
        )

    @app.post("/run")
    def run() -> dict[str, Any]:
        return run_of(*sent())

    @app.post("/sketch")
    def points_and_verdict() -> dict[str, Any]:
        return sketch(sent()[0])

    @app.post("/points.csv")
    def points() -> Response:
        text = io.StringIO()
        csv.writer(text).writerows(map(inert, row) for row in sent()[0].rows())
        return Response(text.getvalue(), mimetype="text/csv")

    @app.post("/run.html")
    def offline_page() -> str:
        board, choices = sent()
        return page(board.trace(choices))

    return app


class _Quiet(WSGIRequestHandler):
    def log_request(self, *details: Any) -> None:
        """A drag makes dozens of requests, which would fill the terminal."""


def listen(app: Flask, port: int) -> BaseWSGIServer:
    """A server on this port of the loopback address, or with 0 on a free one."""
    try:
        with socket.create_server((LOOPBACK, port)) as bound:
            return make_server(LOOPBACK, port, app, True, request_handler=_Quiet, fd=bound.fileno())
    except OSError as error:
        raise UsageError(f"Port {port} cannot be used. Leave out --port for a free one.") from error
