"""Each Louvain kernel against plain array code, and batches against single runs."""

import numpy as np
import pytest
from known import random_table
from samples import exponential_noise
from scipy.sparse.csgraph import connected_components

from gpucommunity import read_graph
from gpucommunity.backend import select_device, to_host
from gpucommunity.ensemble import LouvainRuns, unperturbed
from gpucommunity.graph import datasets
from gpucommunity.modularity import (
    PLAIN,
    ROUNDS,
    GraphBatch,
    _batch,
    _workspace,
    cluster,
    fixed_weights,
    modularity_terms,
    to_fixed_point,
)
from gpucommunity.modularity._contraction import connected_groups, contract
from gpucommunity.partition import overlaps

N_GRAPHS = 3


def dense(batch, graph):
    """One graph's matrix, with what its links leave of each strength on the diagonal."""
    first, last = to_host(batch.vertex_start)[graph : graph + 2]
    starts, lengths = to_host(batch.row_start)[first:last], to_host(batch.row_length)[first:last]
    neighbours = to_host(batch.neighbours)
    weights = np.broadcast_to(to_host(batch.weights), neighbours.shape)
    matrix = np.zeros((last - first, last - first), np.int64)
    for row, (start, length) in enumerate(zip(starts, lengths, strict=True)):
        assert weights[start : start + length].all()
        matrix[row, neighbours[start : start + length]] = weights[start : start + length]
    return matrix + np.diag(to_host(batch.strength)[first:last] - matrix.sum(1))


