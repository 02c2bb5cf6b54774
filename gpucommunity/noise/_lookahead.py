"""The entropy of a pool drawn from each of many variants, with their runs batched together."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from ..backend import Device, progress_bar, sample_keys, stream_key
from ..ensemble import Ensemble, LouvainRuns, Samples
from ..graph import Graph
from ..modularity import GraphBatch
from ._generator import Generator
from ._pool import Pool

_ENTRIES_AT_ONCE = 30_000_000
"""Bounds the labels and links that are held together."""


@dataclass(frozen=True, kw_only=True)
class _RunsOnEach(LouvainRuns):
    """So many runs on each graph in turn. One small pool at a time would leave a GPU idle."""

    sources: Sequence[tuple[Graph, Generator]]
    n_each: int

    def variants(self, graph: Graph, samples: range, device: Device) -> GraphBatch:
        keys, batches = device.asarray(sample_keys(self.key, samples)), []
        for which in range(samples[0] // self.n_each, samples[-1] // self.n_each + 1):
            source, generator = self.sources[which]
            first = which * self.n_each - samples[0]
            batches.append(generator(source, keys[max(first, 0) : first + self.n_each], device))
        return _side_by_side(batches, device)


def entropies_ahead(pool: Pool, candidates: np.ndarray, progress: bool | None) -> list[float]:
    """Return, for each of these samples, the entropy of a pool like this one on its variant."""
    settings, device, n_each = pool.settings, pool._data.device, pool.n_samples
    step = max(_ENTRIES_AT_ONCE // (n_each * pool.n_vertices + 10 * pool.graph.n_edges), 1)
    entropies = []
    with progress_bar("Candidates", len(candidates), progress) as advance:
        for first in range(0, len(candidates), step):
            samples = candidates[first : first + step]
            sources = [
                (graph, Generator.of(graph, settings, pool._hierarchy_on(graph, sample), device))
                for graph, sample in zip(pool.variants(samples), samples.tolist(), strict=True)
            ]
            runs = _RunsOnEach(
                key=stream_key(settings.random_state, "look ahead", first),
                resolution=settings.resolution,
                engine=settings.engine,
                sources=sources,
                n_each=n_each,
            )
            kept = runs.run(pool.graph, len(sources) * n_each, device)
            for partitions in kept["partition"].reshape(len(sources), n_each, -1):
                entropies.append(
                    Ensemble(Samples(partitions, pool._data.index, None, device)).entropy().nats
                )
            advance(len(sources))
    return entropies


def _side_by_side(batches: list[GraphBatch], device: Device) -> GraphBatch:
    """Return one batch of all the graphs, which have equally many vertices."""
    xp = device.xp
    joined = {
        name: xp.concatenate([getattr(batch, name) for batch in batches])
        for name in ("total", "row_length", "strength", "neighbours", "weights")
    }
    shifts = accumulate((len(batch.neighbours) for batch in batches[:-1]), initial=0)
    n_vertices = batches[0].n_vertices // batches[0].n_graphs
    return GraphBatch(
        device,
        vertex_start=xp.arange(len(joined["total"]) + 1, dtype=xp.int64) * n_vertices,
        row_start=xp.concatenate([b.row_start + s for b, s in zip(batches, shifts, strict=True)]),
        n_arcs=sum(batch.n_arcs for batch in batches),
        **joined,
    )
