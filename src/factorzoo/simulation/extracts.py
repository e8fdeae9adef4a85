"""A simulated market, written as WRDS would deliver it, for trying `build_panel` without WRDS.

It has the quirks of real extracts: letter codes, negative prices, splits, delistings, repeated
rows, funds and over-the-counter stocks, changes of fiscal year, and links that do not count.
One effect is planted: from July of y to June of y + 1, a stock earns `premium` a month less for
each standard deviation of its firm's asset growth in y − 1.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import polars as pl
from polars import col as c

from factorzoo.numerics.arrays import Floats, Ints

CrspLayout = Literal["legacy", "ciz"]

_FACTOR_SD = {"Mkt-RF": 0.009, "SMB": 0.005, "HML": 0.005}
_DAILY_RF = 0.0001
_DAYS_A_MONTH = 21.7
_YEARS_BEFORE = 3
# fmt: off
_SHARE_OF_ASSETS = {
    "act": 0.45, "capx": 0.06, "ceq": 0.4, "che": 0.1, "cogs": 0.6, "csho": 0.03, "dlc": 0.04,
    "dltis": 0.05, "dltr": 0.04, "dltt": 0.2, "dp": 0.04, "dv": 0.015, "dvc": 0.014, "dvt": 0.015,
    "ebit": 0.09, "ib": 0.05, "invt": 0.15, "ivao": 0.02, "lct": 0.22, "lt": 0.55, "mib": 0.005,
    "ni": 0.05, "nopi": 0.005, "oancf": 0.08, "oiadp": 0.09, "ppent": 0.3, "prstkc": 0.015,
    "pstk": 0.01, "pstkl": 0.01, "pstkrv": 0.01, "rect": 0.17, "sale": 1.0, "seq": 0.42,
    "sstk": 0.02, "txdb": 0.02, "txditc": 0.02, "txp": 0.01, "xad": 0.02, "xrd": 0.04, "xsga": 0.2,
}
# fmt: on
_CAN_BE_NEGATIVE = {"ceq", "ebit", "ib", "ni", "nopi", "oancf", "oiadp", "seq"}


@dataclass(frozen=True)
class Extracts:
    """The tables of one market. Factors are in decimals."""

    crsp_monthly: pl.DataFrame
    crsp_daily: pl.DataFrame
    compustat: pl.DataFrame
    links: pl.DataFrame
    french: pl.DataFrame
    french_daily: pl.DataFrame

    def write(self, directory: str | Path) -> dict[str, Path]:
        """Write a file for each table. The paths are keyed by `build_panel`'s own arguments."""
        folder = Path(directory)
        folder.mkdir(parents=True, exist_ok=True)
        paths = {name: folder / f"{name}.csv" for name in vars(self)}
        paths["crsp_daily"] = folder / "crsp_daily.parquet"
        self.crsp_daily.write_parquet(paths["crsp_daily"])
        for name in paths.keys() - {"crsp_daily"}:
            getattr(self, name).write_csv(paths[name])
        return paths


def simulate_extracts(
    stocks: int = 100,
    years: int = 10,
    *,
    layout: CrspLayout = "legacy",
    first_year: int = 1995,
    premium: float = 0.005,
    seed: int = 0,
    part: int = 0,
) -> Extracts:
    """Simulate a market. Both layouts of one seed describe the same one.

    Another `part` gives other stocks under the same factors, so a large market can be made in
    pieces.
    """
    french_daily = _factors(np.random.default_rng(seed), first_year, years)
    rng = np.random.default_rng([seed, part + 1])
    permnos = 10_001 + part * stocks + np.arange(stocks)
    growth_scores = rng.standard_normal((stocks, _YEARS_BEFORE + years))
    firms = _firms(rng, permnos, years)
    days = _days(rng, firms, french_daily, -premium * growth_scores)
    months = _months(rng, days, firms)
    return Extracts(
        crsp_monthly=_legacy_months(months) if layout == "legacy" else _ciz_months(months),
        crsp_daily=_legacy_days(days) if layout == "legacy" else _ciz_days(days),
        compustat=_reports(rng, firms, first_year, growth_scores),
        links=_links(rng, months),
        french=french_daily.group_by(c.date.dt.month_end(), maintain_order=True).agg(
            ((pl.exclude("date") + 1).product() - 1).round(4)
        ),
        french_daily=french_daily,
    )


