"""A partition, and a caller's `pos=` and `labels=`, as arrays that are ready to draw."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..backend import PANDAS, Array, Frame, to_host
from ..errors import InputError

NOUNS = {"partition": ("community", "communities"), "block": ("block", "blocks")}
_POS = "pass (x, y) for each ID, as networkx's layouts give, or an array with a row a vertex"


class Edges(NamedTuple):
    """Each end is a row number in the table of vertices."""

    source: Array
    destination: Array
    weight: Array


@dataclass(frozen=True)
class Groups:
    numbers: np.ndarray
    """The groups' own numbers, largest group first."""
    sizes: np.ndarray
    rank: np.ndarray
    """Each vertex's group, as a place in `numbers`."""
    confidence: np.ndarray | None

    @classmethod
    def of(cls, vertices: Frame, by: str) -> "Groups":
        codes, numbers = pd.factorize(column(vertices, by), sort=True)
        sizes = np.bincount(codes)
        order = np.argsort(-sizes, kind="stable")
        judged = by == "partition" and "confidence" in vertices.columns
        confidence = column(vertices, "confidence") if judged else None
        return cls(numbers[order], sizes[order], np.argsort(order)[codes], confidence)

    def centres(self, places: np.ndarray) -> np.ndarray:
        """Return the mean of each group's places, which are complex numbers."""
        sums = np.bincount(self.rank, places.real) + 1j * np.bincount(self.rank, places.imag)
        return sums / self.sizes

    def links(self, k: int, edges: Edges | None, links: Frame | None) -> np.ndarray:
        """Return the weight between each two of the `k` largest groups."""
        if links is not None:
            ranks = pd.Index(self.numbers)
            first, second = (ranks.get_indexer(column(links, end)) for end in Edges._fields[:2])
            weight = column(links, "weight")
        elif edges is not None:
            first, second, weight = self.rank[edges.source], self.rank[edges.destination], edges[2]
        else:
            return np.zeros((k, k))
        kept = (np.minimum(first, second) >= 0) & (np.maximum(first, second) < k)
        weight = weight[kept] / weight.max(initial=np.finfo(float).tiny)
        sums = np.bincount(first[kept] * k + second[kept], weight, k * k).reshape(k, k)
        return sums + sums.T


def host_edges(edges: tuple[Array, Array, Array] | None) -> Edges | None:
    if edges is None:
        return None
    source, destination, weight = map(to_host, edges)
    return Edges(source, destination, weight.astype(float))


def column(table: Frame, name: str) -> np.ndarray:
    if name not in table.columns:
        raise InputError(f"there is no column {name!r} to draw, among {list(table.columns)}")
    return PANDAS.adopt(table[name]).to_numpy()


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
