"""Work of Numba's that this package can do without.

None of this is a public interface, so pyproject.toml names the versions that it is known to fit.
"""

from typing import Any

from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_lock import global_compiler_lock


class QuickCache(FunctionCache):
    """Numba's own first loads its whole compiler, which takes a fifth of a second.

    Code that never allocates needs none of that.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with global_compiler_lock, self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


class HelperCompiler(Compiler):
    """A helper runs only inside its callers, where it is optimised and assembled anyway.

    To do both for the helper alone, as Numba would, takes a fifth of the time of a first use.
    """

    def __init__(self, typing_context: Any, target_context: Any, _: None, *rest: Any) -> None:
        library = _HelperLibrary(target_context.codegen(), "helper")
        super().__init__(typing_context, target_context, library, *rest)


class _HelperLibrary(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # makes and keeps the callers' copy
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"  # for which LLVM emits no code
        super()._finalize_final_module()
