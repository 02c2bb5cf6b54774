"""The block model's posterior in plain array code, and graphs with known answers."""

import numpy as np
import pandas as pd
from scipy.special import gammaln

from gpucommunity.graph import read_graph


def graph_from(pairs, n_vertices, directed=False):
    rows = [(int(a), int(b)) for a, b in pairs.split()]
    return read_graph(
        pd.DataFrame(rows), vertices=np.arange(n_vertices), directed=directed, device="cpu"
    )


def g8():
    return graph_from("01 02 03 12 13 23 34 45 46 56 57 67", 8)


def g7():
    """With loops, parallel edges and a vertex that has no edge."""
    return graph_from("01 01 02 12 23 34 35 45 45 55 00", 7)


def d7():
    """Arcs: with loops, repeats, pairs that link both ways and a vertex that has none."""
    return graph_from("01 01 10 02 12 23 34 53 45 45 54 55 00 31", 7, directed=True)


def cycle7():
    """Arcs round a cycle of three groups, and one against it."""
    return graph_from("03 04 13 24 35 36 46 50 51 62 60 30", 7, directed=True)


def two_sided(n_vertices, degree, n_communities=1):
    """A random bipartite graph, and each vertex's side and community as one label."""
    rng, half = np.random.default_rng(0), n_vertices // 2
    left = np.arange(half).repeat(degree)
    right = rng.integers(half // n_communities, size=len(left)) * n_communities
    table = pd.DataFrame({"source": left, "target": half + right + left % n_communities})
    vertices = np.arange(n_vertices)
    return read_graph(table, vertices=vertices), 2 * (vertices % n_communities) + vertices // half


def directed_cycle(n_vertices, degree=16):
    """Three groups that each link to the next, in a graph that is random without its directions."""
    rng, group = np.random.default_rng(0), np.arange(n_vertices) % 3
    first, second = rng.integers(n_vertices, size=(2, n_vertices * degree // 2))
    backwards = (group[second] - group[first]) % 3 == 2
    table = pd.DataFrame(np.where(backwards, [second, first], [first, second]).T)
    return read_graph(table, vertices=np.arange(n_vertices), directed=True, device="cpu"), group


def log_likelihood(graph, labels):
    """For rows of labels, on a graph whose IDs are 0..n-1 and whose weights are counts."""
    labels, links = np.atleast_2d(labels), graph.arcs if graph.directed else graph.edges
    source, destination, weight = (links[column].to_numpy() for column in links)
    width, rows = labels.max() + 1, np.arange(len(labels))[:, None]
    count = np.zeros((len(labels), width, width))
    np.add.at(count, (rows, labels[:, source], labels[:, destination]), weight)
    size = sizes(labels)
    expected = size[:, :, None] * size[:, None, :] * weight.sum() / graph.n_vertices**2
    degrees = [count.sum(axis=2), count.sum(axis=1)]
    if not graph.directed:
        degrees = [sum(degrees)]
        count, expected = (
            np.triu(each) + np.triu(each.transpose(0, 2, 1), 1) for each in (count, expected)
        )
    between = gammaln(count + 1) - (count + 1) * np.log1p(expected)
    size = np.maximum(size, 1)  # which makes an empty group's term zero
    own = sum(degree * np.log(size) + gammaln(size) - gammaln(size + degree) for degree in degrees)
    return own.sum(axis=1) + between.sum(axis=(1, 2))


def log_weight(graph, labels):
    size = sizes(np.atleast_2d(labels))
    k = (size > 0).sum(axis=1)
    prior = gammaln(size + 1).sum(axis=1) - k * np.log(graph.n_vertices - 2) + gammaln(k + 1)
    return log_likelihood(graph, labels) + prior


def sizes(labels):
    return np.array([np.bincount(row, minlength=labels.max() + 1) for row in labels])


def all_partitions(n_vertices):
    rows = [[0]]
    for _ in range(n_vertices - 1):
        rows = [[*row, label] for row in rows for label in range(max(row) + 2)]
    return np.array(rows, np.int32)


def partition_codes(labels):
    """One number for each way of grouping the vertices, whatever the labels."""
    first, second = np.triu_indices(labels.shape[1], 1)
    columns = np.ascontiguousarray(labels.T, np.int8)
    codes = np.zeros(len(labels), np.int32)
    for i, j in zip(first, second, strict=True):
        codes = 2 * codes + (columns[i] == columns[j])
    return codes
