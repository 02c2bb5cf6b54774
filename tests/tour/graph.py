"""Reading a graph."""

import numpy as np
import pandas as pd
import pyarrow as pa

from gpucommunity.backend import select_device, to_host
from gpucommunity.graph import _hashing, datasets, fingerprint, read_graph


def text_ids(samples, device):
    """What `read_graph` launches only on the CPU."""
    device, codes = select_device(device), samples.ravel().astype(np.int32)
    ids = pa.array(["x" * 5 * (code + 1) for code in range(codes.max() + 1)], pa.large_string())
    texts = ids.take(codes)
    column = pa.chunked_array([texts])
    assert _hashing.texts_match(column, device.asarray(codes), ids, device)
    hashes = _hashing.hash_texts(column, device)
    representatives, _ = _hashing.deduplicate(hashes, device)
    order = _hashing.sorting_order(texts, device)
    return [pd.DataFrame([to_host(hashes[representatives]), codes[order]])]


def fingerprints(samples, device):
    graph = datasets.ring_of_cliques(40, 6).edges
    return [pd.DataFrame([fingerprint(read_graph(graph, device="cpu"), select_device(device))])]


STOPS = [(text_ids, "noisy"), (fingerprints, "noisy")]
