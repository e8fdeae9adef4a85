"""Two commands on one folder, a run's own inputs, full disks, Git's line ends and Ctrl-C."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from typer.testing import CliRunner

import factorzoo
from factorzoo import OutputError, Source
from factorzoo.cli.main import app
from factorzoo.report import html
from factorzoo.report.terminal import encodable
from factorzoo.runs import folder
from factorzoo.runs.locking import locked
from factorzoo.simulation.zoo import simulate_zoo
from tests.helpers import refused

WORLD = simulate_zoo(anomalies=4, factors=2)
BREAKS = ["one\ntwo", "one\r\ntwo", 'a "b"\n', "plain"]


@pytest.fixture(autouse=True)
def _no_figures(monkeypatch):
    monkeypatch.setattr(html, "render_html", lambda *page: "<html>\n</html>\n")


def scan(zoo=WORLD.zoo, benchmark=WORLD.benchmark, **options):
    return factorzoo.scan(zoo, benchmark, max_size=1, **options)


def described(descriptions):
    return scan(catalog=pl.DataFrame({"name": WORLD.zoo.columns[1:], "description": descriptions}))


def snapshot(path):
    return {file.name: file.read_bytes() for file in path.iterdir()}


def python(code, *arguments):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_a_second_command_is_refused_until_the_first_ends_even_by_a_kill(tmp_path):
    result = scan(out=tmp_path)
    hold = """import sys, time, pathlib
