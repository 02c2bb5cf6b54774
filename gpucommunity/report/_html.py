"""HTML from templates, which escape all that they are given."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import pandas as pd

from ..backend import PANDAS, Frame
from ._style import colours
from ._words import printable, time_labels

_COMMUNITY_COLUMNS = ("partition", "runner_up", "confused_with", "previous")
_NUMBERINGS = (*_COMMUNITY_COLUMNS, "block", "core")
_LONGEST_ID = 80
_NOTEBOOK_ROWS = 5


class Cell(NamedTuple):
    text: str
    colour: str | None = None


class Table(NamedTuple):
    headings: list[str]
    is_number: list[bool]
    rows: list[tuple[Cell, ...]]
    n_rows: int


def table_of(frame: Frame, most: int) -> Table:
    """Return a frame's first rows as text, with each community's number in its colour."""
    head = PANDAS.adopt(frame.head(most))
    times = {name: time_labels(head[name]) for name in ("window", "end") if name in head}
    head = head.assign(**times)
    coloured = _COMMUNITY_COLUMNS if "partition" in head else (*_COMMUNITY_COLUMNS, "block")
    cells = [
        [_cell(name, value, name in coloured) for value in head[name].tolist()] for name in head
    ]
    is_number = [name != "vertex" and pd.api.types.is_numeric_dtype(head[name]) for name in head]
    return Table(list(head.columns), is_number, list(zip(*cells, strict=True)), len(frame))


def notebook_summary(table: str | None = None) -> Callable[[Any], str]:
    """Return a `_repr_html_` method: the object's `repr`, over the top of the named table."""

    def _repr_html_(self: Any) -> str:
        lines = repr(self).removeprefix("<").replace(">\n", "\n", 1).removesuffix(">").splitlines()
        return summary_html(lines, table, table and getattr(self, table), _NOTEBOOK_ROWS)

    return _repr_html_


def summary_html(lines: Sequence[str], name: str | None, frame: Frame, most: int) -> str:
    return render("summary", lines=lines, table=name and table_of(frame, most), name=name)


def text_table(frame: Frame, most: int) -> list[str]:
    """Return a frame's first rows as lines of aligned columns."""
    table = table_of(frame, most)
    rows = [table.headings, *([cell.text for cell in row] for row in table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.rjust, row, widths)) for row in rows]
    return lines + [f"and {len(frame) - most:,} more"] * (len(frame) > most)


def render(template: str, **values: Any) -> str:
    return _templates().get_template(f"{template}.html.j2").render(values)


@cache
def _templates() -> Any:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    loader = PackageLoader(__package__)
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)


def _cell(name: str, value: Any, is_coloured: bool) -> Cell:
    if name in _NUMBERINGS and isinstance(value, int):
        colour = colours(value).item() if is_coloured else None
        return Cell("\N{EN DASH}") if value < 0 else Cell(str(value), colour)
    if name != "vertex" and pd.isna(value):
        return Cell("\N{EN DASH}")
    if name == "p_value":
        return Cell(f"{value:.1g}" if value else "< 1e-300")
    if name == "vertex" or not isinstance(value, int | float):
        return Cell(short_id(value) if name == "vertex" else printable(str(value)))
    if isinstance(value, bool):
        return Cell("yes" if value else "no")
    return Cell(f"{value:,}" if isinstance(value, int) else f"{value:,.3f}")


def short_id(value: object) -> str:
    text = str(value)
    return printable(text if len(text) <= _LONGEST_ID else f"{text[:_LONGEST_ID]}...")
