"""What Leiden adds. What it shares with Louvain is in test_louvain.py."""

import json
import random
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
import scipy.linalg
import scipy.sparse
from known import TRIANGLES, as_networkx, edge_table, groups, random_table

import gpucommunity as gc
from gpucommunity.backend import select_device
from gpucommunity.cli import main
from gpucommunity.graph import as_graph, datasets


def overlapping_teams():
    """Like a network of co-authors, in which Louvain's early merges are often wrong."""
    return as_graph(nx.powerlaw_cluster_graph(2000, 3, 0.6, seed=0))


def mean_modularity(find, graph, **options):
    runs = (find(graph, random_state=seed, device="cpu", **options) for seed in range(8))
    return np.mean([found.modularity for found in runs])


@pytest.mark.parametrize("make", [overlapping_teams, lambda: as_graph(datasets.rmat(12))])
def test_modularity_matches_igraphs_leiden_and_beats_louvain(make):
    graph, igraph = make(), pytest.importorskip("igraph")
    peer = igraph.Graph.DataFrame(graph.edges, directed=False, use_vids=False)
    random.seed(0)

    theirs = [peer.community_leiden("modularity", "weight").modularity for _ in range(8)]
    ours = mean_modularity(gc.leiden, graph)

    assert ours > np.mean(theirs) - 0.002
    assert ours > mean_modularity(gc.louvain, graph) + 0.002


def test_each_iteration_keeps_or_raises_the_modularity():
    graph = overlapping_teams()

    runs = [gc.leiden(graph, n_iterations=n, device="cpu") for n in (1, 2, 3, -1)]

    scores = [found.modularity for found in runs]
    assert scores[0] < scores[1] < scores[2] < scores[3]
    assert [found.summary["n_iterations"] for found in runs] == [1, 2, 3, -1]


@pytest.mark.parametrize("seed", range(3))
def test_levels_nest_and_are_connected(device, seed):
    table = random_table(seed, n=150, rows=400)

    levels = gc.leiden(table, engine="native", device=device.name, random_state=seed).levels

    graph = as_networkx(table)
    assert len(levels) > 1
    for fine, coarse in pairwise(levels):
        assert all(nx.is_connected(graph.subgraph(members)) for members in groups(fine))
        assert all(any(part <= whole for whole in groups(coarse)) for part in groups(fine))


def test_a_start_that_joins_two_cliques_comes_apart(device):
    """No single vertex gains by leaving, so Louvain keeps it."""
    edges, truth = datasets.ring_of_cliques(4, 6)
    start = truth.assign(partition=truth.group // 2)
    options = {"start": start, "device": device.name}

    assert groups(gc.louvain(edges, **options).vertices) == groups(start)
    assert groups(gc.leiden(edges, **options).vertices) == groups(truth, "group")


@pytest.mark.rapids
def test_cugraph_runs_its_own_leiden_once(monkeypatch):
    import pylibcugraph

    calls, real = [], pylibcugraph.leiden
    monkeypatch.setattr(pylibcugraph, "leiden", lambda *given: calls.append(given) or real(*given))

    found = gc.leiden(edge_table(TRIANGLES), engine="cugraph", resolution=0.5, n_iterations=3)

    assert [given[4] for given in calls] == [0.5]
    assert (found.engine, found.n_communities) == ("cugraph", 2)


@pytest.mark.parametrize("n_iterations", [0, -2, 1.5, None, True])
def test_a_bad_count_of_iterations_is_refused(n_iterations):
    with pytest.raises(gc.InputError, match=f"n_iterations is {n_iterations}"):
        gc.leiden(edge_table(TRIANGLES), n_iterations=n_iterations)


def test_the_command_saves_the_librarys_answer(tmp_path):
    graph = overlapping_teams()
    graph.edges.to_csv(edges := tmp_path / "edges.csv", index=False)
    options = ["--n-iterations", "-1", "--resolution", "2", "-o", str(tmp_path / "out")]

    assert main(["leiden", str(edges), *options]) == 0

    expected = gc.leiden(graph, n_iterations=-1, resolution=2)
    assert gc.load(tmp_path / "out").as_sets() == expected.as_sets()
    assert json.loads((tmp_path / "out/summary.json").read_text())["kind"] == "leiden"


@pytest.fixture(scope="module", params=[(700,), (1000, 100), (2500, 5)])
def sizes(request):
    return request.param


@pytest.fixture(scope="module")
def cliques(sizes):
    matrix = scipy.linalg.block_diag(*(1 - np.eye(size, dtype=np.int8) for size in sizes))
    return gc.read_graph(scipy.sparse.csr_array(matrix), device="cpu")


@pytest.mark.parametrize("threads", ["1", "3"])
@pytest.mark.parametrize("find", [gc.louvain, gc.leiden])
def test_a_dominant_clique_is_whole(find, sizes, cliques, threads, monkeypatch):
    monkeypatch.setattr(select_device("cpu"), "threads", int(threads))

    found = find(cliques, device="cpu")

    assert tuple(map(len, found.as_sets())) == sizes
    for finer, coarser in pairwise(found.levels):
        assert (coarser.groupby(finer.partition).partition.nunique() == 1).all()
