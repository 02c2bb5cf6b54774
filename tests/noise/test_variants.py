"""The pool's generators, against the formulas and a literal reading of the placement rule."""

from collections import Counter, defaultdict
from itertools import product

import numpy as np
import pandas as pd
import pytest
from known import random_table
from scipy import stats

from gpucommunity import read_graph
from gpucommunity.backend import sample_keys, select_device, to_host
from gpucommunity.noise import sample_pool
from gpucommunity.noise._generator import Generator
from gpucommunity.noise._variants import Variants, links_of


def draws(weights, p_b, n, device):
    """Variants by weights."""
    graph = read_graph([(0, end, weight) for end, weight in enumerate(weights, 1)], device="cpu")
    keys = device.asarray(sample_keys(1, range(n)))
    return to_host(Variants.draw(graph, keys, device, p_b=p_b, unit=1, scale=1).counts)


def counted_graph(seed, directed, n=24, rows=90):
    table = random_table(seed, n, rows)
    return read_graph(table.assign(weight=np.ceil(table.weight)), directed=directed, device="cpu")


def drawn_variants(pool):
    generator = Generator.of(pool.graph, pool.settings, pool._hierarchy, pool._data.device)
    keys = pool._data.device.asarray(sample_keys(2, range(pool.n_samples)))
    return generator.variants(pool.graph, keys, pool._data.device)


def test_a_single_record_is_dropped_kept_or_doubled():
    shares = np.bincount(draws([1], 0.875, 400_000, select_device("cpu")).astype(int)[:, 0]) / 4e5
    assert shares == pytest.approx([7 / 64, 50 / 64, 7 / 64], abs=0.002)


@pytest.mark.parametrize("p_b", [0.001, 0.3, 0.5, 0.875, 0.9999])
@pytest.mark.parametrize("weight", [0.4, 3, 7, 21, 71, 1000, 1e6, 1e12])
def test_a_weight_is_a_binomial_plus_a_bernoulli(weight, p_b):
    sample = draws([weight], p_b, 100_000, select_device("cpu"))[:, 0]
    trials = np.floor(weight / p_b + 1e-9)
    rest = np.clip(weight - trials * p_b, 0, 1)
    cuts = np.unique(np.quantile(sample, np.linspace(0.001, 0.999, 40), method="lower"))
    below = sum(
        chance * stats.binom.cdf(cuts - extra, trials, p_b)
        for extra, chance in [(0, 1 - rest), (1, rest)]
    )
    expected = np.diff(below, prepend=0, append=1) * len(sample)
    seen = np.bincount(np.searchsorted(cuts, sample), minlength=len(expected))
    possible = expected > 1e-6
    assert not seen[~possible].any()
    misfit = ((seen - expected)[possible] ** 2 / expected[possible]).sum()
    assert misfit < stats.chi2.isf(1e-4, max(possible.sum() - 1, 1))


@pytest.mark.parametrize(("weight", "p_b"), [(1e17, 0.875), (1e23, 0.5), (50, 1e-300)])
def test_extreme_draws_keep_their_mean_and_variance(weight, p_b):
    sample = draws([weight], p_b, 50_000, select_device("cpu"))[:, 0]
    assert stats.describe((sample - weight) / np.sqrt(weight * (1 - p_b)))[2:4] == pytest.approx(
        (0, 1), abs=0.025
    )


def test_whole_weights_do_not_change_without_noise(device):
    weights = [1, 2, 7, 1e12, 1e300]
    assert (draws(weights, 1, 3, device) == weights).all()


@pytest.mark.gpu
def test_both_devices_draw_the_same_bits():
    on_cpu, on_gpu = (
        draws(np.logspace(-1, 25, 200), 0.7, 20, select_device(name)) for name in ("cpu", "gpu")
    )
    assert (on_cpu == on_gpu).all()


