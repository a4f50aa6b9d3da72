import pytest

from novikoff.cli.commands import plot
from novikoff.show.picture_files import PICTURES

# Matplotlib writes each text of an SVG file in a comment beside its outlines.
WORDS = {
    "overview": "After update 7 of 7: no mistakes",
    "boundary": "x1 + x2 - 3 = 0",
    "update": "Update 7 corrects row 3",
    "mistakes": "<!-- mistakes -->",
    "loss": "<!-- loss -->",
    "bound": "bound allows 117",
    "weights": "toward class 1",
    "confusion": "100.0% right, of 3 rows",
    "certificate": "the widest gap is 2.828 wide",
    "labellings": "8 of 8 labellings",
}


def test_the_command_offers_every_picture():
    assert plot.PICTURES == PICTURES == tuple(WORDS)


@pytest.mark.parametrize("picture", WORDS)
def test_each_picture(cli, examples, tmp_path, picture):
    still = tmp_path / "still.svg"
    assert cli("plot", examples / "textbook.csv", "-o", still, "--picture", picture).status == 0
    assert WORDS[picture] in still.read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "start"),
    [("a.PNG", b"\x89PNG"), ("a.pdf", b"%PDF"), ("a.gif", b"GIF89a"), ("a.html", b"<!doctype")],
)
def test_the_name_chooses_the_kind(cli, examples, tmp_path, name, start):
    ended = cli("plot", examples / "xor.csv", "--kernel", "rbf", "-o", tmp_path / name)
    assert (ended.status, ended.out) == (0, "")
    assert (tmp_path / name).read_bytes().startswith(start)


def test_letters_with_no_font_get_one_note(cli, tmp_path):
    (tmp_path / "old.csv").write_text("\U00013000\U00013001,y\n1,a\n2,b\n", "utf-8")
    ended = cli("plot", tmp_path / "old.csv", "-o", tmp_path / "a.png", "--picture", "boundary")
    assert ended.status == 0 and ended.err.count("No font here") == 1


@pytest.mark.parametrize(
    ("data", "name", "options", "status", "words"),
    [
        ("textbook", "a.jpg", [], 2, ".png, .svg, .pdf, .gif, .html"),
        ("textbook", "a.gif", ["--step", 1], 2, "whole run"),
        ("textbook", "a.png", ["--step", 9], 2, "from 0 to 7"),
        ("textbook", "a.png", ["--step", 1, "--picture", "loss"], 2, "not with loss"),
        ("textbook", "absent/a.png", [], 2, "no folder"),
        ("wine", "a.png", [], 2, "--positive"),
        ("xor", "a.png", ["--picture", "bound"], 1, "separable"),
    ],
)
def test_refusals_leave_no_file(cli, examples, tmp_path, data, name, options, status, words):
    ended = cli("plot", examples / f"{data}.csv", "-o", tmp_path / name, *options)
    assert ended.status == status and words in ended.err
    assert not list(tmp_path.iterdir())


def test_a_model_is_judged_on_a_file(cli, examples, tmp_path):
    data, model, still = examples / "noisy.csv", tmp_path / "a.nvk", tmp_path / "a.svg"
    assert cli("plot", data, "--picture", "roc", "-o", still).status == 0
    assert "AUC" in still.read_text("utf-8")
    cli("train", data, "-o", model)
    assert cli("plot", data, "--model", model, "--picture", "confusion", "-o", still).status == 0
    assert "right, of 60 rows" in still.read_text("utf-8")
    refused = cli("plot", data, "--picture", "roc", "--margin", 0, "-o", still)
    assert refused.status == 2 and "no options of a run" in refused.err
