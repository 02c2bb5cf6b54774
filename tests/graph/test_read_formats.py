"""Files of graphs and matrices, and JSON."""

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
from reading import LETTERS, edges_of, ids_of

from gpucommunity import InputError, read_graph

EDGES = [("ann", "bo", 2.5), ("ann", "cy", 3), ("bo", "cy", 1200)]


@pytest.mark.parametrize("name", ["g.gml", "g.graphml", "g.gml.gz", "g.gexf", "g.pajek"])
@pytest.mark.parametrize("edges", [EDGES, [(2, 10, 1.5), (3, 10, 2.0)]])
def test_graph_files(tmp_path, name, edges):
    given = nx.Graph()
    given.add_weighted_edges_from((u, v, float(weight)) for u, v, weight in edges)
    getattr(nx, f"write_{name.split('.')[1]}")(given, tmp_path / name)

    assert edges_of(read_graph(tmp_path / name)) == edges


def test_gml_without_labels_and_with_a_repeated_edge(read):
    edge = "edge [ source 1 target 2 value 3 ] "
    text = f'Creator "x"\ngraph\n[ node [ id 1 ] node [ id 2 ] {edge * 2}]'

    with pytest.raises(InputError, match=r"weight='value'.*weight=False"):
        read(text, "g.gml")
    assert edges_of(read(text, "g.gml", weight="value")) == [(1, 2, 6)]


@pytest.mark.parametrize("symmetry", ["general", "symmetric"])
def test_matrix_market(tmp_path, symmetry):
    matrix = scipy.sparse.coo_array([[0, 2.5, 0], [2.5, 0, 0], [0, 0, 0]])
    scipy.io.mmwrite(tmp_path / "m.mtx", matrix, symmetry=symmetry)

    graph = read_graph(tmp_path / "m.mtx")

    assert (edges_of(graph), graph.n_vertices) == ([(0, 1, 2.5)], 3)


def test_a_fraction_among_a_matrixs_integers_is_not_cut(read):
    text = "%%MatrixMarket matrix coordinate integer general\n% by me\n2 2 1\n1 2 2.5 "

    assert edges_of(read(text, "m.mtx")) == [(0, 1, 2.5)]


@pytest.mark.filterwarnings("ignore")  # those of igraph's writers
@pytest.mark.parametrize("kind", ["gml", "graphml", "graphmlz", "pajek"])
def test_files_from_igraph_give_its_names_and_weights(tmp_path, kind):
    edges = [("ann", "bo", 1e-05), ("ann", "cy", 3e20), ("bo", "cy", 2)]
    given = igraph.Graph.TupleList(edges, weights=True)
    given.vs["score"] = [np.nan, np.inf, -np.inf]
    given.write(str(path := tmp_path / f"g.{kind}"), kind)

    assert edges_of(read_graph(path)) == edges


