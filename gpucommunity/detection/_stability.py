"""How far independent runs draw the same boundaries."""

import numpy as np

from ..backend import Array, Device, count_true, pair_keys, split_keys, sum_by, to_host
from ..graph import Graph

_MOST_VERTICES = 2**15


def some_of(is_chosen: Array, device: Device) -> Array:
    """Return the chosen vertices, or as many as tell the stability well enough."""
    vertices = device.xp.flatnonzero(is_chosen)
    if len(vertices) <= _MOST_VERTICES:
        return vertices
    places = np.random.default_rng(0).choice(len(vertices), _MOST_VERTICES, replace=False)
    return vertices[device.asarray(np.sort(places))]


def stability(graph: Graph, runs: Array, device: Device) -> float:
    """Return the adjusted Rand index of each run with the next, pooled: 0 by chance, 1 if equal.

    A vertex counts by its degree, so that a fringe of leaves cannot outvote the rest.
    """
    xp, degree = device.xp, device.xp.diff(graph._adjacency(device).offsets)
    vertices = some_of(degree > 0, device)
    # Nor can a hub.
    weights = xp.minimum(degree[vertices], 2 * int(degree.sum()) // count_true(degree > 0))
    unmerged = xp.tile(xp.arange(int(runs.max()) + 1), (len(runs), 1, 1))
    return float(stability_and_entropy(runs[:, vertices], unmerged, weights, device)[0][0])


def stability_and_entropy(
    first: Array, merged: Array, weights: Array, device: Device
) -> np.ndarray:
    """Return both for each rung of a `Ladder`, the entropy being of the communities' weights."""
    xp, (n_runs, n_rungs, width) = device.xp, merged.shape
    own = first + xp.arange(n_runs)[:, None] * width
    cells, cell = xp.unique(
        pair_keys(own, xp.concatenate([own[1:], own[:1]])).ravel(), return_inverse=True
    )
    sizes = sum_by(cell, xp.tile(weights, n_runs), len(cells), device)
    ours, theirs = split_keys(cells)
    sums, run_start = xp.empty((3, n_rungs)), ours // width * width
    for rung in range(n_rungs):
        labels = merged[:, rung].ravel()
        groups = run_start + labels.take(ours)
        joint, cell = xp.unique(pair_keys(groups, labels.take(theirs)), return_inverse=True)
        shared, whole = (
            sum_by(cell, sizes, len(joint), device),
            sum_by(groups, sizes, n_runs * width, device),
        )
        sums[0, rung], sums[1, rung] = (shared * shared).sum(), (whole * whole).sum()
        sums[2, rung] = (whole * xp.log(xp.maximum(whole, 1))).sum()
    in_both, in_one, log_sizes = to_host(sums) / n_runs
    total, with_itself = int(weights.sum()), int((weights * weights).sum())
    unsettled = (in_one - with_itself) * (total**2 - in_one) / max(total**2 - with_itself, 1)
    index = 1 - (in_one - in_both) / np.maximum(unsettled, 1e-9)
    return np.stack([index, np.log(total) - log_sizes / total])


def entropy(labels: Array, device: Device) -> float:
    shares = device.bincount(labels) / len(labels)
    return -float((shares * device.xp.log(device.xp.maximum(shares, 1e-300))).sum())
