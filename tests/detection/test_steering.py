"""A number of communities, a largest size, and dividing one community."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from known import groups, hierarchy, modularity, random_table
from sklearn.metrics import adjusted_mutual_info_score

from gpucommunity import InputError, detect, load, read_graph
from gpucommunity.cli import main


@pytest.mark.parametrize("k", [1, 2, 7, 23, 59, 60])
def test_there_are_exactly_as_many_communities_as_asked_for(device, k):
    graph = read_graph(random_table(k), vertices=range(60))

    result = detect(graph, n_communities=k, device=device.name)

    assert result.vertices.partition.nunique() == result.n_communities == k
    assert result.summary["choice"]["reason"] == "given"


@pytest.mark.parametrize(("k", "size"), [(4, 400), (16, 100), (64, 25)])
def test_a_planted_number_gives_the_planted_groups(k, size):
    result = detect(hierarchy(), n_communities=k, device="cpu")

    assert adjusted_mutual_info_score(result.labels, result.vertices.vertex // size) > 0.95
    assert result.summary["verdict"] == "clear"


def test_a_number_that_the_graph_lacks_is_not_vouched_for():
    result = detect(nx.complete_graph(30), n_communities=3, device="cpu")

    assert (result.n_communities, result.summary["verdict"]) == (3, "none")
    assert result.vertices.confidence.max() < 0.8


def test_small_components_are_joined_before_large_communities():
    graph = nx.ring_of_cliques(4, 20)
    graph.add_edges_from((vertex, vertex + 1) for vertex in range(100, 112, 2))

    result = detect(graph, n_communities=5, device="cpu")

    assert groups(result.vertices) > {frozenset(range(at, at + 20)) for at in range(0, 80, 20)}
    assert "7 components" in repr(result)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_communities": 7}, "only 6 vertices"),
        ({"n_communities": 0}, "n_communities is 0"),
        ({"n_communities": 2, "resolution": 1}, "sets the scale"),
        ({"n_communities": 2, "max_size": 3}, "sets the scale"),
    ],
)
def test_an_impossible_number_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        detect(nx.cycle_graph(6), **options)


def test_a_cap_cuts_cliques_into_few_parts_of_low_confidence():
    result = detect(nx.ring_of_cliques(4, 60), max_size=50, device="cpu")

    assert result.n_communities == 8
    assert result.vertices.confidence.max() < 0.9
    assert result.summary["verdict"] == "weak"


@pytest.mark.parametrize(("limit", "k"), [({"max_size": 6}, 12), ({"n_communities": 3}, 3)])
def test_a_limit_carries_over_until_it_is_lifted(limit, k):
    graph = nx.ring_of_cliques(6, 10)
    first = detect(graph, device="cpu", **limit)

    second = detect(graph, previous=first, device="cpu")
    third = detect(graph, previous=second, device="cpu", **dict.fromkeys(limit, "auto"))

    assert second.n_communities == first.n_communities >= k
    assert third.n_communities == 6


@pytest.fixture(scope="module")
def coarse():
    return detect(hierarchy(), n_communities=4, device="cpu")


def test_a_split_divides_one_community_and_leaves_the_rest(coarse):
    result = coarse.split(2, hierarchy(), n_communities=4, device="cpu")

    before, after = coarse.vertices, result.vertices
    members = before.partition == 2
    pd.testing.assert_frame_equal(after[~members], before[~members])
    assert set(after.partition[members]) == {*result.summary["split"]["parts"]} == {2, 4, 5, 6}
    assert adjusted_mutual_info_score(after.partition[members], after.vertex[members] // 100) > 0.95
    assert (after.confidence <= before.confidence).all()
    sizes = result.communities.set_index("partition")["size"]
    assert sizes.to_dict() == after.partition.value_counts().to_dict()
    assert result.modularity == pytest.approx(modularity(hierarchy().assign(weight=1), after))
    own = result.memberships.merge(after, on=["vertex", "partition"])
    assert own.probability.tolist() == pytest.approx(after.confidence.tolist())


def test_a_split_result_is_saved_split_again_and_carried_on(coarse, tmp_path):
    coarse.save(tmp_path / "whole")
    hierarchy().to_csv(file := tmp_path / "edges.csv", index=False)

    assert main(["split", str(tmp_path / "whole"), "0", str(file), "-o", str(tmp_path / "a")]) == 0

    once = load(tmp_path / "a")
    assert once.as_sets() == coarse.split(0, hierarchy(), device="cpu").as_sets()
    twice = once.split(1, hierarchy(), n_communities=2, device="cpu")
    assert twice.summary["split"]["parts"] == [1, once.n_communities]
    later = detect(hierarchy(), previous=twice, device="cpu")
    assert later.as_sets() == twice.as_sets()


def test_a_community_without_parts_is_halved_and_the_verdict_says_so(device):
    graph = nx.relabel_nodes(nx.ring_of_cliques(4, 12), lambda vertex: f"v{99 - vertex}")
    whole = detect(graph, device=device.name)

    result = whole.split(1, graph, device=device.name)

    assert (result.n_communities, result.summary["verdict"]) == (5, "none")
    assert result.as_sets()[1] | result.as_sets()[4] == whole.as_sets()[1]


def test_what_cannot_be_split_is_refused(coarse):
    with pytest.raises(InputError, match="community 9 is not in this result"):
        coarse.split(9, hierarchy())
    with pytest.raises(InputError, match="other vertices"):
        coarse.split(0, nx.path_graph(5))
    with pytest.raises(InputError, match="n_communities is 1"):
        coarse.split(0, hierarchy(), n_communities=1)


def test_the_command_takes_a_number_of_communities(tmp_path):
    assert main(["detect", "--example", "lesmis", "--n-communities", "3", "-o", str(tmp_path)]) == 0
    assert load(tmp_path).n_communities == 3


def test_annotate_writes_every_level_and_the_cores(coarse):
    cells = pytest.importorskip("anndata").AnnData(np.zeros((1601, 1)))

    coarse.annotate(cells, "found", levels=True, cores=True)

    for name, column in coarse.hierarchy.drop(columns="vertex").items():
        assert cells.obs[f"found_{name}"][:1600].astype(int).tolist() == column.tolist()
    cores = cells.obs["found_core"].astype(float).fillna(-1)
    assert cores.tolist() == [*coarse.vertices.core, -1]
    coarse.annotate(cells, "found")
    assert list(cells.obs) == ["found", "found_confidence"]


def test_loops_do_not_make_a_cap_shatter_cliques(device):
    graph = nx.ring_of_cliques(8, 6)
    graph.add_edges_from((vertex, vertex) for vertex in range(48))

    assert detect(graph, max_size=4, device=device.name).n_communities == 16


def test_another_level_carries_on_in_place_of_the_number_asked_for():
    graph = nx.ring_of_cliques(8, 6)
    halves = detect(graph, n_communities=2, device="cpu")

    for finest in halves.at(0), detect(graph, previous=halves, level=0, device="cpu"):
        assert detect(graph, previous=finest, device="cpu").n_communities == 8
