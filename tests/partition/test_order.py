"""Answers come in the caller's order, and who is with whom does not depend on it."""

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from pandas.testing import assert_frame_equal

import gpucommunity as gc
from gpucommunity.backend import to_host

NAMES = [f"v{number:02}" for number in range(24)]
ORDER = np.random.default_rng(0).permutation(24)
SHUFFLED, TRUTH = [NAMES[at] for at in ORDER], ORDER // 6
PAIRS = [(NAMES[a], NAMES[b]) for a, b in nx.ring_of_cliques(4, 6).edges]


def network(nodes, kind=nx.Graph):
    graph = kind()
    graph.add_nodes_from(nodes)
    graph.add_edges_from(PAIRS)
    return graph


def named_igraph():
    graph = igraph.Graph()
    graph.add_vertices(SHUFFLED)
    graph.add_edges(PAIRS)
    return graph


INPUTS = {
    "networkx": lambda: network(SHUFFLED),
    "igraph": named_igraph,
    "labelled matrix": lambda: nx.to_pandas_adjacency(network(SHUFFLED)),
    "named matrix": lambda: gc.read_graph(
        nx.adjacency_matrix(network(SHUFFLED)), vertices=SHUFFLED
    ),
    "listed": lambda: gc.read_graph(PAIRS, vertices=[*SHUFFLED, SHUFFLED[0]]),
    "relisted": lambda: gc.read_graph(network(NAMES), vertices=SHUFFLED),
    "dropped rows": lambda: gc.read_graph([("a", None), *PAIRS], vertices=SHUFFLED, missing="drop"),
}


@pytest.mark.parametrize("kind", INPUTS)
def test_labels_line_up_with_the_input(kind, device):
    graph = INPUTS[kind]()
    found = gc.louvain(graph, device=device.name)

    assert found.vertices.vertex.tolist() == SHUFFLED
    assert found.labels.tolist() == TRUTH.tolist()
    for labels in TRUTH, TRUTH.tolist(), device.asarray(TRUTH), pd.Categorical(TRUTH.astype(str)):
        assert gc.score(graph, labels, device=device.name) == pytest.approx(found.modularity)


def test_a_cudf_table_follows_its_list(device):
    table = device.frames.adopt(pd.DataFrame(PAIRS, columns=["source", "target"]))
    graph = gc.read_graph(table, vertices=SHUFFLED, device=device.name)

    assert to_host(gc.louvain(graph, device=device.name).labels).tolist() == TRUTH.tolist()


def test_listed_vertices_come_first_and_the_rest_sorted():
    found = gc.louvain(gc.read_graph(PAIRS, vertices=["z", "v07"]))

    assert found.vertices.vertex.tolist() == ["z", "v07", *NAMES[:7], *NAMES[8:]]
    found = gc.louvain(gc.read_graph(network(SHUFFLED), vertices=["z", "v07"]))
    assert found.vertices.vertex.tolist() == [*SHUFFLED, "z"]


@pytest.mark.filterwarnings("ignore")  # anndata's own
def test_labels_line_up_with_the_cells():
    anndata = pytest.importorskip("anndata", exc_type=ImportError)
    cells = pd.DataFrame(index=pd.Index(SHUFFLED, dtype=object))
    neighbours = nx.adjacency_matrix(network(SHUFFLED))
    adata = anndata.AnnData(obs=cells, var=cells[:0], obsp={"connectivities": neighbours})

    assert gc.detect(adata).labels.tolist() == TRUTH.tolist()


def test_two_sides_may_be_interleaved():
    graph = nx.Graph()
    graph.add_nodes_from((node, {"bipartite": int(node < "m")}) for node in "bzayxc")
    graph.add_edges_from(["az", "ay", "by", "bz", "cx"])

    found = gc.detect(gc.read_graph(graph, bipartite=True))

    assert "".join(found.vertices.vertex) == "bzayxc"
    assert "".join(found.vertices.side) == "101001"
    assert (
        gc.detect(gc.read_graph(graph, bipartite=True), previous=found).labels.tolist()
        == found.labels.tolist()
    )


def assert_same_but_for_order(shuffled, plain):
    assert_frame_equal(shuffled, plain.iloc[ORDER].reset_index(drop=True))


