"""Every command's tables and document, from the publishers' files, fit a journal's page.

The guide to a paper makes four of the runs.
"""

import re
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from typer.testing import CliRunner

import factorzoo
from factorzoo.cli.main import app
from factorzoo.registry import COMMANDS
from factorzoo.report import html
from factorzoo.simulation.extracts import simulate_extracts
from tests.report.typesetting import faults, faults_of_tables, need_tex

GUIDE = (Path(__file__).resolve().parents[2] / "docs/guides/paper.md").read_text(encoding="utf-8")


def block(language):
    return re.search(rf"(?ms)^```{language}\n(.*?)^```", GUIDE)[1]


@pytest.fixture(scope="module")
def folder(shared, demo_folder, tmp_path_factory):
    """The publishers' files in one folder, which is the working one. No HTML is drawn.

    The demo, which other tests share, is made before that.
    """
    need_tex()
    folder = tmp_path_factory.mktemp("paper")
    for file in shared.glob("*/*"):
        (folder / file.name).symlink_to(file)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setattr(html, "render_html", lambda *page: "")
        yield folder


@pytest.fixture(scope="module")
def guided(folder):
    """Bash expands the guide's commands, and they run here, where the imports are done."""
    script = 'factorzoo() { echo "$@"; }; cd() { false; }\n' + block("bash")
    lines = subprocess.run(["bash", "-c", script], capture_output=True, text=True).stdout
    for line in lines.splitlines():
        assert CliRunner().invoke(app, line.split(), catch_exceptions=False).exit_code == 0, line
    return [folder / line.split()[-1] for line in lines.splitlines()]


@pytest.fixture(scope="module")
def others(folder, jkp, ff6, demo_folder):
    catalog = ["factor_details.xlsx", "cluster_labels.csv"]
    small = {"catalog": catalog, "start": "1985-01", "max_size": 2}
    scan = factorzoo.scan(jkp, ff6, **small)
    trees = "test_asset_ptree_[12].csv::first-month=1981-01::returns=excess"
    panel = {"id": "ticker", "month": "month", "timing": "same-month", "benchmark": ff6}
    results = [
        scan,
        factorzoo.evaluate(scan, test_assets=trees, draws=200, max_sets=200),
        factorzoo.walk_forward(jkp, ff6, **small, stability=True, bootstraps=3),
        factorzoo.combine(jkp, catalog=catalog, benchmark=ff6, start="1985-01", cost=0.05),
        factorzoo.audit(jkp, ff6, start="1985-01", end="2024-12", bootstraps=200),
        factorzoo.base_rate(
            "us_monthly_panel.parquet",
            **panel,
            returns="ret_exc",
            catalog="catalog.csv",
            macro="VIXCLS.csv",
        ),
        factorzoo.sort(
            "us_wide_panel.parquet",
            **panel,
            returns="ret",
            size="dollar_volume",
            spread="spread",
            start="2014-01",
        ),
        factorzoo.rank(jkp, ff6, catalog=catalog, model={"FF6": ff6}),
        factorzoo.select(jkp, ff6, start="1985-01", max_factors=3, bootstraps=10),
        factorzoo.robustness(jkp, model={"FF6": ff6}, **small | {"max_size": 1}),
        factorzoo.simulate(runs=300),
        # CRSP and Compustat have no public copy.
        factorzoo.build_panel(**simulate_extracts(stocks=40, years=8).write(folder / "extracts")),
        replace(factorzoo.load(demo_folder), _parts=()),
    ]
    return [result.save(folder / result.command, export="latex").parent for result in results]


def test_the_guide_takes_five_commands_and_its_files_make_a_manuscript(folder, guided):
    assert len(guided) + block("bash").count("pdflatex") <= 5
    named = re.findall(r"(?m)^\| `(paper/\w+)` .* `(\S+)` \|$", GUIDE)
    assert [folder / run for run, _ in named] == guided
    assert all((folder / run / file).exists() for run, file in named)
    assert all((run / "report.xlsx").exists() for run in guided)
    (folder / "manuscript.tex").write_text(block("latex"))
    assert faults(folder / "manuscript.tex") == []
    assert r"\newlabel{tab:sort-quantiles}" in (folder / "manuscript.aux").read_text()


def test_every_table_fits_with_a_label_of_its_own_and_its_sample(folder, guided, others):
    results, tables = [factorzoo.load(run) for run in guided + others], []
    assert {result.command for result in results} == set(COMMANDS) - {"fetch"}
    for result, run in zip(results, guided + others, strict=True):
        for name in result.page().tables:
            tables.append((run / f"table_{name}.tex").read_text(encoding="utf-8"))
            assert rf"\label{{tab:{result.command}-{name}}}" in tables[-1]
            assert not result.window or re.search(r"\d{4}-\d\d to \d{4}-\d\d", tables[-1])
    assert len(tables) > 60 and faults_of_tables(tables, folder) == []


def test_every_document_compiles_as_it_is(guided, others):
    for run in guided + others:
        text = (run / "report.tex").read_text(encoding="utf-8")
        assert all(f"{{{figure.name}}}" in text for figure in run.glob("figure_*.pdf"))
        assert text.count(r"\label{tab:") > len(list(run.glob("table_*.tex")))
        assert not re.search(r"-\{\}-[a-z]|::[a-z]+=", text), run.name  # No advice on options.
        assert faults(run / "report.tex") == [], run.name
