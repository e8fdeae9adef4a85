"""Every command's tables and document, from the publishers' files, fit a journal's page."""

import re
from dataclasses import replace

import pytest

import factorzoo
from factorzoo.report import html
from factorzoo.simulation.extracts import simulate_extracts
from tests.report.typesetting import faults, faults_of_tables, need_tex


@pytest.fixture(scope="module")
def results(shared, jkp, ff6, demo_folder, tmp_path_factory):
    need_tex()
    osap, osap_catalog = shared / "osap/PredictorLSretWide.csv", shared / "osap/SignalDoc.csv"
    catalog = [shared / "jkp/factor_details.xlsx", shared / "jkp/cluster_labels.csv"]
    small = {"catalog": catalog, "start": "1985-01", "max_size": 2}
    scan = factorzoo.scan(jkp, ff6, **small)
    trees = f"{shared}/ptree/test_asset_ptree_[12].csv::first-month=1981-01"
    panel = {"id": "ticker", "month": "month", "timing": "same-month"}
    # CRSP and Compustat have no public copy.
    extracts = simulate_extracts(stocks=40, years=8).write(tmp_path_factory.mktemp("extracts"))
    return [
        scan,
        factorzoo.evaluate(scan, test_assets=trees, draws=200, max_sets=200),
        factorzoo.walk_forward(jkp, ff6, **small, stability=True, bootstraps=3),
        factorzoo.rank(osap, ff6, catalog=osap_catalog),
        factorzoo.vet(f"{jkp}::columns=qmj", zoo=osap, benchmark=ff6, catalog=osap_catalog),
        factorzoo.base_rate(
            shared / "stocks/us_monthly_panel.parquet",
            **panel,
            returns="ret_exc",
            catalog=shared / "stocks/catalog.csv",
            benchmark=ff6,
            macro=shared / "macro/VIXCLS.csv",
        ),
        factorzoo.simulate(runs=300),
        factorzoo.build_panel(**extracts),
        factorzoo.load(demo_folder),
    ]


def test_every_table_fits_with_a_label_of_its_own(results, tmp_path):
    tables = []
    for result in results:
        for name in result.page().tables:
            tables.append(result.to_latex(name))
            assert rf"\label{{tab:{result.command}-{name}}}" in tables[-1]
            assert not result.window or re.search(r"\d{4}-\d\d to \d{4}-\d\d", tables[-1])
    assert len(tables) > 30 and faults_of_tables(tables, tmp_path) == []


def test_every_document_compiles_as_it_is(results, tmp_path, monkeypatch):
    monkeypatch.setattr(html, "render_html", lambda *page: "")
    for result in results:
        if result.command == "demo":
            result = replace(result, _parts=())  # Its parts are those of other commands.
        document = result.save(tmp_path / result.command, export="latex").with_suffix(".tex")
        text, page = document.read_text(encoding="utf-8"), result.page()
        assert text.count(r"\includegraphics") == len(page.charts)
        assert all(f"{{tab:{result.command}-{name}}}" in text for name in page.tables)
        assert faults(document) == [], result.command
