"""Drives one level of Louvain's local moves (kernels/modularity/moves.cu)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..backend import Array, to_host
from ._batch import Crew, GraphBatch
from ._score import community_volumes
from ._spill import spill_for

ROUNDS = 8  # as in kernels/core/rounds.cuh
_STEPS_PER_SWEEP, _NEGLIGIBLE_GAIN_BITS = 2 * ROUNDS, 16  # as in kernels/modularity/moves.cu
_MOST_SWEEPS = 32
_MOST_ARCS_UNWATCHED = 1_000_000
"""One block takes a graph of up to this size through a whole level in one launch."""
_MOST_ARCS_BETWEEN_LOOKS = 10_000_000
_GAINS_FOR_MORE_SWEEPS = 2**8, 2**10
"""For each of these multiples of a negligible gain, one more sweep is likely to follow."""


class MoveState(NamedTuple):
    community: Array
    volume: Array
    unsettled: Array
    bids: Array  # four words a community
    choosers: Array  # these three are lists for each block, with a place for each of its seats
    moves: Array  # three words a place
    n_moves: Array
    log: Array  # a row for the start and for each sweep: each graph's gain, then the arcs read


class _Plan(NamedTuple):
    blocks: int
    crew: Crew
    running: tuple[int, ...] | None = None  # the graphs that the crews take, if not all


def move_vertices(
    batch: GraphBatch,
    start: Array | None,
    *,
    keys: Array,
    level: int,
    resolution: Array,
    finer_start: Array | None,
    tick: Callable[[], None],
) -> Array:
    """Return each vertex's community once moves stop paying.

    `finer_start` is the `vertex_start` of the level below. A graph that has not shrunk since
    then stays as it is.
    """
    device, state = batch.worker, _first_state(batch, start, finer_start)
    spill = spill_for(batch.row_length, batch.most_vertices, device)
    plan, sweep, n_sweeps = _Plan(*batch.crews(stages=ROUNDS)), 0, 1
    arcs_left = batch.n_arcs
    while True:
        alone, n_graphs = plan.crew.size == 1, len(plan.running or ()) or batch.n_graphs
        if alone and arcs_left <= _MOST_ARCS_UNWATCHED * n_graphs:
            n_sweeps = _MOST_SWEEPS
        until = min(sweep + n_sweeps, _MOST_SWEEPS)
        steps = range(sweep * _STEPS_PER_SWEEP, until * _STEPS_PER_SWEEP)
        running = plan.running and device.asarray(np.array(plan.running, np.int32))
        grid = {"batch": batch, "state": state, "crew": plan.crew, "running": running}
        device.launch_stages(
            "move_vertices",
            plan.blocks,
            steps[:1] if alone else steps,
            n_running=n_graphs,
            spill=spill,
            keys=keys,
            level=level,
            resolution=resolution,
            is_watched=until < _MOST_SWEEPS,
            n_steps=len(steps) if alone else 1,
            **grid,
        )
        tick()
        if (sweep := until) == _MOST_SWEEPS:
            return state.community
        log = to_host(state.log[: sweep + 1])
        gains, negligible = log[-1, :-1], log[0, :-1] >> _NEGLIGIBLE_GAIN_BITS
        if not (goes_on := gains > negligible).any():
            return state.community
        arcs_left = _next_in_decline(*log[-2:, -1].tolist())
        n_sweeps = _sweeps_to_risk(gains / np.maximum(negligible, 1), arcs_left)
        if (next_plan := _plan_for(batch, goes_on, arcs_left)) != plan:
            device.launch("withdraw_bids", plan.blocks, n_running=n_graphs, **grid)
            plan = next_plan


def _first_state(batch: GraphBatch, start: Array | None, finer_start: Array | None) -> MoveState:
    xp, n_vertices = batch.device.xp, batch.n_vertices
    n_seats = n_vertices // ROUNDS + batch.n_graphs
    state = MoveState(
        community=xp.empty(n_vertices, xp.int32) if start is None else start.copy(),
        volume=xp.empty(n_vertices, xp.int64) if start is None else community_volumes(batch, start),
        unsettled=xp.empty(n_vertices, bool),
        bids=xp.empty(4 * n_vertices, xp.uint64),
        choosers=xp.empty(n_seats, xp.int32),
        moves=xp.empty(3 * n_seats, xp.int32),
        n_moves=xp.empty(n_seats, xp.int32),
        log=xp.zeros((_MOST_SWEEPS + 1, batch.n_graphs + 1), xp.int64),
    )
    batch.launch("begin_moves", state=state, each_alone=start is None, finer_start=finer_start)
    return state


def _next_in_decline(earlier: int, last: int) -> int:
    return last * last // earlier if last < earlier else last


def _sweeps_to_risk(gains_over_negligible: np.ndarray, arcs: int) -> int:
    """A look at the gains waits for the device, and a sweep too many is launched for nothing."""
    if arcs > _MOST_ARCS_BETWEEN_LOOKS:
        return 1
    return 1 + sum(bool(gains_over_negligible.max() > least) for least in _GAINS_FOR_MORE_SWEEPS)


def _plan_for(batch: GraphBatch, goes_on: np.ndarray, arcs: int) -> _Plan:
    """Share the device among the graphs that go on, for a sweep that reads so many arcs."""
    running = np.flatnonzero(goes_on).tolist()
    share = arcs * batch.n_graphs / len(running) / max(batch.n_arcs, 1)
    blocks, crew = batch.crews(stages=ROUNDS, share=min(share, 1), n_graphs=len(running))
    return _Plan(blocks, crew, None if goes_on.all() else tuple(running))
