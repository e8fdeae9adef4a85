"""Lets a display say why the user waits while kernels compile. It does not import Numba."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

_listeners: list[Callable[[], None]] = []


@contextmanager
def when_compiling(listener: Callable[[], None]) -> Iterator[None]:
    """Within this block, call `listener` once, from any thread, if a kernel has to be compiled.

    Of nested blocks only the outermost is told, so that the user reads the reason once.
    """
    told = False

    def once() -> None:
        nonlocal told
        if not told:
            told = True
            listener()

    _listeners.append(once)
    try:
        yield
    finally:
        _listeners.remove(once)


def announce_compiling() -> None:
    for listener in _listeners[:1]:
        listener()
