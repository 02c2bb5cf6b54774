"""Sparse contingency tables between many samples and one reference partition."""

from typing import NamedTuple

from ..backend import Array, Device


class Overlaps(NamedTuple):
    """A row for each pair of communities that share a vertex, in order."""

    sample: Array
    community: Array
    """In the sample."""
    reference: Array
    size: Array


def overlaps(partitions: Array, reference: Array, device: Device) -> Overlaps:
    xp = device.xp
    n_communities, n_references = int(partitions.max()) + 1, int(reference.max()) + 1
    cells = xp.arange(len(partitions), dtype=xp.int64)[:, None] * n_communities + partitions
    cells *= n_references
    cells += reference
    if n_communities * n_references <= partitions.shape[1]:
        table = device.bincount(cells.ravel())
        cells = xp.flatnonzero(table > 0)
        sizes = table[cells]
    else:
        cells, sizes = xp.unique(cells, return_counts=True)
    groups = cells // n_references
    return Overlaps(groups // n_communities, groups % n_communities, cells % n_references, sizes)


def community_sizes(partitions: Array, device: Device) -> Array:
    """Return samples by labels: the number of vertices that have each."""
    xp = device.xp
    n_samples, n_labels = len(partitions), int(partitions.max()) + 1
    cells = xp.arange(n_samples, dtype=xp.int64)[:, None] * n_labels + partitions
    return device.bincount(cells.ravel(), n_samples * n_labels).reshape(n_samples, n_labels)


def main_communities(groups: Array, labels: Array, device: Device) -> Array:
    """Return the community that holds most of each group, the lowest of equals."""
    cells = overlaps(groups[None], labels, device)
    order = device.xp.lexsort(device.xp.stack([cells.reference, -cells.size, cells.community]))
    first = device.xp.diff(cells.community, prepend=-1) > 0
    return cells.reference[order][first].astype(device.xp.int32)
