import bz2
import gzip
import lzma
import zipfile

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import scipy.io
from reading import edges_of, ids_of

from gpucommunity import InputError, read_graph
from gpucommunity.graph.readers import _csv as _text

CLEAN = "source,target,weight\nann,bo,2.5\nbo,cy,1200\ncy,ann,3\n"
BODY = CLEAN.partition("\n")[2]
EDGES = [("ann", "bo", 2.5), ("ann", "cy", 3), ("bo", "cy", 1200)]
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(content, name="edges.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_graph(path, **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        BODY,
        CLEAN.strip(),
        '"source","target","weight"\n' + BODY,
        "  " + CLEAN.replace(",", "     ").replace("bo", '"bo"') + "   ",
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", " "),
        BODY.replace(",", " \t ").replace("\n", " \n  "),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",bo", ', "bo"'),
        CLEAN.replace("\n", ",\n"),
        BODY.replace("\n", ",\n"),
        CLEAN.replace("\n", "\n\n  \n,,\n"),
        CLEAN.replace("\n", '\n# a note, with "one quote\n'),
        CLEAN + CLEAN.removesuffix(BODY),
        SEMICOLONS,
        SEMICOLONS.partition("\n")[2],
        SEMICOLONS.replace(";", " "),
        SEMICOLONS.replace("1200", "1.200,0"),
        SEMICOLONS.replace("1200", "1\xa0200"),
        CLEAN.replace("1200", '"1,200"'),
        "SRC , Dst,WEIGHT\n" + BODY,
        "From,To,Weight\n" + BODY,
        "Calls in May\n\n" + BODY,
        "Calls,,\nExported,2024-05-01,\n,,\n" + CLEAN,
        "sep=;\n" + SEMICOLONS,
        "#" + CLEAN,
        "% by hand\n# " + CLEAN,
        'weight,note,target,source\n2.5,"two\n# lines",bo,ann\n1200,,cy,bo\n3,"a ""b""",ann,cy\n',
    ],
)
def test_files_as_people_save_them(read, text):
    assert edges_of(read(text)) == EDGES


@pytest.mark.parametrize(
    "text",
    [
        "1,2\n2,3\n",
        "a,b\n1,2\n2,3\n",
        "# Nodes: 3 Edges: 2\n# FromNodeId\tToNodeId\n1\t2\n2\t3\n",
        "#FromNodeId\tToNodeId\n1\t2\n2\t3\n",
        "% sym unweighted\n% 2 3 3\n1 2 \n2 3 \n",
        "1\t2\n2 3\n",
        "Links,\n,\n1,2\n2,3\n",
        "source,target\n1,2.0\n2,3.0\n",
    ],
)
def test_integer_edge_lists(read, text):
    graph = read(text)

    assert edges_of(graph) == [(1, 2, 1), (2, 3, 1)]
    assert graph._index.ids.dtype == np.int64


@pytest.mark.parametrize("text", [b"#", b"\n,", b"---"])
def test_the_quick_search_finds_a_text_at_every_offset(text, monkeypatch):
    monkeypatch.setattr(_text, "_CACHED_PAIRS", 2)
    for before, after in np.ndindex(7, 3):
        assert _text._contains(b"x" * before + text + b"x" * after, text)
        assert not _text._contains(b"x" * before + text[:-1] + b"x" * after, text)
    assert _text._contains(b"--x-,x\n", text) is False


@pytest.mark.parametrize(
    "ids",
    [
        ["007", "7", "NA", "null", "é", "a,b"],
        ["7", "007", "8"],
        ["7", "+7", "8"],
        ["0", "-0", "0x10"],
        ["#tag", "c#", "%20", "Ann Lee", 'say "hi"'],
        ["source", "a", "sink"],
        ["1", str(2**64), "2"],
        [2**53, 2**53 + 1, -1],
        [2**64 - 1, 2**64 - 2, 0],
    ],
)
@pytest.mark.parametrize("header", [True, False])
def test_ids_come_back_unchanged(read, device, ids, header):
    ring = pd.DataFrame({"source": ids, "target": ids[1:] + ids[:1]})

    graph = read(ring.to_csv(index=False, header=header), device=device.name)

    assert (ids_of(graph), graph.n_edges) == (sorted(ids), len(ids))


