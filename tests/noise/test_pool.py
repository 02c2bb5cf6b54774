"""`sample_pool` and the `Pool`, as a user calls them."""

import json
import pickle
from collections import Counter
from dataclasses import asdict
from itertools import product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from known import BRIDGE, TRIANGLES, edge_table, groups, modularity, random_table, sets

from gpucommunity import InputError, louvain, read_graph
from gpucommunity.backend import select_device
from gpucommunity.graph import datasets
from gpucommunity.noise import likely_leaders, sample_pool
from gpucommunity.noise._generator import Generator, default_unit
from gpucommunity.noise._roles import cheapest_hierarchy

GENERATORS = ["inplace", "block"]
BARBELL = edge_table([(*edge, 9) for edge in TRIANGLES] + [BRIDGE])
HALVES = dict(enumerate("aaabbb"))


def small_pool(generator, device, directed=True, **options):
    graph = read_graph(random_table(1, 20, 50), directed=directed, device="cpu")
    if generator == "block":
        options["groups"] = {vertex: vertex % 3 for vertex in range(20)}
    return sample_pool(graph, n_samples=12, generator=generator, device=device, **options)


def sample_table(pool, i):
    return pd.DataFrame({"vertex": pool.vertex_ids, "partition": pool.labels[i]})


def count_roles(pool):
    """By every way of settling the ties."""
    columns = ["boss", "manager", "member", "followers"]
    counts = pd.DataFrame(0.0, index=pool.vertex_ids, columns=columns)
    whole = nx.from_pandas_edgelist(pool.graph.edges, "source", "destination")

    def strongest(vertices):
        return [v for v in vertices if strength[v] == max(strength[u] for u in vertices) > 0]

    for i in range(pool.n_samples):
        strength, communities = Counter(), {}
        for u, v, weight in pool.variant(i).edges.itertuples(index=False):
            strength[u] += round(weight / pool.settings.unit)
            strength[v] += round(weight / pool.settings.unit)
        for vertex, label in zip(pool.vertex_ids, pool.labels[i], strict=True):
            communities.setdefault(label, set()).add(vertex)
        for boss in (bosses := strongest(strength)):
            reach = len(nx.node_connected_component(whole, boss)) - 1
            counts.loc[boss] += np.array([1, 0, 0, reach]) / len(bosses)
            for members in communities.values():
                for manager in (tied := strongest(members - {boss})):
                    share = 1 / len(bosses) / len(tied)
                    counts.loc[manager] += np.array([0, 1, 0, len(members) - 1]) * share
    return counts.assign(member=pool.n_samples - counts.boss - counts.manager)


@pytest.mark.parametrize("generator", GENERATORS)
def test_a_pool_is_the_same_on_any_device_and_in_any_batches(device, generator, monkeypatch):
    expected = small_pool(generator, "cpu")
    monkeypatch.setattr(device, "usable_bytes", lambda: 35_000)
    pool = small_pool(generator, device.name)
    assert (pool.labels == expected.labels).all()
    pd.testing.assert_frame_equal(pool.samples, expected.samples, check_exact=True)
    pd.testing.assert_frame_equal(pool.roles(), expected.roles(), check_exact=True)
    pd.testing.assert_frame_equal(pool.distinct_variants(), expected.distinct_variants())


@pytest.mark.parametrize("generator", GENERATORS)
def test_the_seed_decides_a_pool_and_the_order_of_rows_does_not(generator):
    table = random_table(2)
    first, shuffled, reseeded = (
        sample_pool(rows, n_samples=20, generator=generator, random_state=seed, device="cpu").labels
        for rows, seed in [(table, 0), (table[::-1], 0), (table, 1)]
    )
    assert (first == shuffled).all()
    assert (first != reseeded).any()


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("generator", GENERATORS)
def test_each_sample_is_scored_on_its_variant_and_on_the_graph(device, generator, directed):
    pool = small_pool(generator, device.name, directed)
    for i in (0, 7, -1):
        variant, found = pool.variant(i), sample_table(pool, i)
        linked = found[found.vertex.isin(variant.edges[["source", "destination"]].stack())]
        assert (variant.n_vertices, variant.directed) == (pool.n_vertices, directed)
        sample = pool.samples.iloc[i]
        assert sample.variant_score == pytest.approx(modularity(variant.edges, linked))
        assert sample.score == pytest.approx(modularity(pool.graph.edges, found))


@pytest.mark.parametrize("generator", GENERATORS)
def test_role_shares_are_those_of_the_variants(device, generator):
    pool = small_pool(generator, device.name, p_b=0.3)
    roles, shares = pool.roles().set_index("vertex"), count_roles(pool) / pool.n_samples
    np.testing.assert_allclose(roles[shares.columns], shares, atol=1e-8)
    shares = shares.drop(columns="followers")
    bits = -(shares * np.log2(shares.where(shares > 0, 1))).sum(axis=1)
    np.testing.assert_allclose(roles.entropy, bits)
    np.testing.assert_allclose(roles.expected_loss, 1 - shares.max(axis=1), atol=1e-12)


