"""Pairs of int32 codes as single numbers that sort as the pairs do, on either device."""

import numpy as np

from ..backend import Array


def pair_keys(first: Array, second: Array) -> Array:
    return first.astype(np.int64) << 32 | second


def unordered_keys(first: Array, second: Array) -> Array:
    return pair_keys(np.minimum(first, second), np.maximum(first, second))


def split_keys(keys: Array) -> tuple[Array, Array]:
    return (keys >> 32).astype(np.int32), (keys & 0xFFFFFFFF).astype(np.int32)
