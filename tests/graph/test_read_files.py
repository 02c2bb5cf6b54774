import bz2
import gc
import gzip
import lzma
import zipfile
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pytest
from reading import edges_of, ids_of

from gpucommunity import InputError, read_graph
from gpucommunity.tables.text import _strays

CLEAN = "source,target,weight\nann,bo,2.5\nbo,cy,1200\ncy,ann,3\n"
BODY = CLEAN.partition("\n")[2]
EDGES = [("ann", "bo", 2.5), ("ann", "cy", 3), ("bo", "cy", 1200)]
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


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
        CLEAN + CLEAN.removesuffix(BODY).upper(),
        CLEAN.replace("bo,cy", "\ufeffSource , Target,Weight\nbo,cy"),
        CLEAN.replace("bo,cy", "#source,target,weight\nbo,cy") + "# source,target,weight\n",
        BODY.replace(",", "\t", 1)
        .replace("\nbo,", "\nbo\t")
        .replace("\ncy,", "\ncy\t")
        .replace(",", " "),
        "Calls in May\t\t\n" + BODY.replace(",", "\t"),
        "Calls in May\n" + BODY.replace(",", "\t"),
        "Calls, as counted, final\n" + CLEAN,
        "Author:,Ann Lee,\n" + CLEAN,
        "# from, to, count\n" + BODY,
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
        'source,target,weight,note\nann,bo,2.5,"a\n# b, c"\ncy,bo,1200,"\n\n"\nann,cy,3,"d\ne"\n',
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
        "1.0,2.0\n2.0,3.0\n",
        "1.000000000000000000e+00 2.000000000000000000e+00\n2.0000e+00 3.0000e+00\n",
        "Inviter,Invitee\n1,2\nINVITER,INVITEE\n\ufeffInviter,Invitee\n2,3\n",
        "a,b\n1,2\na,b\n2,3\n",
        "1,2\n" + "\n" * 300 + "2,3\n# 7,8\n",
        "# the karate club\n# my graph\n1 2\n2 3\n",
        ",source,target\n0,1,2\n1,2,3\n",
        ",,\n,a,b\n,1,2\n,2,3\n",
    ],
)
def test_integer_edge_lists(read, text):
    graph = read(text)

    assert edges_of(graph) == [(1, 2, 1), (2, 3, 1)]
    assert graph.index.ids.dtype == np.int64


