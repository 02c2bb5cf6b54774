"""What a result keeps of its graph."""

import numpy as np
import pandas as pd

from gpucommunity import read_graph
from gpucommunity.backend import PANDAS
from gpucommunity.detection._tables import community_links, vertex_degrees


def random_graph(n_vertices, n_rows):
    rng = np.random.default_rng(0)
    source, destination = rng.integers(n_vertices, size=(2, n_rows))
    rows = {"source": source, "destination": destination, "weight": rng.random(n_rows)}
    return read_graph(rows, vertices=range(n_vertices))


def test_links_keep_the_largest_communities_and_the_heaviest_partners(device):
    graph, labels = random_graph(600, 5000), np.arange(600, dtype=np.int32) % 150
    ends = np.sort(labels[graph.edges[["source", "destination"]].to_numpy()], axis=1)
    pairs = graph.edges.assign(source=ends[:, 0], destination=ends[:, 1])
    pairs = pairs.groupby(["source", "destination"]).weight.agg(edges="size", weight="sum")
    pairs = pairs.reset_index()
    between = pairs[pairs.source != pairs.destination]
    kept = set(pairs.query("source == destination or destination < 100").index)
    for community in range(150):
        partners = between[(between.source == community) | (between.destination == community)]
        kept |= set(partners.nlargest(5, "weight").index)

    links = PANDAS.table(community_links(graph, device.asarray(labels), device))

    assert len(links) < len(pairs)
    pd.testing.assert_frame_equal(links, pairs.loc[sorted(kept)].reset_index(drop=True))


def test_degrees_leave_out_loops(device):
    graph = read_graph([(0, 1, 2.0), (1, 2, 0.5), (2, 2, 9.0)], vertices=range(4))

    degrees = PANDAS.table(vertex_degrees(graph, device))

    assert degrees.to_dict("list") == {"degree": [1, 2, 1, 0], "strength": [2, 2.5, 0.5, 0]}
