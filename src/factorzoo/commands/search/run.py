"""`Search`: the place where a mining loop gets its scores."""

import shutil
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from factorzoo.commands.audit.inputs import first_of_holdout
from factorzoo.commands.audit.result import AuditResult
from factorzoo.commands.search import inputs
from factorzoo.commands.search.finishing import audit_of
from factorzoo.commands.search.ledger import SEALED, Ledger
from factorzoo.commands.search.scoring import Scorer, failure
from factorzoo.commands.search.signals import is_several, renamed
from factorzoo.data.calendar import NOUNS
from factorzoo.data.files.results import LEDGER, remember
from factorzoo.data.files.sources import Input
from factorzoo.errors import InputError, OutputError, listed, require
from factorzoo.methods.audit.holdout import findable_sharpe
from factorzoo.methods.sorts.inference import Inference
from factorzoo.options.panels import Timing
from factorzoo.options.rules import split_names
from factorzoo.options.sorts import Sort
from factorzoo.options.table import DEFAULTS, OPTIONS
from factorzoo.report.progress import progress_bar
from factorzoo.report.wording import counted, number
from factorzoo.runs.disk import writing
from factorzoo.runs.folder import MANIFEST
from factorzoo.runs.locking import locked
from factorzoo.runs.result import Folder
from factorzoo.runs.running import checked


