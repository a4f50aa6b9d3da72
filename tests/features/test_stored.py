import json

import numpy as np
import pandas as pd
import pytest

import novikoff
from novikoff import Model, ModelError
from novikoff.training import Snapshot

FRAME = pd.DataFrame(
    {
        "x": [1.5, 2, 3, 4],
        "day": ["2024-01-05", "2024-02-05", "2024-03-05", "2024-04-05"],
        "c": ["p", "q", "p", "q"],
        "t": ["it is good", "it is very good", "it is bad", "bad it is"],
        "same": 1,
        "y": ["a", "a", "b", "b"],
    }
)


@pytest.fixture(params=["table", "libsvm"])
def source(request, tmp_path):
    (path := tmp_path / "rows").write_text("1 1:2 3:5\n-1 2:1\n")
    return FRAME if request.param == "table" else path


def test_a_restored_model_scores_the_same(source):
    model = novikoff.train(source)
    meta, arrays = model.snapshot()
    restored = Model.restore(Snapshot(json.loads(json.dumps(meta)), arrays))
    assert (restored.scores(source) == model.scores(source)).all()


def test_a_damaged_recipe_array_is_refused(source):
    meta, arrays = novikoff.train(source).snapshot()
    for name, array in arrays.items():
        if name.startswith("learner."):
            continue
        impossible = np.full_like(array, -1 if array.dtype.kind == "i" else np.nan)
        for damaged in (array[1:], array[None], array.astype(np.float32), impossible):
            with pytest.raises(ModelError):
                Model.restore(Snapshot(meta, {**arrays, name: damaged}))


def replacements(value, new):
    """Copies of a JSON value, each with one of its parts replaced."""
    yield new
    if isinstance(value, dict):
        for key in value.keys() - {"learner", "rows"}:
            yield from ({**value, key: part} for part in replacements(value[key], new))
    elif isinstance(value, list) and value:
        yield from ([part, *value[1:]] for part in replacements(value[0], new))


@pytest.mark.parametrize("new", [7, [[]], {"a": 1}], ids=str)
def test_a_value_of_the_wrong_type_is_refused(source, new):
    meta, arrays = novikoff.train(source).snapshot()
    for damaged in replacements(meta, new):
        # Loading a file turns the plain errors into a ModelError.
        with pytest.raises((ModelError, KeyError, TypeError)):
            Model.restore(Snapshot(damaged, arrays))
