"""Sparse contingency tables of blocks against every sample, and lineups of similar blocks."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...backend import WARP_LANES, Array, Device, run_starts, running_starts, to_host
from ._score import Score

_FEWEST_LINEUPS, _MOST_LINEUPS = 2, 8
_PLACES_IN_LINEUPS = 2**12
_DEEPEST_LINEUP = 12
_SAMPLES_PER_TEAM = 32  # as in kernels/blocks/tables.cu
_NO_PARTNER = -1


class Layout:
    """The struct of that name in kernels/blocks/layout.cu, for a kernel to fill."""

    def __init__(self, n_blocks: int, score: Score) -> None:
        xp = score.device.xp
        self.sizes, self.widths, self.rooms = xp.empty((3, n_blocks), xp.int64)
        self.totals = xp.zeros(3, xp.int64)
        self.n_blocks, self.n_samples = n_blocks, score.n_samples
        self.most_communities = score.most_communities


class Contingency:
    """The struct of that name in kernels/blocks/blocks.cuh, with no cell filled yet.

    In each sample a block has room for `widths` cells, which is never more than its size.
    """

    def __init__(self, layout: Layout, device: Device, most_cells: int) -> None:
        xp = device.xp
        self.n_blocks, self.n_samples = layout.n_blocks, layout.n_samples
        self.sizes, self.widths = layout.sizes, layout.widths
        self.starts = running_starts(layout.rooms, device)
        self.lengths = xp.empty((self.n_blocks, self.n_samples), xp.int32)
        self.cells, self.squares = xp.empty(most_cells, xp.int64), layout.totals[1:]


class Division(NamedTuple):
    """Vertices in blocks, with their tables."""

    block_of: Array
    table: Contingency
    members: Array  # the vertices, block by block
    first_member: Array  # where each block starts in those, and then their number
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
        members, block_of = xp.argsort(names, kind="stable"), xp.empty(len(names), xp.int64)
        first_member = run_starts(names[members], device)
        layout = Layout(len(first_member) - 1, self.score)
        n_parts = -(-layout.n_samples // _SAMPLES_PER_TEAM)
        largest, giants = (
            device.most_for_one_warp(len(names) * n_parts),
            xp.empty_like(layout.sizes),
        )
        common = {"members": members, "first_member": first_member}
        device.launch(
            "lay_out_blocks",
            device.blocks(len(names), steps=10),
            layout=layout,
            largest=largest,
            giants=giants,
            block_of=block_of,
            **common,
        )
        n_cells, _, n_giants = to_host(layout.totals).tolist()
        table, overlaps = Contingency(layout, device, n_cells), xp.zeros(len(names), xp.int64)
        table.lengths.fill(0)
        common |= {"table": table, "terms": self.score.terms, "labels": self.labels}
        n_teams = table.n_blocks * n_parts
        blocks = device.blocks(n_teams, lanes=WARP_LANES, steps=self.labels.size / n_teams)
        device.launch("tabulate_blocks", blocks, overlaps=overlaps, largest=largest, **common)
        if n_giants:
            blocks = device.blocks(n_giants * table.n_samples, lanes=WARP_LANES)
            device.launch(
                "tabulate_giants",
                blocks,
                overlaps=overlaps,
                giants=giants,
                n_giants=n_giants,
                **common,
            )
        self._advance(1)
        return Division(block_of, table, members, first_member, overlaps)

    def merge(self, table: Contingency, first: Array, second: Array) -> tuple[Contingency, Array]:
        """Merge disjoint pairs of blocks. Return the new tables, and the blocks that live on."""
        device, xp = self.device, self.device.xp
        partners = xp.full(table.n_blocks, _NO_PARTNER, xp.int64)
        partners[first], kept = second, xp.empty(table.n_blocks - len(first), xp.int64)
        layout, merges = Layout(len(kept), self.score), {"kept": kept, "partners": partners}
        blocks = device.blocks(len(kept), lanes=WARP_LANES, steps=table.n_samples)
        device.launch(
            "lay_out_merged", blocks, layout=layout, table=table, absorbed=xp.sort(second), **merges
        )
        # Merging adds no cells, and this bound saves a wait.
        merged = Contingency(layout, device, len(table.cells))
        device.launch(
            "merge_tables",
            device.blocks(len(kept), lanes=WARP_LANES, steps=len(merged.cells) / len(kept)),
            table=table,
            community_sizes=self.score.community_sizes,
            n_labels=self.score.most_communities,
            merged=merged,
            **merges,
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
