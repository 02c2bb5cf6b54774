"""Running chains. A chain is nothing but its labels, so any range of them can run anywhere."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

from ..backend import Advance, Array, Columns, Device, Task, to_host
from ..errors import InputError
from ._model import FIXED_ONE, Model

MOVES = ("paper", "neighbour", "bundle", "merge", "split")

_LANES = 32
_MOST_SLOTS = 2**16
_WIDTH_STEP = 4  # as in kernels/sbm/chain.cuh
# A launch starts by counting the graph's edges again, so it should not be too short either.
_COST_PER_LAUNCH = 2**21
_SWEEPS_PER_LAUNCH = (5, 500)


class Sweep(NamedTuple):
    """The moves of one sweep."""

    paper_steps: int = 0
    neighbour_steps: int = 0
    """At most one for each vertex."""
    bundle_steps: int = 0
    merge_splits: float = 0
    hasty_merges: int = 0
    """Inexact, and so for warm-up only."""
    most_arcs: int = 2**31
    """The paper's step passes over a vertex that has more."""


class Leg(NamedTuple):
    """A stretch of sweeps with its own random numbers, and a draw after every `thin` of them."""

    key: int
    sweep: Sweep
    n_draws: int
    thin: int
    keeps_labels: bool = False

    @property
    def n_sweeps(self) -> int:
        return self.n_draws * self.thin


@dataclass(frozen=True)
class Trace:
    """What a leg leaves, one row a chain. Labels are on the device and the rest on the host."""

    end: Array
    labels: Array | None
    k: np.ndarray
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
    working = _bytes_per_chain(model, _capacity_for(int(start.max()) + 1)) + start[0].nbytes
    task = Task(partial(_run, leg), working + kept_each, "one chain of the block model", kept_each)
    chains = range(first_chain, first_chain + len(start))
    ran = task.map(model, chains, model.device, lambda done: tick(done * leg.n_sweeps), start)
    k, score, records = (to_host(ran[name]) for name in ("k", "score", "records"))
    proposed, accepted, gain = np.moveaxis(records, -1, 0)
    return Trace(ran["end"], ran.get("labels"), k, score, proposed, accepted, gain / FIXED_ONE)


def scores_of(model: Model, partitions: Array) -> np.ndarray:
    """Return the log posterior weight of each row of labels."""
    idle = Leg(key=0, sweep=Sweep(), n_draws=1, thin=1)
    return advance(model, idle, partitions).score[:, 0]


class _Draws(NamedTuple):
    labels: Array | None
    k: Array
    score: Array
    n_draws: int
    thin: int


def _run(
    leg: Leg, model: Model, chains: range, device: Device, tick: Advance, labels: Array
) -> Columns:
    """Run one batch of chains. A launch that wants for room is repeated."""
    xp, n_chains = device.xp, len(chains)
    shape = n_chains, leg.n_draws
    kept = {"labels": xp.empty((*shape, model.n_vertices), xp.int32)} if leg.keeps_labels else {}
    kept |= {"k": xp.empty(shape, xp.int32), "score": xp.empty(shape, xp.float64)}
    draws = _Draws(kept.get("labels"), kept["k"], kept["score"], leg.n_draws, leg.thin)
    stride = int(np.clip(_COST_PER_LAUNCH // model.sweep_cost, *_SWEEPS_PER_LAUNCH))
    # While blocks are to spare, each chain has one to itself.
    blocks = max(
        device.blocks(n_chains, lanes=_LANES, steps=stride * model.sweep_cost),
        min(n_chains, device.concurrent_blocks),
    )
    space = _workspace(model, n_chains, _capacity_for(int(labels.max()) + 1))
    totals = xp.zeros((n_chains, len(MOVES), 3), xp.int64)
    records, end_k = xp.empty_like(totals), xp.empty(n_chains, xp.int32)
    done = 0
    while done < leg.n_sweeps:
        last, end = min(done + stride, leg.n_sweeps), xp.empty_like(labels)
        device.launch(
            "run_sbm_chains",
            blocks,
            model=model,
            space=space,
            sweep=leg.sweep,
            key=leg.key,
            first_chain=chains.start,
            n_chains=n_chains,
            first_sweep=done,
            last_sweep=last,
            start=labels,
            end=end,
            end_k=end_k,
            draws=draws,
            records=records,
        )
        if int(end_k.max()) == space.capacity:
            space = _workspace(model, n_chains, _capacity_for(space.capacity))
        else:
            tick(n_chains * (last - done) / leg.n_sweeps)
            labels, done = end, last
            totals += records
    return kept | {"end": labels, "records": totals}


def _capacity_for(k: int) -> int:
    return math.ceil((1.25 * k + 7) / _WIDTH_STEP) * _WIDTH_STEP


def _layout(model: Model, capacity: int) -> dict[str, tuple[int, type]]:
    """Return the length and type of a chain's row in each array of `Workspace`."""
    return {
        "slopes": (2 * capacity, np.int64),
        "groups": (5 * capacity, np.int32),
        "tallies": (_LANES * capacity, np.int32),
        "touched": (_LANES * capacity, np.uint16),
        "links": (capacity**2, np.int32),
        "labels": (model.n_vertices, np.uint16),
        "members": (2 * model.n_vertices + capacity, np.int32),
        "fields": (2 * model.n_vertices, np.float32),
    }


def _bytes_per_chain(model: Model, capacity: int) -> int:
    rows = _layout(model, capacity).values()
    return sum(length * np.dtype(kind).itemsize for length, kind in rows)


def _workspace(model: Model, n_chains: int, capacity: int) -> SimpleNamespace:
    if capacity > _MOST_SLOTS:
        raise InputError(
            f"the block model has outgrown {_MOST_SLOTS:,} groups; use a smaller graph"
        )
    needed = n_chains * _bytes_per_chain(model, capacity)
    model.device.require_memory(needed, f"a chain of {capacity:,} groups", "free some memory")
    arrays = {
        name: model.device.xp.empty((n_chains, length), kind)
        for name, (length, kind) in _layout(model, capacity).items()
    }
    return SimpleNamespace(capacity=capacity, **arrays)
