"""From rows to a `Graph`: check the values, number the IDs and merge the edges."""

import numpy as np
import pandas as pd
import pyarrow as pa

from ..backend import PANDAS, Array, Frames, Series, cudf_frames
from ..errors import EmptyInputError, InputError
from ._arrays import EdgeList
from ._fields import parse_ids
from ._graph import Graph
from ._ids import is_blank, is_integer, one_type, packed_if_text
from ._merge import merge_rows
from ._numbering import number_ids, used_categories
from ._report import ReadReport
from ._rows import Rows, check_size
from ._tables import from_arrow
from ._vertices import VertexIndex

_GAP_WORDS = ["NA", "N/A", "#N/A", "NaN", "nan", "NULL", "null", "None", "\\N"]


def build_graph(
    rows: Rows, vertices: Series | None, frames: Frames, *, directed: bool, drop_missing: bool
) -> Graph:
    """Do the work in `frames`. The graph gives its tables in the library that the rows are in."""
    xp = frames.xp
    callers = PANDAS if isinstance(rows.source, pd.Series) else cudf_frames()
    weight = None if rows.weight is None else _weights(rows, callers)
    ends = [packed_if_text(rows.source), packed_if_text(rows.destination)]
    no_id = callers.xp.logical_or(*(callers.array(is_blank(end).astype(bool)) for end in ends))
    no_weight = ~no_id & (False if weight is None else callers.xp.isnan(weight))
    if not drop_missing:
        remedy = "fill the gaps, or drop those rows with missing='drop' (--missing drop)"
        _refuse(rows, no_id, "a missing ID", remedy)
        _refuse(rows, no_weight, "a missing (NaN) weight", remedy)

    dropped_ends = []
    if (dropped := no_id | no_weight).any():
        dropped_ends = [end[dropped][~is_blank(end[dropped])] for end in ends]
        ends = [end[~dropped] for end in ends]
        weight = None if weight is None else weight[~dropped]
    source, destination, ids, ids_as_text = _numbered(
        ends, rows.vertices, vertices, callers, frames
    )
    check_size(vertices=len(ids))
    if len(ids) == 0:
        raise EmptyInputError("the input has no complete row; check it, or list some vertices=")

    zero_weight_rows = 0
    if weight is not None:
        weight = frames.array(frames.series(weight))
        if zero_weight_rows := int(xp.count_nonzero(weight == 0)):
            source, destination, weight = (a[weight > 0] for a in (source, destination, weight))
    lower, higher = xp.minimum(source, destination), xp.maximum(source, destination)
    edges = merge_rows(lower, higher, weight, len(ids), frames)
    arcs = merge_rows(source, destination, weight, len(ids), frames) if directed else None

    ids = callers.series(ids)
    report = ReadReport(
        rows=len(rows.source),
        merged_rows=len(source) - len(edges.source),
        zero_weight_rows=zero_weight_rows,
        missing_id_rows=int(callers.xp.count_nonzero(no_id)),
        missing_weight_rows=int(callers.xp.count_nonzero(no_weight)),
        dropped_vertices=_count_absent(dropped_ends, VertexIndex(ids, callers)),
        self_loops=int(xp.count_nonzero(edges.source == edges.destination)),
        isolated_vertices=_count_isolated(edges, len(ids), frames),
        ids_as_text=ids_as_text and rows.nodes is None,
        ids_like_gaps=[] if is_integer(ids) else _like_gaps(ids),
        missing="drop" if drop_missing else "error",
        **rows.facts,
    )
    if rows.nodes is not None:
        ids = pd.Series([rows.nodes.get(name, name) for name in ids], dtype=object)
    return Graph(VertexIndex(ids, callers), edges, report, arcs)


def _numbered(
    ends: list[Series], own: Series | None, listed: Series | None, callers: Frames, frames: Frames
) -> tuple[Array, Array, Series, bool]:
    """Return the codes of the two ends, the sorted IDs, and whether any of them became text."""
    # Of a categorical column, only the categories need numbers.
    names, positions = zip(*(used_categories(end, callers) for end in ends), strict=True)
    columns, ids_as_text = _id_columns([*names], own, listed, frames)
    codes, ids = number_ids(columns, frames)
    source, destination = (
        code if at is None else code[frames.array(frames.series(at))]
        for code, at in zip(codes, positions, strict=False)
    )
    return source, destination, ids, ids_as_text


def _id_columns(
    ends: list[Series], own: Series | None, listed: Series | None, frames: Frames
) -> tuple[list[Series], bool]:
    """Return the ends, the input's own vertices and the caller's, as `one_type` does."""
    if any(is_blank(ids).any() for ids in (own, listed) if ids is not None):
        raise InputError("a listed vertex has a missing ID; name it or remove it")
    columns, mixed = one_type(ends if own is None else [*ends, own], frames)
    if listed is None:
        return columns, mixed
    is_text = isinstance(listed, pd.Series) and pd.api.types.infer_dtype(listed) == "string"
    if is_text and len(columns[-1]) and is_integer(columns[-1]):
        # Integers typed as text must not turn all the graph's IDs into text.
        listed = from_arrow(*parse_ids(pa.chunked_array([listed.to_numpy()], pa.large_string())))
    columns, mixed_with_listed = one_type([*columns, listed], frames)
    return columns, mixed or mixed_with_listed


def _weights(rows: Rows, frames: Frames) -> Array:
    """Return the weights as float64, with NaN for a missing one."""
    column = rows.weight
    assert column is not None
    remedy = "fix them, choose another weight= (--weight), or pass weight=False (--unweighted)"
    if column.dtype.kind in "mMc":
        raise InputError(f"the weights are of type {column.dtype}, not real numbers; {remedy}")
    if column.dtype.kind not in "biuf":
        given = PANDAS.adopt(column).astype(object)
        numbers = pd.to_numeric(given, errors="coerce")
        unread = (numbers.isna() & ~is_blank(given)).to_numpy()
        _refuse(rows, unread, "a weight that is not a number", remedy)
        column = frames.series(numbers)
    weight = frames.array(column.astype(np.float64))
    _refuse(rows, weight < 0, "a negative weight", remedy)
    _refuse(rows, weight == np.inf, "an infinite weight", remedy)
    return weight


def _refuse(rows: Rows, faulty: Array, fault: str, remedy: str) -> None:
    if faulty.any():
        count = int(faulty.sum())
        raise InputError(
            f"{count:,} {'row has' if count == 1 else 'rows have'} {fault}, "
            f"first at {rows.describe(int(faulty.argmax()))}; {remedy}"
        )


def _like_gaps(ids: Series) -> list[str]:
    is_gap = ids.isin(_GAP_WORDS)
    return PANDAS.adopt(ids[is_gap]).tolist() if is_gap.any() else []


def _count_absent(columns: list[Series], index: VertexIndex) -> int:
    if not columns:
        return 0
    frames = index.frames
    _, ids = number_ids(one_type(columns, frames)[0], frames)
    return int((index.codes_of(ids) < 0).sum())


def _count_isolated(edges: EdgeList, n_vertices: int, frames: Frames) -> int:
    isolated = frames.xp.ones(n_vertices, bool)
    isolated[edges.source] = isolated[edges.destination] = False
    return int(frames.xp.count_nonzero(isolated))
