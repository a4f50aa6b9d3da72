"""The one way in which this package compiles a function."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast

import numba
from numba.extending import intrinsic, overload_method

from novikoff.engine.shortcuts import HelperCompiler, QuickCache

Function = TypeVar("Function", bound=Callable[..., Any])
Record = TypeVar("Record")

# No fastmath: it would reorder sums and delete NaN checks. No reference counts: compiled code
# here never allocates, and counting costs more than scoring a narrow row.
OPTIONS = {
    "nogil": True,
    "fastmath": False,
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
}
HELPER_OPTIONS = {**OPTIONS, "forceinline": True, "pipeline_class": HelperCompiler}

_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
_DIGEST = hashlib.sha256(_SOURCES + b"checked" * bool(numba.config.BOUNDSCHECK)).hexdigest()[:12]


def compiled(function: Function) -> Function:
    """Compile on first use, for calls from Python, and keep the machine code on disk."""
    # Numba notices edits only in a function's own file, but names its cache files after the
    # function. With the digest in the name, an edit anywhere in the engine starts afresh.
    function.__qualname__ += f"_{_DIGEST}"
    dispatcher = numba.njit(**OPTIONS)(function)
    with suppress(RuntimeError):  # no writable folder: compile in each process
        dispatcher._cache = QuickCache(function)
    return cast(Function, dispatcher)


def for_arguments_like(function: Function, *examples: Any) -> Function:
    """A compiled function that no longer checks the types of its arguments, which takes a while."""
    return cast(Function, cast(Any, function).compile(tuple(map(numba.typeof, examples))))


def inlined(function: Function) -> Function:
    """Compile into each caller. Python cannot call the result."""
    helper = numba.njit(**HELPER_OPTIONS, no_cpython_wrapper=True)(function)
    # Numba would compile it anew for each constant that it is given.
    typed, unliteral = helper.get_call_template, numba.types.unliteral
    helper.get_call_template = lambda types, named: typed(tuple(map(unliteral, types)), named)
    return cast(Function, helper)


def vector_operation(generate: Callable[..., Any]) -> Callable[..., Any]:
    """An operation that writes its own instructions. It is first given Numba's typing context."""
    return cast(Callable[..., Any], intrinsic(generate))


_METHODS: dict[str, dict[type, Callable[..., Any]]] = {}


def with_compiled_methods(base: type = object) -> Callable[[type[Record]], type[Record]]:
    """Let compiled code call the public methods of a NamedTuple, and those of `base`.

    The tuple's class picks the method while compiling, so the choice costs nothing later.
    """

    def register(cls: type[Record]) -> type[Record]:
        for source in (*reversed(base.__mro__), cls):
            for name, method in vars(source).items():
                if isinstance(method, FunctionType) and not name.startswith("_"):
                    if name not in _METHODS:
                        _declare_method(name, method)
                    _METHODS[name][cls] = method
        return cls

    return register


def _declare_method(name: str, example: Callable[..., Any]) -> None:
    methods = _METHODS[name] = {}

    @overload_method(numba.types.BaseNamedTuple, name, jit_options=HELPER_OPTIONS, strict=False)
    @wraps(example)  # Numba reads the parameters from here
    def choose(record: Any, *_: Any) -> Callable[..., Any] | None:
        return methods.get(record.instance_class)
