"""A caller's table of attributes, as one array a column in the order of the vertices."""

import logging
from collections.abc import Collection, Iterator, Mapping, Sequence, Set
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray
from pandas.api.types import is_list_like

from ..backend import PANDAS, Array, Device, Frame, Series, any_true, count_true, to_host
from ..errors import InputError
from ..graph import VertexIndex
from ..graph.records import read_entity_table
from ..tables import TEXT, ColumnName, fold, frames_of, id_series, listing

_log = logging.getLogger(__name__)

UNKNOWN = -1
_FLAG_WORDS = {"true": 1, "yes": 1, "y": 1, "t": 1, "false": 0, "no": 0, "n": 0, "f": 0}
_NUMBER_OBJECTS = ("integer", "floating", "mixed-integer-float", "decimal")
_NAME_COLUMNS = ("name", "label")


class Numbers(NamedTuple):
    name: str
    values: Array
    """NaN where unknown."""


class Categories(NamedTuple):
    name: str
    values: Array
    """Places in `labels`, one more for any other value, or `UNKNOWN`."""
    labels: list[str]


def read_attributes(
    table: Any,
    categories: Collection[str] = (),
    vertex: ColumnName = None,
    records: Mapping[str, Any] | None = None,
    **options: Any,
) -> Frame:
    """Return a pandas or cuDF frame with `vertex`. IDs alone become the flag `listed`.

    `records` is that of the graph's report, and the options are those of `read_entity_table`.
    """
    if isinstance(table, Mapping):
        table = _from_mapping(table, "vertex" if vertex is None else vertex)
    elif _is_ids(table):
        table = {"vertex": id_series(table)}
    elif hasattr(table, "to_frame") and hasattr(table, "iloc"):
        # One that was taken from a table has a name, and may have that table's row numbers.
        is_counted = table.name is not None or type(table.index).__name__ == "RangeIndex"
        if vertex is None and not is_counted and [*table.index.names] == [None]:
            table = table.rename_axis("vertex")
        table = table.to_frame("value" if table.name is None else table.name)
    categories = [categories] if isinstance(categories, str) else categories
    table = read_entity_table(table, records, vertex, categories, **options)
    return table.assign(listed=True) if {*table.columns} <= {"vertex", "side"} else table


def by_row(given: Any, vertices: Frame) -> Any:
    """Give the IDs to an array with a value for each of `vertices`. Any other lists some IDs."""
    is_array = _is_ids(given) and not (isinstance(given, Set) or hasattr(given, "iloc"))
    if not is_array or len(given) != len(vertices):
        return given
    values = pd.Series(given) if isinstance(given, ExtensionArray) else id_series(given)
    values = values.infer_objects()
    are_fractions = values.dtype.kind == "f" and (values % 1 > 0).any()
    if not (are_fractions or 2 * values.nunique() <= len(values)):
        if values.dtype.kind not in "iuf":
            return given
        raise InputError(
            "the integers may be IDs, or a value for each vertex; pass IDs as a set, or values "
            "as result.vertices[['vertex']].assign(value=...)"
        )
    return PANDAS.adopt(vertices).filter(["vertex", "side"]).assign(value=values)


def _from_mapping(given: Mapping[Any, Any], ids: ColumnName) -> dict[Any, Any]:
    """Take columns by name, or one value for each vertex, as networkx has its attributes."""
    if not any(map(is_list_like, given.values())) and ids not in given:
        return {"vertex": [*given], "value": [*given.values()]}
    n_rows = max((len(each) for each in given.values() if is_list_like(each)), default=1)
    return {name: each if is_list_like(each) else [each] * n_rows for name, each in given.items()}


def _is_ids(given: Any) -> bool:
    """Any other series may as well hold one value for each vertex."""
    if isinstance(given, Sequence) and len(given) and isinstance(given[0], Mapping | PathLike):
        return False  # a table's rows, or its files
    is_list = isinstance(given, Sequence | Set | np.ndarray | pd.Index | ExtensionArray)
    is_flat = getattr(given, "ndim", 1) == 1 and not isinstance(given, str | PathLike)
    return is_flat and (is_list or str(getattr(given, "name", "")) == "vertex")


def rows_of_vertices(table: Frame, index: VertexIndex) -> np.ndarray:
    """Return each vertex's row in the table, or `UNKNOWN`."""
    codes = to_host(index.codes_in(table))
    if len(rows := np.flatnonzero(codes >= 0)) == 0:
        examples = (PANDAS.adopt(ids.head(3)).map(str) for ids in (table["vertex"], index.ids))
        raise InputError(
            "no vertex has a row of attributes, whose IDs begin ({}) where the result's begin "
            "({}); name the column of IDs with vertex= (--vertex)".format(
                *(listing([*e]) for e in examples)
            )
        )
    if 2 * len(rows) < min(len(codes), len(index)):
        _log.warning(
            "Only %d of %d rows of attributes name a vertex; check their IDs", len(rows), len(codes)
        )
    if len(again := rows[np.bincount(codes[rows])[codes[rows]] > 1]):
        repeated = PANDAS.adopt(table.take(frames_of(table).beside(again)))
        distinct = repeated.drop(columns="vertex").astype(str).set_axis(codes[again]).reset_index()
        if (clashes := ~distinct.duplicated() & distinct.iloc[:, 0].duplicated()).any():
            raise InputError(
                f"the vertex {str(repeated['vertex'].iloc[clashes.argmax()])[:60]!r} has several "
                "rows of attributes that differ; keep one"
            )
    row_of = np.full(len(index), UNKNOWN)
    row_of[codes[rows]] = rows
    return row_of