@pytest.mark.parametrize("text", [b"#", b"\n,", b"---"])
def test_the_quick_search_finds_a_text_at_every_offset(text, monkeypatch):
    monkeypatch.setattr(_strays, "_CACHED_PAIRS", 2)
    for before, after in np.ndindex(7, 3):
        assert _strays._contains(b"x" * before + text + b"x" * after, text)
        assert not _strays._contains(b"x" * before + text[:-1] + b"x" * after, text)
    assert _strays._contains(b"--x-,x\n", text) is False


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
        (
            "admin,root\nu1,u2\n",
            "--no-header",
            {"header": False},
            [("admin", "root", 1), ("u1", "u2", 1)],
        ),
        ("admin,7\n1,2\n", "--no-header", {"header": False}, [("1", "2", 1), ("7", "admin", 1)]),
        ("0,1\nann,bo\n", "--header", {"header": True}, [("ann", "bo", 1)]),
        ("0,1,2\n10,11,5\n", "--header", {"header": True, "weight": "2"}, [(10, 11, 5)]),
        ("user1,user2\nuser7,user8\n", "--header", {"header": True}, [("user7", "user8", 1)]),
        (
            "al,bo\nsource,target\nty,vi\n",
            "--skip-lines 0",
            {"skip_lines": 0},
            [("al", "bo", 1), ("ty", "vi", 1)],
        ),
        (
            "Author,me\nsource,target\nty,vi\n",
            "--skip-lines 1",
            {"skip_lines": 1},
            [("ty", "vi", 1)],
        ),
        ("1,2\n2,1\npayer,payee\n", "--comment 'payer'", {"comment": "payer"}, [(1, 2, 2)]),
        ("src,dst\n1,2\n2,1\nTotal,2\n", "--comment 'Total'", {"comment": "Total"}, [(1, 2, 2)]),
        ("src,dst\n# 1 fan,bo\n", "--comment ''", {"comment": ""}, [("# 1 fan", "bo", 1)]),
        ("a b 1\n# a 2\n", "--comment ''", {"comment": ""}, [("#", "a", 2), ("a", "b", 1)]),
        (
            "src,dst\nsrc,dst\nsrc,a\n",
            "--comment ''",
            {"comment": ""},
            [("a", "src", 1), ("dst", "src", 1)],
        ),
        ("a\tb 2\n", "--separator", {"separator": " "}, [("a", "b", 2)]),
        ("a likes b\nb likes a\n", "--source", {"source": 1, "destination": 3}, [("a", "b", 2)]),
        (
            "source,target,count\n1,2,5\n",
            "weight='count'.*weight=False",
            {"weight": "count"},
            [(1, 2, 5)],
        ),
        (
            "src,dst,n\n" + "1,2,\n" * 300 + "1,2,5\n",
            "weight='n'",
            {"weight": False},
            [(1, 2, 301)],
        ),
        ("# of calls,payer,payee\n5,1,2\n", "'# of calls'", {"weight": "# of calls"}, [(1, 2, 5)]),
        ("# FromNodeId\tToNodeId\tTime\n1\t2\t0\n", "'Time'", {"weight": False}, [(1, 2, 1)]),
        ("# src dst time\n1 2 9\n", "'time'", {"weight": 3}, [(1, 2, 9)]),
        ("".join(f"1 2 {t * t}\n" for t in range(12)), "or times", {"weight": False}, [(1, 2, 12)]),
        (
            "".join(f"{t}0 {1 + t % 2} {2 - t % 2}\n" for t in range(1, 13)),
            "--source",
            {"source": 2, "destination": 3},
            [(1, 2, 12)],
        ),
        ("src,dst,weight\n1,2,3\nTotal,,3\n", "--missing", {"missing": "drop"}, [(1, 2, 3)]),
        (
            "".join(f"{n},7,8\n" for n in range(12)),
            "--source",
            {"source": 2, "destination": 3},
            [(7, 8, 12)],
        ),
        (
            "On,2024-05-01\nsrc_id,dst_id\nu1,u2\n",
            "--skip-lines",
            {"skip_lines": 1},
            [("u1", "u2", 1)],
        ),
        ("1:2\n", "--separator", {"separator": ":"}, [(1, 2, 1)]),
        ("1 2 1700000000\n", "--unweighted", {"weight": False}, [(1, 2, 1)]),
        ("1 2 1700000000\n", "--weight 3", {"weight": 3}, [(1, 2, 1.7e9)]),
        ("9 1 2 5\n", "'4'.*--source", {"source": 2, "destination": "3"}, [(1, 2, 1)]),
        ("1,2\n#3,4\n", "--comment", {"comment": "#"}, [(1, 2, 1)]),
        ("2\n1 2\n2 1\n", "--skip-lines", {"skip_lines": 1}, [(1, 2, 2)]),
        ("1,2,3\n2,3,#DIV/0!\n3,4,-\n", "2 rows .*--missing", {"missing": "drop"}, [(1, 2, 3)]),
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
        ("source,target\n4.47911E+11,4.47912E+11\n", "a.csv", "spreadsheet"),
        ("source;target\nann;4,47911E+11\n", "a.csv", "spreadsheet"),
        ("1 1.23457e+06\n", "a.txt", "lost digits"),
        ("1,9007199254740992.0\n", "a.csv", "lost digits"),
        ("src,dst\n1234567890123450000,1234567890123460000\n", "a.csv", "spreadsheet"),
        ("source,target,weight\n1,2,3\nweight,source,target\n3,1,2\n", "a.csv", "a header"),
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


def test_the_exact_numbers_of_r_are_integers(read):
    graph = read('"from","to"\n1e+05,99999\n100000,1.2e+07\n')

    assert edges_of(graph) == [(99999, 100_000, 1), (100_000, 12_000_000, 1)]


