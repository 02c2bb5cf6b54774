"""Tables whose two columns are different kinds of thing."""

import pickle

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from reading import edges_of, rows_of

from gpucommunity import InputError, detect, load, read_graph
from gpucommunity.backend import to_host
from gpucommunity.graph import VertexIndex, as_graph, fingerprint

RATINGS = pd.DataFrame({"user": [7, 7, 8, 9], "film": [7, 8, 7, 1]})
VERTICES = [(7, "user"), (8, "user"), (9, "user"), (1, "film"), (7, "film"), (8, "film")]


def vertices_of(graph):
    return rows_of(graph.index.table({}))


@pytest.mark.parametrize("kind", ["int64", "category"])
def test_the_sides_stay_apart_with_their_own_ids(device, kind):
    graph = read_graph(RATINGS.astype(kind), bipartite=True, device=device.name)

    assert vertices_of(graph) == VERTICES
    assert edges_of(graph) == [(7, 7, 1), (7, 8, 1), (8, 7, 1), (9, 1, 1)]
    assert (graph.report.sides, graph.report.self_loops) == ({"user": 3, "film": 3}, 0)
    assert vertices_of(pickle.loads(pickle.dumps(graph))) == VERTICES


@pytest.fixture(params=["pandas", pytest.param("cudf", marks=pytest.mark.rapids)])
def index(request):
    frames = __import__(request.param)
    return read_graph(frames.DataFrame(RATINGS), bipartite=True).index


def test_a_vertex_is_found_by_its_side_and_id(index):
    asked = pd.DataFrame({"vertex": ["7", 7, 9, 5], "side": ["film", "user", "film", "user"]})
    some = index.take(np.array([4, 0, 4]))

    assert to_host(index.codes_in(asked)).tolist() == [4, 0, -1, -1]
    assert to_host(index.codes_of([9, 1, 5])).tolist() == [2, 3, -1]
    assert to_host(index.codes_of(index.keys())).tolist() == [*range(6)]
    assert to_host(index.codes_from(VertexIndex.from_table(some.table({})))).tolist() == [4, 0, 4]
    sizes = index.sizes_by_side(np.array([0, 0, 2, 2, 2, 2]), 3)
    assert {name: size.tolist() for name, size in sizes.items()} == {
        "size_user": [2, 0, 1],
        "size_film": [0, 0, 3],
    }


def test_an_unclear_vertex_is_refused(index):
    with pytest.raises(InputError, match="'7' is on both sides"):
        index.codes_of([9, 7])
    with pytest.raises(InputError, match="'movie' is none"):
        index.codes_in(pd.DataFrame({"vertex": [7], "side": ["movie"]}))
    with pytest.raises(InputError, match="--bipartite"):
        index.codes_from(read_graph([(7, 8)]).index)


def test_later_rows_are_read_as_the_earlier_were():
    earlier = read_graph(RATINGS, bipartite=True)

    for rows in RATINGS.iloc[:, ::-1], rows_of(RATINGS):
        assert vertices_of(as_graph(rows, like=earlier.report)) == VERTICES


@pytest.mark.parametrize(
    "listed", [{"film": [9]}, pd.DataFrame({"vertex": ["9"], "side": ["film"]})]
)
def test_listed_vertices_have_a_side(listed):
    graph = read_graph(RATINGS, bipartite=True, vertices=listed)

    assert vertices_of(graph) == [*VERTICES, (9, "film")]
    with pytest.raises(InputError, match="must say each ID's side"):
        read_graph(RATINGS, bipartite=True, vertices=[9])


def test_inputs_that_imply_two_sides(read, device):
    matrix = scipy.sparse.csr_array([[0, 2, 0], [3, 0, 0]])
    graph = read_graph(matrix, device=device.name)
    assert (edges_of(graph), graph.report.sides) == (
        [(0, 1, 2), (1, 0, 3)],
        {"row": 2, "column": 3},
    )
    assert edges_of(read_graph(matrix, vertices=[*"ababc"])) == [("a", "b", 2), ("b", "a", 3)]
    assert read("% bip unweighted\n% 2 2 1\n1 1\n2 1\n").report.sides == {"1": 2, "2": 1}
    assert edges_of(read("*Vertices 3 2\n1 a\n2 b\n3 a\n*Edges\n3 1\n")) == [("a", "a", 1)]
    assert read(",x,y,z\nann,1,0,0\nbo,0,1,1\n").report.sides == {"row": 2, "column": 3}
    crossed = pd.crosstab(RATINGS.user, RATINGS.film)
    assert vertices_of(read_graph(crossed, bipartite=True)) == VERTICES
    assert read_graph(crossed.rename(columns="f{}".format)).report.sides == {"user": 3, "film": 3}
    mails = crossed.rename_axis(index="sender", columns="receiver")
    with pytest.raises(InputError, match="--no-bipartite"):
        read_graph(mails)
    assert edges_of(read_graph(mails, bipartite=False)) == [(1, 9, 1), (7, 7, 1), (7, 8, 2)]


