"""The method for structure that is not assortative: the block model's posterior."""

from typing import Any

from ..backend import Array
from ..ensemble import Samples, aligned_votes, commonest_votes
from ..graph import Graph
from ..partition import number_by_size
from ..sbm import sample_sbm
from ._hidden import FOLDS
from ._levels import Evidence, Level, Recipe
from ._runs import Job

_SAMPLES = 200
_BRIEFLY = {"n_samples": 6, "chains": 3, "thin": 2}


def sbm_level(job: Job) -> Level:
    graph, device = job.graph, job.device

    def sample(seen: Graph, purpose: str, **options: Any) -> Samples:
        job.tick()
        key = job.key_for(purpose)
        drawn = sample_sbm(seen, random_state=key, device=device, progress=False, **options)
        return drawn._data

    posterior = sample(graph, "posterior", n_samples=_SAMPLES)
    seen = (job.folds.visible_graph(graph, fold, device) for fold in range(FOLDS))
    runs = device.xp.stack(
        [_likeliest(sample(part, f"fold {fold}", **_BRIEFLY)) for fold, part in enumerate(seen)]
    )
    evidence = Evidence(runs, posterior.partitions, posterior.statistics)
    return Level(_likeliest(posterior), Recipe(1.0), "sbm", evidence)


def _likeliest(samples: Samples) -> Array:
    """Take the best sample with the median number of groups, and let all vote on its vertices.

    The best of all can be a lone group that the posterior as a whole does not favour.
    """
    device, xp, k = samples.device, samples.device.xp, samples.k
    usual = k == xp.sort(k)[len(k) // 2]
    best = samples.partitions[int(xp.where(usual, samples.statistics["score"], -xp.inf).argmax())]
    votes = aligned_votes(samples.partitions, best, device)
    likeliest, _ = commonest_votes(votes, xp.full_like(best, -1), device)
    return number_by_size(xp.where(likeliest < 0, best, likeliest), device)
