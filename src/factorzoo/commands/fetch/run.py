"""The `fetch` function."""

from collections.abc import Sequence

import polars as pl

from factorzoo.data.files.datasets import DATASETS, RemoteFile
from factorzoo.data.files.downloads import dataset_of, download, download_record, variant_options
from factorzoo.data.files.hashes import file_hash
from factorzoo.data.files.sources import as_sources
from factorzoo.errors import InputError


def fetch(names: str | Sequence[str], *, refresh: bool = False) -> pl.DataFrame:
    """Download public zoos and factors, and keep them for later.

    Any command does the same when it is first given one of these short names in place of a file.

    Args:
        names: Any of `jkp`, `osap`, `capm`, `ff3`, `ff5`, `ff6`, `q5` and `newb6`. Other JKP
            regions and weightings are named as in `"jkp::location=jpn::weighting=ew"`, and
            other releases as in `"osap::release=2025.10"` or `"q5::release=2024"`.
        refresh: Download again what is in the cache already.

    Returns:
        A row per file: `path`, `sha256`, `url`, the date `retrieved`, `citation`, `terms` and
        the `release`, if the publisher names one.

    Example:
        >>> import factorzoo
        >>> factorzoo.fetch("osap::release=2025.10")["release"].to_list()  # doctest: +SKIP
        ['2025.10', '2025.10']
    """
    files: dict[str, RemoteFile] = {}
    for source in as_sources(names):
        dataset = dataset_of(source)
        if dataset is None:
            raise InputError(f"{source.data!r} is no data set. Choose from {', '.join(DATASETS)}.")
        source.allow(*variant_options(source))
        files |= {file.name: file for file in (*dataset.returns, *dataset.catalogs)}
    paths = [download(file, refresh=refresh) for file in files.values()]
    rows = [{"path": str(p), "sha256": file_hash(p), **(download_record(p) or {})} for p in paths]
    columns = ("path", "sha256", "url", "retrieved", "citation", "terms", "release")
    return pl.DataFrame(rows, dict.fromkeys(columns, pl.String))
