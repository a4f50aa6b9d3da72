# ruff: noqa: RUF001
import subprocess
import sys
from threading import Event, Thread
from urllib.request import ProxyHandler, build_opener

import numpy as np
import pytest

from novikoff.cli.outputs import inert
from novikoff.show.playground import server
from novikoff.show.playground.board import EXAMPLES, MOST_POINTS, Board

STATE = {"start": "Textbook", **EXAMPLES["Textbook"].state(), "kernel": "linear", "rate": 1}


@pytest.fixture(scope="module")
def app():
    odd = Board(np.eye(2), np.arange(2), ["=1+1", "</script><b>", "y"], ["@no", "<i>yes"])
    return server.application({**EXAMPLES, "Odd": odd}, inert)


@pytest.fixture(scope="module")
def address(app):
    listening = server.listen(app, 0)
    Thread(target=listening.serve_forever, daemon=True).start()
    host, port = listening.socket.getsockname()
    assert host == "127.0.0.1"
    yield f"http://{host}:{port}/"
    listening.shutdown()


class Player:
    """Uses the page as a person does, and waits for its answer."""

    def __init__(self, page, downloads):
        self.page, self.downloads = page, downloads

    def text(self, selector):
        self.page.wait_for_selector("body[aria-busy=false]")
        return self.page.text_content(selector)

    def move_to(self, *point):
        self.text("#verdict")
        box, limits = (
            self.page.locator("#picture svg").bounding_box(),
            self.page.evaluate("run.limits"),
        )
        x, y = ((v - low) / (high - low) for v, (low, high) in zip(point, limits, strict=True))
        self.page.mouse.move(box["x"] + x * box["width"], box["y"] + (1 - y) * box["height"])

    def click(self, *point, tool=None):
        if tool:
            self.page.click(f"[data-tool={tool}]")
        self.move_to(*point)
        self.page.mouse.down()
        self.page.mouse.up()

    def saved(self, button):
        self.text("#verdict")
        self.page.click(button)
        for _ in range(600):  # Firefox does not report this kind of download
            self.page.wait_for_timeout(50)
            files = list(self.downloads.iterdir())
            if len(files) == 1 and files[0].suffix not in (".part", ".crdownload"):
                text = files[0].read_text("utf-8")
                if text:
                    files[0].unlink()
                    return text
        raise AssertionError("Nothing was saved.")


@pytest.fixture
def player(tab, address, downloads):
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto(address)
    yield Player(tab, downloads)
    assert all(url.removeprefix("blob:").startswith((address, "data:")) for url in requests)


def test_adding_relabelling_and_removing_change_the_verdict(player):
    assert "γ = 0.4714 and radius R = 5.099" in player.text("#verdict")
    assert "bound is 117 updates" in player.text("#verdict")
    player.click(2, 2, tool="negative")
    player.click(1.5, 1.5, tool="positive")
    assert player.text("#verdict").startswith("Not separable by a line")
    assert player.page.locator("#common").is_visible()
    player.click(1.5, 1.5, tool="relabel")
    assert player.text("#verdict").startswith("Separable")
    player.click(4, 3, tool="remove")
    lines = player.saved("#save-points").split()
    assert lines == ["x1,x2,y", "3,3,1", "1,1,-1", "2,2,-1", "1.5,1.5,-1"]


def test_the_verdict_follows_a_drag(player):
    player.move_to(1, 1)
    player.page.mouse.down()
    player.move_to(3.5, 3)
    assert "hulls meet at (3.5, 3)" in player.text("#verdict")
    player.move_to(2, 1)
    player.page.mouse.up()
    assert player.text("#verdict").startswith("Separable")
    assert player.saved("#save-points").split()[-1] == "2,1,-1"
    assert player.page.input_value("#start") == ""
    player.page.select_option("#start", "Textbook")
    assert "bound is 117 updates" in player.text("#verdict")


def test_a_new_point_shows_before_a_slow_run_is_ready(player, monkeypatch):
    player.text("#verdict")
    ready, run_of = Event(), server.run_of
    monkeypatch.setattr(server, "run_of", lambda *sent: ready.wait(60) and run_of(*sent))
    player.click(0, 0)
    player.page.wait_for_selector("[data-row='3']")
    assert player.page.text_content("#verdict").startswith("Not separable")
    assert player.page.text_content("#headline") == "Running…"
    ready.set()
    assert player.text("#headline") == "At the start: 4 mistakes"


