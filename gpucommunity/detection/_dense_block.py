"""A dense block that holds most of the links, which both Louvain and the model leave in pieces.

The links between its pieces set the model's rate between all communities, so no two pieces gain by
merging. All of them together do, since that rate then falls.
"""

import numpy as np

from ..backend import Array, Device, sample_keys, to_host
from ..graph import Graph
from ..modularity import GraphBatch, cluster
from ..partition import number_by_size
from ..planted import Fit
from ._stability import degrees_of
from ._tuning import TUNING

_LEAST_BETWEEN = 1 / 3
"""Of all links: a block's pieces would leave more than this between communities."""


def has_dense_blocks(graph: Graph, labels: Array, device: Device) -> bool:
    """Whether one community, or a few near-cliques, outweigh more others of far lower degree.

    Modularity then has no resolution that finds the others and leaves those whole.
    """
    degree, labels = degrees_of(graph, device), to_host(labels)
    volume, size = np.bincount(labels, degree), np.bincount(labels, degree > 0)
    share = volume / max(volume.sum(), 1)
    few = (share > TUNING.block_share) & (volume > TUNING.block_density * size**2)
    is_block = few if share[few].sum() > TUNING.blocks_share else share > 0.5
    if not 0 < is_block.sum() <= np.count_nonzero(volume[~is_block]):
        return False
    block, rest = (volume[part].sum() / size[part].sum() for part in (is_block, ~is_block))
    return bool(block > TUNING.block_degree * rest)


def gather_dense_block(graph: Graph, fit: Fit, least_nats: float) -> Fit:
    """Unite each run's loosest communities, if that saves more nats than before and than these."""
    volume, inside = to_host(fit.volume), to_host(fit.inside)
    best = {}
    is_loose = 2 * inside.sum(axis=1) < (1 - _LEAST_BETWEEN) * volume.sum(axis=1)
    for run in np.flatnonzero(is_loose).tolist():
        if len(pieces := _pieces(fit, run, volume[run], inside[run])) > 1:
            tried = (_alone(fit, run, labels) for labels in _united(graph, fit, run, pieces))
            united = max(tried, key=lambda each: each.whole.nats_saved[0])
            if united.whole.nats_saved[0] > max(fit.whole.nats_saved[run], least_nats):
                best[run] = united.labels[0]
    if not best:
        return fit
    labels = fit.links.device.xp.stack([best.get(run, own) for run, own in enumerate(fit.labels)])
    return Fit(fit.links, labels, int(labels.max()) + 1, fit.first_fold)


def _united(graph: Graph, fit: Fit, run: int, pieces: np.ndarray) -> tuple[Array, Array]:
    """Return a run's labels with the pieces as one block, and as those that Louvain sees there."""
    device, xp, (source, destination, _) = fit.links.device, fit.links.device.xp, fit.links.edges
    labels = fit.labels[run]
    is_in = device.asarray(np.isin(np.arange(fit.width), pieces)).take(labels)
    among = is_in.take(source) & is_in.take(destination) & _is_seen(fit, run)
    batch = GraphBatch.masked(graph, among[None], device)
    parts = cluster(batch, sample_keys(0, range(1))).labels()[0]
    return xp.where(is_in, fit.width, labels), xp.where(is_in, fit.width + parts, labels)


def _alone(fit: Fit, run: int, labels: Array) -> Fit:
    labels = number_by_size(labels, fit.links.device)
    return Fit(fit.links, labels[None], int(labels.max()) + 1, int(fit.first_fold + run))


def _is_seen(fit: Fit, run: int) -> Array:
    source, destination, _ = fit.links.edges
    return (fit.links.edge_marks >> 4 != int(fit.first_fold + run)) & (source != destination)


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
    links, device = fit.links, fit.links.device
    counts = device.xp.zeros(fit.width, np.int64)
    blocks, ranked = (
        device.blocks(links.n_vertices, lanes=8, steps=16),
        {"ranks": device.asarray(ranks), "run": run},
    )
    device.launch("count_by_last_end", blocks, links=links, fits=fit, counts=counts, **ranked)
    return to_host(counts)


def _fit(found: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Return the log likelihood ratio of Poisson counts at their own rate, against chance."""
    return found * np.log(np.maximum(found, 1e-9) / np.maximum(expected, 1e-9))
