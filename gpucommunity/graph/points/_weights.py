"""From distances to the strengths of links.

The rule is that of McInnes, Healy and Melville, "UMAP: Uniform Manifold Approximation and
Projection for Dimension Reduction".
"""

import numpy as np

from ...backend import Array, device_of, to_host

_HALVINGS = 12
_WIDTHS = -12.0, 4.0  # as powers of two, in units of a row's farthest neighbour
_LEAST_WEIGHT = 1e-6
_SAMPLE = 4096


def strengths(distances: Array) -> Array:
    """Return 1 for a row's nearest, and for the rest what falls off to a sum of log2(k + 1).

    The distances rise along each row. An infinite one is no neighbour, and gives 0.
    """
    xp = device_of(distances).xp
    is_known = xp.isfinite(distances)
    known = xp.where(is_known, distances, 0)
    beyond = xp.maximum(known - known[:, :1], 0)
    beyond /= xp.maximum(beyond.max(axis=1, keepdims=True), np.finfo(float).tiny)
    beyond[~is_known] = np.inf
    wanted = xp.log2(is_known.sum(axis=1, keepdims=True) + 1.0)
    low, high = _WIDTHS
    power = xp.full(wanted.shape, (low + high) / 2)
    for halving in range(2, _HALVINGS + 2):
        is_wide = xp.exp(beyond * -(2.0**-power)).sum(axis=1, keepdims=True) > wanted
        power += xp.where(is_wide, -1, 1) * (high - low) / 2**halving
    # Single precision forgets the last digits, in which the devices' `exp` may differ.
    weights = xp.maximum(xp.exp(beyond * -(2.0**-power)), _LEAST_WEIGHT).astype(np.float32)
    return weights.astype(np.float64) * is_known


def dimension(distances: Array) -> float | None:
    """Return in how many dimensions a typical point's neighbours lie, if their distances tell.

    After Levina and Bickel, "Maximum Likelihood Estimation of Intrinsic Dimension".
    """
    rows = to_host(distances[:: len(distances) // _SAMPLE + 1])
    rows = rows[(np.isfinite(rows) & (rows > 0)).all(axis=1)]
    growth = rows[:, 1:].size and np.median(np.log(rows[:, -1:] / rows[:, :-1]).mean(axis=1))
    return round(1 / float(growth), 1) if growth else None
