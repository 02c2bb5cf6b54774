"""The mean reduced mutual information of blocks with an ensemble's samples.

A sample has k communities of sizes a, the blocks have sizes b, and c counts the vertices in one of
each. With the effective-columns estimate of the number of contingency tables, and means taken over
the samples, n times the information falls into three terms:

    overlap      mean of sum log c!
    - size cost  sum over blocks of R(b) = mean of log k(k+1)...(k+b-1)
    - coupling   G(B), a smooth function of the one number B = sum b^2

So only the overlap needs the samples. The other two are tabulated once, on the host.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...backend import Array, Device, pair_keys, run_starts, to_host
from ...partition import community_sizes

_CHEBYSHEV_DEGREE = 48
_COUPLING_STEPS = 1024
_TERMS_AT_ONCE = 2**14
_STIRLING_SHIFT = 8


class ScoreTerms(NamedTuple):
    """The struct of that name in kernels/blocks/blocks.cuh."""

    log_factorial: Array  # int64, in fixed point
    unit: float  # turns a fixed-point sum over the samples into a mean
    size_cost: Array  # R(0..n)
    coupling: Array  # G, at even steps of log B from n to n^2
    log_n: float
    coupling_steps: float


class Score:
    """All that the information takes from the samples' community sizes."""

    def __init__(self, partitions: Array, device: Device) -> None:
        xp = device.xp
        self.device = device
        self.n_samples, self.n_vertices = partitions.shape
        k = partitions.max(axis=1).astype(xp.int64)[:, None]
        self.community_sizes = community_sizes(partitions, device)
        self.most_communities = self.community_sizes.shape[1]
        kinds = xp.sort(pair_keys(k, self.community_sizes), axis=None)
        starts = run_starts(kinds, device)
        last, size = np.divmod(to_host(kinds[starts[:-1]]), 2**32)
        self._community_k, self._community_size = last[size > 0] + 1, size[size > 0]
        self._community_share = np.diff(to_host(starts))[size > 0] / self.n_samples
        self._k, repeats = np.unique(to_host(k) + 1, return_counts=True)
        self._k_share = repeats / self.n_samples

        n = self.n_vertices
        logs = np.log(np.arange(1, n + self.most_communities))
        self.log_factorial = _running_sum(logs[:n])
        self.size_cost = _running_sum(
            sum(
                share * logs[k - 1 : k - 1 + n]
                for k, share in zip(self._k, self._k_share, strict=True)
            )
        )

    def coupling(self, squares: np.ndarray) -> np.ndarray:
        """Return G exactly, for sums of squared block sizes above n."""
        n = float(self.n_vertices)

        def alpha(squares: np.ndarray, k: np.ndarray) -> np.ndarray:
            return (n * n - n + (n * n - squares) / k) / (squares - n)

        def at(squares: np.ndarray) -> np.ndarray:
            rows = log_rising(alpha(squares, self._community_k), self._community_size)
            total = log_rising(self._k * alpha(squares, self._k), n)
            return (rows * self._community_share).sum(1) - (total * self._k_share).sum(1)

        n_parts = min(len(squares), 1 + len(squares) * len(self._community_k) // _TERMS_AT_ONCE)
        return np.concatenate([at(part) for part in np.array_split(squares[:, None], n_parts)])

    @cached_property
    def coupling_by_log(self) -> "np.polynomial.Chebyshev":
        """G as a polynomial in log B: a merge history needs it at n points."""
        if self.n_vertices == 1:
            return np.polynomial.Chebyshev([0.0])
        log_n = np.log(self.n_vertices)
        return np.polynomial.Chebyshev.interpolate(
            lambda t: self.coupling(np.exp(t)), _CHEBYSHEV_DEGREE, [log_n, 2 * log_n]
        )

    @cached_property
    def terms(self) -> ScoreTerms:
        scale = 2.0**61 / (self.n_samples * (self.log_factorial[-1] + 1))
        return ScoreTerms(
            log_factorial=self.device.asarray(np.rint(self.log_factorial * scale), np.int64),
            unit=1 / (scale * self.n_samples),
            size_cost=self.device.asarray(self.size_cost),
            coupling=self.device.asarray(self.coupling_by_log.linspace(_COUPLING_STEPS + 1)[1]),
            log_n=self.coupling_by_log.domain[0],
            coupling_steps=_COUPLING_STEPS,
        )

    def information(self, overlap: float, sizes: np.ndarray) -> float:
        """Return the information, in nats a vertex, of blocks with this overlap and these sizes."""
        if len(sizes) in (1, self.n_vertices):
            return 0.0
        (coupling,) = self.coupling(np.square(sizes, dtype=float).sum(keepdims=True))
        return float(overlap - self.size_cost[sizes].sum() - coupling) / self.n_vertices

    def along(self, overlaps: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Return the information of singletons, and after each merge of blocks sized a and b."""
        n, cost = self.n_vertices, self.size_cost
        gains = overlaps * self.terms.unit - (cost[a + b] - cost[a] - cost[b])
        coupling = self.coupling_by_log(np.log(n + _running_sum(2 * a * b)))
        information = (_running_sum(gains) - (coupling - coupling[0])) / n
        information[-1] = 0  # one block, but for rounding
        return information


def log_rising(z: np.ndarray, x: np.ndarray | float) -> np.ndarray:
    """Return log z(z+1)...(z+x-1). As a difference of log-gammas it would lose all at large z."""

    def stirling_tail(y: np.ndarray) -> np.ndarray:
        inverse = 1 / (y * y)
        return (1 / 12 - (1 / 360 - (1 / 1260 - inverse / 1680) * inverse) * inverse) / y

    shifted = np.prod([1 + x / (z + i) for i in range(_STIRLING_SHIFT)], axis=0)
    y = z + _STIRLING_SHIFT
    series = (y - 0.5) * np.log1p(x / y) + x * (np.log(y + x) - 1)
    return series + stirling_tail(y + x) - stirling_tail(y) - np.log(shifted)


def _running_sum(steps: Array) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(steps)])
