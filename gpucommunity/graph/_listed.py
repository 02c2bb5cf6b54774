"""The caller's `vertices=`: names for the rows of a matrix, or IDs to add to any other input."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from operator import length_hint
from typing import Any

import pandas as pd

from ..backend import PANDAS, Array, Series, any_true, count_true, device_of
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

_SIGNS = "[A-Z]", r"\d", " ", "[@.]"
_SAMPLED_IDS = 200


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


def refuse_misread_list(listed: Series, codes: Array, own: Series, *ends: Array) -> None:
    """Refuse a list from a file with a header, a total or IDs unlike the input's `own`."""
    if "column" not in (doubts := getattr(listed, "attrs", {})) or not (len(own) and len(listed)):
        return
    xp = device_of(ends[0]).xp
    is_named = xp.isin(device_of(ends[0]).asarray(codes), xp.concatenate(ends))
    is_unlike = is_integer(own) != is_integer(integers_if_so_spelt(listed))
    if is_unlike and (is_integer(own) or not any_true(is_named)):
        example = listed[listed.astype(str).str.fullmatch(r"0|-?[1-9]\d*").idxmin()]
        raise InputError(
            f"--vertices lists {str(example)[:60]!r}, and the edges' IDs are "
            f"{'integers' if is_integer(own) else 'text'}; remove any line that is no vertex, and "
            "head the IDs with the word vertex"
        )
    first = doubts.get("taken_for_id")
    if not (isinstance(first, str) and re.fullmatch(r"\D\D+", first) and len(listed) > 1):
        return
    forms = [[bool(re.search(sign, id_)) for sign in _SIGNS] for id_ in listed.iloc[:_SAMPLED_IDS]]
    stands_out = any(own not in others for own, *others in zip(*forms, strict=True))
    if not is_named[0] and (stands_out or 2 * count_true(is_named) >= len(listed) - 1):
        raise InputError(
            f"the first line of --vertices, {first[:60]!r}, may be a header or a vertex without "
            "an edge; head the IDs with the word vertex"
        )


def _flat(vertices: Any) -> Series:
    is_flat = len(getattr(vertices, "shape", [0])) == 1
    if isinstance(vertices, str | bytes) or not (is_flat and isinstance(vertices, Iterable)):
        raise InputError(f"vertices is a {type_name(vertices)}; pass a list or column of IDs")
    check_size(vertices=length_hint(vertices))
    ids = id_series(vertices)
    if is_blank(ids).any():
        raise InputError("a listed vertex has a missing ID; name it or remove it")
    return ids
