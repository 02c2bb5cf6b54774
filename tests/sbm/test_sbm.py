"""`sample_sbm` as users call it."""

import math

import networkx as nx
import numpy as np
import pytest
from known import edge_table
from sbm_reference import d7, directed_cycle, g7, log_likelihood, log_weight, sizes, two_sided
from scipy.special import gammaln
from sklearn.metrics import adjusted_mutual_info_score

from gpucommunity import score
from gpucommunity.backend import to_host
from gpucommunity.errors import InputError, OutOfMemoryError
from gpucommunity.graph import read_graph
from gpucommunity.graph.datasets import example, planted, ring_of_cliques
from gpucommunity.sbm import sample_sbm

BRIEF = {"n_samples": 10, "chains": 4, "warmup": 16, "thin": 1}


def match(ensemble, truth):
    return adjusted_mutual_info_score(truth, to_host(ensemble.labels)[-1])


@pytest.mark.parametrize("moves", ["full", "paper"])
@pytest.mark.parametrize("graph", [g7, d7])
def test_each_row_describes_its_sample(graph, moves, device):
    graph = graph()
    ensemble = sample_sbm(graph, **BRIEF, moves=moves, weights="counts", device=device.name)
    labels, samples = ensemble.labels, ensemble.samples
    size = sizes(labels)
    assert list(samples) == ["k", "score", "paper_score", "chain", "draw"]
    assert samples.chain.tolist() == [0, 0, 0, 1, 1, 1, 2, 2, 3, 3]
    assert samples.draw.tolist() == [0, 1, 2, 0, 1, 2, 0, 1, 0, 1]
    assert (np.diff(size) <= 0).all()
    assert samples.score.to_numpy() == pytest.approx(log_weight(graph, labels))
    equation_7 = log_likelihood(graph, labels) + gammaln(size + 1).sum(1) - samples.k * np.log(7)
    assert samples.paper_score.to_numpy() == pytest.approx(equation_7.to_numpy())
    assert (ensemble.diagnostics.warmup, ensemble.diagnostics.thin) == (16, 1)
    used = set(ensemble.diagnostics.acceptance.move)
    assert used == {"paper"} if moves == "paper" else used > {"paper", "neighbour", "split"}


def test_weights_are_ignored_unless_asked_for_and_the_summary_says_so(device):
    weighted, plain = (
        sample_sbm(example("karate", weighted=weighted), **BRIEF, device=device.name)
        for weighted in (True, False)
    )
    counted = sample_sbm(example("karate"), **BRIEF, weights="counts", device=device.name)
    assert np.array_equal(weighted.labels, plain.labels)
    assert "Weights were ignored" in repr(weighted)
    assert "Weights" not in repr(plain) + repr(counted)
    expected = log_weight(example("karate"), counted.labels)
    assert counted.samples.score.to_numpy() == pytest.approx(expected)


def test_only_the_seed_changes_the_samples(device, monkeypatch):
    table = example("karate").edges
    first = sample_sbm(table, **BRIEF, device=device.name)
    other = sample_sbm(table, **BRIEF, random_state=1, device=device.name)
    monkeypatch.setattr(device, "usable_bytes", lambda: 1)
    shuffled = sample_sbm(table.sample(frac=1, random_state=0), **BRIEF, device=device.name)
    assert np.array_equal(first.labels, shuffled.labels)
    assert not np.array_equal(first.labels, other.labels)


@pytest.mark.parametrize(
    "graph",
    [
        nx.empty_graph(5),
        nx.path_graph(3),
        nx.star_graph(20),
        nx.complete_graph(9),
        nx.complete_multipartite_graph(5, 5, 5),
        nx.Graph([(0, 0), (1, 1), (2, 2)]),
        nx.Graph([(0, 1), (2, 3), (4, 5)]),
    ],
    ids=["no edges", "path", "star", "clique", "tripartite", "loops", "pairs"],
)
def test_degenerate_graphs(graph, device):
    ensemble = sample_sbm(graph, **BRIEF, device=device.name)
    expected = log_weight(read_graph(graph), ensemble.labels)
    assert ensemble.samples.score.to_numpy() == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_samples": 0}, "n_samples is 0"),
        ({"chains": 2.5}, "chains is 2.5"),
        ({"warmup": -1}, "warmup is -1"),
        ({"thin": 0}, "thin is 0"),
        ({"moves": "all"}, "moves is 'all'"),
        ({"weights": True}, "weights is True"),
        ({"start": 3}, "start is a int"),
        ({"random_state": None}, "random_state is None"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        sample_sbm(g7(), **options)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([(0, 1)], "3 vertices"),
        ([(0, 1, 0.5), (1, 2, 1)], "whole numbers"),
        ([(0, 1, 2e9), (1, 2, 1)], "scale the weights"),
    ],
)
def test_graphs_that_the_model_cannot_take_are_refused(rows, message, device):
    with pytest.raises(InputError, match=message):
        sample_sbm(edge_table(rows), weights="counts", device=device.name)


