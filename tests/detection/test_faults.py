"""Graphs at the edges of what the method assumes."""

from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from known import hierarchy
from sklearn.metrics import adjusted_mutual_info_score

from gpucommunity import detect, read_graph
from gpucommunity.detection._confidence import place
from gpucommunity.graph import datasets


def beside_small_groups(*blocks, density=1.0):
    """Dense blocks of these sizes, from vertex 400 on, and 20 groups of 20 before them."""
    rng, edges, first = np.random.default_rng(0), [], 400
    for size in blocks:
        pairs = np.array([*combinations(range(first, first + size), 2)])
        edges += [pairs[rng.random(len(pairs)) < density], [(first, first % 400)]]
        first += size
    rest = datasets.planted(400, group_size=20, degree=8, mixing=0.2)
    blocks = pd.DataFrame(np.vstack(edges), columns=["source", "destination"])
    return pd.concat([rest.edges[["source", "destination"]], blocks]), rest.truth


@pytest.mark.parametrize(
    ("sizes", "density"), [([70], 1), ([150], 1), ([400], 1), ([200], 0.3), ([90, 70], 1)]
)
def test_a_dense_block_stays_whole_and_its_neighbours_apart(sizes, density):
    edges, truth = beside_small_groups(*sizes, density=density)

    result = detect(edges, device="cpu")

    blocks, rest = result.vertices.query("vertex >= 400"), result.vertices.merge(truth)
    assert blocks.partition.value_counts().tolist() == sizes
    assert blocks.confidence.min() > 0.9
    assert adjusted_mutual_info_score(rest.group, rest.partition) > 0.9


@pytest.mark.parametrize("n_pairs", [0, 200])
def test_a_clique_among_pairs_or_lone_vertices_is_clear(n_pairs):
    pairs = [(100 + 2 * pair, 101 + 2 * pair) for pair in range(n_pairs)]
    graph = read_graph([*combinations(range(40), 2), *pairs], vertices=range(500))

    assert detect(graph, device="cpu").summary["verdict"] == "clear"


@pytest.mark.parametrize(("fine_degree", "seed"), [(5, 0), (6, 1), (7, 2), (9, 3)])
def test_the_answer_is_one_of_two_planted_scales(fine_degree, seed):
    rng, parts = np.random.default_rng(seed), []
    for size, degree in (30, fine_degree), (300, 8), (3000, 2):
        source = rng.integers(3000, size=1500 * degree)
        parts.append((source, source // size * size + rng.integers(size, size=len(source))))

    result = detect(np.unique(np.hstack(parts).T, axis=0), random_state=seed, device="cpu")

    assert result.n_communities in (10, 98, 99, 100)


def test_a_community_that_the_samples_do_not_form_has_low_confidence(device):
    labels = np.repeat([0, 1, 2, 3], [500, 200, 100, 4]).astype(np.int32)
    sample = labels.copy()
    sample[500:700], sample[800:] = 3 + np.arange(200) // 2, 0

    found = place(device.asarray(labels), device.asarray(np.tile(sample, (10, 1))), device)

    whole, in_bits, kept, swallowed = (float(found.confidence[at]) for at in (0, 500, 700, 800))
    assert whole == kept == 1
    assert in_bits < 0.2
    assert swallowed < 0.5


def test_a_given_level_is_the_result_at_that_level():
    graph = nx.random_geometric_graph(300, 0.1, seed=1)
    result = detect(graph, device="cpu")

    for level in {0, 1, len(result.levels) - 1} - {result.summary["level"]}:
        given, other = detect(graph, level=level, device="cpu"), result.at(level)
        assert given.summary == other.summary
        for name, table in given.tables.items():
            pd.testing.assert_frame_equal(table, other.tables[name], check_dtype=False)


@pytest.mark.parametrize("seed", [1, 2])
def test_a_lattice_is_not_answered_with_one_community(seed):
    result = detect(nx.grid_2d_graph(32, 32, periodic=True), random_state=seed, device="cpu")

    assert result.summary["verdict"] == "weak"
    assert result.levels.n_communities.min() > 1


def test_a_resolution_of_zero_is_reported_as_zero():
    result = detect(datasets.example("karate"), resolution=0, device="cpu")

    assert result.summary["resolution"] == result.levels.resolution[0] == 0


@pytest.mark.parametrize("method", ["consensus", "sbm"])
def test_calls_leave_nothing_of_their_own_on_the_graph(method):
    graph = read_graph(hierarchy().head(300))
    detect(graph, method=method, device="cpu")
    kept = len(graph._kept)

    detect(graph, method=method, random_state=1, device="cpu")

    assert len(graph._kept) == kept


@pytest.mark.parametrize(
    ("blocks", "k", "size"),
    [
        ([40], 3, 8),
        ([100], 4, 20),
        ([100], 10, 6),
        ([60, 60], 10, 6),
        ([100, 50, 30], 12, 8),
        ([60, 60], 3, 8),
        ([60] * 8, 40, 6),
    ],
)
@pytest.mark.parametrize("are_linked", [False, True])
def test_cliques_beside_dense_blocks_stay_apart(blocks, k, size, are_linked):
    graph = nx.disjoint_union_all([*map(nx.complete_graph, blocks), nx.ring_of_cliques(k, size)])
    if are_linked:
        nx.add_path(graph, np.cumsum([0, *blocks]).tolist())

    assert detect(graph, device="cpu").communities["size"].tolist() == [*blocks, *[size] * k]
