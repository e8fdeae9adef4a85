"""Every example in the docs runs, page by page, in a folder that holds the demo's inputs."""

import re
import shlex
import shutil
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from typer.testing import CliRunner

from factorzoo.cli.main import app

ROOT = Path(__file__).resolve().parents[2]


def examples(page):
    return re.findall(r"(?ms)^```(python|console)\n(.*?)^```", page.read_text(encoding="utf-8"))


PAGES = [
    page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))) if examples(page)
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_pages_examples_run(page, demo_folder, tmp_path, monkeypatch):
    shutil.copytree(demo_folder / "inputs", tmp_path / "demo" / "inputs")
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for kind, code in examples(page):
        if kind == "python":
            exec(compile(code, page.name, "exec"), namespace)
            continue
        for line in re.findall(r"(?m)^\$ factorzoo (.*)", code.replace("\\\n", " ")):
            done = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)
            assert done.exit_code == 0 and done.output, line


def test_the_tutorial_runs_and_shows_a_report_and_a_figure(tmp_path):
    notebook = nbformat.read(ROOT / "docs" / "tutorial.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = [output.data for output in outputs if "data" in output]
    assert any("Should you believe" in data.get("text/html", "") for data in shown)
    assert any("image/png" in data for data in shown)
