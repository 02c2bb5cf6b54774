"""Graphs for the benchmarks, beyond those of `gpucommunity.datasets`, and their forms for peers."""

import igraph
import networkit
import numpy as np
import pandas as pd

from gpucommunity.backend import select_device
from gpucommunity.graph.datasets import Generated
from gpucommunity.modularity import GraphBatch


def table(source, destination, **more):
    return pd.DataFrame({"source": source, "destination": destination, **more})


def with_truth(edges, group):
    return Generated(edges, pd.DataFrame({"vertex": np.arange(len(group)), "group": group}))


def road_grid(side):
    """A square grid with shuffled IDs, a tenth of its streets closed and the rest weighted."""
    rng = np.random.default_rng(0)
    ids = rng.permutation(side * side).reshape(side, side)
    edges = table(np.append(ids[1:], ids[:, 1:]), np.append(ids[:-1], ids[:, :-1]))
    return edges.assign(weight=rng.uniform(1, 3, len(edges))).sample(frac=0.9, random_state=0)


def correlations(n, seed=0, n_groups=6):
    """A complete graph, weighted by how 60 noisy measurements of each vertex correlate."""
    rng = np.random.default_rng(seed)
    group = rng.integers(n_groups, size=n)
    signals = 0.55 * rng.normal(size=(n_groups, 60))[group] + rng.normal(size=(n, 60))
    pairs = np.triu_indices(n, 1)
    return with_truth(table(*pairs, weight=np.abs(np.corrcoef(signals))[pairs]), group)


def lfr(n, mixing, sizes, seed, degrees=(20, 50)):
    """Lancichinetti, Fortunato and Radicchi's benchmark; `degrees` are the mean and the largest."""
    threads = networkit.getMaxNumberOfThreads()
    networkit.setNumberOfThreads(1)  # for the same graph every time
    networkit.setSeed(seed, False)
    generator = networkit.generators.LFRGenerator(n)
    generator.generatePowerlawDegreeSequence(*degrees, -2)
    generator.generatePowerlawCommunitySizeSequence(*sizes, -1)
    generator.setMu(mixing)
    ends = np.array(list(generator.generate().iterEdges()))
    networkit.setNumberOfThreads(threads)
    return with_truth(table(*ends.T), generator.getPartition().getVector())


def as_igraph(graph):
    source, destination, weight = graph.edges_on(select_device("cpu"))
    ends = np.column_stack([source, destination])
    return igraph.Graph(graph.n_vertices, ends, edge_attrs={"weight": weight.tolist()})


def as_networkit(graph):
    source, destination, weight = graph.edges_on(select_device("cpu"))
    ends = source.astype(np.uint64), destination.astype(np.uint64)
    return networkit.GraphFromCoo((weight, ends), graph.n_vertices, weighted=True)


def noisy_weights(graph, keys, device):
    """Variants for `LouvainRuns` that differ: each weight is multiplied by an Exp(1) draw."""
    noise = [np.random.default_rng(key).exponential(2**20, graph.n_edges) for key in keys.tolist()]
    weights = graph.edges_on(device).weight * device.asarray(np.array(noise))
    return GraphBatch.reweighted(graph, weights.astype(np.int64) + 1, device)
