"""A graph as arrays of vertex codes on one device."""

from typing import NamedTuple

from ..backend import Array, Device, pair_keys


class EdgeList(NamedTuple):
    """Distinct edges, sorted by source and then destination. Undirected: source <= destination."""

    source: Array  # int32
    destination: Array  # int32
    weight: Array  # float64, positive

    def to(self, device: Device) -> "EdgeList":
        return EdgeList(*map(device.asarray, self))


class Adjacency(NamedTuple):
    """Each edge as two arcs, in rows sorted by neighbour. Self-loops are left out."""

    offsets: Array  # int64, one more than there are vertices
    neighbours: Array  # int32
    edges: Array  # int32: each arc's position in the edge list


def build_adjacency(edges: EdgeList, n_vertices: int, device: Device) -> Adjacency:
    xp = device.xp
    links = xp.flatnonzero(edges.source != edges.destination)
    # A row is its lower neighbours and then its higher ones, which the edge list has in order.
    by_destination = pair_keys(edges.destination[links], links)
    by_destination.sort()
    bounds = xp.arange(n_vertices + 1, dtype=xp.int64)
    lower_start = xp.searchsorted(by_destination, pair_keys(bounds, 0))
    higher_start = xp.searchsorted(edges.source[links], bounds.astype(xp.int32))
    adjacency = Adjacency(
        offsets=lower_start + higher_start,
        neighbours=xp.empty(2 * len(links), xp.int32),
        edges=xp.empty(2 * len(links), xp.int32),
    )
    device.launch(
        "fill_adjacency",
        device.blocks(n_vertices, lanes=8, steps=2 * len(links) / max(n_vertices, 1)),
        edges=edges,
        n_vertices=n_vertices,
        lower=by_destination,
        lower_start=lower_start,
        higher=links,
        higher_start=higher_start,
        neighbours=adjacency.neighbours,
        arc_edges=adjacency.edges,
    )
    return adjacency
