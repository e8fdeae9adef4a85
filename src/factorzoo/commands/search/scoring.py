"""Trade one signal on both sides of the seal. Its score comes from the earlier side alone."""

import hashlib
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from factorzoo.commands.search.ledger import Trial
from factorzoo.commands.search.look_ahead import CodeRunner
from factorzoo.commands.search.score import Score
from factorzoo.commands.search.signals import SignalReader, Values
from factorzoo.errors import InputError, require
from factorzoo.methods.sorts.inference import Inference, is_leaking, means_of
from factorzoo.methods.sorts.market import Market
from factorzoo.methods.sorts.opening import require_sorted, require_spreads
from factorzoo.methods.sorts.overview import sort_on_its_side
from factorzoo.methods.sorts.sorting import information, sort_values
from factorzoo.methods.sorts.strategy import Record, share_traded_without
from factorzoo.methods.verdicts.plausibility import too_good
from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.stats.alphas import MIN_MONTHS

_FIGURES = ("gross", "t", "net", "net_t", "turnover", "periods")
_REVERSED = ("reversed_net", "reversed_net_t")
# Values cover the holdout if their stretch of dates lacks no more than this share of it.
_MOST_UNCOVERED = 0.1
_TOO_GOOD = (
    "Its record is beyond any real signal's, or it is an adjusted price. Most likely it knows the "
    "return that it should predict."
)


