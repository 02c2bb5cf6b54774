"""The greedy merge, in rounds that each join many disjoint pairs of blocks."""

from typing import NamedTuple

import numpy as np

from ...backend import WARP_LANES, Array, Device, Matching, count_true, first_of, to_host
from ._tables import Division, Tables

# All pairs of a few blocks are scored, within these limits.
_FEW_BLOCKS = 24, 80  # with many samples, and with few
_FEW_COMPARISONS = 2**21
_FEW_CELLS = 2**15  # read for each sample
_MANY_BLOCKS = 1024  # a round merges all the pairs that it can match, not just the best
_MATCHING_PASSES = 3
_TRICKLE = 1 / 16
_WEAK = 1 / 4  # of the merit of a round's best pairs


class Pairs:
    """Pairs of blocks, with what merging each would add, as the four rows of one table."""

    def __init__(self, rows: Array) -> None:
        self.rows = rows
        # Priorities are distinct. The high half of a positive one is its merit, a float32.
        self.first, self.second, self.overlaps, self.priorities = rows

    def take(self, chosen: Array) -> "Pairs":
        return Pairs(self.rows.take(chosen, axis=1))

    def best(self, count: int) -> "Pairs":
        return Pairs(self.rows[:, :count])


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
        xp, first_member = self._xp, start.first_member[:-1]
        self._table = start.table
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
            pairs = self._best_pairs(self._candidates(), must_gain=True)
            overlaps, priorities = to_host(pairs.rows[2:])
            if (found := int(np.count_nonzero(overlaps))) == 0:
                return
            overlap = int(overlaps.sum())
            # A weak pair waits, since its blocks may only have missed their real partners.
            merits = first_of(priorities[:found]).astype(np.int32).view(np.float32)
            strong = int(np.count_nonzero(merits >= _WEAK * merits[found // 10]))
            self._merge(pairs.best(strong), found // 2)
            largest = max(largest, overlap)
            # The count alone would mislead where most blocks are isolated vertices.
            if found < _TRICKLE * self.n_blocks and overlap < _TRICKLE * largest:
                return

    def merge_down(self, n_blocks: int, group_of: Array | None = None) -> None:
        """Merge until `n_blocks` are left; given each vertex's group, within the groups only."""
        while self.n_blocks > n_blocks:
            groups = None if group_of is None else group_of[self._names]
            pairs = self._best_pairs(self._candidates(groups, by_size=groups is None))
            found = count_true(pairs.first != pairs.second)
            self._merge(pairs.best(found), (self.n_blocks - n_blocks) // 3)

    def _candidates(self, groups: Array | None = None, by_size: bool = False) -> Array:
        """Return all pairs of a few blocks, or else neighbours in some lineups, as sorted codes."""
        device, xp, table, n_blocks = self._tables.device, self._xp, self._table, self.n_blocks
        order, n_pairs = None, n_blocks * (n_blocks - 1) // 2
        if not self._can_score_all_pairs():
            _, keys = self._tables.line_up(table, groups)
            # Of blocks with nothing in common, the smallest are the cheapest to merge.
            keys = xp.vstack([keys, table.sizes]) if by_size else keys
            order, n_pairs = xp.argsort(keys, axis=1, kind="stable"), keys.size - len(keys)
        codes, shape = xp.empty(n_pairs + 1, xp.int64), {"n_blocks": n_blocks, "n_pairs": n_pairs}
        blocks = device.blocks(len(codes))
        device.launch("list_pairs", blocks, order=order, groups=groups, codes=codes, **shape)
        codes.sort()
        return codes

    def _can_score_all_pairs(self) -> bool:
        """Whether that is cheap. Many samples make it dear, and make the lineups reliable."""
        n_blocks, n_samples = self.n_blocks, self._table.n_samples
        most = np.clip(np.sqrt(_FEW_COMPARISONS / n_samples), *_FEW_BLOCKS)
        return n_blocks <= most and n_blocks * int(self._table.starts[-1]) <= _FEW_CELLS * n_samples

    def _best_pairs(self, codes: Array, *, must_gain: bool = False) -> Pairs:
        """Return disjoint pairs, best first: each is the best that both its blocks have left.

        Blanks follow them, all zeros but for the priority, so that counting them can wait.
        """
        device, table = self._tables.device, self._table
        pairs = Pairs(self._xp.empty((4, len(codes)), np.int64))
        device.launch(
            "score_merges",
            device.blocks(len(codes), lanes=WARP_LANES, steps=2 * len(table.cells) / self.n_blocks),
            table=table,
            terms=self._tables.score.terms,
            squares=table.squares,
            relative=self._relative,
            must_gain=must_gain,
            codes=codes,
            n_distinct=(codes[1:] != codes[:-1]).cumsum(),
            n_pairs=len(codes),
            first=pairs.first,
            second=pairs.second,
            overlaps=pairs.overlaps,
            priorities=pairs.priorities,
        )
        matching = Matching(pairs.first, pairs.second, pairs.priorities, self.n_blocks, device)
        pairs = pairs.take(matching.extend(_MATCHING_PASSES).listed[: self.n_blocks // 2])
        return pairs.take(self._xp.argsort(pairs.priorities)[::-1])

    def _merge(self, pairs: Pairs, best: int) -> None:
        if self.n_blocks < _MANY_BLOCKS:
            pairs = pairs.best(max(best, 1))
        names, sizes = (column.take(pairs.rows[:2]) for column in (self._names, self._table.sizes))
        self._rounds.append(Merges(names[0], names[1], sizes[0], sizes[1], pairs.overlaps))
        self._table, kept = self._tables.merge(self._table, pairs.first, pairs.second)
        self._names = self._names[kept]
