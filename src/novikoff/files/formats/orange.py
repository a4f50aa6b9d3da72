"""Orange's tables: under the names, a line of types and a line of roles."""

import re

from novikoff.errors import DataError
from novikoff.files.formats.delimited import Delimited
from novikoff.files.formats.layout import Layout
from novikoff.files.formats.records import Record
from novikoff.files.reading import Expected
from novikoff.files.source import ASIDE, CATEGORICAL, NUMERIC

_TYPES = {
    **dict.fromkeys(["d", "discrete", "categorical"], CATEGORICAL),
    **dict.fromkeys(["c", "continuous", "numeric", "t", "time"], NUMERIC),
    **dict.fromkeys(["s", "string", "text", ""], ""),
}
_ROLE = re.compile(r"c|class|m|meta|i|ignore|w|weight|-d?c|\S+=\S*")


def has_orange_header(lines: list[str]) -> bool:
    if len(lines) < 4:
        return False
    delimiter = "\t" if "\t" in lines[0] else ","
    names, types, roles = ([c.strip() for c in line.split(delimiter)] for line in lines[:3])
    typed = len(names) == len(types) > 1 and all(kind in _TYPES or " " in kind for kind in types)
    if not (typed and any(kind in _TYPES for kind in filter(None, types))):
        return False
    # Letters such as c and d could be a row, but then the next would be full too.
    return all(map(_ROLE.fullmatch, " ".join(roles).split())) and (
        "" in roles or max(map(len, roles)) > 1
    )


class Orange(Delimited):
    _header_found = "with Orange's header"

    def _find_layout(self, head: list[Record], expected: Expected | None) -> Layout:
        if len(head) < 4:
            raise DataError(f"{self.name} lacks Orange's three header lines and a row below them.")
        names, types, roles = ([cell.strip() for cell in record.cells] for record in head[:3])
        types, roles = (line + [""] * (len(names) - len(line)) for line in (types, roles))
        for name, kind, role in zip(names, types, roles, strict=False):
            if {"c", "class"} & {*role.split()}:
                self.label = self.label or name
            if {"m", "meta", "i", "ignore", "w", "weight"} & {*role.split()}:
                self.declared[name] = ASIDE
                self.note(f"{self.name} marks {name!r} as {role!r}, so it is not learned from.")
            elif declared := _TYPES.get(kind, CATEGORICAL):  # or else a list of the categories
                self.declared[name] = declared
        numeric = {i for i, name in enumerate(names) if self.declared.get(name) == NUMERIC}
        return Layout(len(names), names, head[3].line, frozenset(numeric))
