"""Small graphs, and plain answers to check ours against."""

import networkx as nx
import numpy as np
import pandas as pd

TRIANGLES = [(0, 1), (0, 2), (1, 2), (3, 4), (3, 5), (4, 5)]
BRIDGE = (2, 3)


def edge_table(rows):
    """Rows are (source, destination), or (source, destination, weight)."""
    return pd.DataFrame(
        [(*row, 1.0)[:3] for row in rows], columns=["source", "destination", "weight"]
    )


def random_table(seed, n=60, rows=240):
    """Loops, repeats, hubs and real weights."""
    rng = np.random.default_rng(seed)
    ends = (n * rng.random((2, rows)) ** 2).astype(int)
    return edge_table(zip(*ends, rng.lognormal(size=rows), strict=True))


def as_networkx(table):
    graph = nx.MultiGraph()
    graph.add_weighted_edges_from(table.itertuples(index=False))
    return graph


def groups(vertices, column="partition"):
    """The communities of a result's table, as a set of sets of IDs."""
    return {frozenset(members) for _, members in vertices.vertex.groupby(vertices[column])}


def sets(*communities):
    return set(map(frozenset, communities))


def modularity(table, vertices, resolution=1.0):
    return nx.community.modularity(as_networkx(table), groups(vertices), resolution=resolution)


def hierarchy(seed=0):
    """1,600 vertices in 64 groups of 25, within 16 groups of 100, within 4 of 400."""
    rng, parts = np.random.default_rng(seed), []
    for size, degree in (25, 12), (100, 4), (400, 2), (1600, 1):
        source = rng.integers(1600, size=800 * degree)
        parts.append((source, source // size * size + rng.integers(size, size=len(source))))
    return pd.DataFrame(np.hstack(parts).T, columns=["source", "destination"])
