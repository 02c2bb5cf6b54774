"""Two ways to take many greedy steps at once."""

from collections.abc import Callable
from typing import TypeVar

from ._arrays import Array, any_true
from ._device import Device

T = TypeVar("T")

_NO_BID = -(2**63)
_PASSES_BETWEEN_LOOKS = 4


def match_pairs(
    first: Array,
    second: Array,
    priorities: Array,
    n_ends: int,
    device: Device,
    passes: int | None = None,
) -> Array:
    """Return the places of disjoint pairs, each of which is the best that both its ends had left.

    The arrays are int64, and the priorities distinct. Without `passes`, it goes on until no pair
    has both ends free.
    """
    xp, n_pairs = device.xp, len(first)
    matches = xp.full(n_ends, -1, xp.int64)
    pairs = {"first": first, "second": second, "priorities": priorities, "n_pairs": n_pairs}
    bid, accept = (
        device.prepare(kernel, device.blocks(n_pairs), matches=matches, **pairs)
        for kernel in ("bid_for_ends", "accept_bids")
    )
    while True:
        for best in xp.full((passes or _PASSES_BETWEEN_LOOKS, n_ends), _NO_BID, xp.int64):
            bid(best=best)
            accept(best=best)
        if passes or not any_true((matches[first] < 0) & (matches[second] < 0)):
            return xp.flatnonzero(matches[first] == xp.arange(n_pairs))


def halve_until_better(moves: Array, attempt: Callable[[Array], T | None]) -> T | None:
    """Attempt all the moves, listed best first, and while that gives None, the better half.

    Moves that gain alone may lose together. The best one cannot.
    """
    while len(moves):
        if (outcome := attempt(moves)) is not None:
            return outcome
        moves = moves[: len(moves) // 2]
    return None
