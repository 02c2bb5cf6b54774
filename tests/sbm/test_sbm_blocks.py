"""The results of Riolo and Newman's paper, from samples to blocks."""

import numpy as np
import pytest
from known import groups, sets
from sbm_reference import two_sided

from gpucommunity.graph.datasets import example, ring_of_cliques
from gpucommunity.sbm import sample_sbm

pytestmark = pytest.mark.heavy


def test_les_miserables_has_eight_blocks(device):
    blocks = sample_sbm(example("lesmis"), n_samples=10_000, device=device.name).blocks()
    found = groups(blocks.vertices, "block")
    assert sorted(map(len, found)) == [2, 2, 2, 9, 11, 14, 16, 21]
    assert found > sets(["Valjean", "Javert"], ["Gavroche", "Marius"], ["MmeBurgon", "Jondrette"])
    assert 0.67 < blocks.information < 0.70


def test_the_papers_short_chains_give_the_cliques_of_the_ring(device):
    edges, truth = ring_of_cliques(20, 5)
    options = {"n_samples": 10_000, "chains": 100, "warmup": 500, "thin": 5}
    ensemble = sample_sbm(edges, **options, moves="paper", device=device.name)
    assert groups(ensemble.blocks().vertices, "block") == groups(truth, "group")


def test_converged_chains_join_the_cliques_of_the_ring_and_split_none(device):
    ensemble = sample_sbm(ring_of_cliques(20, 5).edges, device=device.name)
    block = ensemble.blocks().vertices.block.to_numpy().reshape(20, 5)
    assert (block == block[:, :1]).all()
    assert 5 <= len(np.unique(block)) <= 10
    neighbours = ensemble.labels[:, ::5] == np.roll(ensemble.labels[:, ::5], 1, axis=1)
    assert neighbours.mean() == pytest.approx(0.67, abs=0.02)
    assert np.ptp(neighbours.mean(axis=0)) < 0.2, "the arcs should turn freely around the ring"


def test_the_blocks_of_a_random_bipartite_graph_are_its_sides(device):
    graph, _ = two_sided(200, 6)
    ensemble = sample_sbm(graph, n_samples=200, thin=5, device=device.name)
    assert groups(ensemble.blocks().vertices, "block") == sets(range(100), range(100, 200))
    assert ensemble.coassignment().probability.max() < 0.1
