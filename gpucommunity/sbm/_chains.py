"""Running chains. A chain is nothing but its labels, so any range of them can run anywhere."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

from ..backend import (
    BLOCK_LANES,
    WARP_LANES,
    Advance,
    Array,
    Columns,
    Device,
    Task,
    to_host,
)
from ._counts import Counts
from ._model import FIXED_ONE, Model

MOVES = ("paper", "neighbour", "bundle", "merge", "split")

_WIDTH_STEP = 4  # as in kernels/sbm/chain.cuh
# A launch takes a chain over about this many vertices and arcs, so that Ctrl-C soon gets a turn.
COST_PER_LAUNCH = 2**19
LEAST_SWEEP_COST = 1000  # that a sweep of any graph is as slow as
_LEAST_GRID = 256  # blocks, of which a CPU's threads take many each
_FEWEST_VERTICES_FOR_A_BLOCK = 2 * BLOCK_LANES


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
    working = _bytes_per_chain(model, _capacity_for(int(start.max()) + 1)) + 3 * start[0].nbytes
    task = Task(partial(_run, leg), working + kept_each, "one chain of the block model", kept_each)
    chains = range(first_chain, first_chain + len(start))
    ran = task.map(model, chains, model.device, lambda done: tick(done * leg.n_sweeps), start)
    k, score, records = (to_host(ran[name]) for name in ("k", "score", "records"))
    proposed, accepted, gain = np.moveaxis(records, -1, 0)
    return Trace(ran["end"], ran.get("labels"), k, score, proposed, accepted, gain / FIXED_ONE)


def stints_a_sweep(model: Model) -> int:
    """Return into how many launches a sweep is cut. Each has to load and store all the labels."""
    return math.ceil(model.sweep_cost / max(COST_PER_LAUNCH, model.n_vertices))


def plan_grid(model: Model, n_chains: int) -> tuple[Device, int, int]:
    """Return the device that gives each chain a block, the block's lanes, and a launch's blocks.

    A chain takes the same path on any number of lanes. Many chains fill a card with a warp each.
    """
    device = model.device
    if (
        model.n_vertices >= _FEWEST_VERTICES_FOR_A_BLOCK
        and 4 * n_chains <= device.concurrent_blocks
    ):
        return device, BLOCK_LANES, n_chains
    return device.narrow, WARP_LANES, min(n_chains, max(2 * device.concurrent_blocks, _LEAST_GRID))


def compile_ahead(model: Model, n_chains: int) -> None:
    """Let a GPU compile the one build of the chains' kernel that these will need."""
    model.device.compile_ahead("sbm/counts.cu")
    plan_grid(model, n_chains)[0].compile_ahead(f"sbm/{_kind(model)}.cu")


def _kind(model: Model) -> str:
    return "directed" if model.ways == 2 else "undirected"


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
    kernel = f"run_{_kind(model)}_chains"
    grid, lanes, blocks = plan_grid(model, n_chains)
    parts, stride = (
        stints_a_sweep(model),
        COST_PER_LAUNCH // max(model.sweep_cost, LEAST_SWEEP_COST),
    )
    done, n_stints, k = 0, leg.n_sweeps * parts, int(labels.max()) + 1
    while done < n_stints:
        counts = Counts.of(model, labels, _capacity_for(k))
        space = _workspace(model, blocks, lanes, counts.capacity)
        fixed = {"model": model, "space": space, "sweep": leg.sweep, "draws": draws, "key": leg.key}
        while done < n_stints:
            last = min(done + max(stride, 1), n_stints)
            state = _Chains(counts, labels, xp.empty_like(labels), end_k, records, chains.start)
            for row in range(0, n_chains, blocks):
                stints = _Stints(done, last, parts, row)
                grid.launch(
                    kernel, min(blocks, n_chains - row), chains=state, stints=stints, **fixed
                )
                device.synchronize()
            if (k := int(end_k.max())) == counts.capacity:
                break
            tick(n_chains * (last - done) / n_stints)
            labels, done = state.end, last
            kept["records"] += records
    return kept | {"end": labels}


def _capacity_for(k: int) -> int:
    return math.ceil((1.25 * k + 7) / _WIDTH_STEP) * _WIDTH_STEP


def _layout(model: Model, lanes: int, capacity: int) -> dict[str, tuple[int, type]]:
    """Return the length and type of a block's row in each array of `Workspace`."""
    return {
        "slopes": (2 * capacity, np.int64),
        "groups": ((4 + 2 * model.ways) * capacity, np.int32),
        "tallies": (model.ways * lanes * capacity, np.int32),
        "touched": (lanes * capacity, np.uint16),
        "links": (model.ways * capacity**2, np.int32),
        "labels": (model.n_vertices, np.uint16),
        "members": (2 * model.n_vertices + capacity, np.int32),
        "fields": (2 * model.n_vertices, np.float32),
    }


def _bytes_per_block(model: Model, lanes: int, capacity: int) -> int:
    rows = _layout(model, lanes, capacity).values()
    return sum(length * np.dtype(kind).itemsize for length, kind in rows)


def _bytes_per_chain(model: Model, capacity: int) -> int:
    return _bytes_per_block(model, BLOCK_LANES, capacity) + Counts.bytes_each(model, capacity)


def _workspace(model: Model, blocks: int, lanes: int, capacity: int) -> SimpleNamespace:
    needed = blocks * _bytes_per_block(model, lanes, capacity)
    model.device.require_memory(needed, f"a chain of {capacity:,} groups", "free some memory")
    rows = _layout(model, lanes, capacity).items()
    empty = model.device.xp.empty
    return SimpleNamespace(**{name: empty((blocks, length), kind) for name, (length, kind) in rows})
