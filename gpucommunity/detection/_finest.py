"""The finest communities that the graph supports."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ..backend import Advance, Array, Columns, Device, sample_keys, sum_by, to_host
from ..ensemble import edge_shares, favouring
from ..graph import Graph
from ..modularity import GraphBatch, cluster, fixed_weights, modularity_terms
from ..partition import number_by_size
from ..planted import STRONG_EVIDENCE, Fit, Links, likeliest_partition
from ..sbm import spectrum_of
from ._dense_block import gather_dense_block, has_dense_blocks
from ._levels import Evidence, Level, Origin, Recipe
from ._runs import Job, consensus, runs_at
from ._stability import degrees_of
from ._tuning import TUNING


def finest_level(job: Job) -> tuple[Level, float]:
    """Return the finest level, and the nats by which it shortens the graph's description.

    That is the first fit that convinces, or else the best of those that did not collapse.
    """
    if np.bincount(job.components).max() <= TUNING.tiny_component:
        whole = number_by_size(job.device.asarray(job.components), job.device)
        return Level(whole, Recipe(0.0), "consensus"), 0.0
    batch = GraphBatch.of(job.graph, job.device)
    tried: list[tuple[Level, float, float]] = []
    for level, nats in _fits(job):
        modularity = float(modularity_terms(batch, level.labels).modularity()[0])
        # Singletons shorten a star's description too.
        if nats > convincing_nats(job) and modularity > 0:
            return level, nats
        tried.append((level, nats, modularity))
    least = TUNING.modularity_kept * max(modularity for *_, modularity in tried)
    kept = [fit for fit in tried if fit[2] >= least] or tried[-1:]
    return max(kept, key=lambda fit: fit[1])[:2]


def convincing_nats(job: Job) -> float:
    n_linked = np.count_nonzero(degrees_of(job.graph, job.device))
    return max(TUNING.convincing_nats * n_linked, STRONG_EVIDENCE)


def level_at(job: Job, resolution: float) -> Level:
    """Return the consensus of the independent runs at one resolution."""
    runs = runs_at(job, "check", resolution)
    return agreed_level(job, runs, resolution, *consensus(job, [runs], [resolution]))


def agreed_level(job: Job, runs: Array, resolution: float, labels: Array) -> Level:
    # Runs flatter their own consensus a little, so where it costs little the check makes others.
    evidence = Evidence(runs, runs) if job.folds.n_repeats == 1 else None
    return Level(labels, Recipe(resolution), "consensus", evidence)


def spectral_start(graph: Graph, job: Job) -> Array:
    spectrum = spectrum_of(graph, job.device, assortative=True)
    return spectrum.partitions(job.key_for("spectrum"), 1, job.device)[0]


def fitted_resolution(graph: Graph, labels: Array, device: Device) -> float:
    """Return the resolution at which modularity would find communities like these.

    For one community that is the formula of Newman, "Equivalence between modularity optimization
    and maximum likelihood methods for community detection". This is their geometric mean by their
    sizes, which no hub or dense block can sway. A community that no link leaves has no say, since
    any low resolution finds it.
    """
    batch, k = GraphBatch.of(graph, device), int(labels.max()) + 1
    ends = [labels.take(end) for end in graph.edges_on(device)[:2]]
    weights = graph.derived(fixed_weights, device) * (ends[0] == ends[1])
    sums = sum_by(labels, 1, k, device), sum_by(labels, batch.strength, k, device)
    size, volume, held = to_host(device.xp.stack([*sums, sum_by(ends[0], weights, k, device)]))
    held *= 2
    inside, by_chance = held / volume.sum(), (volume / volume.sum()) ** 2
    between = max(1 - inside.sum(), 1e-3) / max(1 - by_chance.sum(), 1e-3)
    ratio = np.maximum(inside / np.maximum(by_chance, 1e-300) / between, 1.001)
    say = size * (held > 0) * (held < volume)
    mean = say @ np.log(between * (ratio - 1) / np.log(ratio)) / (say.sum() + 1e-300)
    return float(f"{np.exp(mean):.3g}")


def _fits(job: Job) -> Iterator[tuple[Level, float]]:
    links, key = Links.of(job.graph, job.device), job.key_for("model")
    keys = sample_keys(job.key_for("start"), range(1))
    pilot = cluster(GraphBatch.of(job.graph, job.device), keys, max_levels=1).labels()[0]
    in_hand = Fit.of(links, number_by_size(pilot, job.device))

    def fitted(start: Array, recipe: Recipe) -> Fit:
        fit = likeliest_partition(
            gather_dense_block(job.graph, Fit.of(links, start), convincing_nats(job)),
            key,
            job.tick,
            most_fits=TUNING.most_fits,
            n_votes=TUNING.votes,
            merge=recipe.merges,
        )
        return gather_dense_block(job.graph, fit, convincing_nats(job))

    def refined(origin: Origin, start: Array, recipe: Recipe) -> tuple[Level, float]:
        fit = fitted(start, recipe)
        # While blocks are in pieces their neighbours merge too readily, and the model never splits.
        is_beaten = fit.whole.nats_saved[0] < in_hand.whole.nats_saved[0]
        if is_beaten or has_dense_blocks(job.graph, fit.labels[0], job.device):
            again = fitted(in_hand.labels[0], recipe)
            fit = max(fit, again, key=lambda each: each.whole.nats_saved[0])
        resolution = fitted_resolution(job.graph, fit.labels[0], job.device)
        level = Level(fit.labels[0], replace(recipe, resolution=resolution), origin)
        return level, float(fit.whole.nats_saved[0])

    model = Recipe(1.0, moves=True, merges=True)
    yield refined("model", _fine_start(job, pilot), model)
    if int((start := spectral_start(job.graph, job)).max()) > 0:
        yield refined("spectral", start, replace(model, spectral=True))
    # Where the communities are this faint, merges would end in a few giants.
    plain = level_at(job, 1.0)
    yield refined("polished", plain.labels, replace(model, merges=False))
    yield plain, float(Fit.of(links, plain.labels).whole.nats_saved[0])


def _fine_start(job: Job, pilot: Array) -> Array:
    """Return too many communities, none of which should straddle two real ones."""
    graph, device, key = job.graph, job.device, job.key_for("start")
    keys = sample_keys(key, range(1))
    resolution = TUNING.start_surplus * fitted_resolution(graph, pilot, device)
    runs = job.map(partial(_first_levels, key, resolution), TUNING.start_runs.of(graph.n_edges))[
        "labels"
    ]
    agreed = favouring(graph, edge_shares(graph, runs, device), device)
    start = cluster(agreed, keys, fitted_resolution(graph, runs[0], device)).labels()[0]
    return number_by_size(start, device)


def _first_levels(
    key: int, resolution: float, graph: Graph, runs: range, device: Device, advance: Advance
) -> Columns:
    batch = GraphBatch.of(graph, device).repeated(len(runs))
    labels = cluster(batch, ~sample_keys(key, runs), resolution, max_levels=1).labels()
    advance(len(runs))
    return {"labels": labels}
