"""What every analysis returns: tables, a summary, a report, figures and a way to save them."""

import html
import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias, TypeVar

import polars as pl

from factorzoo import __version__, registry
from factorzoo.data.files.results import Handover
from factorzoo.data.files.sources import Provenance
from factorzoo.errors import InputError, listed, require
from factorzoo.options.rules import split_names
from factorzoo.report.advice import without_advice
from factorzoo.report.latex import render_latex
from factorzoo.report.page import Headline, Page, Section
from factorzoo.report.provenance import input_caveats, provenance_section
from factorzoo.report.terminal import encodable
from factorzoo.report.text import render_text
from factorzoo.runs import encoding, folder, painter
from factorzoo.runs.exports import (
    SINGLE_FILES,
    checked_label,
    export_files,
    export_kinds,
    styled,
    table_view,
    with_samples,
)
from factorzoo.runs.second_process import is_standing_by

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMAT_VERSION = 3
_REPORT = "report.html"
_BYTES_WORTH_SENDING = 60_000_000

Folder: TypeAlias = str | os.PathLike[str]
# What was left out, how many, and why.
LeftOut: TypeAlias = tuple[str, int, str]
Exhibit = TypeVar("Exhibit")


def left_out_table(rows: Iterable[LeftOut] = ()) -> pl.DataFrame:
    """A result's `left_out`, without the rows that count none."""
    schema = {"item": pl.String, "count": pl.Int64, "reason": pl.String}
    return pl.DataFrame([row for row in rows if row[1]], schema, orient="row")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result:
    """The outcome of one analysis. Its tables are attributes, as Polars frames.

    Attributes:
        settings: Every setting that the numbers depend on.
        inputs: Each input's name, hash, layout and units.
        window: The first and last month used.
        left_out: Everything that was left out: item, count, reason.

    Example:
        >>> import factorzoo
        >>> result = factorzoo.simulate(runs=100)
        >>> "tab:simulate-floor" in result.to_latex("floor")
        True
        >>> result.save("simulation", export="xlsx").name
        'report.html'
    """

    # A subclass names its command, and adds fields that are tables or JSON values.
    command: ClassVar[str]
    # The tables that are too long for a spreadsheet, and so are saved as Parquet.
    long_tables: ClassVar[tuple[str, ...]] = ()

    settings: Mapping[str, Any]
    inputs: tuple[Provenance, ...] = ()
    window: tuple[str, str] | None = None
    left_out: pl.DataFrame = field(default_factory=left_out_table)
    # The files and folders that this result was made from, which saving it must not replace.
    _read_from: tuple[Path, ...] = ()
    _saved_headline: Headline | None = None
    # What loading has to add to a headline that is written afresh.
    _loading_caveats: tuple[str, ...] = ()

    @property
    def finding(self) -> str:
        """The verdict, in at most three sentences. A saved run keeps the one that it had."""
        return self.headline().finding

    def headline(self) -> Headline:
        """The finding with its key figures and caveats, from the command's `headline.py`."""
        if self._saved_headline:
            return self._saved_headline
        write = registry.imported("headline", registry.module_of(self.command, "headline"))
        headline: Headline = write(self)
        return replace(headline, caveats=[*headline.caveats, *self._loading_caveats])

    def report(self) -> Page:
        """What stands under the headline, from the command's `report.py`."""
        page: Page = registry.imported("report", registry.module_of(self.command, "report"))(self)
        return page

    def page(self) -> Page:
        """The whole report, drawn from this result's fields alone."""
        top = self.headline()
        return replace(self.report(), finding=top.finding, facts=top.facts, caveats=top.caveats)

    def handover(self) -> Handover | None:
        """The series that this result stands for as an input, with what is known about each."""
        return None

    def attachments(self) -> Mapping[str, folder.Writer]:
        """Further files to save: each name with a function that writes it to a path."""
        return {}

    def reopened(self, folder: Path) -> Self:
        """This result as `load` returns it, for one that must find its attachments again."""
        return self

    def summary(self) -> str:
        """The finding and the headline numbers, as plain text that `print` can show."""
        return encodable(render_text(self._with_caveats()), sys.stdout)

    def tables(self) -> dict[str, pl.DataFrame]:
        """Every table, by name."""
        return {name: x for name, x in self._fields().items() if isinstance(x, pl.DataFrame)}

    def figure(self, name: str) -> "Figure":
        """One figure of the report, as a Matplotlib figure."""
        from factorzoo.report.figures import draw

        return draw(_named(self.report().charts, name, "figure"))

    def figures(self) -> dict[str, "Figure"]:
        """Every figure of the report, by name."""
        return {name: self.figure(name) for name in self.report().charts}

    def to_latex(
        self,
        name: str,
        *,
        label: str | None = None,
        caption: str | None = None,
        digits: int | None = None,
    ) -> str:
        """One table as LaTeX, for the booktabs and longtable packages.

        Args:
            name: A table of the report, or one of this result's own `tables`.
            label: For `\\ref`. The default is `tab:COMMAND-NAME`.
            caption: Plain text, in place of the report's caption.
            digits: The decimals of the estimates. Counts and t-statistics in brackets keep theirs.
        """
        page = self.report()
        view = styled(table_view(page, self.tables(), name), caption, digits)
        alone = self._for_a_paper(replace(page, sections=[Section("", [view])]))
        return render_latex(alone.tables[view.name], self.command, checked_label(label))

    def to_html(self) -> str:
        """The report, as one self-contained page."""
        return _html(self._whole_page(), dict)

    def save(self, out: Folder, *, export: str | Sequence[str] = ()) -> Path:
        """Write `report.html`, a CSV per table and `run.json`, all or none. `load` reads them.

        Args:
            out: The folder. Only files from an earlier run of the same command are replaced.
            export: Any of `"latex"` (the tables, and a document with its figures), `"xlsx"` (one
                workbook), and `"pdf"` and `"png"` (the figures).

        Returns:
            The path of the report.
        """
        tables, page = self.tables(), self._whole_page()
        order_drawings(self, page)
        drawings = partial(painter.collect, self, page.charts)
        files: dict[str, folder.Writer] = {
            self._file_of(name): partial(encoding.write_table, table)
            for name, table in tables.items()
        }
        files |= {**self._exports(export_kinds(export)), **self.attachments()}
        # It comes last, since its figures may be drawn elsewhere meanwhile.
        files[_REPORT] = lambda path: path.write_bytes(_html(page, drawings).encode())
        values = {name: value for name, value in self._fields().items() if name not in tables}
        manifest = {
            "format_version": FORMAT_VERSION,
            "package_version": __version__,
            "command": self.command,
            **{name: values.pop(name) for name in ("settings", "inputs", "window")},
            "headline": self.headline(),
            "handover": self.handover(),
            "left_out": self.left_out.to_dicts(),
            "values": values,
            "tables": {name: encoding.column_types(table) for name, table in tables.items()},
        }
        target = Path(out).expanduser()
        folder.write_folder(target, encoding.to_json(manifest), files, self._read_from)
        return target / _REPORT

    @classmethod
    def check_output(
        cls,
        out: Folder | None,
        export: str | Sequence[str] = (),
        inputs: Iterable[Path] = (),
    ) -> None:
        """Refuse now, before the work, an `out` or `export` that saving would refuse."""
        kinds = export_kinds(export)
        require(out is not None or not kinds, "--export needs --out, a folder.")
        if out is not None:
            names = [_REPORT, *(name for kind, name in SINGLE_FILES.items() if kind in kinds)]
            names += [cls._file_of(f.name) for f in fields(cls) if "DataFrame" in str(f.type)]
            folder.check_folder(Path(out).expanduser(), cls.command, names, inputs)

    @classmethod
    def _file_of(cls, table: str) -> str:
        return f"{table}.parquet" if table in cls.long_tables else f"{table}.csv"

    def _fields(self) -> dict[str, Any]:
        return {item.name: getattr(self, item.name) for item in fields(self) if item.name[0] != "_"}

    def _with_caveats(self) -> Page:
        page = self.page()
        return replace(page, caveats=[*page.caveats, *input_caveats(self.inputs)])

    def _for_a_paper(self, page: Page) -> Page:
        factors = split_names(self.settings.get("factors") or ())
        return with_samples(self._without_advice(page), self.window, self.inputs, factors)

    def _without_advice(self, page: Page) -> Page:
        own = {self._file_of(name) for name in self.tables()}
        return without_advice(page, own - {record.name for record in self.inputs})

    def _with_record(self, page: Page) -> Page:
        record = provenance_section(self.settings, self.inputs, self.window, self.left_out)
        return replace(page, sections=[*page.sections, record])

    def _whole_page(self) -> Page:
        return self._with_record(self._with_caveats())

    def _exports(self, kinds: list[str]) -> dict[str, folder.Writer]:
        if not kinds:
            return {}
        page = self._for_a_paper(self._with_caveats())
        whole = self._without_advice(self._with_record(page))
        return export_files(kinds, self.command, page, whole, self.tables())

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        # A frame keeps the report's styles and the notebook's apart.
        look = "width: 100%; height: 42rem; border: 0"
        page = html.escape(self.to_html().replace("<head>", '<head><base href="about:srcdoc">', 1))
        return f'<iframe title="factorzoo report" style="{look}" srcdoc="{page}"></iframe>'


def order_drawings(result: Result, page: Page | None = None) -> None:
    """Have the command's second process, if it has one, begin on the figures that `save` needs."""
    size = sum(table.estimated_size() for table in result.tables().values())
    if is_standing_by() and size < _BYTES_WORTH_SENDING:
        painter.order(result, result._fields(), (page or result.report()).charts)


def _html(page: Page, drawings: Callable[[], Mapping[str, bytes]]) -> str:
    from factorzoo.report.html import render_html

    return render_html(page, drawings)


def _named(exhibits: Mapping[str, Exhibit], name: str, what: str) -> Exhibit:
    if name not in exhibits:
        raise InputError(f"The report has no {what} {name!r}. It has {listed(exhibits, 40)}.")
    return exhibits[name]
