import itertools
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_matrix, vstack
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.preprocessing import StandardScaler, normalize

from novikoff.errors import DataError
from novikoff.features import words
from novikoff.features.dates import days
from novikoff.features.design import Design
from novikoff.features.indexed import IndexedRecipe
from novikoff.features.labels import Labels
from novikoff.features.spelling import cell_counts
from novikoff.features.table import TableRecipe
from novikoff.features.terms import Terms, words_of
from novikoff.files.table import SparseTable

TEXTS = ["Good food, good price", "bad food", None, "很好吃", "不好吃 bad!", "नमस्ते दुनिया"]


def test_numbers_are_standardised_as_scikit_learn_does(table):
    values = np.random.default_rng(0).lognormal(size=(700, 400))  # more than one block
    rows = table(**{f"x{j}": column for j, column in enumerate(values.T)})
    X = TableRecipe.learn(rows, {}).apply(rows)
    np.testing.assert_allclose(X, StandardScaler().fit_transform(values), atol=1e-12)


@pytest.mark.parametrize("values", [[1e308, -1e308], [3e-310, 1e-310], [1.7e9 + 1, 1.7e9]])
def test_extreme_numbers_are_standardised_too(table, values):
    rows = table(x=values)
    np.testing.assert_allclose(TableRecipe.learn(rows, {}).apply(rows), [[1], [-1]])


@pytest.mark.parametrize("wild", [[999999], [-9999 - i for i in range(15)], [1e308, -1e308]])
@pytest.mark.parametrize("centre", [0, 100])
def test_wild_values_do_not_flatten_a_column(table, wild, centre):
    tame = np.random.default_rng(0).normal(centre, size=200)
    rows, notes = table(ordinary=np.resize(tame, 201 + len(wild)), x=[*tame, None, *wild]), []
    recipe = TableRecipe.learn(rows, {}, note=notes.append)
    [(low, high)] = recipe.numbers.limits.values()
    assert centre - 12 < low < tame.min() < tame.max() < high < centre + 12
    expected = StandardScaler().fit_transform(rows["x"].clip(low, high)[:, None])
    np.testing.assert_allclose(recipe.apply(rows)[:, 1:], np.nan_to_num(expected), atol=1e-12)
    assert "'x' lie far" in notes[-1]
    with pytest.raises(DataError, match="infinite"):
        recipe.apply(table(ordinary=[0], x=[np.inf]))


@pytest.mark.parametrize(
    ("values", "scaled"),
    [
        (np.random.default_rng(0).lognormal(0, 3, 2000), True),
        ([0] * 95 + [9999] * 5, True),
        ([v for i in range(20) for v in (0.5, 1, 2, 3, 1e6 + i)], True),
        ([0.5, 1, 2, 3] * 20 + [1e6], False),
    ],
    ids=["long tail", "rare flag", "second cluster", "unscaled"],
)
def test_other_far_values_get_no_limits(table, values, scaled):
    assert not TableRecipe.learn(table(x=values), {}, scaled).numbers.limits


def test_a_missing_number_is_the_training_mean(table):
    recipe = TableRecipe.learn(table(x=[1, None, 5]), {}, scaled=False)
    assert recipe.apply(table(x=[None, 100])).tolist() == [[3], [100]]


@pytest.mark.parametrize("cells", [[1, np.inf], ["1", "many"]])
def test_a_bad_number_is_refused_with_its_line(table, cells):
    with pytest.raises(DataError, match=r"line 3: .*column 'x'"):
        TableRecipe.learn(table(x=[1, 2]), {}).apply(table(x=cells))


def test_categories_ignore_case_and_spaces_and_unseen_ones_are_zero(table):
    recipe = TableRecipe.learn(table(c=["new  york", "New York", "New York", None, "1", "1"]), {})
    assert recipe.feature_names() == ["c=(missing)", "c=1", "c=New York"]
    notes = []
    X = recipe.apply(table(c=["NEW YORK", "Oslo", None, "1.0"]), note=notes.append)
    assert X.toarray().tolist() == [[0, 0, 1], [0, 0, 0], [1, 0, 0], [0, 1, 0]]
    assert "unseen" in notes[0]


def test_text_is_tf_idf_of_words_and_pairs(table):
    rows = table(t=TEXTS)
    X = TableRecipe.learn(rows, {"t": "text"}).apply(rows)
    peer = TfidfVectorizer(tokenizer=words_of, token_pattern=None, ngram_range=(1, 2), binary=True)
    expected = peer.fit_transform([text or "" for text in TEXTS])
    halved = [0.5 if " " in term else 1 for term in peer.get_feature_names_out()]
    expected = normalize(expected.multiply(halved))
    assert X.shape == expected.shape
    np.testing.assert_allclose((X @ X.T).toarray(), (expected @ expected.T).toarray())


