"""Recipes as JSON and named arrays, and back. Each part checks its own fields when it is made."""

from dataclasses import fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from novikoff.features.base import Recipe, are_texts, require
from novikoff.features.categories import Categories
from novikoff.features.curves import Curves
from novikoff.features.indexed import IndexedRecipe
from novikoff.features.numeric import Numbers
from novikoff.features.styles import Style
from novikoff.features.table import TableRecipe
from novikoff.features.words import Words
from novikoff.files.sources import Expected, Reading

Arrays = dict[str, NDArray[Any]]


def pack_recipe(recipe: Recipe, arrays: Arrays) -> dict[str, Any]:
    """The JSON part. The recipe's arrays are added to `arrays`."""
    if not isinstance(recipe, TableRecipe):
        return _pack(recipe, "indexed", arrays)
    plain = vars(Style())
    styles = [
        {name: value for name in plain if (value := getattr(style, name)) != plain[name]}
        for style in recipe.numbers.styles
    ]
    return {
        "numbers": _pack(recipe.numbers, "numbers", arrays) | {"styles": styles},
        "categories": [_pack(part, "categories", arrays) for part in recipe.categories],
        "words": [_pack(part, f"words{i}", arrays) for i, part in enumerate(recipe.words)],
        "set_aside": recipe.set_aside,
        "curves": recipe.curves and _pack(recipe.curves, "curves", arrays),
    }


def unpack_recipe(meta: dict[str, Any], arrays: Arrays, layout: Expected | None) -> Recipe:
    if layout is None:
        return _unpack(IndexedRecipe, meta, "indexed", arrays)
    require(isinstance(meta["set_aside"], dict), "columns")
    styles = [Style(**style) for style in meta["numbers"]["styles"]]
    recipe = TableRecipe(
        _unpack(Numbers, {**meta["numbers"], "styles": styles}, "numbers", arrays),
        [_unpack(Categories, part, "categories", arrays) for part in meta["categories"]],
        [_unpack(Words, part, f"words{i}", arrays) for i, part in enumerate(meta["words"])],
        meta["set_aside"],
        None if meta.get("curves") is None else _unpack(Curves, meta["curves"], "curves", arrays),
    )
    accounted_for = [*recipe.columns, *recipe.set_aside, layout.label]
    require(sorted(map(str, accounted_for)) == sorted(layout.names), "columns")
    return recipe


def pack_layout(layout: Expected | None) -> dict[str, Any] | None:
    """Without the odd cells, which the recipe holds."""
    if layout is None:
        return None
    return {name: value for name, value in vars(layout).items() if name != "odd_cells"}


def unpack_layout(meta: dict[str, Any] | None) -> Expected | None:
    if meta is None:
        return None
    layout = Expected(**{"bare_durations": True, **meta})  # as format version 1 did
    require(are_texts(layout.names) and len(set(layout.names)) == len(layout.names), "columns")
    require(layout.label in layout.names, "columns")
    require(layout.encoding is None or are_texts([layout.encoding]), "encodings")
    Reading(encoding=layout.encoding)  # which refuses a codec that is not for text
    require(type(layout.has_header) is type(layout.bare_durations) is bool, "columns")
    return layout


def _pack(part: Any, prefix: str, arrays: Arrays) -> dict[str, Any]:
    meta = {}
    for field in fields(part):
        value = getattr(part, field.name)
        if isinstance(value, np.ndarray):
            arrays[f"{prefix}.{field.name}"] = value
        else:
            meta[field.name] = value
    return meta


def _unpack(kind: type, meta: dict[str, Any], prefix: str, arrays: Arrays) -> Any:
    stored = {field.name: arrays.get(f"{prefix}.{field.name}") for field in fields(kind)}
    return kind(**meta, **{name: array for name, array in stored.items() if array is not None})
