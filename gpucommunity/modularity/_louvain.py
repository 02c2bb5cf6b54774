"""`louvain` and `leiden`: one partition, from either engine."""

from functools import cached_property, partial
from itertools import count
from typing import Any, NamedTuple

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
from ..graph import Graph, VertexIndex, takes_graph
from ..options import check_count
from ..partition import Partition, fact, number_by_size, read_partition
from ._batch import GraphBatch
from ._cugraph import cugraph_communities
from ._engines import Engine, check_resolution, graph_and_device, select_engine
from ._native import Clustering, bytes_per_run, cluster, finish, nested_levels

_UNTIL_NO_GAIN, _LEAST_GAIN = -1, 1e-6


class ModularityPartition(Partition):
    """What `louvain` or `leiden` found. Communities are numbered from 0 by falling size."""

    modularity = fact("modularity", "At `resolution`. A loop adds twice its weight to a degree.")
    resolution = fact("resolution", "As given.")
    random_state = fact("random_state", "As given.")
    engine = fact("engine", 'The one that ran: "native" or "cugraph".')
    device = fact("device", 'Where it ran: "cpu" or "gpu".')

    @cached_property
    def levels(self) -> list[Frame]:
        """Nested tables like `vertices`, finest first. A run of cuGraph's has only the last."""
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


@takes_graph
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
    return _find("louvain", graph, resolution, 1, engine, start, random_state, device, progress)


@takes_graph
@public_call
def leiden(
    graph: Any,
    *,
    resolution: float = 1.0,
    n_iterations: int = 2,
    engine: Engine = "auto",
    start: Any = None,
    random_state: int = 0,
    device: DeviceName = "auto",
    progress: bool | None = None,
) -> ModularityPartition:
    """As `louvain`, but parts of a community can move later on, which gives a higher modularity.

    Parameters
    ----------
    n_iterations
        How often to run the algorithm, each time from the last answer. With -1, it runs until the
        modularity stops rising. cuGraph cannot start from an answer, so it does only the first.

    Examples
    --------
    >>> import networkx
    >>> found = leiden(networkx.karate_club_graph(), n_iterations=-1)
    >>> found.n_communities, round(found.modularity, 3)
    (4, 0.445)
    """
    if n_iterations != _UNTIL_NO_GAIN:
        check_count("n_iterations", n_iterations)
    times = int(n_iterations)
    return _find("leiden", graph, resolution, times, engine, start, random_state, device, progress)


def _find(
    kind: str,
    graph: Any,
    resolution: float,
    n_iterations: int,
    engine: Engine,
    start: Any,
    random_state: int,
    device: DeviceName,
    progress: bool | None,
) -> ModularityPartition:
    resolution, is_leiden = check_resolution(resolution), kind == "leiden"
    if start is not None and engine == "cugraph":
        raise InputError("cuGraph has no warm start; drop start= or choose engine='native'")
    key = stream_key(random_state, kind)
    graph, target = graph_and_device(graph, device, engine=engine)
    engine = select_engine("native" if start is not None and engine == "auto" else engine, target)
    given = None if start is None else _start_labels(start, graph, target)

    def iterate(iteration: int, labels: Array | None) -> tuple[Clustering, float]:
        batch = GraphBatch.of(graph, target)
        keys = sample_keys(key, range(iteration, iteration + 1))
        if engine == "cugraph" and iteration == 0:
            found = finish(batch, cugraph_communities(batch, keys, resolution, leiden=is_leiden))
        else:
            found = cluster(batch, keys, resolution, start=labels, refine=is_leiden, tick=tick)
        return found, float(found.terms.modularity(resolution)[0])

    def run(_: range) -> tuple[Clustering, float]:
        best, score = iterate(0, given)
        for iteration in count(1) if n_iterations == _UNTIL_NO_GAIN else range(1, n_iterations):
            found, next_score = iterate(iteration, best.community)
            if (gain := next_score - score) > 0:
                best, score = found, next_score
            if n_iterations == _UNTIL_NO_GAIN and gain < _LEAST_GAIN:
                break
        return best, score

    with progress_bar(kind.title(), None, progress) as advance:
        tick = partial(advance, 1)
        ((_, (best, score)),) = target.in_batches(1, bytes_per_run(graph), run, kind.title())
    labels = number_by_size(best.community, target, n_communities := best.n_groups)
    tables = {
        "vertices": graph._index.table({"partition": labels}),
        "levels": partial(_finer_levels, best, key, resolution, graph._index),
    }
    summary = {
        "n_communities": n_communities,
        "modularity": score,
        "resolution": resolution,
        **({"n_iterations": n_iterations} if is_leiden else {}),
        "engine": engine,
        "device": target.name,
        "random_state": int(random_state),
        **graph.summary(),
    }
    return ModularityPartition(kind, tables, summary, graph._sketch(target))


def _finer_levels(found: Clustering, key: int, resolution: float, index: VertexIndex) -> Frame:
    """Return the levels of plain Louvain within the communities.

    The run's own levels do not nest in its answer, since vertices move on the way down.
    """
    device, inside = found.batch.device, found.batch.within(found.community)
    levels = nested_levels(inside, sample_keys(key, range(1)), resolution)
    finer = (labels for labels in levels if int(labels.max()) >= found.n_groups)
    return index.table(
        {f"level_{level}": number_by_size(labels, device) for level, labels in enumerate(finer)}
    )


def _start_labels(start: Any, graph: Graph, device: Device) -> Array:
    labels = read_partition(start, graph._index, device, "start").labels
    # Each community takes its first vertex's number, which leaves the others' own numbers free.
    return device.xp.unique(labels, return_index=True)[1].astype(device.xp.int32)[labels]