def test_pairs_can_be_left_out(table):
    rows = table(t=["good food", "good food", "bad"])
    recipe = TableRecipe.learn(rows, {"t": "text"}, design=Design(pairs=False))
    assert (recipe.width, recipe.apply(rows).getnnz(axis=1).tolist()) == (3, [2, 2, 1])


def test_words_of_one_row_are_not_stored(table):
    (part,) = TableRecipe.learn(table(t=TEXTS), {"t": "text"}).words
    assert set(part.terms) == {"", "food", "bad", "好", "吃", "好 吃"}


def test_words_keep_their_vowel_signs():
    assert words_of(TEXTS[-1]) == TEXTS[-1].split()


def test_hashes_stay_as_saved_models_know_them(table):
    (part,) = TableRecipe.learn(table(t=["good food"]), {"t": "text"}).words
    assert part.hashes.tolist() == [1313151, 6553943, 16027628]


def test_a_long_text_column_is_learned_from_an_even_sample(table, monkeypatch):
    monkeypatch.setattr(words, "_SAMPLE_CHARACTERS", 100)
    monkeypatch.setattr(words, "_BLOCK_CHARACTERS", 20)
    rows = table(t=["early"] * 100 + ["late"] * 100)
    recipe = TableRecipe.learn(rows, {"t": "text"})
    assert sorted(recipe.feature_names()) == ["t: early", "t: late"]
    assert recipe.apply(rows).sum(axis=0).tolist() == [[100, 100]]


@given(
    st.lists(
        st.tuples(st.none() | st.floats(-1e6, 1e6), st.sampled_from("aAb"), st.text(min_size=1)),
        min_size=1,
        max_size=12,
    ),
    st.integers(1, 5),
)
def test_blocks_give_the_rows_of_the_whole(table, cells, size):
    rows = table(**dict(zip("xct", zip(*cells, strict=True), strict=True)))
    recipe = TableRecipe.learn(rows, {"x": "numeric", "c": "categorical", "t": "text"})
    in_blocks = vstack([recipe.apply(block) for block in rows.split(size)])
    assert (in_blocks != recipe.apply(rows)).nnz == 0


@pytest.mark.parametrize(
    "text",
    ["2024-03-25", "2024/3/25", "25.03.2024", "25/03/24", "25-Mar-2024", "March 25, 2024",
     "2024年3月25日", "2024-03-25T02:00:00+02:00", "25/3/2024 12:00 AM",
     "2024-03-25 01:00:00 +0100", "Mon, 25 Mar 2024 00:00:00 GMT", "March 25th, 2024",
     "Mon Mar 25 00:00:00 +0000 2024", "25/Mar/2024:00:00:00 -0000"],
)  # fmt: skip
def test_dates(text):
    assert days(text)["dmy"] == np.datetime64("2024-03-25").astype(int)


@pytest.mark.parametrize(
    ("cells", "names", "values"),
    [
        (["10", "9", "+1", "+1", "1.0", "-1"], ["-1", "+1", "9", "10"], [-1, 1, 9, 10]),
        (["yes", "No", "YES", "yes", None], ["No", "yes"], ["No", "yes"]),
        (["007", "010"], ["007", "010"], ["007", "010"]),
        (["True", "False"], ["False", "True"], [False, True]),
    ],
)
def test_labels(cells, names, values):
    labels = Labels.learn(cell_counts(np.array([cell or "" for cell in cells], object)))
    assert (labels.names, labels.values.tolist()) == (names, values)


def libsvm(X):
    X = csr_matrix(X, dtype=float)
    return SparseTable(X, np.ones(X.shape[0]), int(X.indices.min() > 0), str)


def test_dense_libsvm_measurements_are_standardised():
    values = np.random.default_rng(0).normal(50, 9, size=(30, 4))
    rows = libsvm(values)
    X = IndexedRecipe.learn(rows).apply(rows)
    np.testing.assert_allclose(X, StandardScaler().fit_transform(values), atol=1e-12)


def test_sparse_libsvm_rows_stay_sparse_and_the_table_unchanged():
    values = np.diag(np.arange(1.0, 11))
    rows = libsvm(values)
    assert (IndexedRecipe.learn(rows).apply(rows).toarray() == np.eye(10)).all()
    assert (rows.X.toarray() == values).all()


@pytest.mark.parametrize("width", [5, 200])
def test_gaps_in_dense_libsvm_rows_are_zeros(width):
    random = np.random.default_rng(0)
    values = random.normal(50, 9, (30, width)) * (random.random((30, width)) < 0.7)
    values[0], values[:, 2] = 1.0, 0.1
    rows = libsvm(values)
    X = IndexedRecipe.learn(rows).apply(rows)
    np.testing.assert_allclose(X, StandardScaler().fit_transform(values), atol=1e-12)
    assert not X[:, 2].any()


