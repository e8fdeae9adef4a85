"""A stage's inputs, laid out for the kernel: one vector lane per subset B of the benchmark.

With the group unspanned, B adds (weight × (1 + x̄′V⁻¹x̄) / (1 + d′V⁻¹d / (1 + Tκ)))^(ν/2) to the
group's odds. Each form is B's own part plus the group's part given B.
"""

import math
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from factorzoo.methods.scan.evidence import Sample, SplitMoments, short_form, subsets
from factorzoo.numerics.arrays import Floats, Ints, aligned, aligned_empty
from factorzoo.numerics.lanes import WIDTH

# Rows of `Terms.subsets`. From COUNT_BITS on they hold the binary digits of B's size.
MEAN_FORM, SHIFT_FORM, WEIGHT, COUNT_BITS = range(4)
# Rows of `Terms.alone` and of `Screen.moments`.
VARIANCE, MEAN, SHIFT = range(3)


@dataclass(frozen=True)
class Candidates:
    """Anomalies at unit variance, each split into loadings on the benchmark and a residual.

    The benchmark is rotated to unit covariance, so that conditioning on B is a projection.
    `leftover` is the identity less that projection, for each B.
    """

    sample: Sample
    factor_mean: Floats
    factor_shift: Floats
    leftover: Floats
    loadings: Floats
    residuals: Floats
    alpha: Floats
    alpha_shift: Floats

    @classmethod
    def of(cls, benchmark: SplitMoments, zoo: SplitMoments) -> "Candidates":
        benchmark, zoo = benchmark.standardised(), zoo.standardised()
        basis, triangle = np.linalg.qr(benchmark.centred)
        mean, shift = np.linalg.solve(triangle.T, np.array([benchmark.mean, benchmark.shift]).T).T
        # With B's columns first, the later columns of a QR's basis are what B leaves.
        members = subsets(len(triangle))
        bases = np.linalg.qr(triangle.T[np.argsort(~members, stable=True)].mT)[0]
        outside = bases * (np.arange(len(triangle)) >= members.sum(axis=1)[:, None, None])
        loadings = zoo.centred.T @ basis
        residuals = np.ascontiguousarray(zoo.centred.T - loadings @ basis.T)
        alphas = zoo.mean - loadings @ mean, zoo.shift - loadings @ shift
        return cls(zoo.sample, mean, shift, outside @ outside.mT, loadings, residuals, *alphas)


class Terms(NamedTuple):
    """Lanes come in blocks of WIDTH, the strongest subsets first."""

    subsets: Floats  # (block, row, lane)
    leftover: Floats  # (block, factor, factor, lane)
    alone: Floats  # (candidate, block, row, lane): its moments given B
    loadings: Floats  # (candidate, factor)
    degrees: int  # ν when B is empty


@dataclass(frozen=True)
class Screen:
    """The term of the whole benchmark, which is a cheap lower bound on a group's odds.

    `moments` are the candidates', given the whole benchmark. The rest is the benchmark's own.
    """

    moments: Floats
    mean_form: float
    shift_form: float
    weight: float
    inflation: float
    months: int

    def at(self, odds: float) -> tuple[Floats, float]:
        """Three rows and a slack, which prove that a group's odds exceed `odds`.

        The rows are each candidate's variance, and the sum and the difference of its mean and its
        scaled shift. The proof holds if slack + Σ sum × difference / variance > 0, over the group's
        members, each given those before it.
        """
        # WIDTH spare candidates end the rows. With ones, they are nearly always proven at once.
        rows = np.ones((3, self.moments.shape[1] + WIDTH))
        rows[VARIANCE, :-WIDTH], mean, shift = self.moments
        if odds == math.inf:
            return rows, -math.inf
        ratio_needed = odds ** (2 / self.months) / self.weight
        shift = shift * np.sqrt(ratio_needed / self.inflation)
        rows[1:, :-WIDTH] = mean + shift, mean - shift
        return rows, self.mean_form - ratio_needed * self.shift_form


@dataclass(frozen=True)
class Stage:
    """All that a worker needs to evaluate any groups of one stage.

    `covariance` is that of the residuals. Only groups of three or more need all of it at once.
    Both arrays end with WIDTH spare candidates, for the last vector.
    """

    size: int
    terms: Terms
    screen: Screen
    residuals: Floats
    covariance: Floats | None

    @property
    def candidates(self) -> int:
        return len(self.terms.alone)


def _in_blocks(by_lane: Floats) -> Floats:
    """(..., lane) to (block, ..., WIDTH)."""
    split = by_lane.reshape(*by_lane.shape[:-1], -1, WIDTH)
    return aligned(np.moveaxis(split, -2, 0))


def prepare_stage(zoo: Candidates, chosen: Ints, size: int) -> Stage:
    """The stage that tests every group of `size` among the `chosen` candidates."""
    factors, months = len(zoo.factor_mean), zoo.sample.estimation
    inside = subsets(factors).sum(axis=1)
    outside = factors - inside
    projection = np.eye(factors) - zoo.leftover
    forms = [projection @ vector @ vector for vector in (zoo.factor_mean, zoo.factor_shift)]
    fit = partial(short_form, forms[0], forms[1], months=months)
    # B is never empty on the spanned side, so that side's first term is left out.
    spanned = np.minimum(outside, factors - 1) + size
    log_spanned = np.logaddexp.reduce(
        fit(inside, spanned, inflation=zoo.sample.inflation(spanned))[1:]
    )
    inflation, degrees = zoo.sample.inflation(outside), months - outside
    log_weight = short_form(0.0, 0.0, inside + size, outside, months, inflation) - log_spanned
    strength = fit(inside + size, outside, inflation=inflation)

    # Spare lanes repeat the strongest subset with no weight.
    lanes = np.resize(np.argsort(-strength, kind="stable"), max(len(inside), WIDTH))
    real = np.arange(len(lanes)) < len(inside)
    weight = np.exp(2 * log_weight / degrees)
    mean_form, shift_form = 1 + forms[0], 1 + forms[1] / inflation
    bits = [inside[lanes] >> bit & 1 for bit in range(factors.bit_length())]
    leftover = zoo.leftover[lanes].transpose(1, 2, 0)

    loadings, residuals = zoo.loadings[chosen], zoo.residuals[chosen]
    products = (loadings[:, :, None] * loadings[:, None, :]).reshape(len(chosen), -1)
    whole = np.array([(residuals**2).sum(axis=1), zoo.alpha[chosen], zoo.alpha_shift[chosen]])
    alone = aligned_empty(len(chosen), len(lanes) // WIDTH, 3, WIDTH)
    for row, by_lane in (
        (VARIANCE, products @ leftover.reshape(factors**2, -1)),
        (MEAN, loadings @ (zoo.factor_mean @ leftover)),
        (SHIFT, loadings @ (zoo.factor_shift @ leftover)),
    ):
        alone[:, :, row] = (whole[row, :, None] + by_lane).reshape(len(chosen), -1, WIDTH)
    alone[:, :, SHIFT] /= np.sqrt(inflation[lanes]).reshape(-1, WIDTH)
    rows = np.array([mean_form[lanes], shift_form[lanes], weight[lanes] * real, *bits])
    terms = Terms(_in_blocks(rows), _in_blocks(leftover), alone, loadings, months - factors)

    # The last subset is the whole benchmark.
    screen = Screen(whole, mean_form[-1], shift_form[-1], weight[-1], inflation[-1], months)
    residuals = np.pad(residuals, ((0, WIDTH), (0, 0)))
    covariance = residuals @ residuals.T if size >= 3 else None
    return Stage(size, terms, screen, residuals, covariance)
