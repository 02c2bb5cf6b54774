"""The one reader of a partition that the caller gives."""

import warnings
from collections.abc import Collection, Iterable, Mapping, Set
from inspect import currentframe
from itertools import takewhile
from os import PathLike
from traceback import walk_stack
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..backend import PANDAS, Array, Device, Frame, Series, count_true, to_host
from ..errors import InputError
from ..graph import VertexIndex
from ..tables import integers_if_so_spelt, is_a, read_vertex_table
from ._partition import Partition

_FORMS = (
    "a result, a table of 'vertex' and 'partition', a Series or dict by vertex, or a list of sets"
)
_MOST_UNKNOWN = 0.25


class GivenPartition(NamedTuple):
    labels: Array
    """int32 by vertex, without gaps: places in `names`, and then one for each vertex left out."""
    names: Series
    """The caller's own labels, sorted."""

    def named(self, labels: Array, index: VertexIndex) -> Series:
        """Return the caller's label for each of ours. Where there is none: -1, or else a gap."""
        places = index.for_caller(labels)
        is_named = (places >= 0) & (places < len(self.names))
        found = self.names.take(places * is_named).reset_index(drop=True)
        if self.names.dtype.kind in "iu" and self.names.min() >= 0:
            return found.astype(np.int64).where(index.frames.series(is_named), -1)
        return found.where(index.frames.series(is_named))


def read_partition(given: Any, index: VertexIndex, device: Device, name: str) -> GivenPartition:
    """Match the partition in the argument `name` to the vertices of an index.

    A vertex that it leaves out, or gives no label, is alone. One that the index lacks is ignored,
    though not many, unless it is an earlier result to start from.
    """
    xp = device.xp
    rows = _in_table_order(given, index, name) if _is_bare(given) else _as_table(given, name)
    codes = device.asarray(index.codes_in(rows))
    if hasattr(given, "iloc") and not hasattr(given, "columns"):
        _refuse_row_numbers(given, to_host(codes), index, name)
    try:
        groups, names = rows["partition"].factorize(sort=True)
    except (TypeError, NotImplementedError):
        raise InputError(f"{name} has labels such as lists; give each vertex one value") from None
    groups = device.asarray(groups)
    listed = xp.flatnonzero((codes >= 0) & (groups >= 0))
    if len(listed) == 0:
        if count_true(codes >= 0):
            raise InputError(f"{name} gives no vertex a label; check its column of labels")
        raise InputError(f"{name} shares no vertex with the graph; check that their IDs match")
    if not (name == "start" and isinstance(given, Partition)):
        _refuse_strangers(rows, codes, index, name)
    labels = xp.arange(len(index)) + len(names)
    labels[codes[listed]] = groups[listed]
    if len(twice := listed[labels[codes[listed]] != groups[listed]]):
        (vertex,) = PANDAS.adopt(index.ids_of(codes[twice].min(keepdims=True))).tolist()
        raise InputError(f"{name} puts {vertex!r} in two communities; give each vertex one")
    used, labels = xp.unique(labels, return_inverse=True)
    names = index.frames.series(names.to_series()).take(index.for_caller(used[used < len(names)]))
    return GivenPartition(labels.astype(np.int32), names.reset_index(drop=True))


def _as_table(given: Any, name: str) -> Frame:
    """Return the columns `vertex` and `partition`."""
    if isinstance(given, Partition):
        return given.vertices.rename(columns={given._column: "partition"})
    if isinstance(given, str | PathLike):
        given = _with_partition(read_vertex_table(given, of_labels=True), name)
        return given.assign(partition=integers_if_so_spelt(given["partition"]))
    if hasattr(given, "columns"):
        return _with_partition(given if hasattr(given, "iloc") else given.to_pandas(), name)
    if hasattr(given, "iloc"):
        return given.rename("partition").rename_axis("vertex").reset_index()
    if hasattr(given, "vertices"):
        return _as_table(given.vertices, name)
    if is_a(given, "igraph", "VertexClustering") and "name" in given.graph.vs.attributes():
        return _table_of(given.graph.vs["name"], given.membership)  # its sets hold positions
    if isinstance(given, Mapping):
        return _table_of(given.keys(), given.values())
    sets = list(given) if isinstance(given, Iterable) else [given]
    if not all(isinstance(members, Set | list | tuple | range) for members in sets):
        raise InputError(f"{name} is a {type(given).__name__}; pass {_FORMS}")
    are_pairs = all(isinstance(members, tuple | list) and len(members) == 2 for members in sets)
    if are_pairs and len({label for _, label in sets}) < len(sets):  # no community shares a vertex
        return _table_of(*zip(*sets, strict=True))
    numbers = np.repeat(np.arange(len(sets)), [len(members) for members in sets])
    return _table_of([vertex for members in sets for vertex in members], numbers.tolist())


