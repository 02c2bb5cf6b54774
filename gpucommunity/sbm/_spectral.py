"""A start for graphs whose groups are too faint for Louvain, or link only to other groups.

After Saade, Krzakala and Zdeborova, "Spectral Clustering of Graphs with the Bethe Hessian".
"""

from typing import Any

import numpy as np

from ..backend import Array, stream_key, to_host
from ..partition import number_by_size
from ._model import Model

_BLOCK_WIDTHS = (4, 32)
_FILTER_DEGREE = 10
_FILTER_ROUNDS = 10
_K_MEANS_ROUNDS = 15
_MARGIN = 0.1  # by which chance alone can push an eigenvalue of the Hessian below zero


def spectral_partition(model: Model, random_state: int) -> Array:
    """Return one row of labels, with a group for each mode that stands out from the noise."""
    from scipy.sparse import csr_array

    n, offsets, neighbours = model.n_vertices, *map(to_host, model.adjacency[:2])
    rng = np.random.default_rng(stream_key(random_state, "sbm", "spectral"))
    degree = np.diff(offsets)
    branching = np.square(degree, dtype=float).sum() / max(degree.sum(), 1) - 1
    labels = np.zeros(n, np.int32)
    if branching > 1:
        # The Hessians of both signs are I - M and I + M for this M, once their diagonal is 1.
        diagonal = degree + branching - 1
        entries = np.sqrt(branching / diagonal.repeat(degree) / diagonal[neighbours])
        matrix = csr_array((entries, neighbours, offsets), shape=(n, n))
        for width in _BLOCK_WIDTHS:
            values, vectors = _outer_modes(matrix, rng.standard_normal((n, min(width, n))))
            stands_out = abs(values) > 1 + _MARGIN / diagonal.mean()
            if not stands_out.all():
                break
        if stands_out.sum() > 1:
            labels = _k_means(vectors[:, stands_out], rng)
    return number_by_size(model.device.asarray(labels[None], np.int32), model.device)


def _outer_modes(matrix: Any, block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Find eigenpairs outside [-1, 1], where a Chebyshev polynomial grows and inside it cannot.

    ARPACK would restart from a seed of its own on symmetric graphs, and so not repeat.
    """
    for _ in range(_FILTER_ROUNDS):
        before, block = block, matrix @ block
        for _ in range(_FILTER_DEGREE - 1):
            before, block = block, 2 * (matrix @ block) - before
        block = np.linalg.qr(block).Q
    values, rotation = np.linalg.eigh(block.T @ (matrix @ block))
    return values, block @ rotation


def _k_means(points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Cluster by direction, as a vertex's degree sets its distance from the origin."""
    n, k = points.shape
    centres = points[rng.choice(n, k)]
    for _ in range(_K_MEANS_ROUNDS):
        centres /= np.linalg.norm(centres, axis=1, keepdims=True) + 1e-300
        labels = (points @ centres.T).argmax(axis=1)
        centres = np.column_stack([np.bincount(labels, column, k) for column in points.T])
    return labels
