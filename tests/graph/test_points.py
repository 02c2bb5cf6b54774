"""`read_points`, against every pair's distance."""

import logging
import sys

import numpy as np
import pandas as pd
import pytest
import scipy.optimize
import scipy.sparse
from scipy.spatial.distance import cdist
from sklearn.neighbors import kneighbors_graph

from gpucommunity import InputError, UnavailableError, detect, load, read_graph, read_points
from gpucommunity.backend import PANDAS, _neighbours
from gpucommunity.cli import main

GROUP = np.arange(90) % 3
POINTS = np.random.default_rng(0).normal(size=(90, 8)) + 9 * np.eye(8)[GROUP]
NAMES = [f"p{n}" for n in np.random.default_rng(1).permutation(90)]
FRAME = pd.DataFrame(POINTS, columns=[*"abcdefgh"])
NEAREST = kneighbors_graph(POINTS, 10, mode="distance")


def matrix_of(graph, ids=None):
    edges = PANDAS.adopt(graph.edges)
    rows = pd.Index(range(graph.n_vertices) if ids is None else ids).get_indexer
    matrix = np.zeros((graph.n_vertices,) * 2)
    matrix[rows(edges.source), rows(edges.destination)] = edges.weight
    return matrix + matrix.T


def expected(points=POINTS, k=10, metric="euclidean"):
    distances = cdist(points, points, metric) + np.diag([np.inf] * len(points))
    matrix = np.zeros(distances.shape)
    for row, own in zip(matrix, distances, strict=True):
        nearest = np.argsort(own)[:k]
        beyond = own[nearest] - own.min()
        rate = scipy.optimize.brentq(
            lambda rate, beyond=beyond: np.exp(-beyond * rate).sum() - np.log2(k + 1), 0, 1e9
        )
        row[nearest] = np.exp(-beyond * rate)
    return matrix + matrix.T


EXPECTED = expected()


def assert_is(graph, wanted=EXPECTED, ids=None):
    found = matrix_of(graph, ids)
    np.testing.assert_array_equal(found > 0, wanted > 0)
    np.testing.assert_allclose(found, wanted, atol=2e-3)


@pytest.mark.parametrize(("metric", "width"), [("euclidean", 3), ("cosine", 8)])
def test_the_graph_is_that_of_all_pairs(metric, width, device):
    points = POINTS[:, :width]
    wanted = expected(points, 7, metric)
    options = {"n_neighbors": 7, "device": device.name}
    assert_is(read_points(device.asarray(points), metric=metric, **options), wanted)
    assert_is(read_points(scipy.sparse.coo_matrix(points), metric=metric, **options), wanted)
    distances = device.asarray(cdist(points, points, metric))
    assert_is(read_points(distances, metric="precomputed", **options), wanted)


@pytest.mark.parametrize(
    "points",
    [
        POINTS.tolist(),
        np.asfortranarray(POINTS, "f4"),
        POINTS + 1e9,
        POINTS * 1e250,
        POINTS / 1e250,
    ],
    ids=["lists", "single", "far", "huge", "tiny"],
)
def test_type_place_and_scale_do_not_matter(points):
    assert_is(read_points(points))


def test_ties_depend_on_neither_row_order_nor_threads(monkeypatch):
    points = np.unique(np.random.default_rng(0).integers(2, size=(700, 12)), axis=0)
    order = np.random.default_rng(1).permutation(len(points))
    graphs = []
    for threads, rows in ("1", np.sort(order)), ("3", order):
        monkeypatch.setenv("GPUCOMMUNITY_THREADS", threads)
        graphs.append(read_points(pd.DataFrame(points).iloc[rows]).edges)
    pd.testing.assert_frame_equal(*graphs)


def test_sparse_distances_may_be_few_or_zero():
    distances = scipy.sparse.coo_array(([0.0, 5.0, 2.0], ([0, 0, 2], [1, 2, 1])), shape=(4, 4))
    graph = read_points(distances, metric="precomputed", n_neighbors=1)
    assert (graph.n_vertices, graph.edges.values.tolist()) == (4, [[0, 1, 1], [1, 2, 1]])


def test_the_approximate_search_finds_nearly_all_neighbours(monkeypatch):
    pytest.importorskip("faiss")
    monkeypatch.setattr(_neighbours, "_MOST_EXACT_PAIRS", 0)
    points = np.random.default_rng(0).normal(size=(600, 12))
    rough, exact = (read_points(points, search=s, device="cpu") for s in ("auto", "exact"))
    assert (rough.report.points["is_exact"], exact.report.points["is_exact"]) == (False, True)
    assert len(rough.edges.merge(exact.edges, on=["source", "destination"])) > 0.9 * exact.n_edges
    assert_is(read_points(POINTS, search="approximate", device="cpu"))


