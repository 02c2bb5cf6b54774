"""Reading onto a cluster gives what one process reads."""

import numpy as np
import pandas as pd
import pytest
from clusters import sharded, threaded_cluster
from pandas.testing import assert_frame_equal

import gpucommunity as gc
from gpucommunity.cli import main
from gpucommunity.graph.datasets import ring_of_cliques
from gpucommunity.tables import _slices


@pytest.fixture(scope="module")
def client():
    with threaded_cluster(2) as client:
        yield client


def rows(n_rows=400):
    rng = np.random.default_rng(0)
    source, destination = rng.integers(40, size=(2, n_rows)) ** 2
    weight = rng.lognormal(size=n_rows) * (rng.random(n_rows) > 0.1)
    return pd.DataFrame({"source": source, "destination": destination, "weight": weight})


def with_gaps():
    table = rows().astype({"source": "string", "destination": "string"})
    table.loc[7, ["source", "destination"]] = "only here", None
    table.loc[300, "weight"] = np.nan
    table.loc[399, "source"] = "NA"
    return table


def assert_same(graph, expected):
    assert graph.summary() == expected.summary()
    everything = expected.index.table({"partition": np.zeros(expected.n_vertices, int)})
    whole = graph.subgraph(everything, 0)
    assert_frame_equal(whole.edges, expected.edges, check_exact=True)
    assert whole.n_vertices == expected.n_vertices


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (rows(), {"vertices": [-5, 4]}),
        (rows(), {"weight": False, "bipartite": True}),
        (with_gaps(), {"missing": "drop"}),
        (rows(2), {}),
    ],
)
def test_a_frame_gives_the_graph_and_report_of_one_process(client, table, options):
    assert_same(sharded(client, table, 5, **options), gc.read_graph(table, **options))


WRITERS = {
    "edges.parquet": lambda table, path: table.to_parquet(path, row_group_size=50),
    "windows.csv": lambda table, path: path.write_bytes(
        b"# a title\r\n" + table.to_csv(index=False, lineterminator="\r\n").encode()
    ),
    "bare.txt": lambda table, path: table.to_csv(path, sep=" ", header=False, index=False),
    "lines.jsonl": lambda table, path: table.to_json(path, orient="records", lines=True),
    "array.json": lambda table, path: table.to_json(path, orient="records", indent=1),
    "packed.csv.gz": lambda table, path: table.to_csv(path, index=False),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_is_read_in_slices(client, tmp_path, monkeypatch, name):
    monkeypatch.setattr(_slices, "_BYTES_A_SLICE", 4000)
    monkeypatch.setattr(_slices, "_ROWS_A_SLICE", 150)
    WRITERS[name](rows(), path := tmp_path / name)

    slices = _slices.slices_of(_slices.Slice(path, {}), gc.tables.TableOptions())
    assert (len(slices) > 2) != name.endswith((".gz", ".json"))
    assert_same(sharded(client, path), gc.read_graph(path))


def test_files_may_be_empty_and_differ_in_the_type_of_their_ids(client, tmp_path):
    for name, text in {"a": "", "b": "src,dst\n1,2\n2,7\n", "c": "src,dst\n007,7\n"}.items():
        (tmp_path / f"{name}.csv").write_text(text)
    assert_same(sharded(client, tmp_path), gc.read_graph(tmp_path))


def test_files_without_a_header_keep_their_first_rows(client, tmp_path):
    for name, text in {"a": "5 6\n6 7\n", "b": "1 2\n2 7\n7 1\n"}.items():
        (tmp_path / f"{name}.txt").write_text(text)
    assert_same(sharded(client, tmp_path), gc.read_graph(tmp_path))


@pytest.mark.parametrize(
    ("first", "message"),
    [("src\tdst\tweight\n1\t2\t2,5\n", "has a comma"), ("src\tdst\n1\t2\n", "only some files")],
)
def test_files_that_would_be_read_differently_are_refused(client, tmp_path, first, message):
    (tmp_path / "a.tsv").write_text(first)
    (tmp_path / "b.tsv").write_text("src\tdst\tweight\n2\t3\t1.200\n")
    with pytest.raises(gc.InputError, match=message):
        sharded(client, tmp_path)


def test_a_slice_never_makes_a_row_of_half_a_quoted_field(client, tmp_path, monkeypatch):
    monkeypatch.setattr(_slices, "_BYTES_A_SLICE", 100)
    field = '"' + "long " * 20 + '\nwell,yes,no"'
    (path := tmp_path / "a.csv").write_text(f"src,dst,note\na1,a2,{field}\n" + "a2,a3,x\n" * 20)
    assert_same(sharded(client, path), gc.read_graph(path))

    path.write_text(path.read_text().replace("\nwell", "\nwell,yes,no\nwell"))
    with pytest.raises(gc.InputError, match="does not close its field"):
        sharded(client, path)


def test_a_slice_does_not_take_its_first_row_for_a_title(client, tmp_path, monkeypatch):
    monkeypatch.setattr(_slices, "_BYTES_A_SLICE", 100)
    (path := tmp_path / "a.csv").write_text("10,20\n" * 18 + "oops\n" + "20,30\n" * 9)
    with pytest.raises(gc.InputError, match="from byte 108, the line 'oops'"):
        sharded(client, path)


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ("src dst weight\n1 2 1.200.000\n", "src dst weight\n2 3 1.200\n", "two points"),
        ("1,2,4\n2,3,1\n", "weight,src,dst\n9,1,3\n", "headers differ"),
        ("1 2\n2 3\n", "1 3 5\n3 4 9\n", "may be weights"),
        ("src,dst\n1,2\n", "src,dst,calls\n9,1,3\n", "may be weights"),
    ],
)
def test_the_first_file_does_not_speak_for_an_unlike_one(client, tmp_path, first, second, message):
    (tmp_path / "a.txt").write_text(first)
    (tmp_path / "b.txt").write_text(second)
    with pytest.raises(gc.InputError, match=message):
        sharded(client, tmp_path)


