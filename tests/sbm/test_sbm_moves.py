"""The kernel against enumeration and against recomputing the whole score."""

from dataclasses import replace

import numpy as np
import pytest
from known import random_table
from sbm_reference import (
    all_partitions,
    cycle7,
    d7,
    g7,
    g8,
    graph_from,
    log_likelihood,
    log_weight,
    partition_codes,
)
from scipy.special import logsumexp, softmax
from sklearn.metrics import adjusted_rand_score

from gpucommunity.backend import select_device, to_host
from gpucommunity.graph import read_graph
from gpucommunity.graph.datasets import example, planted
from gpucommunity.partition import number_by_size
from gpucommunity.sbm import _chains, _grid
from gpucommunity.sbm._chains import Leg, Sweep, advance
from gpucommunity.sbm._counts import score_of, sweep_roughly
from gpucommunity.sbm._model import Bundles, build_model

SWEEPS = {
    "paper": Sweep(paper_steps=7),
    "paper, but for hubs": Sweep(paper_steps=14, bundle_steps=4, most_arcs=2),
    "neighbour": Sweep(neighbour_steps=7),
    "bundle": Sweep(bundle_steps=4),
    "merge-split": Sweep(merge_splits=1.5),
}
EVERY_MOVE = Sweep(10, 30, 4, 1.5, inexact_merges=1)


def model_of(graph, device):
    """With arbitrary bundles, and each vertex as one so that bundle steps can reach any state."""
    n, rng = graph.n_vertices, np.random.default_rng(0)
    sets = [[v] for v in range(n)] + [rng.permutation(n)[: rng.integers(2, 6)] for _ in range(n)]
    offsets = device.asarray(np.cumsum([0, *map(len, sets)]))
    bundles = Bundles(offsets, device.asarray(np.concatenate(sets), np.int32), len(sets))
    return replace(build_model(graph, "counts", device), bundles=bundles)


def multigraph(scale=1, directed=False):
    """Loops, hubs, parallel edges and vertices without an edge."""
    table = random_table(3)
    table["weight"] = np.ceil(table.weight) * scale
    return read_graph(table, vertices=np.arange(64), directed=directed, device="cpu")


def random_labels(n_chains, n_vertices, device, most=12):
    rng = np.random.default_rng(1)
    labels = rng.integers(rng.integers(1, most, (n_chains, 1)), size=(n_chains, n_vertices))
    return number_by_size(device.asarray(labels, np.int32), device)


def test_the_reference_gives_the_known_weights():
    halves = [[0] * 8, [0] * 4 + [1] * 4]
    assert log_weight(g8(), halves) == pytest.approx([-24.2047489098, -26.0896658186])
    assert logsumexp(log_weight(g8(), all_partitions(8))) == pytest.approx(-22.6411242671)
    assert logsumexp(log_weight(g7(), all_partitions(7))) == pytest.approx(-22.1983254412)


@pytest.mark.parametrize(
    "graph", [g7, d7, multigraph, lambda: multigraph(100_000), lambda: multigraph(directed=True)]
)
def test_scores_match_the_formula(graph, device):
    graph = graph()
    labels = random_labels(20, graph.n_vertices, device)
    expected = log_weight(graph, to_host(labels))
    model = model_of(graph, device)
    scores = [score_of(model, row) for row in labels]
    assert scores == pytest.approx(expected, rel=1e-12, abs=1e-5)


def test_the_directed_likelihood_is_the_integral_over_its_parameters():
    """Rates are exponential, and each group's shares of the arcs out and in are uniform."""
    graph, rng, draws = (
        graph_from("01 12 20 02 33 23", 4, directed=True),
        np.random.default_rng(0),
        200_000,
    )
    arcs = np.zeros((4, 4))
    arcs[graph.arcs.source, graph.arcs.destination] = 1

    def integral(labels):
        k, is_member = labels.max() + 1, labels[:, None] == labels
        out, into = (
            each / (each @ is_member) * is_member.sum(axis=1)
            for each in rng.exponential(size=(2, draws, 4))
        )
        rates = rng.exponential(6 / 16, (draws, k, k))[:, labels[:, None], labels]
        means = out[:, :, None] * into[:, None, :] * rates
        return np.log((means**arcs * np.exp(-means)).prod(axis=(1, 2)).mean())

    partitions = np.array([[0, 0, 0, 0], [0, 0, 1, 1], [0, 1, 2, 0]])
    gaps = log_likelihood(graph, partitions) - [integral(labels) for labels in partitions]
    assert np.ptp(gaps) < 0.05


