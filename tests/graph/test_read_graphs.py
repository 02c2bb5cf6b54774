import igraph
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


def test_listed_vertices_name_a_matrixs_rows(device):
    matrix = scipy.sparse.csr_array(SYMMETRIC)

    graph = read_graph(matrix, vertices=[*"dcba"], device=device.name)

    assert edges_of(graph) == [("b", "c", 5), ("c", "d", 2), ("d", "d", 3)]
    assert ids_of(read_graph(matrix, vertices=range(6))) == [*range(6)]


def test_an_igraph_graph(device):
    given = igraph.Graph([(0, 1), (1, 0), (1, 2)], directed=True, edge_attrs={"weight": [1, 2, 4]})
    given.add_vertices(1)
    assert edges_of(read_graph(given, device=device.name)) == [(0, 1, 3), (1, 2, 4)]

    given.vs["name"] = ["c", "007", "a", "alone"]
    graph = read_graph(given, directed=True, device=device.name)

    assert rows_of(graph.arcs) == [("007", "a", 4), ("007", "c", 2), ("c", "007", 1)]
    assert graph.n_vertices == 4


@pytest.mark.parametrize("number", [float, np.int64, np.float32, np.uint8])
@pytest.mark.parametrize("other", [2, "x", (1, 2)])
def test_a_whole_number_of_any_type_is_the_integer(number, other):
    plain = nx.Graph([(1, other), (other, 10)])
    typed = nx.Graph(
        [(number(1), tuple(map(number, other)) if other == (1, 2) else other), (other, number(10))]
    )

    expected, graph = read_graph(plain), read_graph(typed)

    assert [*map(repr, ids_of(graph))] == [*map(repr, ids_of(expected))]
    assert sorted(expected.index.codes_of(list(typed))) == [0, 1, 2]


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
    assert [ids_of(graph)[code] for code in graph.index.codes_of(list(given))] == list(given)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (scipy.sparse.csr_array((2, 3)), {"bipartite": False}, "square"),
        (scipy.sparse.coo_array((10**10, 10**10)), {}, "the limit is"),
        (scipy.sparse.csr_array(-SYMMETRIC), {}, "3 rows have a negative weight"),
        (scipy.sparse.csr_array(SYMMETRIC), {"weight": "n"}, "has no columns"),
        (nx.MultiGraph([(1, 2)]).edges, {}, "from a networkx.classes.reportviews.MultiEdgeView"),
        (nx.Graph([(1, "1")]), {}, "same text"),
        (nx.Graph([(1, 2, {"calls": 3})]), {}, "attribute 'calls'.*weight=False"),
        (igraph.Graph([(0, 1)], vertex_attrs={"name": ["a", "a"]}), {}, "have the name 'a'"),
        (scipy.sparse.csr_array(SYMMETRIC), {"vertices": [*"abc"]}, "3 names.* 4 vertices"),
        (scipy.sparse.csr_array(SYMMETRIC), {"vertices": [*"abca"]}, "have the name 'a'"),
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
