"""Arrays that may live on either device."""

import sys
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = Any
"""A NumPy or CuPy array."""


def is_on_gpu(array: Array) -> bool:
    # `__cuda_array_interface__` would not tell: the host arrays of cudf.pandas have it too.
    return isinstance(array, getattr(sys.modules.get("cupy"), "ndarray", ()))


def array_library(array: Array) -> ModuleType:
    return sys.modules["cupy"] if is_on_gpu(array) else np


def to_host(array: Array) -> np.ndarray:
    """Return the array in host memory, copied only if it is on a GPU."""
    return array.get() if is_on_gpu(array) else np.asarray(array)


def to_gpu(array: Array, dtype: Any = None) -> Array:
    """Return the array in a GPU's memory, copied only if it must be."""
    # CuPy would follow the `__cuda_array_interface__` of cudf.pandas' arrays to a host address.
    plain = array.view(np.ndarray) if isinstance(array, np.ndarray) else array
    return sys.modules["cupy"].asarray(plain, dtype)


# CuPy takes a second to compile `any` or `count_nonzero`, and has these two reductions built in.


def any_true(mask: Array) -> bool:
    return mask.size > 0 and bool(mask.view(np.uint8).max())


def count_true(mask: Array) -> int:
    return int(mask.astype(np.int64).sum() if is_on_gpu(mask) else np.count_nonzero(mask))


def pair_keys(first: Array, second: Array) -> Array:
    """Join int32 codes as single numbers that sort as the pairs do. `second` is 0 or more."""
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