@pytest.mark.parametrize(
    ("text", "message", "options", "expected"),
    [
        ("ann,bo\ncy,di\n", "--no-header", {"header": False}, [("ann", "bo", 1), ("cy", "di", 1)]),
        ("Inviter,Invitee\ncy,di\n", "--header", {"header": True}, [("cy", "di", 1)]),
        ("1;2;1,200\n", "'1,200'.*--decimal", {"decimal": ","}, [(1, 2, 1.2)]),
        ("1;2;1.200\n", "'1.200'.*--decimal", {"decimal": ","}, [(1, 2, 1200)]),
        ("1|5,2|6\n", "--separator", {"separator": ",", "header": False}, [("1|5", "2|6", 1)]),
        ("By,me\nid_1,id_2\n1,2\n", "--skip-lines", {"skip_lines": 1}, [(1, 2, 1)]),
        ("from,to\nto,be\n", "--header", {"header": True}, [("be", "to", 1)]),
        ("1:2\n", "--separator", {"separator": ":"}, [(1, 2, 1)]),
        ("1 2 1700000000\n", "--unweighted", {"weight": False}, [(1, 2, 1)]),
        ("1 2 1700000000\n", "--weight 3", {"weight": 3}, [(1, 2, 1.7e9)]),
        ("9 1 2 5\n", "'4'.*--source", {"source": 2, "destination": "3"}, [(1, 2, 1)]),
        ("1,2\n#3,4\n", "--comment", {"comment": "#"}, [(1, 2, 1)]),
        ("2\n1 2\n2 1\n", "--skip-lines", {"skip_lines": 1}, [(1, 2, 2)]),
        ("1,2,NA\n1,,1\n2,3,4\n", "row 2 .*--missing", {"missing": "drop"}, [(2, 3, 4)]),
        (b"src,dst\na,\xe9\n", "line 2.*--encoding", {"encoding": "cp1252"}, [("a", "é", 1)]),
        ("1,2\n".encode("utf-16-le"), "--encoding", {"encoding": "utf-16-le"}, [(1, 2, 1)]),
    ],
)
def test_a_doubt_is_named_and_an_option_settles_it(read, text, message, options, expected):
    with pytest.raises(InputError, match=message):
        read(text)
    assert edges_of(read(text, **options)) == expected


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "a.csv", "no rows"),
        ("source,target\n", "a.csv", "no complete row"),
        (CLEAN + "di,ed\n", "a.csv", "'di,ed' has 2 fields"),
        (CLEAN + "di,ed,1,5\n", "a.csv", "has 4 fields"),
        ("1 2\n2 3 5\n3 4 5\n", "a.txt", "has 3 fields"),
        ("from to\n1 5 6\n2 6 7\n", "a.txt", "has 3 fields"),
        ('src,dst,note\na,b,"open\nb,c,x\n', "a.csv", "quote"),
        (CLEAN + "di,ed,many\n", "a.csv", "not a number, first at row 4"),
        (CLEAN + "Total,,1205.5\n", "a.csv", "missing ID.*'Total'"),
        (SEMICOLONS + "di;ed;0.5\n", "a.csv", "decimal mark"),
        ("source,target\n1,2\n1.23457E+15,2\n", "a.csv", "spreadsheet"),
        ("0 1 {'weight': 4}\n", "a.edges", "write_weighted_edgelist"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "a.csv.gz", "cannot read"),
        *((CLEAN, f"a.{kind}", "cannot read") for kind in ("parquet", "gml", "graphml", "mtx")),
        *((CLEAN, f"a.{kind}", "cannot read") for kind in ("zip", "xz", "bz2", "zst")),
        (CLEAN, "a.xlsx", "as CSV"),
        (f"%%MatrixMarket matrix coordinate real general\n{10**10} {10**10} 0\n", "a.mtx", "limit"),
    ],
)
def test_bad_files_get_one_clear_line(read, content, name, message):
    with pytest.raises(InputError, match=message) as caught:
        read(content, name)
    assert "\n" not in str(caught.value)


def test_an_absent_file_and_an_empty_folder(tmp_path):
    with pytest.raises(InputError, match=r"nowhere\.csv.*No such file"):
        read_graph(tmp_path / "nowhere.csv")
    with pytest.raises(InputError, match="no files"):
        read_graph(tmp_path)


def test_skipped_lines_and_a_weight_by_position_are_reported(read):
    assert read("Calls\n# one\n1 2 5\n# two\n2 3 1\n").report.notes() == [
        "3 title or comment lines skipped",
        "column 3 read as the weight",
    ]


