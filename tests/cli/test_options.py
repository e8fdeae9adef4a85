"""An option is checked, worded and recorded in one way, whichever analysis takes it."""

import inspect

import numpy as np
import pytest

import factorzoo
from factorzoo.options.table import OPTIONS
from factorzoo.registry import COMMANDS, function_name, result_class
from factorzoo.simulation.zoo import simulate_zoo

ANALYSES = [getattr(factorzoo, function_name(c)) for c in COMMANDS if result_class(c)]
BAD = {"nw_lags": 2.5, "train_share": 2, "q": "0.2", "seed": -1, "start": "soon", "cost": np.nan}


def taking(option):
    return [f for f in ANALYSES if option in inspect.signature(f).parameters]


@pytest.mark.parametrize("option", BAD)
def test_a_bad_value_gets_one_message_before_any_file_is_read(option):
    messages = set()
    for function in taking(option):
        parameters = inspect.signature(function).parameters.values()
        absent = {p.name: "absent.csv" for p in parameters if p.default is p.empty}
        with pytest.raises(factorzoo.InputError) as caught:
            function(**absent, **{option: BAD[option]})
        messages.add(str(caught.value))
    (message,) = messages
    assert f"`{option}`" in message and "--" not in message


def test_a_year_is_recorded_as_its_month_everywhere():
    world = simulate_zoo(anomalies=12, factors=2)
    window = {"start": "1995", "end": 2020}
    results = [
        factorzoo.vet(world.candidate, **window),
        factorzoo.rank(world.zoo, world.benchmark, **window),
        factorzoo.scan(world.zoo, world.benchmark, max_size=np.int64(1), **window),
        factorzoo.base_rate(world.zoo, **window),
    ]
    assert {(r.settings["start"], r.settings["end"]) for r in results} == {("1995-01", "2020-12")}


def test_python_callers_read_keywords_and_the_command_prints_flags():
    error = factorzoo.InputError("Use --start 1985-01 --min-history 0 or --as-of, not a--b.")
    assert str(error) == 'Use `start="1985-01"` `min_history=0` or `as_of`, not a--b.'
    assert error.with_flags.startswith("Use --start 1985-01")


def test_every_option_of_the_table_is_used():
    of_fetch, of_search = {"names", "refresh"}, {"folder", "signals", "json"}
    assert {name for name in OPTIONS if not taking(name)} == of_fetch | of_search


def test_every_result_class_is_exported():
    classes = filter(None, map(result_class, COMMANDS))
    assert all(getattr(factorzoo, kind.__name__) is kind for kind in classes)
