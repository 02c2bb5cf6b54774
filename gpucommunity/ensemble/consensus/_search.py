"""The search for the partition of least expected cost."""

from collections.abc import Callable
from operator import itemgetter

import numpy as np

from ...backend import Array, distinct, first_of, progress_bar, second_of, unordered_keys
from .._communities import Communities
from ._candidate import Candidate
from ._costs import Objective
from ._mates import Mates
from ._members import cheapest_member
from ._merges import merge_at_once, merge_greedily
from ._moves import move_at_once

_AFFORDABLE_LOOKUPS = 30_000_000
_LOOKUPS_PER_MOVE = 8
_ROUNDS = 10
_MOST_GREEDY_VERTICES = 500
_PANEL_SAMPLES = 64
_SETTLED_GAIN, _PROMISING_GAIN = 1e-5, 1e-3
_FAST_GROWTH = 0.05
_MOST_MERGE_ROUNDS = 32
"""A large group takes in one lone vertex a round by merges, and all of them at once by moves."""


def least_cost(
    objective: Objective,
    starts: list[Array],
    rng: np.random.Generator,
    *,
    exhaustive: bool,
    progress: bool | None,
) -> Candidate:
    """Improve lone vertices, the cheapest sample and the given starts; polish the best result."""
    everyone, panel = objective.communities, objective
    xp, n_vertices = everyone.device.xp, everyone.n_vertices
    with progress_bar("Consensus", len(starts) + 4, progress) as advance:
        member = cheapest_member(objective, rng, exhaustive=exhaustive)
        advance(1)
        if not _can_merge_greedily(everyone):
            panel = objective.among(rng.permutation(everyone.n_samples)[:_PANEL_SAMPLES])
        mates = Mates(panel.communities, rng)
        trials = []
        for labels in [xp.arange(n_vertices), member, *starts]:
            trial = _improve(Candidate.of(panel, labels), mates, _promises)
            trials.append((trial.total, trial.labels))
            advance(1)
        leader, *others = (labels for _, labels in sorted(trials, key=itemgetter(0)))
        if panel is not objective:
            leader = _improve(Candidate.of(panel, leader), mates, _gained).labels
        # What gained before a panel may have lost before the whole ensemble.
        finalists = leader, *others, member, *starts
        best = min((Candidate.of(objective, labels) for labels in finalists), key=lambda c: c.total)
        best = _improve(best, mates, _gained)
        advance(1)
    return best


def _improve(
    candidate: Candidate, mates: Mates, goes_on: Callable[[Candidate, Candidate], bool]
) -> Candidate:
    """Merge groups and move vertices, in turn, until neither changes enough."""

    def until_moved(start: Candidate) -> Candidate:
        while goes_on(start, result := _move(start, mates)):
            start = result
        return result

    def until_merged(start: Candidate) -> Candidate:
        for _ in range(_MOST_MERGE_ROUNDS):
            if not goes_on(start, result := _merge(start, mates)):
                break
            start = result
        return result

    candidate = until_moved(until_merged(candidate))
    while goes_on(candidate, merged := until_merged(candidate)):
        candidate = until_moved(merged)
    return merged


def _gained(before: Candidate, after: Candidate, share: float = _SETTLED_GAIN) -> bool:
    slack = 0 if _can_try_every_move(before) else share * abs(before.total)
    return after.total < before.total - slack


def _promises(before: Candidate, after: Candidate) -> bool:
    """Whether a start is still on its way. Small groups gain little at first, but grow fast."""
    is_growing = after.k < (1 - _FAST_GROWTH) * before.k
    return _gained(before, after, _SETTLED_GAIN if is_growing else _PROMISING_GAIN)


def _merge(candidate: Candidate, mates: Mates) -> Candidate:
    if _can_merge_greedily(candidate.communities):
        return merge_greedily(candidate)
    xp = candidate.device.xp
    if _can_try_all(candidate.k, len(candidate.cells)):
        first, second = xp.triu_indices(candidate.k, 1)
    else:
        first, second = mates.nominate(candidate.labels, candidate.labels)
    pairs = distinct(unordered_keys(first, second), candidate.device)
    return merge_at_once(candidate, first_of(pairs), second_of(pairs))


def _move(candidate: Candidate, mates: Mates) -> Candidate:
    xp, k, n_vertices = candidate.device.xp, candidate.k, len(candidate.labels)
    if _can_try_every_move(candidate):
        moves = xp.arange(n_vertices * (k + 1))
    else:
        everyone = xp.arange(n_vertices)
        vertices, targets = mates.nominate(everyone, candidate.labels)
        moves = xp.sort(xp.concatenate([vertices * (k + 1) + targets, everyone * (k + 1) + k]))
    return move_at_once(candidate, moves // (k + 1), moves % (k + 1))


def _can_merge_greedily(communities: Communities) -> bool:
    n_vertices, n_cells = communities.n_vertices, len(communities.of_vertex.items)
    return n_vertices <= _MOST_GREEDY_VERTICES and n_vertices * n_cells <= _AFFORDABLE_LOOKUPS


def _can_try_every_move(candidate: Candidate) -> bool:
    n_cells = len(candidate.communities.of_vertex.items)
    return _can_try_all(candidate.k, n_cells + _LOOKUPS_PER_MOVE * len(candidate.labels))


def _can_try_all(n_groups: int, n_cells: int) -> bool:
    return _ROUNDS * n_groups * n_cells <= _AFFORDABLE_LOOKUPS
