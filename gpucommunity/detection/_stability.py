"""How far independent runs draw the same boundaries, from a sample of vertices on the host."""

from typing import NamedTuple

import numpy as np

from ..backend import Array, Device, to_host
from ..graph import Graph

_MOST_VERTICES = 2**14


class Panel(NamedTuple):
    """The vertices by which partitions are compared."""

    vertices: Array
    weights: np.ndarray
    """A vertex counts by its degree, so that leaves cannot outvote the rest. Nor can a hub."""

    @staticmethod
    def of(graph: Graph, device: Device, among: np.ndarray | bool = True) -> "Panel":
        degree = np.diff(to_host(graph.adjacency_on(device).offsets)) * among
        vertices = np.flatnonzero(degree)
        most = 2 * degree.sum() // max(len(vertices), 1)
        if len(vertices) > _MOST_VERTICES:
            vertices = np.sort(np.random.default_rng(0).choice(vertices, _MOST_VERTICES, False))
        return Panel(device.asarray(vertices), np.minimum(degree[vertices], most))

    def seen(self, partitions: Array) -> np.ndarray:
        """Return the panel's labels, on the host."""
        return to_host(partitions.take(self.vertices, axis=-1))

    def stability(self, runs: np.ndarray) -> float:
        """Return the adjusted Rand index of each run, as `seen`, with the next, pooled."""
        total, with_itself = float(self.weights.sum()), float(self.weights @ self.weights)
        in_one = np.mean([self._pairs(run) for run in runs])
        width = int(runs.max(initial=0)) + 1
        cells = runs.astype(np.int64) * width + np.roll(runs, 1, axis=0)
        in_both = np.mean([self._pairs(row) for row in cells])
        unsettled = (in_one - with_itself) * (total**2 - in_one) / max(total**2 - with_itself, 1)
        return float(1 - (in_one - in_both) / max(unsettled, 1e-9))

    def _pairs(self, labels: np.ndarray) -> float:
        """Return the weight of the ordered pairs of vertices that share a label."""
        if labels.max(initial=0) > 4 * len(labels):
            labels = np.unique(labels, return_inverse=True)[1]
        return float((np.bincount(labels, self.weights) ** 2).sum())


def entropy(labels: np.ndarray) -> float:
    """Return the entropy of the communities' sizes, in nats."""
    shares = np.bincount(labels) / len(labels)
    return -float((shares * np.log(np.maximum(shares, 1e-300))).sum())
