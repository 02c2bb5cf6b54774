"""The block generator, which moves weak links within the hierarchy (kernels/noise/placement.cu).

A class is the boss, one manager, or one group's members. A block is the links between two classes.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..backend import Array, pair_keys, split_keys
from ..graph import EdgeList
from ._variants import Variants

_WORDS_PER_CANDIDATE = 3
_SLOTS_PER_LINK = 3
_STEPS_PER_LINK = 50


class Blocks(NamedTuple):
    """Each block's links, and the vertices that they may move to. Self-loops are in no block."""

    link_start: Array  # int64, one more than there are blocks
    links: Array  # int32, heaviest first within a block
    side_start: Array  # int64: a block's sources, then its targets unless they are the same
    vertices: Array  # int32, by falling budget within a side, which makes it a heap
    budgets: Array  # int64: the vertex's observed weight on that side, in fixed point

    @property
    def n_blocks(self) -> int:
        return len(self.link_start) - 1


def plan_blocks(links: EdgeList, weights: Array, classes: Array, *, directed: bool) -> Blocks:
    """Sort host links, with `weights` in fixed point, into the blocks of the vertices' classes."""
    moving = np.flatnonzero(links.source != links.destination)
    moving = moving[np.argsort(-links.weight[moving], kind="stable")]
    ends = np.stack([links.source[moving], links.destination[moving]])
    if not directed:
        ends = np.where(classes[ends[0]] > classes[ends[1]], ends[::-1], ends)
    pairs, block, n_links = np.unique(
        pair_keys(*classes[ends]), return_inverse=True, return_counts=True
    )
    side_class = np.stack(split_keys(pairs), axis=1)
    # Undirected within one class, a vertex has one budget for both ends.
    two_sided = directed | (side_class[:, 0] != side_class[:, 1])
    linked = pair_keys(np.stack([2 * block, 2 * block + two_sided[block]]), ends).ravel()

    # A vertex without a link in the block may gain one. Such vertices are picked in order, so only
    # the first few of a class can be: one for each end placed, besides those that have a budget.
    n_ends = n_links[:, None] * np.where(two_sided[:, None], [1, 1], [2, 0])
    spare = _first_members(classes, side_class.ravel(), (2 * n_ends + (n_ends > 0)).ravel())

    candidates, position = np.unique(np.concatenate([linked, spare]), return_inverse=True)
    budgets = np.zeros(len(candidates), np.int64)
    np.add.at(budgets, position[: len(linked)], np.tile(weights[moving], 2))
    side, vertices = split_keys(candidates)
    order = np.lexsort((-budgets, side))
    return Blocks(
        link_start=np.r_[0, n_links.cumsum()],
        links=moving[np.argsort(block, kind="stable")].astype(np.int32),
        side_start=np.searchsorted(side, np.arange(2 * len(pairs) + 1)),
        vertices=vertices[order],
        budgets=budgets[order],
    )


def place(drawn: Variants, blocks: Blocks) -> Variants:
    """Return the variants with each drawn weight on the pair that the block generator picks."""
    device, xp, n_variants = drawn.device, drawn.device.xp, drawn.n_variants
    source, destination = (
        xp.tile(end, (n_variants, 1)) for end in (drawn.source, drawn.destination)
    )
    steps = _STEPS_PER_LINK * len(blocks.links) / max(blocks.n_blocks, 1)
    device.launch(
        "place_links",
        device.blocks(n_variants * blocks.n_blocks, steps=steps),
        blocks=Blocks(*map(device.asarray, blocks)),
        drawn=drawn,
        directed=drawn.graph.directed,
        heaps=xp.empty(_WORDS_PER_CANDIDATE * n_variants * len(blocks.vertices), xp.int64),
        pairs=xp.zeros(_SLOTS_PER_LINK * drawn.counts.size, xp.uint64),
        source=source,
        destination=destination,
    )
    return replace(drawn, source=source, destination=destination)


def _first_members(classes: Array, side_class: Array, wanted: Array) -> Array:
    """Return the key of (side, vertex) for the first so many members of each side's class."""
    sizes = np.bincount(classes)
    taken = np.minimum(wanted, sizes[side_class])
    side = np.arange(len(taken)).repeat(taken)
    shift = (sizes.cumsum() - sizes)[side_class] - (taken.cumsum() - taken)
    return pair_keys(side, np.argsort(classes, kind="stable")[np.arange(len(side)) + shift[side]])
