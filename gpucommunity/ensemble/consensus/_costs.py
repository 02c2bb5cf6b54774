"""The expected cost of a group of vertices, if it is taken as a community."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from ...backend import (
    WARP_LANES,
    Array,
    any_true,
    first_of,
    run_starts,
    running_starts,
    split_keys,
    sum_runs,
    to_host,
)
from ...errors import InputError
from .._communities import Communities
from .._lists import Lists, in_chunks

_CELLS_PER_ITEM = 8  # a full table this sparse is still quicker than sorting

Cost: TypeAlias = Callable[[Array, Array, Array], Array]
"""What one vertex costs in one sample, given the size of its community in the consensus, the size
of its community in the sample, and how many vertices those two share."""


def frequency(size: Array, sample_size: Array, overlap: Array) -> Array:
    """The vertices that are in one of the two communities and not the other."""
    return size + sample_size - 2 * overlap


def fraction(size: Array, sample_size: Array, overlap: Array) -> Array:
    """The same, as a share of the vertices that are in either."""
    return 1 - overlap / (size + sample_size - overlap)


def checked(cost: Cost) -> Cost:
    """Return a user's cost function, refusing results that no search could use."""
    try:
        inspect.signature(cost).bind("size", "sample_size", "overlap")
    except (TypeError, ValueError) as error:
        raise InputError(
            "the cost function must take three arguments: size, sample_size and overlap"
        ) from error

    def checked_cost(size: Array, sample_size: Array, overlap: Array) -> Array:
        values = cost(size.copy(), sample_size.copy(), overlap.copy())
        if not isinstance(values, type(size)) or values.shape != size.shape:
            raise InputError("the cost function must return an array shaped like its arguments")
        if values.dtype.kind not in "biuf" or any_true(~(abs(values) < float("inf"))):
            raise InputError("the cost function gave NaN or infinity; return finite real numbers")
        return values.astype(size.dtype, copy=False)

    return checked_cost


@dataclass(frozen=True)
class Objective:
    """A cost function summed over all samples and the vertices of a group."""

    communities: Communities
    cost: Cost

    def among(self, samples: Array) -> "Objective":
        """Return the same cost, summed over just these samples."""
        partitions, device = self.communities.partitions, self.communities.device
        return Objective(Communities(partitions[device.asarray(samples)], device), self.cost)

    def tabulate(self, groups: Lists) -> Iterator[tuple[slice, Array, Array]]:
        """Yield ranges of groups, their sorted cells (keys of group and community), and overlaps.

        Groups are counted from the start of each range.
        """
        device, xp = self.communities.device, self.communities.device.xp
        lengths = self.communities.of_vertex.lengths
        work = to_host(running_starts(lengths[groups.items], device)[groups.starts])
        for chunk in in_chunks(work, device):
            chosen = xp.arange(chunk.start, chunk.stop, dtype=xp.int32)
            members = groups.tagged(chosen, chosen - chunk.start, device)
            n_items = work[chunk.stop] - work[chunk.start]
            if len(chosen) * len(self.communities) <= _CELLS_PER_ITEM * n_items:
                yield chunk, *_count_in_table(self.communities, members, len(chosen))
            else:
                yield chunk, *_count_by_sorting(self.communities, members)

    def price_groups(self, groups: Lists) -> Array:
        """Return the cost of each list of vertices."""
        device = self.communities.device
        sizes = groups.lengths.astype(device.xp.float64)
        costs = device.xp.empty_like(sizes)
        for chunk, cells, overlaps in self.tabulate(groups):
            met = Lists.from_tagged(cells, chunk.stop - chunk.start, device)
            terms = self.terms(sizes[chunk][first_of(cells)], met.items, overlaps)
            costs[chunk] = sum_runs(terms, met.starts, device)
        return costs

    def terms(self, size: Array, community: Array, overlap: Array) -> Array:
        """Return the cost of the vertices that groups of these sizes share with communities."""
        sizes, counts = self.communities.sizes, self.communities.counts
        overlap = overlap.astype(sizes.dtype)
        return counts[community] * overlap * self.cost(size, sizes[community], overlap)

    def cost_if_possible(self, size: Array, sample_size: Array, overlap: Array) -> Array:
        """Return overlap times cost, or 0 for sizes that no two sets of vertices could have."""
        xp = self.communities.device.xp
        possible = (overlap > 0) & (overlap <= size) & (overlap <= sample_size)
        possible &= size + sample_size - overlap <= self.communities.n_vertices
        cases = [xp.where(possible, column, 1.0) for column in (size, sample_size, overlap)]
        return possible * overlap * self.cost(*cases)


def _count_in_table(communities: Communities, members: Array, n_groups: int) -> tuple[Array, Array]:
    device, xp, width = communities.device, communities.device.xp, len(communities)
    overlaps = xp.zeros(n_groups * width, xp.int32)
    device.launch(
        "count_overlaps",
        device.blocks(len(members), lanes=WARP_LANES, steps=communities.per_vertex),
        of_vertex=communities.of_vertex,
        members=members,
        n_members=len(members),
        n_communities=width,
        overlaps=overlaps,
    )
    filled = xp.flatnonzero(overlaps > 0)
    return filled + filled // width * (2**32 - width), overlaps[filled]


def _count_by_sorting(communities: Communities, members: Array) -> tuple[Array, Array]:
    device, xp = communities.device, communities.device.xp
    groups, vertices = split_keys(members)
    cells = communities.of_vertex.tagged(vertices, groups, device)
    cells.sort()
    starts = run_starts(cells, device)
    return cells[starts[:-1]], xp.diff(starts).astype(xp.int32)
