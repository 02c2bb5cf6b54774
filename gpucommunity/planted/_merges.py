"""Merging the communities that a fitted model cannot tell apart (kernels/planted/merges.cu)."""

from typing import NamedTuple

import numpy as np

from ..backend import Array, first_of, match_pairs
from ._model import EVIDENCE_UNIT, STRONG_EVIDENCE, Fit

_MATCHING_PASSES = 4


class _Pairs(NamedTuple):
    n_slots: int
    key: Array
    sum: Array


class Merges(NamedTuple):
    """Pairs of communities, numbered through all the runs, in any order."""

    first: Array
    second: Array
    priorities: Array

    @property
    def gains(self) -> Array:
        """The nats that each merge would save."""
        return first_of(self.priorities).astype(np.int32).view(np.float32)


def merge_alike(fit: Fit) -> Fit:
    """Return the fit after merging disjoint pairs for which the evidence is strong."""
    device, xp, n_communities = fit.links.device, fit.links.device.xp, fit.n_runs * fit.width
    offers = worthwhile_merges(fit)
    if len(offers.first) == 0:
        return fit
    chosen = match_pairs(*offers, n_communities, device, _MATCHING_PASSES)
    low, high, _ = merges = Merges(*(column[chosen] for column in offers))
    partner, doubt = xp.arange(n_communities), xp.zeros(n_communities, xp.int64)
    partner[low], partner[high] = high, low
    fit.launch("sum_doubt", partner=partner, doubt=doubt)
    still_gains = merges.gains - (doubt[low] + doubt[high]) * EVIDENCE_UNIT > STRONG_EVIDENCE
    merged = xp.arange(n_communities)
    merged[high] = xp.where(still_gains, low, high)
    merged = (merged % fit.width).astype(xp.int32).reshape(fit.n_runs, -1)
    return fit.refitted(xp.take_along_axis(merged, fit.labels, axis=1))


def worthwhile_merges(fit: Fit) -> Merges:
    links, device, xp = fit.links, fit.links.device, fit.links.device.xp
    between = fit.whole.rate_between * fit.whole.n_links + 2  # at least the links between
    n_slots = int(min(2 * between.max(), fit.width**2))
    pairs = _Pairs(n_slots, *(xp.zeros(fit.n_runs * n_slots, kind) for kind in ("u8", "i8")))
    marks = {"edge_marks": links.edge_marks, "n_edges": len(links.edge_marks)}
    fit.launch("sum_pairs", edges=links.edges, pairs=pairs, **marks)
    n_listed, blocks = xp.zeros(1, xp.int64), device.blocks(len(pairs.key), steps=8)
    listing = device.prepare(
        "list_merges", blocks, links=links, fits=fit, pairs=pairs, n_listed=n_listed
    )
    listing(**dict.fromkeys(Merges._fields))
    merges = Merges(*xp.empty((3, n_listed.item()), xp.int64))
    if len(merges.first):
        listing(**merges._asdict())
    return merges
