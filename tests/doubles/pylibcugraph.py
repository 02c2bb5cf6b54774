"""A stand-in for pylibcugraph, which checks what the real one takes on trust."""

import cupy
import networkx as nx
import numpy as np
from call_log import recorded
from scipy import sparse

__version__ = "26.10.0"

_BYTES_PER_ARC = 48


class ResourceHandle:
    @recorded
    def __init__(self):
        pass


class GraphProperties:
    @recorded
    def __init__(self, is_symmetric=False, is_multigraph=False):
        self.is_symmetric = is_symmetric


def _read(array, *dtypes):
    if not hasattr(array, "__cuda_array_interface__"):
        raise TypeError("the array does not have a __cuda_array_interface__ attr")
    assert array.flags.c_contiguous, "cuGraph ignores strides, and would read another graph"
    if array.dtype not in dtypes:
        raise RuntimeError(f"Internal error: got invalid data type {array.dtype}")
    return array.get()


def _require_memory(n_arcs):
    if n_arcs * _BYTES_PER_ARC > cupy.cuda.runtime.memGetInfo()[0]:
        raise RuntimeError("non-success value: CUGRAPH_UNKNOWN_ERROR std::bad_alloc: out_of_memory")


class SGGraph:
    @recorded
    def __init__(
        self,
        resource_handle,
        graph_properties,
        src_or_offset_array,
        dst_or_index_array,
        weight_array=None,
        store_transposed=False,
        renumber=False,
        do_expensive_check=False,
        *,
        input_array_format="COO",
    ):
        assert input_array_format == "CSR", "the stand-in takes only CSR"
        offsets = _read(src_or_offset_array, np.int32, np.int64)
        indices = _read(dst_or_index_array, offsets.dtype)
        weights = np.ones(len(indices), np.float32)
        if weight_array is not None:
            weights = _read(weight_array, np.float32, np.float64)
        _require_memory(len(indices))
        n = len(offsets) - 1
        self._matrix = sparse.csr_array((weights, indices, offsets), shape=(n, n))
        self._matrix.check_format()
        assert graph_properties.is_symmetric
        assert (self._matrix != self._matrix.T).nnz == 0, "the graph is not symmetric"


@recorded
def louvain(resource_handle, graph, max_level, threshold, resolution, do_expensive_check):
    return _cluster(graph, max_level, threshold, resolution, seed=0)


@recorded
def leiden(resource_handle, random_state, graph, max_level, resolution, theta, do_expensive_check):
    assert type(random_state) is int, "None would take the seed from the clock"
    return _cluster(graph, max_level, 1e-4, resolution, seed=random_state)


def _cluster(graph, max_level, threshold, resolution, seed):
    """Return vertices in any order, their communities under any names, and the modularity."""
    matrix, rng = graph._matrix, np.random.default_rng()
    _require_memory(matrix.nnz)
    assert matrix.sum() > 0, "with no weight cuGraph's modularity is NaN"
    # A self-loop adds its weight to the degree once, where networkx adds it twice.
    peer = nx.from_scipy_sparse_array(matrix - sparse.diags_array(matrix.diagonal() / 2))
    resolution = float(np.float32(resolution))
    groups = nx.community.louvain_communities(
        peer, resolution=resolution, threshold=threshold, max_level=max_level, seed=seed
    )
    labels = np.empty(len(peer), matrix.indices.dtype)
    for label, group in zip(rng.permutation(len(groups)), groups, strict=True):
        labels[list(group)] = label
    vertices = rng.permutation(len(peer)).astype(labels.dtype)
    modularity = nx.community.modularity(peer, groups, resolution=resolution)
    return cupy.asarray(vertices), cupy.asarray(labels[vertices]), modularity
