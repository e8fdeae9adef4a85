"""Open a saved run."""

from pathlib import Path

from factorzoo import __version__
from factorzoo.data.files.hashes import file_hash
from factorzoo.data.files.sources import Provenance
from factorzoo.errors import InputError, listed, require
from factorzoo.registry import result_class
from factorzoo.report import encoding, folder
from factorzoo.report.result import FORMAT_VERSION, Folder, Result


def load(path: Folder) -> Result:
    """Open a folder that `save` or `--out` wrote, as the result that it was saved from.

    Args:
        path: The folder, which holds `run.json`. Its tables must be as they were saved.
    """
    root = Path(path).expanduser()
    manifest = folder.read_manifest(root)
    if manifest is None:
        raise InputError(
            f"{path} holds no run.json from factorzoo. Give the folder of a finished run; a scan "
            "that was stopped goes on when you repeat its command."
        )
    require(
        manifest["format_version"] <= FORMAT_VERSION,
        f"{path} was saved by factorzoo {manifest['package_version']}, in a newer format than "
        f"{__version__} reads. Upgrade factorzoo.",
    )
    kind: type[Result] | None = result_class(manifest["command"])
    if kind is None:
        raise InputError(f"{path} holds {manifest['command']}, not a run. Give a run's folder.")
    files = {name: root / f"{name}.csv" for name in manifest["tables"]}
    changed = [
        file.name
        for file in files.values()
        if not file.is_file() or file_hash(file) != manifest["files"].get(file.name)
    ]
    require(
        not changed,
        f"{path}: {listed(changed)} is missing or was changed after it was saved. "
        "Restore it, or run the analysis again.",
    )
    stored = encoding.from_json(manifest)
    result = kind(
        settings=stored["settings"],
        inputs=tuple(Provenance(**record) for record in stored["inputs"]),
        window=stored["window"],
        **stored["values"],
        **{name: encoding.read_table(file, stored["tables"][name]) for name, file in files.items()},
    )
    return result.reopened(root)
