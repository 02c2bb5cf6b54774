"""`louvain`: one partition, from either engine."""

from functools import cached_property
from typing import Any

from .. import report
from ..backend import (
    Array,
    Device,
    DeviceName,
    Frame,
    progress_bar,
    public_call,
    sample_keys,
    select_device,
    stream_key,
)
from ..errors import InputError
from ..graph import Graph, as_graph
from ..partition import number_by_size
from ._batch import GraphBatch
from ._engines import Engine, check_resolution, cluster_with, select_engine
from ._native import Clustering, bytes_per_run, cluster


class Partition:
    """What `louvain` found.

    Attributes
    ----------
    vertices
        `vertex` and its `partition`, numbered from 0 by falling size.
    modularity
        Of that partition, at `resolution`. A self-loop adds twice its weight to a degree.
    n_communities, resolution, random_state, engine, device
    """

    def __init__(
        self,
        clustering: Clustering,
        graph: Graph,
        device: Device,
        engine: Engine,
        resolution: float,
        random_state: int,
    ) -> None:
        self._clustering, self._index, self._device = clustering, graph._index, device
        self._sketch = graph._sketch(device)
        self.vertices = self._table(-1)
        self.modularity = float(clustering.terms.modularity(resolution)[0])
        self.n_communities = int(clustering.group_starts[-1][-1])
        self.resolution = resolution
        self.random_state = random_state
        self.engine = engine
        self.device = device.name

    @cached_property
    @public_call
    def levels(self) -> list[Frame]:
        """Nested tables like `vertices`, finest first. cuGraph gives only the last."""
        return [*map(self._table, range(self._clustering.n_levels - 1)), self.vertices]

    def plot(self, kind: str | None = None, *, ax: report.Axes = None) -> report.Axes:
        """Draw "network" (the default) or "communities"."""
        return report.draw(report.partition_pictures(self.vertices, self._sketch), kind, ax)

    _repr_html_ = report.notebook_summary("vertices")

    def __repr__(self) -> str:
        return (
            f"<Partition of {len(self._index):,} vertices into {self.n_communities:,} communities, "
            f"modularity {self.modularity:.4f}, by the {self.engine} engine on the "
            f"{self.device.upper()}>"
        )

    def _table(self, level: int) -> Frame:
        labels = number_by_size(self._clustering.labels(level)[0], self._device)
        return self._index.table({"partition": labels})


@public_call
def louvain(
    graph: Any,
    *,
    resolution: float = 1.0,
    engine: Engine = "auto",
    start: Partition | Frame | None = None,
    random_state: int = 0,
    device: DeviceName = "auto",
    progress: bool | None = None,
) -> Partition:
    """Find one partition of high modularity, whose communities are all connected.

    Parameters
    ----------
    graph
        A `Graph`, or anything that `read_graph` understands unaided.
    resolution
        Higher values give smaller communities.
    engine
        "auto" is cuGraph wherever it is installed with a GPU, unless `start` is given. "native"
        gives the same labels on every run and device; cuGraph does not promise that.
    start
        An earlier answer to begin from, or a table of `vertex` and `partition`. Vertices that it
        does not list begin alone.

    Examples
    --------
    >>> import networkx
    >>> found = louvain(networkx.barbell_graph(3, 0))
    >>> found.vertices.partition.tolist(), round(found.modularity, 3)
    ([0, 0, 0, 1, 1, 1], 0.357)
    """
    target = select_device(device)
    resolution = check_resolution(resolution)
    if start is not None and engine == "cugraph":
        raise InputError("cuGraph has no warm start; drop start= or choose engine='native'")
    engine = select_engine("native" if start is not None and engine == "auto" else engine, target)
    keys = sample_keys(stream_key(random_state, "louvain"), range(1))
    graph = as_graph(graph, device)
    labels = None if start is None else _start_labels(start, graph, target)

    def run(_: range) -> Clustering:
        batch = GraphBatch.of(graph, target)
        if engine == "cugraph":
            return cluster_with(engine, batch, keys, resolution)
        return cluster(batch, keys, resolution, start=labels, tick=lambda: advance(1))

    with progress_bar("Louvain", None, progress) as advance:
        ((_, clustering),) = target.in_batches(1, bytes_per_run(graph), run, "Louvain")
    return Partition(clustering, graph, target, engine, resolution, random_state)


def _start_labels(start: Any, graph: Graph, device: Device) -> Array:
    """Return an earlier answer's communities as labels on this graph, with new vertices alone."""
    xp, table = device.xp, getattr(start, "vertices", start)
    if not {"vertex", "partition"} <= set(getattr(table, "columns", ())):
        raise InputError("start must be a result, or a table of 'vertex' and 'partition'")
    codes = device.asarray(graph._index.codes_of(table["vertex"]))
    groups = device.asarray(table["partition"].factorize()[0])
    known = (codes >= 0) & (groups >= 0)
    if not known.any():
        raise InputError("start shares no vertex with the graph; check that their IDs match")
    if len(xp.unique(codes[known])) < int(known.sum()):
        raise InputError("start lists a vertex twice; give each one partition")
    labels = xp.arange(graph.n_vertices) + len(table)
    labels[codes[known]] = groups[known]
    # Each community takes its first vertex's number, which leaves the others' own numbers free.
    _, first, community = xp.unique(labels, return_index=True, return_inverse=True)
    return first[community].astype(xp.int32)