@pytest.mark.parametrize(
    ("suffix", "compress"),
    [
        ("gz", gzip.compress),
        ("BZ2", bz2.compress),
        ("xz", lzma.compress),
        ("zst", lambda data: pa.compress(data, "zstd", asbytes=True)),
    ],
)
def test_compressed_files(read, suffix, compress):
    assert edges_of(read(compress(CLEAN.encode()), f"edges.txt.{suffix}")) == EDGES


def test_a_zip_of_one_file(tmp_path):
    with zipfile.ZipFile(tmp_path / "edges.zip", "w") as archive:
        archive.writestr("edges.csv", CLEAN)

    assert edges_of(read_graph(tmp_path / "edges.zip")) == EDGES


def test_parquet_files_and_partitioned_folders(tmp_path):
    rows = pd.DataFrame(EDGES, columns=["source", "target", "weight"], index=[5, 1, 2])
    rows.set_axis(["x", "y", "weight"], axis=1).to_parquet(tmp_path / "one.parquet")
    rows.to_feather(tmp_path / "one.feather")
    rows.assign(day=[1, 2, 1]).to_parquet(tmp_path / "days", partition_cols=["day"])
    (tmp_path / "days" / "_SUCCESS").touch()

    for name in "one.parquet", "one.feather", "days":
        assert edges_of(read_graph(tmp_path / name)) == EDGES
    assert read_graph(tmp_path / "days").report.unused_columns == ["day"]


def test_parquet_parts_that_differ(tmp_path):
    pd.DataFrame({"src": [1], "dst": [2]}, dtype="int8").to_parquet(tmp_path / "0.parquet")
    pd.DataFrame({"src": [1], "dst": [999], "weight": [0.5]}).to_parquet(tmp_path / "1.parquet")

    graph = read_graph(tmp_path, missing="drop")

    assert (edges_of(graph), graph.report.missing_weight_rows) == ([(1, 999, 0.5)], 1)


@pytest.mark.parametrize("name", ["g.gml", "g.graphml", "g.gml.gz"])
@pytest.mark.parametrize("edges", [EDGES, [(2, 10, 1.5), (3, 10, 2.0)]])
def test_graph_files(tmp_path, name, edges):
    given = nx.Graph()
    given.add_weighted_edges_from((u, v, float(weight)) for u, v, weight in edges)
    (nx.write_graphml if name.endswith("graphml") else nx.write_gml)(given, tmp_path / name)

    assert edges_of(read_graph(tmp_path / name)) == edges


def test_gml_without_labels_and_with_a_repeated_edge(read):
    edge = "edge [ source 1 target 2 value 3 ] "
    text = f'Creator "x"\ngraph\n[ node [ id 1 ] node [ id 2 ] {edge * 2}]'

    assert edges_of(read(text, "g.gml", weight="value")) == [(1, 2, 6)]


@pytest.mark.parametrize("symmetry", ["general", "symmetric"])
def test_matrix_market(tmp_path, symmetry):
    matrix = scipy.sparse.coo_array([[0, 2.5, 0], [2.5, 0, 0], [0, 0, 0]])
    scipy.io.mmwrite(tmp_path / "m.mtx", matrix, symmetry=symmetry)

    graph = read_graph(tmp_path / "m.mtx")

    assert (edges_of(graph), graph.n_vertices) == ([(0, 1, 2.5)], 3)


@pytest.mark.parametrize(
    "text",
    [
        "source  target\n------  ------\n1       2\n2       3\n",
        "source,target\n------,------\n1,2\n2,3\n",
        " source | target \n--------+--------\n 1 | 2\n 2 | 3\n",
        "| source | target |\n|:---|---:|\n| 1 | 2 |\n| 2 | 3 |\n",
        "source,target\n1.0,2.0\n2.0,3.0\n,1.0\n2.0,\n",
    ],
    ids=["sqlite", "sqlcmd", "psql", "markdown", "pandas with gaps at both ends"],
)
def test_exports_keep_their_integer_ids(tmp_path, text):
    (file := tmp_path / "edges.txt").write_text(text)

    assert read_graph(file, missing="drop").edges.to_numpy().tolist() == [[1, 2, 1], [2, 3, 1]]


def test_the_index_of_a_frame_without_names_is_no_end(tmp_path):
    pd.DataFrame([(5, 6), (6, 7)]).to_csv(file := tmp_path / "edges.csv")

    with pytest.raises(InputError, match="cannot tell the two ends"):
        read_graph(file, missing="drop")
    edges = read_graph(file, source="0", destination="1").edges
    assert edges.to_numpy().tolist() == [[5, 6, 1], [6, 7, 1]]
