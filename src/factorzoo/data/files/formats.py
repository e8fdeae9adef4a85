"""Each kind of file or frame as a lazy table, through one library call."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from factorzoo.data.files import limits
from factorzoo.data.files.delimited import Scanned, scan_text
from factorzoo.data.files.headers import column_names, joined
from factorzoo.data.files.sources import Source
from factorzoo.data.files.workbooks import read_workbook
from factorzoo.errors import listed, require

PARQUET = (".parquet", ".pq")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
R_FILES = (".rdata", ".rda", ".rds")
_SAS = (".sas7bdat", ".xpt")
_UNREAD = (".pkl", ".pickle", ".mat", ".feather", ".h5", ".npy", ".sav", ".pdf")
_PANDAS_MONTHS = pl.Extension("pandas.period", pl.Int64, '{"freq": "M"}')


def scan_file(path: Path, source: Source, scratch: Path) -> Scanned:
    suffix = path.suffix.lower()
    if suffix in PARQUET:
        frame = pl.scan_parquet(path, glob=False)
        rows = frame.select(pl.len()).collect().item()
        limits.check_limit(source.label, rows, limits.MAX_ROWS, "rows")
        return Scanned(_named(frame, source.label))
    if suffix in WORKBOOKS:
        return read_workbook(path, source)
    if suffix == ".dta":
        return _read_stata(path, source)
    if suffix in (*_SAS, *R_FILES):
        read = _read_sas if suffix in _SAS else _read_r
        return Scanned(scan_frame(read(path, source), source.label))
    require(
        suffix not in _UNREAD,
        f"{source.label}: {suffix} files are not read. Save the table as CSV or Parquet.",
    )
    return scan_text(path, source, scratch)


def scan_frame(data: Any, label: str) -> pl.LazyFrame:
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return _named(data.lazy(), label)
    require(
        type(data).__module__.startswith("pandas"),
        f"Cannot read a {type(data).__name__}. Give a path, a pandas or Polars frame with a "
        "month column, or a pandas Series with a month index.",
    )
    return _from_pandas(data, label).lazy()


def _named(frame: pl.LazyFrame, label: str) -> pl.LazyFrame:
    schema = frame.collect_schema()
    for name, kind in schema.items():
        if isinstance(kind, pl.Extension) and kind == _PANDAS_MONTHS:
            months = pl.col(name).ext.storage()
            frame = frame.with_columns(pl.date(1970 + months // 12, months % 12 + 1, 1).alias(name))
    old = schema.names()
    changed = {a: b for a, b in zip(old, column_names(old, label), strict=True) if a != b}
    return frame.rename(changed) if changed else frame


def _from_pandas(data: Any, label: str) -> pl.DataFrame:
    import pandas as pd

    if isinstance(data, pd.Series):
        name = joined(data.name) if isinstance(data.name, tuple) else data.name
        data = data.to_frame("unnamed series" if name is None else name)
    if data.columns.nlevels > 1:
        data = data.set_axis([joined(name) for name in data.columns], axis=1)
    levels = [data.index.get_level_values(i) for i in range(data.index.nlevels)]
    kept = [
        (level.name or ("month" if level.dtype.kind in "MO" and len(levels) == 1 else ""), level)
        for level in levels
        if level.name not in data.columns and not (len(levels) == 1 and _counts_rows(level))
    ]
    kept = [("" if name == "month" and name in data else name, level) for name, level in kept]
    names = column_names(
        [str(name) for name in (*(name for name, _ in kept), *data.columns)], label
    )
    columns = [level for _, level in kept]
    # One array for the columns of decimals: pandas is slow to hand them over one by one.
    plain = (data.dtypes == "float64").to_numpy()
    numbers = iter(data.loc[:, plain].to_numpy().T)
    columns += [next(numbers) if fast else data.iloc[:, i] for i, fast in enumerate(plain)]
    return pl.DataFrame(list(map(_series, names, columns)))


def _counts_rows(index: Any) -> bool:
    """Whether an index is pandas' own row numbers, and not months written as 198501."""
    if index.name is not None or index.dtype.kind not in "iu":
        return False
    return bool(not len(index) or index.min() < 160001)


