"""Training decides how each column is read, and no row's prediction depends on another row."""

import csv
import io
import random

import numpy as np
import pandas as pd
import polars as pl
import pytest

import novikoff
from novikoff import DataError
from novikoff.features import inputs

SECONDS = np.random.default_rng(0).uniform(1, 9, 60)


def timings(spell="{:.3f}".format, sep=",", ip="10.0.{}.1"):
    rows = [
        [ip.format(100 + i), spell(s), "slow" if s > 5 else "fast"] for i, s in enumerate(SECONDS)
    ]
    return "".join(sep.join(row) + "\n" for row in [["ip", "secs", "y"], *rows])


def test_a_column_that_is_set_aside_has_no_vote(write):
    model = novikoff.train(write(timings()))
    both = write("ip,secs\n10.0.0.1,1.234\n192.168.100.101,2.345\n1.234.567,2.345\n")
    assert model.predict(both).tolist() == ["fast"] * 3


@pytest.mark.parametrize("stream", [False, True])
def test_all_files_share_one_decimal_mark(write, stream):
    parts = [write(timings(), "1"), write(timings(ip="192.168.100.{}"), "2")]
    assert novikoff.train(parts, stream=stream).recipe.numbers.fill == pytest.approx(
        SECONDS.mean(), abs=1e-3
    )
    sure = write(timings(lambda s: f"{s:.2f}".replace(".", ","), ";"), "3")
    doubtful = write(timings(lambda s: f"{s:.3f}".replace(".", ","), ";"), "4")
    model = novikoff.train([doubtful, sure], ignore="ip", stream=stream)
    assert model.recipe.numbers.fill == pytest.approx(SECONDS.mean(), abs=1e-2)
    assert model.predict(write("secs\n1.234\n")).tolist() == ["slow"]  # that is 1,234 seconds
    with pytest.raises(DataError, match=r"differ in that. Give --decimal"):
        novikoff.train([doubtful, sure, write(timings("{:.2f}".format))], stream=stream)


@pytest.mark.parametrize("block_rows", [1, 100])
@pytest.mark.parametrize("order", [1, -1])
def test_a_file_that_contradicts_the_model(write, monkeypatch, block_rows, order):
    monkeypatch.setattr(inputs, "_BLOCK_ROWS", block_rows)
    model = novikoff.train(write(timings()))
    assert model.predict(write("ip;secs\na;1,5\nb;8,25\n")).tolist() == ["fast", "slow"]
    path = write("ip;secs\n" + "".join(["a;1,5\n", "b;1,234\n"][::order]))
    with pytest.raises(DataError, match=r"'1,234' in column 'secs'.*as in training.*--decimal"):
        model.predict(path)
    assert model.predict(path, decimal=",").tolist() == ["fast", "fast"]


def test_the_order_of_dates_is_decided_once(write):
    days = pd.date_range("2024-01-01", periods=90)
    model = novikoff.train(pd.DataFrame({"d": days.strftime("%d/%m/%Y"), "y": days.month > 1}))
    assert model.predict(write("d\n01/03/2024\n")).tolist() == [True]
    assert model.predict(write("d\n03/25/2024\n")).tolist() == [True]
    path = write("d\n01/03/2024\n03/25/2024\n")
    with pytest.raises(DataError, match=r"line 2: '01/03/2024'.*line 3.*--date-order"):
        model.predict(path)
    assert model.predict(path, date_order="mdy").tolist() == [False, True]


@pytest.mark.parametrize("cells", [("01/02/2024", "03/04/2024"), ("21-02-22", "23-04-24")])
def test_dates_that_stay_doubtful_stop_training(cells):
    frame = pd.DataFrame({"d": cells * 5, "y": ["a", "b"] * 5})
    with pytest.raises(DataError, match=r"row 1: .*--date-order"):
        novikoff.train(frame)
    assert novikoff.train(frame, date_order="dmy").report.train_accuracy == 1


@pytest.mark.parametrize(
    ("start", "stop", "spelling"),
    [("1940", "2005", "%d-%b-%y"), ("2021", "2023", "%y-%m-%d"), ("1995", "2030", "%d/%m/%y")],
)
def test_years_of_two_digits(start, stop, spelling):
    days = pd.date_range(start, stop, periods=300).normalize()
    frame = pd.DataFrame({"d": days, "y": days > days[150]})
    short = novikoff.train(frame.assign(d=days.strftime(spelling)))
    assert (short.scores(frame) == novikoff.train(frame).scores(frame)).all()


def test_years_of_two_digits_that_fill_a_century_are_refused():
    days = pd.date_range("1920", "2020", periods=300)
    with pytest.raises(DataError, match="cover a whole century"):
        novikoff.train(pd.DataFrame({"d": days.strftime("%d-%b-%y"), "y": days > days[150]}))


def test_a_model_of_percentages_refuses_a_bare_number(write):
    model = novikoff.train(write(timings("{:.1f}%".format)))
    assert model.predict(write("secs\n8%\n0\n")).tolist() == ["slow", "fast"]
    for source in (write("secs\n12\n"), pd.DataFrame({"secs": [12]})):
        with pytest.raises(DataError, match="must hold numbers in %, but has '12'"):
            model.predict(source)


def test_true_and_one_are_the_same():
    words = pd.DataFrame({"member": [True, False] * 5, "y": [True, False] * 5})
    assert novikoff.train(words).evaluate(words.astype(int)).accuracy == 1
    assert novikoff.train(words.astype(int)).evaluate(words).accuracy == 1


