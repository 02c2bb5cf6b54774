"""Drives heat-bath sweeps of a fitted model (kernels/planted/heat_bath.cu)."""

from copy import copy
from typing import NamedTuple

from ..backend import Array
from ..modularity import Spill, spill_for
from ._model import Fit

_TURNS_PER_SWEEP = 4  # as in the kernel


class _Chain(NamedTuple):
    n_warm_sweeps: int
    states: Array
    samples: Array


def heat_bath(
    fit: Fit,
    keys: Array,
    n_sweeps: int,
    *,
    n_cold: int = 0,
    states: Array = None,
    samples: Array = None,
) -> Array:
    """Redraw every vertex's community so many times at the fit's rates. Return the last labels.

    In `n_cold` further sweeps each vertex takes its likeliest community. All this uses up the fit.

    `states` takes each sweep's labels, as runs by vertices by sweeps; there a vertex is alone or in
    a community that it has a link to. `samples`, as runs by sweeps by vertices, takes draws among
    all communities, which also show how weak a vertex's links are.
    """
    device, xp = fit.links.device, fit.links.device.xp
    spill = Spill()
    if fit.width > device.table_slots_on_chip:
        lengths = xp.tile(xp.diff(fit.links.adjacency.offsets), fit.n_runs)
        spill = spill_for(lengths, fit.width, device)
    copies = copy(fit)
    copies.labels, copies.size, copies.volume = map(copy, (fit.labels, fit.size, fit.volume))
    blocks, graph_blocks = fit.grid(_TURNS_PER_SWEEP)
    turns = range((n_sweeps + n_cold) * _TURNS_PER_SWEEP)
    device.launch_stages(
        "redraw_communities",
        blocks,
        turns[:1] if graph_blocks.size == 1 else turns,
        links=fit.links,
        fits=fit,
        copies=copies,
        graph_blocks=graph_blocks,
        chain=_Chain(n_sweeps, states, samples),
        spill=spill,
        keys=device.asarray(keys),
        n_turns=len(turns) if graph_blocks.size == 1 else 1,
    )
    return fit.labels
