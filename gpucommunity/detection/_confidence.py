"""Each vertex's confidence, and its share in each likely community."""

from typing import NamedTuple

from ..backend import Array, Device, pair_keys, split_keys, sum_by
from ..ensemble import aligned_votes, commonest_votes

_LEAST_LISTED = 0.05


class Placement(NamedTuple):
    confidence: Array
    runner_up: Array
    members: Array
    """These three are the memberships, by vertex and then by falling probability."""
    communities: Array
    probabilities: Array


def place(labels: Array, samples: Array, device: Device) -> Placement:
    xp, n_samples = device.xp, len(samples)
    votes = aligned_votes(samples, labels, device)
    runner_up, kept = commonest_votes(votes, labels, device)
    confidence = _less_luck(kept.astype(xp.int64), n_samples, labels, device)

    voters, sample = xp.nonzero((votes != labels[:, None]) & (votes >= 0))
    cells, counts = xp.unique(pair_keys(voters, votes[voters, sample]), return_counts=True)
    vertex, community = split_keys(cells)
    share = counts / (n_samples - kept[vertex]) * (1 - confidence[vertex])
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
    return Placement(confidence, runner_up, vertex[order], community[order], share[order])


def _less_luck(kept: Array, n_samples: int, labels: Array, device: Device) -> Array:
    """Pull the shares towards their community's mean, as far as their spread is just sampling.

    In a lattice some vertex is kept by every sample through luck alone. This is Kelley's formula.
    """
    k, sizes = int(labels.max()) + 1, device.bincount(labels)
    mean = (sum_by(labels, kept, k, device) / sizes / n_samples).take(labels)
    deviation = kept / n_samples - mean
    luck = int((kept * (n_samples - kept)).sum()) / n_samples**2 / max(n_samples - 1, 1)
    spread = float((deviation * deviation).sum())
    real = round(max(1 - luck / spread, 0), 3) if spread else 0
    return mean + real * deviation
