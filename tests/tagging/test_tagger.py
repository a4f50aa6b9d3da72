import copy
import json
import pickle
import random
from contextlib import suppress

import numpy as np
import pytest

import novikoff
from novikoff import DataError, ModelError, UsageError
from novikoff.saving.container import write_snapshot
from novikoff.tagging import training
from novikoff.tagging.conll import read_conll
from novikoff.tagging.tagger import Tagger

PARTS = ("train", "test")


@pytest.fixture(scope="module")
def trips(examples):
    return read_conll(examples / "trips.conll")


@pytest.fixture
def tagger(trips):
    return Tagger().fit(*trips)


def test_the_same_data_and_seed_give_the_same_file(trips, tmp_path):
    def file(seed):
        novikoff.save(Tagger(seed=seed).fit(*trips), tmp_path / "m")
        return (tmp_path / "m").read_bytes()

    assert file(0) == file(0) != file(1)


def test_a_saved_tagger_answers_and_goes_on_like_the_original(tagger, trips, tmp_path):
    novikoff.save(tagger, tmp_path / "m")
    taggers = [tagger, novikoff.load(tmp_path / "m"), pickle.loads(pickle.dumps(tagger))]
    for each in taggers:
        assert each.predict_marginals(trips[0]) == tagger.predict_marginals(trips[0])
    for each in taggers:
        each.partial_fit([["See", "Acme"]], [["O", "B-ORG"]])
    assert taggers[0].state_features_ == taggers[1].state_features_ == taggers[2].state_features_


def test_a_damaged_file_is_refused_or_safe_to_use(tagger, trips, tmp_path):
    rng, refused = random.Random(0), 0
    for _ in range(200):
        meta, arrays = tagger.snapshot()
        snapshot = type(tagger.snapshot())(meta := json.loads(json.dumps(meta)), arrays)
        if rng.random() < 0.3:
            array = arrays[name := rng.choice(list(arrays))]
            arrays[name] = rng.choice([array[1:], array.astype(float), array + 999, -array])
        else:
            while isinstance(value := meta[key := rng.choice(_keys(meta))], dict | list):
                if not value or rng.random() < 0.2:
                    break
                meta = value
            meta[key] = rng.choice([None, -1, 0, 3, 2**40, 1.5, "x", [], [[]], {}])
        write_snapshot("Tagger", snapshot, tmp_path / "m")
        try:
            loaded = novikoff.load(tmp_path / "m")
        except ModelError:
            refused += 1
            continue
        with suppress(DataError):  # it may now want other tokens
            assert np.isfinite(loaded.predict_proba(trips[0][:2])[0]).all()
    assert refused > 120


def _keys(container):
    return list(container) if isinstance(container, dict) else range(len(container))


def test_partial_fit_learns_a_new_label_and_keeps_the_old_ones(tagger, trips):
    words, labels = [["Alice", "joined", "Acme", "Ltd"]], [["B-PER", "O", "B-ORG", "I-ORG"]]
    assert tagger.partial_fit(words, labels).predict(words) == labels
    assert tagger.classes_ == ["B-LOC", "B-ORG", "B-PER", "I-LOC", "I-ORG", "I-PER", "O"]
    assert tagger.score(*trips) > 0.97


def test_spans_are_recognised_after_a_first_batch_without_any():
    tagger = Tagger().partial_fit([["hello"]], [["O"]]).partial_fit([["Oslo"]], [["B-LOC"]])
    assert tagger.learned.tagset.scheme == "BIO"


def test_an_interrupt_is_heard_within_a_pass_and_changes_nothing(tagger, trips):
    def interrupt(stage, done, planned):
        assert 0 < done < 1
        raise KeyboardInterrupt

    before = tagger.state_features_
    with pytest.raises(KeyboardInterrupt):
        tagger.partial_fit(
            [["new"] * 1000] * 200, [list("abcdefghij") * 100] * 200, progress=interrupt
        )
    assert tagger.state_features_ == before


def test_too_many_weights_are_refused(trips, monkeypatch):
    monkeypatch.setattr(training, "MAX_WEIGHTS", 800)
    with pytest.raises(DataError, match="limit of 800 weights"):
        Tagger().fit(*trips)


def test_empty_and_very_long_sentences():
    words, labels = [[], ["the", "dog"] * 50_000, []], [[], ["DET", "NOUN"] * 50_000, []]
    tagger = Tagger(passes=3).fit(words, labels)
    assert tagger.predict(words) == labels
    assert tagger.predict([]) == []
    assert tagger.predict_proba([[]])[0].shape == (0, 2)


def test_a_sentence_gets_the_same_answer_alone_as_among_others(tagger, trips):
    assert tagger.predict_marginals(trips[0]) == list(
        map(tagger.predict_marginals_single, trips[0])
    )


