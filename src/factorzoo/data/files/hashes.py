"""The SHA-256 of a file, now or later."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def deferred_hash(path: Path) -> Callable[[], str | None]:
    """A function that gives the file's hash, or None if the file changes after this call."""
    return partial(_hash_if_unchanged, path.resolve(), _version(path))


def _version(path: Path) -> tuple[int, int, int]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def _hash_if_unchanged(path: Path, version: tuple[int, int, int]) -> str | None:
    with suppress(OSError):
        digest = file_hash(path)
        if _version(path) == version:
            return digest
    return None
