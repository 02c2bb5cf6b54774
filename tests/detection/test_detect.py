import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from known import BRIDGE, TRIANGLES, edge_table, groups, modularity, random_table, sets
from scipy.spatial import KDTree
from sklearn.metrics import adjusted_mutual_info_score, roc_auc_score

from gpucommunity import InputError, detect, load, read_graph
from gpucommunity.graph import datasets


def ami(result, truth):
    both = result.vertices.merge(truth[truth.group >= 0], on="vertex")
    return adjusted_mutual_info_score(both.group, both.partition)


def truth_table(group):
    return pd.DataFrame({"vertex": np.arange(len(group)), "group": group})


def weights_only():
    rng = np.random.default_rng(0)
    group, (u, v) = rng.integers(5, size=400), rng.integers(400, size=(2, 10_000))
    weight = rng.lognormal(np.where(group[u] == group[v], 1.5, 0), 0.5)
    return edge_table(zip(u, v, weight, strict=True)), truth_table(group)


def noise_weights():
    edges, truth = datasets.planted(1000, mixing=0.45)
    return edges.assign(weight=np.random.default_rng(0).lognormal(0, 2, len(edges))), truth


def nearest_neighbours():
    group = np.arange(1500) % 3
    points = np.random.default_rng(0).normal(size=(1500, 2)) + 6 * np.eye(3, 2)[group]
    nearest = KDTree(points).query(points, 11)[1][:, 1:]
    return edge_table((u, v) for u, row in enumerate(nearest) for v in row), truth_table(group)


@pytest.mark.parametrize(
    ("make", "least"),
    [
        (lambda: datasets.ring_of_cliques(60, 5), 0.999),  # below Louvain's resolution limit
        (lambda: datasets.planted(2000, group_size=20, mixing=0.5), 0.97),
        (lambda: datasets.planted(2000, group_size=1000, degree=10), 0.9),
        (weights_only, 0.95),
        (noise_weights, 0.95),
        (nearest_neighbours, 0.9),
    ],
)
def test_planted_groups_are_found_without_tuning(make, least):
    edges, truth = make()

    result = detect(edges, device="cpu")

    assert ami(result, truth) > least
    assert result.summary["verdict"] == "clear"


@pytest.fixture(scope="module")
def messages():
    edges, truth = datasets.messages(4000, mixing=0.4)
    result = detect(edges, device="cpu")
    return result, truth, result.vertices.merge(truth, on="vertex")


def test_confidence_tells_right_from_wrong(messages):
    result, truth, table = messages
    usual = table[table.group >= 0].groupby("partition").group.agg(lambda g: g.mode()[0])
    right, sure = table.partition.map(usual) == table.group, table.confidence >= 0.9

    assert ami(result, truth) > 0.95
    assert roc_auc_score(right, table.confidence) > 0.88
    assert sure.mean() > 0.4
    assert right[sure].mean() > 0.97
    assert sure[table.kind == "noise"].mean() < 0.05


def test_large_communities_are_as_sure_as_they_are_right(messages):
    result, _, table = messages

    largest = table[(table.partition == 0) & (table.kind == "member")]

    assert largest.confidence.median() > 0.9
    assert result.communities.cohesion[0] > 0.7


def test_rings_come_back_as_cores(messages):
    *_, table = messages
    cores = groups(table[table.core >= 0], "core")

    overlap = [
        max(len(ring & core) / len(ring | core) for core in cores)
        for ring in groups(table[table.kind == "ring"], "group")
    ]

    assert np.mean(np.array(overlap) >= 0.5) >= 0.87


def test_the_tables_agree_with_each_other(device):
    table = random_table(0, n=80)

    result = detect(table, device=device.name)

    vertices = result.vertices
    assert list(vertices) == ["vertex", "partition", "confidence", "runner_up", "block", "core"]
    for name, column in ("communities", "partition"), ("blocks", "block"), ("cores", "core"):
        described = getattr(result, name).set_index(column)
        assert (
            described["size"].to_dict()
            == vertices[column][vertices[column] >= 0].value_counts().to_dict()
        )
        assert described["size"].is_monotonic_decreasing
        assert described[["cohesion", "separation"]].stack().between(0, 1).all()
    hosts = vertices.groupby("block").partition.agg(lambda members: members.mode()[0])
    assert result.blocks.partition.tolist() == hosts.tolist()
    assert vertices.confidence.between(0, 1).all()
    assert (vertices.runner_up != vertices.partition).all()
    assert result.summary["modularity"] == pytest.approx(modularity(table, vertices))
    assert result.summary["device"] == device.name
    shares = result.memberships.merge(vertices, on="vertex", suffixes=("", "_own"))
    own = shares[shares.partition == shares.partition_own]
    assert own.probability.tolist() == vertices.confidence.tolist()
    assert shares.groupby("vertex").probability.sum().max() <= 1 + 1e-12


