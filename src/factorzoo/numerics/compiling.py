"""Tells those who ask that kernels are being compiled. It does not import Numba."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

_listeners: list[Callable[[], None]] = []


@contextmanager
def when_compiling(listener: Callable[[], object]) -> Iterator[None]:
    """Within this block, call `listener` once, from any thread, if a kernel must be compiled."""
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
    for listener in _listeners:
        listener()
