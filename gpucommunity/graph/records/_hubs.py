"""Telling the values that tie entities together from hubs, such as placeholders and public IPs.

How many entities hold a value does not tell alone: a ring's device can be commoner than a café's
address. So a common value is judged by whether its holders have another in common, and by whether
its column has hubs of about its size.
"""

from collections.abc import Sequence
from math import isqrt

import numpy as np

from ...backend import Array, any_true, device_of, pair_keys, run_starts, split_keys, to_host
from ._holders import Holders

_FAR = 4
"""One count is far above another at this multiple."""
_MOST_UNAIDED = 32
"""A value that more entities hold is a hub, unless another bears it out."""
_LARGEST_SHARE = 1 / 50
"""Of the entities: the same, for a value that is far commoner than the typical one."""
_LARGEST_RING = 100
"""Or twice the root of the number of entities. Placeholders come in pairs too, but on more."""
_LEAST_PUBLIC_HUBS = 3
"""Fewer in a column may be placeholders, which say nothing of its other values."""
_LEAST_CORRELATION = 0.5
_MOST_VALUES_PAIRED = 16
"""Of one entity, so that the pairs stay in proportion to the rows."""


def find_links(
    columns: Sequence[Holders], is_kept: Sequence[Array], n_entities: int
) -> list[Array]:
    """Return for each column which of the kept values are shared, and no hub."""
    largest = max(_LARGEST_RING, 2 * isqrt(n_entities))
    typical = min(_typical_size(columns, n_entities), n_entities // (2 * _FAR))
    usual = min(_FAR * max(typical, 2), _MOST_UNAIDED)
    most = min(max(int(n_entities * _LARGEST_SHARE), usual), _MOST_UNAIDED)
    sizes = [column.sizes * kept for column, kept in zip(columns, is_kept, strict=True)]
    is_common = [(size > usual // 2) & (size <= largest) for size in sizes]
    return [
        is_borne | (size > 1) & (size <= _cut(column.sizes[~is_borne], usual, most))
        for column, size, is_borne in zip(
            columns, sizes, _borne_out(columns, is_common, n_entities), strict=True
        )
    ]


def _typical_size(columns: Sequence[Holders], n_entities: int) -> int:
    """Return the median number of holders of a shared value.

    An entity that shares nothing counts as a value of its own, so that hubs are not typical of a
    table in which little else is shared.
    """
    xp = device_of(columns[0].entities).xp
    sizes, alone = [], xp.ones(n_entities, np.int64)
    for column in columns:
        sizes.append(column.sizes[is_shared := column.sizes > 1])
        alone[column.holdings(is_shared)[1]] = 0
    ordered = xp.sort(xp.concatenate([*sizes, alone[alone > 0]]))
    return int(ordered[(len(ordered) - 1) // 2])


def _cut(sizes: Array, usual: int, most: int) -> int:
    """Return the most holders that a value of a column may have, from `usual` to `most`.

    Public values come in every size, so one that is not far below a hub is a hub too.
    """
    falling = np.sort(to_host(sizes[sizes > usual]))[::-1]
    if (n_hubs := np.count_nonzero(falling > most)) < _LEAST_PUBLIC_HUBS:
        return most
    after_gap = falling[n_hubs:][falling[n_hubs:] * _FAR < falling[n_hubs - 1 : -1]]
    return int(after_gap.max(initial=usual))


def _borne_out(columns: Sequence[Holders], is_common: list[Array], n_entities: int) -> list[Array]:
    """Return which common values have much the same holders as another one."""
    device = device_of(columns[0].entities)
    xp = device.xp
    firsts = np.cumsum([0, *(len(column.values) for column in columns)]).tolist()
    keys = []
    for column, is_wanted, first in zip(columns, is_common, firsts, strict=False):
        codes, entities = column.holdings(is_wanted)
        keys.append(pair_keys(entities, codes + first))
    entities, codes = split_keys(xp.sort(xp.concatenate(keys)))
    is_paired = device.bincount(entities, n_entities)[entities] <= _MOST_VALUES_PAIRED
    entities, codes = entities[is_paired], codes[is_paired]

    pairs = [xp.empty(0, np.int64)]
    while any_true(is_same := entities[len(pairs) :] == entities[: -len(pairs)]):
        pairs.append(pair_keys(codes[: -len(pairs)][is_same], codes[len(pairs) :][is_same]))
    ordered = xp.sort(xp.concatenate(pairs))
    starts = run_starts(ordered, device)
    both = xp.diff(starts)
    ends, both = split_keys(ordered[starts[:-1][both > 1]]), both[both > 1]

    sizes = xp.concatenate([column.sizes for column in columns])
    one, other = (sizes[end].astype(np.float64) for end in ends)
    spread = xp.sqrt(one * (n_entities - one) * (other * (n_entities - other)))
    are_alike = both * float(n_entities) - one * other > _LEAST_CORRELATION * spread
    is_borne = xp.zeros(firsts[-1], bool)
    for end in ends:
        is_borne[end[are_alike]] = True
    return xp.split(is_borne, firsts[1:-1])
