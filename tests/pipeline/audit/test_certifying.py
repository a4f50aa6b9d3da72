import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest

from novikoff.errors import UsageError
from novikoff.pipeline.audit.certifying import certify
from novikoff.theory import Certificate

TEXTBOOK = {"x1": [3, 4, 1], "x2": [3, 3, 1], "y": [1, 1, -1]}


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_frame_with_its_labels_or_beside_them(frame):
    whole = frame(TEXTBOOK)
    beside = certify(X=whole[["x1", "x2"]], y=whole["y"])
    for verdict in (beside, certify(whole), certify(whole, "y"), certify(whole, target=3)):
        assert isinstance(verdict, Certificate)
        assert verdict.mistake_bound == pytest.approx(117)
    assert (verdict.features, verdict.positive) == (["x1", "x2"], "1")
    assert verdict.verify() and verdict.verify(whole[["x1", "x2"]], whole["y"])
    assert certify(whole, positive=-1).coef == pytest.approx(-beside.coef)
    assert not certify(whole, intercept=False).separable


def test_rows_of_a_file_count_from_0_with_those_that_have_no_label(tmp_path):
    path = tmp_path / "data.csv"
    path.write_text("x;note;y\n0;p;a\n7;q;\n1;r;a\n1;s;b\n1;t;b\n2;u;b\n")
    verdict = certify(path, "y", ignore="note", delimiter=";")
    assert verdict.errors.remove.tolist() == [2]
    assert 2 in verdict.rows and set(verdict.errors.conflicts[0]) <= {2, 3, 4}
    assert verdict.place(2).endswith("data.csv, line 4")
    assert verdict.verify()
    assert not replace(verdict, rows=np.array([0, 3])).verify()


def test_more_classes_get_a_verdict_each():
    frame = pd.DataFrame({"x": [0.5, 1, 2, 3, 4, 5], "y": [*"aabbcc"]})
    verdicts = certify(frame)
    assert {name: found.separable for name, found in verdicts.items()} == {
        "a": True,
        "b": False,
        "c": True,
    }
    assert verdicts.separable is False and "b: Not separable" in str(verdicts)
    assert all(found.verify() for found in verdicts.values())
    assert certify(frame, positive="c").separable
    assert not certify(frame[["x"]], frame.y, positive="b").separable


@pytest.mark.parametrize(
    ("arguments", "keywords", "message"),
    [
        ([np.eye(2)], {}, "needs its labels"),
        (["data.csv", [0, 1]], {}, "holds its own labels"),
        ([np.eye(2), [0, 1]], {"ignore": "x"}, "no setting 'ignore'"),
        ([np.eye(2), [0, 1]], {"positive": 2}, "no row has the label 2"),
        ([np.eye(2), [0, 1]], {"effort": 0}, "effort"),
        (["data.csv", "y"], {"target": "y"}, "not as both"),
        (["data.csv"], {"passes": 3}, "no setting 'passes'"),
        ([pd.DataFrame(TEXTBOOK)], {"positive": 2}, "no class 2"),
    ],
)
def test_bad_usage(arguments, keywords, message):
    with pytest.raises(UsageError, match=message):
        certify(*arguments, **keywords)


def test_arrays_load_no_reader():
    code = (
        "import sys; from novikoff.pipeline.audit.certifying import certify;"
        "certify([[0], [1]], [0, 1]);"
        "print({'numba', 'duckdb', 'novikoff.files', 'novikoff.features'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_titanic_with_random_labels_is_separable_and_says_that_it_means_little(real_data):
    frame = pd.read_csv(real_data / "tables/titanic.csv")
    frame["Survived"] = np.random.default_rng(0).permutation(frame["Survived"])
    verdict = certify(frame, "Survived")
    assert verdict.separable and verdict.optimal and verdict.verify()
    assert "almost any labelling" in str(verdict)


def test_ten_flipped_banknotes_are_among_the_rows_to_remove(real_data):
    table = np.loadtxt(real_data / "tables/banknote_authentication.csv", delimiter=",")
    y, wrong = table[:, -1] > 0, np.random.default_rng(0).choice(len(table), 10, replace=False)
    y[wrong] ^= True
    assert set(certify(table[:, :-1], y, bounds=True).errors.remove[:10]) == set(wrong)


def test_a_notebook_shows_the_fields_of_the_answer():
    html = certify(pd.DataFrame({**TEXTBOOK, "y": ["<i>", "<i>", "0"]}))._repr_html_()
    assert "<th>margin</th><td>0.4714" in html and "&lt;i&gt;" in html
    assert "<th>point</th>" not in html and "examples" not in html
