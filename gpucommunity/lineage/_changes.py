"""Changing yesterday's communities only where today's evidence beats keeping them."""

import numpy as np
import pandas as pd

from ..backend import Array, Device, max_at, pair_keys, split_keys, sum_by, to_host
from ..graph import Graph
from ..partition import main_communities, number_by_size, overlaps
from ._numbers import NOBODY

_LEAD_TO_CHANGE = 0.8
"""The share of the samples by which a change must beat things as they were."""


class _Pieces:
    """The vertices that share both an old number and a new label, largest first."""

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

    def together(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Return the share of the samples that put most of two pieces in one community."""
        ours, theirs = (self._homes[:, self._device.asarray(pieces)] for pieces in (first, second))
        return to_host((ours == theirs).astype(np.int64).sum(axis=0)) / len(self._homes)


def hold(
    old: Array, has_news: Array, fresh: Array, samples: Array, graph: Graph, device: Device
) -> Array:
    """Return the old communities, with the fresh answer's changes that the samples bear out.

    An old community goes on as its largest piece. Its other pieces may leave, and it may merge.
    That takes news of one of the piece's vertices, since the old links have been weighed already.
    """
    pieces = _Pieces(old, fresh, samples, device)
    each, is_old = np.arange(len(pieces.old)), pieces.old != NOBODY
    trunk = _first_of_each(pieces.old, each)
    is_trunk = is_old & (trunk == each)
    host = _first_of_each(pieces.new, np.argsort(~is_trunk, kind="stable"))
    for_change = np.where(host == each, pieces.whole, pieces.together(each, host))
    for_staying = np.where(is_trunk, 1 - for_change, pieces.together(each, trunk))
    news = to_host(sum_by(pieces.of_vertex, has_news, len(each), device)) > 0
    changes = news & (for_change - for_staying >= _LEAD_TO_CHANGE) | (is_trunk & (host == each))
    label = np.where(changes | ~is_old, host, each)
    label = np.where(changes | ~is_old, label, label[trunk])
    labels = device.asarray(label, np.int32).take(pieces.of_vertex)
    return number_by_size(_with_newcomers(labels, old != NOBODY, fresh, graph, device), device)


def event_confidence(
    events: pd.DataFrame,
    old: Array,
    labels: Array,
    old_sizes: pd.Series,
    samples: Array,
    device: Device,
) -> np.ndarray:
    """Return how far the samples bear out each event, from 0 to 1."""
    pieces = _Pieces(old, labels, samples, device)
    table = pd.DataFrame({"previous": pieces.old, "partition": pieces.new})
    own = pd.MultiIndex.from_frame(table).get_indexer(events.set_index(list(table)).index)

    def with_largest_other(side: str) -> np.ndarray:
        each = pd.Series(table.index).groupby(table[side])
        first, second = (
            events[side].map(each.nth(n).set_axis(table[side][each.nth(n).index])) for n in (0, 1)
        )
        other = first.where(first != own, second)
        together = pieces.together(own, other.fillna(0).to_numpy(np.int64))
        return np.where(other.isna(), np.nan, together)

    whole = pd.Series(pieces.whole * pieces.sizes)
    gathered = _Pieces(labels * 0, labels, samples, device)
    cohesion = events["partition"].map(pd.Series(gathered.whole, gathered.new))
    lasting = events["previous"].map(whole.groupby(table["previous"]).max() / old_sizes).fillna(0)
    by_event = {
        "merged": with_largest_other("partition"),
        "split": 1 - with_largest_other("previous"),
        "ended": 1 - lasting,
    }
    kinds = [(events["event"] == event).to_numpy(bool) for event in by_event]
    confidence = np.select(kinds, list(by_event.values()), np.nan)
    # A number that gives way to a returning one has no second piece to be judged against.
    return np.where(np.isnan(confidence), cohesion, confidence)


def _first_of_each(groups: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Return, for each piece, the one of its group that comes first in an order."""
    _, first, group = np.unique(groups[order], return_index=True, return_inverse=True)
    return order[first][group][np.argsort(order)]


def _with_newcomers(
    labels: Array, is_old: Array, fresh: Array, graph: Graph, device: Device
) -> Array:
    """Where a change was refused, put each new vertex with the old ones of its fresh community.

    It goes to those that it links to most. A community mostly of new vertices is left as it is.
    """
    xp, k = device.xp, int(fresh.max()) + 1
    joins = ~is_old & (2 * sum_by(fresh, is_old, k, device) > device.bincount(fresh)).take(fresh)
    if len(newcomers := xp.flatnonzero(joins)) == 0:
        return labels
    source, destination, _ = graph._edge_list(device)
    vertex, neighbour = xp.concatenate([source, destination]), xp.concatenate([destination, source])
    counts = joins[vertex] & is_old[neighbour] & (fresh[vertex] == fresh[neighbour])
    # Each also has one vote for where most of its fresh community went, which its links outweigh.
    usual = main_communities(fresh, labels, device).take(fresh[newcomers])
    voters = xp.concatenate([newcomers, xp.tile(vertex[counts], 2)])
    votes = xp.concatenate([usual, xp.tile(labels[neighbour[counts]], 2)])
    labels = labels.copy()
    labels[newcomers] = main_communities(xp.searchsorted(newcomers, voters), votes, device)
    return labels
