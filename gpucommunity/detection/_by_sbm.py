"""The method for structure that is not assortative: the block model's posterior."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from ..backend import Device
from ..ensemble import aligned_votes, commonest_votes
from ..ensemble.blocks import reduced_mutual_information
from ..graph import Graph
from ..partition import number_by_size
from ..sbm import SBMEnsemble, sample_sbm
from ._finding import Finding
from ._verdict import compare_with_shuffles

_SAMPLES = 200
_BRIEFLY = {"n_samples": 16, "thin": 2}
_MOST_SHUFFLES = 10


def find_by_sbm(graph: Graph, *, key: int, device: Device, tick: Callable[[], None]) -> Finding:
    def sample(graph: Graph, **options: Any) -> SBMEnsemble:
        tick()
        return sample_sbm(graph, random_state=key, device=device, progress=False, **options)

    ensemble = sample(graph, n_samples=_SAMPLES)
    best = ensemble._data.partitions[_typical_sample(ensemble)]
    votes = aligned_votes(ensemble._data.partitions, best, device)
    likeliest, _ = commonest_votes(votes, device.xp.full_like(best, -1), device)
    comparison = compare_with_shuffles(
        graph,
        _shared_information(ensemble),
        lambda shuffle: _shared_information(sample(shuffle, **_BRIEFLY)),
        _MOST_SHUFFLES,
        key,
        device,
    )
    labels = number_by_size(device.xp.where(likeliest < 0, best, likeliest), device)
    unsettled = "The chains disagree, so confidence is rough; sample_sbm can run them for longer."
    return Finding(
        labels=labels,
        samples=ensemble._data.partitions,
        independent_samples=ensemble._data.partitions,
        # Chains that share nothing can still outscore the shuffles' shorter ones.
        has_structure=comparison.beats_chance and comparison.observed > 0 and bool(labels.any()),
        facts={
            "weighting": "none",
            "shuffles": asdict(comparison),
            "warnings": [] if ensemble.diagnostics.same_groups else [unsettled],
        },
    )


def _typical_sample(ensemble: SBMEnsemble) -> int:
    """Return the best sample with the median number of groups.

    The best of all can be a lone group that the posterior as a whole does not favour.
    """
    xp, k = ensemble._data.device.xp, ensemble._data.k
    usual = k == xp.sort(k)[len(k) // 2]
    return int(xp.where(usual, ensemble._data.statistics["score"], -xp.inf).argmax())


def _shared_information(ensemble: SBMEnsemble) -> float:
    """Return how much a typical sample tells of the other chains' samples, in nats a vertex."""
    typical, chain = _typical_sample(ensemble), ensemble._data.statistics["chain"]
    labels, others = (
        ensemble._data.partitions[typical],
        ensemble._data.partitions[chain != chain[typical]],
    )
    return reduced_mutual_information(others, labels, device=ensemble._data.device.name)
