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
        degree = degrees_of(graph, device) * among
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
        together = self._pairs(runs)
        return self._kept(together, together, self._pairs(_crossed(runs, runs)))

    def persistence(self, scales: np.ndarray) -> np.ndarray:
        """For the runs of each scale, finest first, return how far other runs bear them out.

        Half is their stability. The rest is how far they hold together what the runs of the scale
        before do, and the next scale's runs what they do: coarse runs can agree by accident.
        """
        pairs = [*map(self._pairs, scales)]

        def kept(fine: int, coarse: int) -> float:
            both = pairs[fine], pairs[coarse]
            in_both = self._pairs(_crossed(scales[fine], scales[coarse]))
            return self._kept(min(both), max(both), in_both)

        own = np.array([kept(scale, scale) for scale in range(len(scales))])
        nested = np.pad([kept(scale, scale + 1) for scale in range(len(scales) - 1)], 1, "edge")
        return own / 2 + (nested[:-1] + nested[1:]) / 4

    def _kept(self, fine: float, coarse: float, in_both: float) -> float:
        """Return the share of the `fine` pairs that are in both: 0 by chance, and 1 for all."""
        every = max(float(self.weights.sum()) ** 2 - self._with_itself, 1)
        return 1 - (fine - in_both) / max(fine * (1 - coarse / every), 1e-9)

    @property
    def _with_itself(self) -> float:
        return float((self.weights**2).sum())

    def _pairs(self, runs: np.ndarray) -> float:
        """Return the mean weight of the ordered pairs of vertices that share a label."""
        if runs.max(initial=0) > 4 * runs.shape[1]:
            runs = np.array([np.unique(run, return_inverse=True)[1] for run in runs])
        squares = [(np.bincount(run, self.weights) ** 2).sum() for run in runs]
        return float(np.mean(squares)) - self._with_itself


def _crossed(runs: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Cross each run with one that was blind to other links."""
    return runs.astype(np.int64) * (int(others.max(initial=0)) + 1) + np.roll(others, 1, axis=0)


def degrees_of(graph: Graph, device: Device) -> np.ndarray:
    return graph.derived(_degrees, device)


def _degrees(graph: Graph, device: Device) -> np.ndarray:
    return np.diff(to_host(graph.adjacency_on(device).offsets))


def entropy(labels: np.ndarray) -> float:
    """Return the entropy of the communities' sizes, in nats."""
    shares = np.bincount(labels) / len(labels)
    return -float((shares * np.log(np.maximum(shares, 1e-300))).sum())
