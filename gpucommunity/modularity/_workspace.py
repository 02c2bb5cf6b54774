"""The working memory of a batch's runs (kernels/modularity/multilevel.cu)."""

from dataclasses import dataclass

from ..backend import Array
from ._batch import Crew, GraphBatch

_RECORD_WORDS = 128
_WORDS_AN_ARC = 1
"""All the levels of a graph with communities take about this much."""
_MOST_SPARE_WORDS = 2**16


@dataclass
class Workspace:
    """Each array has a row for each crew. The arena holds the levels, and grows when asked to."""

    most_vertices: int
    words_a_crew: int
    words: Array
    records: Array
    status: Array  # the crews that have finished, and the most words that any waits for
    arenas: list[Array]

    @staticmethod
    def of(batch: GraphBatch, n_crews: int, crew: Crew, refines: bool) -> "Workspace":
        xp, n = batch.device.xp, batch.most_vertices
        words = _words_for(n, crew, refines)
        usual = _WORDS_AN_ARC * (batch.n_arcs // batch.n_graphs + 2 * n + 128)
        return Workspace(
            most_vertices=n,
            words_a_crew=words,
            words=xp.empty((n_crews, words), xp.int64),
            records=xp.zeros((n_crews, _RECORD_WORDS), xp.int64),
            status=xp.zeros(2, xp.int64),
            arenas=[xp.empty((n_crews, usual), xp.int64)],
        )

    @property
    def arena(self) -> Array:
        return self.arenas[-1]

    @property
    def arena_words(self) -> int:
        return self.arena.shape[1]

    def grow(self, words: int, batch: GraphBatch) -> None:
        """Add an arena for at least so many words. Levels stay in the earlier ones."""
        xp, (n_crews, usual) = batch.device.xp, self.arenas[0].shape
        spare = min(usual, _MOST_SPARE_WORDS)
        self.arenas.append(xp.empty((n_crews, spare + words), xp.int64))
        self.status[1:].fill(0)


def _words_for(n_vertices: int, crew: Crew, refines: bool) -> int:
    """Return a bound on what the kernel's `carve` takes."""
    return (4 + refines) * n_vertices + 4 * min(n_vertices, 512) + 4 * crew.size + 24
