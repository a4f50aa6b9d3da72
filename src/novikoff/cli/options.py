"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Any

from click import Argument

from novikoff.cli.parsing import Bundle, option
from novikoff.files.reading import FORMATS, Reading

DATA = Argument(
    ["data"], help="CSV, Excel, Parquet, JSON, ARFF, LIBSVM and more; - for standard input."
)
DATA_FILES = Argument(
    ["data"],
    nargs=-1,
    required=True,
    help="CSV, Excel, Parquet, JSON, ARFF, LIBSVM and more: one file, several, a pattern such "
    "as 'parts/*.csv', or - for standard input.",
)
MODEL_FILE = Argument(
    ["model_file"], type=Path, metavar="MODEL", help="A file that `train -o` wrote."
)
TARGET = option(
    "--target -t",
    "The label: a column's name, else its number from 1.",
    "COLUMN",
    show_default="the last column",
)
AS_JSON = option("--json as_json", "Print the result as JSON.", is_flag=True)


def _reading_options(format_flags: str) -> Bundle:
    options = [
        option(f"{format_flags} format", f"One of {', '.join(FORMATS)}.", "NAME"),
        option("--delimiter", "One character, or tab, or space.", "CHAR"),
        option("--header/--no-header", "Whether the first row names the columns.", default=None),
        option("--skip", "Lines above the table.", "N", type=int),
        option("--encoding", "Such as utf-8 or gbk.", "NAME"),
        option("--decimal", "The decimal mark: . or ,", "CHAR"),
        option("--date-order", "For dates such as 01/02/03: dmy, mdy or ymd.", "ORDER"),
        option("--sheet", "A workbook's sheet, by name or number.", "NAME"),
        option("--index-base", "The first index of a LIBSVM file.", "0|1", type=int),
    ]
    return Bundle(Reading, {"Reading the file (found out unless given)": options})


READING = _reading_options("--format --input-format")
READING_WITHOUT_FORMAT = _reading_options("--input-format")  # where --format is the output's


def _columns(**given: Any) -> Any:
    from novikoff.features.choices import Columns

    return Columns(**given)


COLUMNS = Bundle(
    _columns,
    {
        "Columns (names or numbers, with commas between)": [
            option("--ignore", "Leave these out.", "COLUMNS", multiple=True),
            option("--numeric", "Read these as numbers.", "COLUMNS", multiple=True),
            option("--categorical", "Read these as categories.", "COLUMNS", multiple=True),
            option("--text", "Read these as free text.", "COLUMNS", multiple=True),
        ]
    },
)
