import numpy as np
import pandas as pd
import pytest

from gpucommunity import read_graph
from gpucommunity.backend import to_host
from gpucommunity.partition import number_by_size


@pytest.mark.parametrize(("n", "rows"), [(1, 1), (5, 3), (40, 300), (300, 2000)])
def test_adjacency_lists_each_link_from_both_ends_in_order(device, n, rows):
    ends = np.random.default_rng(n).integers(n, size=(rows, 2))
    graph = read_graph(pd.DataFrame(ends, columns=["source", "target"]), vertices=range(n))
    pairs = graph.edges[["source", "destination"]].to_numpy().tolist()
    links = [(u, v, edge) for edge, (u, v) in enumerate(pairs) if u != v]
    expected = sorted(links + [(v, u, edge) for u, v, edge in links])

    offsets, neighbours, edges = map(to_host, graph.adjacency_on(device))

    owners = np.repeat(np.arange(n), np.diff(offsets))
    assert list(zip(owners, neighbours, edges, strict=True)) == expected


@pytest.mark.parametrize("shape", [(1, 1), (7, 13), (3, 1000), (500, 4)])
def test_partitions_are_numbered_by_size_and_then_first_vertex(device, shape):
    labels = np.random.default_rng(0).integers(min(shape[1], 9), size=shape, dtype=np.int32)

    numbered = to_host(number_by_size(device.asarray(labels), device))

    for given, found in zip(labels.tolist(), numbered.tolist(), strict=True):
        order = sorted(set(given), key=lambda label: (-given.count(label), given.index(label)))
        assert found == [order.index(label) for label in given]
