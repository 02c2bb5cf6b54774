"""From communities to the next level's graph (kernels/modularity/contraction.cuh)."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..backend import Array, to_host
from ._batch import GraphBatch
from ._workspace import Spill

_GROUPS_PER_LANE = 16


@dataclass(frozen=True)
class Groups:
    """Connected communities, numbered through the whole batch in order of their first vertex."""

    group: Array  # int32 by vertex
    start: Array  # int64: each graph's first group, and then their count
    leaving: Array  # int32 by vertex: its arcs to other groups

    @cached_property
    def count(self) -> int:
        return int(self.start[-1])

    @property
    def most_in_a_graph(self) -> int:
        if len(self.start) == 2:
            return self.count
        return int((self.start[1:] - self.start[:-1]).max())


class Forest(NamedTuple):
    parent: Array
    is_root: Array
    first_vertex: Array


class _Borders(NamedTuple):
    """Each group's vertices that have arcs to other groups."""

    census: Array  # int64 by group: how many in the high half, and those arcs in the low half
    start: Array  # int64 by group
    vertices: Array
    most_for_a_block: int  # of those arcs


def connected_groups(batch: GraphBatch, community: Array) -> Groups:
    """Split each community into its connected pieces, which never lowers modularity.

    Labels are below their graph's vertex count.
    """
    xp, n_vertices = batch.device.xp, batch.n_vertices
    forest = Forest(*xp.full((3, n_vertices), n_vertices, xp.int32))
    groups = Groups(
        group=xp.empty(n_vertices, xp.int32),
        start=xp.empty(batch.n_graphs + 1, xp.int64),
        leaving=xp.empty(n_vertices, xp.int32),
    )
    batch.launch_stages(
        "unite_within_communities",
        range(2),
        community=community,
        forest=forest,
        leaving=groups.leaving,
    )
    batch.launch(
        "number_pieces",
        parent=forest.parent,
        roots_so_far=forest.is_root.cumsum(dtype=xp.int32),
        group=groups.group,
        start=groups.start,
    )
    return groups


def contract(fine: GraphBatch, groups: Groups) -> GraphBatch:
    """Return the batch in which each group is one vertex."""
    device, xp, n_groups = fine.device, fine.device.xp, groups.count
    borders, strength, place = _measure_borders(fine, groups)
    most_groups, totals = groups.most_in_a_graph, xp.zeros(4, xp.int64)
    row_start, spill_start = xp.empty(n_groups, xp.int64), xp.empty(n_groups, xp.int64)
    device.launch(
        "lay_out_groups",
        device.blocks(-(-n_groups // _GROUPS_PER_LANE), steps=_GROUPS_PER_LANE),
        borders=borders,
        n_groups=n_groups,
        most_groups=most_groups,
        slots_on_chip=device.table_slots_on_chip,
        row_start=row_start,
        spill_start=spill_start,
        totals=totals,
    )
    shared = {"groups": groups, "borders": borders}
    n_vertices = fine.n_vertices
    device.launch(
        "list_borders", device.blocks(n_vertices), place=place, n_vertices=n_vertices, **shared
    )
    n_listed, n_arcs, n_spill_words, n_heavy_groups = to_host(totals).tolist()
    spill = Spill.of(n_spill_words, spill_start, device)
    del place, spill_start  # the peak of memory follows
    coarse = GraphBatch(
        device,
        vertex_start=groups.start,
        total=fine.total,
        row_start=row_start,
        row_length=xp.empty(n_groups, xp.int32),
        strength=strength,
        neighbours=xp.empty(n_arcs, xp.int32),
        weights=xp.empty(n_arcs, xp.float32),
        n_arcs=n_arcs,
        largest=most_groups,
        strengths_bound_links=fine.strengths_bound_links,
    )
    if n_heavy_groups:
        fine.launch("sum_heavy_groups", coarse=coarse, spill=spill, **shared)
    fine.launch("sum_rows", coarse=coarse, n_listed=n_listed, spill=spill, rows=coarse, **shared)
    return coarse


def _measure_borders(fine: GraphBatch, groups: Groups) -> tuple[_Borders, Array, Array]:
    """Return the borders with their census, the groups' strengths, and each vertex's place."""
    device, xp, n_vertices = fine.device, fine.device.xp, fine.n_vertices
    borders = _Borders(
        census=xp.zeros(groups.count, xp.int64),
        start=xp.empty(groups.count, xp.int64),
        vertices=xp.empty(n_vertices, xp.int32),
        most_for_a_block=device.most_for_one_block(fine.n_arcs),
    )
    strength, place = xp.zeros(groups.count, xp.int64), xp.empty(n_vertices, xp.int32)
    device.launch(
        "measure_borders",
        device.blocks(n_vertices),
        groups=groups,
        borders=borders,
        strength=fine.strength,
        n_vertices=n_vertices,
        place=place,
        group_strength=strength,
    )
    return borders, strength, place