@pytest.mark.parametrize("first", ["admin,u9", "u9,admin", "admin,u2", "u1,u2"])
def test_a_first_row_like_the_others_is_an_edge(read, first):
    assert read(f"{first}\nu1,u3\nu2,u3\n").report.rows == 3


@pytest.mark.parametrize("first", ["Inviter,Invitee", "account,device", "node1,node2", "From,To"])
def test_names_above_codes_are_a_header(read, first):
    assert read(f"{first}\nu1,u3\nu2,u3\n").report.rows == 2


@pytest.mark.parametrize("name", [str, "u{}".format, "n{}x".format])
@pytest.mark.parametrize("header", ["source,target", "From,To", "caller,callee"])
def test_a_header_anywhere_gives_the_same_graph_or_an_error(read, name, header):
    lines = [f"{name(u)},{name(u + step)}" for u in range(100, 220) for step in (1, 7)]
    expected = edges_of(read("\n".join(lines)))
    for at in 0, 1, 100, 230, 240:
        with suppress(InputError):
            assert edges_of(read("\n".join([*lines[:at], header, *lines[at:]]))) == expected
    assert (
        edges_of(read("\n".join([header, *lines[:230], header.upper(), *lines[230:]]))) == expected
    )


def test_no_python_object_goes_to_arrows_threads(read, monkeypatch):
    """One that they let go of while Python exits aborts the process."""
    read_csv, calls = pyarrow.csv.read_csv, []

    def watched(source, reading, parsing, converting):
        is_own_copy = pa.total_allocated_bytes() - before >= source.size()
        calls.append((is_own_copy, parsing.invalid_row_handler))
        return read_csv(source, reading, parsing, converting)

    monkeypatch.setattr(pyarrow.csv, "read_csv", watched)
    gc.collect()
    before = pa.total_allocated_bytes()
    read(CLEAN + BODY * 1000)

    assert calls == [(True, None)]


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


@pytest.mark.parametrize("first", ["8 9", "8;9", "8\t9", "zed|ann"])
def test_a_first_row_with_another_separator_is_no_title(read, first):
    with pytest.raises(InputError, match="has 1 fields"):
        read(f"{first}\n1,2\n2,ann\nann,1\n")


@pytest.mark.parametrize(
    "text",
    [
        '"source" "target"\n"1" 4 5\n"2" 5 6\n',
        '"from"\t"to"\t"weight"\n"3"\t4\t5\t1\n"9"\t5\t6\t1\n',
        '"","from","to"\n"1",4,5\n"2",5,6\n',
    ],
)
def test_the_row_numbers_that_r_writes_are_no_ends(read, text):
    assert edges_of(read(text)) == [(4, 5, 1), (5, 6, 1)]


def test_the_floats_that_spark_writes_are_integers(read):
    graph = read("src,dst\n1.0E7,2.0\n1.2345678E7,10000000\n")

    assert edges_of(graph) == [(2, 10**7, 1), (10**7, 12345678, 1)]
    with pytest.raises(InputError, match="lost digits"):
        read("src,dst\n1.23457E+017,2\n")


@pytest.mark.parametrize("text", ["(1, 2)\n(2, 3)\n", "[['a', 'b', 1],\n ['b', 'c', 2]]\n"])
def test_printed_tuples_are_refused(read, text):
    with pytest.raises(InputError, match="tuple or list"):
        read(text)


def test_a_second_header_that_swaps_the_ends_is_not_passed_over(read):
    with pytest.raises(InputError, match="'target source' may be a row or a header"):
        read("source,target\n1,2\ntarget,source\n3,4\n", directed=True)


@pytest.mark.parametrize("last", ['ends"', "ends", 'ends" here'])
def test_a_stray_quote_in_a_tsv_joins_no_rows(read, last):
    notes = ["x", '"so it begins', "y", last, '"z"']
    lines = [f'"v{n}"\tv{n + 1}\t{note}\n' for n, note in enumerate(notes)]

    graph = read("source\ttarget\tnote\n" + "".join(lines), "a.tsv")

    assert edges_of(graph) == [(f"v{n}", f"v{n + 1}", 1) for n in range(5)]
