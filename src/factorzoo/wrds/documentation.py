"""The reference page on the variables, written from their declarations.

python -m factorzoo.wrds.documentation > docs/reference/variables.md
"""

from collections.abc import Iterable, Mapping, Sequence

from factorzoo.wrds import requirements, spreads, variables
from factorzoo.wrds.readers import compustat, crsp, delistings
from factorzoo.wrds.reductions import MIN_DAYS
from factorzoo.wrds.variables.declaration import DIFFERS, GHZ, OSAP, PYANOMALY, READING, Variable
from factorzoo.wrds.variables.differences import DIFFERENCES
from factorzoo.wrds.variables.terms import GLOSSARY

_INTRODUCTION = f"""\
# The 85 variables

These are the variables that [`build-panel`](../guides/build-panel.md) makes. The numbers, the
paper's names and the months of publication are those of Table 1 in Chinco, Neuhierl and Weber
(2019). That table gives a few words for each and cites no source, so the definitions are ours, and
the source papers and directions are model-labelled. Direction +1 means that high values should earn
more. The source papers themselves were not opened.

The column *Basis* says what each formula was compared with. A check covers the formula. It does not
cover that source's sample filters, its timing, or its stand-ins for blank items.

| Basis | Meaning | Variables |
|---|---|---|
| {OSAP} | Agrees with the code or the catalog (`SignalDoc.csv`) of Chen and Zimmermann's Open \
Source Asset Pricing. | {{}} |
| {GHZ} | Agrees with a public adaptation of the SAS program of Green, Hand and \
Zhang (2017). | {{}} |
| {PYANOMALY} | Agrees with the code of Chulwoo Han's PyAnomaly. | {{}} |
| {DIFFERS} | Another window or input than theirs: see [the last table](#differences). | {{}} |
| {READING} | Not compared, or Table 1's words describe something else. | {{}} |

A value is missing where an input is missing, unless the definition says otherwise, and where a
denominator is zero or negative. Nothing is winsorised. Windows and lags go by the calendar, and
"the last month" is the one before the return. A statistic of one month's daily data needs
{MIN_DAYS} days."""


def reference_page() -> str:
    """The page, as Markdown."""
    bases = (OSAP, GHZ, PYANOMALY, DIFFERS, READING)
    counts = (sum(v.basis == basis for v in variables.ALL) for basis in bases)
    parts = [
        _INTRODUCTION.format(*counts),
        "## Columns to download",
        "Names may be in any case. Further columns are ignored.",
        _table(("Extract", "Columns"), _downloads()),
        "## From CRSP's monthly file",
        _definitions(variables.MONTHLY),
        "## From CRSP's daily file",
        _definitions(variables.DAILY),
        "## From Compustat",
        "Lower-case names are Compustat's annual items, in $ millions.",
        _table(("Term", "Meaning"), GLOSSARY.items()),
        _definitions(variables.ANNUAL),
        "## Differences",
        _table(("Name", "Elsewhere"), ((f"`{name}`", how) for name, how in DIFFERENCES.items())),
        "This page is written by `python -m factorzoo.wrds.documentation`. CRSP's columns have "
        "their legacy names in the tables of variables.",
    ]
    return "\n\n".join(parts) + "\n"


def _downloads() -> list[tuple[str, str]]:
    items = requirements.needed_fields(requirements.COMPUSTAT)
    daily = ["permno", "date", *requirements.needed_fields(requirements.DAILY)]
    daily += [f for m in spreads.MEASURES for f in m.fields if f not in daily]
    columns: dict[str, Iterable[str]] = {}
    for layout, names in crsp.MONTHLY_COLUMNS.items():
        columns[f"{layout}, monthly"] = names.values()
        columns[f"{layout}, daily"] = [crsp.DAILY_COLUMNS[layout][field] for field in daily]
    columns["CRSP legacy, delistings"] = delistings.LEGACY_COLUMNS.values()
    columns["CRSP CIZ, delistings"] = delistings.CIZ_COLUMNS.values()
    columns["Compustat annual"] = [*compustat.REPORT_KEYS, *compustat.REPORT_FILTERS, *items]
    columns["Link table"] = [*compustat.LINK_KEYS, *compustat.LINK_FILTERS]
    return [(extract, f"`{' '.join(names)}`") for extract, names in columns.items()]


def _definitions(declared: Sequence[Variable]) -> str:
    header = ("No.", "Name", "Published", "Direction", "Definition", "Columns", "Basis")
    rows = (
        (
            str(v.number),
            f"`{v.name}`<br>{v.label}",
            f"{v.published}<br>{v.citation}",
            "+1" if v.direction > 0 else "−1",
            v.description,
            _columns(v),
            v.basis,
        )
        for v in sorted(declared, key=lambda variable: variable.number)
    )
    return _table(header, rows)


def _columns(variable: Variable) -> str:
    legacy: dict[str, Mapping[str, str]] = {
        requirements.MONTHLY: crsp.MONTHLY_COLUMNS[crsp.LEGACY],
        requirements.DAILY: crsp.DAILY_COLUMNS[crsp.LEGACY],
    }
    needs = requirements.needs(variable)
    return ", ".join(sorted(legacy.get(extract, {}).get(field, field) for extract, field in needs))


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


if __name__ == "__main__":
    print(reference_page(), end="")
