"""The one way that kernels are compiled."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from factorzoo.numerics.compiling import announce_compiling

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


class _Announcer(event.Listener):  # type: ignore[misc]
    """Numba raises its compile event only for what it did not find in the cache."""

    def on_start(self, event: Any) -> None:
        announce_compiling()

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _Announcer())


@cache
def _sources_digest(package: Path) -> str:
    files = sorted({*package.glob("*.py"), *Path(__file__).parent.glob("*.py")})
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()[:8]


def kernel(function: Function, **options: Any) -> Function:
    """Compile a function that Python calls: cached on disk, and free of the GIL.

    It may inline steps from its own package and from this one.
    """
    # Numba files its cache under this name, and would not notice a change in an inlined step.
    function.__qualname__ += f"_{_sources_digest(Path(function.__code__.co_filename).parent)}"
    try:
        compiled = numba.njit(cache=True, **_OPTIONS, **options)(function)
    except RuntimeError:  # With no folder to write to, each run compiles.
        compiled = numba.njit(**_OPTIONS, **options)(function)
    return cast(Function, compiled)


def bare_kernel(function: Function) -> Function:
    """A kernel that makes no arrays. It counts no references, so it compiles and runs faster."""
    return kernel(function, _nrt=False)


def summing_kernel(function: Function) -> Function:
    """A bare kernel whose sums may be added in any order, which lets them run several at once."""
    return kernel(function, _nrt=False, fastmath={"reassoc", "nsz"})


def inlined(function: Function) -> Function:
    """Compile a step that only kernels call, into their own code."""
    step = numba.njit(forceinline=True, no_cpython_wrapper=True, _nrt=False, **_OPTIONS)
    return cast(Function, step(function))
