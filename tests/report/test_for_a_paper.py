"""`to_latex` takes a name, a label, a caption and digits, and a paper gives no advice."""

import pytest

import factorzoo
from factorzoo.report.advice import without_advice
from factorzoo.report.page import Page
from factorzoo.simulation.stocks import simulate_stocks
from tests.helpers import refused
from tests.report.typesetting import faults_of_tables


@pytest.fixture(scope="module")
def result():
    panel = simulate_stocks(stocks=200, months=40).drop("fast", "noise")
    return factorzoo.sort(panel, timing="same-month", size="size", designs=False, progress=False)


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Costs leave out impact (--volume) and fees (--fee).", "Costs leave out impact and fees."),
        (
            "It would have netted 0.2% (t = 2.1): --hold 3 does.",
            "It would have netted 0.2% (t = 2.1).",
        ),
        ("Two are suspect. Leave them out with ZOO::drop=a.", "Two are suspect."),
        ("They may be total. Say which they are: add ::returns=total.", "They may be total."),
        ("It varies. To see how, run factorzoo robustness. For JKP, that is slow.", "It varies."),
        ("No cost is known. Add it to the catalog.", "No cost is known."),
        ("The first 20 series; models.csv has all.", "The first 20 series."),
        (
            "my_models.csv: a well-known gap -- in 2001.",
            "my_models.csv: a well-known gap -- in 2001.",
        ),
    ],
)
def test_advice_goes_and_facts_stay(text, kept):
    page = without_advice(Page("", text, caveats=[text, "Raise --max-size."]), ["models.csv"])
    assert (page.finding, page.caveats) == (kept, [kept])


def test_two_sorts_fit_one_manuscript(result, tmp_path):
    first = result.to_latex("sort_table")
    second = result.to_latex("quantiles", label="tab:mine", caption="50% of A&B", digits=4)
    assert r"\caption{50\% of A\&B}\label{tab:mine}" in second
    gross = abs(result.signals["gross"][0])
    assert f"{gross:.4f}" in second and f"{gross:.4f}" not in first
    assert first.count(r"\toprule") == 1 and faults_of_tables([first, second], tmp_path) == []


def test_every_table_of_a_result_can_be_asked_for_by_its_own_name(result):
    for name, table in result.tables().items():
        if 0 < table.height <= 1000:
            assert r"\toprule" in result.to_latex(name), name
    for name, options, words in [
        ("nothing", {}, "fama_macbeth"),
        ("models", {}, "is empty"),
        ("legs", {"label": "a}b"}, "A label takes"),
        ("legs", {"digits": -1}, "digits must be"),
    ]:
        with refused(words):
            result.to_latex(name, **options)
