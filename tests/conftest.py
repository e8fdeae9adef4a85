import ipaddress
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import factorzoo

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared():
    """The publishers' real files, which may not be redistributed. CI must have them."""
    if not SHARED.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no real data in ../shared/data")
    return SHARED


@pytest.fixture(scope="session")
def jkp(shared):
    return shared / "jkp" / "usa_all_factors_monthly_vw_cap.parquet"


@pytest.fixture(scope="session")
def ff6(shared):
    names = "F-F_Research_Data_5_Factors_2x3_CSV.zip", "F-F_Momentum_Factor_CSV.zip"
    return [shared / "french" / name for name in names]


@pytest.fixture(scope="session")
def cli():
    """Run the command in a new process: cli("scan", path, ...) gives a CompletedProcess."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "factorzoo", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)

    return run


@pytest.fixture(autouse=True, scope="session")
def _loopback_only(tmp_path_factory):
    connect = socket.socket.connect

    def guarded(self, address):
        if self.family in (socket.AF_INET, socket.AF_INET6):
            assert address[0] == "localhost" or ipaddress.ip_address(address[0]).is_loopback
        return connect(self, address)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(socket.socket, "connect", guarded)
        # These reach commands in other processes too: a stray download meets a closed local port.
        patch.setenv("FACTORZOO_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("FACTORZOO_MIRROR", "http://127.0.0.1:9")
        yield


@pytest.fixture(scope="session")
def demo_folder(tmp_path_factory):
    """A saved demo. Its `inputs` are what the docs' examples use."""
    folder = tmp_path_factory.mktemp("saved") / "demo"
    factorzoo.demo(out=folder)
    return folder