@pytest.fixture(params=[(1, 1, 1), (30, 50, 4), (200, 3000, 40), (900, 9000, 700)], ids=str)
def case(request, device):
    """A batch of reweighted graphs, their matrices, and a random partition of each."""
    n, rows, n_labels = request.param
    graph = read_graph(random_table(n, n, rows), vertices=range(n))
    rng = np.random.default_rng(n)
    weights = rng.integers(4, size=(N_GRAPHS, graph.n_edges)) << 30
    matrices = np.zeros((N_GRAPHS, n, n), np.int64)
    matrices[:, graph.edges.source, graph.edges.destination] = weights
    batch = GraphBatch.reweighted(graph, device.asarray(weights), device)
    labels = rng.integers(n_labels, size=(N_GRAPHS, n), dtype=np.int32)
    labels[:, : n // 20] = 0  # the hubs together make one very long row
    return batch, matrices + matrices.transpose(0, 2, 1), labels


def test_a_reweighted_batch_holds_its_matrices(case):
    batch, matrices, _ = case

    assert np.array_equal([dense(batch, graph) for graph in range(N_GRAPHS)], matrices)
    assert to_host(batch.total).tolist() == matrices.sum((1, 2)).tolist()


def test_modularity_equals_its_definition(case, device):
    batch, matrices, labels = case

    scores = to_host(modularity_terms(batch, device.asarray(labels.ravel())).modularity(1.5))

    for matrix, community, score in zip(matrices, labels, scores, strict=True):
        shares = matrix / max(matrix.sum(), 1)
        surplus = shares - 1.5 * np.outer(shares.sum(0), shares.sum(0))
        assert score == pytest.approx(surplus[community[:, None] == community].sum(), abs=1e-9)


def test_groups_are_connected_pieces_and_contract_to_block_sums(case, device):
    batch, matrices, labels = case

    groups = connected_groups(batch, device.asarray(labels.ravel()))
    coarse = contract(batch, groups)

    found = to_host(groups.group).reshape(labels.shape) - to_host(groups.start)[:-1, None]
    for graph, (matrix, community) in enumerate(zip(matrices, labels, strict=True)):
        count, pieces = connected_components(matrix * (community[:, None] == community))
        sums = np.zeros((count, count), np.int64)
        np.add.at(sums, (pieces[:, None], pieces), matrix)
        assert np.array_equal(found[graph], pieces)
        assert np.array_equal(dense(coarse, graph), sums)


@pytest.mark.parametrize("most_for_a_block", [0, 40])
def test_heavy_groups_contract_to_the_same_rows(case, device, monkeypatch, most_for_a_block):
    batch, _, labels = case
    groups = connected_groups(batch, device.asarray(labels.ravel()))
    expected = contract(batch, groups)

    monkeypatch.setattr(type(device), "most_for_one_block", lambda *_: most_for_a_block)
    coarse = contract(batch, groups)

    assert all(np.array_equal(dense(coarse, g), dense(expected, g)) for g in range(N_GRAPHS))


@pytest.mark.parametrize("weighted", [False, True])
def test_a_masked_batch_is_the_reweighted_one(device, weighted):
    graph = read_graph(random_table(0, n=40, rows=200))
    graph = graph if weighted else read_graph(graph.edges.assign(weight=3))
    is_kept = device.asarray(np.random.default_rng(0).random((N_GRAPHS, graph.n_edges)) < 0.7)

    masked = GraphBatch.masked(graph, is_kept, device)

    expected = GraphBatch.reweighted(graph, fixed_weights(graph, device) * is_kept, device)
    assert all(np.array_equal(dense(masked, g), dense(expected, g)) for g in range(N_GRAPHS))
    assert (len(masked.weights) > 1) == weighted


def test_the_arcs_within_communities_keep_their_weights_and_strengths(case, device):
    batch, matrices, labels = case

    inside = batch.within(device.asarray(labels.ravel()))

    for graph, (matrix, community) in enumerate(zip(matrices, labels, strict=True)):
        is_inside = community[:, None] == community
        expected = matrix * is_inside + np.diag((matrix * ~is_inside).sum(1))
        assert np.array_equal(dense(inside, graph), expected)


@pytest.mark.parametrize(
    "options", [{}, {"max_levels": 2}, {"refine": True}, {"effort": PLAIN}], ids=str
)
@pytest.mark.parametrize("warm", [False, True])
def test_runs_are_the_same_however_blocks_share_them_and_memory_comes(
    device, monkeypatch, options, warm
):
    graph, cpu = (
        read_graph(datasets.planted(500, group_size=25, mixing=0.5).edges),
        select_device("cpu"),
    )

    def answer(device):
        keys = device.xp.arange(2, dtype=np.uint64)
        batch = exponential_noise(graph, keys, device)
        start = device.asarray(np.arange(batch.n_vertices) // 5 % 20, np.int32) if warm else None
        found = cluster(batch, keys, np.array([1, 1e4]), start=start, **options)
        return to_host(found.labels()).tolist(), to_host(found.terms.modularity()).tolist()

    expected = answer(cpu.with_threads(1))
    monkeypatch.setattr(_batch, "_MOST_STEPS_FOR_ONE_BLOCK", 500)
    monkeypatch.setattr(_workspace, "_WORDS_AN_ARC", 0)
    monkeypatch.setattr(type(device), "resident_blocks", lambda *_: 8)
    monkeypatch.setattr(type(device), "blocks", lambda _, items, **__: min(items, 6))

    assert answer(device) == expected


@pytest.mark.parametrize("options", [{}, {"max_levels": 1}, {"refine": True}], ids=str)
def test_a_clustering_is_connected_and_knows_its_contraction_and_score(case, device, options):
    batch, matrices, start = case
    keys, start = np.arange(N_GRAPHS, dtype=np.uint64), device.asarray(start)

    found = cluster(batch, keys, start=start, **options)

    for graph, (matrix, labels) in enumerate(zip(matrices, to_host(found.labels()), strict=True)):
        count, pieces = connected_components(matrix * (labels[:, None] == labels))
        sums = np.zeros((count, count), np.int64)
        np.add.at(sums, (pieces[:, None], pieces), matrix)
        assert np.array_equal(labels, pieces)
        assert np.array_equal(dense(found.coarsest, graph), sums)
        assert int(found.sizes[graph]) == count
    score = modularity_terms(batch, found.community).modularity()
    assert to_host(found.terms.modularity()).tolist() == to_host(score).tolist()


@pytest.mark.gpu
def test_twenty_middling_graphs_get_many_blocks_each(monkeypatch):
    gpu = select_device("gpu")
    monkeypatch.setattr(gpu, "_multiprocessors", 132)
    batch = GraphBatch.of(read_graph(datasets.planted(2000).edges), gpu)

    assert batch.repeated(20).grid(ROUNDS, "cluster_graphs")[1].size > 10


def test_fixed_point_keeps_proportions_and_loses_no_edge(device):
    fixed = to_host(to_fixed_point(device.asarray(np.array([3e300, 1e300, 1e-300])), device))

    assert fixed[0] / fixed[1] == pytest.approx(3, rel=1e-15)
    assert fixed[2] == 1
    assert 2**53 < fixed.sum() < 2**55


@pytest.mark.parametrize("draw", [unperturbed, exponential_noise])
def test_a_run_is_the_same_in_any_batch_on_any_device(device, draw):
    graph, runs, cpu = datasets.example("lesmis"), LouvainRuns(5, draw), select_device("cpu")

    together = runs.run(graph, 20, device)

    for sample in range(20):
        alone = runs.run_batch(graph, range(sample, sample + 1), cpu)
        assert np.array_equal(alone["partition"][0], to_host(together["partition"])[sample])
        assert alone["score"][0] == to_host(together["score"])[sample]
    assert len(np.unique(to_host(together["partition"]), axis=0)) > 1


def test_overlaps_list_the_contingency_tables(device):
    rng = np.random.default_rng(0)
    partitions = rng.integers(4, size=(5, 30), dtype=np.int32)
    reference = rng.integers(6, size=30, dtype=np.int32)
    tables = np.zeros((5, 4, 6), int)
    np.add.at(tables, (np.arange(5)[:, None], partitions, reference), 1)

    found = overlaps(device.asarray(partitions), device.asarray(reference), device)

    assert np.array_equal(list(map(to_host, found)), [*tables.nonzero(), tables[tables > 0]])
