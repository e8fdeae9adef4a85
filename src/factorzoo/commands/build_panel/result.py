"""What `build_panel` returns."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Self

import polars as pl

from factorzoo.data.panels.layout import PanelSpec, as_metadata
from factorzoo.errors import InputError
from factorzoo.runs.folder import Writer
from factorzoo.runs.result import Result

PANEL_FILE = "panel.parquet"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PanelResult(Result):
    """A panel of stocks, and an account of how it was built.

    Attributes:
        variables: All 85, each with its definition, its status (`built`, `empty` or `not built`),
            the share of stock-months that have it, and the inputs that it lacks.
        catalog: The variables in the panel: name, published, direction, citation, description.
        coverage: By name and year, the number and the share of stock-months with a value.
        sample: By year, the number of stocks and of stock-months.
        stocks: The number of different stocks.
        warnings: What the extracts did not allow to be done or checked.
        spreads: For each `source` of `bid_ask_spread`, its `stock_months` and its `median`, in %.
    """

    command: ClassVar[str] = "build-panel"

    variables: pl.DataFrame
    catalog: pl.DataFrame
    coverage: pl.DataFrame
    sample: pl.DataFrame
    stocks: int
    warnings: tuple[str, ...]
    spreads: pl.DataFrame
    _panel: pl.DataFrame | Path | None = None

    @property
    def panel(self) -> pl.DataFrame:
        """`permno`, `month` and `ret_exc`; then, as of the end of the month before, `price`,
        `market_cap` ($ millions), `exchange`, `gvkey`, `industry` (two-digit SIC),
        `bid_ask_spread` (in full, as a share of price) and the variables."""
        held = self._held()
        return pl.read_parquet(held, glob=False) if isinstance(held, Path) else held

    def attachments(self) -> Mapping[str, Writer]:
        return {PANEL_FILE: self._write_panel}

    def reopened(self, folder: Path) -> Self:
        return replace(self, _panel=folder.absolute() / PANEL_FILE)

    def _held(self) -> pl.DataFrame | Path:
        if self._panel is None or (isinstance(self._panel, Path) and not self._panel.is_file()):
            raise InputError(f"This run's {PANEL_FILE} is not at hand. Build the panel again.")
        return self._panel

    def _write_panel(self, path: Path) -> None:
        """The file says how it is to be read, so that `sort` and `base-rate` need no options."""
        held = self._held()
        if isinstance(held, Path):
            shutil.copyfile(held, path)
            return

        def filled(name: str) -> str | None:
            return name if held[name].count() else None

        spec = PanelSpec(
            "permno",
            "month",
            "ret_exc",
            "lagged",
            unadjusted_price="price",
            weight=filled("market_cap"),
            size=filled("market_cap"),
            group=filled("industry"),
            spread=filled("bid_ask_spread"),
            breakpoints="exchange=NYSE" if (held["exchange"] == "NYSE").any() else None,
        )
        try:
            held.write_parquet(path, metadata=as_metadata(spec, self.catalog))
        except pl.exceptions.ComputeError as error:  # Polars' word for a failure of the disk.
            raise OSError(str(error)) from error
