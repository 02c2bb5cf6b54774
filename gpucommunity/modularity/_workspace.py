"""The working memory of a batch's runs, and of the hash tables of long rows."""

from dataclasses import dataclass
from typing import NamedTuple

from ..backend import Array, Device
from ._batch import GraphBatch, GraphBlocks

_RECORD_WORDS = 128
_WORDS_AN_ARC = 1
"""All the levels of a graph with communities take about this much."""
_MOST_SPARE_WORDS = 2**20


@dataclass
class Workspace:
    """Arrays have a row for each graph that runs at once. The arenas hold the levels.

    See kernels/modularity/multilevel.cu.
    """

    most_vertices: int
    words_a_row: int
    words: Array
    records: Array
    status: Array  # the rows that are done, and the most words and stages that any still needs
    arenas: list[Array]

    @staticmethod
    def of(
        batch: GraphBatch, n_at_once: int, graph_blocks: GraphBlocks, refines: bool
    ) -> "Workspace":
        xp, n = batch.device.xp, batch.most_vertices
        words = _words_for(n, graph_blocks, refines)
        usual = _WORDS_AN_ARC * (batch.n_arcs // batch.n_graphs + 2 * n + 128)
        return Workspace(
            most_vertices=n,
            words_a_row=words,
            words=xp.empty((n_at_once, words), xp.int64),
            records=xp.zeros((n_at_once, _RECORD_WORDS), xp.int64),
            status=xp.zeros(3, xp.int64),
            arenas=[xp.empty((n_at_once, usual), xp.int64)],
        )

    @property
    def arena(self) -> Array:
        return self.arenas[-1]

    @property
    def arena_words(self) -> int:
        return self.arena.shape[1]

    def grow(self, words: int, batch: GraphBatch) -> None:
        """Add an arena for at least so many words. Levels stay in the earlier ones."""
        xp, (n_at_once, usual) = batch.device.xp, self.arenas[0].shape
        spare = min(usual, _MOST_SPARE_WORDS)
        self.arenas.append(xp.empty((n_at_once, spare + words), xp.int64))
        self.status[1:2].fill(0)


def _words_for(n_vertices: int, graph_blocks: GraphBlocks, refines: bool) -> int:
    """Return a bound on what the kernel's `carve` takes."""
    return (4 + refines) * n_vertices + 4 * min(n_vertices, 512) + 4 * graph_blocks.size + 24


class Spill(NamedTuple):
    """The struct of that name in kernels/core/hash_table.cuh."""

    words: Array = None
    start: Array = None  # by row, and set only for those that spill

    @staticmethod
    def of(n_words: int, start: Array, device: Device) -> "Spill":
        return Spill(device.xp.zeros(n_words, device.xp.int64), start) if n_words else Spill()


def spill_for(row_length: Array, n_keys: int, device: Device) -> Spill:
    """Return room for just those hash tables that do not fit on the chip."""
    if n_keys <= device.table_slots_on_chip:
        return Spill()
    xp, n_rows = device.xp, len(row_length)
    start, n_words = xp.empty(n_rows, xp.int64), xp.zeros(1, xp.int64)
    device.launch(
        "plan_spill",
        device.blocks(n_rows),
        row_length=device.asarray(row_length, xp.int32),
        n_rows=n_rows,
        n_keys=n_keys,
        slots_on_chip=device.table_slots_on_chip,
        start=start,
        n_words=n_words,
    )
    return Spill.of(n_words.item(), start, device)
