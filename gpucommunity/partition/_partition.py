"""The shape that every result has."""

from collections.abc import Callable, Mapping
from os import PathLike
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np

from .. import report
from ..backend import Array, Frame, Picklable, public_call, to_host
from ..graph import EdgeList, VertexIndex, annotate, input_lines
from ..storage import Basis, Saved, save_folder

Tables: TypeAlias = Mapping[str, Frame | Callable[[], Frame]]
"""A function stands for a table that is made when first asked for."""


def table(name: str, doc: str) -> Any:
    """Declare an attribute that is one of a result's `tables`."""
    return property(lambda result: result._table(name), doc=doc)


def fact(name: str, doc: str) -> Any:
    """Declare an attribute that is an entry of a result's `summary`."""
    return property(lambda result: result.summary[name], doc=doc)


class Partition(Picklable):
    """One division of the vertices into communities.

    The results of `louvain`, `detect`, `consensus` and `blocks` all derive from this.
    """

    _column: ClassVar[str] = "partition"

    vertices = table("vertices", "One row a `vertex`, with its community as `partition`.")
    n_communities = fact("n_communities", "How many communities there are.")
    modularity = fact("modularity", "On the graph's own weights, or None if there was no graph.")

    def __init__(
        self, kind: str, tables: Tables, summary: dict[str, Any], sketch: EdgeList | None = None
    ) -> None:
        self._kind, self._tables, self._sketch = kind, dict(tables), sketch
        self.summary = summary
        """Plain values: the scores, the options, and what was done to the input."""
        self._basis = Basis()

    @classmethod
    def _from_saved(cls, saved: Saved) -> Self:
        labels = saved.tables["vertices"][cls._column]
        implied = {"n_communities": labels[labels >= 0].nunique(), "modularity": None}
        result = cls(
            saved.kind,
            saved.tables,
            saved.summary
            | {name: value for name, value in implied.items() if name not in saved.summary},
        )
        result._basis = saved.basis
        return result

    @property
    def tables(self) -> dict[str, Frame]:
        """All its tables, by name."""
        return {name: self._table(name) for name in self._tables}

    @property
    def labels(self) -> Array:
        """Each vertex's community as an array, in the order of `vertices`."""
        return self.vertices[self._column].values.copy()

    def as_sets(self) -> list[set[Any]]:
        """Return the vertices of each community, in order of its number, as networkx has them.

        In a graph with two sides they are pairs of side and ID.
        """
        labels = to_host(self.labels)
        ids = np.fromiter(VertexIndex.from_table(self.vertices).keys(), object, len(labels))
        rows = np.argsort(labels, kind="stable")[np.count_nonzero(labels < 0) :]
        borders = np.flatnonzero(np.diff(labels[rows])) + 1
        return [set(part) for part in np.split(ids[rows], borders) if len(part)]

    def save(
        self, path: str | PathLike[str], *, csv: bool = False, overwrite: bool = False
    ) -> None:
        """Write the tables as Parquet and the summary as JSON to a folder, all or nothing.

        `load` reads it. With `csv`, there is also a copy of each table for spreadsheets. A
        folder that has changed since it was loaded is refused, unless `overwrite` is set.
        """
        tables, summary = self._to_save()
        save_folder(
            path, self._kind, tables, summary, csv=csv, basis=self._basis, overwrite=overwrite
        )

    def annotate(self, adata: Any, key: str = "gpucommunity") -> None:
        """Write the communities to an AnnData's `obs[key]`, and the summary to `uns[key]`."""
        facts = {name: value for name, value in self.summary.items() if name != "input"}
        annotate(adata, self.vertices.rename(columns={self._column: "partition"}), facts, key)

    def plot(
        self,
        kind: str | None = None,
        *,
        ax: report.Axes = None,
        pos: Any = None,
        labels: Any = None,
        title: str | None = None,
    ) -> report.Axes:
        """Draw "network" (the default), "communities", or a kind that this result adds.

        Parameters
        ----------
        pos
            Where the vertices go: (x, y) by ID, as networkx gives, or a row for each of `vertices`.
        labels
            What is named: True for all with room, False for none, some IDs, or texts by ID.
        title
            In place of the picture's own. An empty one leaves the heading out.
        """
        return report.draw(self._pictures(), kind, ax, pos=pos, labels=labels, title=title)

    def _to_save(self) -> tuple[dict[str, Frame], dict[str, Any]]:
        return self.tables, self.summary

    @property
    def _id_columns(self) -> list[str]:
        return [name for name in ("vertex", "side") if name in self.vertices.columns]

    def _pictures(self) -> dict[str, report.Picture]:
        return report.partition_pictures(self.vertices, self._sketch, by=self._column)

    def _table(self, name: str) -> Frame:
        if callable(self._tables[name]):
            self._tables[name] = _make_table(self._tables[name])
        return self._tables[name]

    def _headline(self) -> str:
        communities = report.counted(self.n_communities, "community", "communities")
        return f"Partition of {len(self.vertices):,} vertices into {communities}"

    def __repr__(self) -> str:
        directed = self.summary.get("directed", False)
        read = input_lines(self.summary, directed) if "input" in self.summary else []
        return "\n".join([f"<{self._headline()}>", *read])

    _repr_html_ = report.notebook_summary("vertices")


@public_call
def _make_table(make: Callable[[], Frame]) -> Frame:
    return make()
