"""From communities to the next level's graph (kernels/modularity/contraction.cu)."""

from typing import NamedTuple

from ..backend import Array, first_of, running_starts, second_of
from ._batch import GraphBatch
from ._spill import spill_for


class Groups(NamedTuple):
    """Connected communities, numbered through the whole batch in order of their first vertex."""

    group: Array  # int32 by vertex
    start: Array  # int64: each graph's first group, and then their count
    leaving: Array  # int32 by vertex: its arcs to other groups

    @property
    def sizes(self) -> Array:
        """Each graph's count of groups."""
        return self.start[1:] - self.start[:-1]

    def own_labels(self, batch: GraphBatch) -> Array:
        """Return each vertex's group, counted within its graph."""
        return self.group - batch.for_each_vertex(self.start[:-1].astype(self.group.dtype))


class _Borders(NamedTuple):
    """Each group's vertices that have arcs to other groups."""

    vertices: Array
    start: Array
    n_leaving: Array  # by group: those arcs


def connected_groups(batch: GraphBatch, community: Array) -> Groups:
    """Split each community into its connected pieces, which never lowers modularity."""
    device, xp, n_vertices = batch.device, batch.device.xp, batch.n_vertices
    parent, leaving = xp.arange(n_vertices, dtype=xp.int32), xp.empty(n_vertices, xp.int32)
    batch.launch("unite_within_communities", community=community, parent=parent, leaving=leaving)
    root, is_root = xp.empty(n_vertices, xp.int32), xp.empty(n_vertices, bool)
    device.launch(
        "find_roots",
        device.blocks(n_vertices),
        parent=parent,
        n_vertices=n_vertices,
        root=root,
        is_root=is_root,
    )
    roots_before = running_starts(is_root, device)
    group = roots_before.astype(xp.int32).take(root)
    return Groups(group, roots_before[batch.vertex_start], leaving)


def contract(fine: GraphBatch, groups: Groups) -> GraphBatch:
    """Return the batch in which each group is one vertex."""
    device, xp = fine.device, fine.device.xp
    borders, strength = _find_borders(fine, groups)
    most_groups = groups.sizes.max()
    room = xp.minimum(borders.n_leaving, most_groups - 1)
    row_start = running_starts(room, device)
    n_arcs = int(row_start[-1])
    coarse = GraphBatch(
        device,
        vertex_start=groups.start,
        total=fine.total,
        row_start=row_start[:-1],
        row_length=xp.zeros(len(room), xp.int32),
        strength=strength,
        neighbours=xp.empty(n_arcs, xp.int32),
        weights=xp.empty(n_arcs, xp.int64),
        n_arcs=n_arcs,
    )
    blocks, crew = fine.crews()
    device.launch(
        "sum_rows",
        blocks,
        fine=fine,
        coarse=coarse,
        crew=crew,
        group=groups.group,
        borders=borders,
        spill=spill_for(borders.n_leaving, most_groups, device),
        row_length=coarse.row_length,
        neighbours=coarse.neighbours,
        weights=coarse.weights,
    )
    return coarse


def _find_borders(fine: GraphBatch, groups: Groups) -> tuple[_Borders, Array]:
    """Return the groups' borders and their strengths."""
    device, xp, n_vertices = fine.device, fine.device.xp, fine.n_vertices
    census, strength = (xp.zeros(int(groups.start[-1]), xp.int64) for _ in range(2))
    shared = {"groups": groups, "n_vertices": n_vertices, "place": xp.empty(n_vertices, xp.int32)}
    blocks = device.blocks(n_vertices)
    device.launch(
        "measure_borders",
        blocks,
        strength=fine.strength,
        census=census,
        group_strength=strength,
        **shared,
    )
    start, vertices = running_starts(first_of(census), device), xp.empty(n_vertices, xp.int32)
    device.launch("list_borders", blocks, start=start, vertices=vertices, **shared)
    return _Borders(vertices, start, second_of(census)), strength
