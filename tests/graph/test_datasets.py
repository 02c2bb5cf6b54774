import networkx as nx
import numpy as np
import pytest

from gpucommunity import InputError, read_graph
from gpucommunity.graph import datasets


def share_inside(edges, truth):
    group = truth.set_index("vertex").group
    return np.mean(group[edges.source].to_numpy() == group[edges.destination].to_numpy())


def test_examples_are_the_classic_graphs():
    sizes = {name: datasets.example(name).n_edges for name in datasets.EXAMPLES}

    assert sizes == {"davis": 89, "florentine": 20, "karate": 78, "lesmis": 254}
    assert datasets.example("lesmis").edges.weight.sum() == 820
    assert datasets.example("lesmis", weighted=False).edges.weight.sum() == 254
    with pytest.raises(InputError, match="karate, lesmis"):
        datasets.example("hamlet")


@pytest.mark.parametrize("mixing", [0, 0.3])
def test_planted_has_the_sizes_degree_and_mixing_asked_for(mixing):
    edges, truth = datasets.planted(5010, group_size=50, degree=11, mixing=mixing)

    assert set(truth.group.value_counts()) == {50, 51}
    assert 2 * len(edges) / 5010 == pytest.approx(11, rel=0.03)
    assert share_inside(edges, truth) == pytest.approx(1 - mixing, abs=0.015)


def test_the_largest_rmat_hub_has_its_expected_degree():
    edges = datasets.rmat(11)

    expected = 2 * (0.76**11 - 0.57**11) * 8 * 2**11
    assert np.bincount(edges.to_numpy().ravel()).max() == pytest.approx(expected, rel=0.1)


def test_ring_of_cliques_is_networkxs():
    edges, truth = datasets.ring_of_cliques(30, 5)

    assert nx.utils.edges_equal(edges.to_numpy().tolist(), nx.ring_of_cliques(30, 5).edges)
    assert share_inside(edges, truth) == 300 / 330


def test_messages_have_rings_repeats_and_late_arrivals():
    edges, truth = datasets.messages(3000)
    rings = truth[truth.kind == "ring"]

    assert rings.group.value_counts().between(5, 11).all()
    assert share_inside(edges[edges.source.isin(rings.vertex)], truth) > 0.75
    assert read_graph(edges).report.merged_rows > len(edges) / 3
    assert read_graph(edges[edges.day == 1]).n_vertices < read_graph(edges).n_vertices


@pytest.mark.parametrize("generate", [datasets.planted, datasets.messages])
def test_the_seed_decides_the_table(generate):
    first, again, other = (generate(300, random_state=seed).edges for seed in (1, 1, 2))

    assert first.equals(again)
    assert not first.equals(other)
