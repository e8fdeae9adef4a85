"""Downloads, from a server on loopback that stands in for the publishers."""

import hashlib
import io
import json
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import unquote

import polars as pl
import pytest

import factorzoo
from factorzoo.data.files import downloads
from factorzoo.data.files.datasets import DATASETS, jkp
from factorzoo.simulation.zoo import simulate_zoo
from tests.helpers import refused

Q5 = "q5_factors_monthly_2024.csv"
CONTENT = simulate_zoo(anomalies=2).zoo.write_csv().encode()


@pytest.fixture
def server(tmp_path, monkeypatch):
    state = SimpleNamespace(
        files={}, asked=[], cut_short=False, stall=False, cache=tmp_path / "cache"
    )
    finished = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.asked.append(unquote(self.path[1:]))
            content = state.files.get(state.asked[-1])
            if state.stall:
                finished.wait(30)
            elif content is None:
                self.send_error(404)
            else:
                self.send_response(200)
                self.send_header("Content-Length", str(len(content)))
                self.end_headers()
                self.wfile.write(content[:100] if state.cut_short else content)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("FACTORZOO_MIRROR", f"http://127.0.0.1:{httpd.server_port}")
        monkeypatch.setenv("FACTORZOO_CACHE", str(state.cache))
        yield state
        finished.set()
        httpd.shutdown()


def zipped(text):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("data.csv", text)
    return packed.getvalue()


@pytest.fixture
def publishers(server, shared, jkp, ff6):
    bab, devil = sorted((shared / "aqr").iterdir())
    paths = {
        **{path.name: path for path in (*ff6, *(shared / "osap").iterdir())},
        "Cluster Labels.csv": shared / "jkp" / "cluster_labels.csv",
        "Factor Details.xlsx": shared / "jkp" / "factor_details.xlsx",
        Q5: shared / "q" / "q5_factors_monthly_2023.csv",
        "liq_data_1962_2025.txt": shared / "liquidity" / "liq_data_1962_2023.txt",
        "Betting-Against-Beta-Equity-Factors-Monthly.xlsx": bab,
        "The-Devil-in-HMLs-Details-Factors-Monthly.xlsx": devil,
        "F-F_Research_Data_Factors_CSV.zip": ff6[0],  # The same layout, with two more factors.
    }
    server.files = {name: path.read_bytes() for name, path in paths.items()}
    server.files["usa_all_factors_monthly_vw_cap.zip"] = zipped(pl.read_parquet(jkp).write_csv())
    return server


def test_from_short_names_to_the_papers_analysis(publishers, cli, tmp_path):
    window = ["--start", "1985-01", "--end", "2024-12"]
    done = cli("scan", "jkp", "--benchmark", "ff6", *window, "--out", tmp_path / "run")
    assert "101 of the 153" in done.stdout and "CC BY-NC 4.0" in done.stdout
    assert factorzoo.load(tmp_path / "run").themes.height == 13
    record = json.loads((tmp_path / "run" / "run.json").read_text())["inputs"][0]
    assert record["sha256"] == hashlib.sha256(publishers.files[record["name"]]).hexdigest()
    assert record["download"]["retrieved"]


def test_every_short_name_reads(publishers):
    columns = {name: factorzoo.read_returns(name).columns[1:] for name in DATASETS}
    assert columns["capm"] == ["Mkt-RF", "RF"]
    assert columns["q5"] == ["MKT", "ME", "IA", "ROE", "EG", "RF"]
    assert columns["newb6"] == ["Mkt-RF", "ROE", "IA", "LIQ", "BAB", "HMLD", "RF"]
    assert (len(columns["ff6"]), len(columns["osap"])) == (7, 212)


def test_the_cache_serves_until_a_refresh(server, cli):
    server.files[Q5] = CONTENT
    assert "Cite: Hou, Xue and Zhang" in cli("fetch", "q5").stdout
    server.files[Q5] = CONTENT + b"\n"
    before = factorzoo.fetch("Q5")["sha256"][0]
    assert server.asked == [Q5]
    assert factorzoo.fetch("q5", refresh=True)["sha256"][0] != before


@pytest.mark.parametrize("fault", ["missing", "cut_short", "stall", "page"])
def test_a_failure_says_where_to_get_the_file_and_keeps_the_old_one(server, monkeypatch, fault):
    server.files[Q5] = CONTENT
    factorzoo.fetch("q5")
    before = {path.name: path.read_bytes() for path in server.cache.iterdir()}
    monkeypatch.setattr(downloads, "TIMEOUT_SECONDS", 0.2)
    server.files[Q5] = {"missing": None, "page": b"\xef\xbb\xbf<html>"}.get(fault, CONTENT * 2)
    setattr(server, fault, True)
    with pytest.raises(factorzoo.DownloadError, match=r"by hand from https://global-q\.org"):
        factorzoo.fetch("q5", refresh=True)
    assert {path.name: path.read_bytes() for path in server.cache.iterdir()} == before


def test_addresses_are_https_and_follow_region_and_weighting():
    files = [file for data in DATASETS.values() for file in (*data.returns, *data.catalogs)]
    assert all(file.url.startswith("https://") for file in files)
    assert unquote(jkp("JPN", "ew").returns[0].url).endswith(
        "/[jpn]_[all_factors]_[monthly]_[ew].zip"
    )
    for name, message in (("jkp::location=../x", "no JKP location"), ("ff7", "no data set")):
        with refused(message):
            factorzoo.fetch(name)
