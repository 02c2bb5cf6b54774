"""Which scales are worth listing, and which one to answer with. Plain numbers, on the host."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, TypeAlias

import numpy as np

Origin: TypeAlias = Literal["model", "spectral", "polished", "consensus", "sbm"]
Reason: TypeAlias = Literal["only scale", "best score", "previous", "given"]

LUMP = 0.6
"""If chance alone puts this share of the weight inside communities, they are one lump and dust."""

_MOST_LEVELS = 6
_LEAST_NATS_PER_LINK = 0.01
SAME, _REALLY_DIFFERENT = math.log(1.1), math.log(1.25)
"""Of two levels' information: one has so many times as many communities, in effect."""
_BREAK_EVEN_STABILITY, _DISTINCT = 0.7, 0.8
_INFORMATION_WEIGHT, _MODULARITY_WEIGHT = 10, 7
_ROUGH = 0.1
_LEAD_TO_CHANGE = 5


@dataclass(frozen=True)
class Scale:
    """What the communities are like at one resolution."""

    resolution: float
    inside: float
    """The share of the weight."""
    by_chance: float
    stability: float = 1.0
    information: float = 0.0
    """In nats, what a vertex's community tells beyond its connected component."""

    @property
    def is_division(self) -> bool:
        return self.by_chance < min(self.inside, LUMP)

    @property
    def score(self) -> float:
        """Detail counts for a scale if runs repeat it, and against it if they do not."""
        repeated = self.information * (self.stability - _BREAK_EVEN_STABILITY)
        modularity = self.inside - self.by_chance if self.is_division else 1e-9
        return _INFORMATION_WEIGHT * repeated + _MODULARITY_WEIGHT * math.log(modularity)


@dataclass(frozen=True)
class Choice:
    """How a level was made, and why it is the answer."""

    origin: Origin
    resolution: float | None
    reason: Reason


def is_supported(scale: Scale, listed: Sequence[Scale], communities_per_link: float = 0) -> bool:
    """Whether a scale shortens the description of the links, given scales that include a finer one.

    A link is described by the finest scale that has it inside, with one rate for each scale. So
    many finer communities must also be told where they belong.
    """
    inside = max(other.inside for other in listed if other.resolution > scale.resolution)
    saved = _nats_per_link([*listed, scale]) - _nats_per_link(listed)
    grouping = communities_per_link * -math.log(scale.by_chance)
    return scale.is_division and saved - grouping > _LEAST_NATS_PER_LINK * (1 - inside)


def choose(finest: Origin, most: float, scales: list[Scale], previous: Choice | None) -> Choice:
    """Choose among a ladder's scales and the finest level, which has the `most` information.

    The resolution is a mean, weighted by the scores, so that a near tie cannot flip it.
    """
    top, scores = scales[0].resolution, np.array([scale.score for scale in scales])
    logs = np.log([scale.resolution for scale in scales])
    # A score is as rough as its runs. Where they all agree, the best one decides alone.
    roughness = min(max((1 - scales[scores.argmax()].stability) / _ROUGH, 0.1), 1)
    weights = np.exp((scores - scores.max()) / roughness)
    best = float(f"{math.exp(np.average(logs, weights=weights)):.3g}")
    if previous is not None:
        is_given = previous.reason == "given"
        held = replace(previous, reason="given" if is_given else "previous")
        if previous.origin != "consensus":
            held = replace(held, origin=finest, resolution=top)
        if (
            is_given
            or _at(best, scales, "score") - _at(held.resolution, scales, "score") < _LEAD_TO_CHANGE
        ):
            return held
    # The model places vertices best where groups are distinct; elsewhere it needs a consensus.
    is_steady = finest == "polished" or scales[0].stability > _DISTINCT
    if is_steady and most - _at(best, scales, "information") < SAME:
        return Choice(finest, top, "best score")
    return Choice("consensus", best, "best score")


def rungs_to_list(most: float, scales: list[Scale], choice: Choice) -> tuple[list[int], int]:
    """Return the rung of each level, finest first, and which level is the chosen one.

    Beside that and the finest, the most stable scales are listed if each adds something.
    """
    logs = np.log([scale.resolution for scale in scales])
    chosen = int(np.abs(logs - math.log(choice.resolution or 1e-300)).argmin())
    has_finer = (
        choice.origin == "consensus" and most - _at(choice.resolution, scales, "information") > SAME
    )
    listed = [0] * has_finer + [chosen]
    taken = [most, _at(choice.resolution, scales, "information")]
    span = most - min(
        scale.information for scale in scales if scale.is_division or scale is scales[0]
    )
    gap = max(span / (2 * _MOST_LEVELS), _REALLY_DIFFERENT)
    for rung in sorted(range(listed[0] + 1, len(scales)), key=lambda rung: -scales[rung].stability):
        scale = scales[rung]
        is_new = rung != chosen and all(abs(scale.information - other) > gap for other in taken)
        if (
            len(listed) < _MOST_LEVELS
            and is_new
            and is_supported(scale, [scales[r] for r in listed])
        ):
            listed.append(rung)
            taken.append(scale.information)
    return sorted(listed), max(sum(rung < chosen for rung in listed), has_finer)


def _at(resolution: float | None, scales: list[Scale], measure: str) -> float:
    """Interpolate between the rungs."""
    depths = [-math.log(scale.resolution) for scale in scales]
    values = [getattr(scale, measure) for scale in scales]
    return float(np.interp(-math.log(resolution or 1e-300), depths, values))


def _nats_per_link(scales: Sequence[Scale]) -> float:
    steps = sorted([(0.0, 0.0), *((s.by_chance, s.inside) for s in scales), (1.0, 1.0)])
    shares = ((x1 - x0, i1 - i0) for (x0, i0), (x1, i1) in pairwise(steps))
    return sum(
        found * math.log(found / chance) for chance, found in shares if min(found, chance) > 0
    )
