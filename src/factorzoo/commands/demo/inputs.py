"""The demo's simulated inputs, with the truth behind them."""

from dataclasses import dataclass
from functools import partial

import polars as pl

from factorzoo.runs.folder import Writer
from factorzoo.simulation.panel import SimulatedPanel, simulate_panel
from factorzoo.simulation.stocks import simulate_stocks
from factorzoo.simulation.trials import SimulatedSearch, simulate_search
from factorzoo.simulation.zoo import SimulatedZoo, simulate_zoo

SIGNAL = "slow"
# Its true slope of 0.4% a month, times the gap between the outer deciles of a standard normal.
SIGNAL_MEAN = 0.4 * 3.51
ZOO_COST = 0.05
_REAL_FAMILY_SHARPE = 2.0


@dataclass(frozen=True)
class World:
    stocks: pl.DataFrame
    search: SimulatedSearch
    zoo: SimulatedZoo
    panel: SimulatedPanel

    @classmethod
    def simulated(cls, seed: int) -> "World":
        return cls(
            simulate_stocks(seed=seed),
            simulate_search(seed=seed, sharpe=_REAL_FAMILY_SHARPE),
            simulate_zoo(seed=seed),
            simulate_panel(seed=seed),
        )

    @property
    def book_catalog(self) -> pl.DataFrame:
        """The zoo with its costs, and the new signal, which is public only from the last month."""
        known = self.zoo.catalog.select("name", "published", cost=ZOO_COST)
        new = pl.DataFrame({"name": [SIGNAL], "published": [self.stocks["month"].max()]})
        return pl.concat([known, new], how="diagonal")

    def files(self) -> dict[str, Writer]:
        return {
            "stocks.parquet": self.stocks.write_parquet,
            "trials.csv": partial(self.search.trials.write_csv, float_precision=6),
            "zoo.csv": self.zoo.zoo.write_csv,
            "benchmark.csv": self.zoo.benchmark.write_csv,
            "catalog.csv": self.zoo.catalog.write_csv,
            "book_catalog.csv": self.book_catalog.write_csv,
            "candidate.csv": self.zoo.candidate.write_csv,
            "panel.parquet": self.panel.write_parquet,
            "panel_catalog.csv": self.panel.catalog.write_csv,
        }
