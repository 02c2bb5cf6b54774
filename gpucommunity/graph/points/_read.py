"""`read_points`."""

from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import Any

import pandas as pd

from ...backend import PANDAS, Device, DeviceName, Search, device_of, public_call, select_device
from ...errors import InputError
from ...options import check_choice, check_count
from ...storage import sources_in
from ...tables import ColumnName, TableOptions, id_series, listing, one_type
from .._build import build_log
from .._graph import Graph
from .._report import ReadReport
from .._rows import Rows, check_size
from ..readers import ReadOptions
from ._neighbours import Metric, Space
from ._sources import Points, Source, points_of
from ._weights import dimension, strengths

POINT_OPTIONS = ("n_neighbors", "metric", "search", "columns", "id_column")
N_NEIGHBORS = 10
_DEFAULTS = {"n_neighbors": N_NEIGHBORS, "metric": "euclidean", "search": "auto"}


class PointGraph(Graph):
    """Points, each linked to its nearest others. Make one with `read_points`."""

    def __init__(self, links: Graph, report: ReadReport, space: Space) -> None:
        super().__init__(links.index, links.edge_list, report)
        self._space = space

    @public_call
    def link(self, points: Any, *, device: DeviceName = "auto", **reading: Any) -> Graph:
        """Return the links from new points to their nearest old ones, for `Result.predict`.

        New points without IDs are numbered on from the old ones. `reading` is for a text file:
        `separator`, `decimal` and so on.
        """
        facts = self.report.points or {}
        new = _read(points, facts, Source(), TableOptions(device=device, **reading))
        target = _device_for(new, device, self.n_vertices)
        found = self._space.around(new, facts["n_neighbors"], facts["search"], target)
        home, n_new = device_of(found.rows), len(found.rows)
        weights = strengths(found.distances)
        weights[found.distances[:, 0] == 0, 1:] = 0  # a copy goes with the point that it repeats
        point, place = home.xp.nonzero(weights)
        rows = home.asarray(self._space.first)[found.rows[point, place]]
        rows, neighbour = home.xp.unique(rows, return_inverse=True)

        old = PANDAS.adopt(self.index.table({})["vertex"])
        counted = range(self.n_vertices, self.n_vertices + n_new)
        own = id_series(counted) if new.ids is None else PANDAS.adopt(new.ids)
        (own, old), _ = one_type([own, old], PANDAS)
        if (is_taken := own.isin(old)).any():
            taken = listing([str(own[is_taken].iloc[0])])
            raise InputError(f"the new point {taken} has the ID of an old one; give it its own")
        ids = pd.concat([own, old.take(rows.tolist())], ignore_index=True)
        links = Rows(point, n_new + neighbour, weights[point, place], vertices=ids)
        return build_log(replace(links, callers=new.callers), [], target, ReadOptions()).graph()