@pytest.mark.parametrize("generator", GENERATORS)
def test_a_conditioned_pool_keeps_its_variants_and_roles(generator):
    pool = small_pool(generator, "cpu", p_b=0.3)
    with_0 = pool.labels == pool.labels[:, :1]
    moved = np.where(with_0[0], 0, with_0.sum(axis=0)).argmax()
    part = pool.condition(together=[(0, moved)])
    assert part.samples.variant.tolist() != list(range(part.n_samples))
    for i, row in enumerate(part.samples.variant):
        pd.testing.assert_frame_equal(part.variant(i).arcs, pool.variant(row).arcs)
    shares = count_roles(part) / part.n_samples
    np.testing.assert_allclose(part.roles()[shares.columns], shares)


@pytest.mark.parametrize("graph", [nx.barbell_graph(4, 0), nx.ring_of_cliques(3, 4)])
def test_equals_share_their_posts_evenly(graph, device):
    pool = sample_pool(graph, n_samples=2, p_b=1, device=device.name)
    roles, shares = pool.roles().set_index("vertex"), count_roles(pool) / 2
    np.testing.assert_allclose(roles[shares.columns], shares, atol=1e-8)
    assert roles.boss.max() <= 0.5


def test_an_isolated_pair_is_no_likely_leader_however_heavy():
    edges = datasets.example("karate").edges
    edges.loc[len(edges)] = 100, 101, 500
    roles = sample_pool(edges, n_samples=100).roles()

    assert roles[["boss", "manager"]].tail(2).to_numpy().tolist() == [[0.5, 0.5]] * 2
    assert set(likely_leaders(roles, 2).vertex) == {0, 33}


def test_the_default_unit_changes_gently_from_counts_to_measurements(device):
    whole = np.random.default_rng(0).integers(100, 300, 200).astype(float)
    units = [
        default_unit(device.asarray(whole + 0.5 * (np.arange(200) < changed)), device)
        for changed in range(201)
    ]

    assert units[:20] == [1] * 20
    assert units[-1] == np.median(whole) + 0.5
    assert np.abs(np.diff(np.log(units))).max() < 0.1


def test_a_loss_matrix_moves_the_assignment():
    pool = sample_pool([("ann", "bo", 20), ("bo", "cy", 2), ("cy", "di", 19)], device="cpu")
    missing_the_boss_is_dear = [[0, 50, 50], [1, 0, 1], [1, 1, 0]]
    plain, wary = pool.roles(), pool.roles(loss=missing_the_boss_is_dear)
    assert plain.role.tolist() == ["manager", "boss", "manager", "member"]
    assert wary.role.tolist() == ["manager", "boss", "boss", "member"]
    assert wary.expected_loss[2] == pytest.approx(1 - wary.boss[2])
    forced = pool.roles(loss=missing_the_boss_is_dear, within=pool.best())
    assert forced.role.tolist() == plain.role.tolist()


@pytest.mark.parametrize("seed", range(20))
def test_the_forced_hierarchy_is_the_cheapest_of_all(seed):
    rng = np.random.default_rng(seed)
    loss, group = rng.random((6, 3)), pd.factorize(rng.integers(4, size=6))[0]
    allowed = [
        roles
        for roles in product(range(3), repeat=6)
        if roles.count(0) == 1
        and sorted(g for g, role in zip(group, roles, strict=True) if role == 1)
        == sorted({g for g, role in zip(group, roles, strict=True) if role != 0})
    ]
    best = min(allowed, key=lambda roles: loss[range(6), roles].sum())
    assert tuple(cheapest_hierarchy(loss, group)) == best


@pytest.mark.parametrize("generator", GENERATORS)
def test_distinct_variants_are_counted_as_the_graphs_are(device, generator):
    graph = read_graph([(0, 1), (1, 0), (2, 3)], directed=True, device="cpu")
    options = {"groups": dict.fromkeys(range(4), 0), "roles": {}} if generator == "block" else {}
    pool = sample_pool(graph, n_samples=60, generator=generator, device=device.name, **options)
    graphs = [variant.arcs.to_numpy().tobytes() for variant in pool.variants(np.arange(60))]
    expected = [[graphs.index(each), count] for each, count in Counter(graphs).most_common()]
    assert pool.distinct_variants()[["sample", "count"]].to_numpy().tolist() == expected


