"""Rows from a table in memory: pandas, cuDF, polars, Arrow, an array or plain Python."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ...backend import PANDAS, Array, Frame, Series, any_true, device_of, to_host
from ...errors import InputError
from .._ids import from_arrow, id_series, is_decimal
from .._rows import Rows
from .._words import END_WORDS, SURE_NAMES, fold
from ._columns import Columns, are_numbers, choose_columns
from ._matrices import labelled_matrix_rows
from ._options import ReadOptions

_SAMPLE_ROWS = 200


def frame_rows(frame: Frame, options: ReadOptions) -> Rows:
    if rows := labelled_matrix_rows(frame, options):
        return rows
    frame = with_keys_as_columns(frame, list(frame.index.names), options)
    columns = choose_columns(
        list(frame.columns), options, lambda at: holds_numbers(frame.iloc[:, at])
    )
    return _refusing_header(columns, [frame.iloc[:, at] for at in columns.positions.values()])


def _refusing_header(columns: Columns, series: list[Series]) -> Rows:
    """Refuse a header among the rows, as `csv.reader` or `read_csv(header=None)` leaves it."""
    is_unnamed = all(map(str.isdecimal, columns.names))
    if is_unnamed and len(series[0]) and series[0].dtype.kind in "OU":
        first, second = (str(end.iloc[0]) for end in series[:2])
        if len(first) > 1 and {fold(first), fold(second)} <= END_WORDS and first != second:
            raise InputError(
                f"the first row, {first!r} and {second!r}, looks like a header; remove it or, if "
                "it is an edge, pass a table with named columns"
            )
    return columns.rows(series)


def with_keys_as_columns(frame: Frame, levels: list[Any], options: ReadOptions) -> Frame:
    """Take an index for columns if it has an end's or the time's name, or a group-by's keys."""
    wanted = {options.source, options.destination, options.time}
    holds_keys = len(levels) > 1 or levels[0] in wanted or fold(levels[0]) in SURE_NAMES
    is_free = None not in levels and not {*levels} & {*frame.columns}
    return frame.reset_index() if holds_keys and is_free else frame


def holds_numbers(column: Series) -> bool:
    if column.dtype.kind in "iuf" or is_decimal(column):
        return bool(column.notna().any())
    sample = column.iloc[:_SAMPLE_ROWS].dropna()
    sample = sample if len(sample) else column.dropna().iloc[:_SAMPLE_ROWS]
    return column.dtype.kind in "OU" and are_numbers(PANDAS.adopt(sample))


def is_numeric(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)


def arrow_rows(table: pa.Table, options: ReadOptions) -> Rows:
    def has_numbers(at: int) -> bool:
        return are_numbers(table.column(at).drop_null()[:_SAMPLE_ROWS].to_pylist())

    columns = choose_columns(table.column_names, options, has_numbers)
    return columns.rows([from_arrow(table.column(at)) for at in columns.positions.values()])


def mapping_rows(table: Mapping[Any, Any], options: ReadOptions) -> Rows:
    values = list(table.values())
    if any(isinstance(v, str | Mapping) or not hasattr(v, "__len__") for v in values) or (
        len({len(v) for v in values}) > 1
    ):
        raise InputError("the dictionary is not a table; map column names to lists of one length")
    columns = choose_columns(list(table), options, lambda at: holds_numbers(id_series(values[at])))
    return columns.rows([id_series(values[at]) for at in columns.positions.values()])


def sequence_rows(edges: Sequence[Any], options: ReadOptions) -> Rows:
    """Read pairs, triples that end in a weight, or a dictionary for each row."""
    if edges and all(isinstance(edge, Mapping) for edge in edges):
        names = dict.fromkeys(name for edge in edges for name in edge)
        return mapping_rows({name: [edge.get(name) for edge in edges] for name in names}, options)
    table = np.array(edges or np.empty((0, 2)), dtype=object)
    columns = _array_columns(table, options)
    return _refusing_header(columns, [pd.Series(table[:, at]) for at in columns.positions.values()])


def array_rows(table: Array, options: ReadOptions) -> Rows:
    """Read a NumPy or CuPy array with a row for each edge."""
    if table.ndim == 2 and len(table) == table.shape[1]:
        raise InputError(
            f"an array of shape {table.shape} may be an adjacency matrix or a list of edges; pass "
            "a matrix as scipy.sparse.coo_array, and edges as a list or a table with named columns"
        )
    columns, xp = _array_columns(table, options), device_of(table).xp
    source, destination, *others = (table[:, at] for at in columns.positions.values())
    ends = None if xp is np or columns.sides or options.time else xp.stack([source, destination])
    if ends is None or any_true(ends != ends):
        series = [pd.Series(to_host(column)) for column in (source, destination, *others)]
        return _refusing_header(columns, series)
    # Only the distinct IDs leave the GPU.
    ids, positions = xp.unique(ends.ravel(), return_inverse=True)
    source, destination = positions.reshape(2, -1)
    weight = others[0] if others else None
    return Rows(source, destination, weight, vertices=id_series(ids), facts=columns.facts)


def _array_columns(table: Array, options: ReadOptions) -> Columns:
    width = table.shape[1] if table.ndim == 2 else 0
    if width - (options.time is not None) not in (2, 3):
        raise InputError(
            f"data of shape {table.shape} is not clearly a list of edges; pass pairs or triples in "
            "a list, a table with named columns, or a matrix as scipy.sparse.coo_array"
        )
    return choose_columns(range(width), options, lambda _: False, named=False)
