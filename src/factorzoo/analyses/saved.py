"""Open a saved run."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import polars as pl

from factorzoo import __version__
from factorzoo.data.files.sources import Provenance
from factorzoo.errors import FactorzooError, InputError, listed, require
from factorzoo.registry import result_class
from factorzoo.report import encoding, folder
from factorzoo.report.result import FORMAT_VERSION, Folder, Result

Manifest = dict[str, Any]


def _from_format_1(manifest: Manifest) -> Manifest:
    """It marked an input's alerts by their first words, and stored "file changed" as a hash."""

    def migrated(record: dict[str, Any]) -> dict[str, Any]:
        omissions = [note for note in record["notes"] if note.startswith("Left out")]
        digest = None if record["sha256"] == "file changed" else record["sha256"]
        return {"alerts": omissions, **record, "sha256": digest}

    return {**manifest, "inputs": [migrated(record) for record in manifest["inputs"]]}


# One step for each format whose run.json differs from the next one's. An old run takes its own
# step and all later ones. A new field of a result needs no step, only a default.
_MIGRATIONS: dict[int, Callable[[Manifest], Manifest]] = {1: _from_format_1}


def load(path: Folder) -> Result:
    """Open a folder that `save` or `--out` wrote, as the result that it was saved from.

    Args:
        path: The folder, which holds `run.json`. Its tables must be as they were saved, but for
            their line ends.

    Example:
        >>> import factorzoo
        >>> report = factorzoo.simulate(runs=100).save("simulated")
        >>> factorzoo.load("simulated").settings["runs"]
        100
    """
    root = Path(path).expanduser()
    damaged = (
        f"{root / folder.MANIFEST} is damaged, or factorzoo did not write it. Restore it, or run "
        "the analysis again into a new folder."
    )
    try:
        manifest = folder.read_manifest(root)
        require(manifest or not (root / folder.MANIFEST).is_file(), damaged)
        if manifest is None:
            raise InputError(
                f"{path} holds no run.json from factorzoo. Give the folder of a finished run; a "
                "scan that was stopped goes on when you repeat its command."
            )
        result = _restored(root, manifest)
    except FactorzooError:
        raise
    except OSError as error:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}.") from error
    except (LookupError, TypeError, ValueError, AttributeError, pl.exceptions.PolarsError) as error:
        raise InputError(damaged) from error
    return result.reopened(root)


def _restored(root: Path, manifest: Manifest) -> Result:
    kind: type[Result] | None = result_class(manifest["command"])
    if kind or "format_version" in manifest:
        require(
            manifest["format_version"] <= FORMAT_VERSION,
            f"{root} was saved by factorzoo {manifest['package_version']}, in a newer format than "
            f"{__version__} reads. Upgrade factorzoo.",
        )
    if kind is None:
        raise InputError(f"{root} holds {manifest['command']}, not a run. Give a run's folder.")
    tables = _tables(root, manifest)
    for version, migrate in sorted(_MIGRATIONS.items()):
        if manifest["format_version"] <= version:
            manifest = migrate(manifest)
    stored = encoding.from_json(manifest)
    return kind(
        settings={**stored["settings"]},
        inputs=tuple(Provenance(**record) for record in stored["inputs"]),
        window=stored["window"] and (stored["window"][0], stored["window"][1]),
        **(stored["values"] | tables),
    )


def _tables(root: Path, manifest: Manifest) -> dict[str, pl.DataFrame]:
    texts = {name: folder.read_saved(root, manifest, f"{name}.csv") for name in manifest["tables"]}
    changed = [f"{name}.csv" for name, text in texts.items() if text is None]
    require(
        not changed,
        f"{root}: {listed(changed)} is missing or was changed after it was saved. "
        "Restore it, or run the analysis again.",
    )
    return {
        name: encoding.read_table(text or b"", manifest["tables"][name])
        for name, text in texts.items()
    }
