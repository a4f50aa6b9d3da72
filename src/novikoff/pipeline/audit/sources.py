"""Reading a path or a frame for `certify` and `audit`."""

import logging
from dataclasses import fields
from typing import Any

from novikoff.errors import UsageError
from novikoff.features.base import listed
from novikoff.features.choices import ColumnName, Columns
from novikoff.features.examples import Examples, read_examples
from novikoff.files.sources import Reading

log = logging.getLogger(__name__)


def reading_and_columns(settings: dict[str, Any], caller: str) -> tuple[Reading, Columns]:
    left = {name: value for name, value in settings.items() if value is not None}
    if "input_format" in left:
        left["format"] = left.pop("input_format")
    given = [
        {each.name: left.pop(each.name) for each in fields(kind) if each.name in left}
        for kind in (Reading, Columns)
    ]
    if left:
        raise UsageError(
            f"{caller} has no setting {next(iter(left))!r}. See help(novikoff.{caller})."
        )
    return Reading(**given[0]), Columns(**given[1])


def read_for_certify(source: Any, target: ColumnName | None, settings: dict[str, Any]) -> Examples:
    examples = read_examples(source, target, *reading_and_columns(settings, "certify"))
    log_reading(examples.found, examples.notes)
    return examples


def log_reading(found: str, notes: list[str]) -> None:
    log.info("Read %s", found)
    for note in notes:
        log.warning(note)


def positive_class(examples: Examples, positive: Any) -> int:
    """The number of that class, however it is spelled. By default the later of two."""
    chosen = 1 if positive is None else int(examples.labels.number([str(positive)])[0])
    if chosen < 0:
        raise UsageError(
            f"--positive: there is no class {positive!r}. Try {listed(examples.classes)}."
        )
    return chosen
