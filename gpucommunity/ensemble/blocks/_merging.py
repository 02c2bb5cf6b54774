"""The greedy merge, in rounds that each join many disjoint pairs of blocks."""

from typing import NamedTuple

import numpy as np

from ...backend import (
    WARP_LANES,
    Array,
    Device,
    count_true,
    distinct,
    first_of,
    match_pairs,
    pair_keys,
    second_of,
    unordered_keys,
)
from ._tables import Division, Tables

# All pairs of a few blocks are scored, within these limits.
_FEW_BLOCKS = 24, 80  # with many samples, and with few
_FEW_COMPARISONS = 2**21
_FEW_CELLS = 2**15  # read for each sample
_MANY_BLOCKS = 1024  # a round merges all the pairs that it can match, not just the best
_MATCHING_PASSES = 3
_TRICKLE = 1 / 16
_WEAK = 1 / 4  # of the merit of a round's best pairs


class Pairs(NamedTuple):
    """Pairs of blocks, with what merging each would add."""

    first: Array
    second: Array
    overlaps: Array
    priorities: Array  # distinct; the high half of a positive one is its merit, a float32

    def take(self, chosen: Array | slice) -> "Pairs":
        return Pairs(*(column[chosen] for column in self))


class Merges(NamedTuple):
    """Merges in order, from singletons on. A block goes by the name of one of its vertices."""

    kept: Array
    absorbed: Array
    kept_size: Array
    absorbed_size: Array
    overlaps: Array

    def cut(self, n_blocks: int, n_vertices: int, device: Device) -> Array:
        """Apply merges to the vertex-to-block table until `n_blocks` are left. Return its names."""
        frames, count = device.frames, n_vertices - n_blocks
        joined = device.xp.arange(n_vertices)
        joined[self.absorbed[:count]] = self.kept[:count]
        block = frames.series(joined)
        # Each pass relabels a vertex by its block's block, which halves every chain of merges.
        while ((further := block.take(block).reset_index(drop=True)) != block).any():
            block = further
        return device.asarray(frames.array(block))


class Agglomeration:
    """Blocks that grow from a division, and the merges that led to them.

    The largest gains come from the largest blocks, which so snowball. With `relative`, blocks that
    are most often together merge first instead.
    """

    def __init__(self, tables: Tables, start: Division, *, relative: bool = True) -> None:
        self._tables, self._xp, self._relative = tables, tables.device.xp, relative
        xp, sizes = self._xp, start.table.sizes
        self._table = start.table
        first_member = xp.cumsum(sizes) - sizes
        self._names = start.members[first_member]
        block = start.block_of[start.members]
        earlier = xp.arange(len(block)) - first_member[block]
        joins = (self._names[block], start.members, earlier, xp.ones_like(block), start.overlaps)
        joiners = xp.flatnonzero(earlier)
        self._rounds = [Merges(*(column[joiners] for column in joins))]

    @property
    def n_blocks(self) -> int:
        return self._table.n_blocks

    def merges(self) -> Merges:
        return Merges(*map(self._xp.concatenate, zip(*self._rounds, strict=True)))

    def names(self) -> Array:
        """Return the name of each vertex's block."""
        n_vertices = self._tables.score.n_vertices
        return self.merges().cut(self.n_blocks, n_vertices, self._tables.device)

    def merge_while_better(self, most_rounds: int) -> None:
        """Merge pairs that raise the information, until they are only a trickle."""
        largest = 0
        for _ in range(most_rounds):
            pairs = self._score(*self._candidates())
            worthwhile = (pairs.priorities > 0) & (pairs.overlaps > 0)
            pairs = self._match(pairs.take(self._xp.flatnonzero(worthwhile)))
            found, overlap = len(pairs.first), int(pairs.overlaps.sum())
            if found == 0:
                return
            # A weak pair waits, since its blocks may only have missed their real partners.
            merits = first_of(pairs.priorities).astype(np.int32).view(np.float32)
            strong = count_true(merits >= _WEAK * merits[found // 10])
            self._merge(pairs.take(slice(strong)), found // 2)
            largest = max(largest, overlap)
            # The count alone would mislead where most blocks are isolated vertices.
            if found < _TRICKLE * self.n_blocks and overlap < _TRICKLE * largest:
                return

    def merge_down(self, n_blocks: int, group_of: Array | None = None) -> None:
        """Merge until `n_blocks` are left; given each vertex's group, within the groups only."""
        while self.n_blocks > n_blocks:
            groups = None if group_of is None else group_of[self._names]
            pairs = self._match(self._score(*self._candidates(groups, by_size=groups is None)))
            self._merge(pairs, (self.n_blocks - n_blocks) // 3)

    def _candidates(
        self, groups: Array | None = None, by_size: bool = False
    ) -> tuple[Array, Array]:
        """Return all pairs of a few blocks, or else the neighbours in some lineups."""
        xp, table = self._xp, self._table
        if self._can_score_all_pairs():
            blocks = xp.arange(self.n_blocks)
            codes = pair_keys(blocks[:, None], blocks)[blocks[:, None] < blocks]
        else:
            _, keys = self._tables.line_up(table, groups)
            # Of blocks with nothing in common, the smallest are the cheapest to merge.
            keys = xp.vstack([keys, table.sizes]) if by_size else keys
            order = xp.argsort(keys, axis=1, kind="stable")
            left, right = order[:, :-1], order[:, 1:]
            codes = distinct(unordered_keys(left, right), self._tables.device)
        if groups is not None:
            codes = codes[groups[first_of(codes)] == groups[second_of(codes)]]
        return first_of(codes), second_of(codes)

    def _can_score_all_pairs(self) -> bool:
        """Whether that is cheap. Many samples make it dear, and make the lineups reliable."""
        n_blocks, n_samples = self.n_blocks, self._table.n_samples
        most = np.clip(np.sqrt(_FEW_COMPARISONS / n_samples), *_FEW_BLOCKS)
        return n_blocks <= most and n_blocks * len(self._table.cells) <= _FEW_CELLS * n_samples

    def _score(self, first: Array, second: Array) -> Pairs:
        device, table = self._tables.device, self._table
        pairs = Pairs(first, second, self._xp.empty_like(first), self._xp.empty_like(first))
        device.launch(
            "score_merges",
            device.blocks(len(first), lanes=WARP_LANES, steps=2 * len(table.cells) / self.n_blocks),
            table=table,
            terms=self._tables.score.terms,
            squares=table.squares,
            relative=self._relative,
            n_pairs=len(first),
            **pairs._asdict(),
        )
        return pairs

    def _match(self, pairs: Pairs) -> Pairs:
        """Return disjoint pairs, best first: each is the best that both its blocks have left."""
        device, ends = self._tables.device, (pairs.first, pairs.second)
        chosen = match_pairs(*ends, pairs.priorities, self.n_blocks, device, _MATCHING_PASSES)
        return pairs.take(chosen[self._xp.argsort(~pairs.priorities[chosen])])

    def _merge(self, pairs: Pairs, best: int) -> None:
        if self.n_blocks < _MANY_BLOCKS:
            pairs = pairs.take(slice(max(best, 1)))
        first, second, names, sizes = pairs.first, pairs.second, self._names, self._table.sizes
        self._rounds.append(
            Merges(names[first], names[second], sizes[first], sizes[second], pairs.overlaps)
        )
        self._table, kept = self._tables.merge(self._table, first, second)
        self._names = names[kept]
