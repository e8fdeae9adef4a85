"""Estimates side by side, each with its t-statistic under it, as journals print them."""

from collections.abc import Sequence

import polars as pl

from factorzoo.report.page import Column


def side_by_side(
    rows: pl.DataFrame,
    keys: Sequence[str],
    across: str,
    *,
    value: str = "estimate",
    below: str = "t",
    format: str = "",
    order: Sequence[str] | None = None,
) -> tuple[pl.DataFrame, dict[str, Column]]:
    """A row for each value of `keys` and a column for each of `across`, in the order they come.

    `order` gives the columns another. They are numbered, so that no two of the user's names clash.
    """
    labels = list(enumerate(order or rows[across].unique(maintain_order=True)))
    cells = [
        pl.col(column).filter(pl.col(across) == label).first().alias(f"{part}_{place}")
        for place, label in labels
        for part, column in (("estimate", value), ("t", below))
    ]
    columns = {
        f"estimate_{place}": Column(str(label), format, below=f"t_{place}")
        for place, label in labels
    }
    return rows.group_by(keys, maintain_order=True).agg(cells), columns
