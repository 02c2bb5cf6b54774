"""How chains are laid out on a device: their launches, their blocks and their working memory."""

import math
from types import SimpleNamespace

import numpy as np

from ..backend import BLOCK_LANES, WARP_LANES, Device
from ._counts import Counts
from ._model import Model

_WIDTH_STEP = 4  # as in kernels/sbm/chain.cuh
# A launch takes a chain over about this many vertices and arcs, so that Ctrl-C soon gets a turn.
COST_PER_LAUNCH = 2**19
LEAST_SWEEP_COST = 1000  # that a sweep of any graph is as slow as
_LEAST_GRID = 256  # blocks, of which a CPU's threads take many each
_FEWEST_VERTICES_FOR_A_BLOCK = 2 * BLOCK_LANES


def stints_a_sweep(model: Model) -> int:
    """Return into how many parts a sweep is cut. A launch has to load and store all the labels."""
    return math.ceil(model.sweep_cost / max(COST_PER_LAUNCH, model.n_vertices))


def stints_a_launch(model: Model) -> int:
    return max(COST_PER_LAUNCH // max(model.sweep_cost, LEAST_SWEEP_COST), 1)


def plan_grid(model: Model, n_chains: int) -> tuple[Device, int, int]:
    """Return the device that gives each chain a block, the block's lanes, and a launch's blocks."""
    grid, lanes = _blocks_for(model, n_chains)
    return grid, lanes, min(n_chains, max(grid.resident_blocks(kernel_of(model)), _LEAST_GRID))


def compile_ahead(model: Model, n_chains: int) -> None:
    """Let a GPU compile the one build of the chains' kernel that these will need."""
    model.device.compile_ahead("sbm/counts.cu")
    _blocks_for(model, n_chains)[0].compile_ahead(f"sbm/{_kind_of(model)}.cu")


def _blocks_for(model: Model, n_chains: int) -> tuple[Device, int]:
    """A chain takes the same path on any number of lanes. Many fill a card with a warp each."""
    device, is_wide = model.device, model.n_vertices >= _FEWEST_VERTICES_FOR_A_BLOCK
    if is_wide and 4 * n_chains <= device.concurrent_blocks:  # two blocks a multiprocessor
        return device, BLOCK_LANES
    return device.narrow, WARP_LANES


def kernel_of(model: Model) -> str:
    return f"run_{_kind_of(model)}_chains"


def _kind_of(model: Model) -> str:
    return "directed" if model.ways == 2 else "undirected"


def capacity_for(k: int) -> int:
    return math.ceil((1.25 * k + 7) / _WIDTH_STEP) * _WIDTH_STEP


def _layout(model: Model, lanes: int, capacity: int) -> dict[str, tuple[int, type]]:
    """Return the length and type of a block's row in each array of `Workspace`."""
    return {
        "slopes": (2 * capacity, np.int64),
        "groups": ((4 + 2 * model.ways) * capacity, np.int32),
        "lane_edges": (model.ways * lanes * capacity, np.int32),
        "touched": (lanes * capacity, np.uint16),
        "links": (model.ways * capacity**2, np.int32),
        "labels": (model.n_vertices, np.uint16),
        "members": (2 * model.n_vertices + capacity, np.int32),
        "fields": (2 * model.n_vertices, np.int32),
    }


def _bytes_per_block(model: Model, lanes: int, capacity: int) -> int:
    rows = _layout(model, lanes, capacity).values()
    return sum(length * np.dtype(kind).itemsize for length, kind in rows)


def bytes_per_chain(model: Model, capacity: int) -> int:
    return _bytes_per_block(model, BLOCK_LANES, capacity) + Counts.bytes_each(model, capacity)


def workspace(model: Model, blocks: int, lanes: int, capacity: int) -> SimpleNamespace:
    needed = blocks * _bytes_per_block(model, lanes, capacity)
    model.device.require_memory(needed, f"a chain of {capacity:,} groups", "free some memory")
    rows = _layout(model, lanes, capacity).items()
    empty = model.device.xp.empty
    return SimpleNamespace(**{name: empty((blocks, length), kind) for name, (length, kind) in rows})
