"""Partitions of graphs whose groups are too faint for Louvain, or link only to other groups.

After Saade, Krzakala and Zdeborova, "Spectral Clustering of Graphs with the Bethe Hessian". Only
matrices of 32 by 32 reach the host, and the device needs no library of linear algebra.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..backend import BLOCK_LANES, Array, Device, sample_keys, to_host
from ..graph import Adjacency, EdgeList, Graph, build_adjacency
from ..partition import number_by_size
from ._model import Hubs, find_hubs

_TILE = 4  # as in kernels/spectral/eigenvectors.cu
_WIDTHS = (4, 32)
_MOST_PARTIAL_SUMS = 2**17
_LEAST_BAND = 32  # rows of the basis that one partial sum covers
_FILTER_STEPS = 120
# A filter that favours one vector by much more than this loses the others to rounding.
_MOST_GROWTH = 1e5
_HIGHEST_DEGREE = 20
_PRECISION = 2.0**-40  # of a coordinate
_K_MEANS_ROUNDS = 12
_POINTS_A_CENTRE = 256
_MARGIN = 0.1  # by which chance alone can push an eigenvalue of the Hessian below zero


class Spectrum(NamedTuple):
    """The vertices as points, by the eigenvectors that stand out from the noise."""

    coordinates: Array  # float32, vertices by dimensions
    n_points: int
    n_dimensions: int
    n_groups: int

    def partitions(self, key: int, count: int, device: Device) -> Array:
        """Return rows of labels, each from its own run of k-means."""
        xp, k = device.xp, self.n_groups
        labels = xp.zeros((count, self.n_points), xp.int32)
        if k < 2:
            return labels
        centres = xp.empty((count, k, self.n_dimensions), xp.float32)
        shared = {"points": self, "all_centres": centres, "n_keys": count, "k": k}
        keys, steps = device.asarray(sample_keys(key, range(count))), k * self.n_dimensions
        blocks = device.blocks(count, lanes=BLOCK_LANES, steps=4 * k * k * steps)
        device.launch("seed_centres", blocks, keys=keys, **shared)
        n_draws, stages = _POINTS_A_CENTRE * k, range(2 * _K_MEANS_ROUNDS)
        draws = {"keys": keys, "n_draws": n_draws, "nearest": xp.empty(count * n_draws, xp.uint8)}
        blocks = device.blocks(count * n_draws, steps=self.n_dimensions)
        device.launch_stages("fit_centres", blocks, stages, **draws, **shared)
        blocks = device.blocks(labels.size, steps=steps)
        device.launch("join_nearest_centres", blocks, labels=labels, **shared)
        return number_by_size(labels, device)


def spectrum_of(
    graph: Graph, device: Device, *, directed: bool = False, assortative: bool = False
) -> Spectrum:
    """Embed a graph's links, without their weights. The result depends on the graph alone.

    With `directed`, each vertex is a sender and a receiver. With `assortative`, it looks only for
    groups that link mostly within themselves.
    """
    xp, n = device.xp, graph.n_vertices
    if directed:
        senders, receivers, weight = graph.arcs_on(device)
        adjacency = build_adjacency(EdgeList(senders, receivers + n, weight), 2 * n, device)
    else:
        adjacency = graph.adjacency_on(device)
    degree = adjacency.offsets[1:] - adjacency.offsets[:-1]
    branching = int((degree * degree).sum()) / max(len(adjacency.neighbours), 1) - 1
    if branching <= 1:
        return Spectrum(None, n, 0, 1)

    hessian = _Hessian(adjacency, find_hubs(adjacency, device), branching, device)
    noise = 1 + _MARGIN / (len(adjacency.neighbours) / len(degree) + branching - 1)
    for width in _WIDTHS:
        basis = hessian.outer_modes(width)
        image = hessian.times(1, basis)
        # By M squared, as a basis that is too narrow may blend modes of opposite signs.
        if np.linalg.eigvalsh(hessian.inner(image, image))[0] <= noise**2:
            break
    values, vectors = _eigenpairs(hessian.inner(basis, image))
    # The senders and receivers make a two-sided graph, which has each mode with both signs.
    wanted = values > noise if directed or assortative else abs(values) > noise
    recipes = vectors.T[wanted][-_WIDTHS[-1] // (1 + directed) :]
    # CuPy takes the tiniest float32 numbers as zero and a CPU does not, so none may arise.
    points = (xp.rint(hessian.mixed(basis, recipes) / _PRECISION) * _PRECISION).astype(xp.float32)
    if directed:
        points = xp.concatenate([points[:n], points[n:]], axis=1)
    return Spectrum(device.asarray(points), n, points.shape[1], len(recipes))


def _eigenpairs(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """NumPy's driver wakes the BLAS threads, which then spin on the cores that our kernels need."""
    from scipy.linalg import eigh

    return eigh(matrix, driver="ev")


