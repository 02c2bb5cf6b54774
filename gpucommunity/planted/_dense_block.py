"""Gathering a dense block that holds most of the links, and that a fit has left in pieces.

The links between its pieces set the rate between all communities, so no two pieces gain by merging.
All of them together do, since that rate then falls.
"""

import numpy as np

from ..backend import Array, to_host
from ._model import Fit

_LEAST_BETWEEN = 1 / 3
"""Of all links: fewer lie between communities than such a block's pieces would leave there."""


def gather_dense_block(fit: Fit, least_nats: float) -> Fit:
    """Merge each run's loosest communities, if that saves more nats than before and than these."""
    device, xp = fit.links.device, fit.links.device.xp
    kept = np.tile(np.arange(fit.width, dtype=np.int32), (fit.n_runs, 1))
    gathered, volume, inside = kept.copy(), to_host(fit.volume), to_host(fit.inside)
    for run in np.flatnonzero(2 * inside.sum(axis=1) < (1 - _LEAST_BETWEEN) * volume.sum(axis=1)):
        pieces = _pieces(fit, run, volume[run], inside[run])
        gathered[run, pieces] = pieces[0]
    if (gathered == kept).all():
        return fit

    def relabelled(names: np.ndarray) -> Fit:
        return fit.refitted(xp.take_along_axis(device.asarray(names), fit.labels, axis=1))

    gains = relabelled(gathered).whole.nats_saved > np.maximum(fit.whole.nats_saved, least_nats)
    return relabelled(np.where(gains[:, None], gathered, kept)) if gains.any() else fit


def _pieces(fit: Fit, run: int, volume: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """Return as many of the communities of lowest rate as explain the links best when united.

    If those hold no more than half of the links, return just one.
    """
    order = np.argsort(
        np.where(volume, inside / np.maximum(volume, 1.0) ** 2, np.inf), kind="stable"
    )
    n_links, volume, inside = volume.sum() / 2, volume[order].astype(float), inside[order]
    block = _links_by_last_end(fit, run, np.argsort(order).astype(np.int32)).cumsum()
    expected, block_expected = volume**2 / (4 * n_links), volume.cumsum() ** 2 / (4 * n_links)
    rest, rest_expected, rest_fit = (
        terms.sum() - terms.cumsum() for terms in (inside, expected, _fit(inside, expected))
    )
    between = _fit(n_links - block - rest, n_links - block_expected - rest_expected)
    likelihood = _fit(block, block_expected) + rest_fit + between
    best = likelihood.argmax()
    return order[: best + 1 if 2 * block[best] > n_links else 1]


def _links_by_last_end(fit: Fit, run: int, ranks: np.ndarray) -> Array:
    """Count the links that a run sees by the higher rank of their ends' communities."""
    device, (source, destination, _) = fit.links.device, fit.links.edges
    rank = device.asarray(ranks).take(fit.labels[run])
    last = device.xp.maximum(rank.take(source), rank.take(destination))
    is_seen = (fit.links.edge_marks >> 4 != int(fit.first_fold + run)) & (source != destination)
    return to_host(device.bincount(last[is_seen], fit.width))


def _fit(found: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Return the log likelihood ratio of Poisson counts at their own rate, against chance."""
    return found * np.log(np.maximum(found, 1e-9) / np.maximum(expected, 1e-9))
