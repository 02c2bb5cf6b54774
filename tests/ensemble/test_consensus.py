from itertools import combinations
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from known import BRIDGE, TRIANGLES, edge_table, groups, sets
from samples import community_of, noisy_labels

from gpucommunity import Ensemble, InputError
from gpucommunity.backend import to_host
from gpucommunity.ensemble._communities import Communities
from gpucommunity.ensemble.consensus import _costs, _members, _search
from gpucommunity.ensemble.consensus._candidate import Candidate
from gpucommunity.ensemble.consensus._costs import Objective, fraction, frequency
from gpucommunity.ensemble.consensus._merges import merge_greedily, price_merges
from gpucommunity.ensemble.consensus._moves import price_moves


def variation(size, sample_size, overlap):
    return np.log(size / overlap) + np.log(sample_size / overlap)


each_cost = pytest.mark.parametrize("cost", [frequency, fraction, variation])


def plain_cost(labels, samples, cost):
    ours = labels[:, None] == labels
    theirs = samples[:, :, None] == samples[:, None, :]
    return cost(ours.sum(1), theirs.sum(2), (ours & theirs).sum(2)).sum(1).mean()


def plain_greedy(samples, cost):
    labels = np.arange(samples.shape[1])
    while True:
        merges = [np.where(labels == b, a, labels) for a, b in combinations(np.unique(labels), 2)]
        best = min([labels, *merges], key=lambda trial: round(plain_cost(trial, samples, cost), 9))
        if best is labels:
            return labels
        labels = best


def objective_for(samples, cost, device):
    partitions = Ensemble.from_labels(samples, device=device.name)._data.partitions
    return Objective(Communities(partitions, device), cost)


@pytest.fixture
def treated_as_large(monkeypatch):
    monkeypatch.setattr(_search, "_AFFORDABLE_LOOKUPS", 0)
    monkeypatch.setattr(_members, "_AFFORDABLE_LOOKUPS", 0)


def test_the_costs_are_those_of_the_paper():
    samples = noisy_labels(0)
    ensemble = Ensemble.from_labels(samples, device="cpu")
    formulas = {
        "frequency": lambda a, b: len(a | b) - len(a & b),
        "fraction": lambda a, b: 1 - len(a & b) / len(a | b),
    }
    for method, formula in formulas.items():
        found = ensemble.consensus(method=method)
        costs = [
            formula(community_of(found.labels, vertex), community_of(sample, vertex))
            for sample in samples
            for vertex in range(len(sample))
        ]
        assert found.cost == pytest.approx(sum(costs) / len(samples))


@each_cost
def test_changes_equal_recomputed_costs(device, cost):
    samples = noisy_labels(1, n_samples=40)
    labels = np.array([0, 1, 2, 0, 1, 2, 0, 1, 0, 0, 3, 1, 2, 4])
    candidate = Candidate.of(objective_for(samples, cost, device), device.asarray(labels))
    merges = np.array(list(combinations(range(5), 2)))
    moves = np.array([(v, b) for v in range(14) for b in range(6) if b != labels[v]])

    def change(labels_after):
        return 40 * (plain_cost(labels_after, samples, cost) - plain_cost(labels, samples, cost))

    assert to_host(price_merges(candidate, *map(device.asarray, merges.T))) == pytest.approx(
        [change(np.where(labels == b, a, labels)) for a, b in merges], abs=1e-9
    )
    assert to_host(price_moves(candidate, *map(device.asarray, moves.T))) == pytest.approx(
        [change(np.where(np.arange(14) == v, b, labels)) for v, b in moves], abs=1e-9
    )


@pytest.mark.parametrize("cells_per_item", [0, 10**6], ids=["by sorting", "in a table"])
def test_overlaps_equal_a_plain_count(device, monkeypatch, cells_per_item):
    monkeypatch.setattr(_costs, "_CELLS_PER_ITEM", cells_per_item)
    objective = objective_for(noisy_labels(5, n_samples=200, n=600), frequency, device)
    labels = np.random.default_rng(0).choice(4, 600, p=[0.1, 0.7, 0.1, 0.1])
    starts, members = map(to_host, objective.communities.members)
    plain = np.array(
        [np.bincount(labels[one], minlength=4) for one in np.split(members, starts[1:-1])]
    ).T

    candidate = Candidate.of(objective, device.asarray(labels))

    groups, communities = plain.nonzero()
    assert to_host(candidate.cells).tolist() == (groups << 32 | communities).tolist()
    assert to_host(candidate.overlaps).tolist() == plain[plain > 0].tolist()


@each_cost
@pytest.mark.parametrize("seed", range(2))
def test_greedy_merging_follows_the_paper(device, cost, seed):
    samples = noisy_labels(seed, n=11)
    alone = Candidate.of(objective_for(samples, cost, device), device.xp.arange(11))

    expected = np.unique(plain_greedy(samples, cost), return_inverse=True)[1]

    assert to_host(merge_greedily(alone).labels).tolist() == expected.tolist()


