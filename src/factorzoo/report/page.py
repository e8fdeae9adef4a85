"""What a report says, apart from how it is drawn. All text here is plain text, never markup."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

import polars as pl

from factorzoo.report.references import Work
from factorzoo.report.wording import MISSING, number

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FigureKind: TypeAlias = Literal["svg", "pdf", "png"]

# The most rows of one table that a report shows.
MAX_ROWS = 1_000
_DECIMALS = r"\.[1-9]\d*f"


@dataclass(frozen=True)
class Sparkline:
    """Draws a column of lists on a common scale: as a line, or as bars up and down from 0."""

    low: float
    high: float
    bars: bool = False


@dataclass(frozen=True)
class Column:
    """A heading, with its unit, and a format specification such as `.2f`, `,d` or `.0%`.

    `below` names a column of the frame, such as t-statistics, to show in brackets under each
    value, in `below_format`. Neighbours with the same `group` share it as an upper heading.
    """

    label: str
    format: str = ""
    sparkline: Sparkline | None = None
    below: str | None = None
    below_format: str = ".2f"
    group: str = ""

    def show(self, value: Any, spec: str | None = None) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        if value is None or isinstance(value, int | float):
            return number(value, spec or self.format or (",d" if isinstance(value, int) else ".2f"))
        return str(value)


class Cell(NamedTuple):
    """A value, its text, and the text that stands under it."""

    value: Any
    text: str
    below: str = ""


class RowGroup(NamedTuple):
    """One panel of a table. A table without panels is one group with no title."""

    title: str
    rows: list[dict[str, Cell]]


@dataclass(frozen=True, eq=False)
class TableView:
    """Some columns of a table, for the page and for LaTeX. `name` is unique on its page.

    `panel` names a column of the frame whose values head the groups of rows, and `row_format` one
    whose values, where not null, replace the format of that row's numbers. `shows` names the
    result's tables that it stands for, by which it can be asked for too.
    """

    name: str
    caption: str
    frame: pl.DataFrame
    columns: Mapping[str, Column]
    note: str = ""
    panel: str | None = None
    row_format: str | None = None
    shows: tuple[str, ...] = ()

    def with_digits(self, digits: int) -> "TableView":
        """With so many decimals, but for counts, percentages and the figures in brackets."""
        decimals, frame = f".{digits}f", self.frame
        columns = {
            name: replace(column, format=re.sub(_DECIMALS, decimals, column.format or decimals))
            if frame.schema[name].is_float()
            else column
            for name, column in self.columns.items()
        }
        if self.row_format:
            formats = pl.col(self.row_format).cast(pl.String)
            frame = frame.with_columns(formats.str.replace(_DECIMALS, decimals))
        return replace(self, frame=frame, columns=columns)

    def is_numeric(self, column: str) -> bool:
        return self.frame.get_column(column).dtype.is_numeric()

    @property
    def sortable(self) -> bool:
        """Long tables are, unless their rows belong in their places, as a regression's do."""
        if self.frame.height <= 8 or self.panel or self.row_format:
            return False
        return "" not in self.frame[next(iter(self.columns))].to_list()

    @property
    def text_columns(self) -> dict[str, Column]:
        return {name: column for name, column in self.columns.items() if not column.sparkline}

    def row_groups(self, most_rows: int | None = None) -> list[RowGroup]:
        """The first rows as cells, gathered under their panels in the order that those appear."""
        groups: dict[str, list[dict[str, Cell]]] = {}
        for row in self.frame[:most_rows].iter_rows(named=True):
            title = row[self.panel] if self.panel else None
            spec = row[self.row_format] if self.row_format else None
            cells = {name: _cell(column, row, name, spec) for name, column in self.columns.items()}
            groups.setdefault("" if title is None else str(title), []).append(cells)
        return [RowGroup(*group) for group in groups.items()]


def _cell(column: Column, row: Mapping[str, Any], name: str, spec: str | None) -> Cell:
    if column.sparkline:
        return Cell(row[name], "")
    below = column.show(row[column.below], column.below_format) if column.below else MISSING
    return Cell(row[name], column.show(row[name], spec), "" if below == MISSING else f"({below})")


def upper_headings(columns: Iterable[Column]) -> list[tuple[str, int]]:
    """Each upper heading with the number of columns under it. Empty if no column has one."""
    runs = [(title, len(list(run))) for title, run in groupby(column.group for column in columns)]
    return runs if any(title for title, _ in runs) else []


@dataclass(frozen=True)
class Chart:
    """A figure that is drawn on request. `draw` fills an empty Figure of `size` inches."""

    name: str
    caption: str
    draw: Callable[["Figure"], object]
    size: tuple[float, float] = (8.0, 3.4)


Block: TypeAlias = str | TableView | Chart


@dataclass(frozen=True)
class Section:
    """A heading, then paragraphs, tables and charts. A block that is None is skipped."""

    title: str
    blocks: Sequence[Block | None]


@dataclass(frozen=True)
class Fact:
    """A headline number, formatted with its unit."""

    label: str
    value: str
    detail: str = ""


@dataclass(frozen=True)
class Headline:
    """What a run says first. It is saved with the run, which then says the same for ever.

    The `finding` is at most three sentences: the verdict, its main figure, and the one thing most
    likely to overturn it.
    """

    finding: str
    facts: Sequence[Fact] = ()
    caveats: Sequence[str] = ()


@dataclass(frozen=True)
class Page:
    """A report. The terminal summary is its finding, facts, caveats and `summary_table`.

    A command's `report` leaves the finding, facts and caveats empty: `Result.page` fills them in.
    `methods` is a paragraph for a paper, with this run's settings. `references` are its sources.
    Unless it `names_its_models` wherever they matter, each table for a paper gets the benchmark's.
    Unless it `names_its_data`, each gets the name of the first input, which is then the main one.
    """

    title: str
    finding: str = ""
    facts: Sequence[Fact] = ()
    caveats: Sequence[str] = ()
    sections: Sequence[Section] = ()
    summary_table: TableView | None = None
    links: Mapping[str, str] = field(default_factory=dict)
    methods: str = ""
    references: Sequence[Work] = ()
    names_its_models: bool = False
    names_its_data: bool = False

    def _blocks(self) -> Iterator[Block | None]:
        return (block for section in self.sections for block in section.blocks)

    @property
    def charts(self) -> dict[str, Chart]:
        return {block.name: block for block in self._blocks() if isinstance(block, Chart)}

    @property
    def tables(self) -> dict[str, TableView]:
        return {block.name: block for block in self._blocks() if isinstance(block, TableView)}