def test_graphs_that_mark_their_sides():
    for given in nx.complete_bipartite_graph(2, 3), igraph.Graph.Full_Bipartite(2, 3):
        assert read_graph(given, bipartite=True).report.sides == {"0": 2, "1": 3}
    with pytest.raises(InputError, match="each vertex's side"):
        read_graph(nx.path_graph(3), bipartite=True)
    with pytest.raises(InputError, match="both ends on one side"):
        read_graph(nx.DiGraph([(1, 2), (2, 3)]), bipartite=True)


def test_the_fingerprint_knows_the_sides(device):
    graphs = read_graph([(1, 2)], bipartite=True), read_graph([(1, 2)])

    assert len({fingerprint(graph, device) for graph in graphs}) == 2


def test_the_sides_last_through_a_daily_job(tmp_path):
    rows = [(6 * k + u, 4 * (3 - k) + f) for k in range(4) for u in range(6) for f in range(4)]
    table = pd.DataFrame(rows, columns=["user", "film"])
    detect(read_graph(table, bipartite=True), device="cpu").save(tmp_path)

    saved = load(tmp_path)

    assert rows_of(saved.communities[["size_user", "size_film"]]) == [(6, 4)] * 4
    columns = ["vertex", "side", "partition"]
    again = detect(table, previous=saved, device="cpu")
    assert rows_of(again.vertices[columns]) == rows_of(saved.vertices[columns])
    tags = saved.predict(pd.DataFrame({"user": [0, 1], "film": [20, 20]}), device="cpu")
    assert rows_of(tags[columns]) == [(20, "film", saved.vertices.partition[0])]


def drawn(n_first, n_second, n_rows, seed):
    rng = np.random.default_rng(seed)
    return np.stack([rng.integers(n_first, size=n_rows), rng.integers(n_second, size=n_rows)], 1)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("names", "sizes"),
    [
        (["user_id", "movie_id"], (300, 300, 3000)),
        (["userId", "movieId"], (60, 900, 2000)),
        (["uid", "iid"], (500, 80, 3000)),
        (["account", "device"], (2000, 1500, 2500)),
        (["Kunde", "Artikel"], (500, 200, 4000)),
        (["patient", "doctor"], (300, 300, 3000)),
        (["Kunde", "Artikel"], (12, 8, 40)),
    ],
)
def test_colliding_ids_of_two_kinds_are_refused_unaided(device, names, sizes, seed):
    rows = pd.DataFrame(drawn(*sizes, seed), columns=names)

    with pytest.raises(InputError, match=r"bipartite=True.*bipartite=False"):
        read_graph(rows, device=device.name)
    assert read_graph(rows, bipartite=False).n_vertices <= max(sizes[:2])
    assert not read_graph(rows + np.array([0, 10**6])).report.sides  # nothing collides


def test_two_sparse_sides_of_one_size_are_refused_unaided():
    accounts = np.arange(600) % 500
    rows = pd.DataFrame(
        {"account": accounts, "device": (accounts * 7 + 1 + np.arange(600) // 500 * 2) % 500}
    )

    assert (rows.account != rows.device).all()
    with pytest.raises(InputError, match="--bipartite"):
        read_graph(rows)


def one_sided_tables():
    rng = np.random.default_rng(0)
    graphs = nx.karate_club_graph(), nx.barabasi_albert_graph(300, 2, 0), nx.balanced_tree(3, 4)
    for graph in (*graphs, nx.star_graph(30), nx.planted_partition_graph(5, 20, 0.5, 0.02, 0)):
        edges = np.array(graph.edges)
        yield from (edges, edges[:, ::-1], rng.permuted(edges, axis=1))
        yield np.concatenate([edges, edges[:, ::-1], edges[:3, [0, 0]]])


@pytest.mark.parametrize(
    "names",
    ["user_id,friend_id", "buyer,seller", "winner,loser", "author,paper", "foo,bar", "user,movie"],
)
def test_one_sided_tables_are_read_under_any_names(names):
    for edges in one_sided_tables():
        assert (
            read_graph(pd.DataFrame(edges, columns=names.split(","))).n_vertices == edges.max() + 1
        )


@pytest.mark.parametrize(
    "names", ["follower,followee", "id,parent_id", "from_user,to_user", "a,b", "node_1,node_2"]
)
def test_two_roles_of_one_kind_may_cover_different_ranges(names):
    assert read_graph(pd.DataFrame(drawn(500, 50, 4000, 0), columns=names.split(","))).n_edges


@pytest.mark.parametrize("name", ["u{}".format, lambda n: 4_400_000_000 + n * 7919])
def test_ids_that_chance_cannot_share_are_one_kind(name):
    rows = pd.DataFrame(drawn(500, 50, 4000, 0), columns=["employee", "manager"])

    assert read_graph(rows.map(name)).n_edges
    with pytest.raises(InputError, match="--bipartite"):
        read_graph(rows.astype(str))


def test_listed_vertices_make_no_second_side():
    rows = pd.DataFrame([(0, 1), (2, 1), (2, 0)], columns=["winner", "loser"])

    assert read_graph(rows, vertices=range(100)).n_vertices == 100
