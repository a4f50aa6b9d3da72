"""Models and their results in notebooks and in pictures."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn import calibration, metrics

import novikoff
from novikoff.show.pictures import judging
from tests.pipeline.test_deciding import payments


@pytest.fixture(scope="module")
def judged():
    frame = payments(1500)[0]
    model = novikoff.train(frame, positive="fraud", recall=0.7, test=frame)
    return model, frame.label == "fraud", model.predict_proba(frame)[:, 0]


def test_notebook_tables_keep_users_text_as_text():
    frame = payments(200)[0].rename(columns={"a": "<b>a", "label": "<b>y"}).replace("ok", "<b>ok")
    model = novikoff.train(frame, cv=2, positive="<b>ok")
    for shown in (model, model.report.cv, model.weights()):
        html = shown._repr_html_()
        assert html.startswith("<table") and "&lt;b&gt;ok" in html and "<b>" not in html


def test_the_curves_enclose_their_measures(judged):
    model, truth, chances = judged
    curve, _, own = judging.roc(model.report.test, ax=Figure().subplots()).lines
    assert metrics.auc(*curve.get_data()) == pytest.approx(metrics.roc_auc_score(truth, chances))
    assert own.get_ydata()[0] == np.mean(chances[truth] > model.threshold)
    drawn = judging.precision_recall(model.report.test, ax=Figure().subplots())
    recall, precision = drawn.lines[0].get_data()
    average = metrics.average_precision_score(truth, chances)
    assert np.diff(recall) @ precision[1:] == pytest.approx(average)


def test_reliability_is_the_calibration_curve(judged):
    model, truth, chances = judged
    drawn = judging.reliability(model.report.test, ax=Figure().subplots()).lines[1].get_data()
    np.testing.assert_allclose(
        drawn[::-1], calibration.calibration_curve(truth, chances, n_bins=10)
    )


def test_a_curve_needs_an_evaluation_of_two_classes(examples):
    model = novikoff.train(examples / "fruit.csv", cv=2)
    with pytest.raises(novikoff.UsageError, match="two classes"):
        judging.roc(model.report.cv)
    with pytest.raises(novikoff.UsageError, match=r"model\.evaluate"):
        judging.reliability(model)
