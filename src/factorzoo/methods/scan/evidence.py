"""The evidence (log marginal likelihood) for a split of factors into unspanned and spanned ones.

The first months set the prior and the rest estimate. The formulas are in docs/methods/scan.md.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from factorzoo.numerics.arrays import Bools, Floats


@dataclass(frozen=True)
class Sample:
    """How many months set the prior (n) and how many estimate (T)."""

    training: int
    estimation: int

    @classmethod
    def split(cls, months: int, train_share: float) -> "Sample":
        training = math.floor(train_share * months + 0.5)
        return cls(training, months - training)

    def supports(self, factors: int) -> bool:
        """Whether both parts are long enough for every split of this many factors."""
        return self.training >= factors and self.estimation > factors

    def kappa(self, spanned: Any) -> Any:
        """κ, the prior's variance of the mean as a multiple of Ω, with M spanned factors."""
        return self.estimation / self.training / (self.training - spanned)

    def inflation(self, spanned: Any) -> Any:
        """The variance of the shift in means, as a multiple of the mean's own: 1 + Tκ."""
        return 1 + self.estimation * self.kappa(spanned)


@dataclass(frozen=True)
class SplitMoments:
    """What the evidence needs of a (months, series) matrix of returns.

    `centred` is scaled so that its cross-product is V. `shift` is d, the estimation mean less
    the training mean.
    """

    sample: Sample
    mean: Floats
    shift: Floats
    centred: Floats

    @classmethod
    def of(cls, returns: Floats, train_share: float) -> "SplitMoments":
        sample = Sample.split(len(returns), train_share)
        # In one memory layout, which decides the order of the additions.
        training, estimation = np.split(np.asfortranarray(returns), [sample.training])
        mean = estimation.mean(axis=0)
        centred = (estimation - mean) / math.sqrt(sample.estimation)
        return cls(sample, mean, mean - training.mean(axis=0), centred)

    def standardised(self) -> "SplitMoments":
        """The same series at unit variance, which changes no probability."""
        sd = np.linalg.norm(self.centred, axis=0)
        return SplitMoments(self.sample, self.mean / sd, self.shift / sd, self.centred / sd)

    @property
    def covariance(self) -> Floats:
        return self.centred.T @ self.centred


def short_form(
    mean_form: Any, shift_form: Any, unspanned: Any, spanned: Any, months: Any, inflation: Any
) -> Any:
    """The part of the log evidence that differs between splits: log m − C. Arrays broadcast.

    It rises with the unspanned factors' squared Sharpe ratio (`mean_form`, x̄′V⁻¹x̄), and falls with
    how far their means have moved since the training months (`shift_form`, d′V⁻¹d).
    """
    fit = np.log1p(mean_form) - np.log1p(shift_form / inflation)
    return (months - spanned) / 2 * fit - unspanned / 2 * np.log(inflation)


def common_term(log_determinant: Any, factors: int, months: int) -> Any:
    """C, the part of log m that all splits of K factors share, from log|F′F|."""
    gammas = sum(math.lgamma((months - j) / 2) for j in range(factors))
    pis = factors * (factors - 1) / 4 - months * factors / 2
    return pis * math.log(math.pi) + gammas - months / 2 * log_determinant


def subsets(count: int) -> Bools:
    """Every subset of `count` items as a row of flags, the empty one first."""
    return np.asarray((np.arange(2**count)[:, None] >> np.arange(count)) & 1, bool)


def subset_inverses(covariance: Floats, members: Bools) -> Floats:
    """For each row of flags, the inverse of that sub-matrix, with zeros around it."""
    inside = members[:, :, None] & members[:, None, :]
    return np.asarray(np.linalg.inv(np.where(inside, covariance, np.eye(len(covariance)))) * inside)


def subset_forms(moments: SplitMoments, members: Bools) -> tuple[Floats, Floats]:
    """For each row of flags, the squared size of the means and of their shift: x̄′V⁻¹x̄, d′V⁻¹d."""
    unit = moments.standardised()
    inverses = subset_inverses(unit.covariance, members)
    return inverses @ unit.mean @ unit.mean, inverses @ unit.shift @ unit.shift


def log_evidences(moments: SplitMoments, unspanned: Bools) -> Floats:
    """The log evidence of each split. A row of flags marks that split's unspanned factors."""
    months, factors = moments.centred.shape
    count = unspanned.sum(axis=1)
    inflation = moments.sample.inflation(factors - count)
    own = short_form(*subset_forms(moments, unspanned), count, factors - count, months, inflation)
    cross_product = months * (moments.covariance + np.outer(moments.mean, moments.mean))
    return np.asarray(own + common_term(np.linalg.slogdet(cross_product)[1], factors, months))


def group_splits(factors: int, size: int) -> Bools:
    """The splits of a benchmark and a group (the last `size` columns) that keep the group whole.

    They come in the order of the paper's Tables A.1 to A.3.
    """
    flags = subsets(factors + 1)[1:]
    order = np.lexsort((*~flags.T[::-1], flags.sum(axis=1)))
    return np.repeat(flags[order], [1] * factors + [size], axis=1)


def probabilities(log_evidence: Floats) -> Floats:
    """Posterior probabilities of splits that are equally likely beforehand."""
    weights = np.exp(log_evidence - log_evidence.max())
    return np.asarray(weights / weights.sum())
