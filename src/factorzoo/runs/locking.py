"""Keep an output folder to one command at a time."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from pathlib import Path

from factorzoo.cleanup import when_gone
from factorzoo.errors import OutputError
from factorzoo.runs.disk import writing

_LOCK = ".factorzoo-lock"
_HELD: ContextVar[frozenset[Path]] = ContextVar("locked folders", default=frozenset())


@contextmanager
def locked(folder: Path, wait_seconds: float = 0) -> Iterator[None]:
    """Make the folder and hold it. Its holder may lock it again, and a killed holder frees it.

    Nothing stays behind: neither the lock's file, nor folders that were made and are still empty.
    """
    from filelock import FileLock, Timeout

    with ExitStack() as undo:
        with writing(folder):
            place = folder.resolve()
            if place not in _HELD.get():
                for made in reversed([p for p in (place, *place.parents) if not p.exists()]):
                    undo.callback(_remove_if_empty, made)
                place.mkdir(parents=True, exist_ok=True)
                try:
                    undo.enter_context(FileLock(place / _LOCK, timeout=wait_seconds))
                    if not (place / _LOCK).exists():  # Its last holder removed it just now.
                        raise Timeout(_LOCK)
                except Timeout:
                    raise OutputError(
                        f"Another factorzoo command is writing to {folder}. Wait until it ends, or "
                        "choose another folder."
                    ) from None
                # At exit too, for a command that Ctrl-C ends inside compiled code.
                undo.callback(when_gone(undo, partial(_remove_while_held, place / _LOCK)))
                undo.callback(_HELD.reset, _HELD.set(_HELD.get() | {place}))
        yield


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _remove_while_held(lock: Path) -> None:
    """Once released, it might be another command's. Windows refuses, and filelock then does it."""
    with suppress(OSError):
        lock.unlink()
