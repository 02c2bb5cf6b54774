"""What a chain of runs knows of earlier communities."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..backend import PANDAS, Array, Device, Frame, pair_keys, split_keys, to_host
from ..graph import TEXT, Graph, VertexIndex
from ._numbers import NO_FLOWS, NOBODY, Flows

STILL_THE_SAME = 0.75
"""A community that goes on with a lower Jaccard index is also remembered as it was."""


@dataclass(frozen=True, eq=False)
class Past:
    vertices: Frame
    """The last run's `vertex`, any `side`, and `partition`."""
    confidence: np.ndarray
    """Of `vertices`; 0 if the last run found no structure."""
    remembered: pd.DataFrame
    """As `vertices`, for communities that have since ended or changed, as they were `runs_ago`."""
    next_number: int
    neighbourhoods: Array = None
    """Of `vertices`, if the last run weighed their links as the next will."""

    @cached_property
    def sizes(self) -> np.ndarray:
        """Of the last run's communities, by number, up to the first unused one."""
        return np.bincount(self._numbers, minlength=self.next_number)

    @property
    def trust(self) -> np.ndarray:
        """Their members' mean confidence."""
        total = np.bincount(self._numbers, self.confidence, self.next_number)
        return total / np.maximum(self.sizes, 1)

    def seen_in(self, graph: Graph, device: Device) -> tuple[Array, Array]:
        """Return each vertex's last community, or `NOBODY`, and whether its links have changed."""
        xp, codes = device.xp, _codes(self.vertices, graph, device)
        rows, found = xp.full(graph.n_vertices, NOBODY, np.int32), xp.flatnonzero(codes >= 0)
        rows[codes[found]] = found
        numbers = device.asarray(np.append(self._numbers, NOBODY), np.int32)[rows]
        if self.neighbourhoods is None or len(found) == 0:
            return numbers, xp.ones(graph.n_vertices, bool)
        before = device.asarray(self.neighbourhoods)[rows]
        return numbers, (rows == NOBODY) | (before != neighbourhoods(graph, rows, device))

    def recall(self, labels: Array, sizes: np.ndarray, graph: Graph, device: Device) -> Flows:
        """Return the flows from each remembered community, the most recent first."""
        if len(self.remembered) == 0:
            return NO_FLOWS
        keys = pair_keys(*(self.remembered[name].to_numpy() for name in ("runs_ago", "partition")))
        keys, memory, old_sizes = np.unique(keys, return_inverse=True, return_counts=True)
        codes = _codes(self.remembered, graph, device)
        today = device.xp.where(codes >= 0, labels.take(codes), NOBODY)
        flows = Flows.count(device.asarray(memory), today, old_sizes, sizes, device)
        flows = flows[np.argsort(flows.previous, kind="stable")]
        return Flows(split_keys(keys)[1][flows.previous], flows.label, flows.shared, flows.jaccard)

    def to_remember(self, continued: Flows, most_runs: int) -> pd.DataFrame:
        """Return the next run's `remembered`."""
        is_changed = ~np.isin(
            self._numbers, continued.previous[continued.jaccard >= STILL_THE_SAME]
        )
        if len(self.remembered) == 0 and not is_changed.any():
            return self.remembered
        changed = PANDAS.adopt(self.vertices)[is_changed].assign(runs_ago=np.int32(0))
        members = end_to_end([changed, self.remembered])
        members["runs_ago"] = runs_ago = members["runs_ago"].to_numpy() + 1
        return members[runs_ago <= most_runs].reset_index(drop=True)

    @cached_property
    def _numbers(self) -> np.ndarray:
        return to_host(self.vertices["partition"].values)


def neighbourhoods(graph: Graph, names: Array, device: Device) -> Array:
    """Return a hash of each vertex's links, given an int32 name for each neighbour."""
    hashes = device.xp.empty(graph.n_vertices, np.int64)
    device.launch(
        "hash_neighbourhoods",
        device.blocks(graph.n_vertices, lanes=8, steps=2 * graph.n_edges / graph.n_vertices),
        adjacency=graph.adjacency_on(device),
        edges=graph.edges_on(device),
        names=names,
        n_vertices=graph.n_vertices,
        hashes=hashes,
    )
    return hashes


def end_to_end(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Join tables of several runs. If their IDs differ in type, all become text."""
    tables = [table for table in tables if len(table)] or tables[-1:]
    if len({table["vertex"].dtype for table in tables if "vertex" in table}) > 1:
        tables = [table.assign(vertex=table["vertex"].map(str).astype(TEXT)) for table in tables]
    return pd.concat(tables, ignore_index=True)


def _codes(members: Frame, graph: Graph, device: Device) -> Array:
    if len(members) == 0:
        return device.xp.empty(0, np.int32)
    return device.asarray(graph.index.codes_from(VertexIndex.from_table(members)))
