"""How far partitions agree, after Vinh, Epps and Bailey, "Information Theoretic Measures for
Clusterings Comparison"."""

from typing import NamedTuple

import numpy as np

from ..backend import Array, Device, sum_sorted
from ._overlaps import community_sizes, overlaps

_BYTES_PER_LABEL = 64
_FEWEST_PAIRS, _MOST_PAIRS = 100, 5000
_LABELS_COMPARED = 2_000_000


class Agreement(NamedTuple):
    """Mutual information over the mean of the two entropies. Equal partitions score 1."""

    ami: Array
    """Adjusted, so that unrelated partitions score 0 on average."""
    nmi: Array


def agreement(partitions: Array, reference: Array, device: Device) -> Agreement:
    """Compare each row of `partitions` with `reference`: one partition, or one for each row.

    Labels are small integers from 0, as `number_by_size` gives.
    """
    xp = device.xp
    references = xp.broadcast_to(reference, partitions.shape)

    def compare(batch: range) -> Array:
        rows = slice(batch.start, batch.stop)
        return xp.stack([*_compare(partitions[rows], references[rows], device)])

    batches = device.in_batches(
        len(partitions), _BYTES_PER_LABEL * partitions.shape[1], compare, "comparing partitions"
    )
    return Agreement(*xp.concatenate([scores for _, scores in batches], axis=1))


def mean_agreement(partitions: Array, device: Device, key: int) -> float:
    """Return the mean AMI of all pairs of samples or, if they are many, of a draw of pairs."""
    n_samples, n_vertices = partitions.shape
    if n_samples == 1:
        return 1.0
    n_pairs = min(max(_LABELS_COMPARED // n_vertices, _FEWEST_PAIRS), _MOST_PAIRS)
    if n_samples * (n_samples - 1) // 2 <= n_pairs:
        first, second = np.triu_indices(n_samples, 1)
    else:
        first = np.arange(n_pairs) * n_samples // n_pairs
        second = (first + np.random.default_rng(key).integers(1, n_samples, n_pairs)) % n_samples
    ours, theirs = partitions[device.asarray(first)], partitions[device.asarray(second)]
    return float(agreement(ours, theirs, device).ami.mean())


def _compare(ours: Array, theirs: Array, device: Device) -> Agreement:
    xp = device.xp
    n_pairs, n_vertices = ours.shape

    def entropies(rows: Array, sizes: Array) -> Array:
        return sum_sorted(rows, sizes / n_vertices * xp.log(n_vertices / sizes), n_pairs, device)

    joint = overlaps(ours, theirs, device)
    tables = [xp.sort(community_sizes(labels, device), axis=1) for labels in (ours, theirs)]
    mean_entropy = sum(entropies(xp.nonzero(sizes)[0], sizes[sizes > 0]) for sizes in tables) / 2
    shared = xp.maximum(2 * mean_entropy - entropies(joint.sample, joint.size), 0)
    by_chance = _chance_information(tables[0], tables[1], n_vertices, device)
    # Equal partitions may have no entropy, or none beyond chance, to divide by.
    n_communities = sum((sizes > 0).sum(axis=1) for sizes in tables)
    equal = 2 * device.bincount(joint.sample) == n_communities
    return Agreement(
        ami=xp.where(equal, 1, (shared - by_chance) / xp.where(equal, 1, mean_entropy - by_chance)),
        nmi=xp.where(equal, 1, shared / xp.where(equal, 1, mean_entropy)),
    )


def _chance_information(ours: Array, theirs: Array, n_vertices: int, device: Device) -> Array:
    information = device.xp.empty(ours.shape, device.xp.float64)
    device.launch(
        "chance_information",
        device.blocks(ours.size, steps=100 * theirs.shape[1]),
        our_sizes=ours,
        n_ours=ours.shape[1],
        their_sizes=theirs,
        n_theirs=theirs.shape[1],
        n_pairs=len(ours),
        n_vertices=n_vertices,
        information=information,
    )
    # A row's padding depends on its batch, and would change how a long sum rounds.
    return sum_sorted(device.xp.nonzero(ours)[0], information[ours > 0], len(ours), device)