from factorzoo.runs.folder import write_folder
slow = lambda path: (path.touch(), print(flush=True), time.sleep(60))
write_folder(pathlib.Path(sys.argv[1]), {"command": "scan"}, {"half.csv": slow})"""
    before = snapshot(tmp_path)
    with python(hold, tmp_path) as first:
        try:
            first.stdout.readline()
            for second in (lambda: scan("absent.csv", out=tmp_path), lambda: result.save(tmp_path)):
                with pytest.raises(OutputError, match="Another factorzoo command is writing"):
                    second()
            assert factorzoo.load(tmp_path).summary() == result.summary()
        finally:
            first.kill()
    assert list(tmp_path.glob(".factorzoo-staging*/half.csv"))
    scan(out=tmp_path)
    assert snapshot(tmp_path) == before


def test_the_folder_is_held_while_the_analysis_works(tmp_path):
    class Probe(os.PathLike):
        def __fspath__(self):
            attempts.append(other_thread.submit(result.save, tmp_path / "run").exception())
            return str(tmp_path / "zoo.csv")

    WORLD.zoo.write_csv(tmp_path / "zoo.csv")
    result, attempts = scan(), []
    with ThreadPoolExecutor(1) as other_thread:
        scan(Probe(), out=tmp_path / "run")
    assert "Another factorzoo command" in str(attempts[-1])


def test_a_failed_run_leaves_no_folder_and_a_holder_may_lock_again(tmp_path):
    with refused("absent.csv"):
        scan("absent.csv", out=tmp_path / "new" / "run")
    assert not list(tmp_path.iterdir())
    with locked(tmp_path):
        assert scan().save(tmp_path).exists()


def test_loading_writes_nothing(tmp_path):
    scan(out=tmp_path)
    os.utime(tmp_path, ns=(0, 0))
    tmp_path.chmod(0o555)
    factorzoo.load(tmp_path)
    tmp_path.chmod(0o755)
    assert tmp_path.stat().st_mtime_ns == 0


@pytest.mark.parametrize(
    "inputs",
    [
        {"zoo": "run/zoo_returns.csv"},
        {"zoo": "run/../run/zoo_returns.csv::units=decimal"},
        {"zoo": Source(Path("link.csv"))},
        {"benchmark": ["run/benchmark_returns.csv"]},
        {"benchmark": "Mine=run/bench*.csv"},
        {"catalog": "run/anomalies.csv"},
    ],
    ids=str,
)
def test_no_run_replaces_its_own_input(tmp_path, monkeypatch, inputs):
    monkeypatch.chdir(tmp_path)
    scan(out="run")
    Path("link.csv").symlink_to("run/zoo_returns.csv")
    before = snapshot(tmp_path / "run")
    with pytest.raises(OutputError, match="own input"):
        scan(**inputs, start="2005-01", out="run")
    assert snapshot(tmp_path / "run") == before


def test_nor_does_a_later_save_but_a_copy_or_a_neighbour_is_no_obstacle(tmp_path):
    scan(out=tmp_path)
    with pytest.raises(OutputError, match=r"own input, .*zoo_returns\.csv"):
        scan(tmp_path / "zoo_returns.csv", start="2005-01").save(tmp_path)
    with pytest.raises(OutputError, match="own input"):
        folder.check_folder(tmp_path, "scan", [], inputs=[tmp_path])
    copy = shutil.copy(tmp_path / "zoo_returns.csv", tmp_path / "mine.csv")
    assert scan(copy, start="2005-01", out=tmp_path).window[0] == "2005-01"


@pytest.mark.parametrize(
    "failure",
    [
        OSError(errno.ENOSPC, "No space"),
        pl.exceptions.ComputeError(f"parquet: {os.strerror(errno.ENOSPC)} (os error 28)"),
    ],
)
def test_a_full_scratch_disk_is_named(monkeypatch, failure):
    def fail(*arguments, **options):
        raise failure

    monkeypatch.setattr(pl.DataFrame, "write_csv", fail)
    with pytest.raises(OutputError, match=r"the disk is full.*TMPDIR"):
        factorzoo.demo()


@pytest.mark.parametrize("ending", [b"\r\n", b"\n"])
@pytest.mark.parametrize(("texts", "listed"), [(BREAKS, True), (BREAKS[1:2] * 4, False)])
def test_a_run_whose_line_ends_git_converted_is_whole(tmp_path, ending, texts, listed):
    result = described(texts)
    result.save(tmp_path, export="latex")
    if not listed:  # As in format 1.
        manifest = json.loads((tmp_path / "run.json").read_bytes())
        del manifest["crlf_lines"]
        (tmp_path / "run.json").write_text(json.dumps(manifest))
    for file in tmp_path.iterdir():
        if file.suffix != ".pdf":
            file.write_bytes(file.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", ending))
    loaded = factorzoo.load(tmp_path)
    assert "one\r\ntwo" in loaded.anomalies["description"]
    for name, table in result.tables().items():
        assert_frame_equal(loaded.tables()[name], table, check_exact=True)
    loaded.save(tmp_path)
    assert not list(tmp_path.glob("*.tex"))


def test_a_damaged_run_json_gets_a_plain_message(tmp_path):
    scan(out=tmp_path)
    text = (tmp_path / "run.json").read_text()
    whole = json.loads(text)
    needed = [key for key in whole if key not in ("left_out", "package_version")]
    broken = [{**whole, key: 7.5} for key in needed if key != "format_version"]
    broken += [{name: whole[name] for name in whole if name != key} for key in needed]
    for damaged in ["", text[:200], f"<<<<<<< HEAD\n{text}", "[]", *map(json.dumps, broken)]:
        (tmp_path / "run.json").write_text(damaged)
        with refused(r"run\.json is damaged"):
            factorzoo.load(tmp_path)


def test_the_summary_comes_before_the_report_is_drawn(tmp_path, monkeypatch):
    monkeypatch.setattr(html, "render_html", lambda *page: print("Drawing") or "")
    printed = CliRunner().invoke(app, ["simulate", "--runs", "100", "--out", str(tmp_path)]).output
    summary = factorzoo.load(tmp_path).summary()
    assert printed == f"{summary}\nDrawing\n\nReport: {tmp_path / 'report.html'}\n"


@pytest.mark.parametrize(
    "work",
    [
        "print(flush=True); time.sleep(60)",
        "print(flush=True); hashlib.pbkdf2_hmac('sha256', b'', b'', 10**9)",
        "try: print(flush=True); time.sleep(60)\n    except BaseException: raise ImportError",
    ],
    ids=["in Python", "in compiled code", "turned into another error"],
)
def test_ctrl_c_exits_quietly(work):
    code = f"""import hashlib, signal, time, factorzoo
from factorzoo.cli.main import main
signal.signal(signal.SIGINT, signal.default_int_handler)
def work(**options):
    {work}
factorzoo.simulate = work
main()"""
    with python(code, "simulate") as command:
        try:
            command.stdout.readline()
            command.send_signal(signal.SIGINT)
            assert (command.wait(30), command.stderr.read().strip()) == (130, "")
        finally:
            command.kill()


def test_output_in_windows_encoding_has_a_plain_minus(cli, tmp_path):
    with (tmp_path / "log").open("w", encoding="cp1252") as log:
        assert encodable("−0.07%, R² ≥ ½, α é 动", log) == r"-0.07%, R² >= ½, alpha é \u52a8"
    done = cli("base-rate", "−0.07%.csv", env={**os.environ, "PYTHONIOENCODING": "cp1252"})
    assert "-0.07%.csv does not exist" in done.stderr
