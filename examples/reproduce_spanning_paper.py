"""Remake docs/results/spanning-paper.md: our results beside those of Chib, Xiao and Zhao (2025).

    python examples/reproduce_spanning_paper.py DATA_FOLDER [--page FILE]

`Files` lists what the folder must hold. Figures typed into this script are the paper's.
"""

import argparse
import textwrap
from pathlib import Path

import numpy as np
import polars as pl

import factorzoo
from factorzoo.methods.evaluation.posterior import Posterior, risk_prices
from factorzoo.methods.evaluation.sets import choose_sets
from factorzoo.methods.evaluation.tangency import recursive_sharpe
from factorzoo.methods.scan.evidence import Sample
from factorzoo.numerics.workers import Threads
from factorzoo.report.page import Column
from factorzoo.stats.performance import sharpe_ratio

PAGE = Path(__file__).resolve().parents[1] / "docs" / "results" / "spanning-paper.md"
EVERY_SET = 5_000_000
GROUPS = ("remaining", "removed")

# Per theme: removed under FF6 (Table 1), under NewB6, and under both (Table 5).
PAPER_THEMES = {
    "Accruals": (3, 3, 3), "Debt Issuance": (6, 3, 3), "Investment": (22, 22, 22),
    "Low Leverage": (7, 5, 5), "Low Risk": (18, 18, 18), "Momentum": (8, 8, 8),
    "Profit Growth": (11, 10, 10), "Profitability": (7, 11, 7), "Quality": (10, 8, 7),
    "Seasonality": (10, 10, 10), "Short-Term Reversal": (5, 5, 5), "Size": (4, 4, 4),
    "Value": (15, 15, 14), "Total": (126, 122, 116),
}  # fmt: skip
# Table 7: posterior mean and standard deviation. After the six factors come Table 6's survivors.
PAPER_PRICES = {
    "Mkt-RF": (6.5, 2.1), "SMB": (4.9, 3.1), "HML": (-0.1, 4.1), "RMW": (18.4, 5.5),
    "CMA": (16.5, 5.1), "Mom": (4.8, 2.0), "cowc_gr1a": (1.5, 5.0), "oaccruals_at": (-6.5, 7.0),
    "oaccruals_ni": (8.7, 6.7), "noa_at": (3.6, 5.2), "cash_at": (5.8, 6.3),
    "netdebt_me": (5.9, 6.2), "rd_sale": (5.9, 5.3), "rd5_at": (-10.8, 5.5),
    "sale_emp_gr1": (-5.4, 3.9), "cop_at": (-0.3, 14.2), "cop_atl1": (18.0, 14.4),
    "gp_at": (-23.7, 8.2), "qmj": (8.6, 6.2), "qmj_safety": (-1.7, 5.2), "sale_bev": (11.0, 6.8),
    "seas_6_10an": (8.6, 2.6), "seas_11_15an": (7.2, 3.1), "rd_me": (8.7, 3.3),
    "rmax5_rvol_21d": (6.7, 2.4), "fcf_me": (4.8, 4.0), "div12m_me": (-1.3, 5.4),
}  # fmt: skip
PAPER_SURVIVORS = list(PAPER_PRICES)[6:]


class Files:
    def __init__(self, folder):
        five = folder / "french/F-F_Research_Data_5_Factors_2x3_CSV.zip"
        self.zoo = folder / "jkp/usa_all_factors_monthly_vw_cap.parquet"
        self.catalog = [folder / "jkp/factor_details.xlsx", folder / "jkp/cluster_labels.csv"]
        self.ff6 = [five, folder / "french/F-F_Momentum_Factor_CSV.zip"]
        self.newb6 = [
            f"{five}::columns=Mkt-RF",
            f"{folder}/q/q5_factors_monthly_2023.csv::columns=ROE,IA",
            folder / "liquidity/liq_data_1962_2023.txt",
            f"{folder}/aqr/Betting_Against_Beta_Equity_Factors_Monthly.xlsx::columns=USA:BAB",
            f"{folder}/aqr/The Devil in HMLs Details Factors Monthly.xlsx::columns=USA:HMLD",
        ]
        self.test_assets = {
            "Industries": folder / "french/49_Industry_Portfolios_CSV.zip",
            "P-Tree": f"{folder}/ptree/test_asset_ptree_*.csv::first-month=1981-01::returns=excess",
        }


