"""What is on a GPU stays there, and gives the graph that the host gives."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from reading import edges_of, ids_of

from gpucommunity import InputError, read_graph
from gpucommunity.backend import PANDAS, cudf_frames, device_of, select_device
from gpucommunity.graph import _fingerprint, datasets, fingerprint
from gpucommunity.tables import _table
from gpucommunity.tables.text import TextFile

pytestmark = pytest.mark.gpu


@pytest.fixture
def largest_download(monkeypatch):
    """The most values that one call has brought to the host."""
    import cupy

    sizes, get = [0], cupy.ndarray.get
    try:
        monkeypatch.setattr(cupy.ndarray, "get", lambda a, *_, **__: sizes.append(a.size) or get(a))
    except TypeError:
        pytest.skip("only the emulated GPU can be watched")
    return lambda: max(sizes)


def cliques():
    return datasets.ring_of_cliques(4, 20).edges.to_numpy()


def test_arrays_and_matrices_are_read_where_they_are():
    import cupy
    import cupyx.scipy.sparse

    rows = np.column_stack([cliques() * 3, np.arange(len(cliques())) + 0.5])
    upper = scipy.sparse.csr_matrix((rows[:, 2], cliques().T), shape=(80, 80))
    pairs = [(host, cupy.asarray(host)) for host in (rows, cliques())]
    pairs += [(m, cupyx.scipy.sparse.csr_matrix(m)) for m in (upper, upper + upper.T, upper[:50])]
    for on_host, on_gpu in pairs:
        graph, expected = read_graph(on_gpu), read_graph(on_host, device="cpu")

        assert device_of(graph.edge_list.weight).xp is cupy
        assert (edges_of(graph), graph.report) == (edges_of(expected), expected.report)
        assert edges_of(read_graph(on_gpu, device="cpu")) == edges_of(expected)


def test_no_edge_goes_to_the_host(largest_download):
    import cupy
    import cupyx.scipy.sparse

    matrix = scipy.sparse.csr_matrix((np.ones(len(cliques())), cliques().T), shape=(80, 80))
    for given in cupy.asarray(cliques()), cupyx.scipy.sparse.csr_matrix(matrix):
        fingerprint(read_graph(given), select_device("gpu"))

    assert largest_download() <= 80


@pytest.mark.rapids
@pytest.mark.parametrize("ids", [["a", "é", "日本\U0001f600"], [5, -1, 2**40]])
def test_the_fingerprint_of_cudf_ids_is_found_on_the_gpu(ids, monkeypatch):
    import cudf

    rows = pd.DataFrame({"src": ids, "dst": ids[::-1]})
    graph, expected = read_graph(cudf.from_pandas(rows)), read_graph(rows, device="cpu")
    for way_out in "to_pandas", "to_arrow", "to_numpy":
        monkeypatch.setattr(cudf.Series, way_out, None)

    assert fingerprint(graph, select_device("gpu")) == fingerprint(expected, select_device("cpu"))


@pytest.mark.rapids
@pytest.mark.parametrize("ids", [["7", "10"], ["7.0", "10.0"], ["7", str(2**64)]])
def test_decimal_ids_are_integers_as_in_pandas(ids):
    import cudf

    rows = pd.DataFrame([[*map(Decimal, ids), Decimal("2.5")]], columns=["src", "dst", "weight"])

    assert edges_of(read_graph(cudf.from_pandas(rows))) == edges_of(read_graph(rows, device="cpu"))


@pytest.mark.rapids
@pytest.mark.parametrize("kind", ["Int64", "int32[pyarrow]", "Float64"])
def test_columns_that_may_hold_nulls_become_arrays(kind):
    frames = cudf_frames()

    assert frames.array(frames.series(pd.Series([3, 4], dtype=kind))).tolist() == [3, 4]


@pytest.mark.rapids
def test_a_table_does_not_share_our_arrays():
    frames = cudf_frames()
    ours = frames.xp.arange(3)
    table = frames.table({"array": ours, "series": frames.series(ours)})

    ours[0] = 9

    assert PANDAS.adopt(table).to_numpy().tolist() == [[0, 0], [1, 1], [2, 2]]


@pytest.mark.rapids
def test_the_host_arrays_of_cudf_pandas_stay_on_the_host():
    class Proxy(np.ndarray):
        __cuda_array_interface__ = property(lambda self: self.__array_interface__)

    ids = np.array([5, 6]).view(Proxy)

    assert PANDAS.series(ids).tolist() == [5, 6]
    assert ids_of(read_graph({"src": ids, "dst": ids[::-1]}, vertices=ids)) == [5, 6]


@pytest.fixture
def by_cudf(monkeypatch):
    """Take every file for large, and list the readers that give its rows."""
    import cudf

    monkeypatch.setattr(_table, "_MANY_ROWS", 0)
    used = []

    def watch(owner, name):
        read = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *a, **k: used.append(name) or read(*a, **k))

    watch(cudf, "read_parquet")
    watch(cudf, "read_csv")
    watch(TextFile, "_by_arrow")
    return used


def outcome(path, device):
    try:
        graph = read_graph(path, device=device)
    except InputError as error:
        return str(error)
    return type(graph.edges), edges_of(graph), graph.report


@pytest.mark.rapids
@pytest.mark.parametrize(
    ("text", "is_clean"),
    [
        ("source,target,weight\n1,2,0.1\n2,10,1e-05\n2,1,0.7\n", True),
        ("src;note;dst;weight\nann;x;007;2,5\nNA;y;7;1\n", True),
        ("# mine\n1\t2\n2.0\t1e+05\n", True),
        ("src,dst,weight\n1,2,-1\n", True),
        ("src,dst\na,b\nSRC,DST\nb,c\n", False),
        ("src,dst\n1,2\n3,4\nTotal,2\n", True),
        ("src,dst\n1,2\n3\n4,5,6\n", False),
        ("src,dst\n1,2\n4,5,6\n", False),
        ("src,dst\n1,2\n,3\n", False),
        ("src,dst\n1\n3,4\n4,5\n4,5,6\n", False),
        ("src,dst\n1,2,3\n3,4\n4,5\n4\n", False),
        ('src,dst\n"a,b", c\n', False),
    ],
)
def test_a_large_clean_csv_is_read_by_cudf(tmp_path, by_cudf, text, is_clean):
    (path := tmp_path / "edges.csv").write_text(text)

    found = outcome(path, "gpu")

    assert (by_cudf == ["read_csv"]) == is_clean
    assert found == outcome(path, "cpu")


@pytest.mark.rapids
@pytest.mark.parametrize("source", [[1, 2], ["007", "b"], pd.array([2**53 + 1, None], "Int64")])
def test_large_parquet_files_are_read_by_cudf(tmp_path, by_cudf, source):
    for name in "ab":
        rows = {"note": name, "dst": [3, 4], "src": source, "weight": [0.1, 2]}
        pd.DataFrame(rows, index=[8, 5]).to_parquet(tmp_path / f"{name}.parquet")

    assert outcome(tmp_path, "gpu") == outcome(tmp_path, "cpu")
    assert by_cudf == ["read_parquet"] * 2


@pytest.mark.rapids
@pytest.mark.parametrize(
    ("name", "codec", "is_for_cudf"),
    [
        ("day=__HIVE_DEFAULT_PARTITION__/0.parquet", "zstd", True),
        ("src=9/0.parquet", "snappy", True),
        ("edges[1].parquet", "snappy", False),
        ("edges.parquet", "lz4", False),
    ],
)
def test_parquet_that_cudf_would_misread(tmp_path, by_cudf, name, codec, is_for_cudf):
    (path := tmp_path / name).parent.mkdir(exist_ok=True)
    pd.DataFrame({"src": [1], "dst": [2]}).to_parquet(path, compression=codec)

    assert edges_of(read_graph(tmp_path, device="gpu")) == [(1, 2, 1)]
    assert by_cudf == ["read_parquet"] * is_for_cudf


@pytest.mark.rapids
def test_files_for_cudf_and_for_the_host_are_one_table(tmp_path, by_cudf):
    (tmp_path / "1.csv").write_text("src,dst,weight\n1,2,3\n")
    (tmp_path / "2.csv").write_text("src,dst,weight\n2,3,NA\n")
    assert outcome(tmp_path, "gpu") == outcome(tmp_path, "cpu")
    (tmp_path / "2.csv").write_text('src,dst,weight\n"007",2,"1,5"\n')
    assert outcome(tmp_path, "gpu") == outcome(tmp_path, "cpu")


@pytest.mark.rapids
def test_the_fingerprint_takes_long_text_in_slices(monkeypatch):
    import cudf

    monkeypatch.setattr(cudf, "MOST_CHARACTERS", 10, raising=False)
    monkeypatch.setattr(_fingerprint, "_MOST_BYTES", 10)
    rows = pd.DataFrame({"src": ["anna", "bo", "cy"], "dst": ["dora", "émile", "fay"]})

    found = fingerprint(read_graph(cudf.from_pandas(rows)), select_device("gpu"))

    assert found == fingerprint(read_graph(rows, device="cpu"), select_device("cpu"))
