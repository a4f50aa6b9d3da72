"""The compiled tagger against a few plain lines."""

import random
from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest

from novikoff import Perceptron
from novikoff.engine.shuffle import permute
from novikoff.tagging.chains import label_scores
from novikoff.tagging.tagger import Tagger

POS, BIO, BMES = ["a", "b", "c"], ["O", "B-X", "I-X", "B-Y", "I-Y"], ["B", "M", "E", "S"]


def legal(labels):
    pairs = list(pairwise(["O", *labels, "O"]))
    if set(labels) <= set(BMES):
        return all((a in "BM") == (b in "ME") for a, b in pairs)
    return all(a[2:] == b[2:] for a, b in pairs if b.startswith("I-"))


def labellings(names, n):
    return list(filter(legal, product(names, repeat=n)))


def sample(names, count, seed=0, longest=4):
    """Tokens with real values, so that no two labellings tie once the features have weights."""
    rng = random.Random(seed)
    lengths = [rng.randint(1, longest) for _ in range(count)]

    def token():
        return {f"f{k}": rng.randint(1, 999) / 64 for k in rng.sample(range(6), 4)}

    sentences = [[token() for _ in range(n)] for n in lengths]
    return sentences, [list(rng.choice(labellings(names, n))) for n in lengths]


def features(sentence, labels):
    found = Counter(pairwise(labels))
    for token, label in zip(sentence, labels, strict=True):
        found.update({(name, label): value for name, value in token.items()})
    return found


def score(weights, sentence, labels):
    return sum(weights.get(key, 0) * value for key, value in features(sentence, labels).items())


def weights_of(tagger):
    return tagger.state_features_ | tagger.transition_features_


@pytest.mark.parametrize(
    ("names", "longest"), [(POS, 5), (BIO, 4), (BMES, 6), ([f"t{i}" for i in range(35)], 2)]
)
def test_viterbi_and_max_marginals_equal_brute_force(names, longest):
    tagger = Tagger(passes=2).fit(*sample(names, 150, longest=2 + (longest > 2)))
    weights, names = weights_of(tagger), tagger.classes_
    for sentence in sample(names, 8, seed=1, longest=longest)[0]:
        totals = {y: score(weights, sentence, y) for y in labellings(names, len(sentence))}
        assert tuple(tagger.predict_single(sentence)) == max(totals, key=totals.get)
        [(scores, _)] = tagger.learned.apply(label_scores, [sentence])
        for t, (j, name) in product(range(len(sentence)), enumerate(names)):
            best = max((totals[y] for y in totals if y[t] == name), default=-np.inf)
            assert scores[t, j] == pytest.approx(best, abs=0.01)


@pytest.mark.parametrize(("names", "margin"), [(POS, 0), (POS, 30), (BIO, 300), (BMES, 30)])
def test_training_equals_the_plain_rule(names, margin):
    sentences, labels = sample(names, 40)
    names, w, total, order = sorted(names), Counter(), Counter(), np.empty(40, np.uint32)
    for number in range(3):
        permute(order, 7, number)
        for x, y in ((sentences[i], labels[i]) for i in order):

            def rank(z, x=x, y=y):
                pairs = list(zip(y, z, strict=True))
                cost = sum(margin / (3 if a == "O" else 1) for a, b in pairs if a != b)
                ties = [(a != b, -names.index(b)) for a, b in reversed(pairs)]
                return score(w, x, z) + cost, ties

            rival = max(labellings(names, len(x)), key=rank)
            w.update(features(x, y))
            w.subtract(features(x, rival))
            total.update(w)
    found = weights_of(Tagger(passes=3, margin=margin, seed=7).fit(sentences, labels))
    assert len(found) > 20
    for key in {*found, *total}:
        assert found.get(key, 0) == pytest.approx(total[key] / 120, abs=1e-3)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("margin", [0, 2])
def test_sentences_of_one_token_give_the_joint_perceptron(margin):
    rng = np.random.default_rng(0)
    X, y = rng.integers(-2, 3, (200, 5)).astype(float), rng.choice(POS, 200)
    sentences = [[{"bias": 1, **{str(j): v for j, v in enumerate(row)}}] for row in X]
    tagger = Tagger(passes=4, margin=margin, seed=3).fit(sentences, y[:, None].tolist())
    options = {"multiclass": "joint", "keep": "averaged", "order": "shuffle", "random_state": 3}
    plain = Perceptron(max_iter=4, margin=margin, **options).fit(X, y)
    weights = tagger.state_features_
    ours = [[weights.get((name, label), 0) for name in [*"01234", "bias"]] for label in POS]
    np.testing.assert_allclose(ours, np.c_[plain.coef_, plain.intercept_], atol=1e-5)
    assert not tagger.transition_features_


def test_templates_give_the_features_that_they_name():
    sentences = [
        ["İlse", "ran", "99km", "ΟΔΟΣ"],
        ["ran"],
        [],
        ["Aaa", "", "東京タワー", "a\0\ud800"],
    ]
    labels = [["a", "b", "c", "a"], ["c"], [], ["b", "b", "a", "c"]]
    from_words = Tagger().fit(sentences, labels)
    templates = from_words.learned.lexicon.templates
    padded = [["", "", *sentence, "", ""] for sentence in sentences]
    spelled = [
        [
            [templates.name(k, p[i : i + 5]) for k in range(len(templates))]
            for i in range(len(p) - 4)
        ]
        for p in padded
    ]
    assert {"suffix2[0]=km", "shape[0]=9x", "lower[-1]=ran lower[0]=99km"} < set(spelled[0][2])
    assert weights_of(from_words) == weights_of(Tagger().fit(spelled, labels))


def test_a_very_long_sentence_keeps_small_differences():
    tagger = Tagger().fit([[{"a": 1}], [{"b": 1}]], [["A"], ["B"]])
    sentence = [{"a": 1000}, {"b": 0.1}] * 50_000
    assert tagger.predict_single(sentence) == ["A", "B"] * 50_000
    assert (tagger.predict_proba([sentence])[0].argmax(axis=1) == [0, 1] * 50_000).all()
