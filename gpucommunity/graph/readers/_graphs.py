"""Rows from another library's graph: networkx, igraph or cuGraph."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from ...backend import cudf_frames
from ...errors import InputError
from ...tables import find_column, fold, holds_numbers, id_series, plain_id
from .._rows import Rows
from .._vertices import VertexIndex
from ._columns import refuse_spare_numbers
from ._options import ReadOptions


@dataclass(frozen=True)
class Network:
    """What the libraries' graphs, and the files of graphs, have in common."""

    nodes: Sequence[Any]
    ends: Sequence[tuple[int, int]]
    """Positions in `nodes`."""
    directed: bool
    attributes: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """A value for each edge, or None."""
    kinds: Sequence[Any] | None = None
    """Each node's side, if the graph marks them."""
    two_sided: bool = False
    """Whether the input says that the sides are to be kept apart."""
    default_weight: int | None = 1
    """Of an edge without the attribute."""


def networkx_network(graph: Any) -> Network:
    edges = list(graph.edges(data=True))
    defaults = graph.graph.get("edge_default", {})  # from GraphML and GEXF
    names = sorted({name for *_, values in edges for name in values} | {*defaults}, key=str)
    position = {node: at for at, node in enumerate(graph)}
    kinds = [v.get("bipartite", v.get("type")) for _, v in graph.nodes(data=True)]
    return Network(
        list(graph),
        [(position[source], position[target]) for source, target, _ in edges],
        graph.is_directed(),
        {str(n): [values.get(n, defaults.get(n)) for *_, values in edges] for n in names},
        kinds,
    )


def igraph_rows(graph: Any, options: ReadOptions) -> Rows:
    marked = graph.vs.attributes()
    network = Network(
        graph.vs["name"] if "name" in marked else range(graph.vcount()),
        graph.get_edgelist(),
        graph.is_directed(),
        {name: graph.es[name] for name in graph.es.attributes()},
        graph.vs["type"] if "type" in marked else None,
        default_weight=None,
    )
    return replace(network_rows(network, options), by_position="name" not in marked)


def network_rows(network: Network, options: ReadOptions) -> Rows:
    options.refuse_columns("a graph", "source", "destination")
    _require_directions(network.directed, options)
    attributes = dict(network.attributes)
    source, destination = np.array(network.ends, np.int64).reshape(-1, 2).T
    time = weight = None
    if options.time is not None:
        name = [*attributes][find_column([*attributes], "time", options.time)]
        time = pd.Series(attributes.pop(name))
    if (chosen := _weight_attribute(attributes, options)) is not None:
        values = attributes.pop(chosen)
        weight = id_series(network.default_weight if v is None else v for v in values)
    sides = options.sides("0", "1", implied=network.two_sided)
    vertices, nodes = _vertices(network.nodes)
    return Rows(
        source,
        destination,
        weight,
        time,
        vertices=vertices,
        nodes=nodes,
        sides=sides,
        is_second=_second_side(network, destination) if sides else None,
        facts={
            "columns": {} if chosen is None else {"weight": chosen},
            "unused_columns": [*attributes],
            "undirected": not network.directed,
        },
    )


def _weight_attribute(attributes: Mapping[str, Sequence[Any]], options: ReadOptions) -> str | None:
    names, wanted, declined = [*attributes], options.weight, []
    if wanted is None and options.like:
        earlier, declined = options.like.columns.get("weight"), options.like.unused_columns
        wanted = earlier if earlier in names else False if "weight" in map(fold, declined) else None
    if wanted is None and "weight" in map(fold, names):
        wanted = "weight"
    if wanted is None:
        spare = [n for n in names if n not in declined and holds_numbers(id_series(attributes[n]))]
        refuse_spare_numbers("edge attribute", spare)
    return (
        None if wanted is None or wanted is False else names[find_column(names, "weight", wanted)]
    )


def _vertices(nodes: Sequence[Any]) -> tuple[pd.Series, dict[str, Any] | None]:
    """Return the IDs and, where the nodes are other objects, the one that each stands for."""
    plain = [*map(plain_id, nodes)]
    if None in plain or {*map(type, plain)} in ({int}, {str}, set()):
        return id_series(plain), None
    objects: dict[str, Any] = {}
    for node in plain:
        if (twin := objects.setdefault(str(node), node)) != node:
            raise InputError(f"the nodes {twin!r} and {node!r} have the same text; rename one")
    return id_series(map(str, plain)), objects


def _second_side(network: Network, destination: np.ndarray) -> np.ndarray:
    kinds = sorted({*map(str, network.kinds or [])})
    if network.kinds is not None and len(kinds) == 2:
        return np.array([str(kind) == kinds[1] for kind in network.kinds])
    if not network.directed:
        raise InputError(
            "bipartite=True (--bipartite) needs to know each vertex's side; give the vertices an "
            "attribute bipartite or type with two values, or pass a table of edges"
        )
    return np.isin(np.arange(len(network.nodes)), destination)


def cugraph_rows(graph: Any, options: ReadOptions) -> Rows:
    options.refuse_columns("a cuGraph graph", "source", "destination", "weight", "time")
    _require_directions(graph.is_directed(), options)
    if graph.is_multi_gpu() or "src" not in (arcs := graph.decompress_to_edgelist()).columns:
        raise InputError(
            "the cuGraph graph spans several GPUs or several ID columns; pass its edge table"
        )
    if options.sides("src", "dst"):
        raise InputError("a cuGraph graph has fused its two sides; pass its edge table")
    if not graph.is_directed():
        arcs = arcs[arcs["src"] <= arcs["dst"]]  # cuGraph holds each edge both ways
    is_weighted = "weight" in arcs.columns and options.weight is not False
    index = VertexIndex(id_series(graph.nodes().dropna().sort_values()), cudf_frames())
    return Rows(
        index.codes_of(arcs["src"]),
        index.codes_of(arcs["dst"]),
        id_series(arcs["weight"]) if is_weighted else None,
        vertices=index.ids,
        callers=index.frames,
        facts={"undirected": not graph.is_directed()},
    )


def _require_directions(has_directions: bool, options: ReadOptions) -> None:
    if options.directed and not has_directions:
        raise InputError(
            "directed=True (--directed) needs a directed graph, with no undirected edge"
        )
