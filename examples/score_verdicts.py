"""The scorecard of "tradable": how often it was wrong on real zoos, and how hard it is to fool.

    python -m examples.score_verdicts DATA_FOLDER [--draws 100] [--only PART ...]

The folder holds osap/, jkp/ and french/. The parts are rank, members, noise, benchmarks and decoys.
"""

import argparse
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import polars as pl
from scipy import stats

import factorzoo
from examples.validate_vet import ZOOS
from factorzoo.commands.vet.forerunners import find_forerunners
from factorzoo.commands.vet.inputs import Identity
from factorzoo.data.catalog import read_catalog
from factorzoo.data.files.months import format_month, month_number
from factorzoo.data.series.reading import read_benchmark, read_zoo
from factorzoo.data.series.returns import Returns
from factorzoo.methods.verdicts.decay import Record
from factorzoo.methods.verdicts.hurdle import HURDLE_SHARPE
from factorzoo.methods.verdicts.outlook import Outlook, chance
from factorzoo.stats.alphas import Alphas

STANDS = [month_number(year, 12) for year in range(1996, 2020)]
PARTS = ("rank", "members", "noise", "benchmarks", "decoys")
BUCKETS = (0, 0.3, 0.5, 0.7, 0.9, 1)


def dates(catalog):
    """A catalog as a frame, with only the names that have a publication date."""
    table = catalog.table.drop_nulls("published")
    months = (
        pl.col(column).map_elements(format_month, pl.String)
        for column in ("published", "sample_start", "sample_end")
    )
    return table.select("name", *months)


def excess(series):
    return factorzoo.Source(series.to_frame(), returns="excess")