class Runs:
    def __init__(self, files):
        shared = {"catalog": files.catalog, "start": "1985-01"}

        def scan(benchmark, end, **options):
            return factorzoo.scan(files.zoo, benchmark, end=end, **shared, **options)

        later = {"zoo": files.zoo, "benchmark": files.ff6, "end": "2024-12", "max_sets": EVERY_SET}
        self.scan, self.strict = scan(files.ff6, "2024-12"), scan(files.ff6, "2024-12", q=0.1)
        self.main = factorzoo.evaluate(self.scan, test_assets=files.test_assets, max_sets=EVERY_SET)
        self.early = factorzoo.evaluate(scan(files.ff6, "2004-12"), **later)
        pair = {"FF6": scan(files.ff6, "2023-12"), "NewB6": scan(files.newb6, "2023-12")}
        self.common = factorzoo.evaluate(pair, **later)
        self.levels = factorzoo.evaluate([self.scan, self.strict], set_size=1)
        self.walk = factorzoo.walk_forward(files.zoo, files.ff6, stability=True, **shared)
        self.shares = factorzoo.robustness(files.zoo, files.ff6, subperiods="1985:2024")
        self.splits = [
            factorzoo.evaluate(self.scan, splits=count, max_sets=50_000) for count in (1, 5)
        ]
        self.splits.append(self.main)
        self.factors = self.scan.benchmark_returns.drop("month").to_numpy()
        self.paper_survivors = self.scan.zoo_returns.select(PAPER_SURVIVORS).to_numpy()
        self.prior = Sample.split(len(self.factors), self.scan.settings["train_share"])


def show(value, digits=""):
    return Column("", digits).show(value)


def table(header, rows, digits=""):
    lines = [header.split("|"), ["---"] * (header.count("|") + 1), *rows]
    return "\n".join("| " + " | ".join(show(x, digits) for x in line) + " |" for line in lines)


def one(frame, **match):
    return frame.filter(**match).row(0, named=True)


def names(items):
    return ", ".join(f"`{name}`" for name in sorted(items)) or "none"


def introduction(runs):
    yield "# The spanning paper, on public data"
    yield """Our results beside those of Chib, Xiao and Zhao (2025), *Factors or Fake?* One command
        remakes this page from the publishers' files, which the script lists:"""
    yield "```sh\npython examples/reproduce_spanning_paper.py DATA_FOLDER\n```"
    yield """The zoo is the 153 US factors of Jensen, Kelly and Pedersen (CC BY-NC 4.0), 1985-01 to
        2024-12. FF6 and the industries are Fama and French's. NewB6 adds factors from Hou, Xue and
        Zhang, from Pástor and Stambaugh, and from AQR. The P-Tree portfolios are Cong, Feng, He and
        He's. Settings are the defaults, except that no sets of remaining anomalies are sampled
        unless there are more than five million."""
    yield """**The numbers are not expected to match.** We use capped value weights, and the paper
        says only "value-weighted", which presumably means uncapped. That is the likely cause of the
        differences: on JKP's world-ex-US factors (132 series, 1994 to 2023, groups of up to five),
        capped weights leave 50 anomalies and uncapped ones 26.
        The paper also prints no prior. Unless a column
        says otherwise, the scan saw the months that are evaluated, as in the paper;
        [the last section](#out-of-sample) has the test in which it did not."""


def scan_counts(runs):
    yield "## Anomalies removed in each stage (Figures 1, 4 and A.2)"
    stages = runs.common.scan_stages
    rows = [
        ["Paper, FF6", 21, 87, 0, 5, 13, 0, 27],
        ["Ours, FF6", *runs.scan.stages["removed"], len(runs.scan.remaining)],
        ["Ours, FF6, q = 0.1", *runs.strict.stages["removed"], len(runs.strict.remaining)],
        ["Paper, NewB6", *[None] * 6, 31],
    ]
    for label, left in runs.common.scans.select("scan", "remaining").iter_rows():
        rows.append([f"Ours, {label}, to 2023-12", *stages.filter(scan=label)["removed"], left])
    yield table("Group size|1|2|3|4|5|6|Remaining", rows)
    strong = runs.scan.anomalies.filter(pl.col("t").abs() > 1.96, status="removed").height
    levels = one(runs.levels.overlap, theme="Total")
    yield f"""The scans at q = 0.2 and 0.1 remove {levels["intersection"]} anomalies in common, a
        Jaccard index of {levels["jaccard"]:.2f}. At q = 0.2 the EFDR among groups is
        {runs.scan.group_efdr:.2f}. The paper calls all that is removed spanned. Of our
        {len(runs.scan.removed)}, {len(runs.scan.spanned)} have an alpha that is
        [shown to be negligible](../guides/scan.md#spanned-or-only-removed), and {strong} keep one
        with |t| above 1.96. The rest of this page follows the paper, and uses all the removed."""


