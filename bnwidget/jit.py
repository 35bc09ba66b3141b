"""The one way that hot loops are compiled, and when their machine code goes out of date."""

import gc
import hashlib
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite.binding as llvm
import numba
from numba.core import caching, codegen, compiler, config
from numba.core.runtime.nrt import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])

_ROOT = Path(__file__).parents[1]
_IMPORT = re.compile(rb"^(?:from|import) (bnwidget[\w.]*)", re.MULTILINE)
_FOR_ARRAYS = "nopython_rewrites", "inline_closure_likes"  # passes for code that allocates them
_INNER = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that works in arrays it is given, and allocates none.

    Without reference counting, kernels compile faster and call each other for free.
    """
    return compiled(function, _nrt=False, no_cfunc_wrapper=True)


def inner(function: Function) -> Function:
    """A kernel that only other kernels call, which spares compiling a wrapper for Python."""
    return compiled(function, **_INNER)


def vectorised(function: Function) -> Function:
    """A kernel whose sums may be taken in any order, so that they can be taken several at once.

    Unless it is as small as one step of a loop, call it by address: see `linking`.
    """
    return compiled(function, **_INNER, fastmath={"reassoc", "contract", "nsz", "arcp"})


def compiled(function: Function, **options: Any) -> Function:
    """Compile a function on first use, and keep the result on disk where a folder allows it."""
    options |= {"nogil": True, "error_model": "numpy", "pipeline_class": _Compiler}
    # numba reads this setting as it wraps a function, so other packages keep their own.
    settings = vars(config)
    theirs, settings["CACHE_LOCATOR_CLASSES"] = settings["CACHE_LOCATOR_CLASSES"], _LOCATORS
    dispatcher = numba.njit(function, **options)
    try:
        if hasattr(dispatcher, "_cache"):  # A debugger is given the function as it is.
            dispatcher._cache = _Cache(function)  # type: ignore[no-untyped-call]
    except RuntimeError:  # A read-only install, with no writable home folder either.
        pass
    finally:
        settings["CACHE_LOCATOR_CLASSES"] = theirs
    return cast(Function, dispatcher)


class _Compiler(compiler.Compiler):
    """numba's own, less the work that does nothing for a kernel and is a quarter of its time."""

    def compile_extra(self, func: Callable[..., Any]) -> Any:
        state, library = self.state, cast(Any, _Library)
        state.library = library(state.targetctx.codegen(), func.__qualname__)
        state.library.enable_object_caching()
        collecting = gc.isenabled()
        gc.disable()  # It would search millions of new objects, again and again.
        try:
            return super().compile_extra(func)  # type: ignore[no-untyped-call]
        finally:
            if collecting:
                gc.enable()

    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()  # type: ignore[no-untyped-call]
        if not self.state.flags.nrt:
            pipeline.passes = [own for own in pipeline.passes if own[0].name() not in _FOR_ARRAYS]
        return [pipeline]


class _Library(codegen.JITCodeLibrary):
    def _optimize_functions(self, ll_module: Any) -> None:
        """The whole module is optimised next, in the same ways."""
        ll_module.data_layout = str(self.codegen.target_data)

    def _optimize_final_module(self) -> None:
        """In one round, and with no loop unrolled: that is slow to compile and no faster to run."""
        tuning = llvm.create_pipeline_tuning_options(speed_level=2)
        tuning.loop_vectorization, tuning.slp_vectorization = True, False
        tuning.loop_unrolling = False
        builder = llvm.create_pass_builder(self.codegen._tm, tuning)
        builder.getModulePassManager().run(self._final_module, builder)


class _Cache(caching.FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """numba would first import all that it can compile, which takes half a second."""
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)  # type: ignore[no-untyped-call]


def sources(path: Path) -> set[Path]:
    """A module's file, and those of this package that it imports, however indirectly."""
    found, waiting = set(), [path]
    while waiting:
        if (path := waiting.pop()) not in found:
            found.add(path)
            waiting += _scan(path)[1]
    return found


@cache
def _scan(path: Path) -> tuple[bytes, list[Path]]:
    """A file's digest, and the files that it imports. A folder stands for all its modules."""
    text = path.read_bytes()
    imported: list[Path] = []
    for name in _IMPORT.findall(text):
        place = _ROOT.joinpath(*name.decode().split("."))
        imported += place.glob("*.py") if place.is_dir() else [place.with_suffix(".py")]
    return hashlib.sha256(text).digest(), imported


class _Stamped:
    """Machine code holds the kernels and constants of other files; numba checks only its own."""

    def __init__(self, function: Callable[..., Any], file: str) -> None:
        super().__init__(function, file)  # type: ignore[call-arg]
        self._file = Path(file)

    def get_source_stamp(self) -> list[bytes]:
        return sorted(_scan(path)[0] for path in sources(self._file))


class _ChosenFolder(_Stamped, caching.UserProvidedCacheLocator): ...


class _BesideSource(_Stamped, caching.InTreeCacheLocator): ...


class _HomeFolder(_Stamped, caching.UserWideCacheLocator): ...


_LOCATORS = ",".join(f"{__name__}.{locator.__name__}" for locator in _Stamped.__subclasses__())
