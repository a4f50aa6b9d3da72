"""What a caller tells a reader."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass

from novikoff.errors import UsageError

FORMATS = ("csv", "libsvm", "parquet", "json", "jsonl", "xlsx", "arff", "orange", "fasttext")
DATE_ORDERS = ("dmy", "mdy", "ymd")
SPACES = " "  # as a delimiter: any run of spaces and tabs
DELIMITERS = {"tab": "\t", "semicolon": ";", "comma": ",", "pipe": "|", "space": SPACES}


@dataclass(frozen=True)
class Reading:
    """Overrides of what a reader would find out. None leaves the matter to the reader."""

    format: str | None = None  # one of FORMATS
    delimiter: str | None = None  # one character, or a name in DELIMITERS
    header: bool | None = None
    skip: int | None = None  # lines above the table
    encoding: str | None = None
    decimal: str | None = None  # "." or ","
    date_order: str | None = None  # one of DATE_ORDERS
    sheet: str | int | None = None  # its name, else its number from 1
    index_base: int | None = None  # of a LIBSVM file: 0 or 1

    def __post_init__(self) -> None:
        for option, value, choices in [
            ("--format", self.format, FORMATS),
            ("--decimal", self.decimal, (".", ",")),
            ("--date-order", self.date_order, DATE_ORDERS),
            ("--index-base", self.index_base, (0, 1)),
        ]:
            if value is not None and value not in choices:
                listed = " or ".join(map(repr, choices))
                raise UsageError(f"{option} must be {listed}, not {value!r}.")
        if self.skip is not None and self.skip < 0:
            raise UsageError(f"--skip counts lines, so it cannot be {self.skip}.")
        if self.delimiter is not None:
            delimiter = {**DELIMITERS, "\\t": "\t"}.get(self.delimiter, self.delimiter)
            if len(delimiter) != 1 or delimiter in '"\r\n\0':
                raise UsageError(
                    f"--delimiter must be one character other than a quote, or one of "
                    f"{', '.join(DELIMITERS)}; not {self.delimiter!r}."
                )
            object.__setattr__(self, "delimiter", delimiter)
        if self.encoding is not None:
            try:
                "".encode(codecs.lookup(self.encoding).name)  # refuses codecs such as base64
            except (LookupError, ValueError):
                raise UsageError(
                    f"--encoding {self.encoding!r} is unknown. Try utf-8, utf-16, cp1252 or gbk."
                ) from None


@dataclass(frozen=True)
class Expected:
    """The table that a model was trained on, so that a short or headerless file reads alike.

    Columns with no header get these names by position, with or without the label's. So do
    columns with a header, if the training table had none.
    """

    names: Sequence[str]  # every column in order, the label and ignored ones too
    label: str | None = None
    has_header: bool = True
    encoding: str | None = None  # of its files that were not Unicode
    bare_durations: bool = False  # whether it took a duration in Parquet for the number stored
    odd_cells: frozenset[str] = frozenset()  # that its numeric columns held, in lower case
