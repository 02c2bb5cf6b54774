"""Rows from a CSV, TSV or whitespace edge list, or from a labelled matrix in one."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...backend import PANDAS, Series
from ...errors import InputError
from .._fields import is_not_number, parse_ids, parse_numbers
from .._ids import frames_of, from_arrow
from .._rows import Rows
from . import _strays
from ._columns import Columns, are_numbers, choose_columns, is_number, unclear_ends
from ._csv import TextTable
from ._header import names_columns
from ._matrices import labelled_matrix_rows
from ._options import ReadOptions

_LEAST_TIMESTAMP = 19_000_101  # as YYYYMMDD; Unix times are larger
_LONG_RUN = 10  # of rising values, which chance hardly gives
_SAMPLE_ROWS = 1000


def text_rows(data: bytes, options: ReadOptions) -> Rows:
    """Read UTF-8 text."""
    table = TextTable(data, options)
    if matrix := _matrix_rows(table):
        return matrix
    layout = table.layout
    if options.comment is None:
        may_be_rows = not layout.named and options.skip_lines is None
        _strays.refuse_edges_among(layout.above * may_be_rows + table.comments, layout)

    def holds_numbers(at: int) -> bool:
        sample = [row[at] for row in layout.body.sample if row[at]]
        return are_numbers(sample or table.columns([at])[0].drop_null()[:_SAMPLE_ROWS].to_pylist())

    columns = choose_columns(
        layout.names,
        _with_positions_named(options, layout.names),
        holds_numbers,
        named=layout.named,
        two_sided=any(re.match(r"%\s*bip\b", line) for line in layout.above),  # KONECT's mark
    )
    by_convention = not layout.named and options.source is None and options.like is None
    if by_convention and len(layout.names) == 3 and options.time is None:
        _refuse_three_words(layout.body.columns, layout.names, options)
    series, n_headers = _read_by_cudf(table, columns) or _read_by_arrow(table, columns)
    if by_convention and options.weight is None and "weight" in columns.positions:
        _refuse_times(series, columns.facts["columns"]["weight"])
    skipped = len(layout.above) + len(table.comments) + n_headers
    facts = columns.facts | {"skipped_lines": skipped}
    return columns.rows(series, callers=PANDAS, first_row=1, facts=facts)


def _with_positions_named(options: ReadOptions, names: list[str]) -> ReadOptions:
    """Let a column be chosen by its number from 1, as it is where there is no header."""
    by_number = {str(n): name for n, name in enumerate(names, start=1) if str(n) not in names}
    given = {
        role: str(getattr(options, role)) for role in ("source", "destination", "weight", "time")
    }
    return replace(options, **{r: by_number[n] for r, n in given.items() if n in by_number})  # type: ignore[arg-type]


def _read_by_arrow(table: TextTable, columns: Columns) -> tuple[list[Series], int]:
    """Return the chosen columns, and the number of headers that were among their rows."""
    text = dict(zip(columns.positions, table.columns(columns.positions.values()), strict=True))
    ids, n_rows = parse_ids(text["source"], text["destination"]), len(text["source"])
    if not pa.types.is_integer(ids[0].type) and table.options.comment != "":
        names = [columns.facts["columns"][role] for role in ("source", "destination")]
        if len(headers := _strays.find_headers(text, names, table.layout)):
            is_edge = ~np.isin(np.arange(n_rows), headers)
            text = {role: column.filter(is_edge) for role, column in text.items()}
            ids = parse_ids(text["source"], text["destination"])
        ids = _without_labels_of_gaps(ids, table)
        if not pa.types.is_integer(ids[0].type) and table.options.comment is None:
            _strays.refuse_odd_rows(*ids)
    text["source"], text["destination"] = ids
    if "weight" in text:
        text["weight"] = _numbers(text["weight"], table)
    return [*map(from_arrow, text.values())], n_rows - len(ids[0])


def _without_labels_of_gaps(ends: list[pa.ChunkedArray], table: TextTable) -> list[pa.ChunkedArray]:
    """A row such as `Total,,15` that is to be dropped must not turn integer IDs into text."""
    if table.options.missing != "drop" or not any(end.null_count for end in ends):
        return ends
    is_whole = pc.and_(*map(pc.is_valid, ends))
    ids = parse_ids(*(pc.if_else(is_whole, end, pa.scalar(None, end.type)) for end in ends))
    return ids if pa.types.is_integer(ids[0].type) else ends


def _read_by_cudf(table: TextTable, columns: Columns) -> tuple[list[Series], int] | None:
    """As `_read_by_arrow`, or None if the file is not clean.

    Only each column's distinct fields come to the host, to be read by the same rules. cuDF's own
    would take 007 for 7, and do not round a fraction as Arrow does.
    """
    if (fields := table.cudf_columns(columns.positions.values())) is None:
        return None
    frames = frames_of(fields[0])
    positions, distinct = zip(*(column.factorize() for column in fields), strict=True)
    text = {
        role: pa.chunked_array([values.to_arrow()]).cast(pa.large_string())
        for role, values in zip(columns.positions, distinct, strict=True)
    }
    ends = [text["source"], text["destination"]]
    text["source"], text["destination"] = parse_ids(*ends)
    if not pa.types.is_integer(text["source"].type) and (
        are_numbers(ends[0][:_SAMPLE_ROWS].to_pylist())
        or _strays.are_header_words(ends[0], table.layout.names).any()
    ):
        return None  # some row may be no edge
    if "weight" in text:
        text["weight"] = _numbers(text["weight"], table)
    parsed = (frames.series(from_arrow(values)) for values in text.values())
    return [values.take(at) for values, at in zip(parsed, positions, strict=True)], 0


def _numbers(text: pa.ChunkedArray, table: TextTable) -> pa.ChunkedArray:
    return parse_numbers(text, table.options.decimal, table.layout.separator)


def _matrix_rows(table: TextTable) -> Rows | None:
    """Read a table of numbers whose first row and first column are labels."""
    (corner, *labels), sample = table.layout.names, table.layout.body.sample
    if table.options.source is not None or names_columns(labels, table.options):
        return None
    firsts = [row[0] for row in sample]
    is_labelled = {*firsts} <= {*labels} or not (corner or any(map(is_number, firsts)))
    if not (table.layout.named and is_labelled and len(labels) > 1 and sample):
        return None
    first, *cells = table.columns(range(len(labels) + 1))
    values = _numbers(
        pa.chunked_array([c for cell in cells for c in cell.chunks], first.type), table
    )
    if not pa.types.is_floating(values.type):
        if len(first) == len(labels) and {*firsts} <= {*labels}:
            cell = values.filter(is_not_number(values))[0].as_py()
            raise InputError(f"the matrix holds {cell[:40]!r}, which is not a number; fix it")
        return None
    index, names = parse_ids(first, pa.chunked_array([labels], first.type))
    frame = pd.DataFrame(
        values.to_numpy().reshape(len(labels), -1).T, from_arrow(index), from_arrow(names)
    )
    return labelled_matrix_rows(frame.rename_axis(index=None, columns=None), table.options)


def _refuse_three_words(columns: list[list[str]], names: list[str], options: ReadOptions) -> None:
    """A third column of words is no weight, and in `ann knows bo` it is an end."""
    if columns[2] and not are_numbers(columns[2]):
        first, second, third = map(set, columns)
        if options.weight is None or third & first or len(second) == 1 < len(third):
            raise unclear_ends(names)


def _refuse_times(series: list[Series], column: str) -> None:
    """Refuse three columns without names if the last or the first may be times."""
    weight = series[2]
    if weight.dtype.kind != "f" or len(weight) == 0:
        return
    step = len(weight) // _SAMPLE_ROWS + 1
    first, second, third = (PANDAS.adopt(one.iloc[::step]) for one in series[:3])
    if third.min() >= _LEAST_TIMESTAMP or _rises(third):
        raise InputError(
            f"column {column} may hold weights or times; pass weight={column} (--weight {column}) "
            "to use it, or weight=False (--unweighted) to count each row once"
        )
    is_clock = first.dtype.kind in "iu" and _rises(first) and first.median() > second.max()
    if is_clock and second.isin(third).mean() > 0.5 and third.isin(second).mean() > 0.5:
        raise unclear_ends(["1", "2", "3"])


def _rises(values: pd.Series) -> bool:
    return values.is_monotonic_increasing and values.nunique() >= _LONG_RUN
