"""The probability that two vertices share a community."""

from collections.abc import Callable
from typing import Any

from pandas.api.types import is_list_like

from ..backend import WARP_LANES, Array, Device, Frame, split_keys, sum_by, unordered_keys
from ..errors import InputError
from ..partition import overlaps, read_partition
from ._errors import folds, independent_runs, share_and_error
from ._samples import Samples, named

_PAIRS_AT_ONCE = 2**24
_SAMPLES_PER_CACHE_LINE = 16


def coassignment(
    ensemble: Samples, pairs: Any = None, *, by: Any = None, dense: bool = False
) -> Frame | Array:
    """Return the share of the samples in which two vertices are in one community.

    Parameters
    ----------
    pairs
        Pairs of IDs: a list, an array, or a table with two columns or with `source` and
        `destination`. By default, the graph's edges. If the graph has two sides, name the columns
        after them, add `source_side` and `destination_side`, or give each ID as (side, ID).
    by
        Communities to average over, in any form that `score` takes, such as the result of `blocks`.
        Pairs with a vertex that it leaves out are not counted.
    dense
        Take all pairs of vertices, and return a square array. Its rows follow `vertex_ids`, or
        with `by` its labels in sorted order; a community's own entry is over distinct vertices.

    Returns
    -------
    table
        One row a pair, in the order given: `source`, `destination`, `probability` (0 to 1) and
        its standard `error`, which is taken between independent chains or else between samples.
        With `by`, one row for each two communities that a pair joins: those as `source` and
        `destination`, the number of such `pairs`, their mean `probability`, and its `error`.

    Examples
    --------
    >>> from gpucommunity import Ensemble
    >>> Ensemble.from_labels([[0, 0, 1], [0, 1, 1]]).coassignment([(0, 1), (0, 2)])
       source  destination  probability  error
    0       0            1          0.5    0.5
    1       0            2          0.0    0.0
    """
    index, device = ensemble.index, ensemble.device
    if dense:
        if pairs is not None:
            raise InputError("dense=True takes all pairs; leave out either pairs or dense")
        matrix = _vertex_matrix(ensemble) if by is None else _group_matrix(ensemble, by)
        return index.for_caller(matrix)

    if pairs is None:
        first, second, _ = ensemble.require_graph("coassignment without pairs").edges_on(device)
    else:
        first, second = (_codes(ensemble, ends) for ends in _two_ends(pairs, index.sides))
    if by is not None:
        return _mean_by_group(ensemble, first, second, by)
    if 1 < ensemble.n_samples == len(independent_runs(ensemble)) - 1:
        share = count_together(ensemble.partitions, first, second, device) / ensemble.n_samples
        error = device.xp.sqrt(share * (1 - share) / (ensemble.n_samples - 1))
    else:
        share, error = _together(ensemble, first, second, lambda counts: counts)
    ends = named(index, "source", first) | named(index, "destination", second)
    return index.frames.table({**ends, "probability": share, "error": error})


def _together(
    ensemble: Samples, first: Array, second: Array, summed: Callable[[Array], Array]
) -> tuple[Array, Array]:
    """Return the mean and error, over the samples, of sums of the pairs that are together."""
    parts = (ensemble.partitions[rows] for rows in folds(ensemble))
    return share_and_error(
        (summed(count_together(part, first, second, ensemble.device)), len(part)) for part in parts
    )


def _mean_by_group(ensemble: Samples, first: Array, second: Array, by: Any) -> Frame:
    index, device, xp = ensemble.index, ensemble.device, ensemble.device.xp
    group_of, names = read_partition(by, index, device, "by")
    listed = xp.flatnonzero(xp.maximum(group_of[first], group_of[second]) < len(names))
    first, second = first[listed], second[listed]
    keys, row = xp.unique(unordered_keys(group_of[first], group_of[second]), return_inverse=True)
    n_pairs = sum_by(row, 1, len(keys), device)
    total, error = _together(
        ensemble, first, second, lambda counts: sum_by(row, counts, len(keys), device)
    )
    source, destination = (names.take(index.for_caller(ends)) for ends in split_keys(keys))
    return index.frames.table(
        {
            "source": source,
            "destination": destination,
            "pairs": n_pairs,
            "probability": total / n_pairs,
            "error": error / n_pairs,
        }
    )


