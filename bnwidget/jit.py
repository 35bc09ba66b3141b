"""The one way that hot loops are compiled, and when their machine code goes out of date."""

import hashlib
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, config

Function = TypeVar("Function", bound=Callable[..., Any])

_ROOT = Path(__file__).parents[1]
_IMPORT = re.compile(rb"^(?:from|import) (bnwidget[\w.]*)", re.MULTILINE)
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
    options |= {"nogil": True, "error_model": "numpy"}
    # numba reads this setting as it wraps a function, so other packages keep their own.
    settings = vars(config)
    theirs, settings["CACHE_LOCATOR_CLASSES"] = settings["CACHE_LOCATOR_CLASSES"], _LOCATORS
    try:
        return cast(Function, numba.njit(function, cache=True, **options))
    except RuntimeError:  # A read-only install, with no writable home folder either.
        return cast(Function, numba.njit(function, **options))
    finally:
        settings["CACHE_LOCATOR_CLASSES"] = theirs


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
