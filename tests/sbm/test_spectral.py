"""The spectral start, against dense algebra and planted groups."""

import networkx as nx
import numpy as np
import pytest
from sbm_reference import directed_cycle, two_sided
from sklearn.metrics import adjusted_mutual_info_score

from gpucommunity.backend import to_host
from gpucommunity.graph import read_graph
from gpucommunity.graph.datasets import example, planted
from gpucommunity.sbm import spectrum_of


def matches(graph, truth, device, **options):
    partitions = spectrum_of(graph, device, **options).partitions(1, 4, device)
    return [adjusted_mutual_info_score(truth, labels) for labels in to_host(partitions)]


def test_the_points_span_the_negative_directions_of_the_bethe_hessian(device):
    links = nx.to_numpy_array(nx.les_miserables_graph(), sorted(nx.les_miserables_graph())) > 0
    degree = links.sum(axis=1)
    branching = (degree**2).sum() / degree.sum() - 1
    values, vectors = np.linalg.eig(np.sqrt(branching) * links / (degree + branching - 1)[:, None])
    expected = vectors[:, abs(values) > 1].real

    points = to_host(spectrum_of(example("lesmis"), device).coordinates)
    assert points.shape == expected.shape
    assert expected @ np.linalg.lstsq(expected, points)[0] == pytest.approx(points, abs=1e-4)


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("size", "degree", "mixing", "least"),
    [(1000, 8, 0.55, 0.2), (100, 16, 0.3, 0.95), (1000, 200, 0.5, 0.99)],
    ids=["faint halves", "many", "dense"],
)
def test_planted_groups_are_found(size, degree, mixing, least, device):
    edges, truth = planted(2000, group_size=size, degree=degree, mixing=mixing)
    assert np.median(matches(read_graph(edges), truth.group, device)) > least


def test_two_sides_are_found_unless_only_communities_are_wanted(device):
    graph, truth = two_sided(200, 8)
    assert min(matches(graph, truth, device)) > 0.95
    assert spectrum_of(graph, device, assortative=True).n_groups == 1


@pytest.mark.parametrize("n_vertices", [150, pytest.param(9000, marks=pytest.mark.heavy)])
def test_a_cycle_shows_only_in_the_directions(n_vertices, device):
    graph, truth = directed_cycle(n_vertices)
    assert min(matches(graph, truth, device, directed=True)) > 0.85
    assert spectrum_of(graph, device).n_groups == 1


@pytest.mark.parametrize("graph", [nx.empty_graph(3), nx.path_graph(3), nx.complete_graph(4)])
def test_a_graph_without_modes_has_one_group(graph, device):
    assert not to_host(spectrum_of(read_graph(graph), device).partitions(0, 2, device)).any()


def test_no_product_of_coordinates_is_so_small_that_a_gpu_would_take_it_as_zero(device):
    """A mode of one component fades towards nothing in the others."""
    graph = read_graph(nx.disjoint_union_all(map(nx.complete_graph, range(2, 16))))

    points = to_host(spectrum_of(graph, device).coordinates)

    assert (points[points != 0] ** 2).min() > np.finfo(np.float32).tiny