def test_groups_and_roles_come_in_any_form():
    forms = [HALVES, pd.Series(HALVES), louvain(BARBELL), louvain(BARBELL).vertices[::-1], None]
    for given in forms:
        pool = sample_pool(BARBELL, n_samples=1, generator="block", groups=given, device="cpu")
        assert pool._hierarchy.classes().tolist() == [0, 0, 1, 2, 3, 3]
    roles = pd.DataFrame({"vertex": ["5", "0"], "role": ["boss", "manager"]})
    pool = sample_pool(BARBELL, n_samples=1, generator="block", roles=roles, device="cpu")
    assert pool._hierarchy.roles.tolist() == [1, 2, 2, 2, 2, 0]


@pytest.mark.parametrize("generator", GENERATORS)
@pytest.mark.parametrize("factor", [1e-300, 0.1, 1, 1e12, 1e300])
def test_clear_communities_survive_at_any_scale(generator, factor):
    table = edge_table([(*edge, 9) for edge in TRIANGLES] + [(*BRIDGE, 2)])
    table["weight"] *= factor
    pool = sample_pool(table, n_samples=30, generator=generator, device="cpu")
    assert groups(pool.best()) == sets({0, 1, 2}, {3, 4, 5})


@pytest.mark.parametrize("generator", GENERATORS)
@pytest.mark.parametrize("edges", [[], [(0, 0)]])
def test_vertices_without_neighbours_stay_alone(device, generator, edges):
    graph = nx.empty_graph(3)
    graph.add_edges_from(edges)
    pool = sample_pool(graph, n_samples=2, p_b=1, generator=generator, device=device.name)
    assert pool.labels.tolist() == [[0, 1, 2]] * 2
    assert pool.variant(1).n_edges == len(edges)
    assert pool.roles().member.tolist() == [1 - len(edges), 1, 1]


def test_entropy_falls_with_the_noise_and_resolution_splits():
    graph = datasets.example("karate")
    noisy, quiet = (sample_pool(graph, p_b=p_b, device="cpu") for p_b in (0.5, 0.95))
    assert noisy.entropy().nats > quiet.entropy().nats > quiet.without_noise().entropy().nats
    finer = sample_pool(graph, n_samples=20, resolution=3, device="cpu")
    assert finer.samples.k.mean() > quiet.samples.k.mean() + 2
    assert (
        finer.confidence().partition.nunique()
        == finer.consensus().n_communities
        > quiet.consensus().n_communities + 2
    )


def test_a_generator_and_its_settings_can_be_sent_elsewhere():
    pool, cpu = small_pool("block", "cpu", p_b=np.float32(0.5)), select_device("cpu")
    assert json.loads(json.dumps(asdict(pool.settings)))["p_b"] == 0.5
    runs = pool.settings.runs("pool", Generator.of(pool.graph, pool.settings, pool._hierarchy, cpu))
    again = pickle.loads(pickle.dumps(runs)).run_batch(pool.graph, range(5, 9), cpu)
    assert (again["partition"] == pool.labels[5:9]).all()


@pytest.mark.rapids
def test_cudf_in_gives_cudf_out_from_either_engine():
    import cudf

    graph = read_graph(cudf.from_pandas(BARBELL), directed=True)
    given = louvain(graph)
    pool = sample_pool(graph, n_samples=3, generator="block", groups=given, engine="cugraph")
    tables = [pool.roles(within=given), pool.distinct_variants(), pool.variant(0).arcs]
    assert all(isinstance(table, cudf.DataFrame) for table in tables)
    assert groups(pool.best().to_pandas()) == sets({0, 1, 2}, {3, 4, 5})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_samples": 0}, "n_samples is 0"),
        ({"n_samples": 2.5}, "n_samples is 2.5"),
        ({"p_b": 0}, "p_b is 0"),
        ({"p_b": 1.1}, "p_b is 1.1"),
        ({"p_b": float("nan")}, "p_b is nan"),
        ({"unit": -1}, "unit is -1"),
        ({"unit": 1e-320}, "too small"),
        ({"generator": "sbm"}, "generator is 'sbm'"),
        ({"random_state": None}, "random_state is None"),
        ({"groups": HALVES}, "choose 'block'"),
        ({"generator": "block", "groups": [0, 0, 1]}, "3 labels"),
        ({"generator": "block", "groups": HALVES | {"4": "a"}}, "two communities"),
        ({"generator": "block", "roles": {9: "boss"}}, "names 9"),
        ({"generator": "block", "roles": {1: "chief"}}, "holds 'chief'"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        sample_pool(BARBELL, device="cpu", **options)


def test_bad_questions_are_named():
    pool = sample_pool(BARBELL, n_samples=2, device="cpu")
    with pytest.raises(InputError, match="no variant 2"):
        pool.variant(2)
    for loss in ([[0, 1], [1, 0]], "high", np.full((3, 3), np.nan)):
        with pytest.raises(InputError, match="loss"):
            pool.roles(loss=loss)


def test_variants_of_a_large_clique_score_no_less_than_the_clique_whole():
    pool = sample_pool(nx.complete_graph(1100), n_samples=2, device="cpu")

    assert pool.samples.variant_score.min() >= 0
