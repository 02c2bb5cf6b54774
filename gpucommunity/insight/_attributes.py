"""A caller's table of attributes, as one array a column in the order of the vertices."""

from collections.abc import Collection, Iterator, Mapping, Sequence, Set
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from ..backend import PANDAS, Array, Device, Frame, Series, any_true, count_true, to_host
from ..errors import InputError
from ..graph import VertexIndex, frames_of, id_series, listing, read_vertex_table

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


def read_attributes(table: Any, categories: Collection[str]) -> Frame:
    """Return a pandas or cuDF frame with `vertex`. IDs alone become the flag `listed`."""
    if isinstance(table, str | PathLike):
        table = read_vertex_table(table)
    elif isinstance(table, Mapping):
        table = _from_mapping(table)
    elif _is_ids(table):
        table = pd.DataFrame({"vertex": id_series(table)})
    elif hasattr(table, "to_pandas") and not hasattr(table, "iloc"):
        table = table.to_pandas()
    if hasattr(table, "iloc") and "vertex" in table.index.names:
        table = table.reset_index(drop="vertex" in getattr(table, "columns", ()))
    if "vertex" not in (columns := [*getattr(table, "columns", ())]):
        raise InputError(
            f"the attributes have the columns {listing([*map(str, columns)]) or '(none)'}; pass a "
            "table whose IDs are in a column called vertex, or a list of IDs"
        )
    if len({*map(str, columns)}) < len(columns):
        raise InputError("two columns of the attributes have the same name; rename one")
    if absent := [str(name) for name in categories if name not in columns]:
        raise InputError(
            f"categories= (--category) names {listing(absent)}, which the attributes lack; they "
            f"have {listing([*map(str, columns)])}"
        )
    table = table.reset_index(drop=True)
    return table.assign(listed=True) if {*columns} <= {"vertex", "side"} else table


def _from_mapping(given: Mapping[Any, Any]) -> Frame:
    """Take columns by name, or one value for each vertex, as networkx has its attributes."""
    if "vertex" not in given:
        given = {"vertex": given.keys(), "value": given.values()}
    columns = {name: id_series(each) for name, each in given.items() if is_list_like(each)}
    if len({*map(len, columns.values())}) > 1:
        raise InputError("the columns of the attributes differ in length; give each vertex a row")
    return pd.DataFrame({**given, **columns}, copy=False) if columns else pd.DataFrame([given])


def _is_ids(given: Any) -> bool:
    """Any other series may as well hold one value for each vertex."""
    is_list = isinstance(given, Sequence | Set | np.ndarray | pd.Index)
    return getattr(given, "ndim", 1) == 1 and (is_list or getattr(given, "name", "") == "vertex")


def rows_of_vertices(table: Frame, index: VertexIndex) -> np.ndarray:
    """Return each vertex's row in the table, or `UNKNOWN`."""
    codes = to_host(index.codes_in(table))
    if len(rows := np.flatnonzero(codes >= 0)) == 0:
        examples = (PANDAS.adopt(ids.head(3)).map(str) for ids in (table["vertex"], index.ids))
        raise InputError(
            "no vertex has a row of attributes, whose IDs begin ({}) where the result's begin "
            "({}); put the IDs in a column called vertex".format(*(listing([*e]) for e in examples))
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
        if _holds_numbers(column) and name not in categories:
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
    if not any_true(is_known := ~xp.isnan(values)):
        return None
    if any_true(xp.abs(values) == np.inf):
        raise InputError(f"the attribute {name!r} has an infinite value; mend it, or leave a gap")
    if any_true(is_known & (values != 0) & (values != 1)):
        return Numbers(name, values)
    return _flag(name, "True", values == 1, values == 0, device)


def _categories(name: str, column: Series, row_of: Array, device: Device) -> Categories | None:
    xp = device.xp
    try:
        codes, distinct = column.factorize()
    except (TypeError, NotImplementedError):
        raise InputError(f"the attribute {name!r} holds lists; give one value a row") from None
    codes = xp.where(row_of == UNKNOWN, UNKNOWN, device.asarray(codes, np.int64)[row_of])
    counts = to_host(device.bincount(codes + 1, len(distinct) + 1))[1:]
    labels = PANDAS.adopt(id_series(distinct)).astype(str).str.strip()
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
