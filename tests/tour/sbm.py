"""The block model."""

from itertools import product

import gpucommunity as gc


def sbm(graph, device, warmup=2, **options):
    options |= {"n_samples": 2, "chains": 2, "warmup": warmup, "thin": 1}
    found = gc.sample_sbm(graph, device=device, **options)
    return found.samples, found.confidence()


def sbm_of_counts(graph, device):
    """With counts past the table of factorials, and a warm-up long enough for hasty merges."""
    return sbm(graph.assign(weight=10**5), device, warmup=8, weights="counts")


STOPS = [
    *product([sbm], ["no edge", "odds and ends", "many cliques"]),
    (sbm_of_counts, "cliques"),
]
