"""Recognise a saved file whose line ends Git has converted, and undo that."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from factorzoo.data.files.hashes import file_hash

_TEXT = (".csv", ".html", ".tex")


def crlf_lines(path: Path) -> list[int]:
    """The lines of a text file that end in CRLF, as one inside a cell may. Git forgets which."""
    if path.suffix not in _TEXT:
        return []
    # In pieces, since a table may be as large as the memory that is left.
    with path.open("rb") as file:
        if not any(b"\r" in piece for piece in iter(lambda: file.read(1 << 20), b"")):
            return []
        file.seek(0)
        return [number for number, line in enumerate(file) if line.endswith(b"\r\n")]


def as_saved(path: Path, sha256: str | None, crlf: Sequence[int]) -> bytes | None:
    """The bytes that had this hash, unless the file is gone or differs in more than line ends."""
    versions = _versions(path.read_bytes(), set(crlf)) if path.is_file() else ()
    return next((data for data in versions if hashlib.sha256(data).hexdigest() == sha256), None)


def is_unchanged(path: Path, sha256: str, crlf: Sequence[int]) -> bool:
    if path.is_file() and file_hash(path) == sha256:
        return True
    return path.suffix in _TEXT and as_saved(path, sha256, crlf) is not None


def _versions(data: bytes, crlf: set[int]) -> Iterator[bytes]:
    yield data
    yield (plain := data.replace(b"\r\n", b"\n"))
    lines = enumerate(plain.split(b"\n"))
    yield b"\n".join(line + b"\r" if i in crlf else line for i, line in lines)
    # Format 1 lists no lines. CRLF may have stood everywhere, on Windows, or inside quoted cells.
    yield plain.replace(b"\n", b"\r\n")
    parts = enumerate(plain.split(b'"'))
    yield b'"'.join(part.replace(b"\n", b"\r\n") if i % 2 else part for i, part in parts)