def _factors(rng: np.random.Generator, first_year: int, years: int) -> pl.DataFrame:
    dates = pl.date_range(pl.date(first_year, 1, 1), pl.date(first_year + years - 1, 12, 31))
    days = pl.select(date=dates).filter(c.date.dt.weekday() <= 5)
    draws = {name: rng.normal(sd / 30, sd, len(days)).round(4) for name, sd in _FACTOR_SD.items()}
    return days.with_columns(**draws, RF=_DAILY_RF)


def _firms(rng: np.random.Generator, permnos: Ints, years: int) -> pl.DataFrame:
    """`first` and `last` count months from the start of the market."""
    n, months = len(permnos), 12 * years
    first = np.maximum(rng.integers(-months, months * 3 // 4, n), 0)
    last = first + 3 + rng.exponential(1.5 * months, n).astype(int)
    second_class = (rng.random(n) < 0.04) & (np.arange(n) > 0)
    return pl.DataFrame(
        {
            "permno": permnos,
            "permco": 500_000 + permnos - second_class,
            "first": first,
            "last": np.minimum(last, months - 1),
            "delists": last < months,
            "common": rng.random(n) > 0.05,
            "exchange": rng.choice([1, 2, 3, 4], n, p=[0.35, 0.12, 0.5, 0.03]),
            "sic": rng.choice([1311, 2834, 3571, 3674, 4911, 5812, 6021, 7372], n),
        }
    )


def _days(
    rng: np.random.Generator, firms: pl.DataFrame, factors: pl.DataFrame, alphas: Floats
) -> pl.DataFrame:
    dates, n = factors["date"], len(firms)
    calendar = ((dates.dt.year() - dates[0].year) * 12 + dates.dt.month() - 1).to_numpy()
    first, last = (firms[name].to_numpy()[:, None] for name in ("first", "last"))
    stock, day = np.nonzero((calendar >= first) & (calendar <= last))
    month, size = calendar[day], len(day)

    loadings = rng.normal([1.0, 0.4, 0.2], 0.4, (n, 3))
    systematic = (loadings[stock] * factors.select(*_FACTOR_SD).to_numpy()[day]).sum(axis=1)
    alpha = alphas[stock, (month - 6) // 12 - 1 + _YEARS_BEFORE] / _DAYS_A_MONTH
    noise = rng.uniform(0.008, 0.03, n)[stock] * rng.standard_normal(size)
    splits_to_come = rng.random((n, calendar[-1] + 1)) < 0.004
    factor = 2.0 ** (splits_to_come.sum(axis=1, keepdims=True) - splits_to_come.cumsum(axis=1))
    issued = np.exp(np.cumsum(rng.normal(0.002, 0.01, factor.shape), axis=1))
    shares = rng.lognormal(10, 1.2, (n, 1)) * issued / factor
    days = pl.DataFrame(
        {
            "permno": firms["permno"].gather(stock),
            "date": dates.gather(day),
            "month": month,
            "ret": (_DAILY_RF + alpha + systematic + noise).round(6),
            "opening": rng.lognormal(2.3, 1.2, n)[stock],
            "factor": factor[stock, month],
            "shrout": np.ceil(shares[stock, month]),
            "activity": rng.lognormal(-6, 0.7, n)[stock] * rng.lognormal(0, 0.5, size),
            "half_spread": rng.uniform(0.001, 0.01, size),
            "traded": rng.random(size) > 0.02,
        }
    )
    return days.with_columns(
        price=c.opening * c.factor * (c.ret + 1).cum_prod().over("permno"),
        vol=(c.traded * c.shrout * 10 * c.activity * (1 + 20 * c.ret.abs())).ceil() * 100,
        ret=pl.when(~c.permno.is_first_distinct()).then("ret"),
    ).with_columns(bid=c.price * (1 - c.half_spread), ask=c.price * (1 + c.half_spread))


def _months(rng: np.random.Generator, days: pl.DataFrame, firms: pl.DataFrame) -> pl.DataFrame:
    months = (
        days.group_by("permno", "month", maintain_order=True)
        .agg(
            c("date", "price", "traded", "shrout", "factor").last(),
            c.vol.sum(),
            ret=((c.ret + 1).product() - 1).round(6),
        )
        .join(firms, on="permno", maintain_order="left")
    )
    luck = pl.Series(rng.random(len(months)))
    leaving = c.delists & (c.month == c.last)
    unpriced = (luck < 0.003) | (leaving & (luck < 0.7))
    months = months.with_columns(
        dlret=pl.when(leaving).then(pl.Series(rng.uniform(-1.1, 0.4, len(luck)).clip(-1).round(4))),
        ret=pl.when(~unpriced & (c.month > c.first)).then("ret"),
        price=pl.when(~unpriced).then("price"),
    )
    return pl.concat([months, months.filter(luck > 0.995)]).sort("permno", "month")


_SIGNED_PRICE = pl.when("traded").then(c.price).otherwise(-c.price)


def _legacy_months(months: pl.DataFrame) -> pl.DataFrame:
    code = pl.when(c.month == c.first).then(pl.lit("C")).otherwise(pl.lit("B"))
    return months.select(
        PERMNO="permno",
        date="date",
        PERMCO="permco",
        SHRCD=pl.when("common").then(11).otherwise(73),
        EXCHCD="exchange",
        SICCD="sic",
        DLSTCD=pl.when(c.dlret < 0).then(552).when(c.dlret >= 0).then(233),
        DLRET="dlret",
        PRC=_SIGNED_PRICE,
        VOL=c.vol / 100,
        RET=c.ret.cast(pl.String).fill_null(code),
        SHROUT="shrout",
        CFACSHR="factor",
    )


def _ciz_months(months: pl.DataFrame) -> pl.DataFrame:
    return months.select(
        PERMNO="permno",
        PERMCO="permco",
        MthCalDt="date",
        ShareType=pl.lit("NS"),
        SecurityType=pl.when("common").then(pl.lit("EQTY")).otherwise(pl.lit("FUND")),
        SecuritySubType=pl.when("common").then(pl.lit("COM")).otherwise(pl.lit("ETF")),
        USIncFlg=pl.lit("Y"),
        IssuerType=pl.lit("CORP"),
        PrimaryExch=c.exchange.replace_strict({1: "N", 2: "A", 3: "Q", 4: "R"}),
        SICCD="sic",
        MthPrc="price",
        MthRet=pl.coalesce((c.ret + 1) * (c.dlret + 1) - 1, "ret", "dlret"),
        MthDelFlg=pl.when(c.dlret.is_null()).then(pl.lit("N")).otherwise(pl.lit("A")),
        MthVol="vol",
        ShrOut="shrout",
        MthCumFacShr="factor",
    )


def _legacy_days(days: pl.DataFrame) -> pl.DataFrame:
    return days.select(
        "permno", "date", "vol", "shrout", "bid", "ask",
        ret=c.ret.fill_null(-66.0), prc=_SIGNED_PRICE, cfacpr="factor",
    )  # fmt: skip


def _ciz_days(days: pl.DataFrame) -> pl.DataFrame:
    return days.select(
        "permno", "shrout", dlycaldt="date", dlyvol="vol", dlybid="bid", dlyask="ask",
        dlyret="ret", dlyprc="price", dlycumfacpr="factor",
    )  # fmt: skip


def _gvkey(permno: pl.Expr) -> pl.Expr:
    return (permno - 9_000).cast(pl.String).str.zfill(6)


def _reports(
    rng: np.random.Generator, firms: pl.DataFrame, first_year: int, growth_scores: Floats
) -> pl.DataFrame:
    n, years = growth_scores.shape
    first = firms["first"].to_numpy() // 12 + rng.integers(0, _YEARS_BEFORE + 1, n)
    last = firms["last"].to_numpy() // 12 + _YEARS_BEFORE
    span = (np.arange(years) >= first[:, None]) & (np.arange(years) <= last[:, None])
    firm, year = np.nonzero(span & (rng.random((n, years)) > 0.02))
    size = len(firm)
    assets = np.exp(rng.normal(5.5, 1.3, (n, 1)) + (0.06 + 0.1 * growth_scores).cumsum(axis=1))

    def item(name: str, share: float) -> pl.Series:
        level = rng.lognormal(0, 0.3, (n,))[firm] * rng.lognormal(0, 0.15, size)
        if name in _CAN_BE_NEGATIVE:
            level *= rng.normal(1, 0.7, size)
        luck = rng.random(size)
        values = np.where(luck < 0.01, 0.0, share * level * assets[firm, year]).round(3)
        return pl.Series(name, np.where(luck > 0.97, np.nan, values), nan_to_null=True)

    reports = pl.DataFrame(
        {
            "permno": firms["permno"].gather(firm),
            "year": first_year - _YEARS_BEFORE + year,
            "closes": rng.choice([3, 6, 9, 12], n, p=[0.1, 0.1, 0.1, 0.7])[firm],
            "at": assets[firm, year].round(3),
            "ajex": rng.choice([1.0, 2.0], size, p=[0.95, 0.05]),
        }
    ).with_columns(item(name, share) for name, share in _SHARE_OF_ASSETS.items())
    luck = pl.Series(rng.random(size))
    industrial = reports.with_columns(indfmt=pl.lit("INDL"))
    superseded = industrial.filter(luck < 0.02).with_columns(c.at * 0.9, closes=pl.lit(1, pl.Int64))
    financial = reports.filter(luck > 0.97).with_columns(c.at * 1.1, indfmt=pl.lit("FS"))
    return (
        pl.concat([industrial, superseded, financial])
        .select(
            _gvkey(c.permno).alias("gvkey"),
            pl.date("year", "closes", 1).dt.month_end().alias("datadate"),
            pl.exclude("permno", "year", "closes"),
            dlcch=(c.dlc - c.dltr).round(3),
            datafmt=pl.lit("STD"),
            consol=pl.lit("C"),
            popsrc=pl.lit("D"),
            curcd=pl.lit("USD"),
        )
        .sort("gvkey", "datadate", "indfmt")
    )


def _links(rng: np.random.Generator, months: pl.DataFrame) -> pl.DataFrame:
    lives = months.group_by("permno", maintain_order=True).agg(
        c.delists.first(), begins=c.date.min().dt.month_start(), ends=c.date.max()
    )
    return lives.with_columns(
        linktype=pl.Series(rng.choice(["LC", "LU", "NU"], len(lives), p=[0.6, 0.37, 0.03])),
        linkprim=pl.Series(rng.choice(["P", "C", "J"], len(lives), p=[0.8, 0.17, 0.03])),
    ).select(
        _gvkey(c.permno).alias("gvkey"),
        LINKTYPE="linktype",
        LINKPRIM="linkprim",
        LPERMNO="permno",
        LINKDT=c.begins.dt.strftime("%Y%m%d"),
        LINKENDDT=pl.when("delists").then(c.ends.dt.strftime("%Y%m%d")).otherwise(pl.lit("E")),
    )
