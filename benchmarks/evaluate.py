"""Tables 2 to 4 and Figure 6 at the paper's counts, against the same work in batched NumPy.

    python benchmarks/evaluate.py

The rival gets our algebra: moments once, the benchmark partialled out once, and GRS without an
N × N solve per set. It then calls `np.linalg` on stacks of sub-matrices. Both sides run on one
thread, on simulated returns, and must agree before a time counts.
"""

import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from harness import FF6_OPTIONS, JKP, best_of, command_cost, print_table

import factorzoo
from factorzoo.data.series.returns import Returns
from factorzoo.methods.evaluation.posterior import EstimationMoments, Posterior
from factorzoo.methods.evaluation.prediction import predict
from factorzoo.methods.evaluation.pricing import price, price_later
from factorzoo.methods.evaluation.sets import choose_sets
from factorzoo.methods.evaluation.systems import System, covariance
from factorzoo.methods.evaluation.tangency import annual_sharpe, recursive_sharpe, tangency_sharpe
from factorzoo.methods.scan.evidence import Sample, common_term, short_form
from factorzoo.numerics.workers import open_workers

MONTHS, FACTORS, REMAINING, SPANNED, ASSETS = 480, 6, 27, 126, 120
SIZE, DRAWS, RECURSIVE_MONTHS = 5, 50_000, 120
BLOCKS = tuple(range(12, 109, 12))
PRIOR = Sample.split(MONTHS, 0.25)


