"""The evidence behind the verdict and the confidence, against plain code."""

from itertools import combinations, product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from known import random_table
from sbm_reference import directed_cycle
from sklearn.metrics import adjusted_rand_score

from gpucommunity import detect, read_graph
from gpucommunity.backend import to_host
from gpucommunity.cli import main
from gpucommunity.detection._hidden import FOLDS, Folds, predict_inside
from gpucommunity.detection._stability import Panel
from gpucommunity.graph import datasets


@pytest.mark.parametrize("seed", range(3))
def test_a_link_is_hidden_once_a_repeat_and_no_run_loses_a_vertex(device, seed):
    graph = read_graph(random_table(seed, n=200, rows=330))
    source, destination, _ = map(to_host, graph.edges_on(device))

    folds = to_host(Folds(seed, 2).of(graph, device))

    is_link = source != destination
    assert (folds[:, ~is_link] >= FOLDS).all()
    assert (folds < FOLDS).mean() > 0.6
    for seen in (is_link & (deal != fold) for deal in folds for fold in range(FOLDS)):
        assert {*source[seen], *destination[seen]} == {*source[is_link], *destination[is_link]}


def test_the_prediction_counts_each_hidden_link_under_the_run_that_missed_it(device):
    graph, rng = read_graph(random_table(0, n=50, rows=400)), np.random.default_rng(0)
    runs, folds = rng.integers(3, size=(FOLDS, 50), dtype=np.int32), Folds(1)

    prediction = predict_inside(graph, folds, device.asarray(runs), device)

    links = graph.edges.assign(run=to_host(folds.of(graph, device))[0]).query("run < 10")
    hits = runs[links.run, links.source] == runs[links.run, links.destination]
    ends, weights = np.r_[links.source, links.destination], np.tile(links.weight, 2)
    by_chance = [(np.bincount(run[ends], weights / weights.sum()) ** 2).sum() for run in runs]
    assert prediction[:2] == pytest.approx(
        (np.average(hits, weights=links.weight), np.mean(by_chance))
    )


def test_the_stability_of_two_runs_is_their_adjusted_rand_index(device):
    graph, rng = read_graph(nx.cycle_graph(60)), np.random.default_rng(0)
    first = np.arange(60, dtype=np.int32) // 15
    second = np.where(rng.random(60) < 0.3, rng.permutation(first), first)
    sizes_alike = np.argsort(np.argsort(second, kind="stable")).astype(np.int32) // 15

    panel = Panel.of(graph, device)
    found = panel.stability(panel.seen(device.asarray(np.stack([first, sizes_alike]))))

    assert found == pytest.approx(adjusted_rand_score(first, sizes_alike))


def tree_and_an_edge():
    tree = nx.random_labeled_tree(400, seed=1)
    tree.add_edge(0, 200)
    return tree


def counts_that_follow_activity():
    rng = np.random.default_rng(0)
    (u, v), activity = rng.integers(400, size=(2, 3000)), rng.lognormal(1, 1, 400)
    return pd.DataFrame(
        {"source": u, "target": v, "weight": 1 + rng.poisson(activity[u] * activity[v])}
    )


def rings_among_pairs():
    rings = [pair for first in range(0, 60, 6) for pair in combinations(range(first, first + 6), 2)]
    return rings + [(vertex, vertex + 1) for vertex in range(100, 6000, 2)]


def sparse_rings_among_pairs():
    """Twelve accounts share four devices, two each."""
    links = product(range(0, 200, 20), range(12), range(2))
    rings = [(first + account, first + 12 + (account + turn) % 4) for first, account, turn in links]
    return rings + [(vertex, vertex + 1) for vertex in range(200, 8000, 2)]


@pytest.mark.parametrize(
    ("make", "verdict"),
    [
        (tree_and_an_edge, "none"),
        (lambda: nx.gnm_random_graph(600, 450, seed=2), "none"),
        (counts_that_follow_activity, "none"),
        (lambda: nx.grid_2d_graph(24, 24, periodic=True), "weak"),
        (rings_among_pairs, "clear"),
        (sparse_rings_among_pairs, "clear"),
        (lambda: datasets.example("lesmis", weighted=False), "clear"),
    ],
)
def test_the_verdict(make, verdict):
    assert detect(make(), device="cpu").summary["verdict"] == verdict


@pytest.mark.parametrize("resolution", ["0", "1000"])
def test_one_community_or_all_alone_is_never_clear(resolution):
    assert main(["detect", "--example", "lesmis", "--resolution", resolution, "--strict"]) == 3


def test_no_vertex_of_a_torus_is_sure():
    assert detect(nx.grid_2d_graph(24, 24, periodic=True), device="cpu").summary["share_sure"] == 0


def test_a_member_of_two_communities_has_a_share_in_each():
    graph = nx.ring_of_cliques(4, 10)
    graph.add_edges_from((40, mate) for mate in [*range(2, 7), *range(22, 27)])

    result = detect(graph, device="cpu")

    shares = result.memberships.query("vertex == 40").set_index("partition").probability
    assert set(shares.index) == set(result.vertices.partition[[2, 22]])
    assert shares.min() > 0.2


@pytest.mark.heavy
def test_the_block_model_predicts_directions(device):
    result = detect(directed_cycle(45)[0], method="sbm", device=device.name)

    assert (result.summary["verdict"], result.n_communities) == ("clear", 3)
    assert "directions ignored" not in repr(result)
