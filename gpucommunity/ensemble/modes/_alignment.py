"""Putting samples in the labels of one partition, and the partition that then fits them best."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...backend import Array, Device, count_true, match_pairs, max_at, pair_keys, to_host
from ...partition import number_by_size, overlaps

UNMATCHED = -1
_BYTES_PER_LABEL = 64
_ROUNDS = 2


class Fit(NamedTuple):
    """Samples described by how often each vertex takes each label of their typical partition."""

    typical: Array
    length: float
    """Of that description, in nats."""


def aligned(partitions: Array, reference: Array, device: Device) -> Array:
    """Match each row's communities one to one with the reference's, largest overlap first."""
    xp, cells = device.xp, overlaps(partitions, reference, device)
    n_rows, k, their_k = len(partitions), int(partitions.max()) + 1, int(reference.max()) + 1
    ours = cells.sample * k + cells.community
    theirs = n_rows * k + cells.sample * their_k + cells.reference
    priorities = pair_keys(cells.size, len(ours) - xp.arange(len(ours)))
    matched = match_pairs(ours, theirs, priorities, n_rows * (k + their_k), device)
    new_label = xp.full(n_rows * k, UNMATCHED, xp.int32)
    new_label[ours[matched]] = cells.reference[matched]
    return xp.take_along_axis(new_label.reshape(n_rows, k), partitions, axis=1)


def agreements(partitions: Array, rows: Array, reference: Array, device: Device) -> Iterator[Array]:
    """Yield, for batches of these rows, 1 where a vertex is placed as in the reference, else 0."""

    def compare(batch: range) -> Array:
        labels = aligned(partitions[rows[batch.start : batch.stop]], reference, device)
        return (labels == reference).astype(np.int64)

    size = _BYTES_PER_LABEL * len(reference)
    return (same for _, same in device.in_batches(len(rows), size, compare, "matching a sample"))


def fit(partitions: Array, start: Array, device: Device) -> Fit:
    """Give each vertex its commonest label, beginning with those of one of the partitions."""
    from scipy.special import gammaln

    xp, typical, (n_samples, n_vertices) = device.xp, start, partitions.shape
    for _ in range(_ROUNDS):
        labels = aligned(partitions, typical, device) - UNMATCHED
        vertex, label, _, count = overlaps(labels.T, xp.zeros(1, xp.int32), device)
        best = typical.astype(xp.int64)
        max_at(best, vertex, pair_keys(count, xp.maximum(label + UNMATCHED, 0)) * (label > 0))
        typical = number_by_size(best.astype(xp.int32), device)
    # A vertex's shares have a Dirichlet prior that is worth one sample, however many labels exist.
    prior, how_often = 1 / (int(typical.max()) + 2), to_host(device.bincount(count))
    seen = gammaln(np.arange(len(how_often)) + prior) - gammaln(prior)
    return Fit(typical, float(n_vertices * gammaln(n_samples + 1) - (how_often * seen).sum()))


def distance(first: Array, second: Array, device: Device) -> float:
    """Return the share of the vertices that must move to turn one partition into the other."""
    moved = aligned(first[None], second, device) != second
    return count_true(moved) / len(second)
