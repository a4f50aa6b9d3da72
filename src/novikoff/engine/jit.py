"""The one way in which this package compiles a function."""

import hashlib
import sys
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast

import numba
from numba.extending import intrinsic, overload, register_jitable

from novikoff import process
from novikoff.errors import UsageError

if numba.config.DISABLE_JIT:
    raise UsageError("novikoff cannot run without Numba's compiler. Unset NUMBA_DISABLE_JIT.")

Function = TypeVar("Function", bound=Callable[..., Any])
Record = TypeVar("Record")

# No fastmath: it would reorder sums and delete NaN checks. No reference counts: compiled code
# here never allocates, and counting costs more than scoring a narrow row.
_OPTIONS = {
    "nogil": True,
    "fastmath": False,
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
}
_HELPER_OPTIONS = {**_OPTIONS, "forceinline": True}

_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
_DIGEST = hashlib.sha256(_SOURCES + b"checked" * bool(numba.config.BOUNDSCHECK)).hexdigest()[:12]


def compiled(function: Function) -> Function:
    """Compile on first use, for calls from Python, and keep the machine code on disk."""
    # Numba notices edits only in a function's own file, but names its cache files after the
    # function. With the digest in the name, an edit anywhere in the engine starts afresh.
    function.__qualname__ += f"_{_DIGEST}"
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # no writable folder: compile in each process
        return cast(Function, numba.njit(**_OPTIONS)(function))


@cache
def for_class(function: Function, kind: type) -> Function:
    """A compiled function, fit to be given a record of this class.

    The digest does not cover a class from outside the engine, so its code stays off the disk.
    """
    if kind.__module__.startswith(f"{__package__}."):
        return function
    return cast(Function, numba.njit(**_OPTIONS)(cast(Any, function).py_func))


def for_arguments_like(function: Function, *examples: Any) -> Function:
    """A compiled function that no longer checks the types of its arguments, which takes a while."""
    return cast(Function, cast(Any, function).compile(tuple(map(numba.typeof, examples))))


def inlined(function: Function) -> Function:
    """Compile into each caller."""
    return cast(Function, register_jitable(**_HELPER_OPTIONS)(function))


def spliced(function: Function) -> Function:
    """As `inlined`, but never compiled on its own, which for a long function saves time."""
    return cast(Function, numba.njit(inline="always", **_OPTIONS)(function))


def vector_operation(generate: Callable[..., Any]) -> Callable[..., Any]:
    """An operation that writes its own instructions. It is first given Numba's typing context."""
    return cast(Callable[..., Any], intrinsic(generate))


def overridable(default: Function) -> Function:
    """`f(record, ...)` calls the method `f` of a NamedTuple, or this function if it has none.

    The record's class picks the method while compiling, so the choice costs nothing later.
    """

    def method_of(kind: type) -> Callable[..., Any]:
        return getattr(kind, default.__name__, default)

    @wraps(default)
    def call(record: Any, *arguments: Any) -> Any:
        return method_of(type(record))(record, *arguments)

    choose = overload(call, jit_options=_HELPER_OPTIONS, strict=False)
    choose(lambda record, *_: method_of(record.instance_class))
    return cast(Function, call)


def with_compiled_methods(base: type = object) -> Callable[[type[Record]], type[Record]]:
    """Give a NamedTuple, which can have no base class, the methods of `base` that it lacks."""

    def inherit(cls: type[Record]) -> type[Record]:
        for name, method in vars(base).items():
            if isinstance(method, FunctionType) and not hasattr(cls, name):
                setattr(cls, name, method)
        return cls

    return inherit


@compiled
def _start_numba() -> None:
    pass


# On its first call Numba imports SciPy's BLAS if it can, which doubles the wait. We never use it.
if process.is_ours and (_BLAS := "scipy.linalg.cython_blas") not in sys.modules:
    sys.modules[_BLAS] = cast(Any, None)  # makes the import fail
    try:
        _start_numba()
    finally:
        del sys.modules[_BLAS]
