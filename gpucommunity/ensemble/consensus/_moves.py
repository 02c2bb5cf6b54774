"""Moving single vertices between groups."""

from typing import NamedTuple

from ...backend import (
    BLOCK_LANES,
    WARP_LANES,
    Array,
    halve_until_better,
    least_in_runs,
    pair_keys,
    sum_runs,
)
from .._lists import Lists, scratch_rows
from ._candidate import Candidate

_MOVES_PER_TEAM = 32
_TEAMS_PER_BLOCK = BLOCK_LANES // WARP_LANES


class MoveTerms(NamedTuple):
    """What a vertex adds to a group's cost through each community that it belongs to."""

    known: Array
    """By cell, for the communities that the group overlaps."""
    fresh: Array
    """For any other: a table by the two sizes."""
    fresh_row: Array
    fresh_column: Array


def price_moves(candidate: Candidate, vertices: Array, targets: Array) -> Array:
    """Return the change in cost from moving each vertex, alone, to another group."""
    everyone = candidate.device.xp.arange(len(candidate.labels))
    leaving = _price_resizing(candidate, everyone, candidate.labels, -1)
    return leaving[vertices] + _price_resizing(candidate, vertices, targets, 1)


def move_at_once(candidate: Candidate, vertices: Array, targets: Array) -> Candidate:
    """Give each of the sorted vertices the best of its targets, if that gains."""
    device, xp = candidate.device, candidate.device.xp
    # Two lone vertices must not just swap places.
    sources, sizes = candidate.labels[vertices], candidate.sizes
    allowed = (sizes[sources] > 1) | (sizes[targets] > 1) | (targets < sources)
    allowed &= targets != sources
    vertices, targets = vertices[allowed], targets[allowed]
    if len(vertices) == 0:
        return candidate
    changes = price_moves(candidate, vertices, targets)
    best = least_in_runs(vertices, changes, device)
    best = best[changes[best] < -candidate.tolerance]
    best = best[xp.argsort(changes[best], kind="stable")]

    def attempt(moves: Array) -> Candidate | None:
        moved = candidate.moved(vertices[moves], targets[moves])
        return moved if moved.total < candidate.total - candidate.tolerance else None

    return halve_until_better(best, attempt) or candidate


def _price_resizing(candidate: Candidate, vertices: Array, groups: Array, step: int) -> Array:
    """Return the change in each group's cost as one vertex joins (1) or leaves (-1) it."""
    device, xp, communities = candidate.device, candidate.device.xp, candidate.communities
    cost = candidate.objective.cost_if_possible
    size, overlap = candidate.sizes_by_cell() + step, candidate.overlaps
    sample_size, count = (by[candidate.met.items] for by in (communities.sizes, communities.counts))
    resized = count * cost(size, sample_size, overlap)
    group_sizes, row = xp.unique(candidate.sizes, return_inverse=True)
    sample_sizes, column = communities.size_classes
    rows, columns = xp.meshgrid(group_sizes + step, sample_sizes, indexing="ij")
    terms = MoveTerms(
        known=count * cost(size, sample_size, overlap + step) - resized,
        fresh=cost(rows.ravel(), columns.ravel(), 1),
        fresh_row=row * len(sample_sizes),
        fresh_column=column,
    )
    n_moves = len(groups)
    by_group = xp.sort(pair_keys(groups, xp.arange(n_moves)))
    wanted = min(n_moves // _MOVES_PER_TEAM, _TEAMS_PER_BLOCK * device.concurrent_blocks)
    cell_ends = scratch_rows(wanted, len(communities), device)
    steps = 2 * communities.per_vertex * n_moves / len(cell_ends)
    sums = xp.empty(n_moves, xp.float64)
    device.launch(
        "sum_move_terms",
        device.blocks(len(cell_ends), lanes=WARP_LANES, steps=steps),
        met=candidate.met,
        of_vertex=communities.of_vertex,
        counts=communities.counts,
        terms=terms,
        moves=Lists.from_tagged(by_group, candidate.k + 1, device),
        vertices=vertices,
        groups=groups,
        n_moves=n_moves,
        cell_ends=cell_ends,
        n_teams=len(cell_ends),
        n_communities=len(communities),
        sums=sums,
    )
    return (sum_runs(resized, candidate.met.starts, device) - candidate.costs)[groups] + sums