@public_call
def read_points(
    points: Any,
    *,
    n_neighbors: int | None = None,
    metric: Metric | None = None,
    search: Search | None = None,
    columns: Iterable[str | int] | None = None,
    id_column: ColumnName = None,
    use_rep: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    skip_lines: int | None = None,
    comment: str | None = None,
    encoding: str = "utf-8",
    like: ReadReport | None = None,
    device: DeviceName = "auto",
) -> PointGraph:
    """Link each point to its nearest others, the nearer the stronger.

    Parameters
    ----------
    points
        A row for each point: a NumPy or CuPy array, a sparse matrix, an AnnData, a .npy file, or
        any table or files that `read_graph` takes. Columns are not rescaled.
    n_neighbors
        How many others each point links to; 10 by default. Copies of a point count as one.
    metric
        "euclidean" (the default), "cosine", or "precomputed" for a square matrix of distances.
    search
        On a CPU, "auto" (the default) is "exact" up to 20,000 points and then "approximate".
    columns
        Of a table: those that hold the coordinates. By default, all but the IDs.
    id_column
        Of a table: the IDs. Unnamed, it is `vertex`, `id` or `node`; else the index, or a first
        column of text. Without IDs, the rows are numbered from 0.
    use_rep
        Of an AnnData: the key in `obsm`, by default "X_pca", or "X"; for distances, in `obsp`.
    separator, decimal, header, skip_lines, comment, encoding
        As for `read_graph`.
    like
        An earlier graph's `report` or result's `input`, whose choices are the defaults.
    device
        On a GPU with cuVS, the search runs there.

    Returns
    -------
    Graph
        With a vertex for each row, in the rows' order. `link` gives the links of new points.

    Examples
    --------
    >>> read_points([[0, 0], [0, 1], [0, 3], [9, 9], [9, 8]], n_neighbors=1).edges
       source  destination  weight
    0       0            1     2.0
    1       1            2     1.0
    2       3            4     2.0
    """
    given = {"n_neighbors": n_neighbors, "metric": metric, "search": search}
    facts = _DEFAULTS | ((like and like.points) or {})
    facts |= {name: value for name, value in given.items() if value is not None}
    facts["n_neighbors"] = check_count("n_neighbors", facts["n_neighbors"])
    check_choice("metric", facts["metric"], Metric)
    check_choice("search", facts["search"], Search)
    columns = [columns] if isinstance(columns, str) else columns
    source = Source(None if columns is None else [*columns], id_column, use_rep)
    read = _read(points, facts, source, TableOptions.among(locals()))
    graph = _neighbour_graph(read, facts, _device_for(read, device, read.values.shape[0]))
    graph.sources = sources_in(points)
    return graph


def _read(data: Any, facts: dict[str, Any], source: Source, options: TableOptions) -> Points:
    if isinstance(data, Graph):
        raise InputError("points is a Graph already; pass it straight to the call that needs it")
    are_distances = facts["metric"] == "precomputed"
    earlier = Source(**facts.get("source", {}))
    points = points_of(data, source, earlier, are_distances, options)
    width = points.values.shape[1]
    if source == Source() and not are_distances and facts.get("n_columns", width) != width:
        raise InputError(
            f"the earlier points had {facts['n_columns']:,} columns, and these have {width:,}; "
            "pass the same columns or, for anything else, a Graph"
        )
    return points


def _device_for(points: Points, name: DeviceName, n_others: int) -> Device:
    if hasattr(points.values, "tocsr"):
        return select_device(name, data=range(0), kernels=False)
    return select_device(name, data=points.values, passes=n_others / 100, kernels=False)


def _neighbour_graph(points: Points, facts: dict[str, Any], device: Device) -> PointGraph:
    n_points, width = points.values.shape
    check_size(rows=n_points * min(facts["n_neighbors"], n_points))
    space = Space(points, facts["metric"])
    found = space.among_themselves(points, facts["n_neighbors"], facts["search"], device)
    home, weights = device_of(found.rows), strengths(found.distances)
    xp, first, copy_of = home.xp, home.asarray(space.first), home.asarray(space.copy_of)
    point, place = xp.nonzero(weights)
    copies = xp.flatnonzero(first[copy_of] != xp.arange(n_points))
    # Many copies make a cluster of their own, and a few leave the clusters as they were.
    ties = xp.bincount(copy_of)[copy_of[copies]] ** -0.5
    source = xp.concatenate([first[point], copies])
    destination = first[xp.concatenate([found.rows[point, place], copy_of[copies]])]
    weight = xp.concatenate([weights[point, place], ties])
    ids = id_series(range(n_points)) if points.ids is None else points.ids
    rows = Rows(source, destination, weight, vertices=ids, callers=points.callers)
    links = build_log(rows, [], device, ReadOptions()).graph()
    facts = facts | {
        "n_columns": width,
        "source": asdict(points.source),
        "dimension": dimension(found.distances ** (0.5 if facts["metric"] == "cosine" else 1)),
        "is_exact": found.is_exact,
        "n_repeated": len(copies),
    }
    report = replace(links.report, rows=n_points, merged_rows=0, undirected=True, points=facts)
    return PointGraph(links, report, space)