@pytest.mark.heavy
@pytest.mark.parametrize("graph", [g7, g8, d7, cycle7])
@pytest.mark.parametrize("move", SWEEPS)
def test_each_move_samples_the_exact_posterior(graph, move, device):
    graph = graph()
    sweep = SWEEPS[move]._replace(neighbour_steps=graph.n_vertices * (move == "neighbour"))
    assert_exact(graph, sweep, device)


@pytest.mark.heavy
def test_the_bounds_on_a_launch_keep_the_posterior(device, monkeypatch):
    """Each sweep is cut into several launches, and large groups neither merge nor split."""
    monkeypatch.setattr(_grid, "COST_PER_LAUNCH", 12)
    monkeypatch.setattr(_grid, "_LEAST_GRID", 500)
    assert _grid.stints_a_sweep(model_of(d7(), device)) == 2
    assert_exact(d7(), Sweep(3, 7, 1, merge_splits=1, most_members=4), device)


def assert_exact(graph, sweep, device):
    n, partitions = graph.n_vertices, all_partitions(graph.n_vertices)
    exact = softmax(log_weight(graph, partitions))
    start = device.xp.zeros((500, n), np.int32)
    trace = advance(model_of(graph, device), Leg(1, sweep, 210, 5, keeps_labels=True), start)
    seen = partition_codes(to_host(trace.labels)[:, 10:].reshape(-1, n))
    codes = partition_codes(partitions)
    order = np.argsort(codes)
    counts = np.bincount(order[np.searchsorted(codes[order], seen)], minlength=len(codes))

    independent = np.random.default_rng(0).multinomial(len(seen), exact, 10)
    noise = abs(independent / len(seen) - exact).sum(axis=1).mean()
    assert abs(counts / len(seen) - exact).sum() < 1.2 * noise
    k = partitions.max(axis=1)
    assert np.bincount(k, counts / len(seen)) == pytest.approx(np.bincount(k, exact), abs=0.008)


def test_the_papers_step_passes_over_hubs(device):
    model = model_of(example("karate", weighted=False), device)
    is_hub = np.diff(to_host(model.adjacency.offsets)) > 9
    apart = device.asarray(np.where(is_hub, np.cumsum(is_hub), 0), np.int32)[None]
    trace = advance(model, Leg(8, Sweep(34, most_arcs=9), 10, 1, keeps_labels=True), apart)
    assert trace.accepted.sum() > 0
    assert all(len(set(row[is_hub])) == is_hub.sum() for row in to_host(trace.labels)[0])


@pytest.mark.heavy
def test_merges_and_splits_of_large_groups_agree_with_single_steps(device):
    """Only groups of many members take the spectral start and let their cached sums age."""
    model = model_of(example("karate", weighted=False), device)
    start = device.xp.zeros((40, 34), np.int32)
    shares = [
        np.bincount(advance(model, Leg(2, sweep, 400, 5), start).k[:, 40:].ravel())[1:5] / 14_400
        for sweep in (Sweep(34, 34), Sweep(merge_splits=1))
    ]
    assert shares[0] == pytest.approx(shares[1], abs=0.04)


@pytest.mark.parametrize(("scale", "directed"), [(1, False), (3000, False), (1, True)])
@pytest.mark.parametrize("move", SWEEPS)
def test_predicted_gains_match_a_full_recomputation(move, scale, directed, device, emulated):
    graph = multigraph(scale, directed)
    model, start = model_of(graph, device), random_labels(12 if emulated else 200, 64, device)
    # One sweep tests a few steps from fresh sums, and several test the sums that are kept current.
    for n_sweeps in (1, 8):
        trace = advance(model, Leg(3, SWEEPS[move], 1, n_sweeps), start)
        change = log_likelihood(graph, to_host(trace.end)) - log_likelihood(graph, to_host(start))
        assert trace.accepted.sum() > 0
        assert trace.gain.sum(axis=1) == pytest.approx(change, abs=1e-3 * scale)
        assert trace.score[:, 0] == pytest.approx(log_weight(graph, to_host(trace.end)), abs=1e-4)