@dataclass(frozen=True)
class _Hessian:
    """The Bethe Hessians of both signs are I - M and I + M, once their diagonal is 1."""

    adjacency: Adjacency
    hubs: Hubs
    branching: float
    device: Device

    def outer_modes(self, width: int) -> Array:
        """Return a basis for M's modes outside [-1, 1], where a Chebyshev polynomial grows."""
        device = self.device
        basis = device.xp.empty((len(self.adjacency.offsets) - 1, width))
        device.launch(
            "draw_basis", device.blocks(basis.size), key=0, n_cells=basis.size, basis=basis
        )
        basis, _ = self._orthonormal(basis)
        steps, degree = 0, 2
        while steps < _FILTER_STEPS:
            before, basis = basis, self.times(1, basis)
            for _ in range(degree - 1):
                before, basis = basis, self.times(2, basis, before)
            basis, growth = self._orthonormal(basis)
            steps += degree
            bearable = degree * math.log(_MOST_GROWTH) / math.log(max(growth, 2))
            degree = int(max(1, min(bearable, 2 * degree, _HIGHEST_DEGREE)))
        return basis

    def mixed(self, basis: Array, recipes: np.ndarray) -> Array:
        n_vertices, width = basis.shape
        mixed = self.device.xp.empty((n_vertices, len(recipes)))
        self.device.launch(
            "mix_columns",
            self.device.blocks(mixed.size, steps=width),
            basis=basis,
            n_vertices=n_vertices,
            width=width,
            recipes=self.device.asarray(recipes),
            new_width=len(recipes),
            mixed=mixed,
        )
        return mixed

    def _orthonormal(self, basis: Array) -> tuple[Array, float]:
        """Also return the length of the longest vector. A column too many becomes zero."""
        squares, vectors = _eigenpairs(self.inner(basis, basis))
        lengths = np.sqrt(np.where(squares > 1e-14 * squares[-1], squares, np.inf))
        return self.mixed(basis, (vectors / lengths).T), lengths[-1]

    def times(self, factor: float, basis: Array, before: Array | None = None) -> Array:
        """Return `factor` M `basis` - `before`, in the place of `before`."""
        product = self.device.xp.empty_like(basis) if before is None else before
        steps = _TILE * len(self.adjacency.neighbours) / len(basis)
        tiles, n_hubs = basis.shape[1] // _TILE, self.hubs.n_hubs
        blocks = max(
            self.device.blocks(len(basis) * tiles, steps=steps),
            self.device.blocks(n_hubs * tiles, lanes=BLOCK_LANES),
        )
        factor *= math.sqrt(self.branching)
        bases = {"now": basis, "before": before, "next": product}
        self._launch("filter_basis", blocks, basis, hubs=self.hubs, factor=factor, **bases)
        return product

    def inner(self, left: Array, right: Array) -> np.ndarray:
        n_vertices, width = left.shape
        bands = min(_MOST_PARTIAL_SUMS // width**2, math.ceil(n_vertices / _LEAST_BAND))
        parts = self.device.xp.empty((bands, width, width))
        blocks = self.device.blocks(parts.size // _TILE, steps=_TILE * n_vertices / bands)
        self._launch(
            "multiply_bases", blocks, left, left=left, right=right, n_bands=bands, products=parts
        )
        return to_host(parts).sum(axis=0)

    def _launch(self, kernel: str, blocks: int, basis: Array, /, **arguments: object) -> None:
        shape = dict(zip(("n_vertices", "width"), basis.shape, strict=True))
        self.device.launch(
            kernel, blocks, adjacency=self.adjacency, shift=self.branching - 1, **shape, **arguments
        )
