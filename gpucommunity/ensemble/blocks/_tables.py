"""Sparse contingency tables of blocks against every sample, and lineups of similar blocks."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...backend import WARP_LANES, Array, Device
from ._score import Score

_FEWEST_LINEUPS, _MOST_LINEUPS = 2, 8
_PLACES_IN_LINEUPS = 2**12
_DEEPEST_LINEUP = 12
_SAMPLES_PER_TEAM = 32  # as in kernels/blocks/tables.cu


class Contingency:
    """The struct of that name in kernels/blocks/blocks.cuh, with no cell filled yet.

    In each sample a block has room for `widths` cells, which is never more than its size.
    """

    def __init__(self, sizes: Array, widths: Array, score: Score) -> None:
        xp = score.device.xp
        self.n_blocks, self.n_samples = len(sizes), score.n_samples
        self.sizes = sizes
        self.widths = xp.minimum(widths, score.most_communities)
        self.starts = (xp.cumsum(self.widths) - self.widths) * self.n_samples
        self.lengths = xp.zeros((self.n_blocks, self.n_samples), xp.int32)
        self.cells = xp.empty(int(self.widths.sum()) * self.n_samples, xp.int64)
        self.squares = int((sizes * sizes).sum())


class Division(NamedTuple):
    """Vertices in blocks, with their tables."""

    block_of: Array
    table: Contingency
    members: Array  # the vertices, block by block
    overlaps: Array  # what each of `members` adds on joining those before it


class Lineups(NamedTuple):
    """The struct of that name in kernels/blocks/blocks.cuh."""

    count: int  # type: ignore[assignment]
    depth: int
    label_bits: int
    samples: Array


class Tables:
    """Builds the tables for one ensemble."""

    def __init__(
        self, partitions: Array, device: Device, seed: int, advance: Callable[[float], None]
    ) -> None:
        self.device = device
        self._advance = advance
        self.score = Score(partitions, device)
        self.labels = device.xp.ascontiguousarray(partitions.T)
        self._random = np.random.default_rng(seed)

    def divide(self, names: Array) -> Division:
        """Tabulate the blocks of vertices with equal `names`."""
        device, xp = self.device, self.device.xp
        _, block_of, sizes = xp.unique(names, return_inverse=True, return_counts=True)
        table = Contingency(sizes, sizes, self.score)
        members = xp.argsort(block_of, kind="stable")
        overlaps = xp.zeros(len(members), xp.int64)
        common = {"table": table, "terms": self.score.terms, "labels": self.labels}
        common |= {"members": members, "first_member": xp.cumsum(sizes) - sizes}
        n_parts = -(-table.n_samples // _SAMPLES_PER_TEAM)
        largest = device.most_for_one_warp(len(members) * n_parts)
        n_teams = table.n_blocks * n_parts
        blocks = device.blocks(n_teams, lanes=WARP_LANES, steps=self.labels.size / n_teams)
        device.launch("tabulate_blocks", blocks, overlaps=overlaps, largest=largest, **common)
        if len(giants := xp.flatnonzero(sizes > largest)):
            blocks = device.blocks(len(giants) * table.n_samples, lanes=WARP_LANES)
            device.launch(
                "tabulate_giants",
                blocks,
                overlaps=overlaps,
                giants=giants,
                n_giants=len(giants),
                **common,
            )
        self._advance(1)
        return Division(block_of, table, members, overlaps)

    def merge(self, table: Contingency, first: Array, second: Array) -> tuple[Contingency, Array]:
        """Merge disjoint pairs of blocks. Return the new tables, and the blocks that live on."""
        device, xp = self.device, self.device.xp
        sizes, widths = table.sizes.copy(), table.lengths.max(axis=1).astype(xp.int64)
        partners = xp.full(table.n_blocks, -1, xp.int64)
        partners[first] = second
        sizes[first] += sizes[second]
        widths[first] += widths[second]
        sizes[second] = 0
        kept = xp.flatnonzero(sizes)
        merged = Contingency(sizes[kept], widths[kept], self.score)
        device.launch(
            "merge_tables",
            device.blocks(len(kept), lanes=WARP_LANES, steps=len(merged.cells) / len(kept)),
            table=table,
            kept=kept,
            partners=partners[kept],
            community_sizes=self.score.community_sizes,
            n_labels=self.score.most_communities,
            merged=merged,
        )
        self._advance(1)
        return merged, kept

    def line_up(self, table: Contingency, groups: Array | None = None) -> tuple[Lineups, Array]:
        """Draw new lineups. Return them with each block's sort key, as lineups by blocks."""
        device, xp = self.device, self.device.xp
        label_bits = self.score.most_communities.bit_length()
        free_bits = 63 if groups is None else 63 - int(groups.max()).bit_length()
        depth = min(free_bits // label_bits, table.n_samples, _DEEPEST_LINEUP)
        # Among many blocks any close partner will do; among few, the choice matters and is cheap.
        count = min(max(_PLACES_IN_LINEUPS // table.n_blocks, _FEWEST_LINEUPS), _MOST_LINEUPS)
        # Each lineup leads with a different sample, while there are enough.
        samples = self._random.integers(table.n_samples, size=(count, depth))
        samples[:, 0] = np.resize(self._random.permutation(table.n_samples), count)
        lineups = Lineups(count, depth, label_bits, device.asarray(samples))
        keys = xp.empty((count, table.n_blocks), xp.int64)
        device.launch(
            "key_blocks",
            device.blocks(keys.size, steps=depth),
            table=table,
            lineups=lineups,
            groups=groups,
            keys=keys,
        )
        return lineups, keys
