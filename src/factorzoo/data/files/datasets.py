"""The publishers' files behind short names such as `jkp` and `ff6`."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from urllib.parse import quote

from factorzoo.errors import listed, require

# Each release of OSAP that has a catalog, with its branch at the publisher's. The default is first.
OSAP_RELEASES = {
    "2026.10": "Data-Release-2026.10",
    **{name: name for name in ("2025.10", "2024.10", "2024.08", "2023.08", "2022.04", "2022.03")},
}
_OSAP_WITHOUT_LOOK_AHEAD = "2024.10"
_Q5_RELEASE = "2025"


@dataclass(frozen=True)
class Publisher:
    page: str
    citation: str
    terms: str


@dataclass(frozen=True)
class RemoteFile:
    """A file to download, the name it gets in the cache, and the columns that are meant."""

    name: str
    url: str
    publisher: Publisher
    columns: str | None = None
    release: str | None = None


@dataclass(frozen=True)
class Dataset:
    returns: tuple[RemoteFile, ...]
    catalogs: tuple[RemoteFile, ...] = ()


_FRENCH = Publisher(
    "https://mba.tuck.dartmouth.edu/pages/faculty/ken.french/data_library.html",
    "Kenneth R. French's data library; Fama and French (1993, 2015).",
    "Copyright Eugene F. Fama and Kenneth R. French.",
)
_JKP = Publisher(
    "https://jkpfactors.com",
    "Jensen, Kelly and Pedersen (2023), Journal of Finance 78(5).",
    "Licensed CC BY-NC 4.0: non-commercial use, with credit.",
)
_OSAP = Publisher(
    "https://www.openassetpricing.com/data/",
    "Chen and Zimmermann (2022), Open Source Cross-Sectional Asset Pricing.",
    "Cite the authors; their catalog is under GPL-2.",
)
_GLOBAL_Q = Publisher(
    "https://global-q.org/factors.html",
    "Hou, Xue and Zhang (2015), Review of Financial Studies 28(3).",
    "See global-q.org for the terms.",
)
_LIQUIDITY = Publisher(
    "https://fnce.wharton.upenn.edu/profile/stambaug/",
    "Pástor and Stambaugh (2003), Journal of Political Economy 111(3).",
    "See the authors' page for the terms.",
)
_AQR = Publisher(
    "https://www.aqr.com/Insights/Datasets",
    "AQR; Frazzini and Pedersen (2014); Asness and Frazzini (2013).",
    "Copyright of the authors; see each workbook's Disclosures sheet.",
)


def _file(folder: str, name: str, publisher: Publisher, columns: str | None = None) -> RemoteFile:
    return RemoteFile(name, f"https://{folder}/{name.replace(' ', '%20')}", publisher, columns)


def _french(name: str) -> RemoteFile:
    return _file("mba.tuck.dartmouth.edu/pages/faculty/ken.french/ftp", f"{name}_CSV.zip", _FRENCH)


def _aqr(name: str, factor: str) -> RemoteFile:
    folder = "www.aqr.com/-/media/AQR/Documents/Insights/Data-Sets"
    return _file(folder, f"{name}-Factors-Monthly.xlsx", _AQR, f"USA:{factor}")


def jkp(location: str | None = None, weighting: str | None = None) -> Dataset:
    location, weighting = (location or "usa").lower(), (weighting or "vw_cap").lower()
    require(
        re.fullmatch(r"[a-z_]+", location),
        f"{location!r} is no JKP location. Give a code such as usa, jpn, developed or world.",
    )
    require(
        weighting in ("vw_cap", "vw", "ew"),
        f"JKP's weightings are vw_cap, vw and ew, not {weighting!r}.",
    )
    parts = (location, "all_factors", "monthly", weighting)
    remote = "_".join(f"%5B{part}%5D" for part in parts)
    url = f"https://jkpfactors-data.s3.amazonaws.com/public/{remote}.zip"
    code = "raw.githubusercontent.com/bkelly-lab/ReplicationCrisis/master/GlobalFactors"
    return Dataset(
        (RemoteFile("_".join(parts) + ".zip", url, _JKP),),
        (_file(code, "Cluster Labels.csv", _JKP), _file(code, "Factor Details.xlsx", _JKP)),
    )


def osap(release: str | None = None) -> Dataset:
    """The returns and the catalog of one release, which is written 2025.10, 2025-10 or 202510."""
    name = re.sub(r"^(\d{4})-?(\d\d)$", r"\1.\2", str(release or next(iter(OSAP_RELEASES))))
    require(
        name in OSAP_RELEASES,
        f"OSAP's releases are {listed(OSAP_RELEASES)}, not {release!r}. For another, download its "
        f"returns and catalog from {_OSAP.page} and give their paths.",
    )
    citation = f"{_OSAP.citation} Release {name}."
    if name < _OSAP_WITHOUT_LOOK_AHEAD:
        citation += (
            f" Its AnnouncementReturn looks ahead, which release {_OSAP_WITHOUT_LOOK_AHEAD} mended."
        )
    home = (
        f"https://huggingface.co/datasets/OpenSourceAP/CrossSection/resolve/{OSAP_RELEASES[name]}"
    )

    def file(folder: str, stem: str) -> tuple[RemoteFile]:
        url, publisher = f"{home}/{quote(folder)}{stem}", replace(_OSAP, citation=citation)
        return (RemoteFile(f"osap_{name}_{stem}", url, publisher, release=name),)

    return Dataset(
        file("Portfolios/Full Sets OP/", "PredictorPortsFull.parquet"), file("", "SignalDoc.csv")
    )


def q5(release: str | None = None) -> Dataset:
    """A release is named after the last year in it."""
    year = str(release or _Q5_RELEASE)
    require(
        re.fullmatch(r"20\d\d", year),
        f"A release of q5 is its last year, such as {_Q5_RELEASE}, not {release!r}.",
    )
    folder = "global-q.org/uploads/1/2/2/6/122679606"
    file = _file(folder, f"q5_factors_monthly_{year}.csv", _GLOBAL_Q)
    return Dataset((replace(file, release=year),))


# The data sets that come in several forms: the function for each, and the options that it takes.
VARIANTS: Mapping[str, tuple[Callable[..., Dataset], tuple[str, ...]]] = {
    "jkp": (jkp, ("location", "weighting")),
    "osap": (osap, ("release",)),
    "q5": (q5, ("release",)),
}

_FF3, _FF5 = _french("F-F_Research_Data_Factors"), _french("F-F_Research_Data_5_Factors_2x3")
_WHARTON = "faculty.wharton.upenn.edu/wp-content/uploads/2016/11"

DATASETS = {
    "jkp": jkp(),
    "osap": osap(),
    "capm": Dataset((replace(_FF3, columns="Mkt-RF"),)),
    "ff3": Dataset((_FF3,)),
    "ff5": Dataset((_FF5,)),
    "ff6": Dataset((_FF5, _french("F-F_Momentum_Factor"))),
    "q5": q5(),
    "newb6": Dataset(
        (
            replace(_FF5, columns="Mkt-RF"),
            replace(q5().returns[0], columns="ROE,IA"),
            _file(_WHARTON, "liq_data_1962_2025.txt", _LIQUIDITY),
            _aqr("Betting-Against-Beta-Equity", "BAB"),
            _aqr("The-Devil-in-HMLs-Details", "HMLD"),
        ),
    ),
}
