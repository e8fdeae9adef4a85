"""Download the files behind short names into a cache, once."""

import codecs
import datetime
import json
import os
import re
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from factorzoo import __version__
from factorzoo.data.files.datasets import DATASETS, VARIANTS, Dataset, RemoteFile
from factorzoo.data.files.sources import Source
from factorzoo.errors import DownloadError, require

TIMEOUT_SECONDS = 60
TRIES = 3
# Some publishers answer a library's default user agent with a web page.
_HEADERS = {"User-Agent": f"factorzoo/{__version__}"}
_RECORD = ".download.json"
_TOO_MANY_REQUESTS = 429
_PASSING_FAULTS = (408, _TOO_MANY_REQUESTS, *range(500, 600))
_OVER_QUOTA = (
    "the host limits how often the file may be fetched, and that quota is used up for now; "
    "try again later, or tomorrow"
)


class _LastingError(Exception):
    """A fault that another try would not mend. pooch tries again after any other."""


def cache_folder() -> Path:
    import pooch

    return Path(os.environ.get("FACTORZOO_CACHE") or pooch.os_cache("factorzoo")).expanduser()


def dataset_of(source: Source) -> Dataset | None:
    """The data set that a short name stands for. A file of the same name comes first."""
    if not isinstance(source.data, str) or Path(source.data).is_file():
        return None
    name = source.data.lower()
    if name not in DATASETS:
        return None
    require(
        source.release is None or "release" in variant_options(source),
        f"{name} has no releases to choose from. Remove that option.",
    )
    if name not in VARIANTS:
        return DATASETS[name]
    return VARIANTS[name][0](*(getattr(source, option) for option in variant_options(source)))


def variant_options(source: Source) -> tuple[str, ...]:
    """The options that choose among the files of this short name."""
    name = source.data.lower()
    return VARIANTS[name][1] if name in VARIANTS else ()


def resolve(source: Source) -> list[Source]:
    """The source itself, or the downloaded files that its short name stands for."""
    dataset = dataset_of(source)
    if dataset is None:
        return [source]
    if len(dataset.returns) > 1 or dataset.returns[0].columns:
        source.allow()  # One option cannot serve several files; --factors picks among them.
    return [
        replace(source, data=download(file), columns=file.columns or source.columns, release=None)
        for file in dataset.returns
    ]


def catalogs_of(source: Source) -> list[Source]:
    """The publisher's catalogs, if the source is the short name of a zoo."""
    dataset = dataset_of(source)
    return [Source(download(file)) for file in dataset.catalogs] if dataset else []


def download_record(path: Path) -> dict[str, str] | None:
    """The address, date, release and terms of a file in the cache."""
    record = path.with_name(path.name + _RECORD)
    return json.loads(record.read_bytes()) if record.is_file() else None


def download(file: RemoteFile, *, refresh: bool = False) -> Path:
    """The file's place in the cache. A failed download leaves any earlier copy as it was."""
    path = cache_folder() / file.name
    if path.is_file() and not refresh:
        return path
    import pooch
    import requests

    mirror = os.environ.get("FACTORZOO_MIRROR")
    url = f"{mirror.rstrip('/')}/{quote(file.name)}" if mirror else file.url
    record = {
        "url": url,
        "retrieved": datetime.date.today().isoformat(),
        "citation": file.publisher.citation,
        "terms": file.publisher.terms,
        **({"release": file.release} if file.release else {}),
    }

    def checked(url: str, partial: str, owner: Any) -> None:
        try:
            pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS, headers=_HEADERS)(url, partial, owner)
        except requests.HTTPError as error:
            if error.response is None or error.response.status_code in _PASSING_FAULTS:
                raise
            raise _LastingError(_cause(error)) from error
        _check_content(Path(partial), file)

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # Writes to a temporary file, and moves that into place only when it is whole.
        pooch.core.stream_download(url, path, None, checked, retry_if_failed=TRIES - 1)
        beside = path.with_name(path.name + _RECORD)
        beside.write_text(json.dumps(record), encoding="utf-8")
        shutil.copymode(beside, path)  # pooch's files are private, and a cache may be shared.
    except (OSError, ValueError, _LastingError) as error:
        raise DownloadError(
            f"Could not download {url} ({_cause(error)}). Get the file by hand from "
            f"{file.publisher.page}, then give its path in place of the short name, or save it as "
            f"{path}."
        ) from error
    return path


def _cause(error: Exception) -> str:
    response = getattr(error, "response", None)
    if response is None:
        return type(error).__name__ if hasattr(error, "request") else str(error)
    over_quota = response.status_code == _TOO_MANY_REQUESTS or _is_quota_page(response.content)
    return f"HTTP {response.status_code}{f': {_OVER_QUOTA}' if over_quota else ''}"


def _is_quota_page(content: bytes) -> bool:
    return bool(re.search(rb"(?i)quota\W+(is )?exceeded|too many (users|requests)", content))


def _check_content(partial: Path, file: RemoteFile) -> None:
    """Hosts answer a moved or much wanted file with a web page, which must not enter the cache."""
    with partial.open("rb") as content:
        start = content.read(100_000).removeprefix(codecs.BOM_UTF8).lstrip()
        content.seek(max(partial.stat().st_size - 4, 0))
        end = content.read()
    if start.startswith(b"<"):
        raise _LastingError(_OVER_QUOTA if _is_quota_page(start) else "the server sent a web page")
    if (
        not start
        or (file.name.endswith((".zip", ".xlsx")) and not zipfile.is_zipfile(partial))
        or (file.name.endswith(".parquet") and end != b"PAR1")
    ):
        raise ValueError("the server sent something other than the whole file")
