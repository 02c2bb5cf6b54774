"""Finding the sample that costs least against the whole ensemble."""

import numpy as np

from ...backend import Array, sum_runs
from .._communities import Communities
from ._costs import Objective

_AFFORDABLE_LOOKUPS = 100_000_000
_FIRST_JUDGES = 4
_MORE_JUDGES = 4
_FEWER_MEMBERS = 8


def cheapest_member(objective: Objective, rng: np.random.Generator, *, exhaustive: bool) -> Array:
    """Return the labels of the cheapest sample.

    Pricing all against all takes time that grows with the square of their number. Where that is
    too long, they are first narrowed down against ever more samples, drawn at random.
    """
    everyone = members = objective.communities
    device = everyone.device
    judges, n_judges = rng.permutation(everyone.n_samples), _FIRST_JUDGES
    while not exhaustive and n_judges < everyone.n_samples and _too_many(members, everyone):
        ranked = _rank(members, objective.among(judges[:n_judges]))
        kept = ranked[: max(2, len(ranked) // _FEWER_MEMBERS)]
        members = Communities(members.partitions[kept], device)
        n_judges *= _MORE_JUDGES
    return members.partitions[_rank(members, objective)[0]]


def _too_many(members: Communities, judges: Communities) -> bool:
    lookups = int((members.of_vertex.lengths * judges.of_vertex.lengths).sum())
    return len(members.distinct.first) > 2 and lookups > _AFFORDABLE_LOOKUPS


def _rank(members: Communities, objective: Objective) -> Array:
    costs = objective.price_groups(members.members)[members.at_place]
    totals = sum_runs(costs, members.first_place, members.device)
    return members.distinct.first[members.device.xp.argsort(totals, kind="stable")]
