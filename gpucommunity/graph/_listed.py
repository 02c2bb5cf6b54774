"""The caller's `vertices=`: names for the rows of a matrix, or IDs to add to any other input."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from operator import length_hint
from typing import Any

import pandas as pd

from ..backend import PANDAS, Series
from ..errors import InputError
from ..tables import (
    id_series,
    integers_if_so_spelt,
    is_blank,
    is_integer,
    listing,
    one_type,
    type_name,
)
from ._rows import Rows, check_size


def with_vertices(rows: Rows, vertices: Any) -> tuple[Rows, list[Series]]:
    """Return the rows under the caller's names if they have none, and else the IDs to add."""
    if vertices is None:
        return rows, []
    if rows.sides and "side" in getattr(vertices, "columns", ()):
        by_side = PANDAS.adopt(vertices).groupby("side", observed=True)["vertex"]
        vertices = {side: ids for side, ids in by_side}  # noqa: C416 (a group-by is no mapping)
    is_by_side = bool(rows.sides) and isinstance(vertices, Mapping)
    if is_by_side and {*map(str, vertices)} <= {*rows.sides}:
        by_name = {str(side): ids for side, ids in vertices.items()}
        listed = [_flat(by_name.get(side, [])) for side in rows.sides]
    elif is_by_side or (rows.sides and not rows.by_position):
        raise InputError(
            f"vertices= (--vertices) must say each ID's side, of {listing(rows.sides)}; pass a "
            "table with the columns vertex and side, or a dictionary of a list for each side"
        )
    else:
        listed = [_flat(vertices)]
    if not rows.by_position or rows.vertices is None:
        return rows, listed
    names = pd.concat(one_type([*map(PANDAS.adopt, listed)], PANDAS)[0], ignore_index=True)
    if len(names) == len(rows.vertices):
        return replace(rows, vertices=names), []
    if rows.sides or not is_integer(integers_if_so_spelt(names)):
        raise InputError(
            f"vertices= (--vertices) has {len(names):,} names, and the input has "
            f"{len(rows.vertices):,} vertices; give one for each, in order"
        )
    return rows, listed


def _flat(vertices: Any) -> Series:
    is_flat = len(getattr(vertices, "shape", [0])) == 1
    if isinstance(vertices, str | bytes) or not (is_flat and isinstance(vertices, Iterable)):
        raise InputError(f"vertices is a {type_name(vertices)}; pass a list or column of IDs")
    check_size(vertices=length_hint(vertices))
    ids = id_series(vertices)
    if is_blank(ids).any():
        raise InputError("a listed vertex has a missing ID; name it or remove it")
    return ids
