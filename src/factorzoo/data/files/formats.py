"""Each kind of file or frame as a lazy table, through one library call."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from factorzoo.data.files import archives, limits
from factorzoo.data.files.delimited import Scanned, french_block, is_french, scan_text
from factorzoo.data.files.headers import column_names, find_header
from factorzoo.data.files.sources import Source
from factorzoo.errors import InputError, listed, require

PARQUET = (".parquet", ".pq")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_STATISTICAL = (".dta", ".sas7bdat", ".xpt")
_UNREAD = (".pkl", ".pickle", ".rds", ".rdata", ".mat", ".feather", ".h5", ".npy", ".sav", ".pdf")
_PANDAS_MONTHS = pl.Extension("pandas.period", pl.Int64, '{"freq": "M"}')

# Or it prints a warning for every empty column.
logging.getLogger("fastexcel").addHandler(logging.NullHandler())


def scan_file(path: Path, source: Source, scratch: Path) -> Scanned:
    suffix = path.suffix.lower()
    if suffix in PARQUET:
        frame = pl.scan_parquet(path, glob=False)
        rows = frame.select(pl.len()).collect().item()
        limits.check_limit(source.label, rows, limits.MAX_ROWS, "rows")
        return Scanned(_named(frame, source.label))
    if suffix in WORKBOOKS:
        return _read_workbook(path, source)
    if suffix in _STATISTICAL:
        return Scanned(scan_frame(_read_statistical(path, source), source.label))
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
        data = data.to_frame("unnamed series" if data.name is None else data.name)
    levels = [data.index.get_level_values(i) for i in range(data.index.nlevels)]
    kept = [
        (level.name or ("month" if level.dtype.kind in "MO" and len(levels) == 1 else ""), level)
        for level in levels
        if level.name not in data.columns and not _counts_rows(level)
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


def _read_statistical(path: Path, source: Source) -> Any:
    if path.suffix.lower() == ".dta":
        import pandas as pd

        return pd.read_stata(path)
    # pandas would read a transport file's zeros as 5e-79, and leave its dates as numbers.
    import pyreadstat

    read = pyreadstat.read_xport if path.suffix.lower() == ".xpt" else pyreadstat.read_sas7bdat
    try:
        return read(path, encoding=source.encoding, output_format="polars")[0]
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise ValueError(error) from error


def _first_table(book: Any) -> str:
    """The first visible sheet that is not a cover with a single column of text."""
    ranks = {}
    for name in book.sheet_names:
        sheet = book.load_sheet(name, n_rows=1)  # This parses the whole sheet, so stop early.
        ranks[name] = sheet.visible == "visible", sheet.width > 1
        if all(ranks[name]):
            break
    return str(max(ranks, key=ranks.__getitem__))


def _read_workbook(path: Path, source: Source) -> Scanned:
    import fastexcel

    archives.check_workbook(path, source)
    try:
        book = fastexcel.read_excel(path)
        sheet = source.sheet or _first_table(book)
        require(
            sheet in book.sheet_names,
            f"{source.label} has no sheet {sheet!r}. Its sheets are {listed(book.sheet_names)}.",
        )
        top = book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="string").to_polars()
        rows = [[(cell or "").strip() for cell in row] for row in top.head(200).rows()]
        header = find_header(rows, source.label)
        preamble = "\n".join(" ".join(row) for row in rows[:header])
        below = ([(cell or "").strip() for cell in row] for row in top[header + 1 :].iter_rows())
        height = len(list(french_block(below))) if is_french(preamble) else None
        # Read again below the header: as text, numbers keep only nine decimals.
        body = book.load_sheet(
            sheet, header_row=None, skip_rows=header + 1, n_rows=height, schema_sample_rows=None
        ).to_polars()
    except fastexcel.FastExcelError as error:
        raise InputError(f"{source.label} is not a readable workbook. Save it again.") from error
    body.columns = column_names(rows[header], source.label)
    # Error cells such as #DIV/0! arrive empty, which the readers then report as gaps.
    return Scanned(body.lazy(), preamble)
