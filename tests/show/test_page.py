# ruff: noqa: RUF001
import os
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

import novikoff
from novikoff import plot
from novikoff.show.page import build

X, Y = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [-1, 1, 1, -1]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        (pytest.fail if "CI" in os.environ else pytest.skip)("there is no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a run's page. It must log nothing, and ask for nothing but itself."""
    page, path, events = browser.new_page(), tmp_path / "run.html", []
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", lambda error: events.append(str(error)))
    page.on("request", lambda request: events.append(request.url))

    def open_page(run):
        plot.save(run, path)
        page.goto(path.as_uri())
        return page

    yield open_page
    page.close()
    assert events == [path.as_uri()]


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def on_positive_side(page):
    return page.evaluate("""() => [...document.querySelectorAll("#rows > g")].map((row) => {
        const {e, f} = row.transform.baseVal[0].matrix;
        return document.querySelector(".region.positive").isPointInFill(new DOMPoint(e, f));
    })""")


def test_stepping_shows_each_updates_values(opened):
    page = opened(novikoff.trace(X, Y))
    assert texts(page, "#headline") == ["At the start: 3 mistakes"]
    page.click("#next")
    page.keyboard.press("ArrowRight")
    assert texts(page, "#sums dd") == [
        "x = (1, 1),  y = −1",
        "(3, 3) · (1, 1) + 1 = 7",
        "y f(x) = −7 ≤ 0",
        "(3, 3) + 1 × (−1) × (1, 1) = (2, 2)",
        "1 + 1 × (−1) = 0",
    ]
    assert texts(page, "[aria-current=true] td") == ["2", "2", "7", "(2, 2)", "0", "1", "4"]
    assert texts(page, "#rows .wrong") == ["2"]
    halo, row = (page.locator(s).bounding_box() for s in ("#corrected circle", "#rows rect"))
    assert halo["x"] + halo["width"] / 2 == pytest.approx(row["x"] + row["width"] / 2, abs=1)

    page.fill("#slider", "4")
    assert texts(page, "#caption")[0].startswith("w = 0")
    assert on_positive_side(page) == [False, False, False]
    page.focus("#slider")
    page.keyboard.press("ArrowLeft")
    assert texts(page, "#caption") == ["x1 + x2 - 1 = 0"]
    page.click("#back")
    assert page.input_value("#slider") == "2"
    page.keyboard.press("End")
    page.keyboard.press("ArrowRight")
    assert texts(page, "#headline") == ["After update 7 of 7: no mistakes"]
    assert on_positive_side(page) == [True, True, False]
    assert page.locator("#now").evaluate("dot => dot.style.top") == "100%"


def test_play_and_pause(opened):
    page = opened(novikoff.trace(X, Y))
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    page.click("#play")
    page.clock.run_for(2500)
    page.click("#play")
    page.clock.run_for(5000)
    assert page.input_value("#slider") == "2"
    page.click("#play")
    page.clock.run_for(20_000)
    assert page.input_value("#slider") == "7"
    expect(page.locator("#play")).to_have_text("Play")


@pytest.mark.parametrize(
    ("rows", "options", "worked"),
    [
        ((X, Y), {"form": "batch"}, "(6, 5) + (−1, −1) = (5, 4)"),
        ((X, Y), {"form": "dual"}, "1 × 1 × 6 + 1 = 7"),
        (XOR, {"form": "dual", "kernel": "poly", "degree": 2}, "1 × (−1) × 1 + (−1) = −2"),
        (([[1], [3]], [-1, 1]), {}, "(−1) · (3) + (−1) = −4"),
        ((np.eye(3), Y), {}, "(1, 0, 0) · (0, 0, 1) + 1 = 1"),
    ],
)
def test_every_form_and_view(opened, rows, options, worked):
    page = opened(novikoff.trace(*rows, **options))
    page.locator("#table tbody tr").nth(1).click()
    assert worked in texts(page, "#sums dd")
    page.keyboard.press("End")
    assert on_positive_side(page) == [label > 0 for label in rows[1]]


def test_markup_stays_text_and_a_phone_is_wide_enough(opened):
    name, label = "</script><img src=x onerror=alert(1)> $data 长度", "<b>yes</b>"
    page = opened(
        novikoff.trace(X, [label, label, "<!--"], "dual", feature_names=[name, "y" * 300])
    )
    page.set_viewport_size({"width": 320, "height": 640})
    page.keyboard.press("End")
    assert texts(page, "#picture .name.across") == [name]
    assert texts(page, ".class-name")[1] == label and label in texts(page, "header p")[0]
    assert page.locator("img, b").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def noise(rows):
    random = np.random.default_rng(0)
    return novikoff.trace(random.normal(size=(rows, 3)), random.random(rows) > 0.5, max_iter=2)


def test_a_long_run_is_sampled_and_says_so(opened, tmp_path):
    run = noise(5_000)
    page = opened(run)
    assert (tmp_path / "run.html").stat().st_size < 10_000_000
    lines, rows = page.locator("#table tbody tr").count(), page.locator("#rows > g").count()
    said = f"{lines} of the {run.n_updates:,} updates and {rows:,} of the 5,000 rows"
    assert said in texts(page, "#sample")[0]
    page.keyboard.press("End")
    assert texts(page, "[aria-current=true] td")[0] == str(run.n_updates)


def test_frames_are_dropped_until_the_page_fits(monkeypatch):
    monkeypatch.setattr(build, "MOST_BYTES", 60_000)
    run = noise(100)
    html = plot.page(run)
    assert len(html.encode()) <= 60_000 and f"of the {run.n_updates} updates" in html
    assert f"After update {run.n_updates} of" in html
