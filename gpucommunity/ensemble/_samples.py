"""What every analysis of an ensemble reads."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from ..backend import Array, Device, Frame, Series, distinct, pair_keys
from ..errors import InputError
from ..graph import EdgeList, Graph, VertexIndex
from ..partition import number_by_size
from ._runs import modularities


@dataclass(frozen=True, eq=False)
class Samples:
    partitions: Array
    """Samples by vertices, int32, on `device`, numbered by `number_by_size`."""
    index: VertexIndex
    graph: Graph | None
    device: Device
    statistics: Mapping[str, Array] = field(default_factory=dict)
    """The sampler's own columns of `Ensemble.samples`, on `device`."""
    resolution: float = 1.0
    """The one that the edge consensus takes by default."""
    are_related: bool = False
    """Whether even different chains share their past, so that no error can be taken."""
    directed: bool = False
    """Whether the sampler used the edges' directions."""
    are_assortative: bool = True
    """Whether a group's members link to each other, as in the block model they need not."""

    @property
    def n_samples(self) -> int:
        return self.partitions.shape[0]

    @property
    def n_vertices(self) -> int:
        return self.partitions.shape[1]

    @property
    def k(self) -> Array:
        """Each sample's number of communities."""
        return self.partitions.max(axis=1) + 1

    def take(self, rows: Array) -> Self:
        statistics = {name: column[rows] for name, column in self.statistics.items()}
        return replace(self, partitions=self.partitions[rows], statistics=statistics)

    def thinned(self, most: int) -> Self:
        """Return evenly spaced samples."""
        return self.take(self.device.asarray(evenly(self.n_samples, most)))

    def among(self, vertices: Array) -> "Samples":
        """Return how the samples divide just these vertices, without the graph."""
        xp = self.device.xp
        partitions = xp.ascontiguousarray(self.partitions[:, vertices])
        if int(partitions.max()) > len(vertices):  # too sparse to be numbered as they are
            keys = pair_keys(xp.arange(self.n_samples)[:, None], partitions)
            places = xp.searchsorted(distinct(keys, self.device), keys)
            partitions = (places - places.min(axis=1, keepdims=True)).astype(xp.int32)
        index = self.index.take(vertices)
        return Samples(number_by_size(partitions, self.device), index, None, self.device)

    def table(self) -> Frame:
        return self.index.frames.table({"k": self.k, **self.statistics})

    def best(self) -> Frame:
        if "score" not in self.statistics:
            raise InputError("these samples have no score; pass graph= to Ensemble.from_labels")
        best = int(self.statistics["score"].argmax())
        return self.index.table({"partition": self.partitions[best].copy()})

    def sketch(self) -> EdgeList | None:
        return None if self.graph is None else self.graph.sketch_on(self.device)

    def require_graph(self, purpose: str) -> Graph:
        if self.graph is None:
            raise InputError(f"{purpose} needs the graph; pass graph= to Ensemble.from_labels")
        return self.graph

    def summary_of(self, labels: Array) -> dict[str, Any]:
        """Return what every result says of a partition of these vertices, numbered from 0."""
        counted = {"n_communities": int(labels.max()) + 1, "n_samples": self.n_samples}
        if self.graph is None:
            return counted | {"modularity": None}
        modularity = float(modularities(self.graph, labels[None], self.device)[0])
        facts = {"modularity": modularity, "directed": self.directed}
        return counted | facts | self.graph.summary()


def named(index: VertexIndex, name: str, codes: Array) -> dict[str, Series]:
    """Return a column of vertices under a name and, if there are two, their sides as NAME_side."""
    table = index.take(codes).table({})
    return {name: table["vertex"]} | ({f"{name}_side": table["side"]} if index.sides else {})


def evenly(count: int, most: int) -> np.ndarray:
    """Return up to `most` evenly spaced numbers below `count`."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)
