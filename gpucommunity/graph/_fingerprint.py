"""A name for a graph's content."""

import hashlib

import numpy as np
import pandas as pd
import pyarrow as pa

from ..backend import Array, Device, Series, to_host
from ..tables import frames_of, holds_objects, is_integer
from ._graph import Graph

_MOST_BYTES = 2**28  # at once, as cuDF counts characters in int32


def fingerprint(graph: Graph, device: Device) -> str:
    """Return a hash of the IDs, edges and weights, the same for any row order and device.

    It tells graphs apart, but would not stand up to a forger.
    """
    index = graph.index
    edges = graph.arcs_on(device) if graph.directed else graph.edges_on(device)
    parts = [*_id_arrays(index.ids), *edges, *([index.side_of] if index.sides else [])]
    digests = device.xp.zeros((len(parts), 2), np.uint64)
    for at, part in enumerate(parts):
        content = device.asarray(part).view(np.uint8)
        blocks = device.blocks(len(content) // 8 + 1, steps=4)
        device.launch(
            "digest_bytes", blocks, bytes=content, n_bytes=len(content), digest=digests[at]
        )
    return f"mix128:{hashlib.sha256(to_host(digests).tobytes()).hexdigest()[:32]}"


def _id_arrays(ids: Series) -> list[Array]:
    """Return integers as they are, and text as its lengths and its bytes other than zeros."""
    frames = frames_of(ids)
    if is_integer(ids):
        return [frames.array(ids).astype(np.int64)]
    if isinstance(ids, pd.Series):
        texts = pa.chunked_array(
            [ids.map(str)] if holds_objects(ids) else pa.table({"id": ids})["id"]
        )
        texts = texts.cast(pa.large_string()).combine_chunks()
        _, offsets, content = texts.buffers()
        offsets = np.frombuffer(offsets, np.int64, len(texts) + 1, 8 * texts.offset)
        lengths, content = (
            np.diff(offsets),
            np.frombuffer(content, np.uint8)[offsets[0] : offsets[-1]],
        )
    else:
        # cuDF gives each character's UTF-8 bytes as one number, whose first byte is the highest.
        lengths = frames.array(ids.str.byte_count()).astype(np.int64)
        step = max(_MOST_BYTES // max(int(lengths.max()), 1), 1)
        slices = (ids.iloc[at : at + step] for at in range(0, len(ids), step))
        points = (frames.array(each.str.code_points()).view(np.uint8) for each in slices)
        pieces = (each.reshape(-1, 4)[:, ::-1].ravel() for each in points)
        content = frames.xp.concatenate([piece[piece != 0] for piece in pieces])
    return [lengths, content[content != 0]]
