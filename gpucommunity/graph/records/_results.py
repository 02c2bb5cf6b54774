"""What a result of records keeps of their values, and does with them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ...backend import Frame, any_true, to_host
from ...errors import InputError
from ...tables import TEXT, frames_of
from .._graph import Graph
from .._report import ReadReport
from .._vertices import VertexIndex
from ._graph import RecordGraph
from ._holdings import Holdings
from ._rules import Rules

_TABLE = "holdings"
_SHARED = {"partition": np.int32, "column": TEXT, "value": TEXT, "members": int, "entities": int}


@dataclass(frozen=True, eq=False)
class KnownValues:
    """Nothing is known of other input, nor after a save without `keep_values`."""

    source: Holdings | tuple[pd.DataFrame, Rules] | None = None

    @classmethod
    def of(cls, graph: Graph) -> "KnownValues":
        return cls(graph.holdings if isinstance(graph, RecordGraph) else None)

    @classmethod
    def from_saved(cls, tables: Mapping[str, Frame], report: ReadReport) -> "KnownValues":
        return cls((tables[_TABLE], Rules.of(report)) if _TABLE in tables else None)

    def to_save(self) -> dict[str, Frame]:
        holdings = self._holdings
        return {_TABLE: holdings.table()} if holdings and holdings.rules.keep_values else {}

    def by_community(self, vertices: Frame) -> Frame:
        """Return the values that link the most members of each `partition`."""
        table = pd.DataFrame(columns=[*_SHARED])
        if holdings := self._holdings:
            rows = VertexIndex.from_table(vertices).codes_of(holdings.index.ids)
            table = holdings.by_community(vertices["partition"].to_numpy()[to_host(rows)])
        return frames_of(vertices).adopt(table[[*_SHARED]].astype(_SHARED))

    def linked_to(self, graph: Graph, vertices: Frame) -> Graph:
        """Return a graph of new records with its links to a result's old `vertices`."""
        if not isinstance(graph, RecordGraph):
            return graph
        if self._holdings:
            return RecordGraph(graph.holdings.with_earlier(self._holdings), graph.report)
        if not any_true(graph.holdings.index.codes_of(vertices["vertex"]) >= 0):
            raise InputError(
                "this result does not hold its entities' values, and these rows are all of new "
                "ones; pass the old rows together with them, or first detect with keep_values=True "
                "(--keep-values)"
            )
        return graph

    @cached_property
    def _holdings(self) -> Holdings | None:
        return Holdings.from_table(*self.source) if isinstance(self.source, tuple) else self.source