def _with_partition(rows: Frame, name: str) -> Frame:
    if "vertex" not in rows.columns and rows.index.name == "vertex":
        rows = rows.reset_index()
    others = [column for column in rows.columns if column != "vertex"]
    others = [column for column in others if column != "side"] or others
    chosen = [column for column in ("partition", "group") if column in others][:1] or others
    if "vertex" not in rows.columns or len(chosen) != 1:
        raise InputError(f"{name} has the columns {list(rows.columns)!r:.200}; pass {_FORMS}")
    return rows.rename(columns={chosen[0]: "partition"})


def _table_of(vertices: Collection[Any], labels: Collection[Any]) -> Frame:
    # As objects first, since a gap among integers would make floats of them all.
    columns = {"vertex": vertices, "partition": labels}
    return pd.DataFrame(
        {name: pd.Series(list(values), dtype=object) for name, values in columns.items()}
    ).infer_objects()


def _is_bare(given: Any) -> bool:
    """Whether it is just a label for each vertex, in some order."""
    if isinstance(given, list | tuple):
        return len(given) > 0 and all(map(np.isscalar, given))
    return getattr(given, "ndim", None) == 1 and not hasattr(given, "iloc")


def _in_table_order(labels: Any, index: VertexIndex, name: str) -> Frame:
    if index.order is None and not index.are_positions:
        raise InputError(
            f"{name} is a {type(labels).__name__} of labels, but the graph's vertices have no "
            f"order of their own; list them with read_graph(vertices=), or pass {_FORMS}"
        )
    if len(labels) != len(index):
        raise InputError(
            f"{name} has {len(labels):,} labels and the graph {len(index):,} vertices; "
            "give one for each"
        )
    return index.table({}).assign(partition=index.frames.series(_as_series(labels)))


def _as_series(labels: Any) -> Series:
    return pd.Series(to_host(labels) if hasattr(labels, "__cuda_array_interface__") else labels)


def _refuse_row_numbers(column: Series, codes: np.ndarray, index: VertexIndex, name: str) -> None:
    """A column that is taken from a table is indexed by row, and such numbers may pass for IDs."""
    if column.index.name is not None or column.index.dtype.kind not in "iu":
        return
    numbers = to_host(column.index.values)
    is_counted = column.name is not None or type(column.index).__name__ == "RangeIndex"
    if ((numbers < 0) | (numbers >= len(index))).any():
        is_sure = not is_counted or bool((codes >= 0).all())
    else:  # It may have been built by vertex, which is the same where IDs count the rows.
        is_sure = column.name is None and index.order is None and index.are_positions
    if not is_sure:
        raise InputError(
            f"{name} is a Series that is perhaps not indexed by vertex, but by row; pass its table "
            "with the column 'vertex' or, if the index holds the IDs, its .rename_axis('vertex')"
        )


def _refuse_strangers(rows: Frame, codes: Array, index: VertexIndex, name: str) -> None:
    """IDs that are spelt another way would leave their vertices alone, and so change an answer."""
    n_unknown = count_true(codes < 0)
    if n_unknown < _MOST_UNKNOWN * len(codes):
        return
    example = str(rows["vertex"].iloc[int(codes.argmin())])[:60]
    finding = (
        f"the graph lacks {n_unknown:,} of the {len(codes):,} IDs in {name}, such as {example!r}"
    )
    if len(codes) - n_unknown < len(index):
        raise InputError(f"{finding}; check that their IDs match, or leave those out")
    modules = (frame.f_globals.get("__name__", "") for frame, _ in walk_stack(currentframe()))
    n_ours = len([*takewhile(lambda module: module.startswith("gpucommunity."), modules)])
    warnings.warn(f"{finding}; they were left out", stacklevel=n_ours + 1)
