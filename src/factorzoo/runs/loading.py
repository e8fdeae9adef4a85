"""Open a saved run."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from factorzoo import __version__
from factorzoo.data.files.results import Handover, refuse_unfinished_search, remember
from factorzoo.data.files.sources import Provenance
from factorzoo.data.known import Known
from factorzoo.errors import FactorzooError, InputError, listed, require
from factorzoo.registry import result_class
from factorzoo.report.page import Fact, Headline
from factorzoo.runs import encoding, folder
from factorzoo.runs.older.combine import sign_low_ends
from factorzoo.runs.older.conversion import convert
from factorzoo.runs.older.stored import StoredRun
from factorzoo.runs.result import FORMAT_VERSION, Folder, Result

Manifest = dict[str, Any]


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
    with _opening(root):
        require(root.exists(), f"{path} does not exist. Check the path.")
        manifest = folder.read_manifest(root)
        require(manifest or not (root / folder.MANIFEST).is_file(), _damaged(root))
        if manifest is None:
            refuse_unfinished_search(root)
            raise InputError(
                f"{path} holds no run.json from factorzoo. Give the folder of a finished run; a "
                "scan that was stopped goes on when you repeat its command."
            )
        result = _restored(root, manifest)
    result = result.reopened(root)
    remember(result)
    return result


def load_handover(root: Path, table: str | None) -> Handover | None:
    """What a saved run hands on to the next command, without reading tables where that can be."""
    with _opening(root):
        manifest = folder.read_manifest(root)
        if manifest is None or not result_class(manifest["command"]):
            return None
        if table is not None and table not in manifest["tables"]:
            return None
        if manifest["format_version"] == FORMAT_VERSION:
            handover = _stored_handover(manifest)
        else:
            handover = _restored(root, manifest).handover()
        if handover is None or folder.is_as_saved(root, manifest, f"{handover.table}.csv"):
            return handover
    # The doubts still hold for a table that was edited, but its numbers are no longer ours.
    edited = {name: replace(known, ours=False) for name, known in handover.known.items()}
    return Handover(handover.table, edited)


def _stored_handover(manifest: Manifest) -> Handover | None:
    if manifest["handover"] is None:
        return None
    table, facts = encoding.from_json(manifest["handover"])
    return Handover(table, {name: Known.from_saved(each) for name, each in facts.items()})


def _damaged(root: Path) -> str:
    return (
        f"{root / folder.MANIFEST} is damaged, or factorzoo did not write it. Restore it, or run "
        "the analysis again into a new folder."
    )


@contextmanager
def _opening(root: Path) -> Iterator[None]:
    try:
        yield
    except FactorzooError:
        raise
    except OSError as error:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}.") from error
    except (LookupError, TypeError, ValueError, AttributeError, pl.exceptions.PolarsError) as error:
        raise InputError(_damaged(root)) from error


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
    stored = encoding.from_json(manifest)
    run = StoredRun(
        version=stored["format_version"],
        command=stored["command"],
        settings={**stored["settings"]},
        inputs=list(stored["inputs"]),
        window=stored["window"] and (stored["window"][0], stored["window"][1]),
        values={**stored["values"]},
        tables=_tables(root, manifest),
        headline=None,
    )
    if run.version < FORMAT_VERSION:
        convert(run)
    else:
        run.headline = _headline(**stored["headline"])
        _stored_handover(manifest)  # So that damage to it shows now, and not in the next command.
        if run.command == "combine":
            sign_low_ends(run)
    own_fields: dict[str, Any] = {**run.values, **run.tables}
    return kind(
        settings=run.settings,
        inputs=tuple(Provenance(**record) for record in run.inputs),
        window=run.window,
        _saved_headline=run.headline,
        _loading_caveats=run.caveats,
        **own_fields,
    )


def _headline(finding: str, facts: list[dict[str, str]], caveats: list[str]) -> Headline:
    return Headline(finding, [Fact(**fact) for fact in facts], list(caveats))


def _tables(root: Path, manifest: Manifest) -> dict[str, pl.DataFrame]:
    files = {
        name: f"{name}.parquet" if f"{name}.parquet" in manifest["files"] else f"{name}.csv"
        for name in manifest["tables"]
    }
    contents = {name: folder.read_saved(root, manifest, file) for name, file in files.items()}
    changed = [files[name] for name, content in contents.items() if content is None]
    require(
        not changed,
        f"{root}: {listed(changed)} is missing or was changed after it was saved. "
        "Restore it, or run the analysis again.",
    )
    return {
        name: pl.read_parquet(content or b"")
        if files[name].endswith(".parquet")
        else encoding.read_table(content or b"", manifest["tables"][name])
        for name, content in contents.items()
    }
