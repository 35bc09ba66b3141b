"""Parts of a kernel that get machine code only as parts of it.

numba optimises an inner kernel, makes machine code of it, and then does both again in each caller.
A step is only typed and translated, so a kernel of many steps is optimised once.
"""

from functools import cache
from typing import Any

from numba import types
from numba.core import compiler
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

from bnwidget.jit import Function

_FLAGS = {
    "nrt": False,
    "error_model": "numpy",
    "no_compile": True,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}


class _Unfinished(JITCodeLibrary):
    """Should numba rename these two, steps will take longer to compile, and work as before."""

    def _optimize_final_module(self) -> None: ...

    def _finalize_final_module(self) -> None:
        self._finalized = True


def step(function: Function, **options: Any) -> Function:
    """Let kernels call a function that allocates nothing. To Python it stays as it is."""

    @cache
    def translated(kinds: tuple[Any, ...]) -> Any:
        flags = compiler.Flags()
        for option in (_FLAGS | options).items():
            setattr(flags, *option)
        typing, target = cpu_target.typing_context, cpu_target.target_context
        library = _Unfinished(target.codegen(), function.__name__)  # type: ignore[no-untyped-call]
        return compiler.compile_extra(typing, target, function, kinds, None, flags, {}, library)

    class Template(AbstractTemplate):
        key = staticmethod(function)

        def generic(self, kinds: tuple[Any, ...], _: Any) -> Any:
            return translated(tuple(map(types.unliteral, kinds))).signature

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        found = translated(signature.args)
        context.add_linking_libs([found.library])
        return context.call_internal(builder, found.fndesc, signature, values)

    infer_global(function, types.Function(Template))
    lower_builtin(function, types.VarArg(types.Any))(emit)
    return function
