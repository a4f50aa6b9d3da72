"""Bringing the content of an older file up to the present format, one version at a time."""

from typing import Any

from novikoff.files.cells import unit_of
from novikoff.training import Snapshot

FORMAT_VERSION = 2


def migrate(kind: str, snapshot: Snapshot, version: int) -> None:
    for step in _STEPS[version - 1 :]:
        step(kind, snapshot)


def _from_version_1(kind: str, snapshot: Snapshot) -> None:
    if kind == "Model":
        snapshot.meta["decider"] = None  # it has no probabilities, and so no threshold
        snapshot.meta["classes_are_text"] = False
        if layout := snapshot.meta["layout"]:
            numbers, mark = snapshot.meta["recipe"]["numbers"], layout.pop("decimal")
            numbers["styles"] = [_style_of(name, mark) for name in numbers["styles"]]


def _style_of(name: str, mark: str) -> dict[str, Any]:
    """Version 1 named each column's style, and had one decimal mark for all."""
    orders = {"day first": "dmy", "month first": "mdy", "year first": ""}
    if name in orders:
        return {"measure": "date", "convention": orders[name]}
    if name.startswith("number in "):
        return {"convention": mark, "unit": unit_of(name.removeprefix("number in "))}
    return {"convention": mark, "lenient": {"number": False, "number or word": True}[name]}


_STEPS = (_from_version_1,)
