"""The graph of records, and the rows that it is made from."""

from dataclasses import dataclass, field, replace
from typing import cast

from ...backend import Array, Frame, Series, device_of, public_call
from ...errors import EmptyInputError
from ...tables import frames_of
from .._graph import Graph
from .._log import EdgeLog, _count_isolated, _like_gaps
from .._report import ReadReport
from ._holders import Holders
from ._holdings import Holdings
from ._links import link
from ._numbering import number_values
from ._rules import Rules

_MOST_NAMED = 100
"""Of the values set aside in one column, in a summary."""


class RecordGraph(Graph):
    """Entities, linked by the values that they share. Make one with `read_records`."""

    def __init__(self, holdings: Holdings, report: ReadReport) -> None:
        columns, n_entities = [*holdings.columns.values()], len(holdings.index)
        edges = link(columns, [*holdings.is_linking.values()], n_entities)
        by_column = holdings.set_aside().groupby("column", sort=False)
        facts = holdings.rules.facts(
            {name: int(count) for name, count in by_column.size().items()},
            by_column.head(_MOST_NAMED).to_dict("records"),
        )
        report = replace(
            report, isolated_vertices=_count_isolated(edges, n_entities), records=facts
        )
        super().__init__(holdings.index, edges, report)
        self.holdings = holdings

    @property
    @public_call
    def set_aside(self) -> Frame:
        """Each `column` and shared `value` that links nobody, and how many `entities` hold it."""
        return self.holdings.index.frames.adopt(self.holdings.set_aside())


@dataclass(frozen=True, eq=False)
class RecordLog(EdgeLog):
    """Records whose entities are numbered. A row's entity is both its source and destination."""

    values: dict[str, Series] = field(kw_only=True)
    """The columns of `via`, as they came."""

    def graph(self, rows: Array | None = None) -> RecordGraph:
        if rows is not None:
            return cast(
                RecordLog, self._of(device_of(self.source).asarray(rows))._compacted()
            ).graph()
        n_rows, is_named = len(self), self.source >= 0
        if len(self.index) == 0:
            raise EmptyInputError("the records have no row with an ID; check them")
        frames = device_of(self.source).frames
        columns = {}
        for name, values in self.values.items():
            column = number_values(values, name, frames)
            column.codes[~is_named] = -1
            columns[name] = Holders.of(column, self.source)
        report = replace(
            self.report,
            rows=n_rows,
            missing_id_rows=self._count(~is_named),
            ids_like_gaps=_like_gaps(self.index.ids),
        )
        return RecordGraph(Holdings(self.index, columns, Rules.of(self.report)), report)

    def _of(self, rows: Array) -> "RecordLog":
        values = {
            name: column.iloc[rows if isinstance(rows, slice) else frames_of(column).beside(rows)]
            for name, column in self.values.items()
        }
        return replace(cast(RecordLog, super()._of(rows)), values=values)
