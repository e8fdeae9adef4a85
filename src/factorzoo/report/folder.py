"""Write a run's files into a folder: all or none, and never over anything that is not ours.

Files are written to a hidden staging folder, which one rename marks as complete. They then move
into place. If the process dies during the moves, whoever opens the folder next finishes them.
`run.json` lists every file with its hash, which is how a later run knows its own.
"""

import errno
import json
import os
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from factorzoo.data.files.hashes import file_hash
from factorzoo.errors import OutputError, listed

MANIFEST = "run.json"
_READY = ".factorzoo-ready"
_STAGING = ".factorzoo-staging-"

Writer = Callable[[Path], object]


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    """Turn a failure of the disk into a plain message."""
    try:
        yield
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT) or "No space left" in str(error)
        cause = "the disk is full" if full else (error.strerror or str(error)).lower()
        raise OutputError(
            f"Cannot write to {folder}: {cause}. Earlier output is unchanged. "
            f"{'Free some space' if full else 'Correct that'}, or choose another folder."
        ) from error


@contextmanager
def _replacing(path: Path) -> Iterator[None]:
    """Windows will not replace a file that is open in a spreadsheet."""
    try:
        yield
    except PermissionError as error:
        raise OutputError(
            f"{path} is open in another program, or read-only. Close it or allow writing, and "
            "try again."
        ) from error


def read_manifest(folder: Path) -> dict[str, Any] | None:
    """The folder's `run.json`, if factorzoo wrote it."""
    _finish_moves(folder)
    return _parse_manifest(folder)


def _parse_manifest(folder: Path) -> dict[str, Any] | None:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError, ValueError):
        return None
    ours = isinstance(manifest, dict) and manifest.get("product") == "factorzoo"
    return manifest if ours else None


def _own_files(folder: Path) -> set[str]:
    """The files that an earlier run wrote here, and that nobody has changed since."""
    recorded = (_parse_manifest(folder) or {}).get("files", {})
    paths = {name: folder / name for name in recorded if Path(name).name == name}
    return {n for n, p in paths.items() if p.is_file() and file_hash(p) == recorded[n]}


def check_folder(folder: Path, command: str, names: Iterable[str], needed_bytes: int = 0) -> None:
    """Make sure that these files can be written, so that long work does not fail at its end."""
    with writing(folder):
        manifest = read_manifest(folder)
        if manifest and manifest.get("command") != command:
            raise OutputError(
                f"{folder} holds the results of `{manifest.get('command')}`, which `{command}` "
                "would replace. Choose another folder."
            )
        own = _own_files(folder) | ({MANIFEST} if manifest else set())
        foreign = [n for n in (MANIFEST, *names) if os.path.lexists(folder / n) and n not in own]
        if foreign:
            raise OutputError(
                f"{folder} holds {listed(foreign)}, which factorzoo did not write, or which was "
                "changed since. Move it, or choose another folder."
            )
        for name in own:
            with _replacing(folder / name):
                (folder / name).open("r+b").close()
        parent = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        tempfile.TemporaryFile(dir=parent).close()
        if shutil.disk_usage(parent).free < needed_bytes:
            raise OSError(errno.ENOSPC, "No space left")


def write_folder(folder: Path, manifest: Mapping[str, Any], files: Mapping[str, Writer]) -> None:
    check_folder(folder, manifest["command"], files)
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        # Not a temporary folder, whose files would stay private on Windows.
        staging = folder / f"{_STAGING}{uuid.uuid4().hex}"
        try:
            staging.mkdir()
            for name, write in files.items():
                write(staging / name)
            hashes = {name: file_hash(staging / name) for name in files}
            whole = {"product": "factorzoo", **manifest, "files": hashes}
            text = json.dumps(whole, indent=1, ensure_ascii=False, allow_nan=False)
            (staging / MANIFEST).write_text(text + "\n", encoding="utf-8")
            staging.rename(folder / _READY)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
        try:
            _finish_moves(folder)
        except KeyboardInterrupt:
            _finish_moves(folder)
            raise


def _finish_moves(folder: Path) -> None:
    ready = folder / _READY
    if not ready.is_dir():
        return
    if manifest := _parse_manifest(ready):
        for stale in _own_files(folder) - set(manifest["files"]):
            with _replacing(folder / stale):
                (folder / stale).unlink()
        for file in sorted(ready.iterdir(), key=lambda file: file.name == MANIFEST):
            with _replacing(folder / file.name):
                file.replace(folder / file.name)
    ready.rmdir()
