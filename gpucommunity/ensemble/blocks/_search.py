"""The search for the best blocks, and the merge history that passes through them."""

from typing import NamedTuple

import numpy as np

from ...backend import Array, Device, pair_keys, to_host
from .._distinct import distinct_rows
from ._merging import Agglomeration, Merges
from ._refining import refine
from ._tables import Tables

_SAMPLES_THAT_START = 32
_MOST_CYCLES = 4
_FIRST_ROUNDS, _LATER_ROUNDS = 100, 4
_ROUNDING = 1e-9
_SMALL_GRAPH = 2000  # vertices: one wrong merge shows in the result, and a closer search is cheap
_FINE_TOLERANCE, _COARSE_TOLERANCE = 1e-4, 3e-3  # nats a vertex


class History(NamedTuple):
    """All the merges from singletons to one block."""

    merges: Merges
    information: np.ndarray  # entry q - 1 is that of q blocks
    peak: int  # the best number of blocks


def always_together(partitions: Array, samples: np.ndarray, device: Device) -> Array:
    """Number the classes of vertices that share a community in all of `samples`."""
    by_vertex = device.xp.ascontiguousarray(partitions[device.asarray(samples)].T)
    return distinct_rows(by_vertex, device).kind_of_row


class Search:
    """Starts from the classes of vertices that are together in some evenly spread samples."""

    def __init__(self, partitions: Array, tables: Tables) -> None:
        self._tables = tables
        n_samples, self._n_vertices = partitions.shape
        spread = np.linspace(0, n_samples - 1, min(n_samples, _SAMPLES_THAT_START)).astype(int)
        self._classes = always_together(partitions, spread, tables.device)

    def good_blocks(self) -> Array:
        """Return each vertex's block after one coarse search."""
        return self._improve(self._classes, True, _COARSE_TOLERANCE)[0]

    def best_history(self) -> History:
        """Return a history whose peak is the best blocks found."""
        if self._n_vertices > _SMALL_GRAPH:
            return self.history_through(self.good_blocks())
        found = [self._improve(self._classes, way, _FINE_TOLERANCE) for way in (True, False)]
        blocks, information = max(found, key=lambda result: result[1])
        history = self.history_through(blocks)
        # The history also tries splits, which neither merges nor moves can.
        for _ in range(_MOST_CYCLES):
            if history.information[history.peak - 1] < information + _FINE_TOLERANCE:
                break
            peak = history.merges.cut(history.peak, self._n_vertices, self._tables.device)
            blocks, information = self._improve(peak, False, _FINE_TOLERANCE)
            history = self.history_through(blocks)
        return history

    def history_through(self, block_of: Array) -> History:
        """Merge greedily within the given blocks until they are whole, and then on to one block."""
        tables = self._tables
        growing = Agglomeration(tables, tables.divide(pair_keys(block_of, self._classes)))
        growing.merge_down(int(block_of.max()) + 1, block_of)
        growing.merge_down(1)
        merges = growing.merges()
        overlaps, a, b = map(to_host, (merges.overlaps, merges.kept_size, merges.absorbed_size))
        information = tables.score.along(overlaps, a, b)
        return History(merges, information[::-1], _peak(information, overlaps))

    def _improve(self, block_of: Array, relative: bool, tolerance: float) -> tuple[Array, float]:
        """Merge blocks and move vertices in turn, since each can open the way for the other."""
        information = -np.inf
        for cycle in range(_MOST_CYCLES):
            if (merged := self._merged(block_of, relative, cycle == 0)) is None:
                break
            before = information
            block_of, information = refine(self._tables, merged, tolerance)
            if information - before < 2 * tolerance:
                break
        return block_of, information

    def _merged(self, block_of: Array, relative: bool, is_first: bool) -> Array | None:
        """Return the names of the merged blocks, or None if a later cycle merges nothing."""
        growing = Agglomeration(self._tables, self._tables.divide(block_of), relative=relative)
        n_before = growing.n_blocks
        growing.merge_while_better(_FIRST_ROUNDS if is_first else _LATER_ROUNDS)
        return growing.names() if is_first or growing.n_blocks < n_before else None


def _peak(information: np.ndarray, overlaps: np.ndarray) -> int:
    """Return the fewest blocks that reach the highest information, given it merge by merge."""
    # Merging blocks that never meet cannot raise the exact information: only its estimate rises.
    error = np.where(overlaps == 0, np.maximum(np.diff(information) + 2 * _ROUNDING, 0), 0)
    credible = (information - np.append(0, np.cumsum(error)))[::-1]
    return int((credible >= credible.max() - _ROUNDING).argmax()) + 1
