"""The two tests of a search's returns: of all its trials, and of its finalists on a holdout."""

from dataclasses import dataclass, replace

import numpy as np

from factorzoo.commands.audit.inputs import AuditOptions, HeldTrials, bootstrap_draws, label_of
from factorzoo.data.series.periodic import Periodic
from factorzoo.errors import listed, require
from factorzoo.methods.audit import likeness
from factorzoo.methods.audit.blends import with_blends_judged
from factorzoo.methods.audit.holdout import HoldoutTest
from factorzoo.methods.audit.trials import TrialRecords, median_skewness
from factorzoo.methods.audit.winner import gains_too_good
from factorzoo.numerics.arrays import Bools, Ints
from factorzoo.options.rules import split_names
from factorzoo.stats.alphas import MIN_MONTHS
from factorzoo.stats.bootstrap import Singles
from factorzoo.stats.stepdown import StepDown, step_down


@dataclass(frozen=True, eq=False)
class Contest:
    """The test of the earlier rows. `records`, `unit` and `test` are of the usable tries.

    Attributes:
        columns: Where each usable trial is among those given. They are the first of the tries.
        suspect, blend, passed: Of those trials.
        tried, unseen: The number of all trials, and that of the tries without usable returns.
    """

    trials: HeldTrials
    records: TrialRecords
    unit: Singles
    test: StepDown
    columns: Ints
    suspect: Bools
    blend: Bools
    passed: Bools
    tried: int
    unseen: int

    @classmethod
    def of(cls, given: Periodic, options: AuditOptions) -> "Contest":
        trials = HeldTrials.of(given, options)
        draws = bootstrap_draws(len(given.labels[trials.earlier]), len(given.names), options)
        records = _records(trials)
        columns = np.flatnonzero(records.usable[: len(given.names)])
        own, facts = slice(len(columns)), [given.about(given.names[at]) for at in columns]
        tried = max(len(given.names) + trials.not_given, options.tried or 0)
        # Each trial may stand for several ways to trade it, and each of those for two signs.
        ways = max(known.variants for known in facts)
        unseen = round(tried * ways - len(columns)) * (2 if trials.either_way.any() else 1)
        test = step_down(records.tested, options.seed, draws, unseen)
        unit = likeness.directions(records.hedged)
        p, blend = test.p.copy(), np.zeros(len(columns), bool)
        # An earlier audit may have seen what this one cannot.
        p[own] = np.maximum(p[own], [known.p_search or 0 for known in facts])
        if not options.holdout:
            p[own], blend = with_blends_judged(
                records.hedged[:, own], unit[own], test.t[own], p[own], options.significance
            )
        per_year = options.periods_per_year or given.periods_per_year
        suspect = gains_too_good(records.sharpe[own], records.periods[columns], per_year)
        suspect |= [known.suspect for known in facts]
        passed = (p[own] <= options.significance) & (test.t[own] > 0) & ~suspect
        test = replace(test, p=p)
        return cls(trials, records, unit, test, columns, suspect, blend, passed, tried, unseen)

    @property
    def names(self) -> list[str]:
        return [self.trials.given.names[at] for at in self.columns]

    def leader(self) -> int:
        """The trial with the highest t. A blend that failed gives way to a trial that passed."""
        aside = self.blend & self.passed.any()
        return int(np.lexsort((-self.test.t[: len(aside)], aside))[0])

    def outcome(self) -> str:
        return f"{self.passed.sum():,} of {self.tried:,} trials beat luck"


def _records(trials: HeldTrials) -> TrialRecords:
    records, model = TrialRecords.of(trials.tries(), trials.factors(trials.earlier)), None
    if trials.given.benchmark:
        model = f" apart from {label_of(trials.given.benchmark)}, whose factors must differ"
    require(
        records.usable[: len(trials.given.names)].any(),
        f"No trial of {label_of(trials.given)} can be tested. Each needs {MIN_MONTHS} returns that "
        + (f"vary{model}. Check --factors." if model else "vary."),
    )
    return records


@dataclass(frozen=True, eq=False)
class Final:
    """The test of the holdout. `places` are those of its finalists among the usable trials."""

    places: Ints
    test: HoldoutTest
    suspect: Bools
    passed: Bools

    @classmethod
    def of(cls, contest: Contest, options: AuditOptions) -> "Final":
        trials, places = contest.trials, _finalists(contest, options)
        given, rows = trials.given, trials.holdout
        facts = [given.about(contest.names[place]) for place in places]
        chosen = max(known.chosen_until or "" for known in facts)
        require(
            chosen < given.labels[rows.start][:7],
            f"A finalist of {label_of(given)} was chosen on the months up to {chosen}, so they are "
            "no holdout. Give a later --holdout.",
        )
        # Whoever picked these from a larger search may have seen the holdout of all its trials.
        unseen = 0 if chosen else trials.not_given
        skew = median_skewness(trials.net(trials.window))
        returns = trials.net(rows)[:, contest.columns[places]]
        test = HoldoutTest.of(returns, trials.factors(rows), skew, unseen)
        per_year = options.periods_per_year or given.periods_per_year
        suspect = contest.suspect[places] | gains_too_good(test.sharpe, test.periods, per_year)
        if not suspect.all():  # A leak wins any holdout, and must not hide the honest finalists.
            test = replace(test, p=np.where(suspect, 1.0, test.p))
        return cls(places, test, suspect, (test.p <= options.significance) & ~suspect)

    def outcome(self) -> str:
        return f"{self.passed.sum():,} of {len(self.places):,} finalists pass the holdout"


def _finalists(contest: Contest, options: AuditOptions) -> Ints:
    """The finalists' places: best first by the earlier rows, with suspect ones last."""
    named, names = list(dict.fromkeys(split_names(options.finalists or ()))), contest.names
    if not named:
        return np.array([contest.leader()])
    require(
        set(named) <= set(names),
        f"--finalists names {listed(x for x in named if x not in names)}, but the trials that can "
        f"be tested before the holdout are {listed(names)}.",
    )
    places = np.array([names.index(name) for name in named])
    return places[np.lexsort((-contest.test.t[places], contest.suspect[places]))]
