"""Each vertex's confidence, and its share in each likely community."""

from typing import NamedTuple

import numpy as np

from ..backend import Array, Device, pair_keys, split_keys, sum_by, to_host
from ..ensemble import aligned_votes, commonest_votes, group_stability
from ._tuning import TUNING

_LEAST_LISTED = 0.05


class Placement(NamedTuple):
    confidence: Array
    runner_up: Array
    communities: dict[str, Array]
    """Their `size`, `cohesion` and `separation`."""
    votes: Array
    kept: Array
    """How many samples keep each vertex with its community."""
    staying: Array
    """That as a share, after shrinkage."""


def place(labels: Array, samples: Array, device: Device) -> Placement:
    votes = aligned_votes(samples, labels, device)
    runner_up, kept = commonest_votes(votes, labels, device)
    scores = group_stability(samples, labels, device)
    staying = _shrunk(kept, len(samples), labels, to_host(scores["size"]), device)
    confidence = staying * device.asarray(_formed(scores)).take(labels)
    return Placement(confidence, runner_up, scores, votes, kept, staying)


def memberships(labels: Array, samples: Array, device: Device) -> tuple[Array, Array, Array]:
    """Return vertices, communities and probabilities, by vertex and then by falling probability."""
    xp, n_samples = device.xp, len(samples)
    confidence, _, _, votes, kept, staying = place(labels, samples, device)
    voters, sample = xp.nonzero((votes != labels[:, None]) & (votes >= 0))
    cells, counts = xp.unique(pair_keys(voters, votes[voters, sample]), return_counts=True)
    vertex, community = split_keys(cells)
    share = counts / (n_samples - kept[vertex]) * (1 - staying[vertex])
    listed = xp.flatnonzero(share >= _LEAST_LISTED)
    columns = (
        xp.concatenate([own, other[listed]])
        for own, other in zip(
            (xp.arange(len(labels), dtype=xp.int32), labels, confidence),
            (vertex, community, share),
            strict=True,
        )
    )
    vertex, community, share = columns
    order = xp.argsort(vertex - share / 2, kind="stable")
    return vertex[order], community[order], share[order]


def _formed(scores: dict[str, Array]) -> np.ndarray:
    """Return how far the samples form each community at all, from 0 to 1.

    To stay with a community means little if they cut it to bits, or lose it in a far larger one,
    or set it no further apart than random groups would.
    """
    size, cohesion, separation = (
        to_host(scores[name]) for name in ("size", "cohesion", "separation")
    )
    by_chance = (size - 1) / max(size.sum() - 1, 1)
    excess = (separation - by_chance) / np.maximum(1 - by_chance, 1e-9)
    apart = np.where((size > 1) & (len(size) > 1), excess / TUNING.formed_separation, 1)
    return np.sqrt(np.minimum(cohesion / TUNING.formed_cohesion, apart).clip(0, 1))


def _shrunk(kept: Array, n_samples: int, labels: Array, sizes: np.ndarray, device: Device) -> Array:
    """Pull the shares towards their community's mean, as far as their spread is just sampling.

    In a lattice some vertex is kept by every sample by chance alone. This is Kelley's formula.
    """
    sums = to_host(sum_by(labels, kept, len(sizes), device))
    squares = int(to_host(sum_by(kept, kept, n_samples + 1, device)) @ np.arange(n_samples + 1))
    noise = (n_samples * sums.sum() - squares) / max(n_samples - 1, 1)
    spread = squares - (sums / sizes * sums).sum()
    real = round(float(max(1 - noise / spread, 0)), 3) if spread > 0 else 0.0
    mean = device.asarray(sums / sizes / n_samples).take(labels)
    return mean + real * (kept / n_samples - mean)