GRAPHML = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="w" for="edge" attr.name="weight" attr.type="int"><default>2</default></key>
<key id="k" for="edge" attr.name="key" attr.type="boolean"/>
<key id="p" for="node" attr.name="pos" attr.type="vector_float"/>
<graph edgedefault="undirected"><node id="a"><data key="p">0.1, 2</data></node>
<edge id="e" source="a" target="b"><data key="w">0.5</data><data key="k">maybe</data></edge>
<edge id="e" source="b" target="a" directed="true"><data key="k">maybe</data></edge>
</graph></graphml>"""
GEXF = """<gexf xmlns="http://gexf.net/1.3" version="1.3"><graph>
<attributes class="edge"><attribute id="k" title="key" type="bigdecimal"/></attributes>
<attributes class="node"><attribute id="n" title="age" type="integer"/></attributes>
<nodes><node id="0" label="a"><attvalues><attvalue for="n" value="NA"/></attvalues></node>
<node id="1" label="b"/></nodes><edges><edge id="0" source="0" target="1" weight="1.5"/>
<edge id="0" source="1" target="0" type="directed">
<attvalues><attvalue for="k" value="x"/></attvalues></edge></edges></graph></gexf>"""
GML = """graph [ node [ id 0 label "a" size NaN note "two
lines 1e5" ] node [ id 1 label "b" ]
edge [ source 0 target 1 weight 25e-1 key 0 ] edge [ source 0 target 1 weight 0 key 0 ] ]"""


@pytest.mark.parametrize(("text", "name"), [(GRAPHML, "g.xml"), (GEXF, "g.gexf"), (GML, "g.gml")])
def test_a_spare_attribute_neither_stops_a_file_nor_hides_an_edge(read, text, name):
    assert edges_of(read(text, name)) == [("a", "b", 2.5)]


@pytest.mark.parametrize("space", ["www.gexf.net/1.3", "gexf.net/1.2", "www.gexf.net/1.2draft"])
def test_gexf_of_any_release(read, space):
    assert edges_of(read(GEXF.replace("gexf.net/1.3", space), "g.gexf")) == [("a", "b", 2.5)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "% mine\n*Vertices 3\n*Arcs\n1 2 2.5\n*Edges\n2 1\n2 3 c Blue\n",
            [(1, 2, 3.5), (2, 3, 1)],
        ),
        (
            '*Network x\r\n*vertices 3\r\n 1 "a b" 0.1\r\n2\tc\r\n3 d\r\n*Edgeslist\r\n1 2 3\r\n',
            [("a b", "c", 1), ("a b", "d", 1)],
        ),
        ('*Vertices 3\n*Edges\n1 2 2 l "open\n2 3\n', [(1, 2, 2), (2, 3, 1)]),
        ('*Vertices 2\n1 "a &#34;b&#34;"\n2 c\n*Edges\n1 2\n', [('a "b"', "c", 1)]),
        ('*Vertices 2\n1 "a"\n2 "a"\n*Arcs :1 "likes"\n1 2\n', [(1, 2, 1)]),
    ],
)
def test_pajek(read, text, expected):
    assert edges_of(read(text, "g.net")) == expected


def test_sif(read):
    graph = read("# from the lab\na pp b c\nb pd c\nalone\n", "g.sif")

    assert (graph.n_edges, ids_of(graph)) == (3, ["a", "alone", "b", "c"])
    assert edges_of(read("gene a\tbinds to\tgene b\n", "g.sif")) == [("gene a", "gene b", 1)]


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        ("*Vertices 2\n*Edges\n1 3\n", "g.net", "ends at 3"),
        ("*Vertices 2\n*Edges\n1 2 many\n", "g.net", "not a number"),
        ("*Vertices 2\n*Edges\n1\n", "g.net", "cannot read"),
        ("*Vertices 99999999999\n", "g.net", "the limit"),
        ("*Vertices 1\n*Matrix\n0\n", "g.net", "as .Edges"),
        ("%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 2,5", "m.mtx", "holds ','"),
        ("5", "g.json", "pairs or triples"),
        ("*Vertices 2\n*Edges\n1 2\n*Vertices 3\n*Edges\n2 3\n", "g.paj", "twice"),
        ("*Vertices 2\n*Edges\n1 2 NA c Red\n", "g.net", "missing"),
        ("a b\n", "g.sif", "2 fields"),
        ("a pp b 0.5\n", "g.sif", "ends in a weight"),
        ("PARTICIPANT_A INTERACTION_TYPE PARTICIPANT_B\na pp b\n", "g.sif", "is a header"),
        ("source sign target\na + b\n", "g.sif", "is a header"),
        ('{"src": [1, 2], "dst": [2, 3]}', "g.json", "a list, not"),
        (",a,b,All\na,0,1,1\nb,2,0,2\nAll,2,1,3\n", "m.csv", "totals"),
        ("# a\nb\n", "g.lgl", "not read"),
        ('{"src": 1, "dst": 2}\n{"src": \n', "g.jsonl", "line 2"),
        ('{"src": 1, "dst": 2, "n": 3}\n', "g.jsonl", "weight='n'"),
        ('{"nodes": [{"id": 1}], "links": [{"source": 1, "target": 1}]}', "g.json", "a list, not"),
        ('{"src": {"id": 1}, "dst": {"id": 2}}', "g.json", "integers or text"),
        (",a,b,c\na,0,1,x\nb,1,0,0\nc,0,0,0\n", "m.csv", "matrix.*'x'"),
        (",a,b,c\na,0,1,0\nb,1,0,0\nd,0,0,0\n", "m.csv", "matrix.*--bipartite"),
    ],
)
def test_bad_files_get_one_clear_line(read, text, name, message):
    with pytest.raises(InputError, match=message):
        read(text, name)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"source": 1, "target": 2.0}\n\n{"target": 1, "source": 2}', [(1, 2, 2)]),
        ('{"a": "007", "b": "2020-01-01"}\n', [("007", "2020-01-01", 1)]),
        (f'{{"src": {2**64 - 1}, "dst": 1}}\n', [(1, 2**64 - 1, 1)]),
        (
            '{"src": 1, "dst": 2, "x": "a"}\n{"src": "b", "dst": 1, "x": [1]}\n',
            [("1", "2", 1), ("1", "b", 1)],
        ),
        ('[{"src": 1, "dst": 2, "weight": 1e-05}]', [(1, 2, 1e-05)]),
        ('[\n  {"src": 1,\n "dst": 2}\n]', [(1, 2, 1)]),
        ("[1, 2, 3]\n[2, 1, 4]\n", [(1, 2, 7)]),
        ("[[1, 2], [2, 1]]", [(1, 2, 2)]),
    ],
)
def test_json(read, text, expected):
    assert edges_of(read(text, "edges.json")) == expected


ADJACENCY = nx.to_pandas_adjacency(nx.Graph([edge[:2] for edge in LETTERS]))


@pytest.mark.parametrize(
    "text",
    [
        ADJACENCY.to_csv(),
        ADJACENCY.to_csv(index_label="id", sep=";", decimal=","),
        ADJACENCY.replace(0, np.nan).iloc[::-1].to_csv(sep="\t"),
        ADJACENCY.to_csv(index_label=False, sep=" "),
    ],
)
def test_a_labelled_matrix_in_a_file(read, text):
    assert edges_of(read(text)) == LETTERS


@pytest.mark.parametrize(
    "frame",
    [
        ADJACENCY,
        ADJACENCY.astype(bool).iloc[:, ::-1],
        ADJACENCY.reset_index(),
        ADJACENCY * np.tri(6),
        ADJACENCY.rename_axis(index="from", columns="to"),
    ],
)
def test_a_labelled_matrix_in_a_frame(frame):
    assert edges_of(read_graph(frame)) == LETTERS


def test_a_matrix_may_be_labelled_with_numbers(read):
    frame = ADJACENCY.set_axis(range(6)).set_axis(range(6), axis=1)

    for graph in read_graph(frame), read(frame.to_csv()):
        assert [("abcdef"[u], "abcdef"[v], w) for u, v, w in edges_of(graph)] == LETTERS


@pytest.mark.parametrize("axes", [("user", "film"), ("Kunde", "Artikel")])
def test_as_many_users_as_films_are_not_fused(axes):
    seen = pd.DataFrame(np.tri(6)).rename_axis(index=axes[0], columns=axes[1])

    with pytest.raises(InputError, match="--bipartite"):
        read_graph(seen)
    assert read_graph(seen, bipartite=True).report.sides == dict.fromkeys(axes, 6)


def test_edges_with_labelled_rows_and_many_zeros_are_no_matrix():
    table = ADJACENCY.iloc[:3, :2].set_axis(["from", "to"], axis=1)

    assert edges_of(read_graph(table)) == [(0, 1, 2), (1, 1, 1)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.net", "*Vertices 3\n*Arcs\n1 2\n*Edges\n2 3\n"),
        (
            "g.graphml",
            '<graphml><graph edgedefault="directed"><edge source="1" target="2"/>'
            '<edge source="2" target="3" directed="false"/></graph></graphml>',
        ),
        (
            "g.gexf",
            '<gexf xmlns="http://gexf.net/1.3" version="1.3"><graph defaultedgetype="directed">'
            '<edges><edge source="1" target="2"/><edge source="2" target="3" type="undirected"/>'
            "</edges></graph></gexf>",
        ),
    ],
)
def test_an_undirected_edge_among_arcs_is_given_no_direction(read, name, text):
    assert edges_of(read(text, name)) == [(1, 2, 1), (2, 3, 1)]
    with pytest.raises(InputError, match="no undirected edge"):
        read(text, name, directed=True)


def test_graphml_keys_need_no_declaration(read):
    text = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns"><graph edgedefault="directed">
    <node id="n7" labels=":P"><data key="labels">:P</data></node><node id="n9"/>
    <edge source="n7" target="n9"><data key="label">KNOWS</data><data key="weight">2</data></edge>
    </graph></graphml>"""

    assert edges_of(read(text, "g.graphml")) == [("n7", "n9", 2)]


@pytest.mark.parametrize("static", ["", 'weight="1.0"'])
@pytest.mark.parametrize("declared", ["", '<attribute id="weight" title="Weight" type="float"/>'])
def test_a_weight_that_changes_over_time_is_refused(read, static, declared):
    text = f"""<gexf xmlns="http://gexf.net/1.3" version="1.3"><graph mode="dynamic">
    <attributes class="edge" mode="dynamic">{declared}</attributes><edges>
    <edge source="a" target="b" {static}><attvalues><attvalue for="weight" value="2" end="1"/>
    <attvalue for="weight" value="5" start="2"/></attvalues></edge></edges></graph></gexf>"""

    with pytest.raises(InputError, match=r"changes over time.*--unweighted"):
        read(text, "g.gexf")
    assert edges_of(read(text, "g.gexf", weight=False)) == [("a", "b", 1)]
    assert edges_of(read(text.replace('"5"', '"2"'), "g.gexf")) == [("a", "b", 2)]


def test_a_full_crosstab_of_two_columns_is_not_taken_for_edges():
    seen = pd.crosstab(pd.Series([*"aabb"], name="user"), pd.Series([*"xyxy"], name="film"))

    with pytest.raises(InputError, match="IDs or amounts"):
        read_graph(seen)
    assert read_graph(seen.stack().reset_index(name="weight")).n_edges == 4
