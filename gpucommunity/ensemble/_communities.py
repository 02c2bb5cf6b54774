"""The distinct communities of an ensemble: a community that recurs is worked on once."""

from functools import cached_property
from typing import NamedTuple

from ..backend import WARP_LANES, Array, Device, running_starts, sum_by
from ._distinct import distinct_rows
from ._lists import Lists


class ChosenRows(NamedTuple):
    """Some rows of a table of labels. Their communities take consecutive places, row by row."""

    labels: Array
    rows: Array
    first_place: Array
    n_rows: int
    n_vertices: int


class Communities:
    """Every set of vertices that some partition has as a community, by first appearance.

    Sets are told apart by a 64-bit hash of their members.
    """

    def __init__(self, partitions: Array, device: Device) -> None:
        xp = device.xp
        self.partitions, self.device = partitions, device
        self.n_samples, self.n_vertices = partitions.shape
        self.distinct = distinct_rows(partitions, device)
        rows = self.distinct.first
        self.first_place = running_starts(partitions.max(axis=1)[rows] + 1, device)
        """Where each distinct partition's communities start in `at_place`."""
        self._chosen = ChosenRows(partitions, rows, self.first_place, len(rows), self.n_vertices)
        hashes, sizes = self._hash()
        places = distinct_rows(hashes.view(xp.int32).reshape(-1, 2), device)
        self._introductions = places.first
        self.at_place = places.kind_of_row.astype(xp.int32)
        self.sizes = sizes[places.first].astype(xp.float64)
        row_of_place = xp.searchsorted(self.first_place, xp.arange(len(sizes)), "right") - 1
        self.counts = sum_by(
            self.at_place, self.distinct.counts[row_of_place], len(self), device
        ).astype(xp.float64)
        """How many samples have each community, as float64."""

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def of_vertex(self) -> Lists:
        """For each vertex, the communities that it belongs to, in order."""
        device, xp = self.device, self.device.xp
        introduced = xp.full(len(self.at_place), -1, xp.int32)
        introduced[self._introductions] = xp.arange(len(self), dtype=xp.int32)
        extend = device.prepare(
            "list_communities",
            device.blocks(self.n_vertices, steps=self._chosen.n_rows),
            chosen=self._chosen,
            introduced=introduced,
        )
        lengths = xp.zeros(self.n_vertices, xp.int64)
        extend(ends=lengths, items=None)
        starts = running_starts(lengths, device)
        lists = Lists(starts, xp.empty(int(starts[-1]), xp.int32))
        extend(ends=starts.copy(), items=lists.items)
        return lists

    @property
    def per_vertex(self) -> float:
        """How many communities a vertex belongs to, on average."""
        return len(self.of_vertex.items) / self.n_vertices

    @cached_property
    def members(self) -> Lists:
        """For each community, its vertices."""
        return self.of_vertex.transposed(len(self), self.device)

    @cached_property
    def size_classes(self) -> tuple[Array, Array]:
        """The distinct sizes, and which of them each community has."""
        return self.device.xp.unique(self.sizes, return_inverse=True)

    def _hash(self) -> tuple[Array, Array]:
        device, xp = self.device, self.device.xp
        hashes = xp.zeros(int(self.first_place[-1]), xp.uint64)
        sizes = xp.zeros(len(hashes), xp.int32)
        device.launch(
            "hash_communities",
            device.blocks(self._chosen.n_rows, lanes=WARP_LANES, steps=2 * self.n_vertices),
            chosen=self._chosen,
            hashes=hashes,
            sizes=sizes,
        )
        return hashes, sizes
