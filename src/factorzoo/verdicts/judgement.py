"""Verdicts on a zoo's alphas, with the false share of each verdict held to q."""

from dataclasses import dataclass

import numpy as np

from factorzoo.numerics.arrays import Bools, Floats, Ints
from factorzoo.spanning.selection import select_efdr
from factorzoo.verdicts.dependence import effective_count
from factorzoo.verdicts.mixture import Mixture
from factorzoo.verdicts.shrinkage import Themes, ZooPrior

# Estimates near 0 cannot tell an alpha just inside the threshold from one just outside. So in the
# false share of "negligible", only alphas below this part of the threshold count as right.
_SAFE_PART = 0.75
# Shared luck can pass for a cluster of alphas. So the false share of "tradable" is taken under a
# prior that is pushed toward small alphas, by this much over √(effective count).
_DOUBT = 0.6


@dataclass(frozen=True)
class Judgement:
    """Per anomaly: the prior, the posterior, P(|alpha| < min_premium) and the two verdicts."""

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
    min_premium: float,
    q: float,
) -> Judgement:
    """Learn a prior from the estimates, and call each alpha negligible, tradable or neither.

    A verdict needs the anomaly's own probability above one half. The EFDR rule then runs on
    cautious versions of those probabilities, since the prior is itself an estimate, and a poor
    one when errors are correlated.

    Args:
        alpha: The estimates, in the units of `min_premium`.
        se: Their standard errors.
        residuals: (months, anomalies), NaN where a series is missing.
        themes: A whole number per anomaly that names its theme.
        min_premium: The smallest |alpha| worth having.
        q: The largest expected false share of each verdict.
    """
    months = np.isfinite(residuals).sum(axis=0)
    zoo = ZooPrior(alpha, se, months, effective_count(residuals), _grouped(residuals, themes))
    weights = zoo.weights()
    posterior = zoo.posterior(weights)
    small = posterior.components_within(min_premium)
    p = _chance(posterior, small)

    safely_small = _chance(posterior, posterior.components_within(_SAFE_PART * min_premium))
    small_before = zoo.components.components_within(min_premium).mean(axis=0)
    doubting = zoo.posterior(zoo.weights(-_DOUBT / np.sqrt(zoo.effective) * small_before))
    return Judgement(
        prior=Mixture(weights, zoo.components.means, zoo.components.sds),
        posterior=posterior,
        p_negligible=p,
        negligible=_select(1 - p, 1 - safely_small, q),
        tradable=_select(p, _chance(doubting, small), q),
        effective_count=zoo.effective,
    )


def _chance(belief: Mixture, by_component: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", belief.weights, by_component).clip(0, 1))


def _select(p_wrong: Floats, cautious: Floats, q: float) -> Bools:
    selected = p_wrong < 0.5
    selected[selected] = select_efdr(np.maximum(p_wrong, cautious)[selected], q)
    return selected


def _grouped(residuals: Floats, themes: Ints | None) -> Themes | None:
    if themes is None or (themes == themes[0]).all():
        return None
    codes = np.unique(themes, return_inverse=True)[1]
    members = np.split(np.argsort(codes), np.cumsum(np.bincount(codes))[:-1])
    return Themes(codes, np.array([effective_count(residuals[:, group]) for group in members]))
