"""How many chains run, for how long and with which moves.

All of it follows from the graph, the options and the kind of device. Costs are in vertices and arcs
passed over, of which a core gets through about 10^8 a second.
"""

import math
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from ..backend import Array, Device
from ..errors import InputError
from ._chains import MOVES, Sweep, Trace
from ._diagnostics import FEWEST_CHECKS
from ._grid import COST_PER_LAUNCH, LEAST_SWEEP_COST
from ._model import Model

Moves: TypeAlias = Literal["full", "paper"]

PAPER_WARMUP = 1000

_FEWEST_CHAINS = 4
_GPU_CHAINS = (16, 2048)
_GPU_SWEEP_BUDGET = 2.5e9  # for one sweep of all the chains
_SAMPLING_BUDGET = 6e7  # for all the samples
_WATCHING_BUDGET = 2e6  # for the stretch over which one chain is compared with the others
_ROUND_BUDGET = 4e5
_LARGE_COST = 1e5

_MOST_SWEEPS = 10**8
_CORE_RATE = 1e8
_MOST_COST, _MOST_COST_ON_ONE_HOST = 1e16, 1e14

# What a sweep spends on these moves, as a share of its neighbour steps.
_BUNDLE_SHARE = 0.75
_SPLIT_SHARE = 0.3
_LEAST_BUNDLE_COST = 32
_IDLE_RATE, _IDLE_EFFORT = 1e-3, 1 / 8
# The paper's step would spend nearly all its time on a hub that has a small group to itself.
_HUB_FACTOR = 32


class Schedule(NamedTuple):
    chains: int
    n_draws: int
    thin: int
    checks: int
    """How often a chain's k and score are noted for each draw, so that few draws have an R-hat."""


def plan_chains(model: Model, n_samples: int, chains: int | None, thin: int | None) -> Schedule:
    """Settle the defaults."""
    cost = model.sweep_cost
    if chains is None and _runs_on_gpu(model.device):
        chains = int(np.clip(_GPU_SWEEP_BUDGET / cost, *_GPU_CHAINS))
    elif chains is None:
        long_enough = math.inf if thin is None else n_samples * thin // FEWEST_CHECKS
        chains = int(max(min(round(math.sqrt(n_samples)), long_enough), _FEWEST_CHAINS))
    chains = min(chains, n_samples)
    n_draws = math.ceil(n_samples / chains)
    wanted = math.ceil(2 * FEWEST_CHECKS / n_draws) if chains > 1 else 1
    if thin is None:
        thin = int(np.clip(_SAMPLING_BUDGET / (n_samples * cost), 2, 50))
        if chains > 1:
            thin = max(thin, int(min(_WATCHING_BUDGET / cost, 1024) / n_draws))
        thin = wanted * math.ceil(thin / wanted)
    divisors = [checks for checks in range(1, min(thin, 1024) + 1) if thin % checks == 0]
    checks = next((each for each in divisors if each >= wanted), divisors[-1])
    return Schedule(chains, n_draws, thin, checks)


def refuse_endless(model: Model, schedule: Schedule, warmup: int) -> None:
    sweeps = warmup + schedule.n_draws * schedule.thin
    cost = schedule.chains * sweeps * max(model.sweep_cost, LEAST_SWEEP_COST)
    on_one_host = model.device.name == "cpu" and model.device.cluster is None
    most_cost = _MOST_COST_ON_ONE_HOST if on_one_host else _MOST_COST
    if sweeps >= _MOST_SWEEPS or cost > most_cost:
        hours = cost / _CORE_RATE / 3600
        raise InputError(
            f"chains={schedule.chains} with warmup={warmup} and thin={schedule.thin} would take "
            f"{sweeps:,} sweeps each, or about {hours:,.0f} hours of a CPU core in all; lower them "
            f"to under {_MOST_SWEEPS:,} sweeps and {most_cost / _CORE_RATE / 3600:,.0f} hours"
        )


def is_large(model: Model) -> bool:
    return model.sweep_cost > _LARGE_COST


def sweeps_per_round(model: Model) -> int:
    """Return the distance between the checkpoints of a warm-up whose length is not given."""
    return int(np.clip(_ROUND_BUDGET / model.sweep_cost, 5, 100))


def most_members(model: Model) -> int:
    """Return the size of the largest group that one launch has the time to split."""
    return COST_PER_LAUNCH * model.n_vertices // model.sweep_cost


def plan_sweep(
    model: Model, moves: Moves, labels: Array, last: Trace | None = None, *, exact: bool = True
) -> Sweep:
    """Return a sweep for chains like these, in which no kind of move takes most of the time.

    On a large graph, it spends less on a move that was hardly ever accepted in the `last` leg.
    """
    xp, n, cost, bundles = model.device.xp, model.n_vertices, model.sweep_cost, model.bundles
    if moves == "paper":
        return Sweep(paper_steps=n)
    effort = dict.fromkeys(MOVES, 1.0)
    if last is not None and is_large(model):
        is_idle = last.accepted.sum(axis=0) < _IDLE_RATE * last.proposed.sum(axis=0)
        effort = dict(zip(MOVES, np.where(is_idle, _IDLE_EFFORT, 1), strict=True))
    few = labels[:16]
    k = int(few.max()) + 1
    sizes = model.device.bincount((few + k * xp.arange(len(few))[:, None]).ravel())
    # A split starts from a random vertex, so it meets groups in proportion to their size.
    split_size = int((sizes * sizes).sum()) / few.size
    split_cost = split_size * (cost / n + k / 10) + n / 40
    bundle_steps = 0.0
    if bundles.n_bundles:
        bundle_cost = len(bundles.members) / bundles.n_bundles * cost / n + 2 * k
        bundle_cost = max(bundle_cost, _LEAST_BUNDLE_COST)
        bundle_steps = min(_BUNDLE_SHARE * cost / bundle_cost, bundles.n_bundles)
    return Sweep(
        paper_steps=n // 8 + 1,
        neighbour_steps=n,
        bundle_steps=math.ceil(effort["bundle"] * bundle_steps),
        merge_splits=effort["split"] * _SPLIT_SHARE * cost / split_cost,
        inexact_merges=0 if exact else min(4 * k, cost // (20 * k)),
        most_arcs=_HUB_FACTOR * cost // n,
        most_members=most_members(model),
    )


def _runs_on_gpu(device: Device) -> bool:
    return (device.name if device.cluster is None else device.cluster.device_name) == "gpu"
