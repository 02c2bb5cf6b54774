"""Graphs with planted communities that resemble a given one, after Lancichinetti, Fortunato and
Radicchi, "Benchmark graphs for testing community detection algorithms".

Degrees inside and between communities, community sizes and weights come from the given graph, in
place of power laws. Members and edges are drawn anew.
"""

import numpy as np

from ..backend import unordered_keys
from ..graph import EdgeList

_MOST_REPAIRS = 100


def matched_lfr(
    edges: EdgeList, groups: np.ndarray, rng: np.random.Generator
) -> tuple[EdgeList, np.ndarray]:
    """Return unsorted edges and their planted groups. All arrays are on the host."""
    given = np.c_[edges.source, edges.destination]
    given, weight = (rows[edges.source != edges.destination] for rows in (given, edges.weight))
    crosses = groups[given[:, 0]] != groups[given[:, 1]]
    degree = np.bincount(given.ravel(), minlength=len(groups))
    inner, sizes = np.bincount(given[~crosses].ravel(), minlength=len(groups)), np.bincount(groups)
    planted = _assign_groups(inner, sizes, rng)
    inside = _wire(inner, pool=planted, kin=np.arange(len(groups)), rng=rng)
    # What found no place inside goes between groups, so that degrees are kept.
    outer = degree - np.bincount(inside.ravel(), minlength=len(groups))
    between = _wire(outer * crosses.any(), pool=np.zeros_like(planted), kin=planted, rng=rng)

    def by_degrees(pairs: np.ndarray) -> np.ndarray:
        return np.lexsort((rng.random(len(pairs)), degree[pairs].prod(axis=1)))

    # Each edge weighs what a given one of its kind does, whose ends rank alike in degree.
    pairs, weights = [], []
    for new, kind in (inside, ~crosses), (between, crosses):
        alike = (np.arange(len(new)) + rng.random()) * kind.sum() // max(len(new), 1)
        pairs.append(new[by_degrees(new)])
        weights.append(weight[kind][by_degrees(given[kind])][alike.astype(np.int64)])
    source, destination = np.concatenate(pairs).T
    return EdgeList(source, destination, np.concatenate(weights)), planted


def _assign_groups(inner: np.ndarray, sizes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Give each vertex a random free slot in a group that can hold its inner degree.

    Vertices choose from the highest degree down. The given groups show that all will fit.
    """
    by_size, by_degree = np.argsort(-sizes, kind="stable"), np.argsort(-inner, kind="stable")
    slots = by_size.repeat(sizes[by_size])
    fitting = np.searchsorted(-sizes[slots], -inner[by_degree])
    chosen = slots.tolist()
    for first, pick in enumerate(rng.integers(np.arange(len(slots)), fitting).tolist()):
        chosen[first], chosen[pick] = chosen[pick], chosen[first]
    return np.array(chosen, np.int32)[np.argsort(by_degree)]


def _wire(
    degree: np.ndarray, pool: np.ndarray, kin: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Return distinct random pairs within pools and never of one kin, with these degrees at most.

    Ends are paired at random, and faulty pairs then swap ends with others. A few cannot be mended.
    """
    ends = rng.permutation(np.arange(len(degree)).repeat(degree))
    ends = ends[np.argsort(pool[ends], kind="stable")]
    n_ends = np.bincount(pool[ends])
    pairs = np.delete(ends, n_ends.cumsum()[n_ends % 2 == 1] - 1).reshape(-1, 2)
    n_pairs, pool_of_pair = n_ends // 2, pool[pairs[:, 0]]
    pool_start = n_pairs.cumsum() - n_pairs

    def is_new(pairs: np.ndarray, known: np.ndarray) -> np.ndarray:
        keys = unordered_keys(*pairs.T)
        found = known.take(np.searchsorted(known, keys), mode="clip") == keys
        return ~found & (kin[pairs[:, 0]] != kin[pairs[:, 1]])

    for repairs in range(_MOST_REPAIRS + 1):
        known, first = np.unique(unordered_keys(*pairs.T), return_index=True)
        sound = np.zeros(len(pairs), bool)
        sound[first] = kin[pairs[first, 0]] != kin[pairs[first, 1]]
        if sound.all() or repairs == _MOST_REPAIRS:
            break
        # Faulty pairs get in each other's way, so in a pool with no sound pair only one tries.
        tries = np.bincount(pool_of_pair, sound)[pool_of_pair] > 0
        tries[pool_start[n_pairs > 0]] = True
        faulty = np.flatnonzero(tries & ~sound)
        other = pool_start[pool_of_pair[faulty]] + rng.integers(n_pairs[pool_of_pair[faulty]])
        side = rng.integers(2, size=len(faulty))
        one = np.c_[pairs[faulty, 0], pairs[other, side]]
        two = np.c_[pairs[faulty, 1], pairs[other, 1 - side]]
        uses = np.bincount(np.r_[faulty, other])
        swaps = (uses[other] == 1) & (is_new(one, known) | is_new(two, known))
        pairs[faulty[swaps]], pairs[other[swaps]] = one[swaps], two[swaps]
    return pairs[sound]
