import gzip

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

from novikoff import DataError, read_libsvm
from novikoff.files import pieces
from novikoff.files.formats import libsvm
from novikoff.files.sources import Reading, open_source


@pytest.fixture(params=[7, 200, 2**20])
def any_piece_size(request, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", request.param)
    monkeypatch.setattr(libsvm, "BATCH_BYTES", 3 * request.param)


def assert_as_scikit_learn(path):
    (X, y), (their_X, their_y) = read_libsvm(path), load_svmlight_file(path)
    assert X.shape == their_X.shape
    for part in ("data", "indices", "indptr"):
        np.testing.assert_array_equal(getattr(X, part), getattr(their_X, part))
    np.testing.assert_array_equal(y, their_y)


@pytest.mark.parametrize("zero_based", [False, True])
def test_random_rows_whole_and_in_blocks(zero_based, tmp_path, any_piece_size):
    X, path = sparse.random(60, 9, 0.3, rng=0), str(tmp_path / "data")
    ids = np.arange(60)
    dump_svmlight_file(X, ids % 3, path, zero_based=zero_based, comment="a: b", query_id=ids)
    assert_as_scikit_learn(path)
    with open_source(path) as source:
        whole, blocks = source.read(), list(source.blocks(4))
    assert max(map(len, blocks)) <= 4
    assert whole.index_base == blocks[-1].index_base == (not zero_based)
    assert [block.place(i) for block in blocks for i in range(len(block))] == [
        f"{path}, line {line}" for line in range(5, 65)
    ]
    np.testing.assert_array_equal(np.hstack([block.X.data for block in blocks]), whole.X.data)
    np.testing.assert_array_equal(np.hstack([block.labels for block in blocks]), whole.labels)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda b: b.decode().encode("utf-16")])
def test_everything_that_the_format_allows(pack, saved, any_piece_size):
    text = "\ufeff# c\r\n\r\n+1 qid:12345678901234567 1:2\t3:4 # 5:6\r\n-1\r\n 2.5 2:1 1:3"
    path = saved(pack(text.encode()))
    X, y = read_libsvm(path)
    assert X.toarray().tolist() == [[2, 0, 4], [0, 0, 0], [3, 1, 0]]
    assert X.indices.tolist() == [0, 2, 0, 1]
    assert y.tolist() == [1, -1, 2.5]
    with open_source(path) as source:
        assert source.sparse


def test_hard_numbers_are_rounded_by_python(saved, any_piece_size):
    hard = ["9007199254740993", "4.9e-324", "0.1000000000000000055511151231257827"]
    X, y = read_libsvm(saved("".join(f"{number} 1:1 2:-{number}\n" for number in hard)))
    assert y.tolist() == (-X.data[1::2]).tolist() == [float(number) for number in hard]


def test_indices_stay_as_written_whatever_the_base(saved):
    for text, base in [("1 0:1 2:5", 0), ("1 2:5", 1)]:
        with open_source(saved(text)) as source:
            table = source.read()
        assert (table.X[0, 2], table.index_base) == (5, base)
    X, _ = read_libsvm(saved("1 2:5"), index_base=0, n_features=4)
    assert X.toarray().tolist() == [[0, 0, 5, 0]]
    with pytest.raises(DataError, match="has 2 features"):
        read_libsvm(saved("1 2:5"), n_features=1)
    with pytest.raises(DataError, match=r"line 2 has index 0.*--index-base 0"):
        read_libsvm(saved("1 1:1\n1 0:1"), index_base=1)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1 1:1 1:2", "index 1 twice"),
        ("1 2:1 1:1 2:2", "index 2 twice"),
        ("1 2147483648:1", "index 2147483648 is past the limit"),
        ("1 18446744073709551617:1", "past the limit"),
        ("1 -1:1", "'-1:1' is not index:value"),
        ("1 1:1 7", "'7' is not index:value"),
        ("1 1:nan", "'nan' of index 1 is not a finite number"),
        ("1 1:0,5", "'0,5' of index 1"),
        ("1 1:1e999", "1e999 is too large"),
        ("1,2 1:1", "not one label"),
        ("spam 1:1", "label 'spam'"),
        ("1:1 2:1", "no label"),
        ("1 1:1\r1 1:1", "carriage return"),
        ("1 1:1 # c\r1 1:1", "carriage return"),
    ],
)
def test_errors_name_the_file_and_line(row, message, saved, any_piece_size):
    path = saved("# top\n" + "1 1:1\n\n" * 20 + f"{row}\n1 1:1\n")
    with open_source(path) as source:
        for read in (source.read, lambda: list(source.blocks(5))):
            with pytest.raises(DataError, match=f"data, line 42.*{message}"):
                read()


def test_skipped_lines_still_count(saved):
    with open_source(saved("My data\n1 1:1\n"), Reading(skip=1)) as source:
        assert source.read().place(0).endswith("line 2")


@pytest.mark.parametrize("text", ["# nothing\n", "\ufeff"])
def test_no_rows(text, saved):
    with pytest.raises(DataError, match="no rows"):
        read_libsvm(saved(text))


@pytest.mark.parametrize("ending", ["", "\n"])
def test_a_line_past_the_limit(ending, saved, monkeypatch, any_piece_size):
    monkeypatch.setattr(libsvm, "MAX_LINE_BYTES", 100)
    with pytest.raises(DataError, match="line 2 is longer than the limit"):
        read_libsvm(saved("1 1:1\n1" + " 1:1" * 200 + ending))


@pytest.mark.parametrize(
    "name", ["a9a.t", "agaricus.txt.test", "heart_scale", "svmlight_classification.txt", "w8a"]
)
def test_public_files(name, real_data):
    assert_as_scikit_learn(real_data / "libsvm" / name)
    with open_source(real_data / "libsvm" / name) as source:
        assert source.sparse


@pytest.mark.parametrize(("name", "line"), [("invalid", 1), ("multilabel", 2)])
def test_public_files_with_faults(name, line, real_data):
    path = real_data / "libsvm" / f"svmlight_{name}.txt"
    with pytest.raises(DataError, match=f"line {line}:"), open_source(path) as source:
        source.read()
