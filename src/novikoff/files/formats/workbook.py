"""One sheet of a workbook, read as the same cells would be from delimited text."""

import datetime
import zipfile
from collections.abc import Iterator
from functools import partial
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from novikoff.errors import DataError, UsageError
from novikoff.files.formats.grid import Grid
from novikoff.files.formats.records import Record
from novikoff.files.formats.sniffing import HEAD_ROWS
from novikoff.files.opening import File
from novikoff.files.reading import Expected, Reading
from novikoff.limits import MAX_UNPACKED_BYTES


class Workbook(Grid):
    def __init__(self, file: File, reading: Reading, expected: Expected | None) -> None:
        self.name, self.notes, self.decimal = file.name, [], reading.decimal or "."
        try:
            _check_size(file)
            with file.path.open("rb") as packed, CalamineWorkbook.from_filelike(packed) as book:
                sheet = self._choose(book, reading.sheet)
                rows = sheet.to_python()
        except (CalamineError, zipfile.BadZipFile) as error:
            raise DataError(
                f"{self.name} is not a readable workbook ({error}). If it is an archive, unpack "
                "it; otherwise save it again as .xlsx or CSV."
            ) from None
        self._rows = [
            Record(number, [self._spell(cell) for cell in row])
            for number, row in enumerate(rows, sheet.start[0] + 1 if sheet.start else 1)
            if number > (reading.skip or 0)
        ]
        at = f"{self.name}, sheet {sheet.name!r}, row"
        super().__init__(at, self._rows[:HEAD_ROWS], reading, expected)
        self.found = f"workbook, sheet {sheet.name!r}, {self._header_found}"

    def _records(self) -> Iterator[Record]:
        return (record for record in self._rows if record.line >= self._layout.first_line)

    def _choose(self, book: CalamineWorkbook, wanted: str | int | None) -> Any:
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in sheets]
        load = partial(book.get_sheet_by_name, load_merged_cells=False)
        if wanted is not None:
            choices = {str(i): name for i, name in enumerate(names, 1)} | {n: n for n in names}
            if str(wanted) not in choices:
                listed = ", ".join(map(repr, names))
                raise UsageError(f"{self.name} has no sheet {wanted!r}. --sheet can be {listed}.")
            return load(choices[str(wanted)])
        visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        filled = [sheet for sheet in map(load, visible) if sheet.height]
        if not filled:
            raise self.no_rows()
        largest = max(filled, key=lambda sheet: sheet.height * sheet.width)
        if others := ", ".join(repr(sheet.name) for sheet in filled if sheet is not largest):
            self.note(
                f"{self.name}: {largest.name!r} is the largest sheet. --sheet picks another: "
                f"{others}."
            )
        return largest

    def _spell(self, cell: Any) -> str:
        if isinstance(cell, float):
            return repr(cell).removesuffix(".0").replace(".", self.decimal)
        if isinstance(cell, bool):
            return str(cell).lower()
        if isinstance(cell, datetime.datetime):
            return cell.isoformat(" ")
        return str(cell)


def _check_size(file: File) -> None:
    if zipfile.is_zipfile(file.path):
        with zipfile.ZipFile(file.path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise DataError(
                    f"{file.name} unpacks to more than the limit of "
                    f"{MAX_UNPACKED_BYTES // 2**20:,} MiB. Save the sheet as CSV."
                )
