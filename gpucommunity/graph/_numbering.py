"""From IDs of one type to the codes 0..n-1, in the IDs' sorted order."""

from collections.abc import Sequence

import numpy as np

from ..backend import PANDAS, Array, Frames, Series, device_of, select_device
from ..errors import UnavailableError
from ..tables import is_integer
from . import _hashing


def number_ids(columns: Sequence[Series], frames: Frames) -> tuple[list[Array], Series]:
    """Return the int32 codes of columns of one type, and the sorted IDs that they stand for."""
    if is_integer(columns[0]) and (dense := _number_dense_integers(columns, frames)):
        return dense
    if frames is PANDAS and (hashed := _number_with_kernels(columns)):
        codes, ids = hashed
    else:
        codes, ids = frames.module.concat(columns, ignore_index=True).factorize(sort=True)
        codes, ids = codes.astype(np.int32), frames.module.Series(ids)
    return _hashing.split_like(codes, columns), ids


def used_categories(column: Series, frames: Frames) -> tuple[Series, Array | None]:
    """Return the categories that occur and which of them each row is; any other column as it is."""
    if column.dtype.name != "category":
        return column, None
    (positions,), used = number_ids([column.cat.codes], frames)
    return frames.module.Series(column.dtype.categories).take(frames.array(used)), positions


def compact(codes: Sequence[Array], n_codes: int) -> tuple[list[Array], Array]:
    """Renumber arrays of codes without gaps, keeping -1. Also return the old codes that occur."""
    xp = device_of(codes[0]).xp
    if n_codes > 16 * sum(map(len, codes)):  # so that few rows cost little, among any number of IDs
        used = xp.unique(xp.concatenate([xp.full(1, -1, xp.int32), *codes]))
        return [xp.searchsorted(used, old).astype(xp.int32) - 1 for old in codes], used[1:]
    is_used = xp.zeros(n_codes + 1, bool)
    for old in codes:
        is_used[old] = True
    new = xp.cumsum(is_used, dtype=xp.int32) - 1
    new[-1] = -1
    return [new[old] for old in codes], xp.flatnonzero(is_used[:-1])


def _number_dense_integers(
    columns: Sequence[Series], frames: Frames
) -> tuple[list[Array], Series] | None:
    """Number small integers through a table of all of them, several times faster than hashing."""
    arrays = [frames.array(column) for column in columns]
    limits = [int(limit) for ids in arrays if len(ids) for limit in (ids.min(), ids.max())]
    if not limits or min(limits) < 0 or max(limits) > 2 * sum(map(len, arrays)):
        return None
    codes, distinct = compact(arrays, max(limits) + 1)
    return codes, frames.series(distinct.astype(arrays[0].dtype))


def _number_with_kernels(columns: Sequence[Series]) -> tuple[Array, Series] | None:
    try:
        cpu = select_device("cpu")
    except UnavailableError:
        return None
    if not 0 < sum(map(len, columns)) <= _hashing.MOST_KEYS:
        return None
    number = _hashing.number_integers if is_integer(columns[0]) else _hashing.number_texts
    return number(columns, cpu)