def _vertex_matrix(ensemble: Samples) -> Array:
    device, xp, n = ensemble.device, ensemble.device.xp, ensemble.n_vertices
    _require_matrix(ensemble, n, copies=1)
    matrix = xp.empty((n, n))
    vertices = ensemble.index.to_rows(xp.arange(n, dtype=xp.int32))
    rows_at_once = max(1, _PAIRS_AT_ONCE // n)
    for top in range(0, n, rows_at_once):
        rows, columns = vertices[top : top + rows_at_once], vertices[top:]
        first, second = xp.repeat(rows, len(columns)), xp.tile(columns, len(rows))
        counts = count_together(ensemble.partitions, first, second, device)
        band = counts.reshape(len(rows), len(columns)) / ensemble.n_samples
        matrix[top : top + len(rows), top:] = band
        matrix[top:, top : top + len(rows)] = band.T
    return matrix


def _group_matrix(ensemble: Samples, by: Any) -> Array:
    device, xp = ensemble.device, ensemble.device.xp
    group_of, names = read_partition(by, ensemble.index, device, "by")
    n_groups = len(names)
    _require_matrix(ensemble, n_groups, copies=4)
    grouped = xp.flatnonzero(group_of < n_groups)
    group_of, n_labels = group_of[grouped], int(ensemble.k.max())

    def count_pairs(batch: range) -> Array:
        cells = overlaps(ensemble.partitions[batch.start : batch.stop, grouped], group_of, device)
        communities = cells.sample * n_labels + cells.community
        counts = xp.zeros((n_groups, n_groups), xp.int64)
        device.launch(
            "count_pairs_of_groups",
            device.blocks(len(communities), lanes=WARP_LANES, steps=n_groups),
            communities=communities,
            groups=cells.reference,
            sizes=cells.size,
            n_cells=len(communities),
            n_groups=n_groups,
            counts=counts,
        )
        return counts + counts.T - xp.diag(counts.diagonal())

    bytes_each = 80 * ensemble.n_vertices
    batches = device.in_batches(ensemble.n_samples, bytes_each, count_pairs, "a sample's table")
    together = sum(counts for _, counts in batches) / ensemble.n_samples
    sizes = device.bincount(group_of)
    # A vertex is paired with itself only if it has no other in its group.
    selves = xp.diag(xp.where(sizes > 1, sizes, 0))
    return (together - selves) / (sizes[:, None] * sizes - selves)


def _require_matrix(ensemble: Samples, side: int, copies: int) -> None:
    ensemble.device.require_memory(
        8 * copies * side**2, f"a {side:,} by {side:,} matrix", "pass pairs, or fewer groups in by"
    )


def _two_ends(pairs: Any, sides: tuple[str, ...]) -> list[Any]:
    """Return each end of the pairs as IDs, or as a table of `vertex` and `side`."""
    if hasattr(pairs, "columns"):
        names = list(pairs.columns)
        names = ["source", "destination"] if {"source", "destination"} <= set(names) else names
        if len(names) == 2:
            return [_with_side(pairs, name, sides) for name in names]
    elif hasattr(pairs, "shape"):
        if pairs.shape[1:] == (2,):
            return [pairs[:, 0], pairs[:, 1]]
    elif hasattr(pairs, "__iter__"):
        listed = list(pairs)
        if all(is_list_like(pair) and len(pair) == 2 for pair in listed):
            return [list(ends) for ends in zip(*listed, strict=True)] or [[], []]
    raise InputError("pairs does not have two IDs a row; pass a list of pairs or two columns")


def _with_side(pairs: Frame, name: Any, sides: tuple[str, ...]) -> Frame:
    ends = pairs[name].to_frame("vertex")
    if f"{name}_side" in pairs.columns:
        return ends.assign(side=pairs[f"{name}_side"])
    return ends.assign(side=name) if name in sides else ends


def _codes(ensemble: Samples, ends: Any) -> Array:
    index, device = ensemble.index, ensemble.device
    codes = device.asarray(
        index.codes_in(ends) if hasattr(ends, "columns") else index.codes_of(ends)
    )
    if len(unknown := device.xp.flatnonzero(codes < 0)):
        raise InputError(
            f"pairs has {len(unknown):,} unknown IDs (first at row {int(unknown[0])}); "
            "pass only IDs from vertex_ids"
        )
    return codes


def count_together(partitions: Array, first: Array, second: Array, device: Device) -> Array:
    """Return, for each pair of vertex codes, how many partitions put both in one community."""
    xp = device.xp
    n_samples, n_vertices = partitions.shape
    counts = xp.zeros(len(first), xp.int32)

    def add_counts(batch: range) -> None:
        rows = slice(batch.start * _SAMPLES_PER_CACHE_LINE, batch.stop * _SAMPLES_PER_CACHE_LINE)
        by_vertex = xp.ascontiguousarray(partitions[rows].T)
        device.launch(
            "count_together",
            device.blocks(len(first), lanes=WARP_LANES, steps=by_vertex.shape[1] / 4),
            labels=by_vertex,
            n_samples=by_vertex.shape[1],
            first=first,
            second=second,
            n_pairs=len(first),
            counts=counts,
        )

    lines = -(-n_samples // _SAMPLES_PER_CACHE_LINE)
    for _ in device.in_batches(lines, 64 * n_vertices, add_counts, "counting co-assignments"):
        pass
    return counts
