"""Drives one level of Louvain's local moves (kernels/modularity/moves.cuh)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..backend import Array, to_host
from ._batch import Crew, GraphBatch
from ._contraction import Groups
from ._spill import spill_for

ROUNDS = 8  # as in kernels/core/rounds.cuh
# These three are as in kernels/modularity/moves.cuh.
_STEPS_PER_SWEEP, _MOST_SWEEPS = 2 * ROUNDS, 32
_NEGLIGIBLE_GAIN_BITS = 16
MOST_ARCS_UNWATCHED = 1_000_000
"""One block takes a graph of up to this size as far as it can in one launch."""
_MOST_ARCS_BETWEEN_LOOKS = 10_000_000
_FIRST_SWEEPS = 4
"""From single vertices, the first level seldom takes fewer."""
_GAINS_FOR_MORE_SWEEPS = 2**3, 2**5
"""For each of these multiples of a negligible gain, one more sweep is likely to follow."""


class Runs(NamedTuple):
    """What every level of a batch's runs has in common."""

    keys: Array  # uint64 by graph
    resolution: Array  # float64 by graph
    haste: float
    n_refined: int  # levels
    tick: Callable[[], None]


class MoveState(NamedTuple):
    community: Array
    bounds: Array | None
    volume: Array
    unsettled: Array
    patience: Array
    bids: Array  # four words a seat
    lists: Array  # seven words a seat, for each block's choosers and moves
    log: Array  # a row for the start and for each sweep: each graph's gain, then the arcs read


class _Plan(NamedTuple):
    blocks: int
    crew: Crew
    running: tuple[int, ...] | None = None  # the graphs that the crews take, if not all


def move_vertices(
    batch: GraphBatch,
    runs: Runs,
    level: int,
    finer_start: Array | None,
    *,
    start: Array | None = None,
    bounds: Array | None = None,
) -> Array:
    """Return each vertex's community once moves stop paying, or its part of one of the `bounds`.

    `finer_start` is the `vertex_start` of the level below. A graph that has not shrunk since
    then stays as it is.
    """
    device, state = batch.worker, _first_state(batch, runs, start, bounds, finer_start)
    spill = spill_for(batch.row_length, batch.most_vertices, device)
    plan, sweep, arcs_left = _Plan(*batch.crews(stages=ROUNDS)), 0, batch.n_arcs
    most_sweeps = _MOST_SWEEPS if bounds is None else 1
    n_sweeps = _FIRST_SWEEPS if start is None and level == 0 else 1
    first_step = step = -1
    while True:
        alone, n_graphs = plan.crew.size == 1, len(plan.running or ()) or batch.n_graphs
        if alone and arcs_left <= MOST_ARCS_UNWATCHED * n_graphs:
            n_sweeps = most_sweeps
        elif arcs_left > _MOST_ARCS_BETWEEN_LOOKS:
            n_sweeps = 1
        until = min(sweep + n_sweeps, most_sweeps)
        steps = range(step, until * _STEPS_PER_SWEEP)
        device.launch_stages(
            "move_vertices",
            plan.blocks,
            steps[:1] if alone else steps,
            batch=batch,
            crew=plan.crew,
            state=state,
            running=plan.running and device.asarray(np.array(plan.running, np.int32)),
            n_running=n_graphs,
            spill=spill,
            runs=runs,
            level=level,
            is_watched=until < most_sweeps,
            first_step=first_step,
            n_steps=len(steps) if alone else 1,
        )
        runs.tick()
        if (sweep := until) == most_sweeps:
            return state.community
        log = to_host(state.log[: sweep + 1])
        gains, total, gained = log[-1, :-1], log[0, :-1], log[1:, :-1].sum(axis=0)
        negligible = np.maximum(total >> _NEGLIGIBLE_GAIN_BITS, runs.haste * gained)
        if not (goes_on := gains > negligible).any():
            return state.community
        arcs_left = _next_in_decline(*log[-2:, -1].tolist())
        n_sweeps = _sweeps_to_risk((gains / np.maximum(negligible, 1)).max())
        step = steps.stop
        if (next_plan := _plan_for(batch, goes_on, arcs_left)) != plan:
            plan, first_step = next_plan, (step := step - 1)


def handed_down(batch: GraphBatch, community: Array, groups: Groups) -> Array:
    """Return the next level's start, with each group in the community that it was a part of."""
    xp = batch.device.xp
    start = xp.empty(groups.count, xp.int32)
    batch.launch_stages(
        "hand_down_communities",
        range(2),
        community=community,
        group=groups.group,
        group_start=groups.start,
        first_group=xp.full(batch.n_vertices, groups.count, xp.int32),
        next_start=start,
    )
    return start


def _first_state(
    batch: GraphBatch,
    runs: Runs,
    start: Array | None,
    bounds: Array | None,
    finer_start: Array | None,
) -> MoveState:
    xp, n_vertices = batch.device.xp, batch.n_vertices
    n_seats = n_vertices // ROUNDS + batch.n_graphs
    state = MoveState(
        community=xp.empty(n_vertices, xp.int32),
        bounds=bounds,
        volume=xp.empty(n_vertices, xp.int64),
        unsettled=xp.empty(n_vertices, bool),
        patience=xp.empty(n_vertices, xp.uint16),
        bids=xp.empty(4 * n_seats, xp.uint64),
        lists=xp.empty(7 * n_seats, xp.int32),
        log=xp.zeros((_MOST_SWEEPS + 1, batch.n_graphs + 1), xp.int64),
    )
    stages = range(1 if start is None else 2)
    batch.launch_stages(
        "begin_moves", stages, state=state, runs=runs, start=start, finer_start=finer_start
    )
    return state


def _next_in_decline(earlier: int, last: int) -> int:
    return last * last // earlier if last < earlier else last


def _sweeps_to_risk(gain_over_negligible: float) -> int:
    """A look at the gains waits for the device, and a sweep too many is launched for nothing."""
    return 1 + sum(bool(gain_over_negligible > least) for least in _GAINS_FOR_MORE_SWEEPS)


def _plan_for(batch: GraphBatch, goes_on: np.ndarray, arcs: int) -> _Plan:
    """Share the device among the graphs that go on, for a sweep that reads so many arcs."""
    running = np.flatnonzero(goes_on).tolist()
    share = arcs * batch.n_graphs / len(running) / max(batch.n_arcs, 1)
    blocks, crew = batch.crews(stages=ROUNDS, share=min(share, 1), n_graphs=len(running))
    return _Plan(blocks, crew, None if goes_on.all() else tuple(running))
