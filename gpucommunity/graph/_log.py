"""Numbered rows, and the graph of any of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from ..backend import PANDAS, Array, Series, any_true, count_true, device_of
from ..errors import EmptyInputError
from ..tables import GAP_WORDS, holds_objects, is_integer
from ._arrays import EdgeList
from ._graph import Graph
from ._merge import merge_rows
from ._numbering import compact
from ._report import ReadReport
from ._vertices import VertexIndex

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class EdgeLog:
    """The rows of an input, checked and numbered but not yet merged."""

    index: VertexIndex
    source: Array
    """Codes of `index`, or -1 for a missing ID."""
    destination: Array
    weight: Array | None
    """NaN where it is missing."""
    repeats: Array | None
    """As in `Rows`."""
    time: Series | None
    """The column that `read_log` was asked for, as it came."""
    listed: list[Array]
    """The codes of the caller's `vertices`, which are in every graph."""
    directed: bool
    report: ReadReport
    """How the input was read. The counts of what is merged and dropped are each graph's own."""
    extra: Sequence[Series] = ()
    """As in `Rows`."""

    def __len__(self) -> int:
        return len(self.source)

    def graph(self, rows: Array | None = None) -> Graph:
        """Return the graph of all the rows, or of those at some positions and their vertices."""
        log = self if rows is None else self._of(device_of(self.source).asarray(rows))._compacted()
        xp = device_of(log.source).xp
        whole, report = log.complete()
        index = whole.index
        if len(index) == 0:
            raise EmptyInputError("the input has no complete row; check it, or list some vertices=")

        linked = whole
        if whole.weight is not None and any_true(whole.weight == 0):
            linked = whole._of(whole.weight > 0)
        source, destination = linked.source, linked.destination
        weight = linked.weight
        if weight is None and linked.repeats is not None:
            weight = linked.repeats.astype(xp.float64)
        lower, higher = xp.minimum(source, destination), xp.maximum(source, destination)
        edges = merge_rows(lower, higher, weight, len(index))
        arcs = merge_rows(source, destination, weight, len(index)) if self.directed else None
        report = replace(
            report,
            merged_rows=linked._count() - len(edges.source),
            zero_weight_rows=whole._count() - linked._count(),
            dropped_vertices=len(log.index) - len(index),
            self_loops=count_true(edges.source == edges.destination),
            isolated_vertices=_count_isolated(edges, len(index)),
            ids_like_gaps=_like_gaps(index.ids),
            sides={name: count_true(index.side_of == at) for at, name in enumerate(index.sides)},
        )
        return Graph(index, edges, report, arcs)

    def complete(self) -> tuple["EdgeLog", ReadReport]:
        """Return the rows that lack nothing, with their vertices, and a count of the others."""
        xp = device_of(self.source).xp
        no_id = (self.source < 0) | (self.destination < 0)
        no_weight = ~no_id & (False if self.weight is None else xp.isnan(self.weight))
        report = replace(
            self.report,
            rows=self._count(),
            missing_id_rows=self._count(no_id),
            missing_weight_rows=self._count(no_weight),
        )
        if any_true(dropped := no_id | no_weight):
            return self._of(~dropped)._compacted(self._unnamed()), report
        return self, report

    def ask(self, question: Callable[[Array, Array], T], _combine: Callable[[T, T], T]) -> T:
        """Return `question(source, destination)` of the rows that have both IDs."""
        no_id = (self.source < 0) | (self.destination < 0)
        log = self._of(~no_id) if any_true(no_id) else self
        return question(log.source, log.destination)

    def _of(self, rows: Array) -> "EdgeLog":
        names = "source", "destination", "weight", "repeats"
        columns = {name: getattr(self, name) for name in names}
        return replace(self, **{name: c[rows] for name, c in columns.items() if c is not None})

    def _compacted(self, *also: Array) -> "EdgeLog":
        """Return the rows with just their own vertices, the listed ones and `also`."""
        codes, kept = compact([self.source, self.destination, *self.listed, *also], len(self.index))
        source, destination, *listed = codes[: 2 + len(self.listed)]
        index = self.index.among(kept)
        return replace(self, index=index, source=source, destination=destination, listed=listed)

    def _unnamed(self) -> Array:
        """Return the vertices that no row names, which a matrix or graph may have."""
        xp = device_of(self.source).xp
        is_unnamed = xp.ones(len(self.index) + 1, bool)
        is_unnamed[self.source] = is_unnamed[self.destination] = False
        return xp.flatnonzero(is_unnamed[:-1]).astype(xp.int32)

    def _count(self, chosen: Array | None = None) -> int:
        """Return how many of the input's rows these stand for."""
        if self.repeats is None:
            return len(self) if chosen is None else count_true(chosen)
        return int((self.repeats if chosen is None else self.repeats[chosen]).sum())


def _like_gaps(ids: Series) -> list[str]:
    if is_integer(ids) or holds_objects(ids):
        return []
    is_gap = ids.isin([*GAP_WORDS])
    return PANDAS.adopt(ids[is_gap]).tolist() if is_gap.any() else []


def _count_isolated(edges: EdgeList, n_vertices: int) -> int:
    isolated = device_of(edges.source).xp.ones(n_vertices, bool)
    isolated[edges.source] = isolated[edges.destination] = False
    return count_true(isolated)
