"""Merging the communities that a fitted model cannot tell apart."""

import math

from ..backend import Array, match_pairs, sum_by
from ._model import EVIDENCE_UNIT, STRONG_EVIDENCE, Fit

_MATCHING_ROUNDS = 4
_LARGEST_SHARE = 0.9
"""No merge makes a community with more of the links: whether any exist is the verdict's job."""


def merge_alike(fit: Fit) -> Array:
    """Return the labels after merging disjoint pairs for which the evidence is strong."""
    xp, own = fit.links.device.xp, fit.links.device.xp.arange(fit.n_communities)
    partner, gain = _match(fit, *_merge_gains(fit))
    if not (partner != own).any():
        return fit.labels
    doubt = _doubt(fit, partner)
    merges = gain - doubt - doubt[partner] > STRONG_EVIDENCE
    return xp.where(merges, xp.minimum(own, partner), own).astype(xp.int32).take(fit.labels)


def _merge_gains(fit: Fit) -> tuple[Array, Array, Array]:
    """Return the linked pairs of communities, and the nats that merging each would save."""
    links, xp, k = fit.links, fit.links.device.xp, fit.n_communities
    cut = xp.flatnonzero(~fit.is_inside)
    ends = [end.take(cut).astype(xp.int64) for end in fit.ends]
    # Sorting with the bin in the low bits groups the links by pair without an argsort.
    ordered = xp.sort((xp.minimum(*ends) * k + xp.maximum(*ends)) << 4 | links.bins.take(cut))
    last = xp.flatnonzero(xp.diff(ordered >> 4, append=-1))
    first, second = xp.divmod(ordered[last] >> 4, k)
    n_links = xp.diff(last, prepend=-1)
    weights = xp.diff(xp.cumsum(fit.bin_evidence.take(ordered & 15))[last], prepend=0)

    parts = fit.size, fit.volume, fit.inside
    size, volume, inside = (part[first] + part[second] for part in parts)
    apart = fit.community_evidence(*parts)
    gain = fit.community_evidence(size, volume, inside + n_links) - apart[first] - apart[second]
    by_chance = fit.volume[first] / (2 * links.count) * fit.volume[second]
    gain += fit.rate_between * by_chance - n_links * math.log(fit.rate_between)
    gain += weights * EVIDENCE_UNIT
    gain += math.log(max(links.n_linked - fit.n_linked, 1) / fit.n_linked**2)
    worthwhile = (gain > STRONG_EVIDENCE) & (volume <= _LARGEST_SHARE * 2 * links.count)
    return first[worthwhile], second[worthwhile], gain[worthwhile]


def _match(fit: Fit, first: Array, second: Array, gain: Array) -> tuple[Array, Array]:
    """Pair up communities that are each other's best choice. The rest are their own partners."""
    xp, k = fit.links.device.xp, fit.n_communities
    partner, matched_gain = xp.arange(k), xp.zeros(k)
    order = xp.argsort(-gain, kind="stable")
    ranked = first[order], second[order], -xp.arange(len(order))
    chosen = order[match_pairs(*ranked, k, fit.links.device, _MATCHING_ROUNDS)]
    partner[first[chosen]], partner[second[chosen]] = second[chosen], first[chosen]
    matched_gain[first[chosen]] = matched_gain[second[chosen]] = gain[chosen]
    return partner, matched_gain


def _doubt(fit: Fit, partner: Array) -> Array:
    """Return, by community, the entropy of its members' choice between it and its partner.

    Two communities stand for all the ways of placing the vertices in doubt, where the merged one
    stands for itself alone. Without this credit, noisy graphs merge into a few lumps.
    """
    links, xp, own = fit.links, fit.links.device.xp, fit.labels
    other = partner.take(own)
    pull = xp.rint(fit.affinity / EVIDENCE_UNIT).astype(xp.int64)
    a, b = fit.ends
    relevant = xp.flatnonzero((partner.take(a) != a) & (fit.is_inside | (partner.take(a) == b)))
    a, b = a.take(relevant), b.take(relevant)
    marks, sign = fit.bin_evidence.take(links.bins.take(relevant)), xp.where(a == b, 1, -1)
    linked = sum_by(
        links.source.take(relevant), sign * (pull[b] + marks), links.n_vertices, links.device
    )
    xp.add.at(linked, links.destination.take(relevant), sign * (pull[a] + marks))

    crowding = fit.crowding[own] * (fit.volume[own] - links.degree)
    crowding -= fit.crowding[other] * fit.volume[other]
    sizes = xp.maximum(fit.size[own] - 1, 0.5) / fit.size[other]
    log_odds = xp.abs(linked * EVIDENCE_UNIT + xp.log(sizes) - links.degree * crowding)
    odds = xp.exp(-log_odds)
    entropy = xp.log1p(odds) + log_odds * odds / (1 + odds)
    units = xp.rint(entropy / EVIDENCE_UNIT).astype(xp.int64)
    return sum_by(own, units, fit.n_communities, links.device) * EVIDENCE_UNIT
