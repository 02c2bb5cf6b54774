"""Keeping yesterday's communities as far as today's links still support them."""

import numpy as np

from ..backend import Array, Device, any_true, max_at, pair_keys, split_keys, sum_by, to_host
from ..graph import Graph
from ..partition import main_communities, number_by_size, overlaps
from ._numbers import NOBODY, first_of_each

_LEAST_SUPPORT, _ODDS_TO_CHANGE = 0.3, 2
"""With new links, a piece stays if this share of the samples agree, and not twice as many don't."""
_NEWS_TO_BE_BORN = 0.25
"""The share of a community's vertices whose links must have changed for it to be taken whole."""
_MOST_STEPS = 8


class Pieces:
    """The vertices that share an old number and a new label, and what the samples make of them.

    The largest piece is first.
    """

    def __init__(self, old: Array, labels: Array, samples: Array, device: Device) -> None:
        xp = device.xp
        keys, piece, sizes = xp.unique(
            pair_keys(old, labels), return_inverse=True, return_counts=True
        )
        order = xp.argsort(-sizes, kind="stable")
        self.of_vertex, self.sizes = xp.argsort(order).take(piece), to_host(sizes[order])
        self.old, self.new = map(to_host, split_keys(keys[order]))
        cells = overlaps(samples, self.of_vertex, device)
        best = xp.zeros(len(samples) * len(keys), xp.int64)
        max_at(
            best, cells.sample * len(keys) + cells.reference, pair_keys(cells.size, cells.community)
        )
        most, self._homes = (part.reshape(len(samples), -1) for part in split_keys(best))
        self.whole = to_host(most.astype(xp.int64).sum(axis=0)) / len(samples) / self.sizes
        """The mean share of a piece that a sample keeps in one community."""
        self._device = device

    def __len__(self) -> int:
        return len(self.sizes)

    def together(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Return the share of the samples that put most of two pieces in one community."""
        ours, theirs = (self._homes[:, self._device.asarray(pieces)] for pieces in (first, second))
        return to_host((ours == theirs).astype(np.int64).sum(axis=0)) / len(self._homes)


def hold(
    old: Array, has_news: Array, fresh: Array, samples: Array, graph: Graph, device: Device
) -> Array:
    """Return the fresh communities, less the changes that today's links do not call for.

    An old community goes on as its largest piece, the trunk. A fresh one gathers at its host: its
    largest trunk, or else its largest piece. Each piece stays with the one or joins the other.
    """
    pieces = Pieces(old, fresh, samples, device)
    each, is_old = np.arange(len(pieces)), pieces.old != NOBODY
    trunk = first_of_each(pieces.old)
    is_trunk = is_old & (trunk == each)
    host = first_of_each(pieces.new, np.argsort(~is_trunk, kind="stable"))
    for_change = np.where(host == each, pieces.whole, pieces.together(each, host))
    for_staying = np.where(is_trunk, 1 - for_change, pieces.together(each, trunk))
    n_news = to_host(sum_by(pieces.of_vertex, has_news, len(each), device))
    # Links that are as they were have been weighed already, and count for things as they were.
    is_supported = np.where(
        2 * n_news > pieces.sizes,
        (for_staying >= _LEAST_SUPPORT) & (_ODDS_TO_CHANGE * for_staying > for_change),
        for_change - for_staying <= 1 - n_news / pieces.sizes,
    )
    is_born = _is_born(pieces, n_news)[pieces.new]
    changes = ~is_old | ~is_supported | is_born | is_trunk & (host == each)
    label = np.where(changes, host, each)
    label = np.where(changes, label, label[trunk])
    labels = device.asarray(label, np.int32).take(pieces.of_vertex)
    if n_news.any():
        is_newcomer = device.asarray(~is_old & ~is_born).take(pieces.of_vertex)
        labels = _following_links(labels, is_newcomer, has_news, fresh, graph, device)
    return number_by_size(labels, device)


def _is_born(pieces: Pieces, n_news: np.ndarray) -> np.ndarray:
    """Return which fresh communities new links have formed, with no old one as their majority."""
    sizes, news = (np.bincount(pieces.new, counts) for counts in (pieces.sizes, n_news))
    is_majority = (pieces.old != NOBODY) & (2 * pieces.sizes > sizes[pieces.new])
    return (np.bincount(pieces.new, is_majority) == 0) & (news > _NEWS_TO_BE_BORN * sizes)


def _following_links(
    labels: Array, is_newcomer: Array, has_news: Array, fresh: Array, graph: Graph, device: Device
) -> Array:
    """Put newcomers, and vertices with no link into their community, where their links lead.

    Only the links inside fresh communities count, so the fresh answer itself stays as it is.
    """
    xp, (source, destination, _) = device.xp, graph.edges_on(device)
    ends = source[is_link := source != destination], destination[is_link]
    vertex, neighbour = xp.concatenate(ends), xp.concatenate(ends[::-1])
    is_placed = (device.bincount(labels) == 1).take(labels) & ~has_news
    is_placed[vertex[(labels[vertex] == labels[neighbour]) & ~is_newcomer[neighbour]]] = True
    is_placed &= ~is_newcomer
    is_open = ~is_placed[vertex] & (fresh[vertex] == fresh[neighbour])
    vertex, neighbour = vertex[is_open], neighbour[is_open]
    for _ in range(_MOST_STEPS):
        if not any_true(votes := ~is_placed[vertex] & is_placed[neighbour]):
            break
        voters, voter = xp.unique(vertex[votes], return_inverse=True)
        labels[voters] = main_communities(voter, labels[neighbour[votes]], device)
        is_placed[voters] = True
    rest = vertex[~is_placed[vertex]]
    labels[rest] = main_communities(fresh, labels, device)[fresh[rest]]
    return labels