def in_batches(measure, members):
    step = max(100, 100_000 // (members.shape[1] + 1) ** 2)
    parts = [measure(members[at : at + step]) for at in range(0, len(members), step)]
    return np.concatenate(parts, axis=-1)


def cells(system, members):
    """Where each set's sub-matrix lies in the flattened matrix."""
    return members[:, :, None].astype(np.intp) * len(system.matrix) + members[:, None, :]


def solved(system, members, where):
    """The first right-hand side on each set, and the solution for it."""
    side = system.sides[:, 0].take(members)
    return side, np.linalg.solve(system.matrix.take(where), side[:, :, None])[:, :, 0]


def dot(left, right):
    return np.einsum("si,si->s", left, right)


def scattered(weights, members, columns):
    """Each set's weights in a row of zeros, so that one BLAS call applies them all."""
    rows = np.zeros((len(members), columns))
    np.put_along_axis(rows, members, weights, axis=1)
    return rows


def numpy_predict(benchmark, anomalies, members, prior, blocks, _):
    returns = np.column_stack([benchmark, anomalies])
    given, size = benchmark.shape[1], members.shape[1]
    width = given + size
    windows = [EstimationMoments.of(returns[: len(returns) - held], prior) for held in (0, *blocks)]
    systems = [System.of(w.covariance, np.column_stack([w.mean, w.shift]), given) for w in windows]

    def measure(batch):
        where, evidence, odds = cells(systems[0], batch), [], []
        for seen, system in zip(windows, systems, strict=True):
            root, sides = np.linalg.cholesky(system.matrix.take(where)), system.sides[batch]
            for row in range(size):  # Faster than a second factorisation by np.linalg.solve.
                sides[:, row] -= np.einsum("si,sir->sr", root[:, row, :row], sides[:, :row])
                sides[:, row] /= root[:, row, row, None]
            base, months = np.diagonal(system.base), seen.months
            forms = np.einsum("sir,sir->rs", sides, sides) + base[:, None]
            logs = 2 * np.log(np.einsum("sii->si", root).prod(axis=1)) + np.log1p(forms[0])
            logs += system.log_variance[batch].sum(axis=1) + system.base_log_determinant
            own = short_form(*forms, width, 0, months, seen.inflation(prior))
            evidence.append(own + common_term(logs + width * np.log(months), width, months))
            odds.append(own - short_form(*base, given, size, months, seen.inflation(prior, size)))
        likelihood = evidence[0] - np.array(evidence[1:])
        best = likelihood.max(axis=0)
        return [
            odds[0] - np.mean(odds[1:], axis=0),
            np.mean(likelihood.T / blocks, axis=1),
            best + np.log(np.exp(likelihood - best).mean(axis=0)),
        ]

    return in_batches(measure, members)


def numpy_tangency(benchmark, anomalies, members, _):
    returns, given = np.column_stack([benchmark, anomalies]), benchmark.shape[1]
    first, second = np.split(returns, 2)
    whole = System.of(covariance(returns), returns.mean(axis=0)[:, None], given)
    early = System.of(covariance(first), np.column_stack([first.mean(axis=0), second.T]), given)
    later = np.column_stack([early.base[0, 1:], early.sides[:, 1:].T])
    means, moments = later.mean(axis=0), covariance(later)
    own = moments[1:, 1:].copy()

    def measure(batch):
        where = cells(whole, batch)
        squared = whole.base[0, 0] + dot(*solved(whole, batch, where))
        weights = solved(early, batch, where)[1]
        inner = 2 * moments[0, 1:][batch] + np.einsum("sij,sj->si", own.take(where), weights)
        mean = means[0] + dot(weights, means[1:][batch])
        return [
            annual_sharpe(np.sqrt(squared), 1.0, len(returns)),
            annual_sharpe(mean, moments[0, 0] + dot(weights, inner), len(second)),
        ]

    return in_batches(measure, members)


def numpy_price(assets, benchmark, anomalies, members, _):
    (months, count), given = assets.shape, benchmark.shape[1]
    returns = np.column_stack([assets, benchmark, anomalies])
    means, moments = returns.mean(axis=0), covariance(returns)
    sides = np.column_stack([means[count:], moments[count:, :count]])
    factors = System.of(moments[count:, count:], sides, given)
    with_assets = System.of(moments, means[:, None], count + given)
    exposures = factors.sides[:, 1:]
    explained, mean_square = exposures @ exposures.T, np.mean(assets**2)
    left = np.trace(moments[:count, :count]) - np.trace(factors.base[1:, 1:])
    start = means[:count] - factors.base[0, 1:]
    spare = months - count - given - members.shape[1]

    def measure(batch):
        where, side = cells(factors, batch), factors.sides[:, 0].take(batch)
        inverse = np.linalg.inv(factors.matrix.take(where))
        weights = np.einsum("sij,sj->si", inverse, side)
        alphas = start - scattered(weights, batch, len(exposures)) @ exposures
        variance = (left - np.einsum("sij,sij->s", inverse, explained.take(where))) / count
        alone = factors.base[0, 0] + dot(weights, side)
        together = with_assets.base[0, 0] + dot(*solved(with_assets, batch, where))
        return [
            np.sqrt(dot(alphas, alphas) / count),
            np.sqrt(variance),
            np.abs(alphas).mean(axis=1),
            1 - variance / mean_square,
            spare / count * (together - alone) / (1 + alone),
        ]

    return in_batches(measure, members)


def numpy_price_later(assets, benchmark, anomalies, members, split, _):
    returns, count = np.column_stack([benchmark, anomalies]), assets.shape[1]
    moments, later = covariance(np.column_stack([assets, returns])[:split]), returns[split:]
    sides = np.column_stack([later.mean(axis=0), moments[count:, :count], later.T])
    factors = System.of(moments[count:, count:], sides, benchmark.shape[1])
    exposures, residuals = np.split(factors.sides[:, 1:], [count], axis=1)
    errors = assets[split:] - factors.base[1 + count :, 1 : 1 + count]
    cross = 2 * exposures @ (residuals @ errors).T / len(later)
    explained, own = exposures @ exposures.T, residuals @ residuals.T / len(later)
    start, left, mean_square = errors.mean(axis=0), np.mean(errors**2), np.mean(assets[split:] ** 2)

    def measure(batch):
        where = cells(factors, batch)
        inverse = np.linalg.inv(factors.matrix.take(where))
        weights = np.einsum("sij,sj->si", inverse, factors.sides[:, 0].take(batch))
        alphas = start - scattered(weights, batch, len(exposures)) @ exposures
        inner = own.take(where) @ inverse @ explained.take(where) - cross.take(where)
        square = left + np.einsum("sij,sij->s", inverse, inner) / count
        return [
            np.sqrt(dot(alphas, alphas) / count),
            np.sqrt(square),
            np.abs(alphas).mean(axis=1),
            1 - square / mean_square,
            np.full(len(batch), np.nan),
        ]

    return in_batches(measure, members)


def numpy_recursive(benchmark, anomalies, collections, prior, months, _):
    returns = np.column_stack([benchmark, anomalies])
    systems = []
    for month in range(len(returns) - months, len(returns)):
        posterior = Posterior.of(returns[:month], prior)
        sides = np.column_stack([posterior.mean, returns[month], np.ones(returns.shape[1])])
        systems.append(System.of(posterior.scale, sides, benchmark.shape[1]))

    def measure(batch):
        where, earned = cells(systems[0], batch), np.empty((months, len(batch)))
        for month, system in enumerate(systems):
            weights = solved(system, batch, where)[1]
            payoff, invested = (
                system.base[0, side] + dot(weights, system.sides[:, side].take(batch))
                for side in (1, 2)
            )
            earned[month] = payoff / np.abs(invested)
        return annual_sharpe(earned.mean(axis=0), earned.var(axis=0), months)

    return [in_batches(measure, members) for members in collections]


def simulated():
    """The benchmark, the remaining and the spanned anomalies, and the test assets."""
    random = np.random.default_rng(0)
    widths = [FACTORS, REMAINING, SPANNED, ASSETS]
    returns = random.normal(0.003, 0.02, (MONTHS, sum(widths)))
    returns += random.normal(0, 0.01, (MONTHS, 4)) @ random.normal(size=(4, sum(widths)))
    return np.split(returns, np.cumsum(widths)[:-1], axis=1)


def exhibits():
    """Each exhibit's name, our function, the rival, and the arguments of all its calls."""
    benchmark, remaining, spanned, assets = simulated()

    def sets(pool, size):
        return choose_sets(pool.shape[1], size, DRAWS if pool is spanned else 10**6, 0).members

    fives = [(pool, sets(pool, SIZE)) for pool in (remaining, spanned)]
    panels = [(factors, *five) for factors in (benchmark[:, :0], benchmark) for five in fives]
    widest = [(benchmark, pool, sets(pool, REMAINING)) for pool in (remaining, spanned)]
    windows = [
        (assets[first:], benchmark[first:], pool[first:], members)
        for first in (0, MONTHS // 2)
        for pool, members in fives
    ]
    carried = [(assets, benchmark, *five, MONTHS // 2) for five in fives]
    added = [sets(remaining, size) for size in range(SIZE + 1)]
    recursion = benchmark, remaining, added, PRIOR, RECURSIVE_MONTHS
    return [
        ("Table 2", predict, numpy_predict, [(*panel, PRIOR, BLOCKS) for panel in panels]),
        ("Table 3", tangency_sharpe, numpy_tangency, panels + widest),
        ("Table 4", price, numpy_price, windows),
        ("Table 4, earlier betas", price_later, numpy_price_later, carried),
        ("Figure 6", recursive_sharpe, numpy_recursive, [recursion]),
    ]


def run(function, calls, threads=1):
    with open_workers(threads) as workers:
        return [part for arguments in calls for part in function(*arguments, workers)]


def whole_runs(folder):
    """The cost of each command with its report, and of `evaluate` as a function."""
    benchmark, remaining, spanned, assets = (
        Returns(tuple(f"{kind}{at}" for at in range(part.shape[1])), 12 * 1985, part).to_frame()
        for kind, part in zip("fxwp", simulated(), strict=True)
    )
    scan = factorzoo.scan(remaining.join(spanned, "month"), benchmark, max_size=1)
    # The statuses are set here, so that the counts of sets are the paper's.
    status = pl.col("name").str.head(1).replace({"x": "remaining", "w": "removed"})
    scan = replace(scan, anomalies=scan.anomalies.with_columns(status=status))
    scan.save(folder / "scan")
    assets.write_csv(folder / "assets.csv")
    seconds = best_of(partial(factorzoo.evaluate, scan, test_assets=assets, progress=False))
    yield "evaluate, the function, warm", seconds, "–"
    options = "--test-assets", folder / "assets.csv", "--out", folder / "evaluation"
    yield "evaluate", *command_cost("evaluate", folder / "scan", *options)
    if JKP.exists():
        walk = "walk-forward", JKP, *FF6_OPTIONS, "--start", "1985-01", "--out", folder / "walk"
        walk += "--catalog", JKP.with_name("factor_details.xlsx")
        yield "walk-forward on JKP", *command_cost(*walk)
        yield "walk-forward on JKP, with --stability", *command_cost(*walk, "--stability")


def main():
    rows = []
    for name, ours, rival, calls in exhibits():
        outcomes = (np.concatenate(run(function, calls)) for function in (ours, rival))
        np.testing.assert_allclose(*outcomes, rtol=1e-6, atol=1e-8)
        seconds = best_of(partial(run, ours, calls))
        rival_seconds = best_of(partial(run, rival, calls), repeats=2)
        threaded = best_of(partial(run, ours, calls, threads=None))
        rows.append((name, rival_seconds, seconds, rival_seconds / seconds, threaded))
    header = "Exhibit", "Batched NumPy, s", "Ours, s", "Times faster", "Ours on all cores, s"
    print_table("Evaluation: 80,730 and 50,000 sets, 120 test assets, one thread", header, rows)
    with tempfile.TemporaryDirectory() as folder:
        rows = list(whole_runs(Path(folder)))
    print_table("Whole runs, on all cores", ("Run", "Seconds", "Peak GB"), rows)


if __name__ == "__main__":
    main()
