from contextlib import ExitStack
from fractions import Fraction

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

from novikoff.features.moments import Moments, exact_sum
from novikoff.files.table import RowNumbers, Table
from novikoff.pipeline.backends import cache
from novikoff.pipeline.backends.packing import packed

floats = st.floats(allow_nan=False, allow_infinity=False)
decimals = st.builds(
    lambda n, places: n / 10**places, st.integers(-(2**32), 2**32), st.integers(0, 7)
)


@given(st.sampled_from([0.0, 1.0, -0.5, 0.001]), st.lists(floats | decimals, max_size=3))
def test_packing_loses_nothing_whatever_comes_late(usual, late):
    values = np.array([usual] * 300 + late)
    small = packed(values)
    assert small.restored().tolist() == values.tolist()
    assert late or small.stored.itemsize == 1


@pytest.mark.parametrize("sparse", [False, True])
def test_dealt_blocks_hold_every_row_once_and_from_all_over(monkeypatch, sparse):
    monkeypatch.setattr(cache, "CHUNK_BYTES", 300)
    monkeypatch.setattr(cache, "BLOCK_CHUNKS", 16)
    random = np.random.default_rng(0)
    X = random.normal(size=(900, 6)) * (random.random((900, 6)) < 0.4)
    X[:300], X[300:450] = X[:300].round(2), 0
    with ExitStack() as cleanup:
        rows, seen = cache.RowCache(cleanup), []
        for part in np.split(np.arange(900), 6):
            block = scipy.sparse.csr_matrix(X[part]) if sparse else X[part]
            rows.append(cache.PackedRows.of(block, part))
        for chunks in rows.blocks(seed=1):
            block, numbers = rows.take(chunks)
            assert np.array_equal(block.toarray() if sparse else block, X[numbers])
            assert list(rows.row_numbers(chunks)) == list(numbers)
            assert numbers.min() < 100 and numbers.max() > 780
            seen += numbers.tolist()
    assert sorted(seen) == list(range(900)) != seen


@given(st.lists(floats))
def test_an_exact_sum_is_exact(values):
    assert exact_sum(np.array(values)) == sum(map(Fraction, values))


@pytest.mark.parametrize("size", [1e-300, 1, 1e300])
def test_merged_moments_are_those_of_all_rows(size):
    values = np.sort(np.random.default_rng(0).normal(5, 2, 100))
    first, none, second = (Moments.of([part * size]) for part in np.split(values, [30, 30]))
    merged = none.merged(first).merged(none).merged(second)
    np.testing.assert_allclose(
        [*merged.mean, *merged.spread], [values.mean() * size, values.std() * size]
    )


def test_a_cached_table_comes_back_as_it_was():
    whole = np.arange(-3000.0, 3000)
    columns = {
        "whole": whole,
        "decimals": whole / 100,
        "thirds": whole / 3,
        "gaps": np.where(whole == 7, np.nan, whole),
        "words": np.array(["a", None] * 3000, object),
    }
    with ExitStack() as cleanup:
        tables = cache.TableCache(cleanup)
        tables.append(Table(columns, RowNumbers("table", range(6000))))
        (back,) = tables.map(lambda table: table.columns, list(columns))
    for name, column in columns.items():
        np.testing.assert_array_equal(back[name], column, strict=True)
