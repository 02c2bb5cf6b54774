"""The `Ensemble`: samplers fill it and every analysis reads it."""

from collections.abc import Mapping
from typing import Any

from ..backend import Array, Device, DeviceName, Frame, public_call, select_device
from ..errors import InputError
from ..graph import EdgeList, Graph, VertexIndex, as_graph
from ..report import notebook_summary
from ..storage import Saved
from ._coassignment import coassignment
from ._confidence import confidence
from ._entropy import distinct_partitions, entropy
from ._given_labels import read_labels
from ._monitor import condition, monitor
from ._pictures import plot
from ._predictability import predictability
from ._runs import LouvainRuns, modularities
from ._saving import save, saved_graph, saved_index, saved_samples
from .blocks import find_blocks
from .consensus import find_consensus


class Ensemble:
    """Many plausible partitions of the same vertices, to be read together.

    `sample_pool` and `sample_sbm` return one, and `Ensemble.from_labels` wraps your own.
    """

    resolution = 1.0
    """The resolution that the edge consensus takes by default."""

    blocks = public_call(find_blocks)
    coassignment = public_call(coassignment)
    condition = public_call(condition)
    confidence = public_call(confidence)
    consensus = public_call(find_consensus)
    distinct = public_call(distinct_partitions)
    entropy = public_call(entropy)
    monitor = public_call(monitor)
    plot = public_call(plot)
    predictability = public_call(predictability)
    _repr_html_ = notebook_summary("samples")
    save = public_call(save)

    def __init__(
        self,
        partitions: Array,
        statistics: Mapping[str, Array],
        index: VertexIndex,
        graph: Graph | None,
        device: Device,
    ) -> None:
        self.partitions = partitions
        """Samples by vertices, int32, on `device`, numbered by `number_by_size`."""
        self.statistics = {"k": partitions.max(axis=1) + 1, **statistics}
        """The columns of `samples`, as arrays on `device`."""
        self.index = index
        self.graph = graph
        self.device = device.local
        self.computed_on = device.label

    @staticmethod
    @public_call
    def from_labels(labels: Any, *, graph: Any = None, device: DeviceName = "auto") -> "Ensemble":
        """Wrap partitions made elsewhere.

        Parameters
        ----------
        labels
            Samples by vertices; any integers or strings. An array's columns follow the graph's
            IDs in sorted order. A data frame's columns are named by the IDs, in any order.
        graph
            The graph that was partitioned. Analyses of edges need it, and with it each sample's
            `score` is its modularity.

        Examples
        --------
        >>> Ensemble.from_labels([[7, 3, 3], [0, 0, 0]]).labels
        array([[1, 0, 0],
               [0, 0, 0]], dtype=int32)
        """
        target = select_device(device)
        graph = None if graph is None else as_graph(graph, device)
        partitions, index = read_labels(labels, graph, target)
        scores = {} if graph is None else {"score": modularities(graph, partitions, target)}
        return Ensemble(partitions, scores, index, graph, target)

    @staticmethod
    def from_saved(saved: Saved, device: Device) -> "Ensemble":
        graph = saved_graph(saved) if "edges" in saved.tables else None
        return Ensemble(*saved_samples(saved, device), saved_index(saved), graph, device)

    @property
    def n_samples(self) -> int:
        return self.partitions.shape[0]

    @property
    def n_vertices(self) -> int:
        return self.partitions.shape[1]

    @property
    @public_call
    def labels(self) -> Array:
        """Samples by vertices. Each row runs 0..k-1 by falling community size."""
        return self.index.for_caller(self.partitions)

    @property
    def vertex_ids(self) -> Array:
        """The ID of each column of `labels`: a host array, or a cuDF series for cuDF input."""
        ids = self.index.ids
        return ids.to_numpy() if self.index.frames.name == "pandas" else ids

    @property
    @public_call
    def samples(self) -> Frame:
        """One row a sample: its number of communities `k`, its `score` and the sampler's own."""
        return self.index.frames.table(self.statistics)

    @public_call
    def best(self) -> Frame:
        """Return the sample with the highest score, as `vertex` and `partition`."""
        if "score" not in self.statistics:
            raise InputError("these samples have no score; pass graph= to Ensemble.from_labels")
        best = int(self.statistics["score"].argmax())
        return self.index.table({"partition": self.partitions[best].copy()})

    def sketch(self) -> EdgeList | None:
        return None if self.graph is None else self.graph._sketch(self.device)

    def require_graph(self, purpose: str) -> Graph:
        if self.graph is None:
            raise InputError(f"{purpose} needs the graph; pass graph= to Ensemble.from_labels")
        return self.graph

    def __repr__(self) -> str:
        fewest, most = int(self.statistics["k"].min()), int(self.statistics["k"].max())
        return (
            f"<{type(self).__name__}: {self.n_samples:,} partitions of {self.n_vertices:,} "
            f"vertices into {fewest:,} to {most:,} communities, on the {self.computed_on.upper()}>"
        )


def louvain_ensemble(
    graph: Graph, runs: LouvainRuns, n_samples: int, device: Device, progress: bool | None = False
) -> Ensemble:
    columns = runs.run(graph, n_samples, device, progress)
    return Ensemble(columns.pop("partition"), columns, graph._index, graph, device)
