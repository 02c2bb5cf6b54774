"""A caller's `pos=` and `labels=`, by row of the table that is drawn."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..backend import Frame, to_host
from ..errors import InputError
from ._groups import column

_POS = "pass (x, y) for each ID, as networkx's layouts give, or an array with a row a vertex"


def places_given(pos: Any, vertices: Frame) -> np.ndarray:
    """Return each vertex's place, as a complex number."""
    if isinstance(pos, pd.DataFrame):
        pos = pos.set_index("vertex") if "vertex" in pos else pos
        pos = dict(zip(pos.index, pos.to_numpy(), strict=True))
    if isinstance(pos, Mapping):
        keys = _keys(vertices, pos)
        if absent := [key for key in keys if key not in pos]:
            raise InputError(f"pos has no place for the vertex {str(absent[0])[:60]!r}; {_POS}")
        pos = [pos[key] for key in keys]
    try:
        points = np.asarray(to_host(pos), float)
    except (TypeError, ValueError):
        raise InputError(f"pos holds more than pairs of numbers; {_POS}") from None
    if points.shape != (len(vertices), 2):
        raise InputError(f"pos has the shape {points.shape}, not {(len(vertices), 2)}; {_POS}")
    if not np.isfinite(points).all():
        raise InputError(f"pos has a gap or an infinite value; {_POS}")
    return points @ [1, 1j]


def names_given(labels: Any, table: Frame, by: str = "vertex") -> dict[int, object]:
    """Return the text for each row whose `by` is among the keys or values of `labels`."""
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        raise InputError(f"labels is {labels!r}; pass True, False, a list of IDs, or texts by ID")
    names = dict(labels.items()) if hasattr(labels, "items") else {key: key for key in labels}
    rows = {row: names[key] for row, key in enumerate(_keys(table, names, by)) if key in names}
    if names and not rows:
        raise InputError(
            f"labels names nothing that is drawn; {str(next(iter(names)))[:60]!r} is no {by}"
        )
    return rows


def _keys(table: Frame, given: Mapping[Any, Any], by: str = "vertex") -> list[Any]:
    """Return the IDs or, if that is how vertices of two sides are given, (side, ID) pairs."""
    ids = column(table, by).tolist()
    if "side" in table.columns and isinstance(next(iter(given), None), tuple):
        return list(zip(column(table, "side").tolist(), ids, strict=True))
    return ids
