"""What a report says, apart from how it is drawn. All text here is plain text, never markup."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias

import polars as pl

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Sparkline:
    """Draws a column of lists on a common scale: as a line, or as bars up and down from 0."""

    low: float
    high: float
    bars: bool = False


@dataclass(frozen=True)
class Column:
    """A heading, with its unit, and a format specification such as `.2f`, `,d` or `.0%`.

    `below` names a column of the frame, such as t-statistics, to show in brackets under each value.
    """

    label: str
    format: str = ""
    sparkline: Sparkline | None = None
    below: str | None = None

    def show(self, value: Any) -> str:
        if value is None or (isinstance(value, float) and math.isnan(value)):
            return "–"
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, int | float):
            text = format(value, self.format or (",d" if isinstance(value, int) else ".2f"))
            return text.replace("-", "−") if text.strip("-0.%") else text.lstrip("-")
        return str(value)


@dataclass(frozen=True, eq=False)
class TableView:
    """Some columns of a table, for the page and for LaTeX. `name` is unique on its page.

    `panel` names a column of the frame whose values head the groups of rows, and `row_format` one
    whose values, where not null, replace the format of that row's numbers.
    """

    name: str
    caption: str
    frame: pl.DataFrame
    columns: Mapping[str, Column]
    note: str = ""
    panel: str | None = None
    row_format: str | None = None

    def is_numeric(self, column: str) -> bool:
        return self.frame.schema[column].is_numeric()

    @property
    def sortable(self) -> bool:
        """Long tables are, unless a row has no label, as where errors stand below estimates."""
        return self.frame.height > 8 and "" not in self.frame[next(iter(self.columns))].to_list()

    @property
    def text_columns(self) -> dict[str, Column]:
        return {name: column for name, column in self.columns.items() if not column.sparkline}

    def text_rows(self) -> list[list[str]]:
        columns = self.text_columns
        return [
            [column.show(value) for column, value in zip(columns.values(), row, strict=True)]
            for row in self.frame.select(list(columns)).iter_rows()
        ]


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
class Page:
    """A report. The terminal summary is its finding, facts, caveats and `summary_table`."""

    title: str
    finding: str
    facts: Sequence[Fact] = ()
    caveats: Sequence[str] = ()
    sections: Sequence[Section] = ()
    summary_table: TableView | None = None
    links: Mapping[str, str] = field(default_factory=dict)

    def _blocks(self) -> Iterator[Block | None]:
        return (block for section in self.sections for block in section.blocks)

    @property
    def charts(self) -> dict[str, Chart]:
        return {block.name: block for block in self._blocks() if isinstance(block, Chart)}

    @property
    def tables(self) -> dict[str, TableView]:
        return {block.name: block for block in self._blocks() if isinstance(block, TableView)}
