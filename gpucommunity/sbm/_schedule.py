"""How many chains run, for how long and with which moves. All follows from graph and options."""

import math
from typing import Literal, TypeAlias

import numpy as np

from ..backend import Array
from ._chains import Sweep
from ._model import Model

Moves: TypeAlias = Literal["full", "paper"]

PAPER_WARMUP = 1000

_DRAWS_PER_CHAIN = 100
_MOST_CHAINS = 4096
# Budgets are in vertices and arcs passed over; a core gets through about 10^8 of them a second.
_SAMPLING_BUDGET = 6e7
_ROUND_BUDGET = 5e5
# What a sweep spends on these moves, as a share of its neighbour steps.
_BUNDLE_SHARE = 0.75
_SPLIT_SHARE = 0.3
_LEAST_BUNDLE_COST = 32
# The paper's step would spend nearly all its time on a hub that has a small group to itself.
_HUB_FACTOR = 32


def default_chains(n_samples: int) -> int:
    return min(max(n_samples // _DRAWS_PER_CHAIN, 4), _MOST_CHAINS)


def default_thin(model: Model, n_samples: int) -> int:
    return int(np.clip(_SAMPLING_BUDGET / (n_samples * model.sweep_cost), 2, 50))


def sweeps_per_round(model: Model) -> int:
    """Return the distance between the checkpoints of a warm-up whose length is not given."""
    return int(np.clip(_ROUND_BUDGET / model.sweep_cost, 5, 100))


def plan_sweep(model: Model, moves: Moves, labels: Array, *, exact: bool = True) -> Sweep:
    """Return a sweep for chains like these, in which no kind of move takes most of the time."""
    xp, n, cost, bundles = model.device.xp, model.n_vertices, model.sweep_cost, model.bundles
    if moves == "paper":
        return Sweep(paper_steps=n)
    few = labels[:16]
    k = int(few.max()) + 1
    sizes = model.device.bincount((few + k * xp.arange(len(few))[:, None]).ravel())
    # A split starts from a random vertex, so it meets groups in proportion to their size.
    split_size = int((sizes * sizes).sum()) / few.size
    split_cost = split_size * (cost / n + k / 10) + n / 40
    bundle_steps = 0
    if bundles.n_bundles:
        bundle_cost = len(bundles.members) / bundles.n_bundles * cost / n + 2 * k
        bundle_cost = max(bundle_cost, _LEAST_BUNDLE_COST)
        bundle_steps = min(math.ceil(_BUNDLE_SHARE * cost / bundle_cost), bundles.n_bundles)
    hasty_merges = 0 if exact else min(4 * k, cost // (20 * k))
    merge_splits = _SPLIT_SHARE * cost / split_cost
    return Sweep(n // 8 + 1, n, bundle_steps, merge_splits, hasty_merges, _HUB_FACTOR * cost // n)
