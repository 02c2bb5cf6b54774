"""What we rely on in cuDF and cuGraph, and the package on top of them.

The same tests run on the real libraries and on their doubles, which keeps the two in step.
"""

from importlib import import_module

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from gpucommunity import datasets, detect, louvain, read_graph

pytestmark = pytest.mark.rapids

CALLS = pd.DataFrame(
    {
        "source": ["ann", "bo", "ann", "cy", "di", "ed", "flo", "bo", "cy", "ann"],
        "target": ["bo", "cy", "cy", "di", "ed", "flo", "di", "ann", "cy", "bo"],
        "weight": [1.0, 2.0, 2.5, 0.5, 3.0, 3.0, 3.0, 4.0, 1.0, 0.25],
    }
)


@pytest.fixture
def cudf():
    return import_module("cudf")


@pytest.fixture
def cupy():
    return import_module("cupy")


def test_factorize_gives_device_codes_in_sorted_order(cudf, cupy):
    codes, names = cudf.Series(["b", None, "a", "b"]).factorize(sort=True)

    assert isinstance(codes, cupy.ndarray)
    assert codes.tolist() == [1, -1, 0, 1]
    assert names.to_pandas().tolist() == ["a", "b"]


def test_an_index_finds_text_on_the_device(cudf, cupy):
    known, wanted = cudf.Series([7, 8]), cudf.from_pandas(pd.Series(["8", "007"]))

    places = cudf.Index(known.astype(str)).get_indexer(cudf.Index(wanted.astype(str)))

    assert isinstance(places, cupy.ndarray)
    assert places.tolist() == [1, -1]


def test_sorted_groups_and_sorted_merges_equal_those_of_pandas(cudf):
    def totals(calls):
        sums = calls.groupby("source", sort=True).agg({"weight": "sum"}).reset_index()
        joined = calls.merge(sums, on="source").sort_values(["source", "target", "weight_x"])
        return sums, joined.reset_index(drop=True)

    for found, expected in zip(totals(cudf.from_pandas(CALLS)), totals(CALLS), strict=True):
        assert found.to_pandas().to_dict("list") == expected.to_dict("list")


@pytest.mark.parametrize("to_host", [list, np.asarray, lambda column: column.tolist()])
def test_a_column_does_not_slip_to_the_host(cudf, to_host):
    with pytest.raises(TypeError):
        to_host(cudf.Series([1, 2]))


def test_a_cugraph_graph_holds_both_ways_the_least_of_repeated_weights(cudf):
    graph = import_module("cugraph").Graph()
    rows = cudf.DataFrame({"source": [0, 0, 5], "destination": [5, 5, 7], "w": [3.0, 2.0, 9.0]})

    graph.from_cudf_edgelist(rows, weight="w")

    arcs = graph.decompress_to_edgelist().to_pandas()[["src", "dst", "weight"]].to_numpy()
    assert sorted(arcs.tolist()) == [[0, 5, 2], [5, 0, 2], [5, 7, 9], [7, 5, 9]]
    assert sorted(graph.nodes().to_pandas()) == [0, 5, 7]


def test_cugraph_counts_a_loop_once_and_keeps_empty_rows(cupy):
    plc = import_module("pylibcugraph")
    graph = nx.disjoint_union_all([nx.complete_graph(3), nx.complete_graph(4), nx.empty_graph(1)])
    graph.add_edge(0, 0)
    dense = nx.to_numpy_array(graph)
    rows = sparse.csr_array(dense)
    handle, properties = plc.ResourceHandle(), plc.GraphProperties(is_symmetric=True)
    offsets, indices, weights = map(cupy.asarray, (rows.indptr, rows.indices, rows.data))
    built = plc.SGGraph(
        handle, properties, offsets, indices, weight_array=weights, input_array_format="CSR"
    )

    vertices, clusters, modularity = plc.louvain(handle, built, 100, 1e-7, 1.0, False)

    assert sorted(vertices.tolist()) == list(range(8))
    labels = clusters.get()[np.argsort(vertices.get())]
    surplus = dense - np.outer(dense.sum(0), dense.sum(0)) / dense.sum()
    assert modularity == pytest.approx(surplus[labels[:, None] == labels].sum() / dense.sum())


def test_a_cudf_table_gives_cudf_tables_with_the_answer_of_pandas(cudf):
    graph = read_graph(cudf.from_pandas(CALLS))
    result, expected = louvain(graph), louvain(CALLS, device="cpu")

    assert result.engine == "cugraph"
    assert result.modularity == pytest.approx(expected.modularity)
    for table, on_host in [
        (graph.edges, read_graph(CALLS).edges),
        (result.vertices, expected.vertices),
    ]:
        assert isinstance(table, cudf.DataFrame)
        assert table.to_pandas().to_dict("list") == on_host.to_dict("list")


def test_detect_can_start_its_runs_with_cugraph():
    edges, truth = datasets.ring_of_cliques(6, 5)

    result = detect(edges, engine="cugraph", resolution=1.0, device="gpu")

    assert result.summary["engine"] == "cugraph"
    assert sorted(map(sorted, result.as_sets())) == truth.groupby("group").vertex.agg(list).tolist()


def test_a_pandas_table_gives_pandas_tables_on_rapids():
    vertices = louvain(CALLS, device="gpu").vertices

    assert isinstance(vertices, pd.DataFrame)
    assert vertices.partition.tolist() == [0, 0, 0, 1, 1, 1]
