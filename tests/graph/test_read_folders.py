"""Parquet, datasets, and input that is spread over several files."""

from decimal import Decimal
from functools import partial
from uuid import UUID

import dask.dataframe as dd
import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest
from reading import edges_of, ids_of

from gpucommunity import InputError, read_graph
from gpucommunity.graph import read_log

EDGES = [("ann", "bo", 2.5), ("ann", "cy", 3), ("bo", "cy", 1200)]


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict):
            pd.DataFrame(content).to_parquet(root / name)
        else:
            (root / name).write_text(content)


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


@pytest.mark.parametrize(
    ("keys", "other", "expected"),
    [
        (["007", "7"], "x", ["007", "7", "x"]),
        (["7", "10"], 8, [7, 8, 10]),
        (["a%2Fb", "7"], "7", ["7", "a/b"]),
    ],
)
@pytest.mark.parametrize("where", ["", "*/*.parquet"])
def test_a_hive_key_keeps_its_spelling(tmp_path, keys, other, expected, where):
    write(tmp_path / "run=1", {f"src={key}/0.parquet": {"dst": [other]} for key in keys})

    assert ids_of(read_graph(tmp_path / "run=1" / where)) == expected


def test_types_may_differ_from_file_to_file(tmp_path):
    write(
        tmp_path,
        {
            "000_0": {"src": [1], "dst": [2.0], "note": [7]},
            "000_1": {"src": ["a"], "dst": [1], "note": ["x"]},
        },
    )

    assert edges_of(read_graph(tmp_path)) == [("1", "2", 1), ("1", "a", 1)]


def test_a_dataset_keeps_its_filter():
    rows = pa.table({"src": [1, 2, 3], "dst": [2, 3, 4], "n": [5, 6, 7]})
    dataset = ds.dataset(rows).filter(ds.field("n") > 5)

    assert edges_of(read_graph(dataset, weight="n")) == [(2, 3, 6), (3, 4, 7)]
    with pytest.raises(InputError, match="weight='n'"):
        read_graph(dataset)


PARTS = {
    "a/1.csv": "user,film,weight\n7,8,1\n",
    "a/2.csv": "weight;film;user\n2,5;007;7\n",
    "a/3.csv": "",
    "a/_SUCCESS": "",
    "a/.1.csv.crc": "junk",
    "a/b/4.jsonl": '{"user": 7, "film": 8, "weight": 3}\n',
}


@pytest.mark.parametrize(
    "where",
    [
        lambda root: root / "a",
        lambda root: root / "a/*",
        lambda root: f"{root}/**/[1-4].*",
        lambda root: [root / "a/?.csv", str(root / "a/1.csv"), root / "a/b"],
        lambda root: root.rglob("[124].*"),
        lambda root: (root / "a").as_uri(),
    ],
)
def test_several_files_are_one_table(tmp_path, where):
    write(tmp_path, PARTS)

    graph = read_graph(where(tmp_path), directed=True)

    assert graph.arcs.to_numpy().tolist() == [["7", "007", 2.5], ["7", "8", 4]]


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("src,dst\n1,2\n", "same columns"),
        ("id,label,weight\n1,ann,70\n", "same columns"),
        ("src,dst,weight\n1,2,1\n1,2,-1\n", r"row 2 of '.*2\.csv'"),
        ("src,dst,weight\n1,2\n", r"in '.*2\.csv', the line"),
        ("*Vertices 2\n*Edges\n1 2\n", "read it alone"),
    ],
)
def test_a_fault_among_several_files_names_its_file(tmp_path, second, message):
    write(tmp_path, {"1.csv": "src,dst,weight\n1,2,3\n", "2.csv": second})

    with pytest.raises(InputError, match=message):
        read_graph(tmp_path / "*.csv")


@pytest.mark.parametrize("where", ["", "table", "table/data/day=1", "table/data/*/*.parquet"])
@pytest.mark.parametrize(
    ("log", "kind"),
    [
        ("_delta_log/0.json", "Delta"),
        ("metadata/v1.metadata.json", "Iceberg"),
        (".hoodie/a", "Hudi"),
    ],
)
def test_a_table_with_a_log_is_never_read_as_loose_files(tmp_path, where, log, kind):
    write(tmp_path / "table", {"data/day=1/0.parquet": {"src": [1], "dst": [2]}, log: "{}"})

    with pytest.raises(InputError, match=f"table of {kind}"):
        read_graph(tmp_path / where)


def test_float_ids_match_the_text_of_another_file(tmp_path):
    floats, text = {"source": [1e10], "target": [7]}, {"source": ["10000000000"], "target": [7]}
    write(tmp_path, {"a.parquet": floats, "b.parquet": text})

    assert edges_of(read_graph(tmp_path)) == [("10000000000", "7", 2)]


@pytest.mark.parametrize("names", [["1.csv", "2.csv"], ["2.csv", "1.csv"]])
def test_a_file_without_a_header_has_that_of_the_others(tmp_path, names):
    write(tmp_path, dict(zip(names, ["weight,source,target\n5,1,2\n", "7,3,4\n"], strict=True)))

    assert edges_of(read_graph(tmp_path)) == [(1, 2, 5), (3, 4, 7)]
    write(tmp_path, {"3.csv": "source,target,weight\n1,2,5\n"})
    with pytest.raises(InputError, match="same columns and header"):
        read_graph(tmp_path)


def test_all_files_have_one_decimal_mark_and_one_type_of_id(tmp_path):
    head = "src\tdst\tweight\n"
    write(tmp_path, {"1.tsv": head + "1\t2.0\t1.200\n", "2.tsv": head + "1\t2\t1.200\n2\t3\t2,5\n"})

    assert edges_of(read_graph(tmp_path)) == [(1, 2, 2400), (2, 3, 2.5)]


@pytest.mark.parametrize("where", ["", "*/*", "day=1", "day=1/0.csv"])
def test_text_files_have_hive_keys_too(tmp_path, where):
    write(tmp_path, {"day=1/0.csv": "payer,payee\n1,2\n", "day=1_$folder$": ""})

    assert read_log(tmp_path / where, "day").time.tolist() == ["1"]
    assert edges_of(read_graph(tmp_path / where)) == [(1, 2, 1)]


def test_the_markers_of_emr_and_a_null_key(tmp_path):
    parts = {f"src={key}/0.parquet": {"dst": [2]} for key in (1, "__HIVE_DEFAULT_PARTITION__")}
    write(tmp_path, parts | {"src=1_$folder$": ""})

    assert edges_of(read_graph(tmp_path, missing="drop")) == [(1, 2, 1)]


@pytest.mark.parametrize(
    ("kind", "ids"),
    [
        (pa.decimal128(38, 0), [7, 8, 9]),
        (pa.binary(16), [str(UUID(int=2**127 + n)) for n in range(3)]),
        (pa.uuid(), [str(UUID(int=2**127 + n)) for n in range(3)]),
    ],
)
@pytest.mark.parametrize(
    "through",
    [str, pd.read_parquet, partial(pd.read_parquet, dtype_backend="pyarrow"), dd.read_parquet],
)
def test_decimals_and_uuids_are_ids(tmp_path, kind, ids, through):
    stored = pa.array([Decimal(i) if isinstance(i, int) else UUID(i).bytes for i in ids], kind)
    pq.write_table(pa.table({"src": stored[:2], "dst": stored[1:]}), path := tmp_path / "a.parquet")

    assert edges_of(read_graph(through(path))) == [(*ids[:2], 1), (*ids[1:], 1)]
