# ruff: noqa: RUF001

import numpy as np
import pytest
from playwright.sync_api import expect

import novikoff
from novikoff import plot
from novikoff.show.page import build

X, Y = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [-1, 1, 1, -1]


@pytest.fixture
def opened(tab, tmp_path):
    """Opens a run's page. It must ask for nothing but itself."""
    path, requests = tmp_path / "run.html", []
    tab.on("request", lambda request: requests.append(request.url))

    def open_page(run, size=(1280, 720)):
        plot.save(run, path)
        tab.set_viewport_size({"width": size[0], "height": size[1]})
        tab.goto(path.as_uri())
        return tab

    yield open_page
    assert set(requests) <= {path.as_uri(), "data:,"}


@pytest.fixture(scope="module")
def wine(examples):
    cells = np.loadtxt(examples / "wine.csv", str, delimiter=",", skiprows=1)
    return cells[:, :-1].astype(float), cells[:, -1] == "A"


def centre(page, selector):
    box = page.locator(selector).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def on_positive_side(page):
    return page.evaluate("""() => rows.map((row) => {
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
    assert texts(page, "#headline") == ["After update 7 of 7: no mistakes. Converged."]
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
        ((X, Y), {"form": "dual"}, "1 × 1 × 6 [row 0] + 1 = 7"),
        (XOR, {"form": "dual", "kernel": "poly", "degree": 2}, "1 × (−1) × 1 [row 0] + (−1) = −2"),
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
    assert texts(page, ".class-name")[1] == f"{label} (+1)" and label in texts(page, "header p")[0]
    assert page.locator("img, b").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def noise(rows):
    random = np.random.default_rng(0)
    return novikoff.trace(random.normal(size=(rows, 3)), random.random(rows) > 0.5, max_iter=2)


def test_a_long_run_is_sampled_and_says_so(opened, tmp_path):
    run = noise(5_000)
    page = opened(run)
    assert (tmp_path / "run.html").stat().st_size < 10_000_000
    lines, rows = page.locator("#table tr[aria-current]").count(), page.locator("#rows > g").count()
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


def test_xor_ends_with_its_crossing_hulls(opened):
    page = opened(novikoff.trace(*XOR))
    expect(page.locator("#common")).to_be_hidden()
    expect(page.locator("#ending")).to_be_hidden()
    page.keyboard.press("End")
    corners = [centre(page, f"[data-row='{row}'] .ring") for row in range(4)]
    for crossing in ("#common", ".hull.negative", ".hull.positive"):
        assert centre(page, crossing) == pytest.approx(np.mean(corners, axis=0), abs=2)
    (ending,) = texts(page, "#ending")
    assert "hulls meet at (0.5, 0.5)" in ending and "The weights repeat" in ending


@pytest.mark.parametrize("form", ["primal", "batch"])
def test_a_projector_shows_the_ending_and_every_column(opened, wine, form):
    run = novikoff.trace(*wine, form, max_iter=450)
    page = opened(run)
    page.keyboard.press("End")
    for selector in ("#ending", "#picture", "[aria-current=true] td:last-child"):
        assert in_view(page, selector)
    assert "a longer run converges" in texts(page, "#ending")[0]
    assert page.locator("#table").evaluate("box => box.scrollWidth <= box.clientWidth")
    skipped = [int(text.split()[1]) for text in texts(page, ".skip")]
    assert skipped and sum(skipped) + page.locator("tr[aria-current]").count() == run.n_updates


def in_view(page, selector):
    box, size = page.locator(selector).bounding_box(), page.viewport_size
    room = size["width"] - box["x"] - box["width"], size["height"] - box["y"] - box["height"]
    return min(box["x"], box["y"], *room) >= 0


def test_a_slow_press_on_a_line_pauses_there(opened):
    page = opened(noise(300))
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    page.click("#play")
    page.clock.run_for(3000)
    pressed = page.input_value("#slider")
    page.mouse.move(*centre(page, "[aria-current=true]"))
    page.mouse.down()
    page.clock.run_for(500)
    page.mouse.up()
    page.clock.run_for(500)
    assert (page.input_value("#slider"), texts(page, "#play")) == (pressed, ["Play"])


def test_space_plays_after_a_click_on_step(opened):
    page = opened(novikoff.trace(X, Y))
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    page.click("#next")
    page.keyboard.press("Space")
    assert (page.input_value("#slider"), texts(page, "#play")) == ("1", ["Pause"])


def test_every_term_of_a_dual_score_names_its_row(opened):
    page = opened(novikoff.trace(np.eye(6), [1, -1] * 3, "dual", max_updates=6))
    page.keyboard.press("End")
    terms = [f"1 × {('1', '(−1)')[row % 2]} × 0 [row {row}]" for row in range(5)]
    assert texts(page, "#sums dd")[1] == " + ".join(terms) + " + 1 = 1"


def test_a_passive_aggressive_step_is_the_one_that_was_taken(opened):
    page = opened(novikoff.trace([[3], [-1]], [1, -1], rule="passive-aggressive"))
    page.click("#next")
    assert texts(page, "#sums dd")[2:5] == [
        "y f(x) = 0 ≤ 1",
        "η = 0.1",
        "(0) + 0.1 × 1 × (3) = (0.3)",
    ]


def test_like_names_stay_apart_and_the_columns_are_named(opened):
    classes = ["考试不及格", "考试及格"]
    page = opened(novikoff.trace([[1], [3]], classes))
    assert texts(page, "#picture .ticks.up span") == classes
    assert texts(page, ".class-name") == ["考试不及格 (−1)", "考试及格 (+1)"]
    assert "--positive" in texts(page, "#setting")[0]
    page = opened(novikoff.trace(np.eye(3), Y, feature_names=["语文", "数学", "英语"]))
    assert "x = (语文, 数学, 英语)" in texts(page, "#setting")[0]
    page.keyboard.press("End")
    assert "数学" in texts(page, "#caption")[0]


def test_a_phone_held_sideways_shows_the_picture_and_both_rows_at_one_point(opened):
    page = opened(novikoff.trace([[1, 1], [1, 1], [2, 3]], [1, -1, 1]), (740, 340))
    assert in_view(page, "#picture") and in_view(page, "#next")
    assert page.locator("#picture svg").bounding_box()["height"] > 150
    assert sorted(texts(page, "#rows text")) == ["0, 1", "2"]
    x, y = centre(page, "#rows rect")
    corner = 0.4 * page.locator("#rows rect").bounding_box()["width"]
    under = "([x, y]) => document.elementFromPoint(x, y).getAttribute('class')"
    seen = [page.evaluate(under, [x + shift, y + shift]) for shift in (0, corner)]
    assert seen == ["positive", "negative"]
