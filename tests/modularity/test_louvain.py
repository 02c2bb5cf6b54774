import random
import tracemalloc
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from known import BRIDGE, TRIANGLES, as_networkx, edge_table, groups, modularity, random_table, sets

from gpucommunity import InputError, UnavailableError, leiden, louvain, read_graph
from gpucommunity.backend import select_device
from gpucommunity.graph import as_graph, datasets


@pytest.fixture(
    params=[
        ("cpu", "native"),
        pytest.param(("gpu", "native"), marks=pytest.mark.gpu),
        pytest.param(("gpu", "cugraph"), marks=pytest.mark.rapids),
    ],
    ids="-".join,
)
def engine(request):
    return dict(zip(("device", "engine"), request.param, strict=True))


@pytest.fixture
def native(device):
    return {"device": device.name, "engine": "native"}


@pytest.fixture(params=[louvain, leiden])
def find(request):
    return request.param


HALVES, THIRDS = sets({0, 1, 2}, {3, 4, 5}), sets({0, 1}, {2, 3}, {4, 5})


@pytest.mark.parametrize(
    ("rows", "communities", "score"),
    [
        ([*TRIANGLES, BRIDGE], HALVES, 0.357143),
        ([*TRIANGLES, (2, 3, 10)], THIRDS, 0.156250),
        ([*TRIANGLES, (2, 3, 1), (2, 3, 4), (3, 2, 3)], THIRDS, 0.163265),
        ([(0, 1)], sets({0, 1}), 0),
        ([(0, leaf) for leaf in range(1, 5)], sets(range(5)), 0),
        ([(0, 0), (1, 1)], sets({0}, {1}), 0.5),
    ],
)
def test_known_answers(find, engine, rows, communities, score):
    table = edge_table(rows)

    found = find(table, **engine)

    assert found.modularity == pytest.approx(modularity(table, found.vertices), abs=1e-12)
    assert (found.device, found.engine) == (engine["device"], engine["engine"])
    assert groups(found.vertices) == communities
    assert found.modularity == pytest.approx(score, abs=1e-6)


def test_a_loop_adds_twice_its_weight_to_the_degree(find, engine):
    table = edge_table([*TRIANGLES, BRIDGE, (0, 0, 3)])

    assert find(table, **engine).modularity == pytest.approx(0.355)


def test_vertices_without_edges_stay_alone(find, engine):
    table = edge_table((u + 1, v + 1) for u, v in [*TRIANGLES, BRIDGE])

    found = find(read_graph(table, vertices=range(8)), **engine)

    assert found.vertices.partition.tolist() == [2, 0, 0, 0, 1, 1, 1, 3]


def test_a_graph_without_weight_is_all_singletons(find, engine):
    found = find(edge_table([(0, 1, 0), (1, 2, 0)]), **engine)

    assert (found.vertices.partition.tolist(), found.modularity) == ([0, 1, 2], 0)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("resolution", [0, 0.5, 1, 4])
def test_communities_are_connected_numbered_and_rightly_scored(find, engine, seed, resolution):
    table = random_table(seed, rows=120)

    found = find(table, resolution=resolution, random_state=seed, **engine)

    graph, sizes = as_networkx(table), np.bincount(found.vertices.partition)
    assert all(nx.is_connected(graph.subgraph(members)) for members in groups(found.vertices))
    assert sizes.min() > 0
    assert (np.diff(sizes) <= 0).all()
    assert len(sizes) == found.n_communities
    assert found.modularity == pytest.approx(modularity(table, found.vertices, resolution))


@pytest.mark.parametrize("seed", range(3))
def test_labels_ignore_row_order_direction_names_and_weight_scale(find, native, seed):
    table = random_table(seed)
    if seed == 0:  # nothing but ties
        table = edge_table((v, (v + 1) % 12, 0.1) for v in range(12))
    expected = find(table, **native).vertices.partition.tolist()

    shuffled = table.sample(frac=1, random_state=seed)
    swapped = table.rename(columns={"source": "destination", "destination": "source"})
    renamed = table.assign(**{end: table[end].map("v{:03}".format) for end in table.columns[:2]})
    scaled = [table.assign(weight=table.weight * factor) for factor in (1e-200, 0.3, 7, 1e200)]

    for variant in (shuffled, swapped, renamed, *scaled):
        assert find(variant, **native).vertices.partition.tolist() == expected


