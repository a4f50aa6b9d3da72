"""The types that Parquet lacks, which pandas and Arrow's writers note beside the columns."""

import json
import struct
from base64 import b64decode
from typing import Any

# From Arrow's Message.fbs and Schema.fbs: the places of fields in their tables, and two enums.
_HEADER, _FIELDS = 2, 1
_NAME, _KIND, _TYPE, _DICTIONARY = 0, 2, 3, 4
_DURATION, _TIME_UNITS = 18, ("s", "ms", "us", "ns")


def saved_types(notes: dict[bytes, bytes]) -> tuple[list[Any], dict[str, str]]:
    """The index's columns, and the types of columns as pandas names them."""
    index, types = _pandas_types(notes.get(b"pandas"))
    try:
        return index, _arrow_types(b64decode(notes[b"ARROW:schema"])) | types
    except (ValueError, LookupError, struct.error):
        return index, types


def _arrow_types(message: bytes) -> dict[str, str]:
    """The schema is a FlatBuffer. PyArrow could read it, but is far too large to need for this."""
    data = message[8 if message.startswith(b"\xff" * 4) else 4 :]

    def number(code: str, at: int) -> int:
        return struct.unpack_from(f"<{code}", data, at)[0]

    def followed(at: int) -> int:
        return at + number("I", at)

    def field(table: int, place: int) -> int:
        """Where it lies, or 0 if it has its default."""
        places, at = table - number("i", table), 4 + 2 * place
        offset = number("H", places + at) if at < number("H", places) else 0
        return offset and table + offset

    types = {}
    columns = followed(field(followed(field(followed(0), _HEADER)), _FIELDS))
    for i in range(number("I", columns)):
        column = followed(columns + 4 + 4 * i)
        text = followed(field(column, _NAME))
        name = data[text + 4 : text + 4 + number("I", text)].decode()
        if field(column, _DICTIONARY):
            types[name] = "categorical"
        elif number("B", field(column, _KIND)) == _DURATION:
            unit = field(followed(field(column, _TYPE)), 0)
            types[name] = f"timedelta64[{_TIME_UNITS[number('h', unit)] if unit else 'ms'}]"
    return types


def _pandas_types(metadata: bytes | None) -> tuple[list[Any], dict[str, str]]:
    """The index's columns and each column's type, if pandas wrote the file."""
    try:
        saved = json.loads(metadata or "")
        types = {
            column["field_name"]: str(
                column["pandas_type" if column["pandas_type"] == "categorical" else "numpy_type"]
            )
            for column in saved["columns"]
        }
        return list(saved["index_columns"]), types
    except (ValueError, LookupError, TypeError):
        return [], {}
