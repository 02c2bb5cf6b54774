"""`detect` and its model."""

from itertools import product

import numpy as np
import pandas as pd

import gpucommunity as gc
from gpucommunity.backend import select_device, to_host
from gpucommunity.graph import as_graph
from gpucommunity.planted._heat_bath import heat_bath
from gpucommunity.planted._model import Fit, Links


def detect(graph, device):
    result = gc.detect(graph, device=device)
    return result.vertices, result.communities


def model_draws(graph, device):
    """What `detect` would take minutes to reach on a graph with hubs."""
    graph, device = as_graph(graph, device), select_device(device)
    labels = device.xp.arange(graph.n_vertices, dtype=np.int32)
    (sweep,) = heat_bath(Fit(Links(graph, device), labels), 1, key=0)
    return [pd.DataFrame(map(to_host, sweep))]


STOPS = [
    *product([detect], ["no edge", "cliques"]),
    *product([model_draws], ["odds and ends", "hubs"]),
]
