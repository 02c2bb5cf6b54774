"""Drives heat-bath sweeps of a fitted model (kernels/heat_bath.cu)."""

from collections.abc import Iterator
from typing import NamedTuple

from ..backend import Array, sample_keys
from ..modularity import ROUNDS, spill_for
from ._model import Fit


class _Rates(NamedTuple):
    affinity: Array
    crowding: Array
    bin_evidence: Array


class _Chain(NamedTuple):
    community: Array
    size: Array
    volume: Array


class Sweep(NamedTuple):
    """Both arrays are overwritten by the next sweep."""

    state: Array
    """Every vertex is in a community that it has a link to."""
    sample: Array
    """Each vertex's draw among all communities, which also shows how weak its links are."""


def heat_bath(fit: Fit, n_sweeps: int, key: int) -> Iterator[Sweep]:
    """Redraw every vertex's community so many times, from the fit's labels and at its rates."""
    links, device, xp = fit.links, fit.links.device, fit.links.device.xp
    rates = _Rates(
        fit.affinity.astype(xp.float32), fit.crowding.astype(xp.float32), fit.bin_evidence
    )
    chain = _Chain(fit.labels.copy(), fit.size.astype(xp.int32), fit.volume.copy())
    drawn, recorded = fit.labels.copy(), fit.labels.copy()
    seats = -(-links.n_vertices // ROUNDS)
    shared = {"adjacency": links.adjacency, "n_vertices": links.n_vertices, "chain": chain}
    draw = device.prepare(
        "draw_communities",
        device.blocks(seats, lanes=8, steps=16 * links.count / links.n_vertices),
        arc_bins=links.arc_bins,
        n_communities=fit.n_communities,
        rates=rates,
        spill=spill_for(links.degree, fit.n_communities, device),
        drawn=drawn,
        recorded=recorded,
        **shared,
    )
    join = device.prepare("join_drawn_communities", device.blocks(seats), drawn=drawn, **shared)
    for sweep_key in sample_keys(key, range(n_sweeps)).tolist():
        for number in range(ROUNDS):
            draw(key=sweep_key, round=number)
            join(key=sweep_key, round=number)
        yield Sweep(chain.community, recorded)
