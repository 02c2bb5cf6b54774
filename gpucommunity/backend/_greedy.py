"""Two ways to take many greedy steps at once."""

from collections.abc import Callable
from typing import TypeVar

from ._arrays import Array
from ._device import Device

T = TypeVar("T")

_NO_PRIORITY = -(2**63)  # as in kernels/core/matching.cuh
_PASSES_BETWEEN_LOOKS = 4
_MOST_PAIRS_FOR_ONE_BLOCK = 1024


class Matching:
    """Disjoint pairs, each of which is the best that both its ends had left.

    The arrays are int64, and pairs that share an end have different priorities.
    """

    def __init__(
        self, first: Array, second: Array, priorities: Array, n_ends: int, device: Device
    ) -> None:
        xp = device.xp
        self.first, self.second, self.priorities, self._device = first, second, priorities, device
        # Each end's pair, and the matched pairs in any order. Both have -1 for none.
        self.pair_of_end, self.listed = xp.full((2, n_ends), -1, xp.int64)
        self.n_listed = xp.zeros(1, xp.int64)

    def extend(self, passes: int) -> "Matching":
        """Match more pairs, without waiting for the device."""
        device, n_pairs, n_ends = self._device, len(self.first), len(self.pair_of_end)
        blocks = 1 if n_pairs <= _MOST_PAIRS_FOR_ONE_BLOCK else device.blocks(n_pairs)
        n_steps = 2 * passes if blocks == 1 else 1
        device.launch_stages(
            "match_ends",
            blocks,
            range(0, 2 * passes, n_steps),
            matching=self,
            n_pairs=n_pairs,
            n_ends=n_ends,
            highest=device.xp.full((passes, n_ends), _NO_PRIORITY, device.xp.int64),
            n_steps=n_steps,
        )
        return self


def match_pairs(
    first: Array,
    second: Array,
    priorities: Array,
    n_ends: int,
    device: Device,
    passes: int | None = None,
) -> Array:
    """Return the sorted places of a `Matching`: after so many passes, or once it is complete."""
    matching, before = Matching(first, second, priorities, n_ends, device), 0
    while True:
        count = matching.extend(passes or _PASSES_BETWEEN_LOOKS).n_listed.item()
        if passes or count == before:
            return device.xp.sort(matching.listed[:count])
        before = count


def halve_until_better(moves: Array, attempt: Callable[[Array], T | None]) -> T | None:
    """Attempt all the moves, listed best first, and while that gives None, the better half.

    Moves that gain alone may lose together. The best one cannot.
    """
    while len(moves):
        if (outcome := attempt(moves)) is not None:
            return outcome
        moves = moves[: len(moves) // 2]
    return None
