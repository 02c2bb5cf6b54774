"""The finest communities that the graph supports."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..backend import Array, Device, sample_keys, sum_by, to_host
from ..ensemble import LouvainRuns, edge_shares, favouring
from ..graph import Graph
from ..modularity import GraphBatch, cluster, fixed_weights, modularity_terms
from ..partition import number_by_size
from ..planted import STRONG_EVIDENCE, Fit, Links, likeliest_partition
from ..sbm import spectrum_of
from ._consensus import consensus_at
from ._hidden import FOLDS
from ._runs import Job
from ._scales import Origin

_FIRST_LEVEL_RUNS = 16
_CONVINCING_NATS_PER_VERTEX = 0.1
_LEAST_MODULARITY_KEPT = 0.75


class Finest(NamedTuple):
    origin: Origin
    labels: Array
    nats_saved: float


def finest_level(job: Job) -> Finest:
    """Return the first fit that convinces, or else the best of those that did not collapse."""
    batch = GraphBatch.of(job.graph, job.device)
    tried: list[tuple[Finest, float]] = []
    for origin, fit in _fits(job):
        found = Finest(origin, fit.labels[0], float(fit.whole.nats_saved[0]))
        modularity = float(modularity_terms(batch, found.labels).modularity()[0])
        enough = max(_CONVINCING_NATS_PER_VERTEX * fit.whole.n_vertices[0], STRONG_EVIDENCE)
        # Dust shortens a star's description too.
        if found.nats_saved > enough and modularity > 0:
            return found
        tried.append((found, modularity))
    least = _LEAST_MODULARITY_KEPT * max(modularity for _, modularity in tried)
    kept = [found for found, modularity in tried if modularity >= least]
    return max(kept or [tried[-1][0]], key=lambda found: found.nats_saved)


def spectral_starts(job: Job) -> Array:
    """Return the spectral start of each run of the first deal."""
    seen = (job.folds.visible_graph(job.graph, fold, job.device) for fold in range(FOLDS))
    return job.device.xp.concatenate([_spectral_start(graph, job) for graph in seen])


def fitted_resolution(graph: Graph, labels: Array, device: Device) -> float:
    """Return the resolution at which modularity would find communities like these.

    For one community that is the formula of Newman, "Equivalence between modularity optimization
    and maximum likelihood methods for community detection". This is their geometric mean by the
    weight inside, which one hub cannot sway. A community that no link leaves has no say, since any
    low resolution finds it.
    """
    batch, k = GraphBatch.of(graph, device), int(labels.max()) + 1
    ends = [labels.take(end) for end in graph._edge_list(device)[:2]]
    weights = graph._derived(fixed_weights, device) * (ends[0] == ends[1])
    volume = to_host(sum_by(labels, batch.strength, k, device))
    held = 2 * to_host(sum_by(ends[0], weights, k, device))
    inside, by_chance = held / volume.sum(), (volume / volume.sum()) ** 2
    between = max(1 - inside.sum(), 1e-3) / max(1 - by_chance.sum(), 1e-3)
    ratio = np.maximum(inside / np.maximum(by_chance, 1e-300) / between, 1.001)
    say = inside * (held < volume)
    mean = say @ np.log(between * (ratio - 1) / np.log(ratio)) / (say.sum() + 1e-300)
    return float(f"{np.exp(mean):.3g}")


def _fits(job: Job) -> Iterator[tuple[Origin, Fit]]:
    links, key = Links.of(job.graph, job.device), job.key_for("model")

    def refined(start: Array, *, merge: bool = True) -> Fit:
        return likeliest_partition(Fit.of(links, start), key, job.tick, merge=merge)

    yield "model", refined(_fine_start(job))
    if (start := _spectral_start(job.graph, job)[0]).max() > 0:
        yield "spectral", refined(start)
    # Where the communities are this faint, merges would end in a few lumps.
    plain = consensus_at(job, 1.0)
    yield "polished", refined(plain, merge=False)
    yield "consensus", Fit.of(links, plain)


def _fine_start(job: Job) -> Array:
    """Return too many communities, none of which should straddle two real ones."""
    graph, device, key = job.graph, job.device, job.key_for("start")
    keys = sample_keys(key, range(1))
    pilot = cluster(GraphBatch.of(graph, device), keys, max_levels=1).labels()[0]
    resolution = 2 * fitted_resolution(graph, pilot, device)
    recipe = LouvainRuns(key, resolution=resolution, max_levels=1)
    runs = recipe.run(graph, _FIRST_LEVEL_RUNS, device, tick=job.tick)["partition"]
    agreed = favouring(graph, edge_shares(graph, runs, device), device)
    start = cluster(agreed, keys, fitted_resolution(graph, runs[0], device)).labels()[0]
    return number_by_size(start, device)


def _spectral_start(graph: Graph, job: Job) -> Array:
    spectrum = spectrum_of(graph, job.device, assortative=True)
    return spectrum.partitions(job.key_for("spectrum"), 1, job.device)
