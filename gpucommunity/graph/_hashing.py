"""Numbering a pandas column's IDs with the kernels of ids.cu.

pandas hashes on one thread, which waits out a cache miss or two for each row.
"""

from collections.abc import Sequence, Sized
from itertools import accumulate, takewhile
from operator import eq
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..backend import Array, Device, to_host
from ..tables import from_arrow

MOST_KEYS = 2**31 - 1

_LOADS_A_ROW = 10


class _Texts(NamedTuple):
    offsets: Array
    bytes: Array
    n_rows: int
    n_bytes: int


def number_integers(columns: Sequence[pd.Series], cpu: Device) -> tuple[np.ndarray, pd.Series]:
    """Return the codes of all the rows, and the sorted IDs."""
    keys = np.concatenate(columns, dtype=np.uint64, casting="unsafe")
    representatives, is_representative = deduplicate(keys, cpu)
    ids = keys[is_representative].astype(columns[0].dtype)
    order = np.argsort(ids)
    return _codes(representatives, is_representative, order), pd.Series(ids[order])


def number_texts(columns: Sequence[pd.Series], cpu: Device) -> tuple[np.ndarray, pd.Series] | None:
    """As `number_integers`, but return None in the rare case that two IDs have one hash."""
    schema = pa.schema({"id": pa.large_string()})
    texts = pa.concat_tables(pa.table({"id": ids}).cast(schema) for ids in columns)["id"]
    representatives, is_representative = deduplicate(hash_texts(texts, cpu), cpu)
    ids = texts.filter(is_representative).combine_chunks()
    order = sorting_order(ids, cpu)
    codes, ids = _codes(representatives, is_representative, order), ids.take(order)
    if not texts_match(texts, codes, ids, cpu):
        return None
    return codes, from_arrow(pa.chunked_array([ids]))


def split_like(array: Array, parts: Sequence[Sized]) -> list[Array]:
    stops = accumulate(map(len, parts))
    return [array[stop - len(part) : stop] for part, stop in zip(parts, stops, strict=True)]


def deduplicate(keys: Array, device: Device) -> tuple[Array, Array]:
    """Return the one row that stands for each row's key, and whether that is the row itself."""
    xp = device.xp
    slots = xp.full(len(keys) * 3 // 2 + 1, -1, xp.int32)
    representatives, is_representative = xp.empty(len(keys), xp.int32), xp.empty(len(keys), bool)
    device.launch(
        "deduplicate",
        device.blocks(len(keys), steps=_LOADS_A_ROW),
        keys=keys,
        n_rows=len(keys),
        slots=slots,
        n_slots=len(slots),
        representatives=representatives,
        is_representative=is_representative,
    )
    return representatives, is_representative


def hash_texts(texts: pa.ChunkedArray, device: Device) -> Array:
    hashes = device.xp.empty(len(texts), np.uint64)
    for chunk, part in zip(texts.chunks, split_like(hashes, texts.chunks), strict=True):
        blocks = device.blocks(len(chunk), steps=_LOADS_A_ROW)
        device.launch("hash_texts", blocks, texts=_buffers(chunk, device), hashes=part)
    return hashes


def texts_match(texts: pa.ChunkedArray, codes: Array, ids: pa.Array, device: Device) -> bool:
    differs = device.xp.zeros(1, np.int32)
    for chunk, part in zip(texts.chunks, split_like(codes, texts.chunks), strict=True):
        device.launch(
            "check_texts",
            device.blocks(len(chunk), steps=_LOADS_A_ROW),
            texts=_buffers(chunk, device),
            codes=part,
            ids=_buffers(ids, device),
            differs=differs,
        )
    return not differs[0]


def sorting_order(texts: pa.Array, device: Device) -> np.ndarray:
    """Sort by the eight bytes after a shared prefix, and leave only ties to Arrow's slower sort."""
    least, greatest = (text.encode() for text in pc.min_max(texts).as_py().values())
    words = device.xp.empty(len(texts), np.uint64)
    device.launch(
        "read_words",
        device.blocks(len(texts)),
        texts=_buffers(texts, device),
        skipped=sum(takewhile(bool, map(eq, least, greatest))),
        words=words,
    )
    keys = to_host(words).byteswap()
    order = np.argsort(keys)
    keys = keys[order]
    as_previous = np.zeros(len(keys) + 1, bool)
    as_previous[1:-1] = keys[1:] == keys[:-1]
    is_tied = as_previous[:-1] | as_previous[1:]
    tied = order[is_tied]
    order[is_tied] = tied[pc.sort_indices(texts.take(tied)).to_numpy()]
    return order


def _buffers(chunk: pa.Array, device: Device) -> _Texts:
    _, offsets, text = (buffer or b"" for buffer in chunk.buffers())
    return _Texts(
        device.asarray(np.frombuffer(offsets, np.int64)[chunk.offset :]),
        device.asarray(np.frombuffer(text, np.uint8)),
        n_rows=len(chunk),
        n_bytes=len(text),
    )


def _codes(
    representatives: np.ndarray, is_representative: np.ndarray, order: np.ndarray
) -> np.ndarray:
    code_of_row = np.empty_like(representatives)
    code_of_row[np.flatnonzero(is_representative)[order]] = np.arange(len(order))
    return code_of_row[representatives]
