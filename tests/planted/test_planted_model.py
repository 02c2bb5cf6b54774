"""The planted-partition model's kernels, against plain array code and recomputation."""

import numpy as np
import pytest
from known import edge_table, random_table
from scipy.special import gammaln

from gpucommunity import read_graph
from gpucommunity.backend import to_host
from gpucommunity.graph import datasets
from gpucommunity.planted import EVIDENCE_UNIT, Fit, Links
from gpucommunity.planted._heat_bath import heat_bath
from gpucommunity.planted._merges import merge_alike, worthwhile_merges


def planted_links(device, **options):
    edges, truth = datasets.planted(1200, **options)
    graph = read_graph(edges.drop_duplicates(), vertices=truth.vertex)
    return Links.of(graph, device), truth.sort_values("vertex").group.to_numpy(np.int32).copy()


def fitted(links, labels):
    return Fit.of(links, links.device.asarray(labels, np.int32))


def plain_nats(source, destination, labels):
    """The description length as the paper has it, for a graph with no weights."""
    m, k = len(source), labels.max() + 1
    degree = np.bincount(np.r_[source, destination], minlength=len(labels))
    size, volume = np.bincount(labels), np.bincount(labels, degree)
    inside = np.bincount(labels[source], labels[source] == labels[destination], k)
    expected, n = volume**2 / (4 * m), size.sum()
    between = m - inside.sum(), m - expected.sum()
    rate = (between[0] + 1) / (between[1] + 1)

    def poisson(count, exposure, shape, prior):
        posterior = gammaln(count + shape) - (count + shape) * np.log(exposure + prior)
        return posterior - gammaln(shape) + shape * np.log(prior)

    prior = 8 / (rate + 2 * max(m * (1 - rate), 1) / volume)
    labelling = gammaln(n + 1) + gammaln(n) - gammaln(k) - gammaln(n - k + 1) - gammaln(k + 1)
    communities = gammaln(size + 1) + poisson(inside, expected, 8, prior)
    return communities.sum() + poisson(*between, 1, 1) - labelling + m


@pytest.mark.parametrize("seed", range(3))
def test_each_run_is_fitted_to_the_links_that_it_sees(device, seed):
    rng = np.random.default_rng(seed)
    table = random_table(seed, n=60, rows=900).iloc[:, :2].drop_duplicates()
    graph = read_graph(read_graph(table).edges, weight=False)
    folds = rng.integers(3, size=graph.n_edges).astype(np.uint8)
    labels = (np.stack([rng.permutation(60) for _ in range(2)]) % [[4], [7]]).astype(np.int32)

    links = Links.of(graph, device).hiding(device.asarray(folds))
    fit = Fit(links, device.asarray(labels), 7, first_fold=1)

    source, destination, _ = map(to_host, graph.edges_on(device))
    for run, own in enumerate(labels):
        seen = (folds != 1 + run) & (source != destination)
        expected = plain_nats(source[seen], destination[seen], own)
        assert fit.whole.n_links[run] == seen.sum()
        assert fit.whole.nats_saved[run] == pytest.approx(expected, abs=0.05)


def test_the_truth_saves_nats_and_chance_does_not(device):
    links, truth = planted_links(device)
    scrambled = np.random.default_rng(0).permutation(truth)

    nats = [fitted(links, labels).whole.nats_saved[0] for labels in (truth, scrambled, 0 * truth)]

    assert nats[0] > len(truth) > 0 > nats[1]
    assert abs(nats[2]) < 5


def test_a_merge_gains_the_change_in_description_length_less_what_their_own_rate_explains(device):
    links, truth = planted_links(device)
    halved = np.where((truth == 0) & (np.arange(len(truth)) % 2 == 0), truth.max() + 1, truth)
    apart, whole = fitted(links, halved), fitted(links, truth)

    merges = worthwhile_merges(apart)

    inside, (a, b) = float(whole.inside[0, 0]), to_host(apart.volume)[0, [0, -1]]
    count, m = inside - to_host(apart.inside)[0, [0, -1]].sum(), apart.whole.n_links[0]
    exposure, prior, rate = (
        a * b / 2 / m,
        (a + b) ** 2 / 4 / m / inside,
        np.sqrt(apart.whole.rate_between * whole.whole.rate_between)[0],
    )
    own = gammaln(count + 1) - (count + 1) * np.log(exposure + prior) + np.log(prior)
    common = count * np.log(rate) - rate * exposure
    change = whole.whole.nats_saved[0] - apart.whole.nats_saved[0]
    assert [to_host(end).tolist() for end in merges[:2]] == [[0], [halved.max()]]
    _, gain = to_host(merges.priorities).view(np.float32)
    assert gain == pytest.approx(change - (own - 3 - common), rel=0.1)


def test_halves_of_a_group_merge_and_true_groups_do_not(device):
    links, truth = planted_links(device)
    halved = np.where((truth == 0) & (np.arange(len(truth)) % 2 == 0), truth.max() + 1, truth)

    for labels in truth, halved:
        merged = to_host(merge_alike(fitted(links, labels)).labels[0])
        assert len(set(zip(merged, truth, strict=True))) == len(set(merged)) == len(set(truth))


def test_the_heat_bath_draws_from_the_models_conditional(device):
    """Many like vertices each link to two cliques, which are too tight to lose a member."""
    cliques = [range(30), range(30, 70)]
    rows = [(u, v, 5) for clique in cliques for u in clique for v in clique if u < v]
    torn = np.arange(70, 170)
    rows += [row for v in torn for row in ((v, v % 30, 1), (v, 30 + v % 40, 5))]
    labels = np.r_[[0] * 30, [1] * 40, torn % 2]
    fit = fitted(Links.of(read_graph(edge_table(rows)), device), labels)
    states = device.xp.empty((170, 60), np.int32)

    last = heat_bath(fit, np.ones(1, np.uint64), 60, n_cold=3, states=states)

    states, degree = to_host(states).T[10:], to_host(fit.degree[0])
    affinity, crowding, evidence = (
        to_host(a[0, :2]) for a in (fit.affinity, fit.crowding, fit.bin_evidence)
    )
    size, volume = (np.mean([np.bincount(s, w) for s in states], 0) for w in (None, degree))
    odds = size * np.exp(affinity + evidence * EVIDENCE_UNIT - 2 * volume * crowding)
    assert (states[:, :70] == labels[:70]).all()
    assert 0.003 < odds[0] / odds.sum() < 0.997
    assert (states[:, torn] == 0).mean() == pytest.approx(odds[0] / odds.sum(), rel=0.25)
    assert set(to_host(last)[0, torn]) == {odds.argmax()}
