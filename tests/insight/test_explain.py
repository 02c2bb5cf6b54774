"""`Result.explain`, against networkx."""

from functools import cache

import networkx as nx
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from gpucommunity import InputError, detect, load, read_graph


@cache
def novel():
    network = nx.les_miserables_graph()
    network.add_edge("Valjean", "Valjean", weight=50)
    network.add_node("\x1b<b>Hermit")
    return network, detect(network)


@pytest.mark.parametrize("vertex", ["Valjean", "Marius", "Napoleon"])
def test_links_and_chance_are_those_of_the_graph(vertex):
    network, result = novel()
    found = result.explain(vertex, network)

    plain = nx.restricted_view(network, [], [*nx.selfloop_edges(network)])
    others, weights = set(plain) - {vertex}, dict(plain.degree(weight="weight"))
    shares = result.memberships.query("vertex == @vertex").set_index("partition").probability
    for row in found.communities.to_dict("records"):
        members = result.as_sets()[row["partition"]] - {vertex}
        for column, weight in ("links", None), ("weight", "weight"):
            ends = [nx.volume(plain, part, weight) for part in ([vertex], members, others)]
            assert row[column] == nx.cut_size(plain, [vertex], members, weight)
            assert row[f"expected_{column}"] == pytest.approx(ends[0] * ends[1] / ends[2])
        assert row["probability"] == shares.get(row["partition"], 0)
    assert found.communities.weight.sum() == weights[vertex]
    assert found.communities.partition[0] == found.summary["partition"]
    heaviest = sorted((-edge["weight"], other) for other, edge in plain[vertex].items())
    assert found.neighbours.vertex.tolist() == [other for _, other in heaviest]
    assert f"{heaviest[0][1]} (" in str(found)


def test_a_loaded_or_sorted_result_explains_alike(tmp_path):
    network, result = novel()
    result.save(tmp_path)
    loaded = load(tmp_path)
    loaded._tables["vertices"] = loaded.vertices.sort_values("confidence")
    assert str(loaded.explain("Javert", network)) == str(result.explain("Javert", network))
    grid = nx.grid_2d_graph(4, 4)
    (fresh := detect(grid)).save(tmp_path)
    assert_frame_equal(
        *(each.explain((1, 2), grid).communities for each in (fresh, load(tmp_path)))
    )


def test_a_lone_vertex_with_an_awkward_id():
    network, result = novel()
    found = result.explain("\x1b<b>Hermit", network)
    assert "no link" in str(found)
    assert "\x1b" not in str(found)
    assert "<b>" not in found._repr_html_()


def test_another_graph_is_named_as_such():
    network, result = novel()
    later = nx.compose(network, nx.Graph([("Napoleon", "Newcomer", {"weight": 9})]))
    assert "another graph" not in str(result.explain("Napoleon", network))
    assert "Newcomer (weight 9, no community)" in (text := str(result.explain("Napoleon", later)))
    assert "another graph" in text
    for vertex, graph, message in [
        ("Newcomer", later, "not in the result; predict"),
        ("Nobody", network, "no vertex 'Nobody'"),
        (1, [(1, 2)], "share no vertex"),
    ]:
        with pytest.raises(InputError, match=message):
            result.explain(vertex, graph)


def test_chance_links_a_vertex_only_to_the_other_side():
    rows = [(u, 3 * (u // 6) + f) for u in range(12) for f in range(3)]
    graph = read_graph(pd.DataFrame(rows, columns=["user", "film"]), bipartite=True)
    result = detect(graph)
    found = result.explain(("film", 0), graph)
    assert found.communities[["links", "expected_links"]].to_numpy().tolist() == [[6, 3]]
    assert str(found).startswith("film 0 is in")
    assert result.explain(11, graph).summary["side"] == "user"
    with pytest.raises(InputError, match="on both sides"):
        result.explain(0, graph)
