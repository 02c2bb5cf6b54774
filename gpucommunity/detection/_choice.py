"""Which scale to answer with, and which others to list as levels."""

from collections.abc import Mapping
from dataclasses import astuple, replace
from typing import Any, NamedTuple

import numpy as np

from ..backend import Array
from ._finest import agreed_level
from ._levels import Choice, Level, Reason
from ._runs import Job, consensus, runs_at
from ._scales import Scale, Sweep, is_supported, nearest
from ._tables import modularity_of
from ._tuning import TUNING

_HOPELESS = -1e3
_DIP = 3
"""A score that lags by so many times its roughness ends a peak."""


class Levels(NamedTuple):
    levels: list[Level]
    """Finest first."""
    chosen: int
    reason: Reason
    facts: Mapping[str, Any] = {}
    """For the summary."""
    finest_runs: Array = None
    """Runs at the finest scale, if there are others."""


def choose_levels(job: Job, finest: Level, sweep: Sweep, held: Choice | None) -> Levels:
    if not sweep.scales:
        return Levels([finest], 0, "only scale")
    best, reason = best_scale(sweep.scales, held)
    top = replace(sweep.scales[0], information=sweep.most_information)
    # Where a scale is the finest level over again, the model has placed the vertices better.
    same = min(TUNING.level_gap, TUNING.same_share * top.information)
    if top.information - best.information < same:
        best = top
    listed = scales_to_list(top, best, sweep.scales[1:])
    resolutions = [scale.resolution for scale in listed[1:]]
    runs = [
        runs_at(job, "check", scale.resolution)
        if scale is best
        else sweep.runs[sweep.scales.index(scale)]
        for scale in listed[1:]
    ]
    levels = [finest]
    for scale, own, labels in zip(listed[1:], runs, consensus(job, runs, resolutions), strict=True):
        level = agreed_level(job, own, scale.resolution, labels)
        levels.append(level if scale is best else replace(level, evidence=None))
    # Runs that share no boundary, as on a lattice, can have one giant community as their consensus.
    coarsest = listed[-1].modularity
    if len(levels) > 1 and modularity_of(job.graph, levels[-1].labels, job.device) < coarsest / 2:
        levels.pop()
    return Levels(
        levels, min(listed.index(best), len(levels) - 1), reason, {}, sweep.runs[0].copy()
    )


def best_scale(scales: list[Scale], held: Choice | None) -> tuple[Scale, Reason]:
    """Return the best scale, or an earlier result's unless the best is clearly better."""
    scores = np.where(_is_eligible(scales), [scale.score for scale in scales], _HOPELESS)
    best = _middle_of_peak(scales, scores)
    if held and held.resolution:
        place = nearest([scale.resolution for scale in scales], held.resolution)
        if held.reason == "given":
            return scales[place], "given"
        # Not the highest score: the highest of several rough ones leads by chance.
        if best.score - scores[place] < TUNING.lead_to_change:
            return scales[place], "previous"
    return best, "best score"


def _middle_of_peak(scales: list[Scale], scores: np.ndarray) -> Scale:
    """A score is as rough as its runs, so its neighbours that are nearly as good count too.

    Those beyond a dip do not: they are another scale, and between the two there is none.
    """
    peak = int(scores.argmax())
    roughness = np.interp(scales[peak].stability, *TUNING.roughness)
    lag = (scores[peak] - scores) / roughness
    dips, places = np.cumsum(lag > _DIP), np.arange(len(scales))
    middle = np.average(places, weights=np.exp(-lag) * (dips == dips[peak]))
    resolutions, *columns = zip(*map(astuple, scales), strict=True)
    resolution = np.exp(np.interp(middle, places, np.log(resolutions)))
    between = (float(np.interp(middle, places, column)) for column in columns)
    return Scale(float(f"{resolution:.3g}"), *between)


def _is_eligible(scales: list[Scale]) -> list[bool]:
    """Where no scale repeats, a giant community would win, for having the least to get wrong."""
    most = max(scales, key=lambda scale: scale.modularity)

    def has_giant(scale: Scale) -> bool:
        is_poor = scale.modularity < TUNING.least_modularity * most.modularity
        return scale.resolution < most.resolution and is_poor and scale.score < 0

    return [scale.is_division and not has_giant(scale) for scale in scales]


def scales_to_list(top: Scale, best: Scale, others: list[Scale]) -> list[Scale]:
    """Return the finest scale, the best, and the most stable others that each add something."""
    listed = [top] if best is top else [top, best]
    least = min(scale.information for scale in (top, *others) if scale.is_division or scale is top)
    gap = max((top.information - least) / (TUNING.most_levels + 2), TUNING.level_gap)
    for scale in sorted(others, key=lambda scale: -scale.stability):
        is_new = all(abs(scale.information - other.information) > gap for other in listed)
        if len(listed) < TUNING.most_levels and is_new and is_supported(scale, listed):
            listed.append(scale)
    return sorted(listed, key=lambda scale: -scale.resolution)
