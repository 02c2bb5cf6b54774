"""Yesterday's answer, and its hold on today's."""

from dataclasses import dataclass, replace

import pandas as pd

from ..backend import PANDAS, Array, Device
from ..ensemble import aligned_votes
from ..graph import Graph
from ..lineage import NOBODY, Lineage, trace
from ..partition import number_by_size
from ._finding import Finding
from ._result import Result

_LEAD_TO_LEAVE = 0.5
"""The share of the samples by which a vertex's new community must beat its old one."""


@dataclass(frozen=True, eq=False)
class Yesterday:
    numbers: Array
    """The community that each of today's vertices was in, or `NOBODY`."""
    sizes: pd.Series
    """By community number."""
    next_number: int
    device: Device
    model_fitted: bool

    @staticmethod
    def of(previous: Result, graph: Graph, device: Device) -> "Yesterday":
        xp, vertices = device.xp, previous.vertices
        codes = device.asarray(graph._index.codes_of(vertices["vertex"]))
        partition = PANDAS.adopt(vertices["partition"])
        numbers, found = xp.full(graph.n_vertices, NOBODY, xp.int32), codes >= 0
        numbers[codes[found]] = device.asarray(partition.to_numpy())[found]
        unused = max(previous.summary["next_partition"], int(partition.max()) + 1)
        model_fitted = any(
            one["chosen"] and one["origin"] == "model" and one["agreement"] is None
            for one in previous.summary.get("candidates", ())
        )
        return Yesterday(numbers, partition.value_counts(), unused, device, model_fitted)

    @property
    def start(self) -> Array | None:
        """Labels to refine, if refining is what found them."""
        return self.numbers if self.model_fitted else None

    def lineage(self, labels: Array) -> Lineage:
        return trace(self.numbers, labels, self.sizes, self.next_number, self.device)

    def hold(self, found: Finding, graph: Graph) -> Finding:
        """Leave each vertex that is in doubt in its old community."""
        device, xp, labels = self.device, self.device.xp, found.labels
        home = self._successors(labels)
        movers = xp.flatnonzero((home != NOBODY) & (home != labels))
        votes = aligned_votes(found.samples, labels, device)[movers]
        for_new, for_old = ((votes == side[movers, None]).mean(axis=1) for side in (labels, home))
        plausible = (for_old > 0) | _links_to(home, labels, graph, device)[movers]
        stay = movers[plausible & (for_new - for_old < _LEAD_TO_LEAVE)]
        labels = labels.copy()
        labels[stay] = home[stay]
        return replace(found, labels=number_by_size(labels, device))

    def _successors(self, labels: Array) -> Array:
        """Return the label under which each vertex's old community goes on, or `NOBODY`."""
        device, lineage = self.device, self.lineage(labels)
        going_on = lineage.events[lineage.events["event"].isin(["continued", "merged"])]
        label = pd.Index(lineage.numbers).get_indexer(going_on["partition"])
        successor = device.xp.full(self.next_number + 1, NOBODY, device.xp.int32)
        successor[device.asarray(going_on["previous"].to_numpy())] = device.asarray(label)
        return successor[self.numbers]


def _links_to(wanted: Array, labels: Array, graph: Graph, device: Device) -> Array:
    """Return whether each vertex has a neighbour with the label that it wants."""
    source, destination, _ = graph._edge_list(device)
    linked = device.xp.zeros(graph.n_vertices, bool)
    for end, other in (source, destination), (destination, source):
        linked[end[wanted.take(end) == labels.take(other)]] = True
    return linked
