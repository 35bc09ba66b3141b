"""Calls between kernels that were compiled apart.

numba copies a kernel into each of its callers, and optimises it again there. A deep stack of large
kernels then takes long to compile, and each copy may add up its sums in another order. Calling by
address avoids both. An address holds only in its own process, so it must never be pickled.
"""

from collections.abc import Callable, Hashable
from typing import Any, NoReturn, cast

import numpy as np
from numba import config, typeof, types
from numba.extending import intrinsic

from bnwidget.arrays import Ints
from bnwidget.jit import kernel

Handle = tuple[int, int]  # the addresses of a kernel and of its first argument
_WORDS = 512
_TYPES: dict[Hashable, Any] = {}
# For a debugger. A function is then its own address, and a list the pointer to its item.
_AS_PYTHON = bool(vars(config)["DISABLE_JIT"])


def address(function: Any, *like: Any) -> int:
    """Of a kernel that returns a float, as compiled for arguments `like` these."""
    return cast(int, function) if _AS_PYTHON else _address(function, tuple(map(_type, like)))


def _address(function: Any, kinds: tuple[Any, ...]) -> int:
    if kinds not in function.overloads:
        function.compile(kinds)
    compiled = function.overloads[kinds]
    assert compiled.signature.return_type == types.float64
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


class Closure:
    """A kernel whose first argument points to `state`, a tuple of arrays, numbers and tuples.

    Its callers need not know the state's type. The `handle` is good while this object lives.
    """

    def __init__(self, function: Any, state: tuple[Any, ...], *like: Any) -> None:
        if _AS_PYTHON:
            self.handle = cast(Handle, (function, [state]))
            return
        self._state, self._memory = state, np.empty(_WORDS, dtype=np.int64)
        _pack(_unnamed(state), self._memory)
        kinds = types.CPointer(_type(state)), *map(_type, like)
        self.handle = _address(function, kinds), self._memory.ctypes.data

    def __reduce__(self) -> NoReturn:
        raise TypeError("A Closure holds addresses, which mean nothing to another process")


def _call(_: Any, target: Any, arguments: Any) -> Any:
    def emit(context: Any, builder: Any, __: Any, values: Any) -> Any:
        convention, kinds = context.call_conv, tuple(arguments)
        shape = convention.get_function_type(types.float64, kinds)
        function = builder.inttoptr(values[0], shape.as_pointer())
        each = [builder.extract_value(values[1], k) for k in range(len(kinds))]
        return convention.call_function(builder, function, types.float64, kinds, each)[1]

    return types.float64(target, arguments), emit


def _store(_: Any, value: Any, memory: Any) -> Any:
    def emit(context: Any, builder: Any, __: Any, values: Any) -> None:
        shape = context.get_data_type(value)
        assert context.get_abi_sizeof(shape) <= 8 * _WORDS
        start = context.make_array(memory)(context, builder, values[1]).data
        context.pack_value(builder, value, values[0], builder.bitcast(start, shape.as_pointer()))

    return types.none(value, memory), emit


# For kernels: `call(address, (a, b))`. Nothing checks that the arguments are of the right types.
call = cast(
    Callable[[int, tuple[Any, ...]], float],
    (lambda function, arguments: function(*arguments)) if _AS_PYTHON else intrinsic(_call),
)
_stored = cast(Callable[[Any, Ints], None], intrinsic(_store))


@kernel
def _pack(state: tuple[Any, ...], memory: Ints) -> None:
    _stored(state, memory)


def _type(value: Any) -> Any:
    """numba's own way takes a millisecond for a large tuple."""
    if (key := _outline(value)) not in _TYPES:
        _TYPES[key] = typeof(value)
    return _TYPES[key]


def _outline(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.dtype, value.ndim, value.flags.c_contiguous, value.flags.writeable
    return (type(value), *map(_outline, value)) if isinstance(value, tuple) else type(value)


def _unnamed(state: Any) -> Any:
    """So that the cache of `_pack` names no class, which a later version might lack."""
    return tuple(map(_unnamed, state)) if isinstance(state, tuple) else state
