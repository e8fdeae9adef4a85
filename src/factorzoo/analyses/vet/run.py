"""`vet`: a referee's report on one signal."""

from collections.abc import Sequence

import numpy as np

from factorzoo.analyses.common.inputs import between, catalog_of, factors_for
from factorzoo.analyses.common.running import analysis
from factorzoo.analyses.vet import evidence, notes
from factorzoo.analyses.vet.candidate import (
    Identity,
    claimed,
    quoted,
    read_candidate,
    records,
    refuse,
    until,
)
from factorzoo.analyses.vet.forerunners import find_forerunners
from factorzoo.analyses.vet.outlook import Outlook, chance
from factorzoo.analyses.vet.result import VetResult
from factorzoo.analyses.vet.search import Search
from factorzoo.data.files.months import format_month, parse_month
from factorzoo.data.files.sources import Input, Inputs
from factorzoo.data.panels.layout import PanelSpec
from factorzoo.data.series.reading import join_benchmark, read_parts, read_zoo
from factorzoo.errors import require
from factorzoo.options import DEFAULTS, Sort, Timing
from factorzoo.report.result import Folder, left_out_table
from factorzoo.stats.mixture import INTERVAL, Mixture
from factorzoo.verdicts.decay import HORIZON, Record


@analysis
def vet(
    candidate: Input | None = None,
    *,
    zoo: Inputs,
    benchmark: Inputs | None = None,
    factors: str | Sequence[str] | None = None,
    catalog: Inputs | None = None,
    as_of: str | None = None,
    min_premium: float | None = None,
    name: str | None = None,
    direction: int = DEFAULTS["direction"],
    start: str | None = None,
    end: str | None = None,
    published: str | None = None,
    mean: float | None = None,
    t: float | None = None,
    sample_months: int | None = None,
    tried: int = DEFAULTS["tried"],
    trials: Inputs | None = None,
    id: str | None = None,
    month: str | None = None,
    returns: str | None = None,
    timing: Timing | None = None,
    returns_file: Input | None = None,
    portfolio: Sort | int = DEFAULTS["portfolio"],
    weight: str | None = None,
    unadjusted_price: str | None = None,
    min_price: float | None = None,
    significance: float = DEFAULTS["significance"],
    train_share: float = DEFAULTS["train_share"],
    nw_lags: int | None = None,
    out: Folder | None = None,
    export: str | Sequence[str] = "",
) -> VetResult:
    """Say what one signal will earn from now on, and how likely it is to be tradable.

    The prior comes from how the zoo's anomalies did after their publication:

        true mean from now on = kept × shrunk in-sample mean + spread × volatility × N(0, 1)

    It uses nothing later than `as_of`, and never the candidate, which is recognised in the zoo by
    its name or its returns. Missing months stay gaps; the candidate needs 36 returns.

    Args:
        candidate: One series of monthly long-short returns: a file, a frame or a pandas Series.
            Or a stock panel with one signal, given `timing`. Or None, given `mean` and `t`.
        zoo: Anomalies' long-short returns, signed as published, or a name like `"osap"`.
        benchmark: Factor returns for the alphas. Several inputs join into one benchmark.
        factors: The benchmark columns to use. The default is all.
        catalog: The zoo's publication dates, and its sample periods if they are known.
        as_of: The month to stand at, as `YYYY-MM`. The default is the last in the data.
        min_premium: The smallest lasting mean return worth having, in % a month.
        name: The candidate's name. The default is its column's.
        direction: 1 if the claim is that the returns are positive, −1 if negative.
        start: The first month to use of the candidate and the trials.
        end: The last such month.
        published: The candidate's month of publication. Its later returns then count as
            out-of-sample evidence. By default all its months are in sample.
        mean: A quoted mean return, in % a month.
        t: Its t-statistic.
        sample_months: The length of its sample. The default is the forerunners' median.
        tried: The number of signals that the candidate was picked from.
        trials: Instead of `tried`, the long-short returns of those signals.
        id: A panel's column of stock identifiers. By default a usual name, such as `permno`.
        month: Its column of months.
        returns: Its column of returns.
        timing: `"same-month"`, `"lagged"` or `"lead"`, as in `base_rate`.
        returns_file: A second file or frame that holds the stocks' returns.
        portfolio: `"deciles"` or `"30/30"`: long the signal's high values, short its low ones.
        weight: A column of market values, to weight stocks by. The default is equal weights.
        unadjusted_price: A column of prices as they were quoted, for the price filter.
        min_price: Leave out stocks whose lagged price is lower. 1 by default, given a price.
        significance: The level of the multiple-testing hurdles.
        train_share: The share of months that sets the prior of the spanning probability.
        nw_lags: Newey-West lags. The default is ⌊4 (months / 100)^(2/9)⌋, for each series.
        out: A folder for the report and the tables.
        export: Any of `"latex"`, `"pdf"` and `"png"`, to write tables and figures to `out` too.

    Raises:
        InputError: If the data or the settings cannot be used.
    """
    min_premium = 0.1 if min_premium is None else min_premium
    require(tried == 1 or trials is None, "Give --tried or --trials, not both.")
    quote = {"mean": mean, "t": t, "sample_months": sample_months}
    if candidate is None:
        require(None not in (mean, t), "Give a candidate's returns, or its --mean and --t.")
        refuse("needs the candidate's returns", start=start, end=end, published=published)
    else:
        refuse("is for a quoted result. Give that or a candidate's returns, not both", **quote)
    require(
        train_share == DEFAULTS["train_share"] or (candidate is not None and benchmark is not None),
        "--train-share is for the spanning probability, which needs returns and a --benchmark.",
    )

    files = read_parts(benchmark)
    model = join_benchmark(files, factors) if files or factors else None
    risk_free = model.risk_free if model else None
    spec = PanelSpec(id, month, returns, timing, returns_file, unadjusted_price, weight)
    given, unsorted = read_candidate(candidate, risk_free, spec, str(portfolio), min_price)
    anomalies = read_zoo(zoo, risk_free)
    known = catalog_of(anomalies, catalog, zoo)
    now = max(anomalies.last, given.last if given else anomalies.last)
    now = now if as_of is None else parse_month(as_of, "--as-of")
    release = None if published is None else parse_month(published, "--published")
    require(release is None or release <= now, f"--published is after {format_month(now)}.")

    identity = Identity((*([name] if name else []), *(given.names if given else [])), given)
    forerunners = find_forerunners(
        anomalies, known, identity, now, nw_lags, undated_known=as_of is None
    )
    if given is not None:
        series = claimed(given, start, end, now, direction)
        before, after = records(series, release, now, nw_lags)
    else:
        assert mean is not None and t is not None
        typical = int(np.median(forerunners.before.months))
        length = typical if sample_months is None else sample_months
        series, before, after = None, quoted(mean, t, length, direction), None

    tested = None if trials is None else between(read_zoo(trials, risk_free), start, end)
    if tested is None:
        search = Search.counted(tried, forerunners.before.t)
    else:
        in_sample = until(tested, release or now)
        search = Search.observed(in_sample, identity, forerunners.before.t, nw_lags)

    outlook = Outlook(before, after, forerunners, search)
    belief, decay = outlook.belief, forerunners.model
    exposures = factors_for(series, model) if series and model else None
    alphas = evidence.alphas(series, model, files, train_share, nw_lags)
    kept_low, kept_high = _interval(decay.share_kept)
    columns = {key: value for key, value in vars(spec).items() if key != "returns_file"}
    sorting = {**columns, "portfolio": portfolio, "min_price": min_price}
    panel_notes = given.inputs[0].notes if given else ()
    return VetResult(
        settings={
            "factors": model.names if model else None,
            "as_of": format_month(now),
            "min_premium": min_premium,
            "direction": direction,
            "start": start,
            "end": end,
            "published": None if release is None else format_month(release),
            **quote,
            "tried": tried if trials is None else None,
            **({} if unsorted is None else sorting),
            "significance": significance,
            "train_share": train_share,
            "nw_lags": nw_lags,
        },
        inputs=tuple(
            record
            for source in (given, anomalies, model, known, tested)
            if source is not None
            for record in source.inputs
        ),
        window=(format_month(series.first), format_month(series.last)) if series else None,
        left_out=left_out_table(
            notes.unused(given, series, unsorted, outlook, now)
            + forerunners.left_out
            + search.left_out
        ),
        name=identity.names[0] if identity.names else "the quoted signal",
        zoo=anomalies.label,
        base_rate=chance(outlook.beforehand, min_premium),
        p_tradable=chance(belief, min_premium),
        expected_return=float(belief.mean[0]),
        sd=float(belief.sd[0]),
        interval=_interval(belief),
        predictive_interval=_interval(belief.blurred(before.volatility[0] / np.sqrt(HORIZON))),
        p_spanned=alphas["p_spanned"].last(),  # type: ignore[arg-type]
        in_sample=_described(before),
        after_publication=None if after is None else _described(after),
        model={
            "kept": float(decay.share_kept.mean[0]),
            "kept_low": kept_low,
            "kept_high": kept_high,
            "spread": float(decay.weights @ decay.spreads),
            "tried": search.tried,
            "genuine_share": search.share,
            "p_noise": float(belief.weights[belief.sds == 0].sum()),
        },
        notes=notes.warnings(outlook, series, known, release, now)
        + (panel_notes if unsorted is not None else ()),
        sensitivity=outlook.sensitivity(min_premium),
        forerunners=forerunners.table(),
        alphas=alphas,
        hurdles=evidence.hurdles(before.t[0], search, significance),
        percentiles=evidence.percentiles(before, forerunners.before),
        neighbours=evidence.neighbours(series, forerunners.known, nw_lags),
        subsamples=evidence.subsamples(series, exposures, release, nw_lags),
        cumulative=evidence.cumulative(series, exposures, nw_lags),
    )


def _interval(belief: Mixture) -> tuple[float, float]:
    low, high = belief.interval(INTERVAL)
    return float(low[0]), float(high[0])


def _described(record: Record) -> dict[str, float]:
    return {
        "mean": float(record.mean[0]),
        "t": float(record.t[0]),
        "months": int(record.months[0]),
        "volatility": float(record.volatility[0]),
    }