def test_without_the_libraries(monkeypatch, caplog):
    monkeypatch.setattr(_neighbours, "_MOST_EXACT_PAIRS", 0)
    monkeypatch.setitem(sys.modules, "faiss", None)
    assert_is(read_points(POINTS, device="cpu"))
    assert "extra points" in caplog.text
    monkeypatch.setitem(sys.modules, "sklearn.neighbors", None)
    with pytest.raises(UnavailableError, match="extra points"):
        read_points(POINTS, device="cpu")


@pytest.mark.parametrize(
    ("form", "metric"),
    [
        (np.asarray, "euclidean"),
        (scipy.sparse.csr_array, "cosine"),
        (lambda points: cdist(points, points), "precomputed"),
    ],
)
def test_copies_do_not_crowd_out_neighbours(form, metric):
    graph = read_points(form(np.tile(POINTS, (12, 1))), metric=metric)
    assert graph.report.points["n_repeated"] == 11 * 90
    np.testing.assert_allclose(
        matrix_of(graph)[:90, :90], matrix_of(read_points(form(POINTS), metric=metric)), atol=1e-6
    )


def test_copies_stay_together():
    labels = detect(read_points(np.tile(POINTS[:45], (11, 1)))).labels
    assert len({*labels}) == len({*zip(labels, np.tile(GROUP[:45], 11), strict=True)}) == 3


@pytest.mark.parametrize(
    ("points", "n_edges"),
    [([[1.0]], 0), ([[0], [1]], 1), ([[0], [1], [3]], 3), ([[0.0, 1], [-0.0, 1], [0, 1]], 2)],
)
def test_tiny_sets(points, n_edges, device):
    graph = read_points(points, device=device.name)
    assert (graph.n_vertices, graph.n_edges) == (len(points), n_edges)


@pytest.mark.parametrize(
    "table",
    [
        FRAME.set_axis(NAMES),
        FRAME.assign(ID=NAMES),
        FRAME.set_axis(NAMES).reset_index(names="cell"),
        pd.DataFrame({"text": NAMES, "embedding": [*POINTS]}),
    ],
    ids=["index", "id", "first", "lists"],
)
def test_tables_and_their_files_keep_ids_in_order(table, tmp_path):
    table.to_parquet(tmp_path / "points.parquet")
    table.to_csv(tmp_path / "points.csv", sep="\t", decimal=",")
    for data in [table, tmp_path / "points.parquet", tmp_path / "points.csv"][: table.shape[1]]:
        graph = read_points(data)
        assert_is(graph, ids=NAMES)
    assert detect(graph).vertices.vertex.tolist() == NAMES


def test_rows_without_ids_are_counted(tmp_path):
    np.save(tmp_path / "a.npy", POINTS)
    np.savetxt(tmp_path / "b.txt", POINTS)
    pd.DataFrame(POINTS).to_csv(tmp_path / "c.csv", index=False)
    by_day = FRAME.set_axis(pd.date_range("2024", periods=90))
    for data in *tmp_path.iterdir(), FRAME.set_axis(GROUP), by_day, pd.Series([*POINTS]):
        assert_is(read_points(data))


@pytest.mark.rapids
def test_a_cudf_frame_gives_cudf_tables():
    import cudf

    graph = read_points(cudf.from_pandas(FRAME.assign(id=NAMES)))
    assert isinstance(graph.edges, cudf.DataFrame)
    assert_is(graph, ids=NAMES)


@pytest.mark.filterwarnings("ignore")
def test_anndata():
    anndata = pytest.importorskip("anndata")
    adata = anndata.AnnData(np.ones((90, 60)), obs=pd.DataFrame(index=NAMES))
    with pytest.raises(InputError, match="no 'X_pca' in obsm"):
        read_points(adata)
    adata.obsm["X_pca"] = POINTS
    adata.obsp["distances"] = scipy.sparse.csr_matrix(cdist(POINTS, POINTS))
    assert_is(read_points(adata), ids=NAMES)
    assert_is(read_points(adata, metric="precomputed"), ids=NAMES)
    with pytest.raises(InputError, match=r"holds distances.*read_points"):
        read_graph(adata, weight="distances")


@pytest.mark.parametrize(
    ("points", "options", "message"),
    [
        ([[0, 1], [2, np.nan]], {}, r"1 row has a missing value \(NaN\), first at row 1"),
        (np.ma.masked_equal([[0], [1]], 1), {}, "NaN"),
        (pd.DataFrame({"x": [1, None]}, ["a", "b"], dtype="Int64"), {}, r"NaN.*row 1 \('b'\)"),
        (scipy.sparse.csr_array([[0, 0], [0, np.inf]]), {}, "infinite value, first at row 1"),
        ([[0, 0], [1, 2]], {"metric": "cosine"}, "only zeros"),
        ([[0, 1], [2]], {}, "one length"),
        (np.arange(4), {}, "reshape"),
        (np.ones((0, 3)), {}, "no points"),
        (POINTS, {"metric": "precomputed"}, "square"),
        (np.eye(3), {"metric": "precomputed"}, "similarities"),
        ([[0, -1], [-1, 0]], {"metric": "precomputed"}, "negative"),
        (POINTS, {"n_neighbors": 0}, "n_neighbors is 0"),
        (POINTS, {"metric": "manhattan"}, "choose 'euclidean'"),
        (POINTS, {"columns": [0]}, "does not apply"),
        (FRAME.assign(kind="x"), {}, "'kind' holds 'x'"),
        (FRAME.assign(user_id=range(90)), {}, "IDs or coordinates"),
        (FRAME.set_axis([*NAMES[1:], "Grand Total"]), {}, "is no point"),
        (FRAME.assign(id=1), {}, "several vertices"),
    ],
)
def test_what_is_refused(points, options, message):
    with pytest.raises(InputError, match=message):
        read_points(points, **options)