def test_given_features_follow_the_conventions_of_crfsuite():
    token = {"w": "x", "n": 2.5, "yes": True, "no": False, "in": {"a": "b"}, "set": ["p", "q"]}
    tagger = Tagger(passes=1).fit([[token], [["plain"]], [{}]], [["B"], ["A"], ["A"]])
    weights = {name: w for (name, label), w in tagger.state_features_.items() if label == "B"}
    assert set(weights) == {"w:x", "n", "yes", "in:a:b", "set:p", "set:q", "plain"}
    assert weights["n"] == pytest.approx(2.5 * weights["yes"])


def test_further_columns_are_features():
    tagger = Tagger().fit([[("run", "N")], [("run", "V")]], [["thing"], ["deed"]])
    assert tagger.predict([[("go", "V")], [("go", "N")]]) == [["deed"], ["thing"]]


def test_scikit_learn_can_search_over_it(trips):
    from sklearn.model_selection import GridSearchCV

    search = GridSearchCV(Tagger(), {"passes": [1, 5]}, cv=2, error_score="raise").fit(*trips)
    assert search.best_score_ > 0.8
    assert search.predict(trips[0]) == search.best_estimator_.predict(trips[0])


@pytest.mark.parametrize(
    ("sentences", "labels", "message"),
    [
        (["a b"], [["X", "Y"]], "Item 0 of the sentences is a str"),
        ([["a"]], ["X"], "Item 0 of the labels is a str"),
        ([["a"]], None, "Give the labels"),
        ([["a"], ["b"]], [["X"]], "1 lists of labels"),
        ([["a"], ["b", "c"]], [["X"], ["Y"]], "Sentence 1 has length 2"),
        ([["a"], ["b", None]], [["X"], ["Y", "Z"]], "Token 1 of sentence 1 is None"),
        ([["a", {"b": 1}]], [["X", "Y"]], "Token 1 of sentence 0"),
        ([[{"a": float("nan")}]], [["X"]], "Token 0 of sentence 0"),
        ([[{"a": None}]], [["X"]], "Token 0 of sentence 0"),
        ([[("a", "b"), ("c",)]], [["X", "Y"]], "a tuple of 2 strings"),
        ([[("a",)]], [["X"]], "must be a string"),
        ([["a"]], [[1]], "has the label 1"),
        ([[]], [[]], "no tokens"),
        ([[{}]], [["X"]], "no features"),
        ([["a"] * 2001], [list(map(str, range(2001)))], "limit is 2,000"),
    ],
)
def test_bad_input_is_named(sentences, labels, message):
    with pytest.raises(DataError, match=message):
        Tagger().fit(sentences, labels)


def test_bad_use_is_named(trips):
    for settings in ({"passes": 0}, {"margin": float("nan")}, {"seed": -1}, {"segment": True}):
        with pytest.raises(UsageError, match=next(iter(settings))):
            Tagger(**settings).fit(*trips)
    with pytest.raises(ModelError, match="Call fit first"):
        Tagger().predict([["a"]])


def test_english_parts_of_speech(real_data, tmp_path):
    train, test = (read_conll(real_data / f"sequences/en_ewt-ud-{p}.conllu.gz") for p in PARTS)
    tagger = Tagger().fit(*train)
    assert sum(map(len, train[0])) == 204_577
    assert tagger.score(*test) >= 0.951
    novikoff.save(tagger, tmp_path / "m")
    assert (tmp_path / "m").stat().st_size < 6e6

    chances = np.concatenate(tagger.predict_proba(test[0]))
    likeliest, sure = np.array(tagger.classes_)[chances.argmax(axis=1)], chances.max(axis=1)
    predicted = tagger.predict(test[0])
    assert (likeliest == np.concatenate(predicted)).all()
    excess = np.bincount((10 * sure).astype(int), sure - (likeliest == np.concatenate(test[1])))
    assert np.abs(excess).sum() / len(sure) < 0.015

    wrong = [i for i, labels in enumerate(test[1]) if labels != predicted[i]][:50]
    mended = [[part[i] for i in wrong] for part in test]
    others = [[each for i, each in enumerate(part) if i not in wrong] for part in test]
    updated = copy.copy(tagger).partial_fit(*mended)
    assert updated.score(*mended) > 0.995
    assert updated.score(*others) > tagger.score(*others) - 0.01


def test_chinese_words(real_data):
    train, test = (read_conll(real_data / f"sequences/zh_gsdsimp-ud-{p}.iob2.gz")[0] for p in PARTS)
    assert Tagger(segment=True).fit(train).evaluate(test).spans.f1 >= 0.926
