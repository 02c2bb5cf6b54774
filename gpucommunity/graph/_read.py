"""From what the caller has to a `Graph`."""

import inspect
import logging
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, Literal, ParamSpec, TypeVar

from ..backend import Device, DeviceName, public_call
from ..errors import InputError
from ..storage import sources_in
from ..tables import ColumnName
from ._build import build_log
from ._graph import Graph
from ._listed import with_vertices
from ._log import EdgeLog
from ._report import ReadReport, are_distances
from ._sides import refuse_fused_sides
from .points import read_points
from .readers import ReadOptions, as_list_if_stream, rows_of
from .records import RECORD_OPTIONS, read_record_log
from .sharded import ShardedGraph, read_sharded

P = ParamSpec("P")
T = TypeVar("T")

_log = logging.getLogger(__name__)

_BYTES_A_ROW = 80
_BYTES_A_VERTEX = 40


@public_call
def read_graph(
    data: Any,
    *,
    source: ColumnName = None,
    destination: ColumnName = None,
    weight: ColumnName | Literal[False] = None,
    vertices: Iterable[Any] | None = None,
    directed: bool | None = None,
    bipartite: bool | None = None,
    missing: Literal["error", "drop"] = "error",
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    skip_lines: int | None = None,
    comment: str | None = None,
    encoding: str = "utf-8",
    like: ReadReport | None = None,
    shard: bool = False,
    device: DeviceName = "auto",
) -> Any:
    """Read a table, file, matrix or graph, and sum its repeated and reversed edges.

    Parameters
    ----------
    data
        A pandas, cuDF, Dask, polars or Arrow table or dataset; a list or array of pairs or triples;
        a sparse or labelled matrix; a networkx, igraph or cuGraph graph; an AnnData; or a path,
        URL, pattern or list of them: text edge lists, JSON lines, Parquet, GML, GraphML, GEXF,
        Pajek, SIF or Matrix Market.
    source, destination
        The columns of the two ends. Unnamed, they are the only two columns, or those called
        `source` or `src` and `destination`, `target` or `dst`, in any letter case.
    weight
        The column or edge attribute of the weights. Unnamed, it is `weight` if there is one.
        With False, every row weighs 1. If nothing is named, another column of numbers is an error.
    vertices
        IDs to include even if no row names them: with two sides, a list for each side's name. For
        a matrix, the names of its rows.
    directed
        Also keep the directions of the rows, as `Graph.arcs`. By default, only those of a
        directed networkx, igraph or cuGraph graph are kept.
    bipartite
        Whether the two columns are different kinds of thing, such as users and films, so that an
        ID in one is another vertex than in the other. Tables then gain `side`, the column's name.
    missing
        Whether a row that lacks an ID or a weight is an error or is dropped.
    separator, decimal, header, skip_lines, comment
        For a text file: the character between fields (" " for any white space), the decimal
        mark, whether a row names the columns, the number of lines above the table, and what
        starts a comment line. Each is worked out from the file unless given. Without a header,
        the columns are named 1, 2, 3 and so on.
    encoding
        The encoding of a text file.
    like
        An earlier graph's `report`. If the data has the columns that it read, they are the default.
    shard
        Leave the edges of a Dask frame or of files on the current Dask client's cluster, and
        return a `ShardedGraph`. This is for a graph that fits no single device.
    device
        On a GPU with cuDF, the IDs are numbered and the edges merged there.

    Returns
    -------
    Graph
        With `edges` (`source`, `destination`, `weight`: one row a linked pair) and `report`, a
        count of all that was merged or dropped. Its tables are cuDF for cuDF or cuGraph input.

    Examples
    --------
    >>> graph = read_graph([("ann", "bo", 2), ("bo", "ann", 3), ("bo", "cy", 1)])
    >>> graph.edges
      source destination  weight
    0    ann          bo     5.0
    1     bo          cy     1.0
    >>> graph.report.merged_rows
    1
    """
    directed = _has_directions(data, bipartite, like) if directed is None else directed
    options = ReadOptions.among(locals())
    return (read_sharded if shard else _graph_of)(data, vertices, options)