def test_picking_each_mistake_gives_the_textbooks_other_run(player):
    a, b, c = (3, 3), (4, 3), (1, 1)
    for point in (a, a, c, c, c, b, c, c, c, a, c, c):  # the second is no mistake
        player.click(*point)
    assert player.text("#headline") == "After update 11 of 11: no mistakes. Converged."
    assert player.text("#caption") == "2 x1 + x2 - 5 = 0"
    page = player.saved("#save-run")
    assert "After update 11 of 11" in page and "connect-src 'none'" in page


def test_a_kernel_learns_xor(player):
    player.page.select_option("#start", "XOR")
    assert "hulls meet at (0.5, 0.5)" in player.text("#verdict")
    player.page.select_option("#kernel", "quadratic")
    assert player.text("#headline") == "At the start: 4 mistakes"
    player.page.click("#next")
    player.page.keyboard.press("End")
    assert player.text("#headline") == "After update 25 of 25: no mistakes. Converged."
    player.page.select_option("#form", "batch")
    assert player.text("#headline").endswith("Not separable.")
    assert player.page.input_value("#kernel") == "linear"


def test_from_nothing_by_typing_and_with_a_bad_rate(player):
    page = player.page
    page.select_option("#start", "Empty")
    player.click(1, 1)
    assert player.text("#verdict") == "Add a point of each class to make a run."
    page.click("#type")
    page.fill("#typed", "10, 20, 1\n30 5 2")
    page.click("#use")
    assert page.locator("#typing").is_visible()
    page.fill("#typed", "10, 20, 1\n30 5 -1")
    page.click("#use")
    page.fill("#rate", "0")
    page.keyboard.press("Enter")
    assert player.text("#problem").startswith("The rate must be")
    page.fill("#rate", "0.5")
    page.keyboard.press("Enter")
    assert player.text("#problem") == ""
    page.click("#next")
    assert player.text("#caption") == "5 x1 + 10 x2 + 0.5 = 0"


def test_names_stay_text(player):
    player.page.select_option("#start", "Odd")
    assert player.text("#picture .name.up") == "</script><b>"
    assert player.page.locator("b, .class-name i").count() == 0
    assert player.saved("#save-points").split() == [
        "'=1+1,</script><b>,y",
        "1,0,'@no",
        "0,1,<i>yes",
    ]


@pytest.mark.parametrize(
    ("sent", "status"),
    [
        ({"headers": {"Origin": "http://localhost"}}, 200),
        ({"headers": {"Origin": "http://elsewhere.test"}}, 403),
        ({"headers": {"Origin": "http://localhost:1"}}, 403),
        ({"headers": {"Origin": "null"}}, 403),
        ({"headers": {"Host": "elsewhere.test", "Origin": "http://elsewhere.test"}}, 400),
        ({"headers": {"Host": "elsewhere.test"}}, 400),
        ({"content_type": "text/plain"}, 415),
        ({"json": {**STATE, "more": " " * server.MOST_REQUEST_BYTES}}, 413),
    ],
)
def test_only_its_own_page_is_answered(app, sent, status):
    """Flask's test client opens no socket."""
    assert app.test_client().post("/run", **{"json": STATE, **sent}).status_code == status


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"points": [[1, 2]]}, "two numbers and a label"),
        ({"points": [[1, None, 1]]}, "must be a number"),
        ({"points": [[1, 1e300, 1]]}, "must be a number"),
        ({"points": [[1, 2, 1]] * (MOST_POINTS + 1)}, "500 points at most"),
        ({"start": "gone"}, "Reload"),
        ({"form": "other"}, "form must be"),
        ({"kernel": ["rbf"]}, "kernel must be"),
        ({"picks": [7]}, "past the last"),
    ],
)
def test_a_bad_request_is_explained(app, change, words):
    answer = app.test_client().post("/run", json=STATE | change)
    assert answer.status_code == 400 and words in answer.text


def test_the_command_serves_a_file(examples):
    arguments = ["play", examples / "wine.csv", "--positive", "B", "--axes", "hue,ash"]
    command = [sys.executable, "-m", "novikoff", *arguments, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as running:
        try:
            address = running.stdout.readline().split()[-1]
            page = build_opener(ProxyHandler({})).open(address).read().decode()
        finally:
            running.terminate()
    assert '"start":"File wine.csv","points":[[1.04,2.43,0.0],' in page


def test_the_command_names_what_it_cannot_use(cli, examples, address):
    ended = cli("play", examples / "wine.csv", "--positive", "B")
    assert ended.status == 2 and "--axes: alcohol, malic_acid" in ended.err
    ended = cli("play", "--no-browser", "--port", address.rstrip("/").rpartition(":")[2])
    assert ended.status == 2 and "cannot be used" in ended.err
