"""Add delisting returns to monthly returns, exactly once, and warn of those that are unknown."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import polars as pl

from factorzoo.data.files.tables import Table
from factorzoo.errors import require
from factorzoo.wrds.readers.cleaning import by_month, in_common_units
from factorzoo.wrds.readers.extracts import (
    Extract,
    collapse_repeats,
    find_columns,
    typed_batches,
)

LEGACY_COLUMNS = {"permno": "permno", "date": "dlstdt", "dlret": "dlret", "dlstcd": "dlstcd"}
CIZ_COLUMNS = {
    "permno": "permno",
    "date": "delistingdt",
    "dlret": "delret",
    "action": "delactiontype",
    "reason": "delreasontype",
}

# Shumway's (1997) codes of delistings for poor performance.
_LEGACY_FAILED = (pl.col("dlstcd") == 500) | pl.col("dlstcd").is_between(520, 584)
# Their counterparts in CIZ, after Jensen, Kelly and Pedersen: dropped (GDR) for these reasons.
_CIZ_FAILED = (pl.col("action") == "GDR") & pl.col("reason").is_in(
    [
        "BKPY", "CORQ", "DEEX", "DELQ", "DERE", "EQRQ", "FARG", "FING", "INSC", "INSF", "LP",
        "MTMK", "MVOT", "OFFRE", "SHLD", "UNAV",
    ]
)  # fmt: skip
# With these flags, CIZ's monthly return lacks the payoff: it was not observed (M), or left out (G).
_UNPAID = pl.col("mthdelflg").is_in(["M", "G"])
# So many stocks cannot all leave a whole market without one delisting.
_EXITS_THAT_NEED_A_DELISTING = 10


def with_legacy_delistings(months: Extract, events: Table | None, fill: float | None) -> Extract:
    """Compound `dlret`, from the monthly file or from `events`, into `ret`."""
    label, frame = months.provenance.name, months.frame
    if events is not None:
        require(
            "dlret" not in frame.columns,
            f"{label} has delisting returns of its own, in dlret. Leave out {events.label}.",
        )
        rows = by_month(events.label, _read(events, LEGACY_COLUMNS, ("permno", "date", "dlret")))
        # A delisting may fall in the month after the stock's last row, and then makes a row.
        keys = ["permno", "month"]
        known = pl.concat([frame.select(keys), frame.select("permno", pl.col("month") + 1)])
        matched = rows.join(known, on=keys, how="semi")
        frame = frame.drop("dlstcd", strict=False).join(matched, on=keys, how="full", coalesce=True)
        frame = frame.with_columns(pl.col("common", "eligible").fill_null(False))
        months = _supplemented(months, frame, events, rows.height - matched.height)
    require(
        fill is None or {"dlret", "dlstcd"} <= set(frame.columns),
        f"{label} needs the columns dlret and dlstcd for --missing-delisting-return.",
    )
    if "dlret" not in frame.columns:
        return months.warned(
            f"{label} has no column dlret, so delisting returns are not counted, and the returns "
            "of failing stocks are too high. Add the column, or give CRSP's delistings file."
        )
    failed = _LEGACY_FAILED if "dlstcd" in frame.columns else pl.lit(False)
    return _compounded(months, failed, "for poor performance", fill)


def with_ciz_delistings(months: Extract, events: Table | None, fill: float | None) -> Extract:
    """Add to `ret` only those delisting returns that CRSP's flag says it lacks."""
    label, frame = months.provenance.name, months.frame
    if "mthdelflg" not in frame.columns:
        require(
            events is None and fill is None,
            f"{label} includes delisting returns where CRSP knows them, and has no column "
            "mthdelflg to show where it does not. Add that column to the download, or leave out "
            "--delistings and --missing-delisting-return.",
        )
        return months.warned(
            f"{label} includes the delisting returns that CRSP observed. It has no column "
            "mthdelflg, so the others cannot be counted, and failing stocks may earn too much."
        )
    if _lost_its_delisting_months(frame):
        months = months.warned(
            f"Stocks leave {label}, but no month is flagged as a delisting, so the returns of "
            "failing stocks are too high. A filter on share type or exchange drops those months: "
            "download the file without one."
        )
    if events is None:
        months = replace(months, frame=frame.with_columns(dlret=pl.lit(None, pl.Float64)))
        late = frame.filter(mthdelflg="G").height
        months = _compounded(months, pl.col("mthdelflg") == "M", "of any cause (flag M)", fill)
        if not late:
            return months
        return months.warned(
            f"Delistings whose return CRSP leaves out of mthret (flag G): {late:,}. "
            "Give --delistings to count them."
        )
    rows = collapse_repeats(events.label, _read(events, CIZ_COLUMNS, CIZ_COLUMNS), ["permno"])
    frame = frame.join(rows.drop("date"), on="permno", how="left", maintain_order="left")
    frame = frame.with_columns(dlret=pl.when(_UNPAID).then("dlret"))
    unmatched = rows.join(frame, on="permno", how="anti").height
    months = _supplemented(months, frame, events, unmatched)
    return _compounded(months, _UNPAID & _CIZ_FAILED, "for poor performance", fill)


def _read(table: Table, names: Mapping[str, str], required: Collection[str]) -> pl.DataFrame:
    columns, _ = find_columns(table, names, required)
    rows = pl.concat(typed_batches(table, columns, dates=["date"], text=["action", "reason"]))
    return in_common_units(table.label, rows)


def _supplemented(months: Extract, frame: pl.DataFrame, events: Table, unmatched: int) -> Extract:
    return replace(
        months,
        frame=frame,
        left_out={**months.left_out, "delistings that follow no row": unmatched},
        supplements=(events.provenance("CRSP delistings"),),
    )


def _lost_its_delisting_months(frame: pl.DataFrame) -> bool:
    last = frame.group_by("permno").agg(pl.col("month").max())
    exits = last.filter(pl.col("month") < pl.col("month").max()).height
    return exits >= _EXITS_THAT_NEED_A_DELISTING and not (frame["mthdelflg"] != "N").any()


def _compounded(months: Extract, failed: pl.Expr, cause: str, fill: float | None) -> Extract:
    ret, unknown = pl.col("ret"), failed & pl.col("dlret").is_null()
    dlret = pl.when(unknown).then(pl.lit(fill, pl.Float64)).otherwise("dlret")
    count = months.frame.filter(unknown).height
    frame = months.frame.with_columns(ret=pl.coalesce((1 + ret) * (1 + dlret) - 1, ret, dlret))
    frame = frame.drop("dlret", "dlstcd", "mthdelflg", "action", "reason", strict=False)
    outcome = "None was filled in" if fill is None else f"Each got {fill:g}"
    months = replace(months, frame=frame)
    if count:
        return months.warned(f"Delistings {cause} without a return: {count:,}. {outcome}.")
    return months
