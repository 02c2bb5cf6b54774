"""The partitions that chains start from. Each chain has its own, drawn apart from all others."""

from functools import partial

import numpy as np

from ..backend import Advance, Array, Columns, Device, Task, sample_keys, stream_key
from ..graph import Graph
from ..modularity import bytes_per_run, cluster
from ._counts import Counts, score_of, score_of_one_group, sweep_roughly
from ._model import Model
from ._schedule import is_large, most_members
from ._spectral import spectrum_of
from ._trials import Trials, as_batch, join_tiny_groups

_RANDOM_GROUPS = 25  # as in the paper


def rival_starts(
    graph: Graph, model: Model, trials: Trials, n_chains: int, random_state: int, tick: Advance
) -> list[Array]:
    """Return a row for each chain, of each kind of start that may suit the graph, best first."""
    device = model.device
    run = partial(_from_louvain, trials.resolution, stream_key(random_state, "sbm", "starts"))
    needed = bytes_per_run(graph) + Counts.bytes_each(model, int(trials.best.max()) + 1)
    task = Task(run, needed, "the start of one chain", trials.best.nbytes)
    starts = [task.map(model, range(n_chains), device, tick)["labels"]]
    # Louvain divides any graph, and chains are slow to forget groups that it made up.
    made_up = score_of(model, trials.best) <= score_of_one_group(model)
    if made_up or int(device.bincount(trials.best).max()) > most_members(model):
        spectrum = spectrum_of(graph, device, directed=graph.directed)
        key = stream_key(random_state, "sbm", "spectral starts")
        starts.insert(0 if made_up else 1, spectrum.partitions(key, n_chains, device))
    if not is_large(model):  # or it would still be far behind when the race is over
        starts.append(random_starts(model, n_chains, random_state))
    return starts


def _from_louvain(
    resolution: float, key: int, model: Model, chains: range, device: Device, tick: Advance
) -> Columns:
    batch, keys = as_batch(model).repeated(len(chains)), ~sample_keys(key, chains)
    found = cluster(batch, keys, resolution, tick=partial(tick, 0)).labels()
    return {"labels": sweep_roughly(model, join_tiny_groups(found, model), key, chains.start)}


def random_starts(model: Model, n_chains: int, random_state: int) -> Array:
    """Return the paper's start for each chain: one random vertex in each group, the rest in any."""
    n, k = model.n_vertices, min(_RANDOM_GROUPS, model.n_vertices)
    rng = np.random.default_rng(stream_key(random_state, "sbm", "random starts"))
    labels = rng.integers(k, size=(n_chains, n), dtype=np.int32)
    labels[:, :k] = np.arange(k)
    return model.device.asarray(rng.permuted(labels, axis=1, out=labels))
