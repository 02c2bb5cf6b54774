"""Ensembles with a known shape."""

import numpy as np

from gpucommunity.backend import to_host
from gpucommunity.modularity import GraphBatch, fixed_weights


def noisy_labels(seed, n_samples=12, n=14, k=3, noise=0.3):
    """Samples of `arange(n) % k` with some vertices misplaced. Some samples repeat."""
    rng = np.random.default_rng(seed)
    strays = rng.random((n_samples, n)) < noise
    labels = np.where(strays, rng.integers(k + 1, size=strays.shape), np.arange(n) % k)
    return labels[rng.integers(n_samples, size=n_samples)]


def community_of(sample, vertex):
    return frozenset(np.flatnonzero(sample == sample[vertex]).tolist())


def exponential_noise(graph, keys, device):
    """Draw variants for `LouvainRuns` that have each weight multiplied by its own Exp(1) draw."""
    factors = [np.random.default_rng(key).exponential(size=graph.n_edges) for key in to_host(keys)]
    weights = fixed_weights(graph, device) * device.asarray(np.array(factors))
    return GraphBatch.reweighted(graph, weights.astype(np.int64) + 1, device)
