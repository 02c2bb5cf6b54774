"""Moving single vertices between blocks."""

from ...backend import WARP_LANES, Array, to_host
from ._tables import Division, Lineups, Tables

_MOST_SWEEPS = 20
_FEW_BLOCKS = 12  # a vertex tries them all
_SETTLED = 0.5  # nats: a vertex that would lose more by any move is not asked again
_ROUNDING = 1e-9
_NO_LINEUPS = Lineups(0, 0, 0, None)


def refine(tables: Tables, division: Division, tolerance: float) -> tuple[Division, float]:
    """Move vertices until a sweep adds under `tolerance`. Return the blocks, with their score."""
    xp = tables.device.xp
    information = _information(tables, division)
    vertices = division.members  # block by block, so that a block's table stays in the cache
    for _ in range(_MOST_SWEEPS):
        targets, gains = _best_moves(tables, division, vertices)
        movers = xp.flatnonzero(gains > _ROUNDING)
        movers = movers[xp.argsort(-gains[movers], kind="stable")]
        # Each move was scored alone. If together they do harm, try the better half.
        while len(movers):
            names = division.block_of.copy()
            names[vertices[movers]] = targets[movers]
            moved = tables.divide(names)
            if (rise := _information(tables, moved) - information) > 0:
                break
            movers = movers[: len(movers) // 2]
        else:
            break
        division, information = moved, information + rise
        if rise < tolerance:
            break
        vertices = vertices[targets >= 0]
    return division, information


def _information(tables: Tables, division: Division) -> float:
    overlap = int(division.overlaps.sum()) * tables.score.terms.unit
    return tables.score.information(overlap, to_host(division.table.sizes))


def _best_moves(tables: Tables, division: Division, vertices: Array) -> tuple[Array, Array]:
    device, xp, table = tables.device, tables.device.xp, division.table
    lineups, keys, order = _NO_LINEUPS, None, None
    if table.n_blocks > _FEW_BLOCKS:
        lineups, keys = tables.line_up(table)
        order = xp.argsort(keys, axis=1, kind="stable")
        keys = xp.take_along_axis(keys, order, axis=1)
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
