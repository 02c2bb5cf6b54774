"""`louvain` and `leiden`: one partition, from either engine."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from itertools import count
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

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
from ..errors import InputError, OutOfMemoryError
from ..graph import ShardedGraph, VertexIndex, takes_graph
from ..options import check_choice, check_count
from ..partition import Partition, fact, number_by_size, read_partition
from ._batch import GraphBatch
from ._cugraph import cugraph_communities
from ._engines import Engine, check_resolution, graph_and_device, select_engine
from ._native import Clustering, bytes_per_run, cluster, finish, nested_levels
from ._score import Objective, as_modularity, modularity_terms
from .sharded import ShardedRun

T = TypeVar("T")

_UNTIL_NO_GAIN, _LEAST_GAIN = -1, 1e-6


class ModularityPartition(Partition):
    """What `louvain` or `leiden` found. Communities are numbered from 0 by falling size."""

    modularity = fact("modularity", "At `resolution`, or at 1 if the objective is the CPM.")
    resolution = fact("resolution", "As given.")
    random_state = fact("random_state", "As given.")
    engine = fact("engine", 'The one that ran: "native" or "cugraph".')
    device = fact("device", 'Where it ran: "cpu" or "gpu".')

    @property
    def objective(self) -> Objective:
        """As given."""
        return self.summary.get("objective", "modularity")

    @property
    def quality(self) -> float:
        """The objective's value, as igraph reports it."""
        return self.summary.get("quality", self.modularity)

    @cached_property
    def levels(self) -> list[Frame]:
        """Nested tables like `vertices`, finest first."""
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
    objective: Objective = "modularity",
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
        A `Graph`, sharded or not, or anything that `read_graph` understands unaided.
    resolution
        Higher values give smaller communities.
    objective
        With "cpm", the constant Potts model, `resolution` is the least density of a community: its
        weight for each pair of members. Without weights, give one well below 1.
    engine
        "auto" is cuGraph on a GPU that has it installed, unless `start` or "cpm" is given.
        "native" gives the same labels on every run and device; cuGraph does not promise that.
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
    method = _Method("louvain", objective, check_resolution(resolution), 1, engine, random_state)
    return _find(method, graph, start, device, progress)


