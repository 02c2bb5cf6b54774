"""Repeated rewiring, and validation on matched LFR graphs."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from known import TRIANGLES, edge_table, modularity
from sklearn.metrics import normalized_mutual_info_score

from gpucommunity import InputError, read_graph
from gpucommunity.backend import select_device
from gpucommunity.graph import datasets
from gpucommunity.noise import rewire, sample_pool, validate
from gpucommunity.noise._lfr import matched_lfr
from gpucommunity.noise._lookahead import entropies_ahead
from gpucommunity.noise._rewire import passed_minimum

KARATE = datasets.example("karate")


def pairs(graph):
    return set(zip(graph.edges.source, graph.edges.destination, strict=True))


def commonest(pool):
    return pool.labels[pool.distinct()["sample"][0]]


@pytest.mark.parametrize(
    "entropies",
    [[3, 2, 2.5, 2.1], [3, 4, 3.5], [3, 2, 2.5, 1.9, 1.5, 1.6], [3, 2, 2, 2, 2], [3, 4, 2, 2.5]],
)
def test_the_search_stops_where_the_paper_does(entropies):
    stops = [passed_minimum(entropies[: n + 1]) for n in range(len(entropies))]
    assert stops == [False] * (len(entropies) - 1) + [True]


@pytest.mark.parametrize("generator", ["inplace", "block"])
def test_rewiring_lowers_the_entropy_and_reports_its_drift(generator):
    options = {"n_samples": 200, "p_b": 0.75, "generator": generator, "device": "cpu"}
    found, first = rewire(KARATE, **options), sample_pool(KARATE, **options)
    best = found.rounds.iloc[found.best_round]
    assert found.rounds.entropy[0] == first.entropy().nats > best.entropy + 0.3
    assert found.best_round == found.rounds.entropy.argmin()
    assert found.pool.entropy().nats == found.rounds.entropy[found.best_round - 1]
    assert best.edges_lost == len(pairs(KARATE) - pairs(found.graph)) / 78 > 0
    assert best.edges_added == len(pairs(found.graph) - pairs(KARATE)) / 78
    assert (best.edges_added > 0) == (generator == "block")
    assert best.modularity == pytest.approx(modularity(KARATE.edges, found.vertices))
    assert best.nmi == pytest.approx(
        normalized_mutual_info_score(commonest(first), found.vertices.partition)
    )


def test_the_shortcut_moves_to_the_most_modular_candidate():
    found = rewire(KARATE, n_samples=200, max_rounds=1, device="cpu")
    assert (found.stopped, found.best_round) == ("max_rounds", 1)
    candidates = found.pool.samples[(found.pool.labels == commonest(found.pool)).all(axis=1)]
    assert found.rounds.candidates[0] == len(candidates)
    chosen = found.pool.variant(candidates.variant_score.idxmax())
    pd.testing.assert_frame_equal(found.graph.edges, chosen.edges)


def test_looking_ahead_gives_each_candidate_its_own_entropy():
    pool = sample_pool(KARATE, n_samples=1500, p_b=0.6, device="cpu")
    alone = [
        sample_pool(variant, n_samples=1500, p_b=0.6, device="cpu").entropy().nats
        for variant in pool.variants(np.arange(6))
    ]
    assert np.ptp(alone) > 1
    assert entropies_ahead(pool, np.arange(6), False) == pytest.approx(alone, abs=0.2)


def test_the_exhaustive_search_beats_a_typical_candidate():
    found = rewire(KARATE, search="exhaustive", n_samples=100, max_rounds=1, device="cpu")
    candidates = np.flatnonzero((found.pool.labels == commonest(found.pool)).all(axis=1))
    ahead = entropies_ahead(found.pool, candidates, False)
    chosen = found.pool.variant(candidates[np.argmin(ahead)])
    pd.testing.assert_frame_equal(found.graph.edges, chosen.edges)
    assert found.rounds.entropy[1] < np.median(ahead)


def test_the_exhaustive_search_is_the_same_on_any_device_and_in_any_batches(device, monkeypatch):
    graph = read_graph(edge_table([*TRIANGLES, (3, 2, 2)]), directed=True, device="cpu")
    options = {"search": "exhaustive", "n_samples": 8, "max_rounds": 1, "p_b": 0.8}
    options |= {"generator": "block", "groups": dict(enumerate("aaabbb"))}
    expected = rewire(graph, device="cpu", **options)
    monkeypatch.setattr(device, "usable_bytes", lambda: 9000)
    pd.testing.assert_frame_equal(
        rewire(graph, device=device.name, **options).rounds, expected.rounds
    )
    assert expected.rounds.candidates[0] > 1
    assert len(expected.rounds) == 2


@pytest.mark.parametrize(
    ("graph", "reason"),
    [(nx.cycle_graph(200), "saturated"), ([(*edge, 100) for edge in TRIANGLES], "certain")],
)
def test_rewiring_stays_put_where_it_has_nothing_to_go_by(graph, reason):
    found = rewire(graph, n_samples=20, device="cpu")
    assert (found.stopped, len(found.rounds), found.summary["edges_lost"]) == (reason, 1, 0)


def test_an_lfr_graph_matches_degrees_sizes_mixing_and_weights():
    table, truth = datasets.planted(1000, group_size=50, mixing=0.2)
    groups = truth.group.to_numpy()
    graph = read_graph(table, device="cpu")
    edges = graph.edges_on(select_device("cpu"))
    crossed = groups[edges.source] != groups[edges.destination]
    edges = edges._replace(weight=np.where(crossed, 1.0, 5.0))
    (source, destination, weight), planted = matched_lfr(edges, groups, np.random.default_rng(0))
    lfr = nx.Graph(zip(source.tolist(), destination.tolist(), strict=True))
    crosses = planted[source] != planted[destination]
    assert (lfr.number_of_edges(), nx.number_of_selfloops(lfr)) == (len(source), 0)
    assert dict(lfr.degree) == dict(nx.Graph(list(pairs(graph))).degree)
    assert (np.bincount(planted) == np.bincount(groups)).all()
    assert (planted == groups).mean() < 0.1
    assert crosses.mean() == pytest.approx(crossed.mean(), abs=0.01)
    assert (weight == np.where(crosses, 1, 5)).all()


def test_an_lfr_graph_of_triangles_loses_none():
    device = select_device("cpu")
    edges = read_graph(nx.caveman_graph(100, 3), device="cpu").edges_on(device)
    lfr, planted = matched_lfr(edges, np.arange(300) // 3, np.random.default_rng(0))
    assert (np.bincount(planted[lfr.source], minlength=100) == 3).all()


def test_validation_pairs_each_method_with_louvain_on_the_same_graph():
    found = validate(KARATE, n_graphs=4, n_samples=50, device="cpu")
    methods = found.methods.set_index("method")
    for measure in ("nmi", "ami"):
        scores = found.scores.pivot(index="graph", columns="method", values=measure)[methods.index]
        gains = scores.sub(scores.louvain, axis=0).to_numpy()
        np.testing.assert_allclose(methods[measure], scores.mean())
        np.testing.assert_allclose(methods[f"{measure}_gain"], gains.mean(axis=0), atol=1e-12)
        np.testing.assert_allclose(methods[f"{measure}_error"], gains.std(axis=0, ddof=1) / 2)
    np.testing.assert_allclose(found.match.generated, found.match.observed, rtol=0.25)


@pytest.mark.heavy
@pytest.mark.parametrize("options", [{}, {"generator": "block", "rewiring": "modularity"}])
def test_every_method_finds_clear_planted_groups(device, options):
    cliques = datasets.ring_of_cliques(4, 9).edges
    found = validate(cliques, n_graphs=2, n_samples=20, device=device.name, **options)
    assert found.methods.ami.tolist() == pytest.approx([1] * 6)


@pytest.mark.parametrize("graph", [[(0, 1)], nx.star_graph(6), nx.complete_graph(4), TRIANGLES])
def test_graphs_that_leave_no_room_to_rewire_can_be_validated(graph):
    assert validate(graph, n_graphs=2, n_samples=5, device="cpu").methods.nmi.between(0, 1).all()


@pytest.mark.parametrize(
    ("call", "options", "message"),
    [
        (rewire, {"search": "greedy"}, "search is 'greedy'"),
        (rewire, {"max_rounds": 0}, "max_rounds is 0"),
        (validate, {"n_graphs": 1}, "n_graphs is 1"),
        (validate, {"rewiring": True}, "rewiring is True"),
        (validate, {"resolution": 1e9}, "no community"),
    ],
)
def test_bad_options_are_named(call, options, message):
    with pytest.raises(InputError, match=message):
        call(KARATE, device="cpu", **options)
