"""Monte Carlo experiments on the estimators of the prior variance.

A run is one cross-section, Rₙ = β·Xₙ + εₙ, of N + 1 stocks with a standardised normal
characteristic and noise of variance N·se². The estimators need only a few sums from a run, and
their joint distribution is known. So we draw the sums directly, and never a single stock.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from factorzoo.methods.baserate.variance import constrained_variance, moment_variance
from factorzoo.numerics.arrays import Floats
from factorzoo.stats import special
from factorzoo.stats.performance import performance

SIGNIFICANCE = 0.05

# Each has mean 0 and variance 1. Student's t with 3 degrees of freedom has variance 3.
PRIORS: dict[str, Callable[[np.random.Generator, int], Floats]] = {
    "normal": lambda rng, runs: rng.standard_normal(runs),
    "laplace": lambda rng, runs: rng.laplace(scale=np.sqrt(0.5), size=runs),
    "student_t": lambda rng, runs: rng.standard_t(3, size=runs) / np.sqrt(3),
}


@dataclass(frozen=True)
class Runs:
    """What the estimators see of each run. The fold sums, of centred data, are runs × folds."""

    truth: Floats
    slope: Floats
    se: Floats
    fold_xr: Floats
    fold_xx: Floats

    def mean_estimates(self) -> dict[str, float]:
        """The mean of each estimator of σ² over the runs, with that mean's standard error."""
        found = {}
        for name, estimator in (("moment", moment_variance), ("constrained", constrained_variance)):
            values = estimator(self.slope, self.se)
            found[name] = float(values.mean())
            found[f"{name}_se"] = float(values.std(ddof=1) / np.sqrt(len(values)))
        return found


@dataclass(frozen=True)
class CrossSection:
    """The size of the cross-section and the true standard error of its slope."""

    stocks: int
    se: float

    def draw(self, rng: np.random.Generator, truth: Floats, folds: int = 1) -> Runs:
        """One run for each true slope."""
        n = self.stocks - 1
        noise = self.se * np.sqrt(n)
        shape = (len(truth), folds)
        sizes = (self.stocks + np.arange(folds)) // folds

        def between_folds() -> Floats:
            means = rng.standard_normal(shape) / np.sqrt(sizes)
            spread: Floats = (means - (means @ sizes)[:, None] / self.stocks) * np.sqrt(sizes)
            return spread

        # Within a fold, the noise splits into its part along x and an independent remainder.
        within_xx = rng.chisquare(sizes - 1, shape)
        along_x = rng.standard_normal(shape)
        remainder = rng.chisquare(self.stocks - 2 * folds, len(truth))
        between_x, between_e = between_folds(), between_folds()

        fold_xx = within_xx + between_x**2
        unit = n / fold_xx.sum(axis=1, keepdims=True)
        fold_xx *= unit
        fold_xe = noise * np.sqrt(unit) * (np.sqrt(within_xx) * along_x + between_x * between_e)
        noise_squares = noise**2 * ((along_x**2 + between_e**2).sum(axis=1) + remainder)
        error = fold_xe.sum(axis=1) / n
        return Runs(
            truth=truth,
            slope=truth + error,
            se=np.sqrt((noise_squares - n * error**2) / ((n - 1) * n)),
            fold_xr=truth[:, None] * fold_xx + fold_xe,
            fold_xx=fold_xx,
        )

    def draw_published(
        self, rng: np.random.Generator, variance: float, runs: int
    ) -> tuple[Floats, Floats, float]:
        """True and estimated slopes of significant runs, and the share of all runs that were."""
        critical = special.stdtrit(self.stocks - 2, 1 - SIGNIFICANCE / 2)
        truths, slopes = [], []
        kept = tried = 0
        while kept < runs:
            batch = self.draw(rng, np.sqrt(variance) * rng.standard_normal(runs))
            significant = np.abs(batch.slope) > critical * batch.se
            truths.append(batch.truth[significant])
            slopes.append(batch.slope[significant])
            kept += int(significant.sum())
            tried += runs
        return np.concatenate(truths)[:runs], np.concatenate(slopes)[:runs], kept / tried


def slope_densities(truth: Floats, estimated: Floats, bins: int) -> dict[str, Floats]:
    """Histograms of both kinds of slope, and a normal with the true ones' mean and variance."""
    reach = np.abs([truth, estimated]).max()
    edges = np.linspace(-reach, reach, bins + 1)
    centres = (edges[1:] + edges[:-1]) / 2
    bell = np.exp(-((centres - truth.mean()) ** 2) / (2 * truth.var()))
    return {
        "slope": centres,
        "estimated": np.histogram(estimated, edges, density=True)[0],
        "true": np.histogram(truth, edges, density=True)[0],
        "normal": bell / np.sqrt(2 * np.pi * truth.var()),
    }


def slope_moments(slopes: Floats, estimated: Floats) -> dict[str, float]:
    """The mean of the slopes in the direction that was `estimated`, their variance and tails."""
    moments = performance(slopes)
    return {
        "signed_mean": float(np.mean(np.sign(estimated) * slopes)),
        "variance": moments.sd**2,
        "excess_kurtosis": moments.kurtosis - 3,
    }


# The three objectives leave out the least-squares error RSS / N, which no candidate changes.


def ridge_fit(runs: Runs, candidates: Floats) -> Floats:
    """The mean penalised ridge error at each candidate v²: (1 − S)²β̂² + 2·S·se²."""
    slope2, se2 = runs.slope**2, runs.se**2

    def fit(candidate: float) -> float:
        shrinkage = candidate / (candidate + se2)
        return float(np.mean((1 - shrinkage) ** 2 * slope2 + 2 * shrinkage * se2))

    return np.array([fit(candidate) for candidate in candidates])


def cross_validated_fit(runs: Runs, candidates: Floats) -> Floats:
    """The mean squared error on held-out folds of the ridge slope, at each candidate v²."""
    n = runs.fold_xx.sum(axis=1, keepdims=True)
    trained = (runs.slope[:, None] * n - runs.fold_xr) / (n - runs.fold_xx)
    gain = (trained * runs.fold_xr / n).sum(axis=1)
    cost = (trained**2 * runs.fold_xx / n).sum(axis=1)
    slope2, se2 = runs.slope**2, runs.se**2

    def fit(candidate: float) -> float:
        shrinkage = candidate / (candidate + se2)
        return float(np.mean(slope2 - 2 * shrinkage * gain + shrinkage**2 * cost))

    return np.array([fit(candidate) for candidate in candidates])


def lasso_fit(runs: Runs, candidates: Floats, share_of_penalty: float) -> Floats:
    """The mean penalised LASSO error at each candidate v², with λ = √8·se² / v.

    Slopes are soft-thresholded at `share_of_penalty` × λ. The paper prints 1; the LASSO problem
    that it states is solved by ½.
    """
    size, se2 = np.abs(runs.slope), runs.se**2

    def fit(candidate: float) -> float:
        cut = share_of_penalty * np.sqrt(8 / candidate) * se2
        return float(np.mean(np.minimum(size, cut) ** 2 + 2 * (size > cut) * se2))

    return np.array([fit(candidate) for candidate in candidates])