@public_call
def read_log(
    data: Any,
    time: ColumnName,
    *,
    extra: Iterable[ColumnName] = (),
    vertices: Iterable[Any] | None = None,
    **options: Any,
) -> EdgeLog:
    """Read and number rows once, with a time and any `extra` columns.

    The options are those of `read_graph` or of `read_records`.
    """
    options |= {"extra": (*extra,)} if extra else {}
    if options.keys() & RECORD_OPTIONS or getattr(options.get("like"), "records", None):
        return read_record_log(data, time=time, vertices=vertices, **options)
    return _read(data, vertices, ReadOptions(time=time, **options), lambda log: log)


def as_graph(
    graph: Any, device: DeviceName | Device = "auto", like: ReadReport | None = None
) -> Graph:
    """Return a `Graph` as it is, and read anything else: unaided, or as an earlier input was."""
    if isinstance(graph, Graph):
        return graph
    if like and like.points:
        name = device.name if isinstance(device, Device) else device
        return read_points(graph, like=like, device=name)
    if like and like.records:
        return read_record_log(graph, like=like, missing=like.missing, device=device).graph()
    directed, missing = _has_directions(graph, None, like), like.missing if like else "error"
    options = ReadOptions(directed=directed, missing=missing, like=like, device=device)
    return _graph_of(graph, None, options)


def _has_directions(data: Any, bipartite: bool | None, like: ReadReport | None) -> bool:
    """Between two sides, directions only tell the sides apart."""
    has_sides = bool(like and like.sides) if bipartite is None else bipartite
    return (
        not has_sides and callable(getattr(type(data), "is_directed", None)) and data.is_directed()
    )


def _graph_of(data: Any, vertices: Any, options: ReadOptions) -> Graph:
    data = as_list_if_stream(data)
    graph = _read(data, vertices, options, EdgeLog.graph)
    graph.sources = sources_in(data)
    return graph


class _MisplacedOptionError(InputError, TypeError):
    """A TypeError too, as any other unknown keyword is."""


def takes_graph(function: Callable[P, T]) -> Callable[P, T]:
    """Send a caller who passes the options of `read_graph` to a computing call there."""
    theirs = (
        inspect.signature(read_graph).parameters.keys()
        - inspect.signature(function).parameters.keys()
    )

    @wraps(function)
    def call(*arguments: P.args, **options: P.kwargs) -> T:
        if misplaced := ", ".join(f"{name}=..." for name in options if name in theirs - {"data"}):
            raise _MisplacedOptionError(
                f"{function.__name__} takes no options for reading; pass it "
                f"gpucommunity.read_graph(data, {misplaced})"
            )
        return function(*arguments, **options)

    return call


def _read(data: Any, vertices: Any, options: ReadOptions, finish: Callable[[EdgeLog], T]) -> T:
    if isinstance(data, Graph):
        raise InputError("data is a Graph already; pass it straight to the call that needs it")
    if isinstance(data, ShardedGraph):
        raise InputError(
            "only louvain, leiden and score take a sharded graph; take some communities out of it "
            "with graph.subgraph(louvain(graph), [0, 1]), and pass that"
        )
    # A device that is absent is refused before the work, and a GPU compiles during it.
    options.device_for(()).compile_ahead()
    rows, listed = with_vertices(rows_of(data, options), vertices)
    if are_distances(weight := rows.facts.get("columns", {}).get("weight", "")):
        _log.warning(
            "The larger %r is, the stronger the link. For distances, use read_points with "
            "metric='precomputed'",
            weight,
        )
    device = options.device_for(rows.source)
    _log.info("Reading %d rows with %s", len(rows.source), device.frames.name)
    try:
        log = build_log(rows, listed, device, options)
        if options.bipartite is None and options.like is None:
            refuse_fused_sides(log.index, log.report, log.ask)
        return finish(log)
    except MemoryError:
        n_listed = sum(len(ids) for ids in (rows.vertices, *listed) if ids is not None)
        needed = len(rows.source) * _BYTES_A_ROW + n_listed * _BYTES_A_VERTEX
    # Raised out here, once the failed attempt's arrays have been freed.
    remedy = "use a device with more memory, or a Dask cluster and shard=True (--shard)"
    raise device.out_of_memory(needed, "reading the graph", remedy)
