"""Sparse contingency tables between many samples and one reference partition."""

from typing import Any, NamedTuple

import numpy as np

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
    sizes = device.xp.zeros((len(partitions), int(partitions.max()) + 1), np.int64)
    device.launch(
        "count_members",
        device.blocks(partitions.size, steps=2),
        labels=device.asarray(partitions, np.int32),
        n_partitions=len(partitions),
        n_vertices=partitions.shape[1],
        n_labels=sizes.shape[1],
        sizes=sizes,
    )
    return sizes


class _Side(NamedTuple):
    n_labels: int
    sizes: Array
    main: Array


class Contingency:
    """What `overlaps` lists, left unsorted for the kernels of partition/contingency.cu to read."""

    def __init__(
        self, partitions: Array, reference: Array, device: Device, weights: Array = None
    ) -> None:
        xp, self._device = device.xp, device
        self.partitions = device.asarray(partitions, np.int32)
        self.reference = device.asarray(reference, np.int32)
        self.n_samples, self.n_vertices = partitions.shape
        self.cell_sizes = xp.zeros(partitions.shape, np.int32)
        slots = xp.full((self.n_samples, 2 * self.n_vertices), -1, np.int32)
        self._launch("count_cells", weights=weights, slots=slots, n_slots=slots.shape[1])
        del slots
        self.ours = self._side(by_reference=False)

    def votes(self) -> Array:
        """Return vertices by samples: the reference's community that each votes for, or -1."""
        votes = self._device.xp.empty((self.n_vertices, self.n_samples), np.int32)
        self._launch(
            "cast_votes", ours=self.ours, theirs=self._side(by_reference=True), votes=votes
        )
        return votes

    def company(self) -> Array:
        """Return, for each reference community, its members' meetings with members and with all."""
        counts = self._device.xp.zeros((2, int(self.reference.max()) + 1), np.int64)
        self._launch("count_company", ours=self.ours, of_members=counts[0], of_anyone=counts[1])
        return counts

    def trades(self) -> Array:
        """Return as rows two reference communities, and the vertices that one lent to the other.

        Within a sample's community, the largest cell is the host and the others are lent to it.
        """
        xp = self._device.xp
        rows, count = xp.empty((3, 2 * self.partitions.size), np.int32), xp.zeros(1, np.int64)
        columns = dict(zip(("groups", "partners", "sizes"), rows, strict=True))
        self._launch("list_trades", ours=self.ours, n_listed=count, **columns)
        return rows[:, : count.item()].copy()

    def _side(self, *, by_reference: bool) -> _Side:
        xp, labels = self._device.xp, self.reference if by_reference else self.partitions
        shape = self.n_samples, int(labels.max()) + 1
        side = _Side(shape[1], xp.zeros(shape, np.int64), xp.full(shape, -1, np.int64))
        self._launch("sum_cells", by_reference=by_reference, side=side)
        return side

    def _launch(self, kernel: str, **arguments: Any) -> None:
        blocks = self._device.blocks(self.partitions.size, steps=8)
        self._device.launch(kernel, blocks, table=self, **arguments)


def main_communities(groups: Array, labels: Array, device: Device, weights: Array = None) -> Array:
    """Return the community that holds most of each group, the lowest of equals; or -1 if empty."""
    return Contingency(groups[None], labels, device, weights).ours.main[0].astype(np.int32)
