"""cuGraph's Louvain and Leiden, through its array interface, on graphs that we have cleaned."""

import numpy as np

from ..backend import Array, release_idle_memory, running_starts, to_host
from ._batch import GraphBatch

_MAX_LEVELS = 100  # these three are cuGraph's own defaults
_THRESHOLD, _THETA = 1e-7, 1.0


def cugraph_communities(
    batch: GraphBatch, keys: Array, resolution: float, *, leiden: bool = False
) -> Array:
    """Return each vertex's community. A graph's key shuffles its codes, as Louvain has no seed."""
    xp = batch.device.xp
    community = xp.zeros(batch.n_vertices, xp.int32)  # with no weight, no two are connected
    bounds, totals = to_host(batch.vertex_start).tolist(), to_host(batch.total).tolist()
    for graph, key in enumerate(to_host(keys).tolist()):
        # Without any weight cuGraph's score is NaN, and it runs to its last level.
        if totals[graph] > 0:
            first, last = bounds[graph : graph + 2]
            order = xp.asarray(np.random.default_rng(key).permutation(last - first))
            csr, seed = _shuffled_csr(batch, first, order), key % 2**31 if leiden else None
            vertices, clusters = _cluster(*csr, resolution, seed)
            community[first + order[vertices]] = xp.unique(clusters, return_inverse=True)[1]
    return community


def _shuffled_csr(batch: GraphBatch, first: int, order: Array) -> tuple[Array, Array, Array]:
    """Return one graph's rows in the given order, each ending with its self-loop."""
    xp, rows = batch.device.xp, first + order
    offsets = running_starts(batch.row_length[rows] + 1, batch.device)
    index_type = xp.int32 if int(offsets[-1]) < 2**31 else xp.int64
    entries = xp.arange(int(offsets[-1]))
    owner = xp.searchsorted(offsets, entries, side="right") - 1
    links = xp.flatnonzero(entries + 1 < offsets[owner + 1])
    arcs = links + (batch.row_start[rows] - offsets[:-1])[owner[links]]

    indices, weights = owner.astype(index_type), xp.zeros_like(entries)
    indices[links] = xp.argsort(order)[batch.neighbours[arcs]]
    weights[links] = batch.weights[arcs & batch.weight_mask]
    # cuGraph adds a loop to the degree once, so it gets all the strength that the links leave.
    linked = xp.diff(running_starts(weights, batch.device)[offsets])
    weights[offsets[1:] - 1] = xp.maximum(batch.strength[rows] - linked, 0)
    return offsets.astype(index_type), indices, weights / weights.mean()


def _cluster(
    offsets: Array, indices: Array, weights: Array, resolution: float, leiden_seed: int | None
) -> tuple[Array, Array]:
    import pylibcugraph

    release_idle_memory()
    handle = pylibcugraph.ResourceHandle()
    properties = pylibcugraph.GraphProperties(is_symmetric=True, is_multigraph=False)
    try:
        graph = pylibcugraph.SGGraph(
            handle, properties, offsets, indices, weight_array=weights, input_array_format="CSR"
        )
        if leiden_seed is None:
            found = pylibcugraph.louvain(handle, graph, _MAX_LEVELS, _THRESHOLD, resolution, False)
        else:
            found = pylibcugraph.leiden(
                handle, leiden_seed, graph, _MAX_LEVELS, resolution, _THETA, False
            )
    except RuntimeError as error:
        # cuGraph reports every C++ exception as a RuntimeError.
        if "bad_alloc" in str(error) or "out_of_memory" in str(error):
            raise MemoryError(str(error)) from error
        raise
    return found[:2]
