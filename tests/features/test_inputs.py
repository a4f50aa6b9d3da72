"""Files as users have them, at training and at prediction."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

import novikoff
from novikoff import DataError
from novikoff.features import inputs


@pytest.fixture(scope="module")
def fruit(examples):
    return pd.read_csv(examples / "fruit.csv")


@pytest.fixture(scope="module")
def model(examples):
    return novikoff.train(examples / "fruit.csv")


def test_libsvm_keeps_its_index_base(write):
    model = novikoff.train(write("1 0:1 2:5\n-1 1:1\n"), textbook=True)
    features, coef, intercept = model.weights()
    assert features == ["0", "1", "2"]
    assert model.scores(write("1 2:5\n")).tolist() == [5 * coef[0, 2] + intercept[0]]
    assert coef[0, 2] == 5


@pytest.mark.parametrize("textbook", [True, False])
def test_libsvm_rows_may_be_narrower_or_wider(write, caplog, textbook):
    model = novikoff.train(write("1 1:2 3:5\n-1 2:1\n"), textbook=textbook)
    narrow = model.scores(write("1 1:2\n"))
    assert not caplog.records
    assert model.scores(write("1 0:4 1:2 9:7\n")) == narrow
    assert "unseen" in caplog.text


def test_a_huge_libsvm_index_makes_no_huge_model(write):
    path = write("1 60000000:1\n-1 2:1\n")
    model = novikoff.train(path)
    assert model.weights().features == ["2", "60000000"]
    assert model.predict(path).tolist() == [1, -1]


def test_a_table_is_refused_by_a_libsvm_model(write, examples):
    with pytest.raises(DataError, match="trained on a LIBSVM file"):
        novikoff.train(write("1 1:1\n-1 2:1\n")).predict(examples / "xor.csv")


def test_what_pandas_adds_is_neither_a_row_nor_a_feature(write):
    frame = pd.DataFrame([[3.5, 3, 1], [4, 3, 1], [1, 1, -1], [0, 1, -1]])
    model = novikoff.train(write(frame.to_csv()))
    assert (model.report.rows, model.weights().features) == (4, ["0", "1"])


@pytest.mark.parametrize(
    "resave",
    [
        lambda frame: frame[frame.columns[::-1]].to_csv(index=False),
        lambda frame: frame.drop(columns=["fruit", "id"]).to_csv(index=False),
        lambda frame: frame.rename(columns=str.upper).assign(extra="x").to_csv(index=False),
        lambda frame: frame.to_csv(index=False, header=False),
        lambda frame: frame.drop(columns="fruit").to_csv(index=False, header=False),
        lambda frame: frame.to_csv(index=False, sep=";", decimal=","),
    ],
)
def test_columns_are_found_however_they_are_laid_out(model, fruit, write, resave):
    assert (model.scores(write(resave(fruit))) == model.scores(fruit)).all()


def test_a_missing_column_is_named(model, fruit):
    with pytest.raises(DataError, match="lacks the model's column 'colour'"):
        model.predict(fruit.drop(columns="colour"))


def test_blocks_change_nothing(model, fruit, monkeypatch):
    scores, confusion = model.scores(fruit), model.evaluate(fruit).confusion
    monkeypatch.setattr(inputs, "_BLOCK_ROWS", 7)
    assert (model.scores(fruit) == scores).all()
    assert (model.evaluate(fruit).confusion == confusion).all()


def test_measures_agree_with_scikit_learn(model, fruit):
    noisy = fruit.assign(fruit=np.roll(fruit.fruit, 1))
    result, predicted = model.evaluate(noisy), model.predict(noisy)
    assert (result.confusion == confusion_matrix(noisy.fruit, predicted)).all()
    np.testing.assert_allclose(
        [result.precision, result.recall, result.f1, result.support],
        precision_recall_fscore_support(noisy.fruit, predicted),
    )


def test_rows_with_no_label_are_left_out_and_counted(fruit, caplog):
    gappy = fruit.assign(fruit=fruit.fruit.mask(fruit.index < 3))
    model = novikoff.train(gappy)
    assert model.report.rows == model.evaluate(gappy).rows == 57
    assert caplog.text.count("Left out 3 rows with no label") == 2
    assert len(model.predict(gappy)) == 60


def test_labels_spelled_another_way_are_named(model, fruit):
    with pytest.raises(DataError, match=r"does not know, in 1 row.*'lemon\.'"):
        model.evaluate(fruit.assign(fruit=["lemon.", *fruit.fruit[1:]]))
    with pytest.raises(DataError, match="does not know, in 60 rows"):
        model.evaluate(fruit.assign(fruit=fruit.fruit.str[0]))


def test_a_rare_new_class_counts_as_an_error(model, fruit, caplog):
    result = model.evaluate(fruit.assign(fruit=["quince", *model.predict(fruit)[1:]]))
    assert (result.rows, result.accuracy) == (60, 59 / 60)
    assert "'quince'" in caplog.text


def test_adult_test_labels_are_named(real_data):
    model = novikoff.train(real_data / "tables/adult.data", max_iter=1)
    with pytest.raises(DataError, match=r"'<=50K\.', '>50K\.'"):
        model.evaluate(real_data / "tables/adult.test")


@pytest.mark.parametrize("target", ["width_cm", "weight_g", "id", "remark"])
def test_a_label_of_measurements_or_free_text_is_refused(fruit, target):
    frame = fruit.assign(remark=[f"crate {i} came in late" for i in fruit.id])
    with pytest.raises(DataError, match=r"--target; likely: 'fruit', 'colour'"):
        novikoff.train(frame, target)


def test_many_classes_are_accepted_when_the_user_insists(fruit):
    assert len(novikoff.train(fruit, "id", categorical="id").classes) == 60


def test_one_class_is_refused(fruit):
    with pytest.raises(DataError, match="only the class 'apple'"):
        novikoff.train(fruit[fruit.fruit == "apple"])


def test_a_slip_in_a_label_does_not_become_a_class(fruit, write):
    path = write(fruit.assign(fruit=["lemon.", *fruit.fruit[1:]]).to_csv(index=False))
    with pytest.raises(DataError, match=r"line 2: the label 'lemon\.' looks like a slip"):
        novikoff.train(path)
    assert len(novikoff.train(path, categorical="fruit").classes) == 4


def test_labels_like_version_numbers_are_not_merged_unasked(write):
    rows = "x,version\n1,1.0\n2,1.00\n3,1.1\n4,1.2\n"
    assert novikoff.train(write(rows)).classes.tolist() == [1.0, 1.1, 1.2]
    with pytest.raises(DataError, match=r"line 6: the labels '1\.10' and '1\.1' are the same"):
        novikoff.train(write(rows + "5,1.10\n"))
