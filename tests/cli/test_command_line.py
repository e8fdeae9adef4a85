"""The arrangement of --help, and the process that draws a command's figures."""

import os
import re
import sys
import time
from functools import partial

import pytest
from typer.testing import CliRunner

import factorzoo
from factorzoo import cleanup
from factorzoo.cli import main
from factorzoo.cli.headings import JOBS
from factorzoo.cli.main import app
from factorzoo.numerics.compiling import announce_compiling
from factorzoo.registry import COMMANDS
from factorzoo.report import figures
from factorzoo.runs import painter
from factorzoo.runs.result import order_drawings
from factorzoo.runs.second_process import compiling_too, is_standing_by, standing_by, submit


def test_help_lists_each_command_once_under_its_job():
    text = CliRunner().invoke(app, ["--help"]).output
    assert sorted(re.findall(r"(?m)^  ([a-z][a-z-]+)  ", text)) == sorted([*COMMANDS, "search"])
    assert set(COMMANDS) <= set(" ".join(JOBS.values()).split())
    assert "From an idea to a book:\n  sort " in text


def test_only_a_long_list_of_options_has_subjects():
    long, short = (CliRunner().invoke(app, [name, "-h"]).output for name in ("scan", "fetch"))
    assert "Months:\n  --start" in long and "Data:\n  --benchmark" in long
    assert "Options:\n  --refresh" in short


def test_a_description_names_options_by_their_flags_and_stops_before_the_arguments():
    text = " ".join(CliRunner().invoke(app, ["base-rate", "-h"]).output.split())
    assert "lasting mean return exceeds --min-premium in size." in text and "Args:" not in text


def test_arguments_are_shown_as_they_are_typed():
    for name, argument in (("vet", "[CANDIDATE]"), ("audit", "TRIALS..."), ("scan", "ZOO...")):
        text = CliRunner().invoke(app, [name, "-h"]).output
        assert f" {name} {argument} [OPTIONS]\n" in text and f"Arguments:\n  {argument}  " in text


def test_the_second_process_draws_the_same_report_and_may_fail(tmp_path, monkeypatch):
    result = factorzoo.simulate(runs=100)
    alone = result.to_html()
    with standing_by(partial(painter.prepare, "simulate")):
        assert result.save(tmp_path).read_text(encoding="utf-8") == alone
        with monkeypatch.context() as patch:
            patch.delattr(figures, "svg")
            patch.delitem(sys.modules, "matplotlib.figure")
            patch.setattr(painter, "_WORTH_LOADING", 100)
            assert result.save(tmp_path).read_text(encoding="utf-8") == alone
        assert submit(lambda: "cannot be sent") is None
        assert submit(abs, -3).result() == 3
        assert submit(int, "x").result() is None  # That ends it.
        assert result.save(tmp_path).read_text(encoding="utf-8") == alone
    assert submit(abs, -3) is None


def test_results_that_are_drawn_ahead_each_get_their_own_figures(tmp_path, monkeypatch):
    results = [factorzoo.simulate(runs=100, seed=seed) for seed in (1, 2)]
    alone = [result.to_html() for result in results]
    monkeypatch.delattr(figures, "svg")  # So only the second process can draw.
    monkeypatch.delitem(sys.modules, "matplotlib.figure")
    monkeypatch.setattr(painter, "_WORTH_LOADING", 100)
    with standing_by(int):
        for result in results:
            order_drawings(result)
        saved = [result.save(tmp_path).read_text(encoding="utf-8") for result in results[::-1]]
    assert saved == alone[::-1]


def test_the_second_process_rehearses_only_if_the_first_has_to_compile(tmp_path):
    with standing_by(int):
        with compiling_too((tmp_path / "warm").touch):
            pass
        with compiling_too((tmp_path / "cold").touch):
            announce_compiling()
        assert submit(abs, -1).result() == 1  # Calls are made in order.
    assert [file.name for file in tmp_path.iterdir()] == ["cold"]


def test_a_busy_second_process_ends_with_a_command_that_exits_at_once(monkeypatch):
    monkeypatch.setattr(cleanup, "_pending", [])  # Spares the scratch files of other tests.
    with standing_by(int):
        busy = submit(time.sleep, 60)
        cleanup.clean_up()
        assert busy.result(timeout=10) is None


@pytest.mark.parametrize("cores", [{0}, {0, 1}])
def test_the_second_process_needs_a_second_core_that_the_command_may_use(monkeypatch, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: cores, raising=False)
    with main._getting_ready_to_draw(["simulate", "--out=x"]):
        assert is_standing_by() == (len(cores) > 1)
