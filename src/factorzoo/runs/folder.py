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
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from factorzoo.data.files.hashes import file_hash
from factorzoo.errors import OutputError, listed
from factorzoo.runs import line_ends
from factorzoo.runs.disk import replacing
from factorzoo.runs.disk import writing as writing
from factorzoo.runs.locking import locked

MANIFEST = "run.json"
_READY = ".factorzoo-ready"
_STAGING = ".factorzoo-staging"
_SECONDS_FOR_MOVES = 1.5
# No run fits in less. Whether a larger one does is found out by writing it.
_SMALLEST_RUN_BYTES = 10_000

Writer = Callable[[Path], object]


def read_manifest(folder: Path) -> dict[str, Any] | None:
    """The folder's `run.json`, if factorzoo wrote it. A finished run is only read."""
    if (folder / _READY).is_dir():
        with locked(folder, _SECONDS_FOR_MOVES), writing(folder):
            _finish_moves(folder)
    return _parse_manifest(folder)


def read_saved(folder: Path, manifest: Mapping[str, Any], name: str) -> bytes | None:
    """A file as it was saved, or None if it is missing or was changed."""
    return line_ends.as_saved(folder / name, *_record(manifest, name))


def is_as_saved(folder: Path, manifest: Mapping[str, Any], name: str) -> bool:
    return line_ends.is_unchanged(folder / name, *_record(manifest, name))


def _record(manifest: Mapping[str, Any], name: str) -> tuple[str, list[int]]:
    return manifest["files"].get(name), manifest.get("crlf_lines", {}).get(name, [])


def _parse_manifest(folder: Path) -> dict[str, Any] | None:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError, ValueError, RecursionError):
        return None
    match manifest:
        case {"product": "factorzoo", "command": str(), "files": dict()}:
            return dict(manifest)
    return None


def _own_files(folder: Path, but: Iterable[str] = ()) -> set[str]:
    """The files that an earlier run wrote here, and that nobody has changed since."""
    manifest = _parse_manifest(folder) or {"files": {}}
    names = {name for name in manifest["files"] if Path(name).name == name} - set(but)
    return {n for n in names if is_as_saved(folder, manifest, n)}


def check_folder(
    folder: Path,
    command: str,
    names: Iterable[str],
    inputs: Iterable[Path] = (),
) -> None:
    """Make sure that these files can be written, so that long work does not fail at its end."""
    with locked(folder), writing(folder):
        manifest = read_manifest(folder)
        # Under the lock, this can only be what a killed save left.
        for staging in folder.glob(f"{_STAGING}*"):
            shutil.rmtree(staging, ignore_errors=True)
        if manifest and manifest["command"] != command:
            raise OutputError(
                f"{folder} holds the results of `{manifest['command']}`, which `{command}` "
                "would replace. Choose another folder."
            )
        own = _own_files(folder) | ({MANIFEST} if manifest else set())
        _spare_inputs(folder, own, inputs)
        foreign = [n for n in (MANIFEST, *names) if os.path.lexists(folder / n) and n not in own]
        if foreign:
            raise OutputError(
                f"{folder} holds {listed(foreign)}, which factorzoo did not write, or which was "
                "changed since. Move it, or choose another folder."
            )
        for name in own:
            with replacing(folder / name):
                (folder / name).open("r+b").close()
        tempfile.TemporaryFile(dir=folder).close()
        if shutil.disk_usage(folder).free < _SMALLEST_RUN_BYTES:
            raise OSError(errno.ENOSPC, "No space left")


def _spare_inputs(folder: Path, own: set[str], inputs: Iterable[Path]) -> None:
    """Saving replaces or deletes all of the earlier run, so none of it may be an input."""
    doomed = [folder, *(folder / name for name in own)] if own else []
    at_risk = [path for path in inputs if path.exists() and any(map(path.samefile, doomed))]
    if at_risk:
        raise OutputError(
            f"Saving to {folder} would replace or delete this run's own input, "
            f"{listed(at_risk)}. Choose another folder."
        )


def write_folder(
    folder: Path,
    manifest: Mapping[str, Any],
    files: Mapping[str, Writer],
    inputs: Iterable[Path] = (),
) -> None:
    with locked(folder), writing(folder):
        check_folder(folder, manifest["command"], files, inputs=inputs)
        # Not a temporary folder, whose files would stay private on Windows.
        staging = folder / _STAGING
        try:
            staging.mkdir()
            for name, write in files.items():
                write(staging / name)
            _write_manifest(staging, manifest, files)
            staging.rename(folder / _READY)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
        try:
            _finish_moves(folder)
        except KeyboardInterrupt:
            _finish_moves(folder)
            raise


def _write_manifest(staging: Path, manifest: Mapping[str, Any], files: Iterable[str]) -> None:
    hashes = {name: file_hash(staging / name) for name in files}
    whole = {"product": "factorzoo", **manifest, "files": hashes}
    if crlf := {name: lines for name in hashes if (lines := line_ends.crlf_lines(staging / name))}:
        whole["crlf_lines"] = crlf
    text = json.dumps(whole, indent=1, ensure_ascii=False, allow_nan=False)
    (staging / MANIFEST).write_bytes(f"{text}\n".encode())


def _finish_moves(folder: Path) -> None:
    ready = folder / _READY
    if not ready.is_dir():
        return
    if manifest := _parse_manifest(ready):
        for stale in _own_files(folder, but=manifest["files"]):
            with replacing(folder / stale):
                (folder / stale).unlink()
        for file in sorted(ready.iterdir(), key=lambda file: file.name == MANIFEST):
            with replacing(folder / file.name):
                file.replace(folder / file.name)
    ready.rmdir()
