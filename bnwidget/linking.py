"""Calls between kernels that were compiled apart.

numba copies a kernel into each of its callers, and optimises it again there. A deep stack of large
kernels then takes long to compile, and each copy may add up its sums in another order. Calling by
address avoids both. An address holds only in its own process, so it must never be pickled.
"""

import struct
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, NoReturn, cast

import numpy as np
from numba import config, typeof, types
from numba.extending import intrinsic

Handle = tuple[int, int]  # the addresses of a kernel and of its first argument
_ADDRESSES: dict[Hashable, int] = {}  # numba takes a millisecond to find a large tuple's type.
# For a debugger. A function is then its own address, and a list the pointer to its item.
_AS_PYTHON = bool(vars(config)["DISABLE_JIT"])


class Pointer(NamedTuple):
    """For `address`: an argument that points to a tuple like this one."""

    state: tuple[Any, ...]


def address(function: Any, *like: Any) -> int:
    """Of a kernel that returns a float, as compiled for arguments `like` these."""
    if _AS_PYTHON:
        return cast(int, function)
    if (key := (function, _outline(like))) not in _ADDRESSES:
        kinds = tuple(
            types.CPointer(typeof(own.state)) if isinstance(own, Pointer) else typeof(own)
            for own in like
        )
        function.compile(kinds)
        compiled = function.overloads[kinds]
        assert compiled.signature.return_type == types.float64
        _ADDRESSES[key] = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)
    return _ADDRESSES[key]


class Closure:
    """A kernel whose first argument points to `state`, a tuple of arrays, numbers and tuples.

    Its callers need not know the state's type. The `handle` is good while this object lives.
    """

    def __init__(self, function: Any, state: tuple[Any, ...], *like: Any) -> None:
        if _AS_PYTHON:
            self.handle = cast(Handle, (function, [state]))
            return
        self._state, self._memory = state, np.array(_words(state), dtype=np.int64)
        self.handle = address(function, Pointer(state), *like), self._memory.ctypes.data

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


# For kernels: `call(address, (a, b))`. Nothing checks that the arguments are of the right types.
call = cast(
    Callable[[int, tuple[Any, ...]], float],
    (lambda function, arguments: function(*arguments)) if _AS_PYTHON else intrinsic(_call),
)


def _outline(value: Any) -> Any:
    """All that its type depends on."""
    if isinstance(value, np.ndarray):
        flags = value.flags
        return value.dtype, value.ndim, flags.c_contiguous or -flags.f_contiguous, flags.writeable
    return (type(value), *map(_outline, value)) if isinstance(value, tuple) else type(value)


def _words(value: Any) -> list[int]:
    """As numba lays it out in memory. A kernel to do this would be compiled for each type."""
    if isinstance(value, np.ndarray):  # The first two are its owners, whom no kernel asks for.
        return [0, 0, value.size, value.itemsize, value.ctypes.data, *value.shape, *value.strides]
    if isinstance(value, tuple):
        return [word for own in value for word in _words(own)]
    if isinstance(value, float):
        return list(struct.unpack("q", struct.pack("d", value)))
    assert type(value) in (int, np.int64), "Only numbers of 64 bits fill a word"
    return [int(value)]
