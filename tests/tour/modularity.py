"""Louvain and Leiden."""

from itertools import product

import gpucommunity as gc
from gpucommunity.graph.datasets import planted

from .inputs import GRAPHS


def louvain(graph, device):
    return gc.louvain(graph, engine="native", device=device).levels


def leiden(graph, device):
    return gc.leiden(graph, engine="native", device=device).levels


def tiny_variants(graph, device):
    """There are enough for each to get a block of one warp."""
    return [gc.sample_pool(graph, n_samples=9, engine="native", device=device).samples]


def a_dense_hundred():
    """Its rows take a whole warp, and its groups' borders are long."""
    return planted(128, group_size=32, degree=40).edges


def slow_to_settle():
    """Fewer blocks share it as its levels shrink."""
    return planted(600, group_size=20, degree=8).edges


def from_a_start(graph, device):
    start = {vertex: vertex % 7 for vertex in range(131)}
    return [gc.louvain(graph, start=start, device=device).vertices]


STOPS = [
    *product([louvain], GRAPHS),
    *product([louvain, leiden], [slow_to_settle]),
    (leiden, "odds and ends"),
    *product([tiny_variants], ["odds and ends", a_dense_hundred]),
    (from_a_start, "planted"),
]
