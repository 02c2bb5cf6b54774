"""`detect` and its model."""

from itertools import product

import numpy as np
import pandas as pd

import gpucommunity as gc
from gpucommunity.backend import select_device, to_host
from gpucommunity.detection._dense_block import _links_by_last_end
from gpucommunity.detection._hidden import Folds
from gpucommunity.graph import as_graph
from gpucommunity.lineage import neighbourhoods
from gpucommunity.planted import Fit, Links
from gpucommunity.planted._heat_bath import heat_bath
from gpucommunity.planted._merges import merge_alike


def large_cliques():
    return gc.datasets.ring_of_cliques(9, 24).edges


def detect(graph, device):
    result = gc.detect(graph, device=device)
    return result.vertices, result.communities


def model_steps(graph, device):
    """What `detect` would take minutes to reach on a graph with hubs."""
    graph, device = as_graph(graph, device), select_device(device)
    xp, n = device.xp, graph.n_vertices
    links = Links.of(graph, device).hiding(Folds(0).of(graph, device)[0])
    # Halves of cliques merge; vertices that are alone make the hubs' hash tables spill.
    labels = xp.arange(n, dtype=np.int32) // (12 if n < 1000 else 1)
    fit = merge_alike(Fit(links, xp.tile(labels, (2, 1)), n, first_fold=0))
    by_rank = _links_by_last_end(fit, 1, np.arange(fit.width, dtype=np.int32))
    samples = xp.empty((2, 1, n), np.int32)
    ends = heat_bath(fit, np.arange(2, dtype=np.uint64), 1, samples=samples)
    hashes = neighbourhoods(graph, labels, device)
    return [pd.DataFrame(to_host(table)) for table in (ends, samples[:, 0], hashes, by_rank)]


STOPS = [
    *product([detect], ["no edge", "cliques"]),
    *product([model_steps], ["odds and ends", "hubs", large_cliques]),
]
