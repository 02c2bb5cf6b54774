"""The default method: Louvain consensus, refined under the planted-partition model."""

from collections.abc import Callable
from dataclasses import asdict

from ..backend import Array, Device, stream_key
from ..ensemble import LouvainRuns, edge_consensus, edge_shares, exponential_noise, modularities
from ..graph import Graph
from ..modularity import GraphBatch, connected_groups
from ..partition import number_by_size
from ..planted import Fit, heat_bath
from ._finding import Finding
from ._search import Search
from ._verdict import Comparison, compare_with_shuffles
from ._weighting import Weighting, has_weights, weighted

_SAMPLES = 32
_CORE_RUNS, _CORE_RESOLUTION = 16, 2.0
_MOST_SHUFFLES, _SHUFFLES_FOR_THE_RECORD = 24, 3
_RUNS_PER_SCORE = 4


def find_by_consensus(
    graph: Graph,
    *,
    resolution: float | None,
    weighting: Weighting,
    start: Array | None,
    key: int,
    device: Device,
    tick: Callable[[], None],
) -> Finding:
    search = Search(graph, weighting, device, key, tick)
    if resolution is None:
        chosen = (start is not None and search.continued(start)) or search.best()
    else:
        chosen = search.at(resolution)

    def noisy_runs(count: int, resolution: float, start: Array | None = None) -> Array:
        runs = LouvainRuns(stream_key(key, "noise"), exponential_noise, resolution, start=start)
        return runs.run(search.graph, count, device, tick=tick)["partition"]

    if chosen.origin == "model" and chosen.agreement is None:
        # The model fits. Louvain alone may never reach its answer, so the runs start there.
        runs = noisy_runs(_SAMPLES // 2, chosen.resolution, chosen.fit.labels)
        samples = device.xp.concatenate([runs, _model_draws(chosen.fit, _SAMPLES // 2, key)])
    else:
        samples = noisy_runs(_SAMPLES, chosen.resolution)
    convincing = any(candidate.shows_communities for candidate in search.candidates)
    comparison = _against_chance(
        search.graph, convincing, stream_key(key, "shuffles"), device, tick
    )
    return Finding(
        labels=chosen.fit.labels,
        samples=samples,
        independent_samples=noisy_runs(_CORE_RUNS, _CORE_RESOLUTION),
        has_structure=convincing or (comparison.beats_chance and not _is_tree(search)),
        facts={
            "resolution": chosen.resolution,
            "weighting": search.weighting,
            "nats_saved": round(chosen.fit.nats_saved, 1),
            "candidates": [c.scores() | {"chosen": c is chosen} for c in search.candidates],
            "shuffles": asdict(comparison),
        },
    )


def _model_draws(fit: Fit, count: int, key: int) -> Array:
    device = fit.links.device
    draws = [sweep.sample.copy() for sweep in heat_bath(fit, count, stream_key(key, "draws"))]
    return number_by_size(device.xp.stack(draws), device)


def _against_chance(
    graph: Graph, convincing: bool, key: int, device: Device, tick: Callable[[], None]
) -> Comparison:
    """Compare Louvain's modularity with its modularity on shuffles: briefly, if beyond doubt."""

    def score(graph: Graph) -> float:
        runs = LouvainRuns(key).run(graph, 1 if convincing else _RUNS_PER_SCORE, device, tick=tick)
        if convincing:
            return float(runs["score"][0])
        # Runs that find the same faint groups reinforce each other, and runs on noise do not.
        shares = edge_shares(graph, runs["partition"], device)
        labels = edge_consensus(graph, shares, device, key=key)
        return float(modularities(graph, labels[None], device)[0])

    # Dealing out a hub's heavy edges makes communities of its own, so links are judged first.
    weightings: list[Weighting] = ["none", "raw"] if has_weights(graph, device) else ["none"]
    for weighting in weightings:
        view = weighted(graph, weighting, device)
        most = _SHUFFLES_FOR_THE_RECORD if convincing else _MOST_SHUFFLES
        comparison = compare_with_shuffles(view, score(view), score, most, key, device)
        if comparison.beats_chance:
            break
    return comparison


def _is_tree(search: Search) -> bool:
    """Any tree beats its shuffles, which have cycles, and is no more modular than other trees."""
    links, device = search.links, search.device
    if links.count != links.n_linked - 1:
        return False
    together = device.xp.zeros(links.n_vertices, device.xp.int32)
    pieces = connected_groups(GraphBatch.of(search.graph, device), together)
    return int(pieces.start[-1]) == links.n_vertices - links.count
