"""Compare every command's tables with those of an older checkout, on the demo and the real files.

    python benchmarks/same_tables.py CHECKOUT FOLDER [JOB ...]

The older checkout's runs are kept in FOLDER, and used again. A job is picked by the start of its
name. New tables and columns are fine; each old column that is gone or differs is listed, and the
exit status is then 1.
"""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
from harness import FF6, FF6_OPTIONS, JKP, OSAP, SHARED

from factorzoo.simulation.extracts import simulate_extracts

STOCKS = SHARED / "stocks"
WINDOW = ["--start", "1985-01", "--end", "2024-12"]
JKP_ZOO = [JKP, "--catalog", SHARED / "jkp" / "factor_details.xlsx"]
OSAP_ZOO = [OSAP, "--catalog", SHARED / "osap" / "SignalDoc.csv"]
MODELS = ["--model", SHARED / "q" / "q5_factors_monthly_2023.csv", "--model", FF6[0]]
WIDE = ["--timing", "same-month", "--spread", "spread", "--weight", "dollar_volume"]
PANEL = [STOCKS / "us_monthly_panel.parquet", "--returns", "ret_exc", "--timing", "same-month"]
SHORT_SCAN = [*FF6_OPTIONS, *WINDOW, "--max-size", "3"]


def jobs(folder):
    """Each job's arguments. `folder` is where the same checkout's runs are."""
    extracts = simulate_extracts(stocks=60, years=8).write(folder / "extracts")
    crsp = extracts.pop("crsp_monthly")
    files = [x for name, path in extracts.items() for x in (f"--{name.replace('_', '-')}", path)]
    wide, trees = STOCKS / "us_wide_panel.parquet", SHARED / "ptree" / "test_asset_ptree_1.csv"
    assets = f"{trees}::first-month=1981-01::returns=excess"
    return {
        "demo": ["demo"],
        "sort-wide": ["sort", wide, *WIDE, *FF6_OPTIONS],
        "sort-many": ["sort", *PANEL, "--portfolio", "quintiles"],
        "audit-jkp": ["audit", JKP, *WINDOW],
        "audit-alphas": ["audit", OSAP, *FF6_OPTIONS, *WINDOW],
        "vet-member": ["vet", f"{OSAP}::columns=Mom12m", "--zoo", *OSAP_ZOO, *FF6_OPTIONS],
        "vet-quoted": ["vet", "--mean", "1", "--t", "2.54", "--tried", "10"],
        "vet-stocks": ["vet", f"{wide}::columns=momentum", *WIDE, *FF6_OPTIONS],
        "rank-osap": ["rank", *OSAP_ZOO, *FF6_OPTIONS, *MODELS],
        "rank-jkp": ["rank", *JKP_ZOO, *FF6_OPTIONS, "--cost", "0.1"],
        "scan": ["scan", *JKP_ZOO, *FF6_OPTIONS, *WINDOW],
        "evaluate": ["evaluate", folder / "scan", "--set-size", "3", "--test-assets", assets],
        "walk-forward": ["walk-forward", *JKP_ZOO, *SHORT_SCAN, "--stability", "--bootstraps", "5"],
        "robustness": ["robustness", *JKP_ZOO, *MODELS, "--start", "1985-01", "--max-size", "3"],
        "select": ["select", *JKP_ZOO, *FF6_OPTIONS, *MODELS, "--bootstraps", "20"],
        "combine-osap": ["combine", *OSAP_ZOO, "--cost", "0.1", *FF6_OPTIONS],
        "combine-jkp": ["combine", *JKP_ZOO],
        "base-rate-osap": ["base-rate", *OSAP_ZOO],
        "base-rate-panel": ["base-rate", *PANEL, "--catalog", STOCKS / "catalog.csv"],
        "simulate": ["simulate", "--runs", "500"],
        "build-panel": ["build-panel", crsp, *files],
    }


def run(checkout, arguments, out):
    command = [sys.executable, "-m", "factorzoo", *map(str, arguments), "--out", out]
    environment = os.environ | {"PYTHONPATH": str(checkout / "src")}
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=environment)


def same(old, new):
    if not (old.dtype.is_numeric() and new.dtype.is_numeric()):
        return old.cast(pl.String).equals(new.cast(pl.String))
    return np.allclose(old.to_numpy(), new.to_numpy(), rtol=1e-7, atol=1e-9, equal_nan=True)


def difference(old_file, new_file):
    if not new_file.exists():
        return "is gone"
    old, new = (
        pl.read_csv(file, infer_schema_length=None, raise_if_empty=False)
        for file in (old_file, new_file)
    )
    if old.height != new.height:
        return f"has {new.height} rows, not {old.height}"
    changed = [x.name for x in old if x.name not in new.columns or not same(x, new[x.name])]
    return changed and f"differs in {', '.join(changed)}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("picked", nargs="*", default=[""])
    given = parser.parse_args()
    old, new = given.folder / "old", given.folder / "new"
    shutil.rmtree(new, ignore_errors=True)
    old_jobs, new_jobs, differing = jobs(old), jobs(new), 0
    for name in (name for name in old_jobs if name.startswith(tuple(given.picked))):
        if not (old / name).exists():
            run(given.checkout.resolve(), old_jobs[name], old / name)
        run(Path(__file__).resolve().parents[1], new_jobs[name], new / name)
        tables = [file.relative_to(old) for file in sorted((old / name).rglob("*.csv"))]
        found = {table: text for table in tables if (text := difference(old / table, new / table))}
        print(f"{name}: {len(tables) - len(found)} of {len(tables)} tables are equal", flush=True)
        for table, text in found.items():
            print(f"  {table} {text}")
        differing += len(found)
    sys.exit(1 if differing else 0)


if __name__ == "__main__":
    main()
