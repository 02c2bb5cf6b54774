"""Ensembles of Louvain runs. Kinds of noise differ only in how they draw a batch of variants."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from ..backend import Advance, Array, Columns, Device, Task, progress_bar, sample_keys
from ..graph import Graph
from ..modularity import (
    Clustering,
    Engine,
    GraphBatch,
    bytes_per_run,
    cluster_with,
    modularity_terms,
    select_engine,
)
from ..partition import number_by_size

_log = logging.getLogger(__name__)

Draw: TypeAlias = Callable[[Graph, Array, Device], GraphBatch]
"""Returns one variant of the graph for each uint64 key."""

Record: TypeAlias = Callable[[GraphBatch, Clustering], Columns]
"""Returns what is kept of a clustered batch."""


def unperturbed(graph: Graph, keys: Array, device: Device) -> GraphBatch:
    return GraphBatch.of(graph, device).repeated(len(keys))


def partition_and_score(batch: GraphBatch, clustering: Clustering) -> Columns:
    """Keep each run's `partition`, and as its `score` its modularity on its own variant."""
    return {
        "partition": number_by_size(clustering.labels(), batch.device),
        "score": clustering.terms.modularity(),
    }


@dataclass(frozen=True, eq=False)
class LouvainRuns:
    """A recipe for any number of runs. Run i depends on the graph, the recipe and i alone."""

    key: int
    draw: Draw = unperturbed
    resolution: float = 1.0
    engine: Engine = "native"
    record: Record = partition_and_score
    max_levels: int | None = None

    def variants(self, graph: Graph, samples: range, device: Device) -> GraphBatch:
        return self.draw(graph, device.asarray(sample_keys(self.key, samples)), device)

    def run_batch(
        self, graph: Graph, samples: range, device: Device, advance: Advance = lambda _: None
    ) -> Columns:
        batch = self.variants(graph, samples, device)
        # Louvain's order must not echo the noise, so it gets other keys.
        keys = ~sample_keys(self.key, samples)
        # A worker may lack the engine that its client has.
        engine = select_engine(self.engine, device)
        found = cluster_with(engine, batch, keys, self.resolution, max_levels=self.max_levels)
        columns = self.record(batch, found)
        advance(len(samples))
        return columns

    def run(
        self,
        graph: Graph,
        n_samples: int,
        device: Device,
        progress: bool | None = False,
        tick: Callable[[], None] = lambda: None,
    ) -> Columns:
        """Return what `record` keeps of the first so many runs. `tick` follows each batch."""
        device.require_memory(
            4 * n_samples * graph.n_vertices, f"keeping {n_samples:,} samples", "lower n_samples"
        )
        _log.debug("%d Louvain runs at resolution %g", n_samples, self.resolution)
        task = Task(self.run_batch, bytes_per_run(graph), "one Louvain run", 4 * graph.n_vertices)
        with progress_bar("Louvain runs", n_samples, progress) as advance_bar:

            def advance(n_runs: float) -> None:
                advance_bar(n_runs)
                tick()

            return task.map(graph, range(n_samples), device, advance)


def modularities(graph: Graph, partitions: Array, device: Device) -> Array:
    """Return each partition's modularity on the graph itself."""

    def score(samples: range) -> Array:
        batch = GraphBatch.of(graph, device).repeated(len(samples))
        labels = partitions[samples.start : samples.stop].ravel()
        return modularity_terms(batch, labels).modularity()

    batches = device.in_batches(len(partitions), 32 * graph.n_vertices, score, "scoring a sample")
    return device.xp.concatenate([scores for _, scores in batches])