def test_the_encoding_is_decided_once(tmp_path):
    (first := tmp_path / "1").write_bytes(("答,y\n" + "是,a\n否,b\n" * 5).encode("gbk"))
    (second := tmp_path / "2").write_bytes("茅,a\n".encode("gbk") + "鬱,b\n".encode("gbk"))
    novikoff.train([first, second]).save(tmp_path / "model")
    model = novikoff.load(tmp_path / "model")
    assert set(model.recipe.categories[0].spellings) == set("是否茅鬱")
    second.write_bytes("鬱\n".encode("gbk"))
    assert model.scores(second) == model.scores([{"答": "鬱"}]) != model.scores([{"答": "?"}])


@pytest.mark.parametrize(
    ("encoding", "cell", "labels"), [("cp1252", "£{:.2f}", "ny"), ("gbk", "{:.2f}", "否是")]
)
def test_encodings_that_differ_in_few_characters(encoding, cell, labels, tmp_path):
    rows = "".join(f"{cell.format(100 * s)},{labels[int(s > 5)]}\n" for s in SECONDS)
    (path := tmp_path / "rows").write_bytes(f"x,y\n{rows}".encode(encoding))
    model = novikoff.train(path)
    assert (model.weights().features, model.classes.tolist()) == (["x"], list(labels))


@pytest.mark.parametrize(
    "text",
    [
        "name,a,b,c\nann,1,1,1\n,,,\nbob,8,1,1\n",
        "name,a,b,c\n,,,\nann,1,1,1\n,,,\n",
        "ann,,,\nbob,8,1,1\ncy,1,1,1\n",
        "name,a,b,c\nann,1,1,1\nbob,8,1,1\nTotal,9,2,2\n",
    ],
)
def test_one_row_out_for_each_row_in(write, text):
    frame = pd.DataFrame(
        {"name": ["ann", "bob"] * 30, "a": SECONDS, "b": SECONDS**2, "c": -SECONDS}
    )
    assert len(novikoff.train(frame.assign(y=SECONDS > 5)).predict(write(text))) == 3


def test_copied_cells_are_as_typed_and_the_guard_says_when_it_acts(write, cli, tmp_path):
    novikoff.train(write(timings())).save(model := tmp_path / "model")
    path = write("id,secs\nNA,1.50\n-aB3,08\n")
    done = cli("predict", model, path, "--copy", "id,secs")
    assert done.out == "id,secs,prediction\nNA,1.50,fast\n'-aB3,08,slow\n"
    assert "'-aB3' got a ' in front" in done.err
    done = cli("predict", model, path, "--copy", "id", "--no-formula-guard")
    assert (done.out, "in front" in done.err) == ("id,prediction\nNA,fast\n-aB3,slow\n", False)


def random_row(rng):
    day = pd.Timestamp("2020-01-01") + pd.Timedelta(days=rng.randrange(900))
    row = {
        "x": round(rng.uniform(0, 20), rng.choice([0, 1, 3, 3])),
        "age": rng.choice([999.0, *map(float, range(20, 40))]),
        "kg": rng.choice(["-", "ND", *(f"{rng.uniform(1, 9):.3f} kg" for _ in range(8))]),
        "day": day.strftime("%d/%m/%Y"),
        "code": rng.choice(["AA", "Aa", "aa", "b", "7"]),
        "note": " ".join(rng.choices(["red", "big", "1,5", "old", "box", "van", "tin"], k=5)),
        "ip": f"192.168.{rng.randrange(256)}.{rng.randrange(256)}",
    }
    return {name: None if rng.random() < 0.05 else cell for name, cell in row.items()}


@pytest.mark.parametrize("seed", range(3))
def test_a_row_scores_the_same_alone_among_others_and_from_any_source(seed, write, tmp_path):
    rng = random.Random(seed)
    model = novikoff.train([random_row(rng) | {"y": rng.choice("abc")} for _ in range(300)])
    assert len(model.recipe.numbers.columns) == 4 < model.recipe.numbers.width
    rows = [random_row(rng) for _ in range(25)]
    expected = model.scores(rows)

    def as_csv(rows):
        writer = csv.DictWriter(text := io.StringIO(), rows[0], delimiter=rng.choice(",;\t"))
        writer.writeheader()
        writer.writerows(rows)
        return write(text.getvalue())

    def as_parquet(rows):
        pd.DataFrame(rows).to_parquet(tmp_path / "rows")
        return tmp_path / "rows"

    for convert in (as_csv, as_parquet, pd.DataFrame, pl.DataFrame, list):
        for count in (1, 1, 1, 2, 5, 25):
            picked = rng.sample(range(25), count)
            assert (model.scores(convert([rows[i] for i in picked])) == expected[picked]).all()


@pytest.mark.parametrize("header", [["a,b"], []])
@pytest.mark.parametrize("first", ["ND,ND", "nd,<5", "-,-", "-,ND", ","])
def test_a_first_row_of_odd_cells_gets_its_prediction(write, tmp_path, first, header):
    rows = [f"{s:.2f},{10 - s:.2f},{'slow' if s > 5 else 'fast'}" for s in SECONDS]
    odd = ["ND,2.5,fast", "1.5,ND,fast", "7.5,<5,slow", "-,1.5,slow", "8.5,-,slow"] * 2
    novikoff.train(write("\n".join(["a,b,y", *rows, *odd]))).save(tmp_path / "m.nvk")
    model = novikoff.load(tmp_path / "m.nvk")
    others = ["1.5,8.5", "8.5,1.5", "2.5,7.5"]
    above = model.scores(write("\n".join([*header, first, *others])))
    below = model.scores(write("\n".join(["a,b", *others, first])))
    assert np.array_equal(above, np.roll(below, 1, axis=0))
    with_units = write("\n".join(["a,b", "cm,kg", *others]))
    assert np.array_equal(model.scores(with_units), below[:-1])