def place_literally(links, counts, classes, directed):
    blocks, placed = defaultdict(list), Counter()
    for u, v, weight, count in sorted(zip(*links, counts, strict=True), key=lambda row: -row[2]):
        if u == v:
            placed[u, v] = count
            continue
        if not directed and classes[u] > classes[v]:
            u, v = v, u
        blocks[classes[u], classes[v]].append((u, v, weight, count))
    name = tuple if directed else lambda pair: tuple(sorted(pair))
    for (first, second), rows in blocks.items():
        out = Counter()
        into = Counter() if directed else out
        for u, v, weight, _ in rows:
            out[u] += weight
            into[v] += weight
        pairs = list(product(np.flatnonzero(classes == first), np.flatnonzero(classes == second)))
        for *_, count in rows:
            free = [(u, v) for u, v in pairs if u != v and name((u, v)) not in placed]
            u, v = max(free, key=lambda pair: out[pair[0]] + into[pair[1]])
            placed[name((u, v))] = count
            out[u] -= count
            into[v] -= count
    return +placed


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(("n", "rows", "n_groups"), [(24, 90, 3), (7, 150, 1), (60, 25, 2)])
def test_block_gives_each_weight_the_richest_unused_pair(device, directed, n, rows, n_groups):
    for seed in range(3):
        table = random_table(seed, n, rows)
        table["weight"] = np.ceil(table.weight)
        graph = read_graph(table, vertices=range(n), directed=directed, device="cpu")
        groups = dict(enumerate(np.random.default_rng(seed).integers(n_groups, size=n)))
        pool = sample_pool(
            graph, n_samples=4, p_b=0.3, generator="block", groups=groups, device=device.name
        )
        drawn, links = drawn_variants(pool), [*map(to_host, links_of(graph, device))]
        for variant, counts in zip(drawn.graphs(), to_host(drawn.counts), strict=True):
            found = (variant.arcs if directed else variant.edges).itertuples(index=False)
            expected = place_literally(links, counts, pool._hierarchy.classes(), directed)
            assert {(u, v): weight for u, v, weight in found} == expected


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("generator", ["inplace", "block"])
def test_louvain_gets_each_variant_with_opposite_arcs_summed(device, generator, directed):
    graph = counted_graph(0, directed)
    pool = sample_pool(graph, n_samples=3, generator=generator, device=device.name)
    drawn, n = drawn_variants(pool), graph.n_vertices
    batch = drawn.batch()
    starts, lengths, neighbours, weights = map(
        to_host, (batch.row_start, batch.row_length, batch.neighbours, batch.weights)
    )
    for i, variant in enumerate(drawn.graphs()):
        u, v, weight = map(to_host, variant.edges_on(device))
        expected, found = np.zeros((2, n, n))
        expected[u, v] = weight * drawn.scale
        expected += expected.T
        assert (to_host(batch.strength)[i * n :][:n] == expected.sum(axis=1)).all()
        assert int(batch.total[i]) == expected.sum()
        for vertex in range(n):
            row = starts[i * n + vertex] + np.arange(lengths[i * n + vertex])
            found[vertex, neighbours[row]] = weights[row]
        np.fill_diagonal(expected, 0)
        assert (found == expected).all()


def test_opposite_arcs_are_drawn_apart():
    graph = read_graph([("a", "b", 1), ("b", "a", 1)], directed=True)
    variants = sample_pool(graph, n_samples=600, device="cpu").variants(np.arange(600))
    one_way = np.mean([len(variant.arcs) == 1 for variant in variants])
    assert one_way == pytest.approx(2 * 7 / 64 * 57 / 64, abs=0.05)


def test_real_weights_are_counted_in_medians_and_keep_their_means():
    table = pd.DataFrame({"source": 0, "destination": [1, 2, 3], "weight": [0.001, 0.004, 0.03]})
    pool = sample_pool(table, n_samples=20_000, device="cpu")
    assert pool.settings.unit == 0.004
    means = drawn_variants(pool).counts.mean(axis=0) * pool.settings.unit
    assert means == pytest.approx(table.weight, rel=0.05)
