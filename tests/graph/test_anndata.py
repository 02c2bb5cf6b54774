"""Single-cell data: the neighbour graph in, and the communities back."""

import warnings

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from reading import edges_of

from gpucommunity import InputError, leiden, read_graph
from gpucommunity.graph import annotate

with warnings.catch_warnings(action="ignore"):
    anndata = pytest.importorskip("anndata", exc_type=ImportError)

pytestmark = pytest.mark.filterwarnings("ignore:The .future.infer_string")  # anndata's own

NEIGHBOURS = scipy.sparse.csr_matrix(np.array([[0, 0.5, 0], [0.5, 0, 1], [0, 1, 0]], np.float32))


@pytest.fixture
def adata():
    cells = pd.DataFrame(index=pd.Index(["T", "007", "B"], dtype=object))
    return anndata.AnnData(obs=cells, var=cells[:0], obsp={"connectivities": NEIGHBOURS})


def test_the_neighbours_are_read_under_the_cells_names(adata):
    assert edges_of(read_graph(adata)) == [("007", "B", 1), ("007", "T", 0.5)]
    assert edges_of(read_graph(adata[1:], weight=False)) == [("007", "B", 1)]


@pytest.mark.parametrize("is_sparse", [True, False])
@pytest.mark.parametrize("place", ["disk", "dask"])
def test_neighbours_that_are_not_in_memory(place, is_sparse, adata, tmp_path):
    import dask.array
    import h5py

    expected, matrix = (
        edges_of(read_graph(adata)),
        NEIGHBOURS if is_sparse else NEIGHBOURS.toarray(),
    )
    with h5py.File(tmp_path / "cells.h5", "w") as file:
        anndata.io.write_elem(file, "neighbours", matrix)
        stored = anndata.io.sparse_dataset(file["neighbours"]) if is_sparse else file["neighbours"]
        lazy = stored if place == "disk" else dask.array.from_array(matrix, chunks=2)
        adata.obsp["connectivities"] = lazy

        assert edges_of(read_graph(adata)) == expected


def test_another_neighbour_graph_is_named_as_in_scanpy(adata):
    adata.obsp["rna_connectivities"] = 2 * adata.obsp.pop("connectivities")
    adata.uns["rna"] = {"connectivities_key": "rna_connectivities"}

    with pytest.raises(InputError, match=r"'rna_connectivities'.*scanpy\.pp\.neighbors"):
        read_graph(adata)
    for name in "rna", "rna_connectivities":
        assert read_graph(adata, weight=name).edges.weight.tolist() == [2, 1]


def test_the_annotation_follows_the_names_and_survives_a_file(adata, tmp_path):
    vertices = pd.DataFrame({"vertex": ["007", "T"], "partition": [10, 2], "confidence": [0.5, 1]})
    adata.uns["found_colors"] = ["red"]

    annotate(adata, vertices, {"resolution": 1.5, "previous": None, "more": {"seed": 0}}, "found")
    adata.write_h5ad(tmp_path / "cells.h5ad")

    saved = anndata.read_h5ad(tmp_path / "cells.h5ad")
    assert saved.obs["found"].cat.categories.tolist() == ["2", "10"]
    assert saved.obs["found"].cat.codes.tolist() == [0, 1, -1]
    np.testing.assert_equal(saved.obs["found_confidence"].to_numpy(), [1, 0.5, np.nan])
    assert dict(saved.uns) == {"found": {"params": {"resolution": 1.5, "more": {"seed": 0}}}}
    with pytest.raises(InputError, match="obs_names"):
        annotate(adata, vertices.assign(vertex=[1, 2]), {})


def test_any_partition_annotates(adata, tmp_path):
    leiden(adata, resolution=0.1).annotate(adata, "leiden")
    adata.write_h5ad(tmp_path / "cells.h5ad")

    assert adata.obs["leiden"].tolist() == ["0"] * 3
    assert adata.uns["leiden"]["params"]["resolution"] == 0.1