class Search:
    """A referee for mining: it scores signals, counts them, and keeps a holdout sealed.

    `Search.start` makes one. `Search(folder)` opens it again, in any process.

    Example:
        >>> import factorzoo, polars as pl
        >>> search = factorzoo.Search.start(
        ...     "demo/inputs/stocks.parquet", holdout="2015-01", out="ideas", timing="same-month"
        ... )
        >>> search.score(pl.col("slow")).trials
        1
        >>> search.score(pl.col("ret").shift(-1).over("id"), name="peek").suspect
        True
        >>> search.finish().best
        'slow'
    """

    def __init__(self, folder: Folder) -> None:
        self.folder = Path(folder).expanduser().absolute()
        self._ledger = Ledger(self.folder)

    @classmethod
    def start(
        cls,
        panel: Input,
        *,
        holdout: str,
        out: Folder,
        id: str | None = None,
        month: str | None = None,
        returns: str | None = None,
        timing: Timing | None = None,
        returns_file: Input | None = None,
        prices: Input | None = None,
        direction: int | None = None,
        portfolio: Sort | int = DEFAULTS["portfolio"],
        weight: str | None = None,
        weight_cap: float | None = None,
        cap_stocks: str | None = None,
        breakpoints: str | None = None,
        country: str | None = None,
        hold: int = DEFAULTS["hold"],
        rebalance: int | str = DEFAULTS["rebalance"],
        band: bool = DEFAULTS["band"],
        lag: int = DEFAULTS["lag"],
        neutral: str | Sequence[str] | None = None,
        long_only: bool = DEFAULTS["long_only"],
        unadjusted_price: str | None = None,
        min_price: float | None = None,
        min_stocks: int = DEFAULTS["min_stocks"],
        spread: str | None = None,
        trade_cost: float | None = None,
        volume: str | None = None,
        capital: float | None = None,
        impact: float = DEFAULTS["impact"],
        borrow_fee: float | str | None = None,
        size: str | None = None,
        start: str | None = None,
        end: str | None = None,
        significance: float = DEFAULTS["significance"],
        nw_lags: int | None = None,
    ) -> "Search":
        """Fix the panel, the design, the costs and the holdout.

        Every trial is then traded in this one way. The options are those of `sort`. There is no
        benchmark here: give one to `vet` when the search is finished.

        Args:
            panel: A row per stock and period. A file must stay as it is; a frame is copied.
            holdout: The first month whose returns are sealed until `finish`.
            out: The search's folder, which must not hold a search or a run.
        """
        given = {
            "panel": panel, "holdout": holdout, "out": out, "id": id, "month": month,
            "returns": returns, "timing": timing, "returns_file": returns_file, "prices": prices,
            "direction": direction, "portfolio": portfolio, "weight": weight,
            "weight_cap": weight_cap, "cap_stocks": cap_stocks, "breakpoints": breakpoints,
            "country": country, "hold": hold, "rebalance": rebalance, "band": band, "lag": lag,
            "neutral": neutral, "long_only": long_only, "unadjusted_price": unadjusted_price,
            "min_price": min_price, "min_stocks": min_stocks, "spread": spread,
            "trade_cost": trade_cost, "volume": volume, "capital": capital, "impact": impact,
            "borrow_fee": borrow_fee, "size": size, "start": start, "end": end,
            "significance": significance, "nw_lags": nw_lags,
        }  # fmt: skip
        options = checked(given, OPTIONS) | {"holdout": first_of_holdout(holdout)}
        folder = Path(options.pop("out")).expanduser().absolute()
        with locked(folder), writing(folder):
            if any((folder / name).exists() for name in (LEDGER, SEALED, MANIFEST)):
                raise OutputError(
                    f"{out} holds a search or a run already. Go on with it, or choose another "
                    "folder."
                )
            (folder / SEALED).mkdir()
            try:
                inputs.create_search(folder, options)
            except BaseException:
                shutil.rmtree(folder / SEALED, ignore_errors=True)
                raise
        return cls(folder)

    def score(self, signals: Any, name: str | None = None) -> Any:
        """Score signals on the periods before the holdout.

        Each is kept as a trial, even if it fails. A repeat counts once. Values must go on to the
        end of the panel: what they earn in the holdout is sealed, and they are not kept.

        Args:
            signals: One signal, or a list or dict of them. A signal is any of these. Values: a
                long or wide table or file, a pandas Series indexed by date and stock, or an array
                in the order of the panel's rows. The name of a column. A Polars expression, or a
                function of the panel, which gets a Polars frame in order of date. Code is also
                run on the panel cut at earlier dates, and is suspect if a value changes.
            name: The trial's name. The default is the signal's own, or a number.

        Returns:
            A `Score`. For a list, a dict or a table of several signals, a list of them, in which
            a signal that could not be scored is marked `failed`.

        Raises:
            InputError: If a single signal cannot be scored, or the panel has changed.
        """
        with self._ledger.transaction(write=False) as db:
            self._ledger.require_open(db)
        self._files.unchanged()
        scorer, several, scores = self._scorer, is_several(signals), []
        try:
            found = list(scorer.reader.signals(signals))
        except InputError as error:
            found = [("", error)]
        for own_name, signal in renamed(found, name):
            try:
                trial = scorer.trial(own_name, signal)
            except InputError as error:
                trial = failure(own_name, signal, error)
                if not several and len(found) == 1:
                    raise InputError(str(self._ledger.add(trial))) from error
            scores.append(self._ledger.add(trial))
        return scores if several or len(scores) > 1 else scores[0]

    def finish(
        self,
        finalists: str | Sequence[str] | None = None,
        *,
        export: str | Sequence[str] = "",
        progress: bool = DEFAULTS["progress"],
    ) -> AuditResult:
        """Open the holdout, once, and close the search.

        The result is an audit with a holdout. It is saved in the search's folder, which `vet` and
        `combine` then take. A second call gives the same result.

        Args:
            finalists: The trials to test. The default is the best one that is not suspect.
            export: Any of `"latex"`, `"xlsx"`, `"pdf"` and `"png"`, for tables and figures too.
            progress: Show a progress bar in a terminal or notebook.
        """
        ledger, is_saved = self._ledger, (self.folder / MANIFEST).exists()
        if export or not is_saved:
            AuditResult.check_output(self.folder, export)
        with ledger.transaction() as db, progress_bar(progress) as report:
            kept, named = ledger.kept_names(db), split_names(finalists or ())
            require(kept, f"The search in {self.folder} has no trial with a score. Score one.")
            require(
                set(named) <= set(kept),
                f"--finalists names {listed(name for name in named if name not in kept)}, but the "
                f"trials with a score are {listed(kept)}.",
            )
            chosen, earlier = sorted({kept[name] for name in named}), ledger.finalists(db)
            require(
                earlier is None or chosen in ([], earlier),
                f"The search in {self.folder} has opened its holdout for "
                f"{listed(earlier or ()) or 'its best trial'}, and opens it only once. Leave out "
                "--finalists.",
            )
            result = audit_of(ledger, db, earlier or chosen, report)
            ledger.close(db, earlier or chosen)
        remember(result)
        if export or not is_saved:
            result.save(self.folder, export=export)
        return result

    @property
    def trials(self) -> pl.DataFrame:
        """Every trial so far, in order, with the attributes of its `Score` and its `source`."""
        with self._ledger.transaction(write=False) as db:
            return self._ledger.table(db)

    @property
    def findable_sharpe(self) -> float:
        """The true yearly Sharpe ratio, net of costs, that the holdout finds four times in five."""
        settings = self._ledger.settings
        years = len(settings["holdout_dates"]) / settings["periods_per_year"]
        return findable_sharpe(years, settings["options"]["significance"])

    def summary(self) -> str:
        """What the search scores, what its holdout can find, and how far it has come."""
        settings = self._ledger.settings
        noun, holdout = NOUNS[settings["frequency"]], settings["options"]["holdout"]
        with self._ledger.transaction(write=False) as db:
            state = (
                "sealed" if self._ledger.finalists(db) is None else "open: the search is finished"
            )
        text = (
            f"Signals are scored on the {counted(len(settings['dates']), noun)} before {holdout}, "
            f"after {settings['cost_words']}. The holdout of "
            f"{counted(len(settings['holdout_dates']), noun)} is {state}. It finds a true net "
            f"Sharpe ratio of {number(self.findable_sharpe)} four times in five, and may miss a "
            f"lower one. The ledger has {counted(self.trials.height, 'trial')}."
        )
        return "\n\n".join([text, *settings["caveats"]])

    __repr__ = summary

    def __fspath__(self) -> str:
        """So that `vet` and `combine` take a finished search as they take its folder."""
        return str(self.folder)

    def __reduce__(self) -> tuple[type["Search"], tuple[Path]]:
        """A worker process is sent the folder, not the panel."""
        return Search, (self.folder,)

    @cached_property
    def _files(self) -> inputs.PanelFiles:
        return inputs.PanelFiles(self.folder, self._ledger.sealed_facts()["files"])

    @cached_property
    def _scorer(self) -> Scorer:
        settings = self._ledger.settings
        options = settings["options"] | self._files.unchanged()
        early = inputs.early_market(options)
        if self._ledger.sealed_facts()["refused"]:
            options = inputs.believed(options)
        late = inputs.late_market(options, early.design)
        inference = Inference(
            options["nw_lags"], options["significance"], settings["periods_per_year"]
        )
        sealed_periods = len(settings["holdout_dates"])
        return Scorer(early, late, sealed_periods, inference, options["direction"] or 0)
