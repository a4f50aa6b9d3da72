"""The one way in which this package compiles a function."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# No fastmath: it would reorder sums and delete NaN checks. No reference counts: compiled code
# here never allocates, and counting costs more than scoring a narrow row.
OPTIONS = {"nogil": True, "fastmath": False, "error_model": "numpy", "_nrt": False}
HELPER_OPTIONS = {**OPTIONS, "forceinline": True, "no_cfunc_wrapper": True}

_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_DIGEST = hashlib.sha256(_SOURCES).hexdigest()[:12]


def compiled(function: Function) -> Function:
    """Compile on first use, for calls from Python, and keep the machine code on disk."""
    # Numba notices edits only in a function's own file, but names its cache files after the
    # function. With the digest in the name, an edit anywhere in the engine starts afresh.
    function.__qualname__ += f"_{_DIGEST}"
    dispatcher = numba.njit(**OPTIONS, no_cfunc_wrapper=True)(function)
    with suppress(RuntimeError):  # no writable folder: compile in each process
        dispatcher.enable_caching()
    return cast(Function, dispatcher)


def inlined(function: Function) -> Function:
    """Compile into each caller. Python cannot call the result."""
    return cast(Function, numba.njit(**HELPER_OPTIONS, no_cpython_wrapper=True)(function))