@takes_graph
@public_call
def leiden(
    graph: Any,
    *,
    resolution: float = 1.0,
    objective: Objective = "modularity",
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
    resolution = check_resolution(resolution)
    method = _Method("leiden", objective, resolution, int(n_iterations), engine, random_state)
    return _find(method, graph, start, device, progress)


class _Method(NamedTuple):
    kind: str
    objective: Objective
    resolution: float
    n_iterations: int
    engine: Engine
    random_state: int

    def summary(
        self, n_groups: int, modularity: float, quality: float, device: str
    ) -> dict[str, Any]:
        return {
            "n_communities": n_groups,
            "modularity": modularity,
            **({"objective": "cpm", "quality": quality} if self.objective == "cpm" else {}),
            "resolution": self.resolution,
            **({"n_iterations": self.n_iterations} if self.kind == "leiden" else {}),
            "engine": self.engine,
            "device": device,
            "random_state": int(self.random_state),
        }


def _find(
    method: _Method, graph: Any, start: Any, device: DeviceName, progress: bool | None
) -> ModularityPartition:
    check_choice("objective", method.objective, Objective)
    check_choice("engine", method.engine, Engine)
    lacks = {
        "warm start; drop start=": start is not None,
        "CPM; drop objective=": method.objective == "cpm",
        "part in sharded graphs; drop shard=": isinstance(graph, ShardedGraph),
    }
    if lack := next(filter(lacks.get, lacks), None):
        if method.engine == "cugraph":
            raise InputError(f"cuGraph has no {lack} or choose engine='native'")
        method = method._replace(engine="native")
    find = _find_on_cluster if isinstance(graph, ShardedGraph) else _find_on_device
    return find(
        method, graph, start, stream_key(method.random_state, method.kind), device, progress
    )


def _find_on_device(
    method: _Method, graph: Any, start: Any, key: int, device: DeviceName, progress: bool | None
) -> ModularityPartition:
    graph, target = graph_and_device(graph, device, engine=method.engine)
    method = method._replace(engine=select_engine(method.engine, target))
    given = None if start is None else _start_labels(start, graph.index, target)
    purpose, is_leiden = method.kind.title(), method.kind == "leiden"

    def run(_: range) -> tuple[Clustering, float, float]:
        own = GraphBatch.of(graph, target)
        batch, resolution = as_modularity(method.objective, graph, own, method.resolution)

        def once(keys: Array, start: Array | None) -> tuple[Clustering, float]:
            if start is None and method.engine == "cugraph":
                found = finish(
                    batch, cugraph_communities(batch, keys, resolution, leiden=is_leiden)
                )
            else:
                tick = partial(advance, 1)
                found = cluster(batch, keys, resolution, start=start, refine=is_leiden, tick=tick)
            return found, float(found.terms.modularity(resolution)[0])

        return *_iterate(once, attrgetter("community"), method.n_iterations, key, given), resolution

    with progress_bar(purpose, None, progress) as advance:
        try:
            ((_, answer),) = target.in_batches(1, bytes_per_run(graph), run, purpose)
        except OutOfMemoryError as error:
            raise OutOfMemoryError(f"{error}, or a Dask cluster and shard=True (--shard)") from None
    found, quality, resolution = answer
    modularity = quality
    if method.objective == "cpm":
        terms = modularity_terms(GraphBatch.of(graph, target), found.community)
        modularity = float(terms.modularity()[0])
    labels = number_by_size(found.community, target, found.n_groups)
    tables = {
        "vertices": graph.index.table({"partition": labels}),
        "levels": partial(_finer_levels, found, key, resolution, graph.index),
    }
    summary = method.summary(found.n_groups, modularity, quality, target.name) | graph.summary()
    return ModularityPartition(method.kind, tables, summary, graph.sketch_on(target))


def _find_on_cluster(
    method: _Method,
    graph: ShardedGraph,
    start: Any,
    key: int,
    device: DeviceName,
    progress: bool | None,
) -> ModularityPartition:
    given = None if start is None else _start_labels(start, graph.index, select_device("cpu"))
    with ShardedRun.open(graph, method.resolution, method.kind.title(), device, progress) as run:
        once = partial(run.as_modularity(method.objective).cluster, refine=method.kind == "leiden")
        sent = None if given is None else run.tasks.send(given)
        community, quality = _iterate(once, lambda found: found, method.n_iterations, key, sent)
        is_cpm = method.objective == "cpm"
        modularity = replace(run, resolution=1).modularity(community) if is_cpm else quality
        labels = run.labels(community)
    summary = method.summary(int(labels.max()) + 1, modularity, quality, run.tasks.device)
    tables = {"vertices": graph.index.table({"partition": labels})}
    return ModularityPartition(method.kind, tables, summary | graph.summary())


def _iterate(
    once: Callable[[Array, Any], tuple[T, float]],
    labels_of: Callable[[T], Any],
    n_iterations: int,
    key: int,
    start: Any,
) -> tuple[T, float]:
    """Run so many times, each from the best answer so far. Return that, and its quality."""
    best, best_quality = once(sample_keys(key, range(1)), start)
    goes_on = n_iterations == _UNTIL_NO_GAIN
    for iteration in count(1) if goes_on else range(1, n_iterations):
        found, quality = once(sample_keys(key, range(iteration, iteration + 1)), labels_of(best))
        if (gain := quality - best_quality) > 0:
            best, best_quality = found, quality
        if goes_on and gain < _LEAST_GAIN:
            break
    return best, best_quality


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


def _start_labels(start: Any, index: VertexIndex, device: Device) -> Array:
    labels = read_partition(start, index, device, "start").labels
    # Each community takes its first vertex's number, which leaves the others' own numbers free.
    return device.xp.unique(labels, return_index=True)[1].astype(device.xp.int32)[labels]