def test_the_answer_ignores_row_order_and_weight_scale(device):
    edges = datasets.example("lesmis").edges
    other = edges.sample(frac=1, random_state=0).assign(weight=lambda rows: rows.weight * 0.37)

    first, second = (detect(table, device=device.name) for table in (edges, other))

    for name in first.tables.keys() - {"links", "degrees", "neighbourhoods"}:  # of raw weights
        pd.testing.assert_frame_equal(first.tables[name], second.tables[name])


@pytest.mark.parametrize(
    "graph",
    [
        nx.gnm_random_graph(500, 2500, seed=1),
        nx.random_regular_graph(4, 300, seed=1),
        nx.barabasi_albert_graph(500, 3, seed=1),
        nx.barabasi_albert_graph(300, 1, seed=1),
        nx.complete_graph(12),
        nx.star_graph(300),
    ],
    ids=["Erdos-Renyi", "regular", "preferential", "tree", "complete", "star"],
)
def test_random_graphs_have_no_structure(graph):
    result = detect(graph, device="cpu")

    assert result.summary["verdict"] == "none"
    assert repr(result).startswith("No community structure")


def test_faint_structure_is_weak_and_karate_is_not_none():
    faint = detect(datasets.planted(1500, mixing=0.7).edges, device="cpu")
    karate = detect(datasets.example("karate", weighted=False), device="cpu")

    assert faint.summary["verdict"] == "weak"
    assert karate.summary["verdict"] != "none"


def test_vertices_without_edges_do_not_make_faint_structure_clear():
    graph = read_graph(datasets.planted(1500, mixing=0.7).edges, vertices=range(6000))

    assert detect(graph, device="cpu").summary["verdict"] == "weak"


@pytest.mark.parametrize(
    ("rows", "communities"),
    [
        ([*TRIANGLES, BRIDGE], sets({0, 1, 2}, {3, 4, 5})),
        ([(0, 1)], sets({0, 1})),
        ([(0, leaf) for leaf in range(1, 5)], sets(range(5))),
        ([(0, 1), (2, 3), (4, 4)], sets({0, 1}, {2, 3}, {4})),
        ([(0, 1, 0), (2, 2)], sets({0}, {1}, {2})),
    ],
)
def test_the_smallest_graphs(device, rows, communities):
    assert groups(detect(edge_table(rows), device=device.name).vertices) == communities


def test_vertices_without_edges_change_nothing_and_stay_alone():
    edges, truth = datasets.ring_of_cliques(12, 6)

    result = detect(read_graph(edges, vertices=range(500)), device="cpu")

    expected = groups(truth, "group") | sets(*zip(range(72, 500)))
    assert groups(result.vertices) == groups(result.vertices, "block") == expected
    assert result.vertices.confidence.min() > 0.9


def test_resolution_and_weighting_can_be_fixed():
    table = edge_table([*TRIANGLES, (2, 3, 10)])

    raw = detect(table, resolution=1, weighting="raw", device="cpu")
    ignored = detect(table, resolution=1, weighting="none", device="cpu")
    dust = detect(table, resolution=100, device="cpu")

    assert groups(raw.vertices) == sets({0, 1}, {2, 3}, {4, 5})
    assert groups(ignored.vertices) == sets({0, 1, 2}, {3, 4, 5})
    assert (dust.summary["n_communities"], dust.summary["resolution"]) == (6, 100)


@pytest.mark.heavy
def test_the_block_model_finds_two_sides_and_nothing_in_noise(device):
    sides = nx.bipartite.random_graph(40, 60, 0.2, seed=1)

    result = detect(sides, method="sbm", device=device.name)
    noise = detect(nx.gnm_random_graph(100, 480, seed=1), method="sbm", device=device.name)

    assert groups(result.vertices) == sets(range(40), range(40, 100))
    assert (result.summary["verdict"], noise.summary["verdict"]) == ("clear", "none")


def test_the_block_model_finds_nothing_in_a_triangle():
    assert detect(nx.complete_graph(3), method="sbm", device="cpu").summary["verdict"] == "none"


def test_a_saved_result_loads_whole(tmp_path):
    result = detect(datasets.example("lesmis"), device="cpu")

    result.save(tmp_path / "out")
    loaded = load(tmp_path / "out")

    assert loaded.summary == result.summary == json.loads(json.dumps(result.summary))
    for name, table in result.tables.items():
        pd.testing.assert_frame_equal(loaded.tables[name], table)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"resolution": "high"}, "resolution is 'high'"),
        ({"weighting": "sqrt"}, "weighting is 'sqrt'"),
        ({"method": "leiden"}, "method is 'leiden'"),
        ({"method": "sbm", "resolution": 2}, "takes no resolution"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        detect(edge_table(TRIANGLES), **options)
