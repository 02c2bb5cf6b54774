"""Every reading of one pool, as tables and a summary that can be saved."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, Literal

from ..backend import Frame
from ..ensemble import Entropy
from ._pool import Pool

_LIMITS = ("random", "uncorrelated", "real")


def survey(
    pool: Pool,
    *,
    method: Literal["edge", "frequency", "fraction"],
    n_watched: int,
    loss: Any,
    observed: Mapping[Any, int],
    progress: bool | None,
) -> tuple[dict[str, Frame], dict[str, Any]]:
    """Return the tables `vertices`, `monitor`, `partitions` and `samples`, and a summary.

    `observed` is in the numbers of the consensus before any observation, `prior_partition`.
    """
    settings = pool.settings
    consensus = prior = pool.consensus(
        method, random_state=settings.random_state, progress=progress
    )
    baseline = pool.without_noise(progress=progress).entropy(random_state=settings.random_state)
    if observed:
        pool = pool.condition(observed, consensus=prior)
        consensus = pool.consensus(method, random_state=settings.random_state, progress=progress)

    roles = pool.roles(loss=loss, progress=progress).rename(columns={"entropy": "role_entropy"})
    parts = pool.confidence(consensus), roles, pool.predictability(progress=progress)
    columns = {name: part[name] for part in parts for name in part.columns}
    vertices = pool._data.index.frames.table(
        columns | ({"prior_partition": prior.labels} if observed else {})
    )
    tables = {
        "vertices": vertices,
        "monitor": pool.monitor(n_watched, consensus=prior, progress=progress),
        "partitions": pool.distinct(),
        "samples": pool.samples,
    }
    summary = {
        **asdict(settings),
        "device": pool.computed_on,
        "observed": dict(observed),
        "entropy": _described(pool.entropy(random_state=settings.random_state)),
        "entropy_without_noise": _described(baseline),
        "n_distinct_variants": len(pool.distinct_variants(progress=progress)),
        "predictability": {k: float(vertices[f"predictability_{k}"].mean()) for k in _LIMITS},
        "consensus": {
            "k": consensus.n_communities,
            **{name: consensus.summary[name] for name in ("method", "cost", "warning")},
        },
        "n_communities": consensus.n_communities,
        "modularity": consensus.modularity,
    }
    return tables, summary


def _described(entropy: Entropy) -> dict[str, Any]:
    names = "nats", "saturated", "agreement", "n_samples", "n_distinct"
    return {name: getattr(entropy, name) for name in names}
