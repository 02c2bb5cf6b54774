"""The planted-partition model's increments and kernels, against recomputation."""

from collections import Counter
from itertools import chain

import networkx as nx
import numpy as np
import pytest
from known import edge_table, random_table
from scipy.special import gammaln

from gpucommunity import read_graph
from gpucommunity.backend import to_host
from gpucommunity.detection._shuffle import _swap_heads, shuffled
from gpucommunity.graph import datasets
from gpucommunity.planted._heat_bath import heat_bath
from gpucommunity.planted._merges import _merge_gains, merge_alike
from gpucommunity.planted._model import EVIDENCE_UNIT, Fit, Links


def planted_links(device, **options):
    edges, truth = datasets.planted(1200, **options)
    graph = read_graph(edges.drop_duplicates(), vertices=truth.vertex)
    return Links(graph, device), truth.sort_values("vertex").group.to_numpy(np.int32)


def test_log_gamma(device):
    x = np.array([1, 1.5, 2, 7, 100, 1e9])

    found = planted_links(device)[0].log_gamma(device.asarray(x))

    assert to_host(found) == pytest.approx(gammaln(x), abs=2e-4, rel=1e-12)


def test_the_truth_saves_nats_and_chance_does_not(device):
    links, truth = planted_links(device)
    scrambled = np.random.default_rng(0).permutation(truth)

    assert Fit(links, device.asarray(truth)).is_convincing
    assert Fit(links, device.asarray(scrambled)).nats_saved < 0
    assert abs(Fit(links, device.asarray(0 * truth)).nats_saved) < 5


def test_a_merges_gain_is_the_change_in_description_length(device):
    links, truth = planted_links(device)
    halved = np.where((truth == 0) & (np.arange(len(truth)) % 2 == 0), truth.max() + 1, truth)
    split, whole = (Fit(links, device.asarray(labels, np.int32)) for labels in (halved, truth))

    first, second, gain = map(to_host, _merge_gains(split))

    assert (first.tolist(), second.tolist()) == ([0], [halved.max()])
    assert gain[0] == pytest.approx(whole.nats_saved - split.nats_saved, rel=0.1)


def test_true_groups_do_not_merge(device):
    links, truth = planted_links(device, mixing=0.6)

    assert np.array_equal(to_host(merge_alike(Fit(links, device.asarray(truth)))), truth)


def test_lumpiness_tells_slices_of_a_lattice_from_planted_groups(device):
    links, truth = planted_links(device)
    lattice = read_graph(nx.watts_strogatz_graph(600, 10, 0))
    slices = np.arange(600, dtype=np.int32) // 50

    assert Fit(links, device.asarray(truth)).lumpiness() == pytest.approx(1, abs=0.15)
    assert Fit(Links(lattice, device), device.asarray(slices)).lumpiness() > 4


def test_the_heat_bath_draws_from_the_models_conditional(device):
    """Many like vertices each link to two cliques, which are too tight to lose a member."""
    cliques = [range(30), range(30, 70)]
    rows = [(u, v, 5) for clique in cliques for u in clique for v in clique if u < v]
    torn = np.arange(70, 170)
    rows += [row for v in torn for row in ((v, v % 30, 1), (v, 30 + v % 40, 5))]
    labels = np.r_[[0] * 30, [1] * 40, torn % 2].astype(np.int32)
    fit = Fit(Links(read_graph(edge_table(rows)), device), device.asarray(labels))

    states = np.array([to_host(sweep.state).copy() for sweep in heat_bath(fit, 60, key=1)])[10:]

    affinity, crowding, evidence = map(to_host, (fit.affinity, fit.crowding, fit.bin_evidence))
    degree = to_host(fit.links.degree)
    size, volume = (np.mean([np.bincount(s, w) for s in states], 0) for w in (None, degree))
    odds = size * np.exp(affinity + evidence * EVIDENCE_UNIT - 2 * volume * crowding)
    assert (states[:, :70] == labels[:70]).all()
    assert 0.003 < odds[0] / odds.sum() < 0.997
    assert (states[:, torn] == 0).mean() == pytest.approx(odds[0] / odds.sum(), rel=0.25)


@pytest.mark.parametrize("rows", [1, 2, 50, 2001])
def test_a_shuffle_keeps_degrees_weights_and_loops_and_little_else(device, rows):
    graph = read_graph(random_table(rows, n=400, rows=rows))

    before, after = graph.edges, shuffled(graph, 1, device).edges

    def pairs(edges):
        return list(zip(edges.source, edges.destination, strict=True))

    assert Counter(np.ravel(pairs(after))) == Counter(np.ravel(pairs(before)))
    assert sorted(after.weight) == sorted(before.weight)
    assert pairs(after) == sorted(set(pairs(after)))
    assert len(set(pairs(after)) & set(pairs(before))) < 3 + 0.2 * rows


@pytest.mark.parametrize(("n", "n_edges"), [(4, 2), (5, 7), (30, 300), (300, 1001)])
def test_swaps_equal_a_plain_loop(device, n, n_edges):
    pairs = np.random.default_rng(n).permutation(np.transpose(np.triu_indices(n, 1)))[:n_edges]
    tails, heads = pairs.T.tolist()
    found = device.asarray(np.array(heads, np.int32))

    _swap_heads(device.asarray(np.array(tails, np.int32)), found, device)

    half = n_edges // 2
    for shift in range(4):
        swaps = [(a, half + (a - shift) % half) for a in range(half)]
        offers = [
            [frozenset((tails[a], heads[b])), frozenset((tails[b], heads[a]))] for a, b in swaps
        ]
        seen = Counter([*map(frozenset, zip(tails, heads, strict=True)), *chain(*offers)])
        for (a, b), offer in zip(swaps, offers, strict=True):
            if all(len(pair) == 2 and seen[pair] == 1 for pair in offer):
                heads[a], heads[b] = heads[b], heads[a]
    assert to_host(found).tolist() == heads
