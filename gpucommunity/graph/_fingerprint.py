"""A name for a graph's content."""

import hashlib
import json

from ..backend import PANDAS, Device, to_host
from ._graph import Graph


def fingerprint(graph: Graph, device: Device) -> str:
    """Return a hash of the IDs, edges and weights, the same for any row order and device."""
    ids = [*map(str, PANDAS.adopt(graph._index.ids).tolist())]
    digest = hashlib.sha256(json.dumps(ids).encode())
    for column in graph._arc_list(device) if graph.directed else graph._edge_list(device):
        digest.update(to_host(column).data)
    return f"sha256:{digest.hexdigest()}"
