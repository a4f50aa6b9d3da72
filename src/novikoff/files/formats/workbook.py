"""One sheet of a workbook, read as the same cells would be from delimited text."""

import zipfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice, product
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from novikoff.errors import DataError, UsageError
from novikoff.files.columns import text_of
from novikoff.files.formats.grid import CellGrid
from novikoff.files.formats.records import Record
from novikoff.files.formats.sniffing import HEAD_ROWS
from novikoff.files.formats.xlsx import inspect_sheets
from novikoff.files.opening import File
from novikoff.files.reading import Expected, Reading
from novikoff.files.table import Table


class Workbook(CellGrid):
    def __init__(self, file: File, reading: Reading, expected: Expected | None) -> None:
        try:
            inspect_sheets(file, [])
            with file.path.open("rb") as packed, CalamineWorkbook.from_filelike(packed) as book:
                names = _candidates(file.name, book, reading.sheet)
                uncalculated = inspect_sheets(file, names)
                sheets = [book.get_sheet_by_name(name, load_merged_cells=True) for name in names]
        except (CalamineError, zipfile.BadZipFile) as error:
            raise DataError(
                f"{file.name} is not a readable workbook ({error}). Save it again as .xlsx or CSV."
            ) from None
        filled = [sheet for sheet in sheets if sheet.height]
        if not filled:
            raise DataError(f"{file.name} has no rows of data. Check the file and --sheet.")
        sheet = max(filled, key=_count_cells) if len(filled) > 1 else filled[0]
        self._values, self._top = _as_displayed(sheet), (sheet.start or (0, 0))[0] + 1
        at = f"{file.name}, sheet {sheet.name!r}"
        head = list(islice(self._records((reading.skip or 0) + 1, ()), HEAD_ROWS))
        super().__init__(file.name, f"{at}, row", head, reading, expected)
        self.found = f"workbook, sheet {sheet.name!r}, {self._header_found}"
        if others := ", ".join(repr(other.name) for other in filled if other is not sheet):
            self.notes.insert(
                0, f"{self.name}: {sheet.name!r} has most cells. --sheet picks another: {others}."
            )
        self._refuse_formulas(at, uncalculated.get(sheet.name, []))

    def _tables(self, rows: int | None, text: Collection[str]) -> Iterator[Table]:
        as_typed = {i for i, name in enumerate(self.names, self._first) if name in text}
        return self._tables_of(self._records(self._layout.first_line, as_typed), rows, text)

    def _records(self, first: int, as_typed: Collection[int]) -> Iterator[Record]:
        for number, row in islice(
            enumerate(self._values, self._top), max(0, first - self._top), None
        ):
            yield Record(number, [text_of(cell, i not in as_typed) for i, cell in enumerate(row)])

    def _refuse_formulas(self, at: str, cells: list[tuple[str, int]]) -> None:
        """Those in the last of several rows are totals, which are not needed."""
        first, last = self._layout.first_line, self._top + len(self._values) - 1
        if needed := [
            f"{column}{row}" for column, row in cells if first <= row < max(last, first + 1)
        ]:
            raise DataError(
                f"{at} has formulas that were never calculated: {len(needed):,}, from cell "
                f"{needed[0]} on. Open the workbook in a spreadsheet program and save it."
            )


def _candidates(name: str, book: CalamineWorkbook, wanted: str | int | None) -> list[str]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if wanted is None:
        return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    names = [sheet.name for sheet in sheets]
    choices = {str(i): name for i, name in enumerate(names, 1)} | {name: name for name in names}
    if str(wanted) not in choices:
        listed = ", ".join(map(repr, names))
        raise UsageError(f"{name} has no sheet {wanted!r}. --sheet can be {listed}.")
    return [choices[str(wanted)]]


def _count_cells(sheet: Any) -> int:
    return sum(len(row) - row.count("") for row in sheet.iter_rows())


def _as_displayed(sheet: Any) -> list[list[Any]]:
    """A merged cell's value stands in all its rows and columns, unless it is a title."""
    rows, (top, left), merged = sheet.to_python(), sheet.start, []
    with suppress(MergedCellsNotSupported):
        merged = sheet.merged_cell_ranges
    for start, end in merged:
        down = range(start[0] - top, min(end[0] - top + 1, sheet.height))
        across = range(start[1] - left, min(end[1] - left + 1, sheet.width))
        is_title = len(across) == sheet.width > 1
        if down and across and min(down[0], across[0]) >= 0 and not is_title:
            for i, j in product(down, across):
                rows[i][j] = rows[down[0]][across[0]]
    return rows
