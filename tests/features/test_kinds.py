import numpy as np
import pytest

from novikoff.errors import DataError, UsageError
from novikoff.features.choices import Columns, find_column
from novikoff.features.table import TableRecipe

ROWS = 40
NOISE = np.random.default_rng(0).normal(size=ROWS).round(3).tolist()


def use_of(recipe, name):
    if name in recipe.set_aside:
        return recipe.set_aside[name]
    if name in recipe.numbers.columns:
        return recipe.numbers.styled[name].measure
    return "text" if name in [part.column for part in recipe.words] else "category"


@pytest.mark.parametrize(
    ("name", "cells", "use"),
    [
        ("a", NOISE, "number"),
        ("a", [7] * ROWS, "constant"),
        ("a", [None] * ROWS, "constant"),
        ("a", ["Yes", "yes"] * 20, "constant"),
        ("a", [1, None] * 20, "category"),
        ("a", range(1, ROWS + 1), "an identifier"),
        ("a", [*range(1, ROWS), None], "an identifier"),
        ("id", [*map(str, range(1, ROWS)), "Total"], "an identifier"),
        ("RowNumber", range(9000, 9000 + ROWS), "an identifier"),
        ("a", range(1980, 1980 + ROWS), "number"),
        ("CustomerID", range(9000, 9000 + 7 * ROWS, 7), "an identifier"),
        ("humid", range(9000, 9000 + 7 * ROWS, 7), "number"),
        ("shop_id", [1, 2] * 20, "category"),
        ("a", [f"K-{i}" for i in range(ROWS)], "an identifier"),
        ("a", ["red", "dark blue", None, "green"] * 10, "category"),
        ("a", ["neither agree nor disagree", "do not know at all"] * 20, "category"),
        ("a", [f"the {i} parcels came late" for i in range(ROWS)], "text"),
        ("a", [f"送了{i}份菜都很好吃" for i in range(ROWS)], "text"),
        ("a", [*map(str, NOISE[1:]), "broken"], "number"),
        ("a", ["2", "3", "4", "5more"] * 10, "category"),
        ("a", [f"2024-03-{1 + i % 28:02}" for i in range(ROWS)], "date"),
        ("a", [f"{1 + i % 28}/3/2024" for i in range(ROWS)], "date"),
        ("a", ["unknown", *(f"2024-03-{1 + i % 28:02}" for i in range(1, ROWS))], "date"),
        ("a", [f"{i % 24}:{i:02}" for i in range(ROWS)], "duration"),
        ("a", [f"{i} days 01:00:00" for i in range(ROWS)], "duration"),
        ("a", ["ND"] * 25 + [f"0.{i}" for i in range(15)], "number"),
        ("a", [f"Room {i // 2}" for i in range(ROWS)], "category"),
        ("a", [f"{i // 4}{'AB'[i % 2]}" for i in range(ROWS)], "category"),
        ("a", [f"R$ {i}" for i in range(ROWS)], "number"),
        ("a", ["2", "3-", "3", "4-"] * 10, "category"),
        ("a", [f"192.168.100.{100 + i % 20}" for i in range(ROWS)], "category"),
        ("ID", [1000 + 7 * (i * 4 // 5) for i in range(ROWS)], "an identifier"),
    ],
)
def test_guesses(table, name, cells, use):
    recipe = TableRecipe.learn(table(**{name: list(cells), "other": NOISE}), {})
    assert use_of(recipe, name).startswith(use)


def test_what_is_set_aside_gets_a_note(table):
    notes = []
    TableRecipe.learn(table(id=range(ROWS), one=[1] * ROWS, x=NOISE), {}, note=notes.append)
    assert notes == ["Set aside 'id': an identifier.", "Set aside 'one': constant."]


def test_a_stray_word_among_numbers_gets_a_note_with_its_line(table):
    notes = []
    TableRecipe.learn(table(x=["broken", *map(str, NOISE)]), {}, note=notes.append)
    assert "'broken' (line 2)" in notes[0]


def test_a_count_is_the_data_when_there_is_nothing_else(table):
    assert TableRecipe.learn(table(x=range(ROWS)), {}).feature_names() == ["x"]


def test_unscaled_numbers_are_taken_as_given_but_for_a_counter(table):
    rows = table(count=range(ROWS), x=NOISE, one=[1] * ROWS)
    X = TableRecipe.learn(rows, {}, scaled=False).apply(rows)
    assert X.tolist() == [[x, 1] for x in NOISE]
    rows = table(x=[*map(str, NOISE), "broken"])
    with pytest.raises(DataError, match=r"line 42.*'broken'"):
        TableRecipe.learn(rows, {}, scaled=False)


def test_nothing_to_learn_from(table):
    with pytest.raises(DataError, match=r"No column is left.*'x': constant"):
        TableRecipe.learn(table(x=[1, 1]), {})


def test_the_user_overrides_guesses(table):
    rows = table(id=range(ROWS), zone=[1, 2] * 20, word=["a", "b"] * 20, x=NOISE)
    chosen = Columns(ignore="4", numeric="ID", categorical=["zone"], text=[3])
    recipe = TableRecipe.learn(rows, chosen.kinds(rows.names))
    assert [use_of(recipe, name) for name in rows.names] == [
        "number",
        "category",
        "text",
        "ignored",
    ]


def test_finding_columns():
    names = ["2", "a,b", "c"]
    assert [find_column(wanted, names, "") for wanted in ("2", 3, " C")] == ["2", "c", "c"]
    assert list(Columns(ignore=["a,b", "c,1"]).kinds(names)) == ["a,b", "c", "2"]
    with pytest.raises(UsageError, match="Did you mean 'colour'"):
        find_column("color", ["colour"], "--target")
    with pytest.raises(UsageError, match="both --ignore and --text"):
        Columns(ignore="c", text="c").kinds(names)
