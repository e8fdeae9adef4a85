"""Plain messages for failures of the disk."""

import errno
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from factorzoo.errors import OutputError

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def _is_full(error: BaseException | None) -> bool:
    """Whether lack of room is behind an error. Polars gives the system's words, but no number."""
    if error is None:
        return False
    said = any(os.strerror(code) in str(error) for code in _NO_ROOM)
    return said or getattr(error, "errno", None) in _NO_ROOM or _is_full(error.__cause__)


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    """Turn a failure to write into this folder into a plain message."""
    try:
        yield
    except OutputError:
        raise
    except Exception as error:
        if _is_full(error):
            cause, remedy = "the disk is full", "Free some space"
        elif isinstance(error, OSError):
            cause, remedy = (error.strerror or str(error)).lower(), "Correct that"
        else:
            raise
        raise OutputError(
            f"Cannot write to {folder}: {cause}. Earlier output is unchanged. "
            f"{remedy}, or choose another folder."
        ) from error


@contextmanager
def needing_room() -> Iterator[None]:
    """Name a full disk as such, whatever was being written and whichever error it became."""
    try:
        yield
    except OutputError:
        raise
    except Exception as error:
        if not _is_full(error):
            raise
        raise OutputError(
            "Cannot write a working file or the output: the disk is full. Earlier output is "
            f"unchanged. Free some space, or set TMPDIR (now {tempfile.gettempdir()}) or, for "
            "downloads, FACTORZOO_CACHE to a folder on another disk."
        ) from error


@contextmanager
def replacing(path: Path) -> Iterator[None]:
    """Windows will not replace a file that is open in a spreadsheet."""
    try:
        yield
    except PermissionError as error:
        raise OutputError(
            f"{path} is open in another program, or read-only. Close it or allow writing, and "
            "try again."
        ) from error
