"""Louvain and Leiden."""

from itertools import product

import numpy as np

import gpucommunity as gc
from gpucommunity.backend import select_device
from gpucommunity.graph.datasets import planted
from gpucommunity.modularity import GraphBatch, connected_groups, contract

from .inputs import GRAPHS, table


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


def a_hub_of_pairs():
    """Its hub is a group that all the blocks must sum."""
    pairs = range(0, 4200, 2)
    return table([(v, v + 1, 1000) for v in pairs] + [(4200, v, 1) for v in pairs])


def contracted(edges, device):
    device = select_device(device)
    batch = GraphBatch.of(gc.read_graph(edges), device)
    pairs = device.asarray(np.arange(batch.n_vertices) // 2, np.int32)
    coarse = contract(batch, connected_groups(batch, pairs))
    return [device.frames.table({"degree": coarse.row_length, "strength": coarse.strength})]


STOPS = [
    *product([louvain, contracted], [a_hub_of_pairs]),
    *product([louvain], GRAPHS),
    *product([louvain, leiden], [slow_to_settle]),
    (leiden, "odds and ends"),
    *product([tiny_variants], ["odds and ends", a_dense_hundred]),
    (from_a_start, "planted"),
]
