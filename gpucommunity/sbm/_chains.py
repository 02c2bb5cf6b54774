"""Running chains. A chain is nothing but its labels, so any range of them can run anywhere."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from ..backend import Advance, Array, Columns, Device, Task, to_host
from ._counts import Counts
from ._grid import (
    bytes_per_chain,
    capacity_for,
    kernel_of,
    plan_grid,
    stints_a_launch,
    stints_a_sweep,
    workspace,
)
from ._model import FIXED_ONE, Model

MOVES = ("paper", "neighbour", "bundle", "merge", "split")


class Sweep(NamedTuple):
    """The moves of one sweep."""

    paper_steps: int = 0
    neighbour_steps: int = 0
    """At most one for each vertex."""
    bundle_steps: int = 0
    merge_splits: float = 0
    inexact_merges: int = 0
    """Inexact, and so for warm-up only."""
    most_arcs: int = 2**31
    """The paper's step passes over a vertex that has more."""
    most_members: int = 2**31
    """Merges and splits pass over groups that have more between them."""


class Leg(NamedTuple):
    """A stretch of sweeps with its own random numbers, and a draw after every `thin` of them."""

    key: int
    sweep: Sweep
    n_draws: int
    thin: int
    keeps_labels: bool = False
    checks: int = 1
    """How often k and the score are noted for each draw. It divides `thin`."""

    @property
    def n_sweeps(self) -> int:
        return self.n_draws * self.thin


@dataclass(frozen=True)
class Trace:
    """What a leg leaves, one row a chain. Labels are on the device and the rest on the host."""

    end: Array
    labels: Array | None
    k: np.ndarray  # by check, as is the score
    score: np.ndarray
    proposed: np.ndarray  # by each of MOVES, as are the next two
    accepted: np.ndarray
    gain: np.ndarray  # in log likelihood


def advance(
    model: Model,
    leg: Leg,
    start: Array,
    first_chain: int = 0,
    tick: Callable[[float], None] = lambda sweeps: None,
) -> Trace:
    """Run consecutive chains from their labels, which must leave no group empty.

    A chain's path depends only on the model, the leg, its number and its start.
    """
    kept_each = start[0].nbytes * (1 + leg.n_draws * leg.keeps_labels)
    working = bytes_per_chain(model, capacity_for(int(start.max()) + 1)) + 3 * start[0].nbytes
    task = Task(partial(_run, leg), working + kept_each, "one chain of the block model", kept_each)
    chains = range(first_chain, first_chain + len(start))
    ran = task.map(model, chains, model.device, lambda done: tick(done * leg.n_sweeps), start)
    k, score, records = (to_host(ran[name]) for name in ("k", "score", "records"))
    proposed, accepted, gain = np.moveaxis(records, -1, 0)
    return Trace(ran["end"], ran.get("labels"), k, score, proposed, accepted, gain / FIXED_ONE)


class _Draws(NamedTuple):
    labels: Array | None
    k: Array
    score: Array
    n_checks: int
    sweeps_a_check: int
    checks_a_draw: int


class _Chains(NamedTuple):
    counts: Counts
    start: Array
    end: Array
    end_k: Array
    records: Array
    first_chain: int


class _Stints(NamedTuple):
    first: int
    last: int
    stints_a_sweep: int
    first_row: int


def _run(
    leg: Leg, model: Model, chains: range, device: Device, tick: Advance, labels: Array
) -> Columns:
    """Run one batch of chains. A launch that wants for room is repeated."""
    xp, n_chains, n_checks = device.xp, len(chains), leg.n_draws * leg.checks
    kept = {
        "k": xp.empty((n_chains, n_checks), xp.int32),
        "score": xp.empty((n_chains, n_checks)),
        "records": xp.zeros((n_chains, len(MOVES), 3), xp.int64),
    }
    if leg.keeps_labels:
        kept["labels"] = xp.empty((n_chains, leg.n_draws, model.n_vertices), xp.int32)
    draws = _Draws(
        kept.get("labels"), kept["k"], kept["score"], n_checks, leg.thin // leg.checks, leg.checks
    )
    records, end_k = xp.empty_like(kept["records"]), xp.empty(n_chains, xp.int32)
    kernel = kernel_of(model)
    grid, lanes, blocks = plan_grid(model, n_chains)
    parts, stride = stints_a_sweep(model), stints_a_launch(model)
    done, n_stints, k = 0, leg.n_sweeps * parts, int(labels.max()) + 1
    while done < n_stints:
        counts = Counts.of(model, labels, capacity_for(k))
        space = workspace(model, blocks, lanes, counts.capacity)
        fixed = {"model": model, "space": space, "sweep": leg.sweep, "draws": draws, "key": leg.key}
        while done < n_stints:
            last = min(done + stride, n_stints)
            state = _Chains(counts, labels, xp.empty_like(labels), end_k, records, chains.start)
            for row in range(0, n_chains, blocks):
                size, stints = min(blocks, n_chains - row), _Stints(done, last, parts, row)
                grid.launch(kernel, size, chains=state, stints=stints, **fixed)
                device.synchronize()
            if (k := int(end_k.max())) == counts.capacity:
                break
            tick(n_chains * (last - done) / n_stints)
            labels, done = state.end, last
            kept["records"] += records
    return kept | {"end": labels}