def test_levels_nest_and_start_with_the_cliques(native):
    edges, truth = datasets.ring_of_cliques(30, 5)

    found = louvain(edges, **native)

    assert groups(found.levels[0]) == groups(truth, "group")
    assert modularity(edges.assign(weight=1), found.levels[0]) == pytest.approx(0.875758, abs=1e-6)
    assert len(found.levels) > 1
    assert found.levels[-1].equals(found.vertices)
    for fine, coarse in zip(found.levels, found.levels[1:], strict=False):
        assert coarse.partition.groupby(fine.partition).nunique().eq(1).all()


def test_a_warm_start_is_kept_where_it_is_good_and_mended_where_it_is_not(native):
    edges, truth = datasets.ring_of_cliques(30, 5)
    pairs = truth.assign(partition=(truth.group + 1) % 30 // 2)
    start = pairs.assign(partition=pairs.partition.mask(pairs.vertex == 7, 9)).drop(index=[50, 51])

    found = louvain(edges, start=start, **native)

    assert groups(found.vertices) == groups(pairs)


def test_a_warm_start_comes_apart_at_a_higher_resolution(find, native):
    table = edge_table([*TRIANGLES, BRIDGE])

    found = find(table, start=find(table, **native), resolution=50, **native)

    assert found.n_communities == 6


@pytest.mark.parametrize(
    "make",
    [
        lambda: datasets.example("lesmis"),
        lambda: datasets.example("karate"),
        lambda: datasets.planted(3000, mixing=0.5).edges,
        lambda: datasets.rmat(12),
    ],
)
def test_modularity_matches_igraph(make):
    graph, igraph = as_graph(make()), pytest.importorskip("igraph")
    peer = igraph.Graph.DataFrame(graph.edges, directed=False, use_vids=False)
    random.seed(0)

    theirs = [peer.community_multilevel(weights="weight").modularity for _ in range(8)]
    ours = [louvain(graph, random_state=seed, device="cpu").modularity for seed in range(8)]

    assert np.mean(ours) > np.mean(theirs) - 0.005


@pytest.mark.gpu
@pytest.mark.parametrize("hub_degree", [20, 100, 400, 1500])
def test_the_gpu_gives_the_cpus_labels_for_rows_of_every_length(find, hub_degree):
    edges = datasets.planted(1500, group_size=30, degree=6).edges
    hub = pd.DataFrame({"source": 0, "destination": np.arange(hub_degree)})
    graph = read_graph(pd.concat([edges, hub]))

    on_cpu, on_gpu = (find(graph, engine="native", device=name) for name in ("cpu", "gpu"))

    assert on_gpu.vertices.equals(on_cpu.vertices)
    assert on_gpu.modularity == on_cpu.modularity


def test_labels_do_not_depend_on_whether_tables_hash_or_rows_are_prefetched():
    """The host does both only in a large graph, which lone vertices make this one."""
    edges = random_table(0, n=1500, rows=20_000)

    alone, padded = (
        louvain(read_graph(edges, vertices=range(n)), device="cpu").vertices
        for n in (1500, 2_100_000)
    )

    assert alone.equals(padded[:1500])


def test_louvain_peaks_near_45_bytes_an_edge_beyond_the_edge_list():
    graph = read_graph(datasets.planted(30_000).edges)

    tracemalloc.start()
    louvain(graph, device="cpu")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert peak < 48 * graph.n_edges


def test_labels_do_not_depend_on_how_many_blocks_share_the_graph(find, monkeypatch):
    graph = read_graph(datasets.rmat(12))
    alone = find(graph, device="cpu")

    monkeypatch.setattr(select_device("cpu"), "blocks", lambda items, **_: min(items, 7))

    assert find(graph, device="cpu").vertices.equals(alone.vertices)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"resolution": -1}, InputError, "resolution is -1"),
        ({"resolution": float("nan")}, InputError, "resolution is nan"),
        ({"engine": "leiden"}, InputError, "engine is 'leiden'"),
        ({"objective": "rb"}, InputError, "objective is 'rb'"),
        ({"objective": "cpm", "engine": "cugraph"}, InputError, "no CPM"),
        ({"random_state": None}, InputError, "random_state is None"),
        ({"engine": "cugraph"}, UnavailableError, "only on a GPU"),
        ({"start": [0, 1]}, InputError, "2 labels and the graph 6"),
        ({"start": pd.DataFrame({"vertex": [9], "partition": 0})}, InputError, "no vertex"),
        ({"start": pd.DataFrame({"vertex": [1, 1], "partition": [0, 1]})}, InputError, "two"),
    ],
)
def test_bad_options_are_refused(find, options, error, message):
    with pytest.raises(error, match=message):
        find(edge_table(TRIANGLES), device="cpu", **options)


