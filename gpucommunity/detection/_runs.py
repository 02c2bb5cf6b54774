"""Independent Louvain runs, each blind to a tenth of the links, and their consensus."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..backend import Advance, Array, Columns, Device, Task, sample_keys, stream_key, to_host
from ..ensemble import edge_shares, favouring
from ..graph import Graph
from ..modularity import (
    Engine,
    GraphBatch,
    bytes_per_run,
    cluster,
    cluster_with,
    connected_groups,
    select_engine,
)
from ..partition import number_by_size
from ._hidden import FOLDS, Folds
from ._options import Method
from ._tuning import TUNING


@dataclass(frozen=True)
class Job:
    """What every step of one `detect` call works with."""

    graph: Graph
    """A private copy, with the weights as they are to count."""
    method: Method
    device: Device
    engine: Engine
    key: int
    tick: Callable[[], None]

    @property
    def folds(self) -> Folds:
        n_repeats = 2 if self.graph.n_edges <= TUNING.two_repeats_edges else 1
        return Folds(self.key_for("folds"), n_repeats)

    @property
    def has_links(self) -> bool:
        return len(self.graph.adjacency_on(self.device).neighbours) > 0

    @property
    def components(self) -> np.ndarray:
        """Each vertex's connected component, on the host."""
        return self.graph.derived(_components, self.device)

    @property
    def later(self) -> "Job":
        """The same, for work that is put off until after the call."""
        return replace(self, device=self.device.local, tick=_unheard)

    def key_for(self, purpose: str) -> int:
        return stream_key(self.key, purpose)

    def map(self, run: Callable[..., Columns], n_runs: int, *rows: Array) -> Columns:
        """Do so many runs, in batches that fit and on any cluster."""
        task = Task(run, bytes_per_run(self.graph), "one run", 16 * self.graph.n_vertices)
        return task.map(self.graph, range(n_runs), self.device, lambda _: self.tick(), *rows)


def blind_runs(job: Job, purpose: str, resolutions: Sequence[float], n_runs: int) -> Columns:
    """Do so many runs at each resolution in turn.

    Return their `labels`, and as `terms` the share of the weight inside and that by chance.
    """
    run = partial(_run, job.folds, job.key_for(purpose), job.engine, resolutions, n_runs)
    return job.map(run, len(resolutions) * n_runs)


def runs_at(job: Job, purpose: str, resolution: float) -> Array:
    """Return a run for each fold, numbered by size."""
    runs = blind_runs(job, purpose, [resolution], job.folds.n_repeats * FOLDS)
    return number_by_size(runs["labels"], job.device)


def consensus(job: Job, runs: Sequence[Array], resolutions: Sequence[float]) -> list[Array]:
    """Cluster the whole graph at each resolution, favouring the edges that its runs keep inside."""
    graph, device = job.graph, job.device

    def together(scales: range) -> Array:
        shares = device.xp.stack([edge_shares(graph, runs[scale], device) for scale in scales])
        batch, labels = favouring(graph, shares, device), None
        for key in sample_keys(job.key_for("consensus"), range(TUNING.consensus_iterations)):
            keys, own = key.repeat(len(scales)), np.take(resolutions, scales)
            labels = cluster(batch, keys, own, start=labels, refine=True).labels()
        return number_by_size(labels, device)

    batches = device.in_batches(len(runs), bytes_per_run(graph), together, "one consensus")
    return [labels for _, found in batches for labels in found]


def _run(
    folds: Folds,
    key: int,
    engine: Engine,
    resolutions: Sequence[float],
    n_runs: int,
    graph: Graph,
    items: range,
    device: Device,
    advance: Advance,
) -> Columns:
    scale, run = np.divmod(items, n_runs)
    batch, keys = folds.visible(graph, run, device), sample_keys(key, items)
    if len(resolutions) == 1:
        found = cluster_with(select_engine(engine, device), batch, keys, resolutions[0])
    else:
        found = cluster(batch, keys, np.take(resolutions, scale))
    advance(len(items))
    return {"labels": found.labels(), "terms": device.xp.stack(found.terms, axis=1)}


def _components(graph: Graph, device: Device) -> np.ndarray:
    together = device.xp.zeros(graph.n_vertices, np.int32)
    return to_host(connected_groups(GraphBatch.of(graph, device), together).group)


def _unheard() -> None:
    pass
