"""Every argument that takes a partition takes the same forms, by the same rules."""

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sbm_reference import log_weight

import gpucommunity as gc

GRAPH = nx.relabel_nodes(nx.barbell_graph(3, 0), dict(enumerate("abcdef")))
SIDES = {"a": "left", "b": "left", "c": "left", "d": "right", "e": "right", "f": "right"}
LABELS = [[0, 0, 0, 1, 1, 1]] * 3 + [[0, 0, 1, 1, 1, 1]]


def table(labels, column="partition"):
    return pd.DataFrame({"vertex": list(labels), column: list(labels.values())})


def ensemble(device):
    return gc.Ensemble.from_labels(LABELS, graph=GRAPH, device=device)


def pool(device, **options):
    return gc.sample_pool(GRAPH, n_samples=4, device=device, **options)


USES = {
    "score": lambda given, device: gc.score(GRAPH, given, device=device),
    "start": lambda given, device: gc.louvain(GRAPH, start=given, device=device).as_sets(),
    "confidence": lambda given, device: ensemble(device).confidence(given).confidence.tolist(),
    "by": lambda given, device: ensemble(device).coassignment(by=given, dense=True).tolist(),
    "consensus": lambda given, device: ensemble(device).monitor(consensus=given).gain.tolist(),
    "groups": lambda given, device: pool(device, generator="block", groups=given).labels.tolist(),
    "within": lambda given, device: pool(device).roles(within=given).role.tolist(),
}


def forms(device):
    numbers = table({vertex: int(side == "right") for vertex, side in SIDES.items()})
    yield gc.louvain(GRAPH, device=device.name)
    yield gc.Ensemble.from_labels(LABELS[:1], graph=GRAPH, device=device.name).blocks(n_blocks=2)
    yield device.frames.adopt(table(SIDES)[::-1])
    yield table(SIDES, "team").set_index("vertex")
    yield device.frames.adopt(numbers.astype({"partition": "Int64"}))
    yield pd.Series(SIDES, dtype="category")
    yield {vertex: (side, 1) for vertex, side in SIDES.items()}
    yield SIDES | {"stranger": "elsewhere"}
    yield iter([frozenset("abc"), set("def")])


@pytest.mark.parametrize("use", USES)
def test_all_forms_mean_the_same(use, device):
    expected = USES[use](SIDES, "cpu")
    assert [USES[use](form, device.name) for form in forms(device)] == [expected] * 9


@pytest.mark.parametrize("use", sorted(USES.keys() - {"by"}))
def test_a_vertex_left_out_is_alone(use):
    expected = USES[use]([set("ab"), set("def"), {"c"}], "cpu")
    assert USES[use]([set("ab"), set("def")], "cpu") == expected
    assert USES[use](SIDES | {"c": None}, "cpu") == expected


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize(
    ("given", "message"),
    [
        ([set("abc"), set("cdef")], "puts 'c' in two communities"),
        ({"x": 0}, "shares no vertex"),
        (7, "is a int; pass a result"),
        (pd.Series([0, 0, 0, 1, 1, 1]), "not indexed by vertex"),
        (table(SIDES, "team").assign(age=3), "has the columns"),
        ({vertex: [side] for vertex, side in SIDES.items()}, "labels such as lists"),
    ],
)
def test_bad_partitions_are_refused_alike(use, given, message):
    with pytest.raises(gc.InputError, match=message):
        USES[use](given, "cpu")


def test_answers_use_the_callers_labels(device):
    some = {vertex: side for vertex, side in SIDES.items() if vertex != "f"}
    judged = ensemble(device.name).confidence(some).set_index("vertex")
    assert judged.partition.fillna("-").tolist() == ["left", "left", "left", "right", "right", "-"]
    assert (judged.runner_up["c"], judged.confidence["c"]) == ("right", 0.75)
    assert ensemble(device.name).coassignment(by=some).iloc[:, :4].to_numpy().tolist() == [
        ["left", "left", 3, 10 / 3 / 4],
        ["left", "right", 1, 0.25],
        ["right", "right", 1, 1.0],
    ]
    assert ensemble(device.name).condition({"c": "right"}, consensus=SIDES).n_samples == 1


