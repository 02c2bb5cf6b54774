"""What a chain of runs knows of earlier communities."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..backend import PANDAS, Array, Device, Frame
from ..graph import Graph, VertexIndex
from ._changes import event_confidence
from ._numbers import NOBODY, Lineage, count_flows, trace

_STILL_THE_SAME = 0.75
"""A community that goes on with less likeness than this is also remembered as it was."""


@dataclass(frozen=True, eq=False)
class Past:
    vertices: Frame
    """The last run's `vertex`, any `side`, and `partition`."""
    remembered: pd.DataFrame
    """The same for communities that have since ended or changed, as they were `runs_ago`."""
    next_number: int
    neighbourhoods: Array = None
    """Of `vertices`, if the last run weighed their links as the next will."""

    def seen_in(self, graph: Graph, device: Device) -> tuple[Array, Array]:
        """Return each vertex's last community, or `NOBODY`, and whether its links have changed."""
        xp, codes = device.xp, _codes(self.vertices, graph, device)
        rows, found = xp.full(graph.n_vertices, NOBODY, np.int32), xp.flatnonzero(codes >= 0)
        rows[codes[found]] = found
        numbers = device.asarray(np.append(self._partition.to_numpy(), NOBODY), np.int32)[rows]
        if self.neighbourhoods is None or len(found) == 0:
            return numbers, xp.ones(graph.n_vertices, bool)
        before = device.asarray(self.neighbourhoods)[rows]
        return numbers, (rows == NOBODY) | (before != neighbourhoods(graph, rows, device))

    def lineage(
        self, old: Array, labels: Array, samples: Array, graph: Graph, device: Device
    ) -> Lineage:
        """Match today's labels to those `seen_in` the graph. The samples judge the events."""
        sizes, old_sizes = PANDAS.series(device.bincount(labels)), self._partition.value_counts()
        flows = count_flows(old, labels, old_sizes, sizes, device)
        unused = max(self.next_number, int(old_sizes.index.max()) + 1 if len(old_sizes) else 0)
        lineage = trace(flows, self._recall(labels, sizes, graph, device), sizes, old_sizes, unused)
        confidence = event_confidence(lineage.events, old, labels, old_sizes, samples, device)
        return replace(lineage, events=lineage.events.assign(confidence=confidence))

    def to_remember(self, flows: pd.DataFrame, numbers: np.ndarray, most_runs: int) -> pd.DataFrame:
        """Return the next run's `remembered`, given the flows to today's labels and numbers."""
        goes_on = flows["previous"].to_numpy() == numbers[flows["partition"]]
        same = flows["previous"][goes_on & (flows["likeness"] >= _STILL_THE_SAME)]
        changed = PANDAS.adopt(self.vertices[~self.vertices["partition"].isin(same.tolist())])
        parts = [changed.assign(runs_ago=np.int32(0)), self.remembered]
        parts = [part[part["runs_ago"] < most_runs] for part in parts]
        parts = [part for part in parts if len(part)] or parts[:1]
        if len({part["vertex"].dtype for part in parts}) > 1:
            parts = [part.assign(vertex=part["vertex"].map(str)) for part in parts]
        remembered = pd.concat(parts, ignore_index=True)
        return remembered.assign(runs_ago=remembered["runs_ago"] + 1)

    @property
    def _partition(self) -> pd.Series:
        return PANDAS.adopt(self.vertices["partition"])

    def _recall(
        self, labels: Array, sizes: pd.Series, graph: Graph, device: Device
    ) -> pd.DataFrame:
        """Return the flows from each remembered community, the most recent first."""
        groups = self.remembered.groupby(["runs_ago", "partition"], sort=True)
        memories = groups.size().reset_index(name="size")
        codes = _codes(self.remembered, graph, device)
        today = device.xp.where(codes >= 0, labels.take(codes), NOBODY)
        memory = device.asarray(groups.ngroup().to_numpy())
        flows = count_flows(memory, today, memories["size"], sizes, device)
        flows = flows.sort_values("previous", kind="stable", ignore_index=True)
        return flows.assign(previous=memories["partition"].to_numpy()[flows["previous"]])


def neighbourhoods(graph: Graph, names: Array, device: Device) -> Array:
    """Return a hash of each vertex's links, given an int32 name for each neighbour."""
    hashes = device.xp.empty(graph.n_vertices, np.int64)
    device.launch(
        "hash_neighbourhoods",
        device.blocks(graph.n_vertices, lanes=8, steps=2 * graph.n_edges / graph.n_vertices),
        adjacency=graph._adjacency(device),
        edges=graph._edge_list(device),
        names=names,
        n_vertices=graph.n_vertices,
        hashes=hashes,
    )
    return hashes


def _codes(members: Frame, graph: Graph, device: Device) -> Array:
    if len(members) == 0:
        return device.xp.empty(0, np.int32)
    return device.asarray(graph._index.codes_from(VertexIndex.from_table(members)))