@each_cost
@pytest.mark.parametrize("seed", range(5))
def test_no_member_greedy_result_or_single_move_is_cheaper(cost, seed):
    samples = noisy_labels(seed, n=12, noise=0.2 * seed)

    found = Ensemble.from_labels(samples, device="cpu").consensus(cost)

    moves = [np.where(np.arange(12) == v, b, found.labels) for v in range(12) for b in range(12)]
    rivals = [*samples, plain_greedy(samples, cost), *moves]
    assert found.cost == pytest.approx(plain_cost(found.labels, samples, cost))
    assert found.cost <= min(plain_cost(rival, samples, cost) for rival in rivals) + 1e-9


@pytest.mark.parametrize("cost", [frequency, fraction])
def test_the_search_for_large_ensembles_finds_what_no_sample_shows(device, treated_as_large, cost):
    samples = noisy_labels(2, n_samples=70, n=60, k=4, noise=0.15)
    samples[::6] += 5 * (np.arange(60) < 30)

    found = Ensemble.from_labels(samples, device=device.name).consensus(cost)

    assert groups(found.vertices) == sets(*(range(group, 60, 4) for group in range(4)))
    assert found.cost == pytest.approx(plain_cost(found.labels, samples, cost))
    assert found.degenerate is None


def test_an_exhaustive_search_prices_every_member(device, treated_as_large):
    samples = noisy_labels(3, n_samples=60, noise=0.8)
    objective = objective_for(samples, fraction, device)

    cheapest = _members.cheapest_member(objective, np.random.default_rng(0), exhaustive=True)

    assert plain_cost(to_host(cheapest), samples, fraction) == pytest.approx(
        min(plain_cost(sample, samples, fraction) for sample in samples)
    )


def test_batch_size_changes_nothing(device, monkeypatch):
    ensemble = Ensemble.from_labels(noisy_labels(4, noise=0.6), device=device.name)
    whole = ensemble.consensus("fraction")
    monkeypatch.setattr(device, "best_batch_bytes", 10_000)

    pieced = ensemble.consensus("fraction")

    assert (pieced.cost, pieced.labels.tolist()) == (whole.cost, whole.labels.tolist())


def test_the_default_uses_edges_if_there_are_any(device):
    samples = [[0, 0, 0, 1, 1, 1]] * 3 + [[0, 0, 1, 1, 1, 1]]
    graph = edge_table([*TRIANGLES, BRIDGE])
    ensemble = Ensemble.from_labels(samples, graph=graph, device=device.name)

    found, bare = (
        ensemble.consensus(),
        Ensemble.from_labels(samples, device=device.name).consensus(),
    )

    assert (found.method, found.cost, bare.method) == ("edge", 0.75, "frequency")
    assert groups(found.vertices) == groups(bare.vertices) == sets((0, 1, 2), (3, 4, 5))
    assert ensemble.consensus(resolution=0).degenerate == "lump"


def test_a_large_loose_community_is_not_gathered_one_vertex_a_round(monkeypatch):
    merge = Mock(wraps=_search._merge)
    monkeypatch.setattr(_search, "_merge", merge)
    strays = np.random.default_rng(0).random((10, 1000)) < 0.1
    samples = strays * np.arange(1, 1001)

    found = Ensemble.from_labels(samples, device="cpu").consensus("fraction")

    assert (found.labels[strays.sum(axis=0) < 3] == 0).all()
    assert merge.call_count < 150


@pytest.mark.parametrize(("method", "expected"), [("frequency", "dust"), ("fraction", "lump")])
def test_a_collapse_is_named(method, expected):
    samples = np.random.default_rng(0).integers(4, size=(100, 40))

    found = Ensemble.from_labels(samples, device="cpu").consensus(method)

    assert found.degenerate == expected
    assert expected in found.warning
    assert "edge consensus" in repr(found)


@pytest.mark.parametrize("sample", [[0], [0, 0, 0], [0, 1, 2]])
@pytest.mark.parametrize("large", [False, True])
def test_a_unanimous_ensemble_is_its_own_consensus(device, request, sample, large):
    if large:
        request.getfixturevalue("treated_as_large")
    labels = pd.DataFrame([sample] * 2, columns=list("cab")[: len(sample)])

    found = Ensemble.from_labels(labels, device=device.name).consensus()

    assert found.vertices.partition.tolist() == sample
    assert found.vertices.vertex.tolist() == list(labels)
    assert (found.cost, found.degenerate) == (0, None)


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ("edge", "needs the graph"),
        ("freq", "method is 'freq'"),
        (lambda *sizes: 1.0, "shaped like"),
        (lambda *sizes: sizes[0] * np.nan, "finite"),
        (lambda candidate, sample: 0, "three arguments"),
    ],
)
def test_bad_methods_are_refused(method, message):
    with pytest.raises(InputError, match=message):
        Ensemble.from_labels(noisy_labels(0), device="cpu").consensus(method)