@pytest.mark.parametrize("size", [1e-300, 9, 1e308])
def test_sparse_libsvm_columns_are_divided_by_their_mean_size(size):
    random = np.random.default_rng(0)
    values = random.uniform(-1, 1, (200, 7)) * (random.random((200, 7)) < 0.1)
    rows, sizes = libsvm(values * size), abs(values).sum(axis=0) / (values != 0).sum(axis=0)
    np.testing.assert_allclose(IndexedRecipe.learn(rows).apply(rows).toarray(), values / sizes)


def test_a_shared_unit_is_read_and_another_refused(table):
    recipe = TableRecipe.learn(table(w=[f"{grams} g" for grams in range(11)]), {}, scaled=False)
    assert recipe.apply(table(w=["2.5g", "7", None])).tolist() == [[2.5], [7], [5]]
    with pytest.raises(DataError, match=r"line 2.*numbers in g.*'2 kg'"):
        recipe.apply(table(w=["2 kg"]))


def test_a_doubtful_date_is_refused_by_a_model_of_plain_ones(table):
    recipe = TableRecipe.learn(table(d=["2024-03-25", "2024-04-01"]), {})
    with pytest.raises(DataError, match="--date-order"):
        recipe.apply(table(d=["01/02/24"]))


@given(st.lists(st.text() | st.text("ab É好!-[\\`\n\u2003\U0001f600"), min_size=1, max_size=5))
def test_the_compiled_loop_hashes_the_words_that_plain_python_finds(texts):
    expected = set()
    for row, text in enumerate(texts):
        codes = [zlib.crc32(word.encode()) for word in words_of(text)]
        pairs = [a << 32 | b for a, b in itertools.pairwise(codes)]
        for start, terms in [(0, codes), (2**23, pairs)]:
            expected |= {(row, start + (t * 0x9E3779B97F4A7C15 % 2**64 >> 41)) for t in terms}
    assert list(zip(*Terms(texts, True, False).by_row(), strict=True)) == sorted(expected)


def test_characters_are_the_runs_of_two_to_five_within_words(table):
    texts = ["cards arrived", "my card", "héllo cart", "arrival"]
    recipe = TableRecipe.learn(table(t=texts), {"t": "text"}, design=Design(characters=True))
    ours = recipe.apply(table(t=texts))[:, recipe.words[0].hashes >= 2**24] > 0
    theirs = CountVectorizer(analyzer="char_wb", ngram_range=(2, 5)).fit_transform(texts) > 0
    assert ours.shape == theirs.shape
    np.testing.assert_array_equal(*((1 * X @ X.T).toarray() for X in (ours, theirs)))


def test_curves_interpolate_between_their_knots(table):
    random = np.random.default_rng(0)
    rows = table(x=random.lognormal(size=300), flag=random.integers(2, size=300))
    recipe = TableRecipe.learn(rows, {}, design=Design(curves=True))
    weights = random.normal(size=(1, recipe.width))
    new = table(x=[-5, 0.3, 1.7, 1e300], flag=[0, 1, 0.5, 1])
    shapes = [recipe.curves.shape(j, weights) for j in range(2)]
    expected = [np.interp(new[n], k, h[0]) for n, (k, h) in zip(new.names, shapes, strict=True)]
    np.testing.assert_allclose(recipe.apply(new) @ weights[0], sum(expected))
    np.testing.assert_allclose(recipe.apply(rows).mean(axis=0), 0, atol=1e-12)
    assert recipe.feature_names()[-1] == "flag: 0 to 1"
    assert recipe.encode_record({"x": 0.3, "flag": 1})[1] == recipe.apply(new)[1].tolist()


def test_columns_in_one_unit_can_share_a_scale(table):
    random = np.random.default_rng(0)
    pixels = random.integers(256, size=(200, 12)) * (random.random((200, 12)) < 0.5)
    pixels[:, 0], pixels[0] = random.integers(3, size=200), 255
    rows, auto = table(**{f"p{j}": column for j, column in enumerate(pixels.T)}), Design("auto")
    assert (TableRecipe.learn(rows, {}, design=auto).apply(rows) == pixels / 255).all()
    sparse = libsvm(pixels)
    assert (IndexedRecipe.learn(sparse, design=auto).apply(sparse).toarray() == pixels / 255).all()
    mixed = table(**{f"p{j}": column * 2.0**j for j, column in enumerate(pixels.T)})
    assert len(set(TableRecipe.learn(mixed, {}, design=auto).numbers.scale)) == 12


def test_many_rows_scale_common_features_down(monkeypatch):
    monkeypatch.setattr("novikoff.features.indexed._MANY_ROWS", 100)
    values = np.eye(900)
    values[:, 0] = 1
    rows, counts = libsvm(values), values.sum(axis=0)
    X = IndexedRecipe.learn(rows).apply(rows)
    np.testing.assert_allclose(X.toarray(), values / (1 + counts / 300) ** 0.25)
