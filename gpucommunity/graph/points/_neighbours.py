"""Each point's nearest others, among coordinates or among given distances."""

import logging
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from ...backend import Array, Device, Search, device_of, nearest_points, to_host
from ...errors import InputError
from ._sources import Points

Metric: TypeAlias = Literal["euclidean", "cosine", "precomputed"]

_log = logging.getLogger(__name__)

_NUMBERS_A_STEP = {"cpu": 2**17, "gpu": 2**23}  # for the cache, and for few launches
_ROUNDING = 1e-3  # of a point's distance to itself, as a share of the largest distance


class Nearest(NamedTuple):
    """A row for each point, nearest first. Where it has too few, the distance is infinite."""

    rows: Array
    distances: Array
    is_exact: bool = True


class Space:
    """The distinct points of an input. The first copy of a point stands for it."""

    def __init__(self, points: Points, metric: Metric) -> None:
        self.metric, self.width = metric, points.values.shape[1]
        if metric == "precomputed":
            _refuse_other_matrices(points.values)
        elif _looks_like_distances(points.values):
            _log.warning("These points look like distances; if so, pass the metric 'precomputed'")
        values = _checked(points, metric)
        is_partial = metric == "precomputed" and _is_sparse(values)
        keys = np.arange(self.width) if is_partial else _hashes(values)
        # In the order of their hashes, the search cannot depend on the order of the rows.
        xp = device_of(keys).xp
        _, self.first, self.copy_of = xp.unique(keys, return_index=True, return_inverse=True)
        """The row of each distinct point, and the distinct point of each row."""
        # A power of two keeps the squares within range, and changes no digit.
        self._exponent = int(np.frexp(float(abs(values).max()))[1])
        self._values: Any = None if metric == "precomputed" else self._scaled(values[self.first])

    def among_themselves(self, points: Points, k: int, search: Search, device: Device) -> Nearest:
        """Return the k nearest others of each distinct point, as positions in `first`."""
        if self.metric == "precomputed":
            found = self._least(points.values[self.first], k + 1)
        else:
            found = self._search(self._values, k + 1, search, device)
        xp = device_of(found.rows).xp
        is_own = found.rows == xp.arange(len(found.rows))[:, None]
        return _sorted(found._replace(distances=xp.where(is_own, np.inf, found.distances)), k)

    def around(self, points: Points, k: int, search: Search, device: Device) -> Nearest:
        """Return the k nearest distinct points of each of some new ones."""
        if (width := points.values.shape[1]) != self.width:
            raise InputError(f"the new points have {width:,} columns; give them {self.width:,}")
        values = _checked(points, self.metric)
        if self.metric == "precomputed":
            return _sorted(self._least(values, k), k)
        if _is_sparse(values) != _is_sparse(self._values):
            values = values.toarray() if _is_sparse(values) else type(self._values)(to_host(values))
        return _sorted(self._search(self._scaled(values), k, search, device), k)

    def _scaled(self, values: Any) -> Any:
        half = self._exponent // 2
        return values * 2.0**-half * 2.0 ** (half - self._exponent)

    def _search(self, queries: Any, k: int, search: Search, device: Device) -> Nearest:
        points = self._values
        rows, is_exact = nearest_points(points, queries, min(k, len(self.first)), search, device)
        # Measured again, so that no library's rounding reaches the weights.
        home = device_of(rows)
        if not _is_sparse(points):
            points, queries = home.asarray(points), home.asarray(queries)
        squares = home.xp.empty(rows.shape)
        for step in _steps(queries):
            own = queries[step].astype(np.float64)
            for place in range(rows.shape[1]):
                gap = points[rows[step, place]] - own
                squares[step, place] = (gap * gap).sum(axis=1)
        squares[rows < 0] = np.inf
        # Between unit vectors, the cosine distance is in proportion to the square.
        return Nearest(rows, squares if self.metric == "cosine" else squares**0.5, is_exact)

    def _least(self, distances: Any, k: int) -> Nearest:
        """Return the least of each row of given distances. A sparse row's absent ones are far."""
        k = min(k, len(self.first))
        if _is_sparse(distances):
            entries = distances[:, to_host(self.first)].tocoo()
            order = np.lexsort((entries.data, entries.row))
            row = entries.row[order]
            place = np.arange(len(row)) - np.searchsorted(row, row)
            kept, at = order[place < k], (row[place < k], place[place < k])
            rows, least = (np.full((entries.shape[0], k), gap) for gap in (-1, np.inf))
            rows[at], least[at] = entries.col[kept], entries.data[kept]
            return Nearest(rows, least)
        home = device_of(distances)
        first, xp = home.asarray(self.first), home.xp
        blocks = (distances[step][:, first] for step in _steps(distances))
        rows = xp.concatenate([xp.argpartition(own, k - 1, axis=1)[:, :k].copy() for own in blocks])
        return Nearest(rows, xp.take_along_axis(distances, first[rows], 1).astype(np.float64))


