"""An ensemble's analyses."""

from itertools import product

import numpy as np
import pandas as pd

import gpucommunity as gc
from gpucommunity.backend import select_device, to_host
from gpucommunity.ensemble._confidence import commonest_votes

from .inputs import LABELS


def votes(samples, device):
    """What `confidence` reaches only with half a million labels."""
    device = select_device(device)
    cast = device.asarray(400 * samples.T, np.int32)
    return [pd.DataFrame(map(to_host, commonest_votes(cast, cast[:, 0].copy(), device)))]


def analyses(labels, device):
    ensemble = gc.Ensemble.from_labels(labels, device=device)
    return (
        ensemble.distinct(),
        ensemble.confidence(),
        ensemble.consensus("fraction").vertices,
        ensemble.blocks().vertices,
        ensemble.monitor(1),
        ensemble.predictability(),
        ensemble.predictability(places="mates", max_visits=33),
        pd.DataFrame([ensemble.entropy().agreement]),
    )


def blocks(labels, device):
    return [gc.Ensemble.from_labels(labels, device=device).blocks().curve]


def by_group(labels, device):
    ensemble = gc.Ensemble.from_labels(labels, device=device)
    groups = {vertex: vertex % 23 for vertex in range(labels.shape[1])}
    return [pd.DataFrame(to_host(ensemble.coassignment(by=groups, dense=True)))]


STOPS = [
    *product([analyses], LABELS),
    (blocks, "a giant"),
    (votes, "many samples"),
    (by_group, "a grid"),
]
