import cupy
import numpy as np
from call_log import recorded


def _on_host(array, dtype):
    if not isinstance(array, cupy.ndarray) or array.dtype != dtype:
        raise TypeError(f"expected a device array of {dtype}")
    if not array.flags.c_contiguous:
        raise ValueError("Row major input is expected")
    return array.get()


@recorded
def build(dataset, metric="sqeuclidean", metric_arg=2.0, resources=None):
    assert metric == "sqeuclidean"
    return _on_host(dataset, "float32")


@recorded
def search(index, queries, k, neighbors=None, distances=None, resources=None, prefilter=None):
    """Expand the square in single precision, as cuVS does."""
    queries = _on_host(queries, "float32")
    for out, dtype in (neighbors, "int64"), (distances, "float32"):
        assert _on_host(out, dtype).shape == (len(queries), k)
    squares = (queries**2).sum(axis=1)[:, None] + (index**2).sum(axis=1) - 2 * queries @ index.T
    rows = np.argsort(squares, axis=1)[:, :k].copy()
    neighbors.set(rows)
    distances.set(np.take_along_axis(squares, rows, 1))
    return distances, neighbors
