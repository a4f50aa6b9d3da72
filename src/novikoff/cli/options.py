"""Arguments and options that several commands share.

A group of options is a function that turns them into one object. A command takes the object:

    @with_options(reading=reading_options, columns=column_options)
    def command(data: Data, target: Target = None, *, reading: Any, columns: Any) -> None: ...
"""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

Data = Annotated[
    str,
    typer.Argument(
        metavar="DATA",
        help="Delimited text, LIBSVM, Parquet, JSON Lines or xlsx; - for standard input.",
        show_default=False,
    ),
]
DataFiles = Annotated[
    list[str],
    typer.Argument(
        metavar="DATA...",
        help="Delimited text, LIBSVM, Parquet, JSON Lines or xlsx: one file, several, a pattern "
        "such as 'parts/*.csv', or - for standard input.",
        show_default=False,
    ),
]
ModelFile = Annotated[
    Path, typer.Argument(metavar="MODEL", help="A file that `train -o` wrote.", show_default=False)
]
Target = Annotated[
    str | None,
    typer.Option(
        "--target",
        "-t",
        metavar="COLUMN",
        help="The label: a column's name, else its number from 1.",
        show_default="the last column",
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def with_options(
    **groups: Callable[..., Any],
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Show Typer each group's options in place of the command's parameter of that name."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        members = {name: inspect.signature(group).parameters for name, group in groups.items()}

        @wraps(command)
        def run(**given: Any) -> None:
            made = {
                name: group(**{option: given.pop(option) for option in members[name]})
                for name, group in groups.items()
            }
            command(**given, **made)

        own = [p for p in inspect.signature(command).parameters.values() if p.name not in groups]
        shared = [p for parameters in members.values() for p in parameters.values()]
        parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in own + shared]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {p.name: p.annotation for p in parameters}
        return run

    return decorate


def panel(title: str) -> Callable[..., Any]:
    """Makes options that `--help` lists under one title."""

    def option(help: str, *flags: str, **settings: Any) -> Any:
        return typer.Option(*flags, help=help, rich_help_panel=title, **settings)

    return option


def _reading_options(*format_flags: str) -> Callable[..., Any]:
    option = panel("Reading the file (found out unless given)")

    def group(
        input_format: Annotated[
            str | None,
            option("csv, libsvm, parquet, jsonl or xlsx.", *format_flags, metavar="NAME"),
        ] = None,
        delimiter: Annotated[
            str | None, option("One character, or tab, or space.", metavar="CHAR")
        ] = None,
        header: Annotated[
            bool | None, option("Whether the first row names the columns.", "--header/--no-header")
        ] = None,
        skip: Annotated[int | None, option("Lines above the table.", metavar="N")] = None,
        encoding: Annotated[str | None, option("Such as utf-8 or gbk.", metavar="NAME")] = None,
        decimal: Annotated[str | None, option("The decimal mark: . or ,", metavar="CHAR")] = None,
        sheet: Annotated[
            str | None, option("A workbook's sheet, by name or number.", metavar="NAME")
        ] = None,
        index_base: Annotated[
            int | None, option("The first index of a LIBSVM file.", metavar="0|1")
        ] = None,
    ) -> Any:
        from novikoff.data.reading import Reading

        return Reading(input_format, delimiter, header, skip, encoding, decimal, sheet, index_base)

    return group


reading_options = _reading_options("--format", "--input-format")
# For a command whose --format is that of its output.
reading_options_without_format = _reading_options("--input-format")


def _columns(help: str) -> Any:
    return panel("Columns (names or numbers, with commas between)")(help, metavar="COLUMNS")


def column_options(
    ignore: Annotated[list[str] | None, _columns("Leave these out.")] = None,
    numeric: Annotated[list[str] | None, _columns("Read these as numbers.")] = None,
    categorical: Annotated[list[str] | None, _columns("Read these as categories.")] = None,
    text: Annotated[list[str] | None, _columns("Read these as free text.")] = None,
) -> Any:
    from novikoff.data.recipe.choices import Columns

    return Columns(ignore or (), numeric or (), categorical or (), text or ())
