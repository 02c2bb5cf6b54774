"""Noticing a table whose two columns number different kinds of thing with the same IDs."""

from ..backend import Array, Device, count_true, pair_keys
from ..errors import InputError
from ._words import are_two_kinds, may_be_two_kinds

_SURELY_EXPECTED = 7  # so many are all absent by chance once in a thousand times
_SAMPLED_ROWS = 10_000


def refuse_fused_sides(
    names: tuple[str, str], source: Array, destination: Array, n_ids: int, device: Device
) -> None:
    """Ask the caller, if both the columns' names and the IDs' codes point to two kinds.

    IDs that were given out apart cover different ranges, and meet themselves in a row as often as
    chance has it. Within one kind the ranges agree, and such rows are absent.
    """
    if not may_be_two_kinds(*names) or len(source) == 0:
        return
    first, second = (device.bincount(end, n_ids) for end in (source, destination))
    n_shared = count_true(is_shared := (first > 0) & (second > 0))
    n_ascending, n_loops = count_true(source < destination), count_true(source == destination)
    is_ordered = n_loops == 0 and n_ascending in (0, len(source))
    if n_shared == 0 or is_ordered:
        return
    ranges = [int(end.max() - end.min()) + 1 for end in (source, destination)]
    beyond = n_ids - min(ranges)
    chance_loops = float((first * (second / len(source))).sum())
    if are_two_kinds(*names):
        is_busy = first + second > 2
        keep_to_a_column = 3 * count_true(is_busy & is_shared) < count_true(is_busy)
        # With so few rows, one kind of vertex would often be missing from a column.
        is_gapless = count_true(first > 0) + count_true(second > 0) > 0.995 * sum(ranges)
        both_count_through = chance_loops < 3 and is_gapless
        is_apart = beyond > 8 + 0.02 * n_ids or keep_to_a_column
        are_two = is_apart or (
            (n_loops > 0 or both_count_through) and not _is_mutual(source, destination, device)
        )
    else:
        meets_itself = n_loops > 1 or (n_loops == 1 and chance_loops < _SURELY_EXPECTED)
        are_two = beyond > 8 + 0.15 * n_ids and meets_itself
    if are_two:
        raise InputError(
            f"{names[0]!r} and {names[1]!r} look like two kinds of thing, yet {n_shared:,} IDs "
            "occur in both; pass bipartite=True (--bipartite) to keep them apart, or "
            "bipartite=False (--no-bipartite) if an ID means the same in either column"
        )


def _is_mutual(source: Array, destination: Array, device: Device) -> bool:
    """Whether a row's mirror image occurs far more often than that of two unrelated ends."""
    xp = device.xp
    keys = xp.sort(pair_keys(source, destination))
    step = len(source) // _SAMPLED_ROWS + 1
    ones, others = source[::step], destination[::step]

    def found(first: Array, second: Array) -> int:
        wanted = pair_keys(first, second)[first != second]
        return count_true(keys[xp.searchsorted(keys, wanted) % len(keys)] == wanted)

    return found(others, ones) > max(0.3 * len(ones), 3 * found(others, ones[::-1]))
