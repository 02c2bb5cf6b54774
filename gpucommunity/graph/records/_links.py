"""From values and their holders to weighted links between the holders."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ...backend import Array, device_of, to_host
from .._arrays import EdgeList
from .._merge import merge_rows
from ._holders import Holders

_LEAST_REACH = 4
_PAIRS_ALWAYS_ALLOWED = 10**6
_PAIRS_AT_ONCE = 2**24


def link(columns: Sequence[Holders], is_linking: Sequence[Array], n_entities: int) -> EdgeList:
    """A value with d holders adds 1 / sqrt(d - 1) to the weight of each pair of them.

    Where all those pairs would be out of proportion to the rows, the commonest values spread
    their weight over a sample of them.
    """
    xp, both = device_of(columns[0].entities).xp, [*zip(columns, is_linking, strict=True)]
    reach = _reach(xp.concatenate([column.sizes[is_wanted] for column, is_wanted in both]))
    parts = [EdgeList(xp.empty(0, np.int32), xp.empty(0, np.int32), xp.empty(0))]
    for column, is_wanted in both:
        is_whole = column.sizes <= 2 * reach + 1
        parts += _all_pairs(column, is_wanted & is_whole)
        parts += _some_pairs(column, is_wanted & ~is_whole, reach)
    # Merging takes several times the memory of its pairs, so they go a range of entities at a time.
    n_ranges = sum(len(lower) for lower, _, _ in parts) // _PAIRS_AT_ONCE + 1
    merged = [
        merge_rows(*_joined([_among(part, *ends) for part in parts]), n_entities)
        for ends in pairwise(n_entities * step // n_ranges for step in range(n_ranges + 1))
    ]
    parts.clear()
    return _joined(merged)


def _among(pairs: EdgeList, first: int, stop: int) -> EdgeList:
    rows = ((pairs.source >= first) & (pairs.source < stop)).nonzero()[0]
    return EdgeList(*(column[rows] for column in pairs))


def _joined(parts: Sequence[EdgeList]) -> EdgeList:
    xp = device_of(parts[0].source).xp
    return EdgeList(*map(xp.concatenate, zip(*parts, strict=True)))


def _reach(sizes: Array) -> int:
    """Return the most pairs that a value may make for each of its holders."""
    n_values = to_host(device_of(sizes).bincount(sizes, 2))
    size = np.arange(len(n_values))
    holdings = n_values * size
    allowed = max(_LEAST_REACH * holdings.sum(), _PAIRS_ALWAYS_ALLOWED)
    reach = _LEAST_REACH
    while reach < size[-1] and holdings @ np.minimum((size - 1) / 2, 2 * reach) <= allowed:
        reach *= 2
    return reach


def _all_pairs(column: Holders, is_wanted: Array) -> Iterator[EdgeList]:
    """Yield the pairs of holders that are 1 apart in their value's list, then 2, and so on."""
    xp = device_of(is_wanted).xp
    codes, entities = column.holdings(is_wanted)
    weight = 1 / xp.sqrt(column.sizes[codes] - 1.0)
    codes, at, gap = xp.concatenate([codes, xp.full(1, -1, codes.dtype)]), xp.arange(len(codes)), 1
    while len(at := at[codes[at + gap] == codes[at]]):
        yield EdgeList(entities[at], entities[at + gap], weight[at])
        gap += 1


def _some_pairs(column: Holders, is_wanted: Array, reach: int) -> Iterator[EdgeList]:
    """Yield each holder with the next, so that all are joined, and with others drawn by a hash.

    A regular pattern would have parts, which would be found as communities.
    """
    xp = device_of(is_wanted).xp
    codes, entities = column.holdings(is_wanted)
    if len(codes) == 0:
        return
    size, start = column.sizes[codes], column.starts[codes]
    place = xp.arange(len(codes)) - xp.searchsorted(codes, codes)
    weight, state = xp.sqrt(size - 1.0) / (2 * reach), entities.astype(np.uint64)
    for draw in range(reach):
        state = (state ^ state >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(1)
        ahead = 1 + (state >> np.uint64(33)).astype(np.int64) % (size - 1) if draw else 1
        others = column.entities[start + (place + ahead) % size]
        yield EdgeList(xp.minimum(entities, others), xp.maximum(entities, others), weight)
