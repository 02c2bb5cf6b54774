import networkx as nx
import numpy as np
import pytest
import scipy.sparse
from reading import edges_of, ids_of, rows_of

from gpucommunity import InputError, read_graph

SYMMETRIC = np.array([[3, 2, 0, 0], [2, 0, 5, 0], [0, 5, 0, 0], [0, 0, 0, 0]])
EDGES = [(0, 0, 3), (0, 1, 2), (1, 2, 5)]


@pytest.mark.parametrize("part", [np.array, np.triu, np.tril])
@pytest.mark.parametrize("kind", ["csr_array", "csc_matrix", "coo_array", "dok_array"])
def test_a_matrix_gives_each_edge_once(device, part, kind):
    graph = read_graph(getattr(scipy.sparse, kind)(part(SYMMETRIC)), device=device.name)

    assert (edges_of(graph), ids_of(graph)) == (EDGES, [0, 1, 2, 3])


def test_rounding_and_gaps_do_not_double_a_symmetric_matrix():
    matrix = SYMMETRIC.astype(float)
    matrix[1, 0] += 1e-15
    matrix[2, 3] = matrix[3, 2] = np.nan

    assert edges_of(read_graph(scipy.sparse.csr_array(matrix), missing="drop")) == EDGES


def test_an_asymmetric_matrix_is_a_list_of_arcs():
    matrix = scipy.sparse.csr_array([[0, 1], [4, 0]])

    assert edges_of(read_graph(matrix)) == [(0, 1, 5)]
    assert rows_of(read_graph(matrix, directed=True).arcs) == [(0, 1, 1), (1, 0, 4)]


def test_a_networkx_multigraph_is_summed(device):
    given = nx.MultiDiGraph([("a", "b", {"weight": 2, "n": 7}), ("a", "b"), ("b", "a")])
    given.add_node("alone")

    graph = read_graph(given, directed=True, device=device.name)

    assert (edges_of(graph), ids_of(graph)) == ([("a", "b", 4)], ["a", "alone", "b"])
    assert rows_of(graph.arcs) == [("a", "b", 3), ("b", "a", 1)]
    assert graph.report.unused_columns == ["n"]
    assert edges_of(read_graph(given, weight="n")) == [("a", "b", 9)]


@pytest.mark.parametrize("given", [nx.grid_2d_graph(2, 3), nx.Graph([(1, "a"), ("a", 2.5)])])
def test_networkx_nodes_stay_the_callers_objects(device, given):
    graph = read_graph(given, device=device.name)

    assert {frozenset(edge[:2]) for edge in edges_of(graph)} == set(map(frozenset, given.edges))
    assert [ids_of(graph)[code] for code in graph._index.codes_of(list(given))] == list(given)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (scipy.sparse.csr_array((2, 3)), {"bipartite": False}, "square"),
        (scipy.sparse.coo_array((10**10, 10**10)), {}, "the limit is"),
        (scipy.sparse.csr_array(-SYMMETRIC), {}, "3 rows have a negative weight"),
        (scipy.sparse.csr_array(SYMMETRIC), {"weight": "n"}, "has no columns"),
        (nx.MultiGraph([(1, 2)]).edges, {}, "cannot read a graph from"),
        (nx.Graph([(1, "1")]), {}, "same text"),
        (nx.path_graph(3), {"directed": True}, "--directed"),
        (nx.path_graph(3), {"weight": "n"}, "--weight"),
    ],
)
def test_unusable_graphs_are_refused(data, options, message):
    with pytest.raises(InputError, match=message):
        read_graph(data, **options)


@pytest.mark.rapids
@pytest.mark.parametrize("directed", [False, True])
def test_a_cugraph_graph_gives_each_edge_once(directed):
    import cudf
    import cugraph

    given = cugraph.Graph(directed=directed)
    rows = cudf.DataFrame({"x": ["b", "b", "c"], "y": ["a", "c", "c"], "n": [1.0, 2.0, 4.0]})
    given.from_cudf_edgelist(rows, source="x", destination="y", weight="n")

    graph = read_graph(given)

    assert isinstance(graph.edges, cudf.DataFrame)
    assert edges_of(graph) == [("a", "b", 1), ("b", "c", 2), ("c", "c", 4)]


@pytest.mark.gpu
def test_a_cupy_matrix():
    import cupyx.scipy.sparse

    matrix = cupyx.scipy.sparse.csr_matrix(scipy.sparse.csr_matrix(SYMMETRIC.astype(float)))

    assert edges_of(read_graph(matrix)) == EDGES
