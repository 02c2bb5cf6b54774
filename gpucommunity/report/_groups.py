"""A partition as arrays that are ready to draw."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..backend import PANDAS, Array, Frame, to_host
from ..errors import InputError

NOUNS = {"partition": ("community", "communities"), "block": ("block", "blocks")}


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
