"""Download the files behind short names into a cache, once."""

import codecs
import datetime
import json
import os
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from factorzoo.data.files import datasets
from factorzoo.data.files.datasets import DATASETS, Dataset, RemoteFile
from factorzoo.data.files.sources import Source
from factorzoo.errors import DownloadError

TIMEOUT_SECONDS = 60
_RECORD = ".download.json"


def cache_folder() -> Path:
    import pooch

    return Path(os.environ.get("FACTORZOO_CACHE") or pooch.os_cache("factorzoo")).expanduser()


def dataset_of(source: Source) -> Dataset | None:
    """The data set that a short name stands for. A file of the same name comes first."""
    if not isinstance(source.data, str) or Path(source.data).is_file():
        return None
    name = source.data.lower()
    return datasets.jkp(source.location, source.weighting) if name == "jkp" else DATASETS.get(name)


def resolve(source: Source) -> list[Source]:
    """The source itself, or the downloaded files that its short name stands for."""
    dataset = dataset_of(source)
    if dataset is None:
        return [source]
    if len(dataset.returns) > 1 or dataset.returns[0].columns:
        source.allow()  # One option cannot serve several files; --factors picks among them.
    return [
        replace(source, data=download(file), columns=file.columns or source.columns)
        for file in dataset.returns
    ]


def catalogs_of(source: Source) -> list[Source]:
    """The publisher's catalogs, if the source is the short name of a zoo."""
    dataset = dataset_of(source)
    return [Source(download(file)) for file in dataset.catalogs] if dataset else []


def download_record(path: Path) -> dict[str, str] | None:
    """The address, date and terms of a file in the cache."""
    record = path.with_name(path.name + _RECORD)
    return json.loads(record.read_bytes()) if record.is_file() else None


def download(file: RemoteFile, *, refresh: bool = False) -> Path:
    """The file's place in the cache. A failed download leaves any earlier copy as it was."""
    import pooch

    path = cache_folder() / file.name
    if path.is_file() and not refresh:
        return path
    mirror = os.environ.get("FACTORZOO_MIRROR")
    url = f"{mirror.rstrip('/')}/{quote(file.name)}" if mirror else file.url
    record = {
        "url": url,
        "retrieved": datetime.date.today().isoformat(),
        "citation": file.publisher.citation,
        "terms": file.publisher.terms,
    }

    def checked(url: str, partial: str, owner: Any) -> None:
        pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)(url, partial, owner)
        _check_content(Path(partial), file)

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # Writes to a temporary file, and moves that into place only when it is whole.
        pooch.core.stream_download(url, path, None, checked)
        beside = path.with_name(path.name + _RECORD)
        beside.write_text(json.dumps(record), encoding="utf-8")
        shutil.copymode(beside, path)  # pooch's files are private, and a cache may be shared.
    except (OSError, ValueError) as error:
        response = getattr(error, "response", None)
        cause = f"HTTP {response.status_code}" if response is not None else _cause(error)
        raise DownloadError(
            f"Could not download {url} ({cause}). Get the file by hand from {file.publisher.page}, "
            f"then give its path in place of the short name, or save it as {path}."
        ) from error
    return path


def _cause(error: Exception) -> str:
    return type(error).__name__ if hasattr(error, "request") else str(error)


def _check_content(partial: Path, file: RemoteFile) -> None:
    """Servers answer a moved file with a web page, which must not enter the cache."""
    with partial.open("rb") as content:
        start = content.read(200).removeprefix(codecs.BOM_UTF8).lstrip()
    packed = file.name.endswith((".zip", ".xlsx"))
    if not start or start.startswith(b"<") or (packed and not zipfile.is_zipfile(partial)):
        raise ValueError("the server sent something other than the data")
