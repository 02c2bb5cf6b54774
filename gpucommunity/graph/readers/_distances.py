"""Telling a matrix of distances from one of strengths."""

import numpy as np

from ...backend import Array, device_of, to_host

_CENTRES, _MOST_NEIGHBOURS = 24, 32
_LEAST_CORRELATION, _LEAST_Z = 0.25, 4


def look_like_distances(row: Array, column: Array, value: Array, n_vertices: int) -> bool:
    """Judge by the entries around a few vertices.

    Distances obey the triangle inequality, as do the roots of squared and cosine distances. So do
    strengths that vary little, but there the larger values join vertices whose rows are more alike,
    and that choose each other.
    """
    is_numeric = len(value) > 0 and value.dtype.kind in "iuf"
    if not is_numeric or not 0 <= float(value.min()) < float(value.max()) < np.inf:
        return False
    values, unlikeness = [np.zeros(0)], [np.zeros(0)]
    for given in _neighbourhoods(row, column, value, n_vertices):
        block, is_one_way = np.fmax(given, given.T), np.isnan(given[1:, 0])
        root = np.sqrt(block)
        if (root > 1.01 * (root[0] + root[0][:, None])).any():
            return False
        own, others = block[0, 1:], block[1:, 1:]
        if len(own) > 2 and np.ptp(own) > 0:
            gaps = np.abs(np.nan_to_num(others, nan=2 * np.nanmax(block)) - own)
            np.fill_diagonal(gaps, np.nan)
            values.append(_centred_ranks(own))
            gap = np.nansum(gaps - np.nanmean(gaps, axis=0), axis=1)
            unlikeness.append(_centred_ranks(gap) + _centred_ranks(1.0 * is_one_way))
    x, y = np.concatenate(values), np.concatenate(unlikeness)
    correlation = float(np.sum(x * y)) / float(np.linalg.norm(x) * np.linalg.norm(y) + 1e-9)
    return correlation > _LEAST_CORRELATION and correlation * len(x) ** 0.5 > _LEAST_Z


def _neighbourhoods(row: Array, column: Array, value: Array, n_vertices: int) -> list[np.ndarray]:
    """Return the matrices of some vertices, each with its neighbours after it. NaN is no entry."""
    device = device_of(row)

    def entries(rows: np.ndarray) -> list[np.ndarray]:
        is_chosen = device.xp.zeros(n_vertices, bool)
        is_chosen[device.asarray(rows)] = True
        at = device.xp.flatnonzero(is_chosen[row])
        at = at[(value[at] > 0) & (row[at] != column[at])]
        return [to_host(part[at]) for part in (row, column, value)]

    centres = np.unique(to_host(row[:: len(row) // _CENTRES + 1]))
    first, second, _ = entries(centres)
    groups = [np.r_[centre, second[first == centre][:_MOST_NEIGHBOURS]] for centre in centres]
    members = np.unique(np.concatenate(groups))
    first, second, found = entries(members)
    kept = np.isin(second, members)
    matrix = np.full((len(members), len(members)), np.nan)
    matrix[members.searchsorted(first[kept]), members.searchsorted(second[kept])] = found[kept]
    return [matrix[np.ix_(at, at)] for at in map(members.searchsorted, groups)]


def _centred_ranks(values: np.ndarray) -> np.ndarray:
    return np.sign(values[:, None] - values).mean(axis=1)
