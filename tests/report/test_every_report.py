"""Every command's report, made with awkward names, in a real browser and as LaTeX."""

import os
import re
import shutil
from pathlib import Path

import polars as pl
import pytest
from playwright.sync_api import sync_playwright

import factorzoo
from factorzoo.registry import COMMANDS
from factorzoo.simulation.extracts import simulate_extracts
from factorzoo.simulation.zoo import simulate_zoo
from tests.report.typesetting import faults_of_tables

AWKWARD = ["<script>alert(1)</script>", "=1+1", "a_b$c%", "$x^$", "<img src=x onerror=alert(1)>"]
REPORTS = [command for command in COMMANDS if command != "fetch"]
QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def runs(tmp_path_factory, demo_folder):
    root = tmp_path_factory.mktemp("reports")
    world = simulate_zoo(anomalies=30, factors=3, alpha_share=0.6)
    names = dict(zip(world.zoo.columns[1:], AWKWARD, strict=False))
    zoo, benchmark = world.zoo.rename(names), world.benchmark.rename({"F1": "<b>F$1$</b>"})
    catalog = world.catalog.with_columns(
        pl.col("name").replace(names), pl.col("theme").replace("Theme A", AWKWARD[3])
    )
    candidate = world.candidate.rename({"new_signal": AWKWARD[0] + "$_$"})
    scan = factorzoo.scan(zoo, benchmark, catalog=catalog, max_size=2)
    assets = simulate_zoo(anomalies=8, seed=1).zoo
    models = {AWKWARD[0]: benchmark, AWKWARD[2]: benchmark[:, :2]}
    stocks = pl.read_parquet(demo_folder / "inputs" / "panel.parquet")[:, :5]
    stocks.columns = ["id", "month", "ret", *AWKWARD[:2]]
    layout = {"id": "id", "month": "month", "returns": "ret", "timing": "lagged"}
    results = [
        scan,
        factorzoo.vet(candidate, zoo=zoo, benchmark=benchmark, catalog=catalog, model=models),
        factorzoo.rank(zoo, benchmark, catalog=catalog, model=models),
        factorzoo.base_rate(zoo, catalog=catalog, benchmark=benchmark),
        factorzoo.evaluate(scan, test_assets=assets, set_size=2, draws=200),
        factorzoo.walk_forward(zoo, benchmark, catalog=catalog, max_size=2, stability=5),
        factorzoo.build_panel(**simulate_extracts(stocks=40, years=8).write(root / "extracts")),
        factorzoo.sort(stocks, **layout, model=models),
        factorzoo.simulate(runs=300),
        factorzoo.select(zoo, benchmark, model=models, catalog=catalog, bootstraps=10),
        factorzoo.compare(models, test_assets=assets),
        factorzoo.combine(zoo, catalog=catalog, benchmark=benchmark),
        factorzoo.robustness(zoo, model=models, catalog=catalog, max_size=1),
        factorzoo.audit(zoo, benchmark, bootstraps=200),
    ]
    folders = {r.command: r.save(root / r.command).parent for r in results}
    return {"demo": demo_folder, **folders}


@pytest.fixture(scope="module")
def browser():
    found = shutil.which("chromium") or shutil.which("google-chrome")
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium on the PATH")
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=found, args=QUIET)


@pytest.mark.parametrize("width", [1280, 375])
@pytest.mark.parametrize("command", REPORTS)
def test_the_report_stands_alone_and_fits(runs, browser, command, width):
    page = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
    requests, trouble = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda message: trouble.append(message.text))
    address = (runs[command] / "report.html").as_uri()
    page.goto(address)
    assert [url for url in requests if not url.startswith("data:")] == [address]
    assert not trouble
    assert page.locator(".finding").bounding_box()["y"] < 150
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate(
        "document.images.length && [...document.images].every(i => i.naturalWidth)"
    )
    assert (page.locator("script").count(), page.locator("b").count()) == (1, 0)
    assert not re.search(r"\b(nan|None(?! [a-z])|inf)\b", page.inner_text("main"))
    page.close()


def test_long_tables_sort_by_number(runs, browser):
    page = browser.new_page(offline=True)
    page.goto((runs["rank"] / "report.html").as_uri())
    table = page.locator("table.sortable").filter(has_text="a_b$c%").first
    heading = table.locator("th.number").first
    cells = table.locator(f"td:nth-child({heading.evaluate('h => h.cellIndex') + 1})")
    for descending in (False, True):
        heading.locator("button").click()
        values = [float(text.replace("−", "-")) for text in cells.all_inner_texts()]
        assert len(values) == 30 and values == sorted(values, reverse=descending)


def test_tables_of_text_sort_but_regression_tables_do_not(runs):
    assert factorzoo.load(runs["build-panel"]).page().tables["definitions"].sortable
    tables = factorzoo.load(runs["base-rate"]).page().tables.values()
    stacked = [view for view in tables if "Adjusted R²" in view.frame.to_series().to_list()]
    assert stacked and not any(view.sortable for view in stacked)


def test_tables_with_awkward_names_compile_and_fit(runs, tmp_path):
    results = map(factorzoo.load, runs.values())
    tables = [result.to_latex(name) for result in results for name in result.page().tables]
    assert len(tables) > 30 and faults_of_tables(tables, tmp_path) == []


def test_the_table_of_exhibits_names_tables_that_exist(runs):
    page = Path(__file__).resolve().parents[2] / "docs" / "reference" / "exhibits.md"
    rows = re.findall(r"(?m)^\|[^|]*\| `([a-z-]+)[^|]*\|([^|(]*)", page.read_text(encoding="utf-8"))
    assert len(rows) > 30
    for command, tables in rows:
        for table in re.findall(r"`(\w+)`", tables):
            assert (runs[command] / f"{table}.csv").exists()