def themes(runs):
    yield "## Removed anomalies by theme (Tables 1 and 5, Figure 5)"
    yield "Our NewB6 files end in 2023-12, so both scans of the comparison end there."
    removed = dict(runs.scan.themes.select("theme", pl.col("spanned") + pl.col("removed")).rows())
    removed["Total"] = len(runs.scan.removed)
    rows = []
    for theme, (first, second, both) in PAPER_THEMES.items():
        ours = one(runs.common.overlap, theme=theme)
        counts = f"{ours['removed_first']}, {ours['removed_second']}, {ours['intersection']}"
        jaccard = both / (first + second - both)
        paper = [first, removed[theme], f"{first}, {second}, {both}", counts, jaccard]
        rows.append([theme, ours["anomalies"], *paper, ours["jaccard"]])
    header = "Theme|Anomalies|FF6, paper|Ours|FF6, NewB6, both: paper|Ours|Jaccard, paper|Ours"
    yield table(header, rows)
    total = one(runs.common.overlap, theme="Total")
    yield f"""In total, FF6's precision is {total["precision_first"]:.2f} (paper: 0.92), NewB6's
        {total["precision_second"]:.2f} (0.95), and F1 {total["f1"]:.2f} (0.94)."""


def prediction(runs):
    yield "## Predictive likelihoods of sets of five (Table 2)"
    paper = iter([(1160.33, 54.44), (1117.52, 61.30), (2500.04, 57.63), (2476.34, 56.28)])
    rows = []
    for with_benchmark in (False, True):
        for group in GROUPS:
            own = runs.main.predictive.filter(with_benchmark=with_benchmark, group=group)
            average = one(own, measure="log_average_likelihood")
            ratio = one(own, measure="log_ratio")
            label = group + " and FF6" * with_benchmark
            figures = [average["mean"], average["sd"], ratio["mean"], ratio["share_positive"]]
            rows.append([label, ratio["combinations"], *next(paper), *figures])
    yield table("Set|Our sets|Paper's mean|S.d.|Our mean|S.d.|Our log ratio|Share above 0", rows)
    yield """The means are log average predictive likelihoods, which mostly reward low volatility.
        The log ratio, of "unspanned" to "spanned" on the same series, does not depend on scale."""


def sharpe_ratios(runs):
    yield "## Sharpe ratios of tangency portfolios (Table 3)"
    paper = [
        (0.98, 0.86), (0.60, 0.24), (1.71, 1.18), (1.38, 0.69), (2.26, 1.01), (1.93, 0.48),
        (None, None),
    ]  # fmt: skip
    rows = []
    for ours, (full, second) in zip(runs.main.sharpe.iter_rows(named=True), paper, strict=True):
        early = runs.early.sharpe.filter(panel=ours["panel"], group=ours["group"])["second_half"]
        label = f"{ours['added']} {ours['group']}" + " and FF6" * ours["with_benchmark"]
        figures = [full, ours["full_sample"], second, ours["second_half"], early.first()]
        rows.append([label if ours["added"] else "FF6 alone", *figures])
    yield table("Set|Full sample, paper|Ours|Second half, paper|Ours|Ours, scan to 2004-12", rows)
    yield f"""Only the last column is out of sample: its scan saw the first half alone. The largest
        sets have 27 anomalies in the paper, and {runs.early.survivors.height} in that column."""


