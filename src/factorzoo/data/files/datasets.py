"""The publishers' files behind short names such as `jkp` and `ff6`."""

import re
from dataclasses import dataclass, replace

from factorzoo.errors import require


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
    "https://faculty.chicagobooth.edu/lubos-pastor/data",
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


_FF3, _FF5 = _french("F-F_Research_Data_Factors"), _french("F-F_Research_Data_5_Factors_2x3")
_Q5 = _file("global-q.org/uploads/1/2/2/6/122679606", "q5_factors_monthly_2024.csv", _GLOBAL_Q)
_OSAP_URL = "https://drive.google.com/uc?export=download&id=1JyhcF5PRKHcputlioxlu5j5GyLo4JYyY"
_OSAP_CODE = "raw.githubusercontent.com/OpenSourceAP/CrossSection/master"
_PASTOR = "faculty.chicagobooth.edu/-/media/faculty/lubos-pastor/data"

DATASETS = {
    "jkp": jkp(),
    "osap": Dataset(
        (RemoteFile("PredictorLSretWide.csv", _OSAP_URL, _OSAP),),
        (_file(_OSAP_CODE, "SignalDoc.csv", _OSAP),),
    ),
    "capm": Dataset((replace(_FF3, columns="Mkt-RF"),)),
    "ff3": Dataset((_FF3,)),
    "ff5": Dataset((_FF5,)),
    "ff6": Dataset((_FF5, _french("F-F_Momentum_Factor"))),
    "q5": Dataset((_Q5,)),
    "newb6": Dataset(
        (
            replace(_FF5, columns="Mkt-RF"),
            replace(_Q5, columns="ROE,IA"),
            _file(_PASTOR, "liq_data_1962_2025.txt", _LIQUIDITY),
            _aqr("Betting-Against-Beta-Equity", "BAB"),
            _aqr("The-Devil-in-HMLs-Details", "HMLD"),
        ),
    ),
}
