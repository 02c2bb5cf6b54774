"""A short tour of every kernel, for the sanitizers to watch. See docs/testing.md."""

from functools import cache
from itertools import product
from unittest.mock import patch

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from samples import noisy_labels

import gpucommunity as gc
from gpucommunity.backend import PANDAS, _sources, select_device, to_host
from gpucommunity.graph.datasets import planted, ring_of_cliques
from gpucommunity.pipeline._heat_bath import heat_bath
from gpucommunity.pipeline._model import Fit, Links

pytestmark = pytest.mark.gpu


def table(rows):
    return pd.DataFrame(rows, columns=["source", "destination", "weight"])


def with_hubs():
    """Rows on both sides of each limit: of a team of 8 lanes, of a warp and of the chip."""
    cliques = ring_of_cliques(258, 4).edges.assign(weight=4)
    degrees = enumerate([32, 33, 128, 129, 512, 513], 1032)
    spokes = [(hub, vertex, 1) for hub, degree in degrees for vertex in range(degree)]
    return pd.concat([cliques, table(spokes)], ignore_index=True)


GRAPHS = {
    "one loop": lambda: table([(0, 0, 1)]),
    "one edge": lambda: table([(0, 1, 1)]),
    "no edge": lambda: nx.empty_graph(3),
    "odds and ends": lambda: gc.read_graph(
        table([(0, 0, 2), (0, 1, 1e-3), (1, 0, 900), (1, 2, 3), (2, 0, 1), (3, 4, 5), (5, 4, 1e9)]),
        vertices=range(7),
        directed=True,
        device="cpu",
    ),
    "cliques": lambda: ring_of_cliques(6, 7).edges,
    "planted": lambda: planted(131, group_size=33, degree=9, mixing=0.15).edges,
    "hubs": with_hubs,
}
LABELS = {
    "one vertex": lambda: np.zeros((1, 1), int),
    "all alone": lambda: np.tile(np.arange(5), (2, 1)),
    "noisy": lambda: noisy_labels(0, n_samples=33, n=37),
    "a grid": lambda: np.array(np.divmod(np.arange(132), 12)),
    "many samples": lambda: noisy_labels(2, n_samples=513, n=5, k=2, noise=0.1),
}


def louvain(graph, device):
    return gc.louvain(graph, engine="native", device=device).levels


def detect(graph, device):
    result = gc.detect(graph, device=device)
    return result.vertices, result.communities


def model_draws(graph, device):
    """What `detect` would take minutes to reach on a graph with hubs."""
    graph, device = gc.read_graph(graph, device=device), select_device(device)
    labels = device.xp.arange(graph.n_vertices, dtype=np.int32) // 2
    (sweep,) = heat_bath(Fit(Links(graph, device), labels), 1, key=0)
    return [pd.DataFrame(map(to_host, sweep))]


def pool(graph, device, **options):
    found = gc.sample_pool(graph, unit=1, engine="native", device=device, **options)
    return found.samples, found.distinct_variants(), found.roles(), found.coassignment()


def few_variants(graph, device):
    """Each has several blocks."""
    return pool(graph, device, n_samples=2)


def moved_links(graph, device):
    """Blocks take several variants each."""
    return pool(graph, device, n_samples=11, generator="block")


def sbm(graph, device):
    found = gc.sample_sbm(graph, n_samples=2, chains=2, warmup=2, thin=1, device=device)
    return found.samples, found.confidence()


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


STOPS = [
    *product([louvain, few_variants], GRAPHS),
    *product([moved_links], ["one loop", "no edge", "odds and ends", "cliques"]),
    *product([detect], ["no edge", "cliques"]),
    (model_draws, "hubs"),
    *product([sbm], ["no edge", "odds and ends", "planted", "hubs"]),
    *product([analyses], LABELS),
]


def answers(call, name, device):
    return [PANDAS.adopt(found) for found in call((GRAPHS | LABELS)[name](), device)]


@cache
def visit(call, name):
    """Return the GPU's answers, and the largest grid of each kernel that it launched."""
    gpu, grids = type(select_device("gpu")), {}

    def run(self, kernel, blocks, arguments, run=gpu._run):
        grids[kernel] = max(blocks, grids.get(kernel, 0))
        run(self, kernel, blocks, arguments)

    # Any card then takes the grids, and so the paths, that the simulated one does.
    with patch.multiple(gpu, _run=run, concurrent_blocks=8):
        return answers(call, name, "gpu"), grids


@pytest.mark.parametrize(("call", "name"), STOPS)
def test_the_gpu_answers_as_the_cpu_does(call, name):
    for found, expected in zip(visit(call, name)[0], answers(call, name, "cpu"), strict=True):
        assert_frame_equal(found, expected)


def test_the_tour_runs_every_kernel_on_several_blocks():
    launched = {kernel for stop in STOPS for kernel, n in visit(*stop)[1].items() if n > 1}

    assert launched == _sources.kernel_files().keys()
