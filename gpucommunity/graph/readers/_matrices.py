"""Rows from a matrix: sparse, labelled, or the neighbours in an AnnData."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...backend import PANDAS, Array, Frame, Series, any_true, device_of, to_host
from ...errors import InputError
from ...tables import (
    SURE_NAMES,
    are_roles,
    fold,
    id_series,
    is_number,
    listing,
    name_the_ends,
    one_type,
    plain_id,
    type_name,
)
from .._merge import merge_rows
from .._report import are_distances
from .._rows import Rows, check_size
from .._vertices import VertexIndex
from ._distances import look_like_distances
from ._options import ReadOptions

_ROUNDING = 1e-6  # a few units in the last place of a float32
_WIDEST_EDGE_LIST = 3


def matrix_rows(matrix: Any, options: ReadOptions) -> Rows:
    """Read a SciPy or CuPy sparse matrix where it is. The IDs are positions."""
    if len(matrix.shape) != 2:
        raise InputError(f"the matrix has shape {matrix.shape}; pass one of two dimensions")
    n_rows, n_columns = matrix.shape
    sides = options.sides("row", "column", implied=n_rows != n_columns)
    check_size(rows=matrix.nnz, vertices=n_rows + n_columns * bool(sides))
    if n_rows != n_columns and not sides:
        raise InputError(
            f"the matrix has shape {matrix.shape}, and only a square one has a single side; "
            "leave out bipartite=False (--no-bipartite)"
        )
    entries = matrix.tocoo()
    ids = [id_series(range(count)) for count in matrix.shape]
    rows = _entry_rows(entries.row, entries.col, entries.data, ids, sides, options)
    return replace(rows, by_position=True)


def _entry_rows(
    row: Array,
    column: Array,
    weight: Array,
    ids: list[Series],
    sides: tuple[str, ...],
    options: ReadOptions,
) -> Rows:
    """Give an edge for each entry, or for each mirrored pair of them."""
    options.refuse_columns("a matrix", "source", "destination", "weight", "time")
    n_entries, is_second, is_symmetric = len(row), None, False
    if (
        not sides
        and options.weight is None
        and look_like_distances(row, column, weight, len(ids[0]))
    ):
        raise InputError(
            "the matrix seems to hold distances, and a weight is a strength; use read_points with "
            "metric='precomputed' (--points --metric precomputed) or, if larger does mean "
            "stronger, pass its entries as a table of edges"
        )
    if sides:
        column = column + len(ids[0])
        is_second = np.repeat([False, True], [*map(len, ids)])
        ids = [pd.concat(one_type(ids, PANDAS)[0], ignore_index=True)]
    elif is_symmetric := not options.directed and _is_symmetric(row, column, weight, len(ids[0])):
        upper = row <= column
        row, column, weight = row[upper], column[upper], weight[upper]
    return Rows(
        row,
        column,
        weight != 0 if options.weight is False else weight,
        vertices=ids[0],
        sides=sides,
        is_second=is_second,
        facts={"mirrored_entries": n_entries - len(row), "undirected": is_symmetric},
    )


def _is_symmetric(row: Array, column: Array, weight: Array, n_vertices: int) -> bool:
    """Compare within rounding, which would otherwise double every weight."""
    xp = device_of(row).xp
    size = xp.abs(weight).astype(xp.float64)
    size[~xp.isfinite(size)] = 1
    above, below = (
        merge_rows(first[chosen], second[chosen], size[chosen], n_vertices)
        for first, second in ((row, column), (column, row))
        for chosen in [(first < second) & (size > 0)]
    )
    return len(above.weight) == len(below.weight) and not any_true(
        (above.source != below.source)
        | (above.destination != below.destination)
        | (xp.abs(above.weight - below.weight) > _ROUNDING * above.weight)
    )


def labelled_matrix_rows(frame: Frame, options: ReadOptions) -> Rows | None:
    """Read a frame whose index and columns both name vertices. Return None for any other."""
    if (matrix := _as_matrix(frame, options)) is None:
        return None
    values, rows, columns = _values(matrix), _labels(matrix.index), _labels(matrix.columns)
    _refuse_totals(matrix, values)
    is_crossed = _is_crossed(matrix)
    axes = (str(matrix.index.name), str(matrix.columns.name)) if is_crossed else ("row", "column")
    sides = options.sides(*axes, named=is_crossed, implied=rows != columns)
    row, column = np.nonzero(values)
    ids, weight = [id_series(matrix.index), id_series(matrix.columns)], values[row, column]
    if rows != columns and options.bipartite is False:  # such as who wrote to whom
        source, destination = id_series(ids[0].take(row)), id_series(ids[1].take(column))
        return Rows(source, destination, None if options.weight is False else pd.Series(weight))
    is_unaided = options.bipartite is None and not (options.like and options.like.sides)
    if is_unaided and _is_in_doubt(matrix):
        raise InputError(
            "the matrix has labels that are both a row's and a column's; pass "
            "bipartite=True (--bipartite) if rows and columns are different kinds of thing, or "
            "bipartite=False (--no-bipartite) if a label means the same in either"
        )
    if not sides:
        column = VertexIndex(ids[0], PANDAS).codes_of(ids[1])[column]
    return _entry_rows(row, column, weight, ids, sides, options)


def _is_in_doubt(matrix: pd.DataFrame) -> bool:
    """Whether a label that is both a row's and a column's may be one vertex or two."""
    rows, columns = _labels(matrix.index), _labels(matrix.columns)
    if rows != columns:
        return bool({*map(fold, rows)} & {*map(fold, columns)})
    # Two kinds of thing that are both counted from 1 have the same labels by chance.
    axes = str(matrix.index.name), str(matrix.columns.name)
    return _is_crossed(matrix) and all(map(is_number, rows)) and not are_roles(*axes)


def _refuse_totals(matrix: pd.DataFrame, values: np.ndarray) -> None:
    """The margins of a pivot table would be a hub that is linked to every vertex."""
    are_sums = (np.allclose(v[:-1].sum(axis=0), v[-1], atol=0) for v in (values, values.T))
    if min(values.shape) > 2 and values.any() and all(are_sums):
        raise InputError(
            f"the matrix ends in a row and a column of totals, {str(matrix.index[-1])[:40]!r}; "
            "remove them"
        )


def _as_matrix(frame: Frame, options: ReadOptions) -> pd.DataFrame | None:
    has_ends = options.source is not None or len(SURE_NAMES & {*map(fold, frame.columns)}) > 1
    if has_ends or (options.like and options.like.columns) or frame.shape[1] < 2:
        return None
    if 1 < len(frame) == frame.shape[1] - 1:  # as `read_csv` gives it without `index_col`
        frame = PANDAS.adopt(frame)
        if _labels(frame.iloc[:, 0]) == _labels(frame.columns[1:]) and not is_number(
            frame.columns[0]
        ):
            frame = frame.iloc[:, 1:].set_axis(frame.iloc[:, 0]).rename_axis(None)
    has_labels = _is_crossed(frame) or frame.index.dtype.kind in "OU"
    are_numbers = all(dtype.kind in "biuf" for dtype in frame.dtypes)
    if not (
        are_numbers and frame.index.nlevels == 1 and (has_labels or len(frame) == frame.shape[1])
    ):
        return None
    frame = PANDAS.adopt(frame)
    values, is_wide = _values(frame), frame.shape[1] > _WIDEST_EDGE_LIST
    if (labels := _labels(frame.index)) != _labels(frame.columns):
        is_sparse = 4 * np.count_nonzero(values) < 3 * values.size
        has_labels &= not name_the_ends(*map(str, frame.columns[:2]))
        if has_labels and _is_crossed(frame) and not (is_sparse or is_wide):
            raise InputError(
                "the pivot table may hold IDs or amounts; name its ends with source= and "
                "destination=, or pass its .stack().reset_index(name='weight')"
            )
        return frame if has_labels and (is_sparse or _is_crossed(frame)) else None
    may_be_edges = not is_wide and labels == _labels(range(len(labels)))
    is_plainly_one = np.array_equal(values, values.T) and not values.trace()
    return None if may_be_edges and not is_plainly_one else frame


def _is_crossed(frame: Frame) -> bool:
    """Whether both axes have a name, as after `crosstab` or `pivot`."""
    return None not in (frame.index.name, frame.columns.name)


def _values(frame: pd.DataFrame) -> np.ndarray:
    return frame.to_numpy(np.float64, na_value=0.0)


def _labels(labels: Any) -> set[str]:
    return {str(plain_id(label)) for label in labels}


def anndata_rows(adata: Any, options: ReadOptions) -> Rows:
    """Read the neighbour graph of the cells. `weight` may name another, as `obsp` or `uns` does."""
    earlier = options.like.columns.get("weight") if options.like else None
    name = options.weight or (earlier if earlier in adata.obsp else "neighbors")
    key = adata.uns.get(name, {}).get("connectivities_key", name)
    key = "connectivities" if key == "neighbors" else key
    if key not in adata.obsp:
        raise InputError(
            f"the AnnData has no graph {key!r} in obsp, which holds "
            f"{listing(list(adata.obsp)) or 'nothing'}; run scanpy.pp.neighbors first, use "
            "read_points, or name another with weight= (--weight)"
        )
    if are_distances(key):
        raise InputError(
            f"obsp[{key!r}] holds distances, and a weight is a strength; use its connectivities, "
            f"or read_points(adata, metric='precomputed', use_rep={key!r})"
        )
    if not adata.obs_names.is_unique:
        raise InputError("the AnnData's obs_names repeat; call its obs_names_make_unique()")
    matrix = _in_memory(adata.obsp[key], key)
    unweighted = options.weight is False
    rows = matrix_rows(
        matrix, replace(options, weight=False if unweighted else None, bipartite=False)
    )
    facts = {**rows.facts, "columns": {} if unweighted else {"weight": key}}
    return replace(rows, vertices=id_series(adata.obs_names), by_position=False, facts=facts)


def _in_memory(matrix: Any, key: str) -> Any:
    """Return as a sparse matrix one that may be dense, on disk or in Dask."""
    import scipy.sparse

    for load in "to_memory", "compute":
        matrix = getattr(matrix, load)() if hasattr(matrix, load) else matrix
    if hasattr(matrix, "tocoo"):
        return matrix
    try:
        return scipy.sparse.coo_array(to_host(matrix).astype(np.float64))
    except (TypeError, ValueError):
        raise InputError(
            f"obsp[{key!r}] is a {type_name(matrix)}; make it a sparse matrix of numbers"
        ) from None