@pytest.mark.parametrize("seed", range(3))
def test_score_agrees_with_networkx_and_the_posterior(seed, device):
    graph = nx.gnm_random_graph(34, 90, seed=seed)
    labels = np.random.default_rng(seed).permutation(34) % 4
    sets = [set(np.flatnonzero(labels == label).tolist()) for label in range(4)]
    found = gc.score(graph, sets, resolution=0.7, device=device.name)
    assert found == pytest.approx(nx.community.modularity(graph, sets, resolution=0.7))
    by_sbm = gc.score(graph, sets, by="sbm", device=device.name)
    assert by_sbm == pytest.approx(log_weight(gc.read_graph(graph), labels)[0])


@pytest.mark.parametrize("first_id", [0, 1])
@pytest.mark.parametrize(
    "column",
    [
        lambda table: table.take([3, 0, 5, 1, 4, 2]).partition,
        lambda table: table[1:].partition,
        lambda table: table[table.vertex != 2][1:].partition.rename("team"),
        lambda table: table[::-1].reset_index(drop=True).partition,
    ],
)
def test_row_numbers_are_not_taken_for_vertices(column, first_id):
    graph = nx.relabel_nodes(nx.barbell_graph(3, 0), lambda vertex: vertex + first_id)
    vertices = gc.louvain(graph).vertices

    with pytest.raises(gc.InputError, match="not indexed by vertex"):
        gc.score(graph, column(vertices))
    assert gc.score(graph, vertices.set_index("vertex").partition) == pytest.approx(5 / 14)
    by_hand = pd.Series(dict(zip(vertices.vertex, vertices.partition, strict=True)))
    assert gc.score(graph, by_hand) == pytest.approx(5 / 14)


def test_many_unknown_ids_are_not_scored_in_silence():
    misspelt = {vertex.upper() if vertex in "ade" else vertex: s for vertex, s in SIDES.items()}
    with pytest.raises(gc.InputError, match=r"lacks 3 of the 6 IDs.*'A'"):
        gc.score(GRAPH, misspelt)
    with pytest.warns(UserWarning, match="lacks 3 of the 9 IDs") as caught:
        assert gc.score(GRAPH, misspelt | SIDES) == pytest.approx(5 / 14)
    assert caught[0].filename == __file__


def test_every_call_checks_for_unknown_ids():
    misspelt = {vertex.upper() if vertex in "ade" else vertex: s for vertex, s in SIDES.items()}
    runs = gc.sample_pool(GRAPH, n_samples=2)
    for call in (
        lambda given: gc.louvain(GRAPH, start=given),
        lambda given: runs.coassignment(by=given),
        runs.confidence,
    ):
        with pytest.raises(gc.InputError, match="lacks 3 of the 6 IDs"):
            call(misspelt)
        with pytest.warns(UserWarning, match="lacks 3 of the 9 IDs") as caught:
            call(misspelt | SIDES)
        assert caught[0].filename == __file__


def test_an_earlier_result_is_a_start_whoever_has_left():
    earlier = gc.louvain([("a", "b"), ("x", "y")])

    assert gc.louvain(GRAPH, start=earlier).modularity == pytest.approx(5 / 14)


def test_the_clustering_of_a_named_igraph_graph_goes_by_its_names():
    graph = igraph.Graph.TupleList([(0, 5), (5, 1), (1, 0), (1, 2), (2, 3), (3, 4), (4, 2)])

    found = graph.community_fastgreedy().as_clustering()

    assert gc.score(graph, found) == pytest.approx(5 / 14)


def test_a_partition_in_a_file(tmp_path):
    table(SIDES, "side of the bridge").to_csv(tmp_path / "a.csv")

    assert gc.score(GRAPH, tmp_path / "a.csv") == pytest.approx(5 / 14)