def outcomes(zoo, catalog, benchmark, dated):
    """Each anomaly's verdict at each stand, and its next ten years' alpha, in hurdles."""
    published, tables = catalog.numbers("published", zoo.names), []
    for now in STANDS:
        known = zoo.select(
            [name for name, at in zip(zoo.names, published, strict=True) if at <= now]
        )
        ranked = factorzoo.rank(
            excess(known),
            benchmark.to_frame(),
            catalog=dates(catalog) if dated else None,
            end=format_month(now),
        ).anomalies.drop_nulls("p_tradable")
        ahead = [
            part.window(now + 1, now + 120) for part in (zoo.select(ranked["name"]), benchmark)
        ]
        later = Alphas.of(ahead[0].percent, ahead[1].percent, None)
        unit = ranked["hurdle"].to_numpy()
        sign = ranked["sign"].fill_null(1).to_numpy()
        mean = ranked["expected_alpha"].to_numpy()
        sd = (ranked["expected_high"] - ranked["expected_low"]).to_numpy() / (
            2 * stats.norm.ppf(0.95)
        )
        spread = np.hypot(sd, later.se)
        tables.append(
            ranked.select("verdict", "p_tradable").with_columns(
                year=pl.lit(now // 12),
                alpha=sign * later.alpha / unit,
                se=later.se / unit,
                forecast=mean / unit,
                score=stats.norm.logpdf(later.alpha, mean, spread),
                miss=(later.alpha - mean) / spread,
            )
        )
    return pl.concat(tables).fill_nan(None)


def share_cleared(table):
    """The share of true alphas above the hurdle, once a smooth prior has removed their noise."""
    alpha, se = (table.drop_nulls()[column].to_numpy()[:, None] for column in ("alpha", "se"))
    centres = np.arange(-15.0, 31.0)
    likelihood = stats.norm.pdf(alpha, centres, np.hypot(se, 1)) + 1e-300
    weights = np.full(len(centres), 1 / len(centres))
    for _ in range(200):
        claims = weights * likelihood / (likelihood @ weights)[:, None]
        weights = claims.mean(axis=0)
    gain = 1 / (1 + se**2)
    above = stats.norm.sf(1, centres + gain * (alpha - centres), np.sqrt(gain) * se)
    return (claims * above).sum(axis=1).mean()


def score_rank(zoos, benchmark):
    print(
        "| Zoo | Dates | Mean length of the list | Expected false share | Realised |\n"
        + "|---" * 5
        + "|"
    )
    calibration = []
    for title, (zoo, catalog) in zoos.items():
        for dated in (True, False):
            table = outcomes(zoo, catalog, benchmark, dated)
            listed = table.filter(verdict="tradable")
            print(
                f"| {title} | {'yes' if dated else 'no'} | {listed.height / len(STANDS):.0f} "
                f"| {1 - listed['p_tradable'].mean():.2f} | {1 - share_cleared(listed):.2f} |"
            )
            calibration += [(title, table)] * dated
    print(
        "\n| Zoo | Log score | Slope of outcome on forecast | 90% coverage |\n" + "|---" * 4 + "|"
    )
    for title, table in calibration:
        rows = table.drop_nulls()
        slope = np.polyfit(rows["forecast"], rows["alpha"], 1)[0]
        covered = (rows["miss"].abs() < stats.norm.ppf(0.95)).mean()
        print(f"| {title} | {rows['score'].mean():.3f} | {slope:.2f} | {covered:.0%} |")
    print("\n| Zoo | p_tradable | Forecasts | Mean p_tradable | Cleared |\n" + "|---" * 5 + "|")
    for title, table in calibration:
        for low, high in pairwise(BUCKETS):
            rows = table.filter(pl.col("p_tradable").is_between(low, high, "right")).drop_nulls()
            if rows.height:
                cells = (
                    rows.height,
                    f"{rows['p_tradable'].mean():.2f}",
                    f"{share_cleared(rows):.2f}",
                )
                print(f"| {title} | {low} to {high} | {' | '.join(map(str, cells))} |")
    score_low_forecasts(calibration)


def score_low_forecasts(calibration):
    """Whether the forecasts under one half miss in every era, or share one era's luck."""
    print("\n| Zoo | Made in | Forecasts | Mean p_tradable | Cleared |\n" + "|---" * 5 + "|")
    for (title, table), first in product(calibration, (1996, 2004, 2012)):
        low = table.filter(pl.col("p_tradable") < 0.5, pl.col("year").is_between(first, first + 7))
        low = low.drop_nulls()
        print(
            f"| {title} | {first} to {first + 7} | {low.height} | {low['p_tradable'].mean():.2f} "
            f"| {share_cleared(low):.2f} |"
        )


def score_benchmarks(zoos, benchmark):
    """How far vet's prior depends on the factors that the alphas are measured against."""
    print("\n| Factors | Share kept | t = 2 | t = 3 | t = 5 | Base rate |\n" + "|---" * 6 + "|")
    zoo, catalog = zoos["OSAP"]
    for count in (1, 3, 5, 6):
        names = ["Mkt-RF", "SMB", "HML", "RMW", "CMA", "Mom"][:count]
        factors, nobody = benchmark.select(names), Identity((), None)
        found = find_forerunners(zoo, catalog, factors, nobody, zoo.last, None)
        prior, cells = found.alpha, []
        for t in (2, 3, 5):  # 480 months, at a volatility of 1.
            outlook = Outlook(Record.quoted(t / 480**0.5, t, 480), None, prior.decay, prior.t, 0.5)
            cells.append(chance(outlook.belief, HURDLE_SHARPE / 12**0.5))
        kept, rate = prior.decay.described()["kept"], prior.base_rate(found.volatility, None)
        print(f"| {', '.join(names)} |", *(f"{x:.0%} |" for x in (kept, *cells, rate)))


def score_members(zoos, benchmark):
    """What vet says of each member of a zoo, beside what rank says."""
    for title, (zoo, catalog) in zoos.items():
        known = {"zoo": excess(zoo), "benchmark": benchmark.to_frame(), "catalog": dates(catalog)}
        ranked = factorzoo.rank(**known).anomalies.drop_nulls("p_tradable")
        vetted = [factorzoo.vet(excess(zoo.select([name])), **known) for name in ranked["name"]]
        gap = np.abs([each.p_tradable for each in vetted] - ranked["p_tradable"].to_numpy()).max()
        pairs = ranked.select(rank="verdict", vet=pl.Series([each.verdict for each in vetted]))
        print(f"\n{title}: the probabilities differ by at most {gap:.4f}")
        print(*pairs.group_by("rank", "vet").len().sort("rank", "vet").rows(), sep="\n")


def score_noise(zoos, benchmark, draws=8, count=100):
    """The share of worthless series, added to a zoo, that rank lists."""
    print("\n| Zoo | Months | Losers reversed | Tradable | Likely |\n" + "|---" * 5 + "|")
    names = tuple(f"noise{i}" for i in range(count))
    for (title, (zoo, catalog)), months, cost in product(zoos.items(), (300, 480), (None, 0)):
        zoo, verdicts = zoo.window(zoo.last - months + 1, zoo.last), []
        for seed in range(draws):
            noise = Returns(
                names, zoo.first, np.random.default_rng(seed).normal(0, 0.03, (months, count))
            )
            ranked = factorzoo.rank(
                [excess(zoo), excess(noise)],
                benchmark.to_frame(),
                catalog=dates(catalog),
                cost=cost,
            )
            verdicts += ranked.anomalies.filter(pl.col("name").is_in(names))["verdict"].to_list()
        shares = [f"{verdicts.count(word) / len(verdicts):.1%}" for word in ("tradable", "likely")]
        print(f"| {title} | {months} | {'no' if cost is None else 'yes'} | {' | '.join(shares)} |")


def score_decoys(zoo, catalog, files, draws):
    benchmark = read_benchmark(files)
    factors = benchmark.to_frame()
    zoo, benchmark = (part.window(month_number(1985, 1), zoo.last) for part in (zoo, benchmark))
    whole = zoo.values[:, np.isfinite(zoo.values).all(axis=0)]
    known = {"zoo": excess(zoo), "catalog": dates(catalog), "benchmark": factors}
    months, rng = len(whole), np.random.default_rng(0)

    def frame(values):
        values = values.reshape(months, -1)
        return excess(Returns(tuple(f"s{i}" for i in range(values.shape[1])), zoo.first, values))

    def blurred(values):
        return {"candidate": frame(values + rng.normal(0, values.std() / 2, months))}

    def independent():
        noise = rng.standard_normal(months)
        return {"candidate": frame(0.03 * (noise - noise.mean() + 5 / months**0.5))}

    def winner(common, cost):
        parts = rng.standard_normal((months, 1)), rng.standard_normal((months, 200))
        trials = 0.03 * (common**0.5 * parts[0] + (1 - common) ** 0.5 * parts[1]) - cost
        best = trials[:, (trials.mean(axis=0) / trials.std(axis=0)).argmax()]
        return {"candidate": frame(best), "name": "best", "trials": frame(trials)}

    makers = {
        "A mix of the six factors": lambda: blurred(benchmark.values @ rng.dirichlet(np.ones(6))),
        "A noisy copy of a zoo series": lambda: blurred(rng.choice(whole, axis=1)),
        "The best of 200 independent noise trials": lambda: winner(0, 0),
        "The same, correlated at 0.7": lambda: winner(0.7, 0),
        "The same, independent and net of costs": lambda: winner(0, 0.001),
        "An independent signal with t = 5": independent,
    }
    print("\n| Candidate | Called tradable |\n|---|---|")
    for label, make in makers.items():
        verdicts = [factorzoo.vet(**make(), **known).verdict for _ in range(draws)]
        print(f"| {label} | {verdicts.count('tradable') / draws:.0%} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--draws", type=int, default=100)
    parser.add_argument("--only", nargs="+", default=PARTS)
    options = parser.parse_args()
    files = sorted((options.folder / "french").glob("F-F_*.zip"))
    benchmark = read_benchmark(files)
    zoos = {
        title: (read_zoo(options.folder / returns), read_catalog(options.folder / details))
        for title, (returns, details) in ZOOS.items()
    }
    scores = {"rank": score_rank, "members": score_members, "noise": score_noise}
    for part, score in (scores | {"benchmarks": score_benchmarks}).items():
        if part in options.only:
            score(zoos, benchmark)
    if "decoys" in options.only:
        score_decoys(*zoos["OSAP"], files, options.draws)


if __name__ == "__main__":
    main()
