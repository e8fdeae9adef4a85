"""Scratch files and locks that must go, even when the command ends without Python's own exit."""

import weakref
from collections.abc import Callable

_pending: list[Callable[[], object]] = []


def when_gone(owner: object, action: Callable[[], object]) -> Callable[[], object]:
    """Do `action` once: when the returned function is called, `owner` goes or the process ends."""

    def act() -> None:
        _pending.remove(finalizer)
        action()

    finalizer = weakref.finalize(owner, act)
    _pending.append(finalizer)
    return finalizer


def clean_up() -> None:
    for finalizer in _pending[::-1]:
        finalizer()
