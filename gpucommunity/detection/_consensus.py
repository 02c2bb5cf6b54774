"""One partition from many runs, after Poulin and Théberge, "Ensemble Clustering for Graphs"."""

from functools import partial

from ..backend import Advance, Array, Columns, Device, sample_keys
from ..ensemble import edge_shares, favouring
from ..graph import Graph
from ..modularity import (
    HASTE,
    Clustering,
    Engine,
    GraphBatch,
    cluster_with,
    improve,
    select_engine,
)
from ..partition import number_by_size
from ._runs import Job

_RUNS, _FINALISTS = 16, 4


def consensus_at(job: Job, resolution: float) -> Array:
    """Return the consensus of runs on the whole graph."""
    run = partial(_run, job.key_for("consensus"), job.engine, resolution)
    return consensus_of(job, job.map(run, _RUNS)["partition"], resolution, _FINALISTS)


def consensus_of(job: Job, runs: Array, resolution: float, n_tries: int = 1) -> Array:
    """Cluster again, favouring the edges that the runs keep inside. The best try wins."""
    agreed = favouring(job.graph, edge_shares(job.graph, runs, job.device), job.device)
    agreed, key = agreed.repeated(n_tries), job.key_for("agreement")
    found = _twice("native", agreed, sample_keys(key, range(n_tries)), resolution)
    best = found.terms.modularity(resolution).argmax()
    return number_by_size(found.labels()[best], job.device)


def _run(
    key: int,
    engine: Engine,
    resolution: float,
    graph: Graph,
    runs: range,
    device: Device,
    advance: Advance,
) -> Columns:
    batch, keys = GraphBatch.of(graph, device).repeated(len(runs)), sample_keys(key, runs)
    labels = _twice(select_engine(engine, device), batch, keys, resolution).labels()
    advance(len(runs))
    return {"partition": labels}


def _twice(engine: Engine, batch: GraphBatch, keys: Array, resolution: float) -> Clustering:
    first = cluster_with(engine, batch, keys, resolution, haste=HASTE)
    return improve(batch, ~keys, resolution, first.labels())
