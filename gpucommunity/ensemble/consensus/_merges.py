"""Merging groups for as long as that lowers the cost."""

from typing import NamedTuple

import numpy as np

from ...backend import WARP_LANES, Array, count_true, match_pairs, running_starts, sum_runs
from .._lists import in_chunks
from ._candidate import Candidate


class Cases(NamedTuple):
    """The cost function's arguments, and how often each occurs (kernels/ensemble/consensus.cu)."""

    size: Array
    sample_size: Array
    overlap: Array
    weight: Array


def price_merges(candidate: Candidate, first: Array, second: Array) -> Array:
    """Return the change in cost from merging each pair of groups."""
    device, xp, lengths = candidate.device, candidate.device.xp, candidate.met.lengths
    all_starts = running_starts(lengths[first] + lengths[second], device)
    merged = xp.empty(len(first), xp.float64)
    for chunk in in_chunks(all_starts, device):
        starts = all_starts[chunk.start : chunk.stop + 1] - all_starts[chunk.start]
        n_pairs, n_cases = len(starts) - 1, int(starts[-1])
        cases = Cases(*xp.empty((4, n_cases), xp.float64))
        device.launch(
            "list_merged_cases",
            device.blocks(n_pairs, lanes=WARP_LANES, steps=4 * n_cases / n_pairs),
            met=candidate.met,
            overlaps=candidate.overlaps,
            group_sizes=candidate.sizes,
            sizes=candidate.communities.sizes,
            counts=candidate.communities.counts,
            first=first[chunk],
            second=second[chunk],
            n_pairs=n_pairs,
            starts=starts,
            cases=cases,
        )
        costs = candidate.objective.cost(cases.size, cases.sample_size, cases.overlap)
        merged[chunk] = sum_runs(cases.weight * costs, starts, device)
    return merged - candidate.costs[first] - candidate.costs[second]


def merge_greedily(candidate: Candidate) -> Candidate:
    """Apply the best of all merges, one at a time. Ties go to the lowest labels."""
    xp = candidate.device.xp
    first, second = map(xp.ascontiguousarray, xp.triu_indices(candidate.k, 1))
    changes = price_merges(candidate, first, second)
    while len(changes) and (least := float(changes.min())) < -candidate.tolerance:
        best = int((changes <= least + candidate.tolerance).view(np.uint8).argmax())
        kept, absorbed = first[best : best + 1], second[best : best + 1]
        candidate = candidate.merged(kept, absorbed)
        remain = (first != absorbed) & (second != absorbed)
        first, second = (ends[remain] - (ends[remain] > absorbed) for ends in (first, second))
        changes = changes[remain]
        stale = xp.flatnonzero((first == kept) | (second == kept))
        changes[stale] = price_merges(candidate, first[stale], second[stale])
    return candidate


def merge_at_once(candidate: Candidate, first: Array, second: Array) -> Candidate:
    """Apply those of the given merges that gain, best first, and each group at most once."""
    xp = candidate.device.xp
    changes = price_merges(candidate, first, second)
    # Among equal changes, this order pairs all groups off at once, and not two in each pass.
    order = xp.lexsort(xp.stack([(first ^ second).astype(xp.float64), changes]))
    order = order[: count_true(changes < -candidate.tolerance)]
    first, second = first[order], second[order]
    chosen = match_pairs(first, second, -xp.arange(len(order)), candidate.k, candidate.device)
    return candidate.merged(first[chosen], second[chosen]) if len(chosen) else candidate
