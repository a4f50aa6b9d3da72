"""What calamine does not tell of an .xlsx file, or only after it has filled the memory."""

import re
import zipfile
from functools import reduce
from xml.etree import ElementTree

from novikoff.errors import DataError
from novikoff.files.opening import File
from novikoff.limits import MAX_EMPTY_CELLS, MAX_UNPACKED_BYTES

_EXTENT = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]{1,3})(\d{1,7})"')
_CELL = rb'<c r="([A-Z]{1,3})(\d{1,7})"'
_FILLED = re.compile(_CELL + rb"[^<>/]*+>")
# A formula whose result is empty text has the type str.
_UNCALCULATED = re.compile(
    _CELL + rb'(?![^<>]*t="str")[^<>/]*+><f[^<>]*+>(?:[^<>]*+</f>)?(?:<v ?/>|<v></v>)?</c>'
)


def inspect_sheets(file: File, names: list[str]) -> dict[str, list[tuple[str, int]]]:
    """Refuse what is too large. Gives the column and row of each formula that has no value."""
    if not zipfile.is_zipfile(file.path):
        return {}
    with zipfile.ZipFile(file.path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise DataError(
                f"{file.name} unpacks to more than the limit of "
                f"{MAX_UNPACKED_BYTES // 2**20:,} MiB. Save the sheet as CSV."
            )
        found = {}
        for name, member in _members(archive).items():
            if name in names:
                _check_extent(f"{file.name}, sheet {name!r}", sheet := archive.read(member))
                cells = _UNCALCULATED.findall(sheet) if b"<f" in sheet else []
                found[name] = [(column.decode(), int(row)) for column, row in cells]
        return found


def _members(archive: zipfile.ZipFile) -> dict[str, str]:
    """Where each sheet is kept."""
    try:
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    except (KeyError, ElementTree.ParseError):  # another kind of workbook, or calamine's to refuse
        return {}
    targets = {link.get("Id"): link.get("Target", "").removeprefix("/xl/") for link in links}
    return {
        sheet.get("name", ""): member
        for sheet in book.iterfind(".//{*}sheet")
        for key, value in sheet.items()
        if key.endswith("}id") and (member := f"xl/{targets.get(value)}") in archive.namelist()
    }


def _check_extent(at: str, sheet: bytes) -> None:
    """calamine holds every cell of the rectangle around the filled ones."""
    declared = _EXTENT.search(sheet, 0, 2**12)
    if declared and 1 < _area(*declared.groups()) <= MAX_EMPTY_CELLS:
        return
    if not (cells := _FILLED.findall(sheet)):
        return
    right = max(cells, key=lambda cell: (len(cell[0]), cell[0]))
    bottom = max(cells, key=lambda cell: int(cell[1]))
    if _area(right[0], bottom[1]) > MAX_EMPTY_CELLS + 10 * len(cells):
        far = " and ".join(dict.fromkeys(b"".join(cell).decode() for cell in (right, bottom)))
        raise DataError(
            f"{at} has {len(cells):,} filled cells, but reaches as far as {far}. Delete the "
            "stray cell there, which may hold only a space, or choose another --sheet."
        )


def _area(column: bytes, row: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - 64, column, 0) * int(row)
