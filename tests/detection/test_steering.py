"""A number of communities, a largest size, and dividing one community."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from known import groups, modularity, random_table
from sklearn.metrics import adjusted_mutual_info_score

from gpucommunity import InputError, detect, load, read_graph
from gpucommunity.cli import main


def planted(n, *degrees):
    """Runs of consecutive vertices: for each size of run, a vertex's mean degree within it."""
    rng, parts = np.random.default_rng(0), []
    for size, degree in degrees:
        source = np.arange(n).repeat(degree // 2)
        parts.append((source, source // size * size + rng.integers(size, size=len(source))))
    return pd.DataFrame(np.hstack(parts).T, columns=["source", "destination"]).drop_duplicates()


NESTED = planted(144, (12, 24), (36, 8), (144, 2))
NOISY = planted(180, (60, 40), (180, 2))


def sizes(result):
    return sorted(result.communities["size"])


@pytest.mark.parametrize("k", [1, 2, 11, 24])
def test_there_are_exactly_as_many_communities_as_asked_for(device, k):
    graph = read_graph(random_table(k, n=20, rows=50), vertices=range(24))

    result = detect(graph, n_communities=k, device=device.name)

    assert result.vertices.partition.nunique() == result.n_communities == k
    assert result.summary["choice"]["reason"] == "given"


@pytest.mark.parametrize(("k", "size"), [(4, 36), (12, 12)])
def test_a_planted_number_gives_the_planted_groups(k, size):
    result = detect(NESTED, n_communities=k, device="cpu")

    assert adjusted_mutual_info_score(result.labels, result.vertices.vertex // size) > 0.95
    assert result.summary["verdict"] == "clear"


def test_small_groups_are_not_traded_for_a_cut_of_a_large_one():
    links = pd.concat(
        [planted(300, (300, 10)), planted(45, (15, 14)) + 300, random_table(0, 345, 30)]
    )

    found = detect(links[["source", "destination"]], n_communities=3, device="cpu")

    assert sizes(found) == [15, 30, 300]


def test_no_cut_of_a_random_graph_is_vouched_for():
    result = detect(planted(100, (100, 30)), n_communities=2, device="cpu")

    assert (result.n_communities, result.summary["verdict"]) == (2, "none")
    assert result.vertices.confidence.max() < 0.6


def test_a_community_too_many_is_doubted_and_the_others_are_not():
    result = detect(planted(240, (24, 24), (240, 2)), n_communities=11, device="cpu")

    confidence = result.vertices.groupby("partition").confidence.mean()
    assert sizes(result) == [12] * 2 + [24] * 9
    assert confidence[:9].min() > 0.95
    assert confidence[9:].max() < 0.8
    assert result.summary["verdict"] == "weak"


def test_small_components_are_joined_before_large_communities():
    graph = nx.ring_of_cliques(4, 20)
    graph.add_edges_from((vertex, vertex + 1) for vertex in range(100, 112, 2))

    result = detect(graph, n_communities=5, device="cpu")

    assert groups(result.vertices) > {frozenset(range(at, at + 20)) for at in range(0, 80, 20)}
    assert "7 components" in repr(result)


@pytest.mark.parametrize("k", [3, 4])
def test_components_are_not_joined_for_the_sake_of_a_cut_through_noise(k):
    parts = nx.gnm_random_graph(400, 2400, seed=0), nx.complete_graph(12), nx.complete_graph(8)

    result = detect(nx.disjoint_union_all(parts), n_communities=k, device="cpu")

    assert groups(result.vertices) > {frozenset(range(400, 412)), frozenset(range(412, 420))}
    assert len(result.communities) == k


def test_a_small_component_does_not_use_up_a_number_that_the_large_one_needs():
    halves = nx.planted_partition_graph(2, 100, 0.2, 0.02, seed=0)

    result = detect(nx.disjoint_union(halves, nx.complete_graph(6)), n_communities=2, device="cpu")

    assert sizes(result) == [100, 106]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_communities": 7}, "only 6 vertices"),
        ({"n_communities": 0}, "n_communities is 0"),
        ({"n_communities": 2, "resolution": 1}, "sets the scale"),
        ({"n_communities": 2, "level": 0}, "pass one"),
        ({"n_communities": 2, "max_size": 3}, "sets the scale"),
    ],
)
def test_an_impossible_number_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        detect(nx.cycle_graph(6), **options)


def test_a_cap_cuts_noisy_groups_into_few_parts_of_low_confidence(device):
    result = detect(NOISY, max_size=20, device=device.name)

    assert sizes(result) == [20] * 9
    assert ((result.vertices.vertex // 60).groupby(result.labels).nunique() == 1).all()
    assert result.vertices.confidence.max() < 0.7
    assert result.summary["verdict"] == "weak"


def test_an_arbitrary_cut_stays_when_a_few_links_change():
    first = detect(NOISY, max_size=25, device="cpu")

    second = detect(NOISY.sample(frac=0.95, random_state=0), previous=first, device="cpu")

    assert second.as_sets() == first.as_sets()


def test_vertices_that_a_cap_leaves_alone_are_not_vouched_for():
    result = detect(nx.ring_of_cliques(3, 8), max_size=1, device="cpu")

    assert result.vertices.confidence.max() < 0.8


def test_a_cap_follows_real_seams_and_vouches_for_them():
    result = detect(NOISY, resolution=0, max_size=100, device="cpu")

    assert groups(result.vertices) == {frozenset(range(at, at + 60)) for at in (0, 60, 120)}
    assert result.vertices.confidence.min() > 0.9
    assert result.summary["verdict"] == "clear"


def test_a_cap_cuts_few_links_of_a_path():
    labels = detect(nx.path_graph(60), resolution=0, max_size=45, device="cpu").labels

    assert np.count_nonzero(np.diff(labels)) <= 2


@pytest.mark.parametrize(("limit", "k"), [({"max_size": 6}, 8), ({"n_communities": 3}, 3)])
def test_a_limit_carries_over_until_it_is_lifted(limit, k):
    graph = nx.ring_of_cliques(4, 10)
    first = detect(graph, device="cpu", **limit)

    second = detect(graph, previous=first, device="cpu")
    third = detect(graph, previous=second, device="cpu", **dict.fromkeys(limit, "auto"))

    assert second.n_communities == first.n_communities == k
    assert third.n_communities == 4


@pytest.fixture(scope="module")
def coarse():
    return detect(NESTED, n_communities=4, device="cpu")


def test_a_split_divides_one_community_and_leaves_the_rest(coarse):
    result = coarse.split(2, NESTED, device="cpu")

    before, after = coarse.vertices, result.vertices
    members = before.partition == 2
    pd.testing.assert_frame_equal(after[~members], before[~members])
    assert set(after.partition[members]) == {*result.summary["split"]["parts"]} == {2, 4, 5}
    assert adjusted_mutual_info_score(after.partition[members], after.vertex[members] // 12) > 0.95
    assert (after.confidence <= before.confidence).all()
    sizes = result.communities.set_index("partition")["size"]
    assert sizes.to_dict() == after.partition.value_counts().to_dict()
    assert result.modularity == pytest.approx(modularity(NESTED.assign(weight=1), after))
    own = result.memberships.merge(after, on=["vertex", "partition"])
    assert own.probability.tolist() == pytest.approx(after.confidence.tolist())


def test_a_split_result_is_saved_split_again_and_carried_on(coarse, tmp_path):
    coarse.save(tmp_path / "whole")
    NESTED.to_csv(file := tmp_path / "edges.csv", index=False)

    assert main(["split", str(tmp_path / "whole"), "0", str(file), "-o", str(tmp_path / "a")]) == 0

    once = load(tmp_path / "a")
    assert once.as_sets() == coarse.split(0, NESTED, device="cpu").as_sets()
    twice = once.split(1, NESTED, n_communities=2, device="cpu")
    assert twice.summary["split"]["parts"] == [1, once.n_communities]
    later = detect(NESTED, previous=twice, device="cpu")
    assert later.as_sets() == twice.as_sets()


def test_a_community_without_parts_is_halved_and_the_verdict_says_so(device):
    graph = nx.relabel_nodes(nx.ring_of_cliques(4, 12), lambda vertex: f"v{99 - vertex}")
    whole = detect(graph, device=device.name)

    result = whole.split(1, graph, device=device.name)

    assert (result.n_communities, result.summary["verdict"]) == (5, "weak")
    assert result.summary["split"]["verdict"] == "none"
    assert result.vertices.query("partition in (1, 4)").confidence.max() < 0.8
    assert result.as_sets()[1] | result.as_sets()[4] == whole.as_sets()[1]


def test_what_cannot_be_split_is_refused(coarse):
    with pytest.raises(InputError, match="community 9 is not in this result"):
        coarse.split(9, NESTED)
    with pytest.raises(InputError, match="has 36 vertices, too few for 40 parts"):
        coarse.split(0, NESTED, n_communities=40)
    with pytest.raises(InputError, match="other vertices"):
        coarse.split(0, nx.path_graph(5))
    with pytest.raises(InputError, match="n_communities is 1"):
        coarse.split(0, NESTED, n_communities=1)


def test_the_command_takes_a_number_of_communities(tmp_path):
    assert main(["detect", "--example", "lesmis", "--n-communities", "3", "-o", str(tmp_path)]) == 0
    assert load(tmp_path).n_communities == 3


def test_every_level_and_the_cores_are_written_to_anndata(coarse):
    cells = pytest.importorskip("anndata").AnnData(np.zeros((145, 1)))

    coarse.annotate(cells, "found", levels=True, cores=True)

    for name, column in coarse.hierarchy.drop(columns="vertex").items():
        assert cells.obs[f"found_{name}"][:144].astype(int).tolist() == column.tolist()
    cores = cells.obs["found_core"].astype(float).fillna(-1)
    assert cores.tolist() == [*coarse.vertices.core, -1]
    coarse.annotate(cells, "found")
    assert list(cells.obs) == ["found", "found_confidence"]


def test_loops_do_not_make_a_cap_shatter_cliques(device):
    graph = nx.ring_of_cliques(4, 6)
    graph.add_edges_from((vertex, vertex) for vertex in range(24))

    assert sizes(detect(graph, max_size=4, device=device.name)) == [3] * 8


def test_another_level_carries_on_in_place_of_the_number_asked_for():
    graph = nx.ring_of_cliques(8, 6)
    halves = detect(graph, n_communities=2, device="cpu")

    for finest in halves.at(0), detect(graph, previous=halves, level=0, device="cpu"):
        assert detect(graph, previous=finest, device="cpu").n_communities == 8
