"""Downloads, from a server on loopback that stands in for the publishers."""

import doctest
import hashlib
import io
import json
import threading
import time
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import unquote

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

import factorzoo
from factorzoo.data.files import downloads
from factorzoo.data.files.datasets import DATASETS, jkp, osap
from factorzoo.data.files.sources import as_source
from factorzoo.simulation.zoo import simulate_zoo
from tests.helpers import refused

Q5 = "q5_factors_monthly_2025.csv"
PORTS = (("01", 1), ("LS", 0), ("02", 2))
CONTENT = simulate_zoo(anomalies=2).zoo.write_csv().encode()


@pytest.fixture
def server(tmp_path, monkeypatch):
    state = SimpleNamespace(
        files={}, asked=[], cut_short=False, stall=False, busy=[], cache=tmp_path / "cache"
    )
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    finished = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.asked.append(unquote(self.path[1:]))
            state.agent = self.headers["User-Agent"]
            content = state.files.get(state.asked[-1])
            if state.stall:
                finished.wait(30)
            elif state.busy:
                self.send_error(*state.busy.pop())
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
        **{path.name: path for path in ff6},
        "osap_2026.10_SignalDoc.csv": shared / "osap" / "SignalDoc.csv",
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
    wide = pl.read_csv(
        shared / "osap" / "PredictorLSretWide.csv", null_values="NA", infer_schema=False
    )
    server.files["osap_2026.10_PredictorPortsFull.parquet"] = long_parquet(wide)
    return server


def long_parquet(wide):
    """OSAP's file of portfolios: the legs of each sort beside the long-short return, in %."""
    spreads = wide.unpivot(index="date", variable_name="signalname", value_name="ret").drop_nulls()
    spreads = spreads.with_columns(
        pl.col("date").cast(pl.String).str.to_date(), pl.col("ret").cast(pl.Float64)
    )
    legs = (spreads.with_columns(pl.col("ret") + add, port=pl.lit(port)) for port, add in PORTS)
    packed = io.BytesIO()
    pl.concat(legs).with_columns(signallag=0.5, Nlong=100, Nshort=100).write_parquet(packed)
    return packed.getvalue()


def serve_osap(server, release, mean):
    months = pl.date_range(pl.date(1990, 1, 28), pl.date(2009, 12, 28), "1mo", eager=True)
    draws = np.random.default_rng(0).normal(mean, 3, (len(months), 3))
    wide = pl.DataFrame(draws, ["Alpha", "Bravo", "Charlie"]).with_columns(date=months)
    catalog = pl.DataFrame({"Acronym": wide.columns[:3], "Year": 1995 + mean})
    server.files[f"osap_{release}_PredictorPortsFull.parquet"] = long_parquet(wide)
    server.files[f"osap_{release}_SignalDoc.csv"] = catalog.write_csv().encode()
    return wide


def test_each_release_of_osap_has_its_own_returns_and_catalog(server):
    served = {"osap": serve_osap(server, "2026.10", 0)}
    served["osap::release=202510"] = serve_osap(server, "2025.10", 1)
    for name, wide in served.items():
        assert_allclose(factorzoo.read_returns(name)["Alpha"], wide["Alpha"] / 100)
    assert not [name for name in server.asked if "SignalDoc" in name]
    (catalog,) = downloads.catalogs_of(as_source("osap::release=2025-10"))
    assert pl.read_csv(catalog.path)["Year"][0] == 1996


def test_the_release_is_in_the_record_and_its_look_ahead_in_the_summary(server, tmp_path):
    market = simulate_zoo(anomalies=2).benchmark
    for release, faulty in (("2024.08", True), ("2024.10", False)):
        serve_osap(server, release, 1)
        result = factorzoo.rank(f"osap::release={release}", benchmark=market)
        summary = " ".join(result.summary().split())
        assert f"Release {release}" in summary
        assert ("AnnouncementReturn looks ahead" in summary) == faulty
    result.save(tmp_path / "run")
    inputs = json.loads((tmp_path / "run" / "run.json").read_text())["inputs"]
    assert [record["download"]["release"] for record in inputs if record["download"]] == [
        "2024.10",
        "2024.10",
    ]