def pricing(runs):
    yield "## Pricing of test assets (Table 4)"
    paper = {
        "Industries": [(0.41, 4.74, 0.32, 2.10, 53.2), (0.43, 4.80, 0.33, 2.33, 52.1)],
        "P-Tree": [(0.38, 3.87, 0.28, 2.93, 65.8), (0.38, 3.87, 0.28, 3.07, 65.8)],
    }
    measures = "rms_alpha", "rmse", "mean_abs_alpha", "grs"
    rows = []
    for assets, printed in paper.items():
        for group, (*figures, fit) in zip(GROUPS, printed, strict=True):
            rows.append([assets, group, "paper", *figures, show(fit, ".1f")])
        own = runs.main.pricing.filter(pl.col("group") != "benchmark", test_assets=assets)
        for row in own.iter_rows(named=True):
            figures = [*(row[name] for name in measures), show(row["total_r2"], ".1f")]
            rows.append([assets, row["group"], row["window"], *figures])
    header = "Assets|FF6 and five|Window|RMS alpha|RMSE|Mean abs. alpha|GRS|Total R², %"
    yield table(header, rows)
    yield """Alphas and RMSE are in % a month. The paper prints one window, and does not say how it
        uses the second half. Our P-Tree files end in 2020-12. The paper's 120 bi-sorted portfolios
        are not among our files; give your own to `--test-assets`."""


def survivors(runs):
    yield "## The survivors of both benchmarks (Table 6)"
    ours, paper = set(runs.common.survivors["name"]), set(PAPER_SURVIVORS)
    yield f"""We have {len(ours)} and the paper has {len(paper)}. Of the paper's,
        {len(paper & set(runs.scan.remaining))} remain in our FF6 scan to 2024-12."""
    parts = {"Both": ours & paper, "Paper only": paper - ours, "Ours only": ours - paper}
    yield table("In|Count|Names", [[label, len(own), names(own)] for label, own in parts.items()])


def recursive(runs):
    yield "## Recursive tangency portfolios, 2015-01 to 2024-12 (Figure 6)"
    sets = [choose_sets(len(PAPER_SURVIVORS), size, EVERY_SET, 0).members for size in range(6)]
    theirs = recursive_sharpe(runs.factors, runs.paper_survivors, sets, runs.prior, 120, Threads())
    paper = {0: "0.93", 1: "1.07", 5: "1.25 (1.76)"}

    def cell(mean, best):
        return f"{mean:.2f} ({best:.2f})" if best > mean else mean

    rows = []
    for added, ratios in enumerate(theirs):
        common, early = (
            one(run.recursive_sharpe, added=added) for run in (runs.common, runs.early)
        )
        cells = [cell(ratios.mean(), ratios.max()), cell(common["mean"], common["max"])]
        cells += [common["removed_mean"], early["mean"], early["removed_mean"]]
        rows.append([added, paper.get(added), *cells])
    header = "Added to FF6|Paper|Paper's 21, our data|Our survivors|Removed"
    yield table(f"{header}|Remaining, scan to 2004-12|Removed, scan to 2004-12", rows)
    yield """Mean annual Sharpe ratios over sets, with the best set's in brackets. Each column keeps
        the training months of its scan, so the benchmark's own ratio varies: our survivors come
        from the two scans to 2023-12. Only the last two columns are out of sample."""


def prices(runs):
    yield "## Prices of risk (Table 7)"
    returns = np.column_stack([runs.factors, runs.paper_survivors])
    same = risk_prices(Posterior.of(returns, runs.prior))
    ours = {row["name"]: row for row in runs.common.risk_prices.iter_rows(named=True)}

    def cell(mean, sd):
        return f"{show(mean, '.1f')} ({sd:.1f})"

    rows = []
    for at, (name, printed) in enumerate(PAPER_PRICES.items()):
        own = cell(ours[name]["mean"], ours[name]["sd"]) if name in ours else None
        rows.append([f"`{name}`", cell(*printed), cell(same.mean[at], same.sd[at]), own])
    yield table("Factor|Paper|Paper's 21, our data|Our survivors", rows)
    clear = [name for name, row in ours.items() if row["excludes_zero"]]
    yield f"""Posterior means, with standard deviations in brackets. The last column's model has all
        {len(ours)} of our factors; those whose 95% interval excludes 0 are {names(clear)}."""


def conclusion(runs):
    yield "## Does FF6 with a few remaining anomalies price the rest? (Section 5)"
    rows = []
    for group in GROUPS[::-1]:
        own = runs.main.spanning_check.filter(group=group)
        counts = [own.filter(priced=True, added=added).height for added in range(6)]
        rows.append([group, *counts, own.height - sum(counts)])
    yield table("Fewest added|0|1|2|3|4|5|No set", rows)
    yield """The paper reports that all its 126 removed anomalies are priced. The second row puts
        the remaining anomalies to the same test, among each other: it shows how easily a search
        over many sets succeeds."""


