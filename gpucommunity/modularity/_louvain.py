"""`louvain`: one partition, from either engine."""

from functools import cached_property, partial
from typing import Any

from ..backend import (
    Array,
    Device,
    DeviceName,
    Frame,
    progress_bar,
    public_call,
    sample_keys,
    stream_key,
)
from ..errors import InputError
from ..graph import Graph, VertexIndex
from ..partition import Partition, fact, number_by_size, read_partition
from ._batch import GraphBatch
from ._engines import Engine, check_resolution, cluster_with, graph_and_device, select_engine
from ._native import Clustering, bytes_per_run, cluster


class ModularityPartition(Partition):
    """What `louvain` found. Communities are numbered from 0 by falling size."""

    modularity = fact("modularity", "At `resolution`. A loop adds twice its weight to a degree.")
    resolution = fact("resolution", "As given.")
    random_state = fact("random_state", "As given.")
    engine = fact("engine", 'The one that ran: "native" or "cugraph".')
    device = fact("device", 'Where it ran: "cpu" or "gpu".')

    @cached_property
    def levels(self) -> list[Frame]:
        """Nested tables like `vertices`, finest first. cuGraph gives only the last."""
        finer = self.tables.get("levels", {})
        ids = [name for name in finer if not name.startswith("level_")]
        return [
            *(finer[ids].assign(partition=finer[name]) for name in finer if name not in ids),
            self.vertices,
        ]

    def _headline(self) -> str:
        return (
            f"{super()._headline()}, modularity {self.modularity:.4f}, by the {self.engine} "
            f"engine on the {self.device.upper()}"
        )


@public_call
def louvain(
    graph: Any,
    *,
    resolution: float = 1.0,
    engine: Engine = "auto",
    start: Any = None,
    random_state: int = 0,
    device: DeviceName = "auto",
    progress: bool | None = None,
) -> ModularityPartition:
    """Find one partition of high modularity, whose communities are all connected.

    Parameters
    ----------
    graph
        A `Graph`, or anything that `read_graph` understands unaided.
    resolution
        Higher values give smaller communities.
    engine
        "auto" is cuGraph on a GPU that has it installed, unless `start` is given. "native"
        gives the same labels on every run and device; cuGraph does not promise that.
    start
        A partition to begin from, in any form that `score` takes.
    device
        "auto" is the GPU if there is one, and the graph has a million edges or is there already.

    Examples
    --------
    >>> import networkx
    >>> found = louvain(networkx.barbell_graph(3, 0))
    >>> found.vertices.partition.tolist(), round(found.modularity, 3)
    ([0, 0, 0, 1, 1, 1], 0.357)
    """
    resolution = check_resolution(resolution)
    if start is not None and engine == "cugraph":
        raise InputError("cuGraph has no warm start; drop start= or choose engine='native'")
    keys = sample_keys(stream_key(random_state, "louvain"), range(1))
    graph, target = graph_and_device(graph, device, engine=engine)
    engine = select_engine("native" if start is not None and engine == "auto" else engine, target)
    labels = None if start is None else _start_labels(start, graph, target)

    def run(_: range) -> Clustering:
        batch = GraphBatch.of(graph, target)
        if engine == "cugraph":
            return cluster_with(engine, batch, keys, resolution)
        return cluster(batch, keys, resolution, start=labels, tick=lambda: advance(1))

    with progress_bar("Louvain", None, progress) as advance:
        ((_, clustering),) = target.in_batches(1, bytes_per_run(graph), run, "Louvain")
    found = number_by_size(clustering.labels()[0], target, clustering.n_groups)
    tables = {
        "vertices": graph._index.table({"partition": found}),
        "levels": partial(_finer_levels, clustering, graph._index, target),
    }
    summary = {
        "n_communities": clustering.n_groups,
        "modularity": float(clustering.terms.modularity(resolution)[0]),
        "resolution": resolution,
        "engine": engine,
        "device": target.name,
        "random_state": int(random_state),
        **graph.summary(),
    }
    return ModularityPartition("louvain", tables, summary, graph._sketch(target))


def _finer_levels(clustering: Clustering, index: VertexIndex, device: Device) -> Frame:
    levels = range(clustering.n_levels - 1)
    numbered = (number_by_size(clustering.labels(level)[0], device) for level in levels)
    return index.table({f"level_{level}": labels for level, labels in enumerate(numbered)})


def _start_labels(start: Any, graph: Graph, device: Device) -> Array:
    labels = read_partition(start, graph._index, device, "start").labels
    # Each community takes its first vertex's number, which leaves the others' own numbers free.
    return device.xp.unique(labels, return_index=True)[1].astype(device.xp.int32)[labels]
