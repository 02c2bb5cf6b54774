"""Pools of variants."""

from itertools import product

import gpucommunity as gc


def pool(graph, device, **options):
    found = gc.sample_pool(graph, unit=1, engine="native", device=device, **options)
    return found.samples, found.distinct_variants(), found.roles(), found.coassignment()


def few_variants(graph, device):
    """Each has several blocks."""
    return pool(graph, device, n_samples=2)


def moved_links(graph, device):
    """Blocks take several variants each."""
    return pool(graph, device, n_samples=11, generator="block")


STOPS = [
    *product([few_variants], ["one loop", "no edge", "odds and ends", "hubs"]),
    *product([moved_links], ["one loop", "no edge", "odds and ends", "cliques"]),
]
