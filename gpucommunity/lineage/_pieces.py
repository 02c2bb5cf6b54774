"""Where two partitions cut each other, and what today's samples make of the pieces."""

import numpy as np

from ..backend import Array, Device, max_at, pair_keys, split_keys, to_host
from ..partition import overlaps


class Pieces:
    """The vertices that share both an old number and a new label, largest first."""

    def __init__(self, old: Array, labels: Array, samples: Array, device: Device) -> None:
        xp = device.xp
        keys, piece, sizes = xp.unique(
            pair_keys(old, labels), return_inverse=True, return_counts=True
        )
        order = xp.argsort(-sizes, kind="stable")
        self.of_vertex, self.sizes = xp.argsort(order).take(piece), to_host(sizes[order])
        self.old, self.new = map(to_host, split_keys(keys[order]))
        cells = overlaps(samples, self.of_vertex, device)
        best = xp.zeros(len(samples) * len(keys), xp.int64)
        max_at(
            best, cells.sample * len(keys) + cells.reference, pair_keys(cells.size, cells.community)
        )
        most, self._homes = (part.reshape(len(samples), -1) for part in split_keys(best))
        self.whole = to_host(most.astype(xp.int64).sum(axis=0)) / len(samples) / self.sizes
        """The mean share of a piece that a sample keeps in one community."""
        self._device = device

    def __len__(self) -> int:
        return len(self.sizes)

    def together(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Return the share of the samples that put most of two pieces in one community."""
        ours, theirs = (self._homes[:, self._device.asarray(pieces)] for pieces in (first, second))
        return to_host((ours == theirs).astype(np.int64).sum(axis=0)) / len(self._homes)


def first_of_each(groups: np.ndarray, order: np.ndarray | None = None) -> np.ndarray:
    """Return, for each item, the one of its group that comes first, in any given order."""
    _, first, group = np.unique(
        groups if order is None else groups[order], return_index=True, return_inverse=True
    )
    return first[group] if order is None else order[first][group][np.argsort(order)]