def test_ids_that_look_whole_in_one_file_stay_text_if_another_has_text(client, tmp_path):
    (tmp_path / "a.csv").write_text("src,dst\n250.0,250.1\n")
    (tmp_path / "b.csv").write_text("src,dst\n250.0,251.00\n")
    assert_same(sharded(client, tmp_path), gc.read_graph(tmp_path))


def test_a_subgraph_takes_one_community_by_its_name(client):
    table = pd.DataFrame({"vertex": [0, 1, 4], "partition": ["ab", "a", "b"]})
    assert sharded(client, rows()).subgraph(table, "ab").n_vertices == 1


def purchases():
    rng = np.random.default_rng(0)
    return pd.DataFrame({"user": rng.integers(300, size=900), "film": rng.integers(40, size=900)})


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (rows().assign(weight=np.arange(398, -2, -1)), {}, "in partition 2, 1 row has a negative"),
        (with_gaps(), {}, "in partition ., 1 row has a missing"),
        (rows().rename(columns={"weight": "calls"}), {}, "may or may not be weights"),
        (purchases(), {}, "two kinds of thing"),
        (rows().assign(weight=1e307), {}, "more than a float holds"),
        (rows().assign(weight=np.nan), {"missing": "drop"}, "no complete row"),
        (rows(), {"directed": True}, "keeps no directions"),
        ([(1, 2)], {}, "takes a Dask frame"),
    ],
)
def test_bad_input_is_refused(client, data, options, message):
    with pytest.raises(gc.InputError, match=message):
        sharded(client, data, **options)


def test_it_needs_a_client():
    with pytest.raises(gc.InputError, match="needs a Dask cluster"):
        gc.read_graph("edges.csv", shard=True)


def test_the_command_line(tmp_path, capsys):
    ring_of_cliques(4, 6).edges.to_csv(path := tmp_path / "edges.csv", index=False)
    command = ["louvain", str(path), "--shard", "-o", str(tmp_path / "found")]

    assert main(command) == 2
    assert "go together" in capsys.readouterr().err
    with threaded_cluster(1) as other:
        assert main([*command, "--scheduler", other.scheduler.address]) == 0
    assert_frame_equal(gc.load(tmp_path / "found").vertices, gc.louvain(path).vertices)
