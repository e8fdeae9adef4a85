"""Allowing for a signal that is luck, above all if it was picked from many.

Each signal tried is either like a published one or pure noise, with a true mean of 0. The odds
of the first kind come from the number tried, or from the trials' own t-statistics.
"""

import numpy as np

from factorzoo.methods.verdicts.decay import Record
from factorzoo.numerics.arrays import Floats
from factorzoo.stats import special
from factorzoo.stats.alphas import Alphas
from factorzoo.stats.dependence import effective_count
from factorzoo.stats.mixture import Mixture
from factorzoo.stats.stepdown import search_adjusted


def log_bayes_factors(t: Floats, centres: Floats) -> Floats:
    """How much likelier each t is from a signal whose true t is among these than from noise."""
    return np.asarray(
        special.logsumexp(t[:, None] * centres - centres**2 / 2, axis=1, b=1 / len(centres))
    )


def genuine_share(trial_t: Floats, published_t: Floats, effective: float) -> float:
    """The posterior mean of the share of trials that are like published signals.

    `published_t` holds sizes, and only a trial that wins by as much counts in favour: a loser never
    shows that a search was fertile. The prior is Jeffreys'. Correlated trials count only as
    `effective` independent ones.
    """
    values, counts = np.unique(trial_t.round(2), return_counts=True)
    log_odds = np.linspace(-18, 18, 361)
    log_share, log_rest = -np.logaddexp(0, -log_odds), -np.logaddexp(0, log_odds)
    each = np.logaddexp(
        log_share[:, None] + log_bayes_factors(values, published_t), log_rest[:, None]
    )
    logs = each @ counts * effective / len(trial_t) + (log_share + log_rest) / 2
    return float(special.softmax(logs) @ np.exp(log_share))


def observed_share(
    trials: Floats, factors: Floats, published_t: Floats, nw_lags: int | None
) -> float | None:
    """`genuine_share`, from the trials' returns. None if none of them has an alpha."""
    hedged, record = _hedged(trials, factors, nw_lags)
    if not hedged.size:
        return None
    return genuine_share(record.score, published_t, effective_count(hedged - record.mean))


def search_p_value(
    signal: Floats, rivals: Floats, factors: Floats, seed: int, *, either_way: bool
) -> float | None:
    """The chance that luck would do as well as the signal, in a search among it and its rivals.

    If the search could have claimed `either_way`, each trial's reverse is a trial too.
    """
    own, others = _hedged(signal, factors, 0)[0], _hedged(rivals, factors, 0)[0]
    if not own.size:
        return None
    trials = np.hstack([own, others])
    if either_way:
        trials = np.hstack([trials, -trials])
    return float(search_adjusted(trials[np.isfinite(trials).any(axis=1)], seed)[0])


def _hedged(returns: Floats, factors: Floats, nw_lags: int | None) -> tuple[Floats, Record]:
    """The series that have an alpha, less their factor exposure, and their records."""
    fits = Alphas.of(returns, factors, nw_lags)
    return fits.hedged(returns, factors)[:, fits.usable], Record.from_fits(fits)[fits.usable]


def counted_share(tried: float) -> float:
    """Each trial is taken to be genuine with this chance, independently of the others."""
    return 1 / (tried + 1)


def tries_behind(p_search: float, t: float, most: float) -> float:
    """The number of independent tries, up to `most`, that would turn this t into this p-value."""
    miss = float(special.log_ndtr(t))
    if p_search >= 1 or miss == 0:
        return most
    return float(np.clip(np.log1p(-p_search) / miss, 1, most))


def p_genuine(t: Floats, published_t: Floats, share: Floats | float) -> Floats:
    """The probability that each signal is not noise, when this share of those tried are not."""
    either_sign = log_bayes_factors(t, np.r_[published_t, -published_t])
    return np.asarray(special.expit(special.logit(share) + either_sign))


def diluted(belief: Mixture, genuine: Floats) -> Mixture:
    """Each row's belief, with the rest of the probability on a true mean of exactly 0."""
    zeros = np.zeros(len(genuine))
    weights = np.c_[1 - genuine, genuine[:, None] * belief.weights]
    return Mixture(weights, np.c_[zeros, belief.means], np.c_[zeros, belief.sds])