def test_detect_gives_the_same_tables(tmp_path):
    ours, plain = (gc.detect(network(nodes)) for nodes in (SHUFFLED, NAMES))
    ours.save(tmp_path)

    for name in "vertices", "degrees", "hierarchy":
        assert_same_but_for_order(getattr(ours, name), getattr(plain, name))
        assert_frame_equal(getattr(gc.load(tmp_path), name), getattr(ours, name))
    assert ours.memberships.vertex.unique().tolist() == ours.vertices.vertex.tolist()
    assert ours.summary == plain.summary
    assert ours.as_sets() == plain.as_sets()
    assert str(ours.explain("v06", network(NAMES))) == str(plain.explain("v06", network(SHUFFLED)))
    teams = {name: f"team {at // 6}" for at, name in enumerate(NAMES)}
    assert_frame_equal(ours.profile(teams), plain.profile(teams))
    assert ours.predict([("z", "v07"), ("z", "v08")]).partition.tolist() == [1]


def test_the_next_run_does_not_depend_on_either_order():
    def second_day(first, second):
        today = network(second)
        today.add_edges_from([("v00", name) for name in NAMES[6:12]])
        return gc.detect(today, previous=gc.detect(network(first)))

    plain = second_day(NAMES, NAMES)
    for first in NAMES, SHUFFLED[::-1]:
        ours = second_day(first, SHUFFLED)
        assert_same_but_for_order(ours.vertices, plain.vertices)
        assert_frame_equal(ours.events, plain.events)


def test_an_ensemble_and_its_analyses(device, tmp_path):
    rows = np.arange(24) // 6 + 4 * (np.random.default_rng(1).random((12, 24)) < 0.1)
    plain = gc.Ensemble.from_labels(rows, graph=network(NAMES), device=device.name)
    gc.Ensemble.from_labels(rows[:, ORDER], graph=network(SHUFFLED), device=device.name).save(
        tmp_path
    )
    ours = gc.load(tmp_path, device=device.name)

    assert ours.vertex_ids.tolist() == SHUFFLED
    np.testing.assert_array_equal(ours.labels, plain.labels[:, ORDER])
    assert_frame_equal(ours.samples, plain.samples)
    square = plain.coassignment(dense=True)[ORDER][:, ORDER]
    np.testing.assert_array_equal(ours.coassignment(dense=True), square)
    for table in (
        lambda each: each.best(),
        lambda each: each.confidence(),
        lambda each: each.consensus().vertices,
        lambda each: each.blocks().vertices,
        lambda each: each.modes()[0].vertices,
    ):
        assert_same_but_for_order(table(ours), table(plain))
    blocks = ours.blocks(n_blocks=4)
    assert blocks.block_of.tolist() == blocks.labels.tolist()
    misfits = [{*each.blocks(n_blocks=4).assemble(1).misfits.vertex} for each in (ours, plain)]
    assert misfits[0] == misfits[1] != set()


def test_a_pool_and_the_block_model():
    pools = [gc.sample_pool(network(nodes), n_samples=8) for nodes in (SHUFFLED, NAMES)]
    options = {"n_samples": 4, "chains": 2, "warmup": 2, "thin": 1}
    chains = [gc.sample_sbm(network(nodes), **options) for nodes in (SHUFFLED, NAMES)]

    assert_same_but_for_order(*(pool.roles() for pool in pools))
    assert_same_but_for_order(*(pool.predictability() for pool in pools))
    for ours, plain in pools, chains:
        np.testing.assert_array_equal(ours.labels, plain.labels[:, ORDER])


def test_a_picture_joins_the_right_vertices():
    places = np.random.default_rng(2).random((24, 2))
    ax = gc.louvain(network(SHUFFLED)).plot(ax=Figure().add_subplot(), pos=places)

    (lines,) = (each.get_segments() for each in ax.collections if hasattr(each, "get_segments"))
    nearest = np.linalg.norm(np.array(lines)[:, :, None] - places, axis=3).argmin(axis=2)
    assert {frozenset(SHUFFLED[at] for at in ends) for ends in nearest} == {*map(frozenset, PAIRS)}


def test_labels_need_an_order_to_follow():
    with pytest.raises(gc.InputError, match=r"no order of their own.*vertices="):
        gc.score(PAIRS, TRUTH)
    with pytest.raises(gc.InputError, match="23 labels and the graph 24"):
        gc.score(network(NAMES), TRUTH[1:])


@pytest.mark.parametrize("make", [lambda g: g, lambda g: igraph.Graph.from_networkx(g, "name")])
def test_a_directed_graph_keeps_its_directions(make):
    graph = make(network(NAMES, nx.DiGraph))

    assert len(gc.read_graph(graph).arcs) == len(PAIRS)
    assert not gc.read_graph(graph, directed=False).directed
    assert gc.detect(graph, method="sbm").summary["directed"]
    assert_frame_equal(gc.detect(graph).vertices, gc.detect(network(NAMES)).vertices)
