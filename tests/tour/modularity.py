"""Louvain."""

from itertools import product

import gpucommunity as gc

from .inputs import GRAPHS


def louvain(graph, device):
    return gc.louvain(graph, engine="native", device=device).levels


STOPS = [*product([louvain], GRAPHS)]
