"""`louvain` and `leiden`: one partition, from either engine."""

from collections.abc import Callable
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
from ..options import check_choice, check_count
from ..partition import Partition, fact, number_by_size, read_partition
from ._batch import GraphBatch
from ._cugraph import cugraph_communities
from ._engines import Engine, check_resolution, graph_and_device, select_engine
from ._native import Clustering, bytes_per_run, cluster, finish, nested_levels
from ._objectives import Objective, as_modularity
from ._score import modularity_terms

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
        A `Graph`, or anything that `read_graph` understands unaided.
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


def _find(
    method: _Method, graph: Any, start: Any, device: DeviceName, progress: bool | None
) -> ModularityPartition:
    kind, objective, engine = method.kind, method.objective, method.engine
    check_choice("objective", objective, Objective)
    if start is not None or objective == "cpm":
        if engine == "cugraph":
            lack = "warm start; drop start=" if start is not None else "CPM; drop objective="
            raise InputError(f"cuGraph has no {lack} or choose engine='native'")
        engine = "native" if engine == "auto" else engine
    key = stream_key(method.random_state, kind)
    graph, target = graph_and_device(graph, device, engine=engine)
    method = method._replace(engine=select_engine(engine, target))
    given = None if start is None else _start_labels(start, graph, target)

    def run(_: range) -> tuple[Clustering, float]:
        own = GraphBatch.of(graph, target)
        batch, resolution = as_modularity(objective, graph, own, method.resolution)
        return _iterate(method, batch, resolution, key, given, partial(advance, 1)), resolution

    with progress_bar(kind.title(), None, progress) as advance:
        ((_, (found, resolution)),) = target.in_batches(1, bytes_per_run(graph), run, kind.title())
    quality = modularity = _quality(found, resolution)
    if objective == "cpm":
        terms = modularity_terms(GraphBatch.of(graph, target), found.community)
        modularity = float(terms.modularity()[0])
    labels = number_by_size(found.community, target, found.n_groups)
    tables = {
        "vertices": graph._index.table({"partition": labels}),
        "levels": partial(_finer_levels, found, key, resolution, graph._index),
    }
    summary = {
        "n_communities": found.n_groups,
        "modularity": modularity,
        **({"objective": objective, "quality": quality} if objective == "cpm" else {}),
        "resolution": method.resolution,
        **({"n_iterations": method.n_iterations} if kind == "leiden" else {}),
        "engine": method.engine,
        "device": target.name,
        "random_state": int(method.random_state),
        **graph.summary(),
    }
    return ModularityPartition(kind, tables, summary, graph._sketch(target))


def _iterate(
    method: _Method,
    batch: GraphBatch,
    resolution: float,
    key: int,
    start: Array | None,
    tick: Callable[[], None],
) -> Clustering:
    """Run the method so many times, each from the best answer so far."""
    is_leiden, keys = method.kind == "leiden", sample_keys(key, range(1))
    run = partial(cluster, batch, resolution=resolution, refine=is_leiden, tick=tick)
    if method.engine == "cugraph":
        best = finish(batch, cugraph_communities(batch, keys, resolution, leiden=is_leiden))
    else:
        best = run(keys, start=start)
    goes_on = method.n_iterations == _UNTIL_NO_GAIN
    for iteration in count(1) if goes_on else range(1, method.n_iterations):
        found = run(sample_keys(key, range(iteration, iteration + 1)), start=best.community)
        if (gain := _quality(found, resolution) - _quality(best, resolution)) > 0:
            best = found
        if goes_on and gain < _LEAST_GAIN:
            break
    return best


def _quality(found: Clustering, resolution: float) -> float:
    return float(found.terms.modularity(resolution)[0])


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
