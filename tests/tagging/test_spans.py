import random

import numpy as np
import pytest

from novikoff.tagging.spans import Tagset
from novikoff.tagging.tagger import Tagger


def chunks(labels):
    """The rules of conlleval, one token at a time."""
    found, start, before = set(), None, "O"
    for i, label in enumerate([*labels, "O"]):
        if start is not None and (
            label[0] in "BSO" or before[0] in "ES" or label[2:] != before[2:]
        ):
            found.add((before[2:], start, i - 1))
            start = None
        start, before = i if start is None and label != "O" else start, label
    return found


def test_spans_are_read_as_conlleval_reads_them():
    rng, names = random.Random(0), ["O", *(f"{role}-{kind}" for role in "BIES" for kind in "XY")]
    for _ in range(100):
        sentences = [rng.choices(names, k=rng.randint(0, 5)) for _ in range(3)]
        starts = np.cumsum([0, *map(len, sentences)])
        numbers = np.array([names.index(name) for each in sentences for name in each], int)
        pairs = zip(sentences, starts, strict=False)
        expected = {(kind, a + at, b + at) for each, at in pairs for kind, a, b in chunks(each)}
        assert Tagset(names, "BIO").spans(numbers, starts) == expected


@pytest.mark.parametrize(
    ("labels", "scheme"),
    [
        ("B-X I-X O B-Y", "BIO"),
        ("B I O B", "BIO"),
        ("B-X E-X O S-Y", "BIOES"),
        ("B_X I_X L_X U_Y", "BIOES"),
        ("B M E S", "BIOES"),
        ("I-X I-X B-X O I-Y", "IOB1"),
        ("NOUN B-X I-X", None),
        ("U L U U U L", None),
        ("O O", None),
    ],
)
def test_the_scheme_is_recognised_and_legal_labels_are_learned(labels, scheme):
    labels = [labels.split()]
    words = [[f"w{i}" for i in range(len(labels[0]))]]
    tagger = Tagger().fit(words, labels)
    assert tagger.learned.tagset.scheme == scheme
    assert tagger.predict(words) == labels


def test_an_illegal_sequence_is_never_predicted_even_if_training_had_one(caplog):
    words = [["go", "New", "York"], ["New", "York"], ["to", "York"]]
    labels = [["O", "B-L", "I-L"], ["B-L", "I-L"], ["O", "I-L"]]
    tagger = Tagger().fit(words, labels)
    assert "respelled to mark the same spans: 1 of 7" in caplog.text
    assert tagger.predict([["to", "York"], ["York"]]) == [["O", "B-L"], ["B-L"]]
    assert tagger.predict_marginals_single(["York"])[0]["I-L"] == 0


def test_a_lone_character_has_a_label_even_if_every_word_was_longer():
    assert Tagger(segment=True).fit([["ab", "cd"]]).predict(["a", "", "abcd"]) == [
        ["a"],
        [],
        ["ab", "cd"],
    ]


def test_evaluation_counts_spans_by_type():
    words = [["a1", "a2", "o1", "b1"]]
    tagger = Tagger().fit(words, [["B-X", "I-X", "O", "B-Y"]])
    result = tagger.evaluate(words, [["B-X", "O", "B-Z", "B-Y"]])
    assert (result.tokens, result.accuracy) == (4, 0.5)
    assert result.types == {"X": (1, 1, 0), "Y": (1, 1, 1), "Z": (1, 0, 0)}
    assert (result.spans.precision, result.spans.recall, result.spans.f1) == (1 / 2, 1 / 3, 0.4)
