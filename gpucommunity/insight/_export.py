"""A graph with its communities, as a file for Gephi, igraph or Cytoscape."""

import io
import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from ..backend import PANDAS, Frame, to_host
from ..errors import InputError
from ..graph import Graph, id_series, listing
from ..report import colours
from ..storage import PathLike, save_file, without_secrets
from ._explain import rows_in_result

MOST_ELEMENTS = 3 * 10**6
"""Vertices and edges. networkx takes about 2 kB of memory to write each."""
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def export(
    path: PathLike,
    graph: Graph,
    vertices: Frame,
    hierarchy: Frame,
    communities: Iterable[int] | None,
) -> None:
    import networkx

    suffix = without_secrets(path).rpartition(".")[2].lower()
    if suffix not in ("graphml", "gexf"):
        raise InputError(
            f"cannot tell the format of {without_secrets(path)!r}; end it in .graphml or .gexf"
        )
    network = _network(graph, _columns(graph, vertices, hierarchy), communities)
    if suffix == "gexf":
        for _, columns in network.nodes(data=True):
            channels = bytes.fromhex(colours(columns["partition"]).item()[1:])
            columns["viz"] = {"color": dict(zip("rgb", channels, strict=True), a=1.0)}
        networkx.write_gexf(network, content := io.BytesIO())
    else:
        networkx.write_graphml_xml(network, content := io.BytesIO(), named_key_ids=True)
    # A bare carriage return would be read back as a line feed.
    save_file(path, content.getvalue().replace(b"\r", b"&#13;"), graph.sources)


def _columns(graph: Graph, *tables: Frame) -> pd.DataFrame:
    """Return the tables side by side, in the order of the graph's vertices."""
    columns: dict[str, pd.Series] = {}
    for table in tables:
        if n_absent := np.count_nonzero((row_of := rows_in_result(graph, table)) < 0):
            raise InputError(
                f"the result lacks {n_absent:,} of the graph's vertices; pass the graph that it "
                "was found in"
            )
        columns |= PANDAS.adopt(table).iloc[row_of].reset_index(drop=True).items()
    return pd.DataFrame(columns)


def _network(graph: Graph, table: pd.DataFrame, communities: Iterable[int] | None) -> Any:
    import networkx

    source, destination, weight = map(to_host, graph.arc_list or graph.edge_list)
    is_kept = _chosen(table["partition"], communities)
    edges = np.flatnonzero(is_kept[source] & is_kept[destination])
    if (size := len(edges) + is_kept.sum()) > MOST_ELEMENTS:
        raise InputError(
            f"there are {size:,} vertices and edges, and a file takes {MOST_ELEMENTS:,}; choose "
            "some communities= (--community)"
        )

    ids = table.pop("vertex").map(str).to_numpy(object)
    keys = ids if "side" not in table else table["side"].to_numpy(object) + ":" + ids
    if unfit := next(filter(_NOT_IN_XML.search, keys[is_kept]), None):
        raise InputError(
            f"the ID {unfit[:60]!r} has a control character, which XML cannot hold; rename it"
        )
    # igraph calls a vertex by its name, and Gephi by its label.
    table = table.assign(name=ids, label=ids)[is_kept]
    network = networkx.DiGraph() if graph.directed else networkx.Graph()
    network.add_nodes_from(zip(keys[is_kept], table.to_dict("records"), strict=True))
    ends = keys[source[edges]], keys[destination[edges]]
    network.add_weighted_edges_from(zip(*ends, weight[edges].tolist(), strict=True))
    return network


def _chosen(labels: pd.Series, communities: Iterable[int] | None) -> np.ndarray:
    if communities is None:
        return np.ones(len(labels), bool)
    wanted = np.atleast_1d(communities) if np.isscalar(communities) else id_series(communities)
    wanted = PANDAS.series(wanted)
    if len(absent := wanted[~wanted.isin(labels)]):
        raise InputError(
            f"there is no community {listing([*map(str, absent)])}; choose among the result's"
        )
    return labels.isin(wanted).to_numpy()
