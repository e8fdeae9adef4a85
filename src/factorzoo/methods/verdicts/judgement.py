"""Verdicts on a zoo's alphas, with the false share of each verdict held to q."""

from dataclasses import dataclass

import numpy as np

from factorzoo.numerics.arrays import Bools, Floats, Ints
from factorzoo.stats.dependence import effective_count
from factorzoo.stats.efdr import select_efdr
from factorzoo.stats.mixture import Mixture
from factorzoo.stats.shrinkage import Themes, learned_beliefs

# Data cannot tell an alpha just inside the threshold from one just outside, so the false shares
# count only alphas that are clear of it, by these factors, as right.
_SAFELY_SMALL, _SAFELY_LARGE = 0.75, 1.1
# Shared luck can pass for a cluster of true alphas of up to about this many standard errors.
_SHARED_LUCK = 1.25
# The histogram of the prior has about so many bins, and averages the priors of so many anomalies.
_BINS, _MOST_PRIORS = 40, 500


@dataclass(frozen=True)
class Judgement:
    """Per anomaly: the prior, the posterior, P(|alpha| < hurdle) and the two verdicts."""

    prior: Mixture
    posterior: Mixture
    p_negligible: Floats
    negligible: Bools
    tradable: Bools
    effective_count: float


def judge(
    alpha: Floats,
    se: Floats,
    residuals: Floats,
    themes: Ints | None,
    hurdle: float | Floats,
    q: float,
) -> Judgement:
    """Learn a prior from the estimates, and call each alpha negligible, tradable or neither.

    A verdict needs the anomaly's own probability above one half. The EFDR rule then runs on
    cautious versions of those probabilities, since the prior is itself an estimate, and a poor
    one when errors are correlated.

    Args:
        alpha: The estimates, in the units of `hurdle`.
        se: Their standard errors.
        residuals: (months, anomalies), NaN where a series is missing.
        themes: A whole number per anomaly that names its theme.
        hurdle: The smallest |alpha| worth having: one for all, or one each.
        q: The largest expected false share of each verdict.
    """
    months = np.isfinite(residuals).sum(axis=0)
    effective = effective_count(residuals)
    prior, posterior = learned_beliefs(alpha, se, months, effective, _grouped(residuals, themes))
    p = posterior.within(hurdle)
    safely_large = np.maximum(_SAFELY_LARGE * hurdle, _SHARED_LUCK * se)
    return Judgement(
        prior=prior,
        posterior=posterior,
        p_negligible=p,
        negligible=_select(1 - p, 1 - posterior.within(_SAFELY_SMALL * hurdle), q),
        tradable=_select(p, posterior.within(safely_large), q),
        effective_count=effective,
    )


def prior_histogram(priors: Mixture, alpha: Floats, hurdle: float) -> tuple[Floats, Floats, Floats]:
    """The edges of bins, each bin's average prior probability, and its share of the estimates.

    The bins cover nearly all estimates and both signs of the hurdle. One has 0 at its centre.
    """
    low, high = np.quantile(np.r_[alpha, -hurdle, hurdle, 0], [0.005, 0.995])
    width = 1.2 * (high - low) / _BINS or 0.01
    edges = width * (np.arange(np.floor(low / width) - 3, np.ceil(high / width) + 3) + 0.5)
    some = priors[np.argsort(alpha)[:: len(alpha) // _MOST_PRIORS + 1]]
    probability = np.diff([some.below(edge).mean() for edge in edges])
    return edges, probability, np.histogram(alpha, edges)[0] / len(alpha)


def _select(p_wrong: Floats, cautious: Floats, q: float) -> Bools:
    selected = p_wrong < 0.5
    selected[selected] = select_efdr(cautious[selected], q)
    return selected


def _grouped(residuals: Floats, themes: Ints | None) -> Themes | None:
    if themes is None or (themes == themes[0]).all():
        return None
    codes = np.unique(themes, return_inverse=True)[1]
    members = np.split(np.argsort(codes), np.cumsum(np.bincount(codes))[:-1])
    return Themes(codes, np.array([effective_count(residuals[:, group]) for group in members]))