def attributes_in(
    table: Frame, row_of: Array, skipped: Collection[str], categories: Collection[str], on: Device
) -> Iterator[Numbers | Categories]:
    """Yield the columns that can be tested, for the vertices whose rows are given."""
    for name in (name for name in table.columns if name not in skipped):
        column = table[name]
        if _holds_numbers(column) and fold(name) not in map(fold, categories):
            found: Any = _numbers_or_flag(str(name), column, row_of, on)
        else:
            found = _categories(str(name), column, row_of, on)
        if found is not None:
            yield found


def _holds_numbers(column: Series) -> bool:
    if isinstance(column, pd.Series) and column.dtype == object:
        return pd.api.types.infer_dtype(column) in _NUMBER_OBJECTS
    return column.dtype.kind in "biuf" or column.dtype.name.startswith("decimal")


def _numbers_or_flag(
    name: str, column: Series, row_of: Array, device: Device
) -> Numbers | Categories | None:
    xp, frames = device.xp, frames_of(column)
    values = device.asarray(frames.array(column.astype("float64")))
    values = xp.where(row_of == UNKNOWN, np.nan, values[row_of])
    if any_true(is_infinite := xp.abs(values) == np.inf):
        _log.warning("The infinite values of %r count as gaps", name)
        values = xp.where(is_infinite, np.nan, values)
    if not any_true(is_known := ~xp.isnan(values)):
        return None
    if any_true(is_known & (values != 0) & (values != 1)):
        return Numbers(name, values)
    return _flag(name, "True", values == 1, values == 0, device)


def _categories(name: str, column: Series, row_of: Array, device: Device) -> Categories | None:
    xp = device.xp
    try:
        codes, distinct = column.factorize()
    except (TypeError, NotImplementedError):
        _log.warning("%r is not tested, as it holds lists", name)
        return None
    codes = xp.where(row_of == UNKNOWN, UNKNOWN, device.asarray(codes, np.int64)[row_of])
    counts = to_host(device.bincount(codes + 1, len(distinct) + 1))[1:]
    labels = PANDAS.adopt(id_series(distinct)).map(str).astype(TEXT).str.strip()
    if column.dtype.kind == "f":  # pandas makes floats of codes with a gap
        labels = labels.str.removesuffix(".0")
    is_given = (counts > 0) & (labels != "").to_numpy(bool)

    def where(chosen: np.ndarray) -> Array:
        return device.asarray(np.append(chosen, False))[codes]

    if 0 < is_given.sum() <= len(_FLAG_WORDS):
        meaning = labels.where(is_given).str.lower().map(_FLAG_WORDS).to_numpy(float)
        if not np.isnan(meaning[is_given]).any():
            return _flag(name, "True", where(meaning == 1), where(meaning == 0), device)
        if is_given.sum() == 1:
            is_set = where(is_given)
            return _flag(name, labels[is_given].iloc[0], is_set, ~is_set, device)
    # What only one vertex has, such as its name, cannot gather anywhere.
    if len(shared := np.flatnonzero(is_given & (counts > 1))) == 0:
        return None
    places = np.where(np.append(is_given, False), len(shared), UNKNOWN)
    places[shared] = np.arange(len(shared))
    return Categories(name, device.asarray(places)[codes], labels.iloc[shared].tolist())


def _flag(name: str, label: str, is_set: Array, is_clear: Array, device: Device) -> Categories:
    """A list of the vertices that have a mark says that the others lack it."""
    otherwise = device.xp.where(is_clear, 1, UNKNOWN) if count_true(is_clear) else 1
    return Categories(name, device.xp.where(is_set, 0, otherwise).astype(np.int64), [label])


def names_in(table: Frame, vertices: Frame) -> pd.Series | None:
    """Return each vertex's `name` or `label`, or a gap, if the table has such a column."""
    folded = {str(name).lower(): name for name in table.columns}
    if (column := next((folded[name] for name in _NAME_COLUMNS if name in folded), None)) is None:
        return None
    row_of = rows_of_vertices(table, VertexIndex.from_table(vertices))
    names = PANDAS.adopt(table[column]).reindex(row_of).reset_index(drop=True)
    return names.where(names != "")
