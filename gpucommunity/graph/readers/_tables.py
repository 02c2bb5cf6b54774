"""Rows from a table, or from an array of pairs or triples."""

import re
from typing import Any

import pandas as pd

from ...backend import Array, any_true, device_of, to_host
from ...errors import InputError
from ...tables import END_WORDS, Table, fold, id_series, open_table
from .._rows import Rows, check_size
from . import _edge_lists
from ._columns import ENDS, choose_columns, refuse_points
from ._options import ReadOptions


def table_rows(table: Table, options: ReadOptions) -> Rows:
    if table.text is None:
        check_size(rows=table.n_rows)
    elif matrix := _edge_lists.matrix_rows(table, options):
        return matrix
    above = table.text.layout.above if table.text else []
    two_sided = any(re.match(r"%\s*bip\b", line) for line in above)  # KONECT's mark
    chosen = choose_columns(table, options, two_sided)
    at = chosen.positions
    by_convention = table.text and not (table.named or options.source or options.like)
    if by_convention and options.time is None and not options.extra:
        _edge_lists.refuse_three_words(table, options)

    columns = table.load([*at.values(), *chosen.extra])
    check_size(rows=len(columns))
    ends = columns.ids(*(at[role] for role in ENDS))
    refuse_points(ends, table.names, options)
    weight = columns.numbers(at["weight"], "weight") if "weight" in at else None
    if table.text is None:
        _refuse_header(table, ends)
    else:
        ends = _edge_lists.without_totals(ends, options)
    if by_convention and weight is not None and options.weight is None:
        _edge_lists.refuse_times(ends, weight, table.names[at["weight"]])
    return Rows(
        ends[0],
        ends[1],
        weight,
        columns.values(at["time"]) if "time" in at else None,
        extra=[columns.ids(place)[0] for place in chosen.extra],
        sides=chosen.sides,
        callers=columns.callers,
        files=columns.files,
        facts=chosen.facts | {"skipped_lines": columns.skipped_lines},
    )


def _refuse_header(table: Table, ends: list[Any]) -> None:
    """Refuse a header among the rows, as `csv.reader` or `read_csv(header=None)` leaves it."""
    if all(map(str.isdecimal, table.names)) and len(ends[0]) and ends[0].dtype.kind in "OU":
        first, second = (str(end.iloc[0]) for end in ends)
        if len(first) > 1 and {fold(first), fold(second)} <= END_WORDS and first != second:
            raise InputError(
                f"the first row, {first!r} and {second!r}, looks like a header; remove it or, if "
                "it is an edge, pass a table with named columns"
            )


def array_rows(array: Array, options: ReadOptions) -> Rows:
    """Read a NumPy or CuPy array with a row for each edge."""
    width = array.shape[1] if array.ndim == 2 else 0
    if len(array) == width or width - (options.time is not None) - len(options.extra) not in (2, 3):
        raise InputError(
            f"an array of shape {array.shape} is not clearly a list of edges; for points or "
            "distances use read_points, and else pass pairs or triples in a list, a table with "
            "named columns, or a matrix of strengths as scipy.sparse.coo_array"
        )
    xp = device_of(array).xp
    # An empty frame stands for the array while its columns are chosen.
    table = open_table(pd.DataFrame(columns=range(width)), options)
    table.named = False
    chosen = choose_columns(table, options)
    source, destination, *others = (array[:, at] for at in chosen.positions.values())
    stays = xp.__name__ != "numpy" and not (chosen.sides or options.time or options.extra)
    if not stays or any_true((source != source) | (destination != destination)):
        table = open_table(pd.DataFrame(to_host(array), copy=False), options)
        table.named = False
        return table_rows(table, options)
    # Only the distinct IDs leave the GPU.
    ids, positions = xp.unique(xp.concatenate([source, destination]), return_inverse=True)
    source, destination = positions.reshape(2, -1)
    weight = others[0] if others else None
    return Rows(source, destination, weight, vertices=id_series(ids), facts=chosen.facts)