def test_too_many_samples_are_refused_before_any_work(device):
    with pytest.raises(OutOfMemoryError, match="lower n_samples"):
        sample_sbm(nx.path_graph(1000), n_samples=2 * 10**9, device=device.name)


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("name", "expected"),
    [("karate", {1: 0.14, 2: 0.37, 3: 0.30, 4: 0.14}), ("lesmis", {5: 0.20, 6: 0.65, 7: 0.13})],
)
def test_the_posterior_on_k(name, expected, device):
    diagnostics = sample_sbm(example(name), n_samples=4000, device=device.name).diagnostics
    found = diagnostics.k_posterior.set_index("k").probability
    assert found[list(expected)].to_dict() == pytest.approx(expected, abs=0.03)
    assert diagnostics.converged
    assert diagnostics.advice is None
    assert 1000 < diagnostics.ess < 5000


@pytest.mark.heavy
def test_the_best_division_of_the_ring_by_the_papers_score_is_five_arcs(device):
    ensemble = sample_sbm(ring_of_cliques(20, 5).edges, n_samples=2000, device=device.name)
    best = ensemble.labels[ensemble.samples.paper_score.argmax()]
    assert ensemble.samples.paper_score.max() == pytest.approx(-216.076, abs=1e-3)
    assert np.bincount(best).tolist() == [20] * 5
    assert (best != np.roll(best, 1)).sum() == 5


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("n_vertices", "group_size", "mixing", "least"),
    [
        (10_000, 500, 0.3, 0.99),
        (9000, 60, 0.1, 0.99),
        (3000, 750, 0.65, 0.35),
        (3000, 1500, 0.68, 0.1),
    ],
    ids=["clear", "many", "too faint for Louvain", "below the score of one group"],
)
def test_planted_groups_are_recovered(n_vertices, group_size, mixing, least, device):
    edges, truth = planted(n_vertices, group_size=group_size, mixing=mixing)
    ensemble = sample_sbm(edges, n_samples=8, thin=1, device=device.name)
    assert match(ensemble, truth.group) > least


@pytest.mark.heavy
@pytest.mark.parametrize(("n_vertices", "n_communities"), [(4000, 1), (4000, 5)])
def test_the_sides_of_a_bipartite_graph_are_found(n_vertices, n_communities, device):
    graph, truth = two_sided(n_vertices, 10, n_communities)
    assert match(sample_sbm(graph, n_samples=8, thin=1, device=device.name), truth) > 0.97


@pytest.mark.heavy
def test_a_random_graph_has_one_group(device):
    ensemble = sample_sbm(planted(3000, mixing=1).edges, n_samples=40, thin=1, device=device.name)
    assert ensemble.samples.k.median() == 1


@pytest.mark.heavy
@pytest.mark.parametrize("n_vertices", [90, 600])
def test_a_cycle_of_groups_is_found_by_its_directions_alone(n_vertices, device):
    graph, truth = directed_cycle(n_vertices)
    options = {"n_samples": 8, "thin": 1, "device": device.name}
    directed, undirected = sample_sbm(graph, **options), sample_sbm(graph.edges, **options)

    assert match(directed, truth) > 0.95
    assert match(undirected, truth) < 0.1
    assert "directions ignored" not in repr(directed) + repr(directed.modes()[0])


@pytest.mark.parametrize(("between", "method"), [(0.5, "frequency"), (0.0, "edge")])
def test_the_consensus_keeps_groups_that_link_only_to_each_other(between, method, device):
    rates = np.diag([0.5, 0.5, 0.5 - between, 0.5 - between]) + 0.01
    rates[2, 3] = rates[3, 2] = between
    graph = nx.stochastic_block_model([25] * 4, rates, seed=0)

    consensus = sample_sbm(graph, device=device.name, **BRIEF).consensus()

    assert sorted(map(sorted, consensus.as_sets())) == np.arange(100).reshape(4, 25).tolist()
    assert consensus.method == method


def test_the_score_of_a_partition_follows_the_directed_model(device):
    graph, truth = directed_cycle(30, degree=4)
    graph = read_graph(graph.arcs, weight=False, directed=True)
    found = score(graph, dict(enumerate(truth)), by="sbm", device=device.name)
    assert found == pytest.approx(log_weight(graph, truth)[0])


@pytest.mark.heavy
@pytest.mark.parametrize("moves", ["full", "paper"])
def test_chains_begin_at_a_given_start(moves, device):
    """No chain would come to this division by itself, nor leave it in one sweep."""
    cliques = nx.disjoint_union_all([nx.complete_graph(5)] * 40)
    start = {vertex: "ab"[vertex // 5 % 2] for vertex in cliques}
    options = {"n_samples": 2, "warmup": 0, "thin": 1, "moves": moves, "device": device.name}

    ensemble = sample_sbm(cliques, start=start, **options)

    assert match(ensemble, list(start.values())) > 0.3
    assert match(sample_sbm(cliques, **options), list(start.values())) < 0.3
    assert "began at the given start" in repr(ensemble)


@pytest.mark.heavy
def test_chains_that_never_leave_a_clear_answer_agree(device):
    cliques = nx.disjoint_union_all([nx.complete_graph(30)] * 3)
    diagnostics = sample_sbm(cliques, n_samples=40, thin=1, device=device.name).diagnostics
    assert (diagnostics.r_hat, diagnostics.ess, diagnostics.agreement) == (1, 40, 1)


@pytest.mark.parametrize("options", [{"n_samples": 1}, {"n_samples": 20, "chains": 1}])
def test_too_little_to_check_is_not_called_converged(options, device):
    diagnostics = sample_sbm(g7(), **options, warmup=0, thin=1, device=device.name).diagnostics
    assert math.isnan(diagnostics.r_hat)
    assert not diagnostics.converged
    assert "cannot be checked" in repr(diagnostics)