@pytest.mark.parametrize("resolution", [1.5, 1.9])
def test_a_hub_takes_its_best_number_of_leaves_in_a_few_levels(find, resolution):
    n_leaves = 5000
    taken = np.arange(n_leaves + 1)
    squares = (n_leaves + taken) ** 2 + n_leaves - taken
    best = (taken / n_leaves - resolution * squares / (2 * n_leaves) ** 2).max()

    found = find(nx.star_graph(n_leaves), resolution=resolution, device="cpu")

    assert found.modularity == pytest.approx(best, abs=1e-3)
    assert len(found.levels) < 16


@pytest.mark.parametrize("seed", range(40))
def test_no_answer_scores_below_the_connected_components(find, seed):
    rng = np.random.default_rng(seed)
    parts = [nx.gnp_random_graph(rng.integers(2, 60), rng.uniform(0.7, 1.2), seed) for _ in "ab"]
    graph, resolution = nx.disjoint_union_all(parts[: 1 + seed % 2]), rng.choice([0, 0.5, 0.9, 1])

    found = find(graph, resolution=resolution, random_state=seed, device="cpu")

    whole = nx.community.modularity(graph, nx.connected_components(graph), resolution=resolution)
    assert found.modularity >= whole - 1e-12


@pytest.mark.parametrize("resolution", [0.02, 0.3, 2])
def test_the_cpm_is_scored_and_maximised_as_in_igraph(find, resolution):
    graph, igraph = datasets.example("lesmis"), pytest.importorskip("igraph")
    peer = igraph.Graph.DataFrame(graph.edges, directed=False, use_vids=False)
    random.seed(0)
    theirs = partial(peer.community_leiden, "CPM", "weight", resolution)

    runs = [find(graph, objective="cpm", resolution=resolution, random_state=s) for s in range(8)]

    labels = runs[0].vertices.set_index("vertex").partition[peer.vs["name"]].tolist()
    assert runs[0].quality == pytest.approx(cpm(peer, labels, resolution))
    assert runs[0].modularity == pytest.approx(peer.modularity(labels, "weight"))
    assert (best := theirs()).quality == pytest.approx(cpm(peer, best.membership, resolution))
    assert np.mean([run.quality for run in runs]) > best.quality - (
        0.005 if find is leiden else 0.015
    )


def cpm(graph, labels, resolution):
    inside = sum(e["weight"] for e in graph.es if labels[e.source] == labels[e.target])
    return (inside - resolution * (np.bincount(labels) ** 2).sum() / 2) / sum(graph.es["weight"])


def test_the_cpm_has_no_resolution_limit(find, native):
    edges, truth = datasets.ring_of_cliques(200, 5)

    found = find(edges, objective="cpm", resolution=0.1, **native)

    assert groups(found.vertices) == groups(truth, "group")
    assert found.objective == "cpm"


@pytest.mark.parametrize("resolution", [0.01, 0.05])
def test_a_hub_takes_no_more_leaves_than_pay_under_the_cpm(find, resolution):
    n_leaves, taken = 5000, np.arange(5001)
    best = (taken - resolution * ((taken + 1) ** 2 + n_leaves - taken) / 2).max() / n_leaves

    found = find(nx.star_graph(n_leaves), objective="cpm", resolution=resolution, device="cpu")

    assert found.quality == pytest.approx(best, abs=1e-3)


def test_heavy_leaves_do_not_all_join_a_light_hub(find):
    leaves = range(1, 4001)
    table = edge_table([(0, leaf, 1) for leaf in leaves] + [(leaf, leaf, 10) for leaf in leaves])
    alone = pd.DataFrame({"vertex": range(4001), "partition": range(4001)})

    assert find(table, resolution=0.2, device="cpu").modularity >= modularity(table, alone, 0.2)