@pytest.mark.parametrize(
    "data",
    [
        POINTS,
        POINTS[:, :2],
        POINTS[:, :3],
        FRAME,
        cdist(POINTS, POINTS),
        pd.DataFrame(cdist(POINTS, POINTS, "cosine").round(9), NAMES, NAMES),
        NEAREST,
        NEAREST.maximum(NEAREST.T),
        {"source": [1], "target": [2], "distance": [0.5]},
    ],
)
def test_read_graph_names_read_points(data):
    with pytest.raises(InputError, match="read_points"):
        read_graph(data)


def test_strengths_that_obey_the_triangle_inequality_are_read():
    assert read_graph(NEAREST.power(0.1), weight=False).n_edges == np.count_nonzero(EXPECTED) / 2
    assert read_graph(NEAREST.power(-0.1)).n_edges == np.count_nonzero(EXPECTED) / 2
    assert read_graph(pd.DataFrame(99 - cdist(POINTS, POINTS), NAMES, NAMES)).n_vertices == 90


def test_distances_are_not_strengths_in_silence(caplog):
    with caplog.at_level(logging.WARNING):
        read_graph({"source": [1], "target": [2], "distances": [0.5]}, weight="distances")
    assert "the stronger the link" in caplog.text
    read_points(cdist(POINTS, POINTS))
    assert "look like distances" in caplog.text


def test_new_points_are_placed_by_their_links(device):
    table = FRAME.set_axis(NAMES)
    graph = read_points(table[:60], device=device.name)
    result = detect(graph, device="cpu")
    placed = result.predict(graph.link(table[60:].iloc[:, ::-1]), device="cpu")
    assert placed.vertex.tolist() == NAMES[60:]
    assert placed.partition.tolist() == result.labels[:30].tolist()
    with pytest.raises(InputError, match="ID of an old one"):
        graph.link(table[59:])
    with pytest.raises(InputError, match="link"):
        result.predict(table[60:])


def test_a_result_reads_its_points_again_and_nothing_else():
    result = detect(graph := read_points(POINTS, n_neighbors=5, metric="cosine"))
    again = detect(POINTS, previous=result)
    assert again.summary["fingerprint"] == result.summary["fingerprint"]
    with pytest.raises(InputError, match="had 8 columns"):
        result.explain(0, graph.edges)


def test_the_command_line(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    FRAME.assign(name=NAMES, group=GROUP).to_csv("points.csv", index=False)
    reading = "--points --columns a,b,c --id-column name --n-neighbors 12"
    assert main(f"detect points.csv {reading} -o found".split()) == 0
    assert "its 12 nearest, by euclidean distance in 3 dimensions" in capsys.readouterr().out
    vertices = load("found").vertices
    assert vertices.vertex.tolist() == NAMES
    assert (
        vertices.groupby("partition").apply(lambda c: len({*GROUP[c.index]}), include_groups=False)
        == 1
    ).all()
    assert main(["explain", "found", "p3", "points.csv"]) == 0
    (FRAME[:3] + 0.01).assign(name=[*"xyz"]).to_csv("new.csv", index=False)
    assert main(["predict", "found", "new.csv", "--old-points", "points.csv", "-o", "tags"]) == 0
    tags = pd.read_parquet("tags/vertices.parquet")
    assert (tags.vertex.tolist(), tags.partition.tolist()) == ([*"xyz"], [*vertices.partition[:3]])
    for arguments, message in [
        ("detect points.csv", "--points"),
        ("detect points.csv --metric cosine", "add --points"),
        ("louvain points.csv --points --weight a", "not for points"),
        ("predict found new.csv", "--old-points FILE"),
        ("predict found new.csv --old-points new.csv", "not those of the result"),
    ]:
        assert main(arguments.split()) == 2
        assert message in capsys.readouterr().err


@pytest.mark.parametrize("n_dimensions", [1, 2, 4])
def test_the_report_has_the_dimension_whatever_the_columns(n_dimensions):
    rng = np.random.default_rng(0)
    points = rng.random((1000, n_dimensions)) @ np.linalg.qr(rng.random((9, 9)))[0][:n_dimensions]
    assert read_points(points).report.points["dimension"] == pytest.approx(n_dimensions, rel=0.15)
