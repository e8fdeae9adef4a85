"""The base rate by plain loops, pandas and statsmodels, to check the fast code against."""

import numpy as np
import pandas as pd
import statsmodels.api as sm


def slope(x, r):
    """(slope, se) of r on standardised x."""
    fit = sm.OLS(r, sm.add_constant((x - x.mean()) / x.std(ddof=1))).fit()
    return fit.params[1], fit.bse[1]


def panel_slopes(panel: pd.DataFrame, name: str) -> dict[str, tuple[float, float, int]]:
    """By month, from a same-month panel with the columns id, month, ret and `name`; in %."""
    panel = panel.assign(month=pd.PeriodIndex(pd.to_datetime(panel["month"]), freq="M"))
    earlier = panel[["id", "month", name]].assign(month=panel["month"] + 1)
    pairs = panel[["id", "month", "ret"]].merge(earlier, on=["id", "month"]).dropna()
    return {
        str(month): (*slope(rows[name].to_numpy(float), 100 * rows["ret"].to_numpy()), len(rows))
        for month, rows in pairs.groupby("month")
        if len(rows) >= 30 and rows[name].nunique() > 1
    }


def autoregression(window, order, min_rows):
    """(forecast, residuals) from one window; the residuals keep their places, with NaN in gaps."""
    rows = np.array([window[at : at + order + 1] for at in range(len(window) - order)])
    complete = np.isfinite(rows).all(axis=1)
    residuals = np.full(len(rows), np.nan)
    if complete.sum() < min_rows:
        return np.nan, residuals
    design = np.column_stack([np.ones(len(rows)), rows[:, :-1]])
    fit = sm.OLS(rows[complete, -1], design[complete]).fit()
    residuals[complete] = fit.resid
    return fit.params @ [1, *window[len(window) - order :]], residuals


def forecasts(series, order=3, window=60, min_rows=36):
    """(forecast, noise) for each month of one series, and for the month after."""
    forecast, noise = np.full((2, len(series) + 1), np.nan)
    known = np.flatnonzero(np.isfinite(series))
    for month in range(known[0] + window, len(series) + 1) if len(known) else []:
        forecast[month], residuals = autoregression(series[month - window : month], order, min_rows)
        if np.isfinite(forecast[month]):
            expected, _ = autoregression(residuals**2, order, min_rows)
            noise[month] = expected if expected > 0 else np.nanmean(residuals**2)
    return forecast, noise


def strategies(slopes, variances, entry, direction, threshold=1.0, scale=5.0):
    """{(month, strategy): (gross, net, held)} and {month: prior variance}, for complete data."""
    months, count = slopes.shape
    fits = [forecasts(slopes[:, i]) for i in range(count)]
    own = [
        forecasts(np.where(np.arange(months) >= entry[i], variances[:, i], np.nan))[0]
        for i in range(count)
    ]
    earned, prior = {}, {}
    for t in range(months):
        pooled = {i: own[i][t] for i in range(count) if np.isfinite(own[i][t])}
        if pooled:
            prior[t] = max(np.mean(list(pooled.values())), 0)
        eligible = [i for i in range(count) if t >= entry[i] and np.isfinite(fits[i][0][t])]
        if not eligible:
            continue
        expected = {i: scale * direction[i] * fits[i][0][t] for i in eligible}
        books = {"benchmark": [i for i in eligible if expected[i] > threshold]}
        others = {i: [v for j, v in pooled.items() if j != i] for i in eligible}
        if all(len(values) >= 2 for values in others.values()):
            books["adjusted"], books["discarded"] = [], []
            for i in books["benchmark"]:
                variance = max(np.mean(others[i]), 0)
                shrunk = expected[i] * variance / (variance + fits[i][1][t])
                books["adjusted" if shrunk > threshold else "discarded"].append(i)
        for name, book in books.items():
            gross = np.mean([scale * direction[i] * slopes[t, i] for i in book]) if book else 0.0
            earned[t, name] = (gross, gross - threshold * bool(book), len(book))
    return earned, prior
