"""Scans that are interrupted, killed, resumed or spread over a cluster."""

import importlib
import json
import signal
import subprocess
import sys
import time

import pytest
from distributed import Client
from polars.testing import assert_frame_equal
from threadpoolctl import threadpool_info

import factorzoo
from factorzoo.methods.scan import stages, survey
from factorzoo.numerics.workers import open_workers
from factorzoo.simulation.zoo import simulate_zoo

CHECKPOINT = ".factorzoo-checkpoint.json"


def wait_for(condition):
    for _ in range(12_000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("gave up waiting")


def assert_same(result, expected):
    for name, table in expected.tables().items():
        assert_frame_equal(result.tables()[name], table, check_exact=True)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    simulated = simulate_zoo(anomalies=110, alpha_share=0.8, seed=4)
    simulated.zoo.write_parquet(folder / "zoo.parquet")
    simulated.benchmark.write_parquet(folder / "benchmark.parquet")
    return folder / "zoo.parquet", folder / "benchmark.parquet"


def stop_in_stage_six(files, out, how):
    def stages_saved():
        return len(json.loads(path.read_text())["stages"]) if path.exists() else 0

    path = out / CHECKPOINT
    command = ["scan", files[0], "--benchmark", files[1], "--threads", "1", "--out", out]
    with subprocess.Popen(
        [sys.executable, "-m", "factorzoo", *command], stderr=subprocess.PIPE
    ) as p:
        wait_for(lambda: stages_saved() >= 5)
        p.send_signal(how)
        return p.wait(timeout=60), p.stderr.read()


@pytest.fixture
def stages_run(monkeypatch):
    sizes, run = [], stages._run_stage
    monkeypatch.setattr(stages, "_run_stage", lambda *given: sizes.append(given[2]) or run(*given))
    return sizes


def test_a_killed_scan_resumes_to_the_same_result(files, tmp_path, stages_run):
    stop_in_stage_six(files, tmp_path, signal.SIGKILL)
    resumed = factorzoo.scan(*files, out=tmp_path)
    assert stages_run == [6]
    assert not (tmp_path / CHECKPOINT).exists()
    assert_same(resumed, factorzoo.scan(*files))


def test_ctrl_c_leaves_earlier_output_whole(files, tmp_path):
    earlier = factorzoo.scan(*files, max_size=1, out=tmp_path)
    status, errors = stop_in_stage_six(files, tmp_path, signal.SIGINT)
    assert status == 130 and b"Traceback" not in errors
    assert_same(factorzoo.load(tmp_path), earlier)


@pytest.mark.parametrize("change", [{}, {"q": 0.1}, {"end": "2024-11"}, {"factors": "F1,F2"}])
def test_only_the_same_inputs_and_settings_resume(files, tmp_path, monkeypatch, stages_run, change):
    with monkeypatch.context() as patch:
        patch.setattr(importlib.import_module("factorzoo.commands.scan.run"), "assemble", None)
        with pytest.raises(TypeError):
            factorzoo.scan(*files, max_size=2, out=tmp_path)
    factorzoo.scan(*files, max_size=2, out=tmp_path, **change)
    assert stages_run == ([1, 2, 1, 2] if change else [1, 2])


@pytest.mark.parametrize("damage", [lambda saved: [], lambda saved: saved | {"stages": [{"n": 1}]}])
def test_a_checkpoint_of_another_layout_starts_afresh(
    files, tmp_path, monkeypatch, stages_run, damage
):
    with monkeypatch.context() as patch:
        patch.setattr(importlib.import_module("factorzoo.commands.scan.run"), "assemble", None)
        with pytest.raises(TypeError):
            factorzoo.scan(*files, max_size=2, out=tmp_path)
    path = tmp_path / CHECKPOINT
    path.write_text(json.dumps(damage(json.loads(path.read_text()))))
    factorzoo.scan(*files, max_size=2, out=tmp_path)
    assert stages_run == [1, 2, 1, 2]


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler and two worker processes, on loopback."""
    dask, found = [sys.executable, "-m", "dask"], tmp_path / "scheduler.json"
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    common += ["--scheduler-file", found]
    commands = [["scheduler", "--port", "0"], *[["worker", "--nthreads", "1", "--no-nanny"]] * 2]
    started = [subprocess.Popen([*dask, *c, *common], stderr=subprocess.DEVNULL) for c in commands]
    try:
        with Client(scheduler_file=found, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            yield client, started[1:]
    finally:
        for process in started:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_same_results_though_a_worker_dies(
    files, cluster, cli, tmp_path, monkeypatch
):
    client, workers = cluster
    address = client.scheduler.address
    options = ["--benchmark", files[1], "--max-size", "4", "--out", tmp_path / "run"]
    done = cli("scan", files[0], *options, "--cluster", address)
    assert done.returncode == 0, done.stderr
    assert_same(factorzoo.load(tmp_path / "run"), factorzoo.scan(*files, max_size=4))

    yearly = {"max_size": 2, "start": "2011-01", "stability": 4}
    assert_same(
        factorzoo.walk_forward(*files, **yearly, cluster=client),
        factorzoo.walk_forward(*files, **yearly),
    )

    pools = [pool for found in client.run(threadpool_info).values() for pool in found]
    assert {pool["num_threads"] for pool in pools if "numpy" in pool["filepath"]} == {1}

    def kill_mid_stage(step, done, total):
        if step.startswith("Stage 5") and 0 < done < total / 2:
            workers[0].kill()

    monkeypatch.setattr(survey, "PIECE_WORK", 100_000)
    zoo, benchmark = (factorzoo.read_returns(file).drop("month") for file in files)
    market = stages.ScanInput(benchmark.to_numpy(), zoo.to_numpy(), benchmark.columns, zoo.columns)
    scan = market, stages.ScanSettings(max_size=5)
    with open_workers(cluster=client) as remote:
        spread = list(stages.run_stages(*scan, workers=remote, progress=kill_mid_stage))
        assert spread == list(stages.run_stages(*scan))
    assert workers[0].wait(timeout=10) == -signal.SIGKILL


def test_an_absent_scheduler_is_a_plain_error(files, monkeypatch):
    monkeypatch.setattr("factorzoo.numerics.workers._CONNECT_SECONDS", 0.2)
    with pytest.raises(factorzoo.ClusterError, match="No Dask scheduler answers"):
        factorzoo.scan(*files, cluster="tcp://127.0.0.1:9")
