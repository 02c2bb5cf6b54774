"""Moving single vertices between blocks."""

from functools import partial

from ...backend import WARP_LANES, Array, halve_until_better, to_host
from ._tables import Division, Lineups, Tables

_MOST_SWEEPS = 20
_FEW_BLOCKS = 12  # a vertex tries them all
_SETTLED = 0.5  # nats: a vertex that would lose more by any move is not asked again
_STAYS = -1  # the target of such a vertex
_ROUNDING = 1e-9
_NO_LINEUPS = Lineups(0, 0, 0, None)


def refine(tables: Tables, names: Array, tolerance: float) -> tuple[Array, float]:
    """Move vertices until a sweep adds under `tolerance`. Return the blocks, with their score."""
    xp, division = tables.device.xp, tables.divide(names)
    information = _information(tables, division)
    vertices = division.members  # block by block, so that a block's table stays in the cache
    for _ in range(_MOST_SWEEPS):
        targets, gains = _best_moves(tables, division, vertices)
        movers = xp.flatnonzero(gains > _ROUNDING)
        movers = movers[xp.argsort(-gains[movers], kind="stable")]
        attempt = partial(_moved, tables, division, information, vertices, targets)
        if (better := halve_until_better(movers, attempt)) is None:
            break
        division, rise = better
        information += rise
        if rise < tolerance:
            break
        vertices = vertices[xp.flatnonzero(targets != _STAYS)]
    return division.block_of, information


def _moved(
    tables: Tables, start: Division, before: float, vertices: Array, targets: Array, movers: Array
) -> tuple[Division, float] | None:
    """Return the blocks after these moves and what that adds, unless it adds nothing."""
    names = start.block_of.copy()
    names[vertices[movers]] = targets[movers]
    moved = tables.divide(names)
    rise = _information(tables, moved) - before
    return (moved, rise) if rise > 0 else None


def _information(tables: Tables, division: Division) -> float:
    overlap = int(division.overlaps.sum()) * tables.score.terms.unit
    return tables.score.information(overlap, to_host(division.table.sizes))


def _best_moves(tables: Tables, division: Division, vertices: Array) -> tuple[Array, Array]:
    device, xp, table = tables.device, tables.device.xp, division.table
    lineups, keys, order = _NO_LINEUPS, None, None
    if table.n_blocks > _FEW_BLOCKS:
        lineups, keys = tables.line_up(table)
        order, keys = xp.argsort(keys, axis=1, kind="stable"), xp.sort(keys, axis=1)
    targets, gains = xp.empty_like(vertices), xp.empty(len(vertices))
    device.launch(
        "score_moves",
        device.blocks(len(vertices), lanes=WARP_LANES, steps=10 * table.n_samples),
        table=table,
        terms=tables.score.terms,
        squares=table.squares,
        labels=tables.labels,
        block_of=division.block_of,
        vertices=vertices,
        n_vertices=len(vertices),
        lineups=lineups,
        keys=keys,
        order=order,
        margin=_SETTLED,
        targets=targets,
        gains=gains,
    )
    return targets, gains
