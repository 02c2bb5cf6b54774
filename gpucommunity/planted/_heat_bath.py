"""Drives heat-bath sweeps of a fitted model (kernels/planted/heat_bath.cu)."""

from collections.abc import Iterator
from typing import NamedTuple

from ..backend import Array, sample_keys
from ..graph import Adjacency
from ..modularity import ROUNDS, spill_for
from ._model import Fit


class _Model(NamedTuple):
    adjacency: Adjacency
    arc_bins: Array
    n_vertices: int
    n_communities: int
    affinity: Array
    crowding: Array
    bin_evidence: Array


class _Chain(NamedTuple):
    community: Array
    size: Array
    volume: Array
    drawn: Array
    recorded: Array


class Sweep(NamedTuple):
    """Both arrays are overwritten by the next sweep."""

    state: Array
    """Every vertex is in a community that it has a link to."""
    sample: Array
    """Each vertex's draw among all communities, which also shows how weak its links are."""


def heat_bath(fit: Fit, n_sweeps: int, key: int) -> Iterator[Sweep]:
    """Redraw every vertex's community so many times, from the fit's labels and at its rates."""
    links, device, xp = fit.links, fit.links.device, fit.links.device.xp
    model = _Model(
        links.adjacency,
        links.arc_bins,
        links.n_vertices,
        fit.n_communities,
        fit.affinity.astype(xp.float32),
        fit.crowding.astype(xp.float32),
        fit.bin_evidence,
    )
    community, drawn, recorded = (fit.labels.copy() for _ in range(3))
    chain = _Chain(community, fit.size.astype(xp.int32), fit.volume.copy(), drawn, recorded)
    spill = spill_for(links.degree, fit.n_communities, device)
    seats, steps = -(-links.n_vertices // ROUNDS), 8 * links.count / links.n_vertices
    blocks = device.blocks(seats, lanes=8, steps=steps, stages=ROUNDS)
    for sweep_key in sample_keys(key, range(n_sweeps)).tolist():
        device.launch_stages(
            "redraw_communities",
            blocks,
            range(2 * ROUNDS),
            model=model,
            chain=chain,
            spill=spill,
            key=sweep_key,
        )
        yield Sweep(community, recorded)
