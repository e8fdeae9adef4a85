"""Unpack compressed files into a scratch folder, within the limit on unpacked size."""

import bz2
import gzip
import lzma
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from factorzoo.cleanup import when_gone
from factorzoo.data.files import limits
from factorzoo.data.files.sources import Source
from factorzoo.errors import listed, require

_OPENERS: dict[str, Callable[[Path], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
_CHUNK = 1 << 24

ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError)


class Scratch:
    """A temporary folder that goes when the last table that uses it does."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="factorzoo-"))
        when_gone(self, partial(shutil.rmtree, self.path, ignore_errors=True))


def is_archive(path: Path) -> bool:
    return path.suffix.lower() in (".zip", *_OPENERS)


def unpack(path: Path, source: Source, folder: Path) -> Path:
    """Write the archive's table into `folder`, under a name that keeps its extension."""
    if path.suffix.lower() != ".zip":
        return _copy(_OPENERS[path.suffix.lower()](path), path.stem, source, folder)
    with zipfile.ZipFile(path) as archive:
        member = _member(archive, source)
        _check_size(source, member.file_size)
        require(not member.flag_bits & 1, f"{source.label} has a password. Unpack it first.")
        require(
            member.compress_type in _ZIP_METHODS,
            f"{source.label} is packed in a way that Python cannot read, as Windows packs very "
            "large files. Unpack it first.",
        )
        return _copy(archive.open(member), member.filename, source, folder)


def check_workbook(path: Path, source: Source) -> None:
    """A workbook is a zip that is unpacked in memory, so its limit is lower."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        limits.check_limit(source.label, size, limits.MAX_WORKBOOK_BYTES, "bytes when unpacked")


def _check_size(source: Source, size: int) -> None:
    limits.check_limit(source.label, size, limits.MAX_UNPACKED_BYTES, "bytes when unpacked")


def _member(archive: zipfile.ZipFile, source: Source) -> zipfile.ZipInfo:
    files = [
        member
        for member in archive.infolist()
        if not member.is_dir() and not PurePosixPath(member.filename).name.startswith(".")
    ]
    require(files, f"{source.label} holds no file. Download or pack it again.")
    names = [member.filename for member in files]
    chosen = [member for member in files if source.sheet in (None, member.filename)]
    require(
        len(chosen) == 1,
        f"{source.label} holds {listed(names)}. Pick one: {source.spelled('sheet', names[0])}.",
    )
    return chosen[0]


def _copy(stream: Any, name: str, source: Source, folder: Path) -> Path:
    target = folder / f"unpacked{PurePosixPath(name).suffix}"
    with stream, target.open("wb") as file:
        while chunk := stream.read(_CHUNK):
            _check_size(source, file.tell() + len(chunk))
            file.write(chunk)
    return target
