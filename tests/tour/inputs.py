"""Empty, awkward and hub-ridden graphs, and tables of labels."""

import networkx as nx
import numpy as np
import pandas as pd
from samples import noisy_labels

import gpucommunity as gc
from gpucommunity.graph.datasets import planted, ring_of_cliques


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
