"""Drives heat-bath sweeps of a fitted model (kernels/planted/heat_bath.cu)."""

from typing import NamedTuple

from ..backend import Array
from ..modularity import Spill, spill_for
from ._model import Fit

_STEPS_PER_SWEEP = 8  # as in the kernel


class _Chain(NamedTuple):
    n_warm_sweeps: int
    drawn: Array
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
    blocks, graph_blocks = fit.grid(_STEPS_PER_SWEEP // 2)
    steps = range((n_sweeps + n_cold) * _STEPS_PER_SWEEP)
    device.launch_stages(
        "redraw_communities",
        blocks,
        steps[:1] if graph_blocks.size == 1 else steps,
        links=fit.links,
        fits=fit,
        graph_blocks=graph_blocks,
        chain=_Chain(n_sweeps, xp.empty_like(fit.labels), states, samples),
        spill=spill,
        keys=device.asarray(keys),
        n_steps=len(steps) if graph_blocks.size == 1 else 1,
    )
    return fit.labels
