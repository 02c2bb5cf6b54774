"""The search for the nearest points, which is left to cuVS, Faiss or scikit-learn."""

import importlib
import logging
from importlib.util import find_spec
from typing import Any, Literal, TypeAlias

import numpy as np

from ..errors import UnavailableError
from ._arrays import Array, to_host
from ._device import Device
from ._host_limits import usable_cores
from ._libraries import why_not

Search: TypeAlias = Literal["auto", "exact", "approximate"]

_log = logging.getLogger(__name__)

_MOST_EXACT_PAIRS = 20_000**2
_MOST_TREE_COLUMNS = 6  # with so few, a k-d tree is exact and faster than Faiss
_QUERIES_A_THREAD = 1025  # with fewer, scikit-learn breaks ties by the number of threads
_CELLS_SEARCHED, _SAMPLE_A_CELL = 16, 40
_QUERIES_A_STEP = 2**14  # between which Ctrl-C gets a turn
_INSTALL = "install gpucommunity's extra points"


def nearest_points(
    points: Any, queries: Any, k: int, search: Search, device: Device
) -> tuple[Array, bool]:
    """Return the rows of each query's k nearest points, and whether the search was exact.

    Both are arrays, or both SciPy's sparse rows. An approximate search may leave -1 for a row.
    """
    if hasattr(points, "tocsr"):
        return _by_scikit_learn(points, queries, k), True
    # The libraries subtract squared lengths, which far from the origin would lose the distances.
    centre = np.median(to_host(points[:1001]), axis=0).astype(points.dtype)
    if device.name == "gpu" and not why_not("cuvs"):
        points, queries = (device.asarray(x) - device.asarray(centre) for x in (points, queries))
        return _by_cuvs(points, queries, k, device), True
    points, queries = to_host(points) - centre, to_host(queries) - centre
    is_large = (
        len(points) * len(queries) > _MOST_EXACT_PAIRS and points.shape[1] > _MOST_TREE_COLUMNS
    )
    if search == "approximate" or (search == "auto" and is_large and _has_faiss()):
        return _by_faiss(points, queries, k), False
    return _by_scikit_learn(points, queries, k), True


def _has_faiss() -> bool:
    if not (found := find_spec("faiss") is not None):
        _log.warning("Without Faiss, every pair of points is compared, which is slow; %s", _INSTALL)
    return found


def _library(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise UnavailableError(f"the search for neighbours needs {name}; {_INSTALL}") from error


def _by_scikit_learn(points: Any, queries: Any, k: int) -> np.ndarray:
    is_tree = points.shape[1] <= _MOST_TREE_COLUMNS and not hasattr(points, "tocsr")
    threads = min(usable_cores(), max(1, queries.shape[0] // _QUERIES_A_THREAD))
    index = _library("sklearn.neighbors").NearestNeighbors(
        n_neighbors=k, algorithm="kd_tree" if is_tree else "brute", n_jobs=threads
    )
    with _library("threadpoolctl").threadpool_limits(threads, "openmp"):
        return index.fit(points).kneighbors(queries, return_distance=False)


def _by_faiss(points: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    """Divide the points into cells by k-means, and search the cells nearest to each query."""
    n_cells = min(len(points), round(2 * len(points) ** 0.5))
    index = _library("faiss").index_factory(points.shape[1], f"IVF{n_cells},Flat")
    index.nprobe = _CELLS_SEARCHED
    index.cp.min_points_per_centroid, index.cp.max_points_per_centroid = 1, _SAMPLE_A_CELL
    rows = np.empty((len(queries), k), np.int64)
    with _library("threadpoolctl").threadpool_limits(usable_cores(), "openmp"):
        index.train(points)
        index.add(points)
        # Cell by cell, the points stay in the processor's cache.
        order = np.argsort(index.quantizer.assign(queries, 1)[:, 0], kind="stable")
        for step in np.array_split(order, len(order) // _QUERIES_A_STEP + 1):
            rows[step] = index.search(queries[step], k)[1]
    return rows


def _by_cuvs(points: Array, queries: Array, k: int, device: Device) -> Array:
    brute_force = importlib.import_module("cuvs.neighbors.brute_force")
    points, queries = device.asarray(points, np.float32), device.asarray(queries, np.float32)
    rows = device.xp.empty((len(queries), k), np.int64)
    distances = device.xp.empty(rows.shape, np.float32)
    device.synchronize()  # cuVS works on a stream of its own
    index = brute_force.build(points, metric="sqeuclidean")
    brute_force.search(index, queries, k, neighbors=rows, distances=distances)
    return rows