def test_inexact_merges_join_the_halves_of_a_group_and_no_real_groups(device):
    edges, truth = planted(400)
    halves = device.asarray(2 * truth.group.to_numpy() + np.arange(400) % 2, np.int32)[None]
    model = build_model(read_graph(edges), "ignore", device)
    end = advance(model, Leg(7, Sweep(inexact_merges=300), 1, 1), halves).end
    assert adjusted_rand_score(truth.group, to_host(end)[0]) == 1


@pytest.mark.parametrize("directed", [False, True])
def test_rough_sweeps_put_strays_back(directed, device):
    edges, truth = planted(400, mixing=0.15)
    model = build_model(read_graph(edges, directed=directed), "ignore", device)
    strayed = (truth.group.to_numpy() + (np.arange(400) % 5 == 0)) % 4
    end = sweep_roughly(model, device.asarray(strayed, np.int32)[None], 1, 0)
    assert adjusted_rand_score(truth.group, to_host(end)[0]) > 0.99


def test_a_range_of_chains_runs_alone_as_it_does_among_others(device):
    model, start = model_of(multigraph(), device), random_labels(7, 64, device)
    leg = Leg(4, EVERY_MOVE, 2, 2, keeps_labels=True)
    together, apart = advance(model, leg, start), advance(model, leg, start[2:5], first_chain=2)
    assert np.array_equal(to_host(together.labels)[2:5], to_host(apart.labels))
    assert np.array_equal(together.score[2:5], apart.score)


def test_chains_that_take_turns_on_the_grid_run_as_they_do_side_by_side(device, monkeypatch):
    model, start = model_of(multigraph(), device), random_labels(5, 64, device)
    leg = Leg(4, EVERY_MOVE, 2, 2, keeps_labels=True)
    together = advance(model, leg, start)
    monkeypatch.setattr(_chains, "plan_grid", lambda *_: (device.narrow, 32, 2))
    assert np.array_equal(to_host(together.labels), to_host(advance(model, leg, start).labels))


def test_growing_the_workspace_changes_nothing(device, monkeypatch):
    model, start = model_of(multigraph(30), device), device.xp.zeros((3, 64), np.int32)
    leg = Leg(5, EVERY_MOVE._replace(merge_splits=8, inexact_merges=0), 2, 5, keeps_labels=True)
    grown = advance(model, leg, start)
    assert grown.k.max() > _grid.capacity_for(1)
    monkeypatch.setattr(_chains, "capacity_for", lambda k: 68)
    roomy = advance(model, leg, start)
    assert np.array_equal(to_host(grown.labels), to_host(roomy.labels))
    assert np.array_equal(grown.accepted, roomy.accepted)


@pytest.mark.gpu
@pytest.mark.parametrize(
    "graph",
    [d7, lambda: multigraph(directed=True), lambda: example("lesmis", weighted=False)],
)
@pytest.mark.parametrize("fewest_for_a_block", [0, 1000], ids=["block", "warp"])
def test_many_lanes_follow_the_path_of_one(graph, fewest_for_a_block, monkeypatch):
    monkeypatch.setattr(_grid, "_FEWEST_VERTICES_FOR_A_BLOCK", fewest_for_a_block)
    graph = graph()
    leg = Leg(6, EVERY_MOVE._replace(neighbour_steps=graph.n_vertices), 3, 3, keeps_labels=True)
    cpu, gpu = (
        advance(model_of(graph, device), leg, random_labels(2, graph.n_vertices, device, most=50))
        for device in map(select_device, ("cpu", "gpu"))
    )
    assert np.array_equal(cpu.labels, to_host(gpu.labels))
    assert np.array_equal(cpu.proposed, gpu.proposed)
    assert cpu.score == pytest.approx(gpu.score)
