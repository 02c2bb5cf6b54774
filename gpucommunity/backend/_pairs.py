"""Pairs of int32 codes as single numbers that sort as the pairs do, on either device."""

import numpy as np

from ._arrays import Array


def pair_keys(first: Array, second: Array) -> Array:
    """Join the codes. `second` is 0 or more."""
    return first.astype(np.int64, copy=False) << 32 | second


def unordered_keys(first: Array, second: Array) -> Array:
    return pair_keys(np.minimum(first, second), np.maximum(first, second))


def first_of(keys: Array) -> Array:
    return keys >> 32


def second_of(keys: Array) -> Array:
    return keys & 0xFFFFFFFF


def split_keys(keys: Array) -> tuple[Array, Array]:
    """Return both codes as int32."""
    return first_of(keys).astype(np.int32), keys.astype(np.int32)
