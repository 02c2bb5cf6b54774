"""Merging the communities that a fitted model cannot tell apart (kernels/planted/merges.cu)."""

from typing import NamedTuple

from ..backend import Array, Matching
from ._model import Fit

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
    """The high half of each is the nats that the merge would save, as a float32."""


def merge_alike(fit: Fit) -> Fit:
    """Return the fit after merging disjoint pairs for which the evidence is strong."""
    device, xp, n_communities = fit.links.device, fit.links.device.xp, fit.n_runs * fit.width
    offers = worthwhile_merges(fit)
    if len(offers.first) == 0:
        return fit
    matching = Matching(*offers, n_communities, device).extend(_MATCHING_PASSES)
    doubt, merged = xp.zeros(n_communities, xp.int64), xp.empty_like(fit.labels)
    fit.launch("sum_doubt", matching=matching, doubt=doubt)
    fit.launch("merge_matched", matching=matching, doubt=doubt, merged=merged)
    return fit.refitted(merged)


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
