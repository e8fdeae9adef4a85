"""The report of an evaluation. A section whose table could not be made is left out."""

from functools import partial

import polars as pl

from factorzoo.commands.evaluate import figures, views
from factorzoo.commands.evaluate.headline import basis, has_costs
from factorzoo.commands.evaluate.result import TOTAL, EvaluateResult
from factorzoo.report import references
from factorzoo.report.page import Block, Chart, Page, Section

_WORKS = references.CHIB_XIAO_ZHAO, references.GIBBONS_ROSS_SHANKEN, references.NEWEY_WEST
_MOST_INTERVALS = 150
_exhibit = references.CHIB_XIAO_ZHAO.exhibit


def report(result: EvaluateResult) -> Page:
    parts = _portfolios, _prediction, _pricing, _scans, _risk_prices, _spanning_check
    methods = _methods(result)
    return Page(
        title="Evaluation of the remaining anomalies",
        sections=[section for part in parts if (section := part(result))],
        summary_table=views.sharpe(result),
        methods=methods,
        references=[work for work in _WORKS if str(work) in methods],
    )


def _portfolios(result: EvaluateResult) -> Section | None:
    blocks: list[Block | None] = [views.sharpe(result), views.recursive_sharpe(result)]
    table = result.recursive_sharpe
    if table.height > 1:
        label = views.months_label(result, table)
        caption = f"Recursive Sharpe ratios over sets of remaining anomalies, {label}. "
        caption += _exhibit("Figure 6")
        draw = partial(figures.recursive_histograms, table, result.recursive_histogram, label)
        rows = (table.height - 1) // figures.PANELS_ACROSS + 1
        blocks.append(Chart("recursive_sharpe", caption, draw, (8.0, 0.4 + 2.1 * rows)))
    return Section("Portfolios", blocks) if any(blocks) else None


def _prediction(result: EvaluateResult) -> Section | None:
    if not result.predictive.height:
        return None
    text = (
        f"Each set predicts the last 12, 24, … months, up to {12 * result.settings['splits']}, "
        "from the months before them. Without the benchmark, “spanned” means that the set's mean "
        "returns are zero."
    )
    return Section("Prediction", [text, *views.predictive(result)])


def _pricing(result: EvaluateResult) -> Section:
    text = "The paper's Table 4 needs returns to price, given with --test-assets."
    if result.pricing.height:
        text = (
            "Each asset is regressed on the benchmark and a set of anomalies, within the window. "
            "With “earlier betas” the regression uses the first half and the errors come from the "
            "second, so GRS does not apply. Figures are means over the sets."
        )
    return Section("Pricing of test assets", [text, *views.pricing(result)])


def _scans(result: EvaluateResult) -> Section:
    blocks: list[Block | None] = [views.scans(result)]
    if result.scans.height > 1:
        blocks += [_stages_chart(result), _themes_chart(result), *views.overlaps(result)]
    else:
        blocks.append(
            "The paper's Table 5 and Figure 5 compare two benchmarks. For those, give evaluate two "
            "scans of the same zoo and window."
        )
    return Section("The scans and their survivors", [*blocks, views.survivors(result)])


def _stages_chart(result: EvaluateResult) -> Chart:
    caption = f"Anomalies left after each stage. {_exhibit('Figures 1, 4 and A.2')}"
    return Chart("scan_stages", caption, partial(figures.scan_stages, result.scan_stages), (8, 2.8))


def _themes_chart(result: EvaluateResult) -> Block:
    themes = result.overlap.filter(pl.col("theme") != TOTAL)
    if not themes.height:
        return (
            "These anomalies have no themes, so the paper's Figure 5 cannot be made. Scan them "
            "with a catalog that has a column theme."
        )
    height = 1.2 + 0.15 * result.scans.height * themes["theme"].n_unique()
    caption = f"The share of each theme that is removed in each scan. {_exhibit('Figure 5')}"
    return Chart("themes", caption, partial(figures.theme_shares, themes), (8.0, height))


def _risk_prices(result: EvaluateResult) -> Section | None:
    table = result.risk_prices
    if not table.height:
        return None
    label = views.months_label(result, table)
    shown = table.sort("group", "excludes_zero", descending=[False, True]).head(_MOST_INTERVALS)
    some = f" {shown.height} of {table.height} are shown." if shown.height < table.height else ""
    chart = Chart(
        "risk_prices",
        f"Prices of risk: posterior means and 95% intervals, {label}. A filled dot's interval "
        f"excludes 0.{some}",
        partial(figures.risk_price_intervals, shown, label),
        (8.0, 1.5 + 0.15 * shown.height),
    )
    return Section("Prices of risk", [chart, views.risk_prices(result)])


def _spanning_check(result: EvaluateResult) -> Section | None:
    if not result.spanning_check.height:
        return None
    text = (
        "The benchmark and a few remaining anomalies price an anomaly if its alpha is not "
        "significant at 5% and its posterior probability of being spanned is above one half. "
        "A search over many sets often succeeds by chance: the remaining anomalies, searched for "
        "among each other, show how easily. The paper reports such a check in its section 5."
    )
    tables = views.spanning_counts(result), views.spanning_check(result)
    return Section("What prices the removed anomalies", [text, *tables])


def _methods(result: EvaluateResult) -> str:
    settings, (first, last) = result.settings, result.scan_window
    text = (
        f"Following {references.CHIB_XIAO_ZHAO}, we compare the anomalies that remain after a "
        f"spanning scan of {first} to {last} with those that it removed. Sets of "
        f"{settings['set_size']} anomalies from each group are added to the benchmark "
        f"({', '.join(settings['factors'])}), and figures are means over the sets: at most "
        f"{settings['max_sets']:,} of the remaining and {settings['draws']:,} of the removed, "
        "drawn at random where there are more. Tangency portfolios take their weights from the "
        "first half of the sample, or from a posterior that is renewed in each of the last "
        f"{settings['recursive_months']} months. "
    )
    text += (
        f"The second half's net Sharpe ratios are {basis(result)}: each anomaly pays its mean cost "
        "on the size of its weight. No other figure takes costs off."
        if has_costs(result)
        else "Returns are before trading costs."
    )
    if result.pricing.height:
        text += f" Pricing errors are tested as in {references.GIBBONS_ROSS_SHANKEN}."
    if result.survivors["alpha"].count():
        text += f" The survivors' t-statistics follow {references.NEWEY_WEST}."
    if result.window == result.scan_window:
        text += " The scan saw every month that is evaluated, so no figure is out of sample."
    return text
