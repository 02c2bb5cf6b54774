"""Noticing a table whose two columns number different kinds of thing with the same IDs."""

import numpy as np

from ..backend import PANDAS, Array, Series, any_true, count_true, device_of, pair_keys
from ..errors import InputError
from ..tables import are_roles, frames_of, is_integer
from ._log import EdgeLog

_SAMPLED_ROWS = 10_000
_FEW_IDS = 16


def refuse_fused_sides(log: EdgeLog) -> None:
    """Ask the caller, where the rows look like those of two kinds that were numbered apart."""
    names = [log.report.columns.get(end, "") for end in ("source", "destination")]
    if log.index.sides or are_roles(*names) or (numbers := _as_numbers(log.index.ids)) is None:
        return
    source, destination, device = log.source, log.destination, device_of(log.source)
    if any_true(no_id := (source < 0) | (destination < 0)):
        source, destination = source[~no_id], destination[~no_id]
    n_loops = count_true(source == destination)
    if n_loops == 0 and count_true(source < destination) in (0, len(source)):
        return
    first, second = (device.bincount(end, len(numbers)) for end in (source, destination))
    is_used = first + second > 0
    numbers, first, second = device.asarray(numbers)[is_used], first[is_used], second[is_used]
    n_shared = count_true((first > 0) & (second > 0))
    if (
        n_shared
        and _collide_by_chance(numbers, first > 0, second > 0)
        and _were_numbered_apart(numbers, first, second, n_loops)
        and not _is_mutual(source, destination)
    ):
        raise InputError(
            f"{names[0]!r} and {names[1]!r} look like two kinds of thing, yet {n_shared:,} IDs "
            "occur in both; pass bipartite=True (--bipartite) to keep them apart, or "
            "bipartite=False (--no-bipartite) if an ID means the same in either column"
        )


def _collide_by_chance(numbers: Array, is_first: Array, is_second: Array) -> bool:
    """Numbers as sparse as those of telephones are in both columns only if they are one kind."""
    shared = numbers[is_first & is_second]
    low, high = float(shared.min()), float(shared.max())
    is_within = (numbers >= low) & (numbers <= high)
    n_pairs = count_true(is_first & is_within) * count_true(is_second & is_within)
    return len(shared) <= 3 + 10 * n_pairs / (high - low + 1)


def _were_numbered_apart(numbers: Array, first: Array, second: Array, n_loops: int) -> bool:
    """Such IDs cover different ranges, keep to a column, or meet themselves as chance has it.

    `first` and `second` count each ID's rows in either column.
    """
    n_ids, owns = len(numbers), [numbers[counts > 0] for counts in (first, second)]
    ranges = [count_true((numbers >= own.min()) & (numbers <= own.max())) for own in owns]
    chance_loops = float((first * (second / first.sum())).sum())
    if n_ids - min(ranges) > 8 + 0.02 * n_ids or 4 * n_loops > chance_loops:
        return True
    is_busy = first + second > 2
    keep_to_a_column = 3 * count_true(is_busy & (first * second > 0)) < count_true(is_busy)
    # With so few rows, one kind of vertex would often be missing from a column.
    count_through = chance_loops < 3 and sum(map(len, owns)) > 0.995 * sum(ranges)
    return n_ids > _FEW_IDS and (keep_to_a_column or count_through)


def _as_numbers(ids: Series) -> Array | None:
    """Return IDs that are numbers, also if they are held as text. No others collide by chance."""
    if is_integer(ids):
        return frames_of(ids).array(ids).astype(np.float64)
    parts = (PANDAS.adopt(part).astype(str) for part in (ids.tail(1), ids))
    are_digits = len(ids) and all(part.str.fullmatch("[0-9]+").all() for part in parts)
    return PANDAS.adopt(ids).to_numpy(np.float64) if are_digits else None


def _is_mutual(source: Array, destination: Array) -> bool:
    """Whether a row's mirror image occurs far more often than that of two unrelated ends."""
    xp = device_of(source).xp
    keys = xp.sort(pair_keys(source, destination))
    step = len(source) // _SAMPLED_ROWS + 1
    ones, others = source[::step], destination[::step]

    def found(first: Array, second: Array) -> int:
        wanted = pair_keys(first, second)[first != second]
        return count_true(keys[xp.searchsorted(keys, wanted) % len(keys)] == wanted)

    return found(others, ones) > max(0.1 * len(ones), 3 * found(others, ones[::-1]))
