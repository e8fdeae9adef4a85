"""Refit the prior that `vet` uses when it is given no zoo.

    python examples/fit_prior.py DATA_FOLDER

The folder holds osap/ and french/. Only aggregates are written, and no series.
"""

import argparse
import json
from dataclasses import asdict
from datetime import date
from pathlib import Path

import numpy as np

from factorzoo.commands.common import shipped_prior
from factorzoo.commands.vet import forerunners
from factorzoo.commands.vet.inputs import Identity
from factorzoo.data.catalog import read_catalog
from factorzoo.data.files.months import format_month
from factorzoo.data.series.reading import read_benchmark, read_zoo

TARGET = Path(shipped_prior.__file__).with_name(shipped_prior.SHIPPED_FILE)


def fitted(folder):
    zoo = read_zoo(folder / "osap" / "PredictorLSretWide.csv")
    catalog = read_catalog(folder / "osap" / "SignalDoc.csv")
    six_factors = read_benchmark(sorted((folder / "french").glob("F-F_*.zip")))
    found = forerunners.find_forerunners(
        zoo, catalog, six_factors, Identity((), None), zoo.last, None
    )
    last = format_month(found.last)
    return {
        "source": f"Chen and Zimmermann's Open Source Asset Pricing (release 2025.10), to {last}",
        "alphas": "against the five factors of Fama and French, and momentum",
        "last": last,
        "count": found.count,
        "volatility": found.volatility,
        "mean": asdict(found.mean),
        "alpha": asdict(found.alpha),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    stored = {"fitted": str(date.today()), **fitted(parser.parse_args().folder)}
    exact = json.dumps(stored, default=np.ndarray.tolist)
    rounded = json.loads(exact, parse_float=lambda text: float(f"{float(text):.6g}"))
    lines = [f" {json.dumps(key)}: {json.dumps(value)}" for key, value in rounded.items()]
    TARGET.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
