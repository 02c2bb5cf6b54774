"""The block model."""

from itertools import product

import pandas as pd

import gpucommunity as gc
from gpucommunity.backend import select_device, to_host
from gpucommunity.sbm import spectrum_of


def sbm(graph, device, warmup=2, **options):
    options |= {"n_samples": 2, "chains": 2, "warmup": warmup, "thin": 1}
    found = gc.sample_sbm(graph, device=device, **options)
    return found.samples, found.confidence()


def sbm_of_counts(graph, device):
    """With counts past the table of factorials, and a warm-up long enough for inexact merges."""
    return sbm(graph.assign(weight=10**5), device, warmup=8, weights="counts")


def sbm_of_arcs(graph, device):
    """Large enough for a whole block a chain."""
    return sbm(gc.read_graph(graph, directed=True, device="cpu"), device, warmup=0)


def spectral(graph, device):
    device = select_device(device)
    spectrum = spectrum_of(gc.read_graph(graph, device="cpu"), device)
    return [pd.DataFrame(to_host(spectrum.partitions(0, 2, device)))]


STOPS = [
    *product([spectral], ["planted", "many cliques"]),
    *product([sbm], ["no edge", "odds and ends", "many cliques"]),
    (sbm_of_arcs, "many cliques"),
    (sbm_of_counts, "cliques"),
]
