"""Noticing a table whose two columns number different kinds of thing with the same IDs."""

from collections.abc import Callable
from functools import partial
from operator import add, or_
from typing import Any, TypeAlias

import numpy as np

from ..backend import PANDAS, Array, Series, count_true, device_of, pair_keys
from ..errors import InputError
from ..tables import are_roles, frames_of, is_integer
from ._report import ReadReport
from ._vertices import VertexIndex

_SAMPLED_ROWS = 10_000
_FEW_IDS = 16

Ask: TypeAlias = Callable[[Callable[[Array, Array], Any], Callable[[Any, Any], Any]], Any]
"""Puts a question to the two ends of the rows, and combines the answers if they lie in parts."""


def refuse_fused_sides(index: VertexIndex, report: ReadReport, ask: Ask) -> None:
    """Ask the caller, where the rows look like those of two kinds that were numbered apart."""
    names = [report.columns.get(end, "") for end in ("source", "destination")]
    if index.sides or are_roles(*names) or (numbers := _as_numbers(index.ids)) is None:
        return
    n_rows, n_loops, n_rising = ask(_count_orders, add).tolist()
    if n_loops == 0 and n_rising in (0, n_rows):
        return
    first, second = ask(partial(_count_ends, len(numbers)), add)
    device = device_of(first)
    is_used = first + second > 0
    numbers, first, second = device.asarray(numbers)[is_used], first[is_used], second[is_used]
    n_shared = count_true((first > 0) & (second > 0))
    if (
        n_shared
        and _collide_by_chance(numbers, first > 0, second > 0)
        and _were_numbered_apart(numbers, first, second, n_loops)
        and not _is_mutual(ask, n_rows)
    ):
        raise InputError(
            f"{names[0]!r} and {names[1]!r} look like two kinds of thing, yet {n_shared:,} IDs "
            "occur in both; pass bipartite=True (--bipartite) to keep them apart, or "
            "bipartite=False (--no-bipartite) if an ID means the same in either column"
        )


def _count_orders(source: Array, destination: Array) -> np.ndarray:
    counts = count_true(source == destination), count_true(source < destination)
    return np.array([len(source), *counts])


def _count_ends(n_vertices: int, *ends: Array) -> Array:
    device = device_of(ends[0])
    return device.xp.stack([device.bincount(end, n_vertices) for end in ends])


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


def _is_mutual(ask: Ask, n_rows: int) -> bool:
    """Whether a row's mirror image occurs far more often than that of two unrelated ends."""
    ones, others = ask(partial(_sample, n_rows // _SAMPLED_ROWS + 1), partial(np.append, axis=1))
    pairs = (others, ones), (others, ones[::-1])
    wanted = [pair_keys(first, second)[first != second] for first, second in pairs]
    is_found = ask(partial(_are_rows, device_of(ones).xp.concatenate(wanted)), or_)
    mirrored, unrelated = count_true(is_found[: len(wanted[0])]), is_found[len(wanted[0]) :]
    return mirrored > max(0.1 * len(ones), 3 * count_true(unrelated))


def _sample(step: int, source: Array, destination: Array) -> Array:
    return device_of(source).xp.stack([source[::step], destination[::step]])


def _are_rows(wanted: Array, source: Array, destination: Array) -> Array:
    xp = device_of(source).xp
    keys = xp.sort(xp.concatenate([pair_keys(source, destination), xp.full(1, 2**62)]))
    return keys[xp.searchsorted(keys, wanted)] == wanted
