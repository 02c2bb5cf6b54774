"""Gathering a dense block that holds most of the links, and that a fit has left in pieces.

The links between its pieces set the rate between all communities, so no two pieces gain by merging.
All of them together do, since that rate then falls.
"""

import numpy as np

from ..backend import to_host
from ._model import Fit


def gather_dense_block(fit: Fit, least_nats: float) -> Fit:
    """Merge each run's loosest communities, if that saves more nats than before and than these."""
    device, xp = fit.links.device, fit.links.device.xp
    kept = np.tile(np.arange(fit.width, dtype=np.int32), (fit.n_runs, 1))
    gathered = kept.copy()
    for row, volume, inside in zip(gathered, to_host(fit.volume), to_host(fit.inside), strict=True):
        pieces = _pieces(volume, inside)
        row[pieces] = pieces[:1]
    if (gathered == kept).all():
        return fit

    def relabelled(names: np.ndarray) -> Fit:
        return fit.refitted(xp.take_along_axis(device.asarray(names), fit.labels, axis=1))

    gains = relabelled(gathered).whole.nats_saved > np.maximum(fit.whole.nats_saved, least_nats)
    return relabelled(np.where(gains[:, None], gathered, kept)) if gains.any() else fit


def _pieces(volume: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """Return the communities of lowest rate whose union would explain the links best.

    This takes all the links that leave them to end among them. The caller checks that.
    """
    linked = np.flatnonzero(volume)
    n_links = volume.sum() / 2
    order = linked[np.argsort(inside[linked] / volume[linked] ** 2.0, kind="stable")]
    volume, inside = volume[order].astype(float), inside[order]
    expected = volume**2 / (4 * n_links)
    block, block_expected = volume.cumsum() / 2, volume.cumsum() ** 2 / (4 * n_links)
    rest, rest_expected, rest_fit = (
        terms.sum() - terms.cumsum() for terms in (inside, expected, _fit(inside, expected))
    )
    between = _fit(n_links - block - rest, n_links - block_expected - rest_expected)
    likelihood = _fit(block, block_expected) + rest_fit + between
    likelihood[2 * block <= n_links] = -np.inf
    return order[: likelihood.argmax() + 1] if len(order) else order


def _fit(found: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Return the log likelihood ratio of Poisson counts at their own rate, against chance."""
    return found * np.log(np.maximum(found, 1e-9) / np.maximum(expected, 1e-9))
