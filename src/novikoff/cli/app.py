"""The `novikoff` program: its commands, and how it ends."""

import atexit
import gc
import os
import signal
import sys
from contextlib import suppress
from importlib import import_module
from io import TextIOWrapper
from pathlib import Path
from pkgutil import iter_modules
from typing import NoReturn

import click

from novikoff import __version__, process
from novikoff.cli import commands
from novikoff.errors import NovikoffError, UsageError


@click.group(
    commands=[
        import_module(f"{commands.__name__}.{module.name}").command
        for module in iter_modules(commands.__path__)
    ],
    epilog="Example: novikoff train flowers.csv --target species -o flowers.nvk",
    context_settings={"max_content_width": 100, "show_default": True},
)
@click.version_option(__version__, message="novikoff %(version)s", help="Show the version.")
def app() -> None:
    """The perceptron in all its forms: train it, trace it, prove it."""


def _fail(message: object, status: int = 1) -> NoReturn:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(status)


def main(arguments: list[str] | None = None) -> None:
    """Run one command. Exit status: 0 done, 1 bad data or model, 2 bad usage."""
    # Unwinding, which the default action does not do, removes temporary files and local workers.
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        # Patterns are expanded where files are opened, and only if no file has that very name.
        sys.exit(app(arguments, "novikoff", standalone_mode=False, windows_expand_args=False) or 0)
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except click.Abort:  # Ctrl-C
        sys.exit(128 + signal.SIGINT)
    except UsageError as error:
        _fail(error, 2)
    except NovikoffError as error:
        _fail(error)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        _fail(f"{place}{error.strerror or error}.")
    except MemoryError:
        _fail("This needs more memory than is free. Try --stream, or fewer rows or columns.")
    finally:
        signal.signal(signal.SIGTERM, before)


def run() -> None:
    """`main` as a whole process, with little time lost on freeing Numba's many objects."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # closed by the caller, as with >&-
            setattr(sys, name, Path(os.devnull).open(mode))  # noqa: SIM115
    if isinstance(sys.stdout, TextIOWrapper) and not sys.stdout.isatty():
        # Windows would write a file or a pipe in its code page.
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
    process.is_ours = True
    gc.set_threshold(2_000_000)  # more than a command imports and compiles
    succeeded = False

    @atexit.register  # before the libraries load, so that it runs after their own clean-up
    def skip_taking_python_apart() -> None:
        with suppress(OSError):
            if succeeded:
                sys.stdout.flush()
                sys.stderr.flush()
                os._exit(0)

    try:
        main()
    except SystemExit as end:
        succeeded = not end.code
        raise
    finally:
        gc.freeze()