class Scorer:
    """`early` knows nothing after the seal. The last `sealed_periods` of `late` are the holdout.

    `direction` is the sign that the user claims for every signal, or 0 if the data choose.
    """

    def __init__(
        self, early: Market, late: Market, sealed_periods: int, inference: Inference, direction: int
    ) -> None:
        self._early, self._late, self._inference = early, late, inference
        self._direction = direction
        self._holdout = slice(late.formation.realised - sealed_periods, late.formation.realised)
        self.reader = SignalReader(late.formation.panel)
        self._placed: dict[Market, tuple[Ints, Ints]] = {}

    @cached_property
    def _code(self) -> CodeRunner:
        rows = self._early.unfiltered
        last_row = rows.rows[rows.bounds[rows.realised] - 1]
        return CodeRunner(self._late.formation.panel, self.reader, last_row)

    def trial(self, name: str, signal: Any) -> Trial:
        """A signal that cannot be scored raises an `InputError`."""
        if isinstance(signal, InputError):
            raise signal
        is_code = not isinstance(signal, Values)
        values = self._code.before_holdout(signal) if is_code else signal
        early, label = self._early, name or "the signal"
        found = sort_on_its_side(early, self._on(early, values), self._inference, self._direction)
        stocks = found.portfolios.ranking.counts.sum(axis=1)[: early.formation.realised]
        require(
            stocks.max() >= early.design.min_stocks,
            f"No {early.noun} before the holdout has {early.design.min_stocks} stocks with a "
            f"value; the most is {stocks.max()}. Check its stocks and dates.",
        )
        require_sorted(early, (label,), found.record.gross, int(stocks.max()))
        if early.costs.spread:
            share = share_traded_without(early, found.strategy, early.costs.spread)
            require_spreads(early, label, share)
        ic = information(early, found.ranking, found.portfolios)
        leak = self._code.leak(signal, values, self._luckiest_row(ic)) if is_code else None
        score = self._score(name, found.record, ic, leak)
        score = replace(score, stocks=float(stocks[stocks > 0].mean()))
        if found.design.long_only and found.design.low_wins and not score.suspect:
            score = replace(score, message="It buys the stocks with the lowest values.")

        later = self._later_values(signal, stocks)
        sealed = sort_values(self._late, later, found.design).record
        earlier = _rows(found.record)
        # A repeat sorts the stocks in the same way. Code that leaks is no repeat of honest code.
        outcome = np.nan_to_num([*earlier[0], *ic[:, 0], score.suspect])
        fingerprint = _fingerprint(outcome.round(12).tobytes())
        return Trial(
            score, source_of(signal), fingerprint, earlier, _rows(sealed)[:, self._holdout]
        )

    def _luckiest_row(self, ic: Floats) -> int:
        """A row of the date whose signal had the largest IC, of either sign."""
        rows = self._early.unfiltered
        period = int(np.nan_to_num(np.abs(ic[:, 0])).argmax()) - self._early.design.lag
        return int(rows.rows[rows.bounds[max(period, 0)]])

    def _later_values(self, signal: Any, earlier_stocks: Ints) -> Floats:
        """The values for the holdout. Whether they are refused does not depend on its returns."""
        is_code = not isinstance(signal, Values)
        values = self._code.whole(signal) if is_code else signal
        later = (
            self._on(self._late, values)
            if values
            else np.full(len(self._late.unfiltered.rows), np.nan)
        )
        lack = self._lack_of_cover(later, earlier_stocks)
        if lack and is_code:  # If those returns are the cause, only `finish` may tell.
            rehearsed = self._on(self._late, self._code.rehearsal(signal))
            lack = self._lack_of_cover(rehearsed, earlier_stocks)
        if lack:
            raise InputError(lack)
        return later

    def _on(self, market: Market, values: Values) -> Floats:
        """`values.on` this market's rows, but quicker while the signals' keys stay the same."""
        known = self._placed.get(market)
        if known is None or known[0] is not values.places:
            places = values.places.take(market.unfiltered.rows)
            known = self._placed[market] = values.places, places
        found = values.numbers.take(known[1])
        found[known[1] < 0] = np.nan
        return found

    def _score(self, name: str, record: Record, ic: Floats, leak: str | None) -> Score:
        means = self._inference.summary([replace(record, ordinary=None)])
        require(
            means["periods"][0] >= MIN_MONTHS,
            f"It has returns in {means['periods'][0]} periods before the holdout, and needs "
            f"{MIN_MONTHS}.",
        )
        year = self._inference.periods_per_year
        if is_leaking(ic, [name])[0] or too_good(means["sharpe"], means["periods"], year)[0]:
            leak = leak or _TOO_GOOD
        shown = _FIGURES if self._early.design.long_only else _FIGURES + _REVERSED
        figures = {figure: means[figure].item() for figure in shown}
        return Score(name, ic=means_of(ic).item(), suspect=bool(leak), message=leak, **figures)

    def _lack_of_cover(self, values: Floats, earlier_stocks: Ints) -> str | None:
        """A signal that is given on some dates only may skip as many periods as it did before."""
        rows, fewest = self._late.unfiltered, self._late.design.min_stocks
        known = np.isfinite(values)
        counts = np.array([np.count_nonzero(known[a:b]) for a, b in pairwise(rows.bounds)])
        given = np.flatnonzero(counts[self._holdout] >= fewest)
        periods = self._holdout.stop - self._holdout.start
        gaps = np.diff([-1, *given, periods])
        usual = np.diff(np.flatnonzero(earlier_stocks >= fewest)).max(initial=1)
        if len(given) and gaps[gaps > usual].sum() <= _MOST_UNCOVERED * periods + usual:
            return None
        return (
            f"It has values for {fewest} stocks in only {len(given):,} of the holdout's "
            f"{periods:,} periods. Give values up to the panel's last date: their returns stay "
            "sealed until the search is finished."
        )


def failure(name: str, signal: Any, error: InputError) -> Trial:
    score, source = Score(name, failed=True, message=error.with_flags), source_of(signal)
    return Trial(score, source, _fingerprint(f"{name} {source} {error}".encode()))


def source_of(signal: Any) -> str:
    if isinstance(signal, pl.Expr):
        return str(signal)
    return f"function {getattr(signal, '__name__', '')}".strip() if callable(signal) else "values"


def _rows(record: Record) -> Floats:
    return np.array([record.gross, record.cost, (record.ordinary or record).gross])


def _fingerprint(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
