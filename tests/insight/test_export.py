"""`Result.export`, read back by networkx and igraph."""

from functools import cache

import igraph
import networkx as nx
import pandas as pd
import pytest

from gpucommunity import InputError, detect, read_graph
from gpucommunity.insight import _export

IDS = [
    "007",
    "7",
    "<a href='x'>&amp;\"",
    "two\r\nlines\t",
    " padded ",
    "\u6771\U0001f600",
    "NaN",
    "=1",
]
READERS = {"graphml": nx.read_graphml, "gexf": nx.read_gexf}


@cache
def awkward():
    pairs = [(a, b) for a in range(8) for b in range(a + 1) if a // 4 == b // 4 or (a, b) == (4, 0)]
    graph = read_graph([(IDS[a], IDS[b], 1 + a / 7) for a, b in pairs])
    return graph, detect(graph)


@pytest.mark.parametrize("suffix", READERS)
def test_networkx_reads_everything_back(suffix, tmp_path):
    graph, result = awkward()
    result.export(tmp_path / f"out.{suffix}", graph)

    back = READERS[suffix](tmp_path / f"out.{suffix}")
    for row in result.vertices.merge(result.hierarchy).to_dict("records"):
        node = back.nodes[vertex := row.pop("vertex")]
        assert (row | {"name": vertex, "label": vertex}).items() <= node.items()
    assert back.size() == graph.n_edges
    assert all(back[a][b]["weight"] == weight for a, b, weight in graph.edges.to_numpy())
    assert [path.name for path in tmp_path.iterdir()] == [f"out.{suffix}"]


def test_igraph_reads_graphml(tmp_path):
    graph, result = awkward()
    result.export(tmp_path / "out.graphml", graph)
    back = igraph.Graph.Read_GraphML(str(tmp_path / "out.graphml"))
    assert back.vs["name"] == result.vertices.vertex.tolist()
    assert back.modularity([*map(int, back.vs["partition"])], "weight") == pytest.approx(
        result.modularity
    )


@pytest.mark.parametrize("suffix", READERS)
def test_sides_directions_and_chosen_communities(suffix, tmp_path):
    rows = pd.DataFrame([(u, u // 2) for u in range(4)], columns=["user", "film"])
    path = tmp_path / f"out.{suffix}"
    result = detect(graph := read_graph(rows, bipartite=True))
    result.export(path, graph, communities=[result.explain(3, graph).summary["partition"]])
    assert dict(READERS[suffix](path).nodes("name")) == {
        "user:2": "2",
        "user:3": "3",
        "film:1": "1",
    }

    detect(graph := read_graph([(2, 1), (1, 3)], directed=True)).export(path, graph)
    assert {*READERS[suffix](path).edges} == {("2", "1"), ("1", "3")}


@pytest.mark.parametrize("read", ["in.graphml", "link.graphml", "i*.graphml", ["~/in.graphml"]])
def test_the_file_that_a_graph_came_from_is_refused(read, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    nx.write_graphml(nx.barbell_graph(3, 0), file := tmp_path / "in.graphml")
    (tmp_path / "link.graphml").symlink_to(file)
    before, graph = file.read_bytes(), read_graph(read)
    result = detect(graph)

    with pytest.raises(InputError, match="inside the input"):
        result.export("./in.graphml", read)
    monkeypatch.chdir(tmp_path.parent)
    for path in file, tmp_path / "link.graphml", file.as_uri():
        with pytest.raises(InputError, match="inside the input"):
            result.export(path, graph)
    result.export(tmp_path / "out.graphml", graph)
    assert file.read_bytes() == before


def test_a_refusal_leaves_the_old_file(tmp_path, monkeypatch):
    (graph, result), path = awkward(), tmp_path / "out.gexf"
    path.write_text("old")
    with pytest.raises(InputError, match=r"end it in \.graphml or \.gexf"):
        result.export(tmp_path / "out.csv", graph)
    with pytest.raises(InputError, match="cannot write"):
        result.export(tmp_path / "absent" / "out.gexf", graph)
    with pytest.raises(InputError, match="lacks 1 of the graph's vertices"):
        result.export(path, [("7", "new")])
    with pytest.raises(InputError, match="no community '99'"):
        result.export(path, graph, communities=[0, 99])
    with pytest.raises(InputError, match="XML cannot hold"):
        detect([("a", "\x07")]).export(path, [("a", "\x07")])
    monkeypatch.setattr(_export, "MOST_ELEMENTS", 10)
    with pytest.raises(InputError, match="choose some communities"):
        result.export(path, graph)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_the_input_is_known_when_an_iterator_gave_its_path(tmp_path):
    nx.write_graphml(nx.ring_of_cliques(3, 3), tmp_path / "in.graphml")
    graph = read_graph(tmp_path.glob("*.graphml"))

    with pytest.raises(InputError, match="inside the input"):
        detect(graph).export(tmp_path / "in.graphml", graph)