def _is_sparse(values: Any) -> bool:
    return hasattr(values, "tocsr")


def _steps(values: Any) -> Iterator[slice]:
    """Divide the rows, so that no copy of all the numbers is made."""
    n_rows = values.shape[0]
    size = max(1, _NUMBERS_A_STEP[device_of(values).name] * n_rows // max(values.size, 1))
    return (slice(start, start + size) for start in range(0, n_rows, size))


def _sorted(found: Nearest, k: int) -> Nearest:
    xp = device_of(found.rows).xp
    order = xp.argsort(found.distances, axis=1, kind="stable")[:, :k]
    rows, distances = (xp.take_along_axis(column, order, 1) for column in found[:2])
    return Nearest(rows, distances, found.is_exact)


def _checked(points: Points, metric: Metric) -> Any:
    """Return the values, which for the cosine are unit vectors."""
    values = points.values
    numbers = values.data if _is_sparse(values) else values
    xp = device_of(numbers).xp

    def rows_with(fault: Array) -> Array:
        return values.tocoo().row[fault] if _is_sparse(values) else xp.nonzero(fault)[0]

    points.refuse(rows_with(xp.isnan(numbers)), "a missing value (NaN)", "fill or drop them")
    points.refuse(rows_with(xp.isinf(numbers)), "an infinite value", "mend or drop them")
    if metric == "precomputed":
        least = -_ROUNDING * float(abs(values).max())
        points.refuse(rows_with(numbers < least), "a negative distance", "pass distances")
    elif _is_sparse(values):
        values.eliminate_zeros()
    if metric != "cosine":
        return values
    largest = abs(values).max(axis=1)
    largest = largest.toarray().ravel() if _is_sparse(values) else largest
    remedy = "drop them, or choose the metric 'euclidean'"
    points.refuse(xp.flatnonzero(largest == 0), "only zeros, and so no cosine", remedy)
    values = values / largest[:, None]
    values = values / ((values * values).sum(axis=1) ** 0.5)[:, None]
    return values.tocsr() if _is_sparse(values) else values


def _refuse_other_matrices(distances: Any) -> None:
    if distances.shape[0] != distances.shape[1]:
        raise InputError(
            f"the distances have shape {distances.shape}; pass a square matrix or, for "
            "coordinates, the metric 'euclidean' or 'cosine'"
        )
    if float(distances.diagonal().max()) > _ROUNDING * float(distances.max()):
        raise InputError(
            "the matrix puts a point at a distance from itself; give its columns the order of its "
            "rows or, if it holds similarities, pass it to read_graph as a sparse matrix"
        )


def _looks_like_distances(values: Any) -> bool:
    if _is_sparse(values) or not 3 < len(values) == values.shape[1]:
        return False
    corner = to_host(values[:100, :100])
    return not corner.diagonal().any() and corner.min() >= 0 and np.allclose(corner, corner.T)


def _hashes(values: Any) -> Array:
    """Return 64 bits for each row, which are the same for equal rows."""
    if _is_sparse(values):
        sums = np.cumsum(np.append(np.uint64(0), _mixed(values.data, values.indices)))
        return np.diff(sums[values.indptr])
    xp = device_of(values).xp
    columns = xp.arange(values.shape[1])
    return xp.concatenate([_mixed(values[step], columns).sum(axis=1) for step in _steps(values)])


def _mixed(numbers: Array, columns: Array) -> Array:
    """Scramble each number with its column, by the steps of SplitMix64. A zero gives 0."""
    bits = numbers.astype(np.float64, order="C").view(np.uint64)
    bits += columns.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(factor)
    return bits * (numbers != 0)