def scaled_both_ways(runs, members, months=120):
    """A set's recursive Sharpe ratio with weights over the size of their sum, and over the sum."""
    returns = np.hstack([runs.factors, runs.scan.zoo_returns.select(members).to_numpy()])
    held = range(len(returns) - months, len(returns))
    weights = np.array([Posterior.of(returns[:at], runs.prior).tangency_weights() for at in held])
    earned = (weights * returns[-months:]).sum(axis=1)
    return sharpe_ratio(np.column_stack([earned, earned * np.sign(weights.sum(axis=1))]))


def readings(runs):
    yield "## How much our readings matter"
    stages = runs.scan.stages
    early_stop = stages.filter(selected=0)["remaining"][0]
    left = ", ".join(map(str, runs.shares.scans["remaining"]))
    ratios = ", ".join(
        show(one(run.predictive, measure="log_ratio", with_benchmark=True)["mean"])
        for run in runs.splits
    )
    removed = np.array(runs.scan.removed)
    sets = choose_sets(len(removed), 5, 200, 0).members
    by_size, by_sum = np.mean([scaled_both_ways(runs, list(removed[own])) for own in sets], axis=0)
    rows = [
        ["Months that set the prior: 15%, 25% (ours) or 35%", "Remaining", left],
        [
            "Run all six stages (ours), or stop at the first empty one",
            "Remaining",
            f"{len(runs.scan.remaining)}, {early_stop}",
        ],
        ["Hold out up to 1, 5 or 9 years (ours)", "Log ratio, five remaining and FF6", ratios],
        [
            "Divide tangency weights by the size of their sum (ours), or by the sum",
            "Recursive Sharpe ratio, FF6 and 200 sets of five removed",
            f"{by_size:.2f}, {by_sum:.2f}",
        ],
    ]
    yield table("Choice|Figure|Values", rows)
    yield "[The departures](../methods/departures.md) say why we chose as we did."


def out_of_sample(runs):
    walk = runs.walk
    months = walk.returns["month"]
    yield "## Out of sample"
    yield f"""The paper has no such test. [`walk-forward`](../guides/walk-forward.md) scanned each
        December, from 1985-01 on and with only the anomalies published by then, and held the
        result for a year: {months[0]} to {months[-1]}. Returns are in % a month, before costs, with
        Newey-West standard errors in brackets."""

    def cells(row):
        measures = "mean", "alpha", "sharpe"
        return [row[m] and f"{show(row[m])} ({show(row[m + '_se'])})" for m in measures]

    rows = []
    for weighting in ("equal", "tangency"):
        for row in walk.performance.filter(weighting=weighting).iter_rows(named=True):
            rows.append([weighting, row["portfolio"], *cells(row)])
        for row in walk.differences.filter(weighting=weighting).iter_rows(named=True):
            rows.append([weighting, f"remaining less {row['against']}", *cells(row)])
    yield table("Weights|Portfolio|Mean|Alpha against FF6|Sharpe ratio", rows)
    remaining = walk.stability.filter(status="remaining")
    firm = remaining.filter(pl.col("bootstrap_share") <= 0.1, grid_share=0)["name"]
    counts = walk.stability_scans.filter(kind="grid")["remaining"]
    yield f"""The last scan leaves {remaining.height} of {walk.stability.height} dated anomalies,
        and between {counts.min()} and {counts.max()} over the grid of q and training shares.
        {(remaining["bootstrap_share"] < 0.5).sum()} of them remain in most bootstrap scans. These
        remain in at least nine of ten, and in every scan of the grid: {names(firm)}."""


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder of the publishers' files")
    parser.add_argument("--page", type=Path, default=PAGE, help="the Markdown file to write")
    arguments = parser.parse_args()
    runs = Runs(Files(arguments.data))
    sections = (
        introduction, scan_counts, themes, prediction, sharpe_ratios, pricing, survivors,
        recursive, prices, conclusion, readings, out_of_sample,
    )  # fmt: skip
    wrap = textwrap.TextWrapper(100, break_long_words=False, break_on_hyphens=False).fill
    blocks = (block for section in sections for block in section(runs))
    text = [block if block[0] in "#|`" else wrap(" ".join(block.split())) for block in blocks]
    arguments.page.write_text("\n\n".join(text) + "\n", encoding="utf-8")
    print(f"Wrote {arguments.page}")


if __name__ == "__main__":
    main()