def test_the_example_of_fetch(server):
    serve_osap(server, "2025.10", 0)
    text = factorzoo.fetch.__doc__.replace("# doctest: +SKIP", "")
    example = doctest.DocTestParser().get_doctest(text, {}, "fetch", None, 0)
    assert doctest.DocTestRunner().run(example) == (0, 2)


def test_q5_has_a_release_for_each_year(server):
    server.files["q5_factors_monthly_2023.csv"] = CONTENT
    assert factorzoo.fetch("q5::release=2023")["release"].to_list() == ["2023"]


def test_from_short_names_to_the_papers_analysis(publishers, cli, tmp_path):
    window = ["--start", "1985-01", "--end", "2024-12"]
    done = cli("scan", "jkp", "--benchmark", "ff6", *window, "--out", tmp_path / "run")
    assert "of the 153" in done.stdout and "CC BY-NC 4.0" in done.stdout
    assert len(factorzoo.load(tmp_path / "run").removed) == 101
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
    monkeypatch.setattr(downloads, "TIMEOUT_SECONDS", 0.1)
    server.files[Q5] = {"missing": None, "page": b"\xef\xbb\xbf<html>"}.get(fault, CONTENT * 2)
    setattr(server, fault, True)
    with pytest.raises(factorzoo.DownloadError, match=r"by hand from https://global-q\.org"):
        factorzoo.fetch("q5", refresh=True)
    assert {path.name: path.read_bytes() for path in server.cache.iterdir()} == before
    assert len(server.asked) == 1 + (1 if fault in ("missing", "page") else 3)


def test_requests_carry_our_name_and_version(server):
    server.files[Q5] = CONTENT
    factorzoo.fetch("q5")
    assert server.agent == f"factorzoo/{factorzoo.__version__}"


def test_a_busy_server_is_asked_again(server):
    server.files[Q5], server.busy = CONTENT, [(503,), (429,)]
    assert factorzoo.fetch("q5")["sha256"][0] == hashlib.sha256(CONTENT).hexdigest()


@pytest.mark.parametrize("busy", [[], [(429,)] * 3, [(403, "Quota exceeded")]])
def test_a_used_up_quota_is_explained(server, busy):
    server.files[Q5] = b"<!DOCTYPE html><title>Quota exceeded</title>"
    server.busy = list(busy)
    with pytest.raises(factorzoo.DownloadError, match=r"quota is used up.*try again later"):
        factorzoo.fetch("q5")
    assert not list(server.cache.iterdir())


def test_half_a_parquet_file_is_not_cached(server):
    serve_osap(server, "2026.10", 0)
    server.files = {name: content[:-9] for name, content in server.files.items()}
    with pytest.raises(factorzoo.DownloadError, match="other than the whole file"):
        factorzoo.fetch("osap")


def test_addresses_are_https_and_follow_region_and_weighting():
    files = [file for data in DATASETS.values() for file in (*data.returns, *data.catalogs)]
    assert all(file.url.startswith("https://") for file in files)
    assert unquote(jkp("JPN", "ew").returns[0].url).endswith(
        "/[jpn]_[all_factors]_[monthly]_[ew].zip"
    )
    assert DATASETS["newb6"].returns[2].url.startswith("https://faculty.wharton.upenn.edu/")
    for release, branch in ((None, "Data-Release-2026.10"), ("2025.10", "2025.10")):
        assert [file.url.partition("/resolve/")[2] for (file,) in vars(osap(release)).values()] == [
            f"{branch}/Portfolios/Full%20Sets%20OP/PredictorPortsFull.parquet",
            f"{branch}/SignalDoc.csv",
        ]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("jkp::location=../x", "no JKP location"),
        ("ff7", "no data set"),
        ("osap::release=2019.01", "releases are 2026.10, 2025.10"),
        ("osap::weighting=ew", "does not apply"),
        ("q5::release=../x", "its last year"),
        ("ff3::release=2024", "no releases"),
    ],
)
def test_a_name_that_stands_for_no_file_is_refused(name, message):
    with refused(message):
        factorzoo.fetch(name)