def _series(name: str, values: Any) -> pl.Series:
    if isinstance(values, np.ndarray):
        return pl.Series(name, values)
    import pandas as pd

    if isinstance(values.dtype, pd.PeriodDtype):
        values = pd.PeriodIndex(values).to_timestamp(how="end")
    if isinstance(values.dtype, pd.CategoricalDtype) or values.dtype == object:
        values = values.astype("string")  # Cells of mixed types are read as a file's would be.
    return pl.Series(name, pd.Series(values))


def _read_stata(path: Path, source: Source) -> Scanned:
    import pandas as pd

    with pd.read_stata(path, convert_categoricals=False, iterator=True) as file:
        codes, has_labels = file.read(), file.value_labels()
    labels = {}
    if has_labels:
        import pyreadstat  # pandas does not say which column has which labels.

        about = pyreadstat.read_dta(path, metadataonly=True)[1].variable_value_labels
        labels = {
            name: {float(code): text for code, text in texts.items() if not isinstance(code, str)}
            for name, texts in about.items()
        }
    return Scanned(scan_frame(codes, source.label), labels=labels)


def _read_r(path: Path, source: Source) -> Any:
    import pandas as pd
    import rdata

    times = {
        "Date": lambda days, _: pd.to_datetime(days, unit="D"),
        "POSIXct": lambda seconds, about: pd.to_datetime(seconds, unit="s", utc=True).tz_convert(
            str(about.get("tzone", [""])[0]) or "UTC"
        ),
        "xts": _xts_frame,
        "zoo": _zoo_frame,
        "yearmon": lambda years, _: (
            np.round(12 * (years - 1970)).astype(int).astype("M8[M]").astype("M8[s]")
        ),
    }
    # Its warnings are about R's classes that it reads as their plain kind, such as a tibble.
    with warnings.catch_warnings(action="ignore"):
        try:
            read = rdata.read_rda(
                path, constructor_dict={**rdata.conversion.DEFAULT_CLASS_MAP, **times}
            )
        except Exception as error:  # A damaged file can raise anything.
            raise ValueError(
                "it is not one of R's data files, or holds what only R reads"
            ) from error
    objects = read if isinstance(read, dict) else {path.stem: read}
    frames = {str(name): x for name, x in objects.items() if isinstance(x, pd.DataFrame)}
    require(frames, f"{source.label} holds no data frame. In R, save a data.frame, xts or zoo.")
    chosen = [frame for name, frame in frames.items() if source.sheet in (None, name)]
    require(
        len(chosen) == 1,
        f"{source.label} holds {listed(frames)}. Pick one: "
        f"{source.spelled('sheet', next(iter(frames)))}.",
    )
    numbered = chosen[0].index.astype(str).str.fullmatch(r"\d{1,5}").all()
    return chosen[0].reset_index(drop=True) if numbered else chosen[0]


def _zoo_frame(values: Any, about: Any) -> Any:
    """R's zoo: a matrix or vector whose dates are its attribute `index`."""
    import pandas as pd

    names = about.get("dimnames", [None, None])[1]
    cells = np.asarray(values).reshape(len(about["index"]), -1)
    return pd.DataFrame(cells, pd.Index(about["index"], name="date"), names)


def _xts_frame(values: Any, about: Any) -> Any:
    """R's xts: a zoo whose dates are seconds since 1970."""
    import pandas as pd

    stamps = pd.to_datetime(np.asarray(about["index"]), unit="s")
    return _zoo_frame(values, {**about, "index": stamps})


def _read_sas(path: Path, source: Source) -> Any:
    # pandas would read a transport file's zeros as 5e-79, and leave its dates as numbers.
    import pyreadstat

    read = pyreadstat.read_xport if path.suffix.lower() == ".xpt" else pyreadstat.read_sas7bdat
    try:
        return read(path, encoding=source.encoding, output_format="polars")[0]
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise ValueError(error) from error
