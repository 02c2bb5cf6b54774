"""A short tour of every kernel, for the sanitizers to watch. See docs/testing.md."""

from functools import cache
from itertools import product
from typing import NamedTuple
from unittest.mock import patch

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal
from samples import noisy_labels

import gpucommunity as gc
from gpucommunity.backend import PANDAS, select_device, to_host
from gpucommunity.backend._sources import kernel_files
from gpucommunity.ensemble._confidence import commonest_votes
from gpucommunity.graph import _hashing, as_graph
from gpucommunity.graph.datasets import planted, ring_of_cliques
from gpucommunity.planted._heat_bath import heat_bath
from gpucommunity.planted._model import Fit, Links

pytestmark = pytest.mark.gpu


def table(rows):
    return pd.DataFrame(rows, columns=["source", "destination", "weight"])


def with_hubs():
    """Rows on both sides of each limit: of a team of 8 lanes, of a warp and of the chip.

    The spokes end in tight pairs, so the rows are as long once those are contracted.
    """
    pairs = [(2 * pair, 2 * pair + 1, 1000) for pair in range(1030)]
    hubs = enumerate([32, 33, 128, 129, 512, 513, 1030], 2 * len(pairs))
    return table(pairs + [(hub, 2 * pair, 1) for hub, degree in hubs for pair in range(degree)])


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
    "many cliques": lambda: ring_of_cliques(33, 9).edges,
    "hubs": with_hubs,
}
LABELS = {
    "one vertex": lambda: np.zeros((1, 1), int),
    "all alone": lambda: np.tile(np.arange(5), (2, 1)),
    "noisy": lambda: noisy_labels(0, n_samples=33, n=19),
    "a grid": lambda: np.array(np.divmod(np.arange(132), 12)),
    "many samples": lambda: noisy_labels(2, n_samples=513, n=5, k=3, noise=0.1),
}
GIANT = {"a giant": lambda: (np.arange(1040) < np.arange(1, 6)[:, None]).astype(int)}


def louvain(graph, device):
    return gc.louvain(graph, engine="native", device=device).levels


def detect(graph, device):
    result = gc.detect(graph, device=device)
    return result.vertices, result.communities


def model_draws(graph, device):
    """What `detect` would take minutes to reach on a graph with hubs."""
    graph, device = as_graph(graph, device), select_device(device)
    labels = device.xp.arange(graph.n_vertices, dtype=np.int32)
    (sweep,) = heat_bath(Fit(Links(graph, device), labels), 1, key=0)
    return [pd.DataFrame(map(to_host, sweep))]


def votes(samples, device):
    """What `confidence` reaches only with half a million labels."""
    device = select_device(device)
    cast = device.asarray(400 * samples.T, np.int32)
    return [pd.DataFrame(map(to_host, commonest_votes(cast, cast[:, 0].copy(), device)))]


def text_ids(samples, device):
    """What `read_graph` launches only on the CPU."""
    device, codes = select_device(device), samples.ravel().astype(np.int32)
    ids = pa.array(["x" * 5 * (code + 1) for code in range(codes.max() + 1)], pa.large_string())
    texts = ids.take(codes)
    column = pa.chunked_array([texts])
    assert _hashing.texts_match(column, device.asarray(codes), ids, device)
    hashes = _hashing.hash_texts(column, device)
    twins, _ = _hashing.find_twins(hashes, device)
    order = _hashing.sorting_order(texts, device)
    return [pd.DataFrame([to_host(hashes[twins]), codes[order]])]


def pool(graph, device, **options):
    found = gc.sample_pool(graph, unit=1, engine="native", device=device, **options)
    return found.samples, found.distinct_variants(), found.roles(), found.coassignment()


def few_variants(graph, device):
    """Each has several blocks."""
    return pool(graph, device, n_samples=2)


def moved_links(graph, device):
    """Blocks take several variants each."""
    return pool(graph, device, n_samples=11, generator="block")


def sbm(graph, device, warmup=2, **options):
    options |= {"n_samples": 2, "chains": 2, "warmup": warmup, "thin": 1}
    found = gc.sample_sbm(graph, device=device, **options)
    return found.samples, found.confidence()


def sbm_of_counts(graph, device):
    """With counts past the table of factorials, and a warm-up long enough for hasty merges."""
    return sbm(graph.assign(weight=10**5), device, warmup=8, weights="counts")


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


STOPS = [
    *product([louvain], GRAPHS),
    *product([few_variants], ["one loop", "no edge", "odds and ends", "hubs"]),
    *product([moved_links], ["one loop", "no edge", "odds and ends", "cliques"]),
    *product([detect], ["no edge", "cliques"]),
    *product([model_draws], ["odds and ends", "hubs"]),
    *product([sbm], ["no edge", "odds and ends", "many cliques"]),
    (sbm_of_counts, "cliques"),
    *product([analyses], LABELS),
    (blocks, "a giant"),
    (votes, "many samples"),
    (text_ids, "noisy"),
]


def answers(call, name, device):
    return [PANDAS.adopt(found) for found in call((GRAPHS | LABELS | GIANT)[name](), device)]


class Launch(NamedTuple):
    kernel: str
    blocks: int
    spill_words: int | None


@cache
def visit(call, name):
    """Return the GPU's answers, and its launches."""
    gpu, launches = type(select_device("gpu")), set()
    prepare = gpu.prepare

    def spy(self, kernel, blocks, /, **fixed):
        launches.add(
            Launch(kernel, blocks, fixed["spill"].words.size if "spill" in fixed else None)
        )
        return prepare(self, kernel, blocks, **fixed)

    # Any card then takes the grids, and so the paths, that the simulated one does.
    with patch.multiple(gpu, prepare=spy, concurrent_blocks=8):
        return answers(call, name, "gpu"), launches


@pytest.mark.parametrize(("call", "name"), STOPS)
def test_the_gpu_answers_as_the_cpu_does(call, name):
    for found, expected in zip(visit(call, name)[0], answers(call, name, "cpu"), strict=True):
        assert_frame_equal(found, expected)


def test_the_tour_runs_every_kernel_on_several_blocks_and_makes_every_tally_spill():
    launches = [launch for stop in STOPS for launch in visit(*stop)[1]]
    with_tallies = {launch.kernel for launch in launches if launch.spill_words is not None}

    assert {launch.kernel for launch in launches if launch.blocks > 1} == set(kernel_files())
    assert {launch.kernel for launch in launches if launch.spill_words} == with_tallies != set()
