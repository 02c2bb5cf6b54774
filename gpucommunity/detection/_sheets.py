"""The levels of points that lie in few dimensions: on threads, sheets or in solid lumps.

Their graph is nearly a lattice. Any patch of it predicts hidden links, and the runs even agree on
its boundaries, which follow the holes that sampling left. What tells a cluster from a patch is that
it lasts: a patch is cut again when the resolution doubles, and a cluster is not.
"""

import math
from dataclasses import replace

import numpy as np

from ..backend import Array, to_host
from ..graph import Graph
from ._choice import Levels
from ._finest import level_at
from ._levels import Choice, Level, Reason, Recipe
from ._runs import Job, blind_runs, consensus
from ._scales import Scale, nearest
from ._stability import Panel, entropy
from ._tuning import TUNING


def is_sheet(graph: Graph) -> bool:
    """Among many columns, neighbours that span few dimensions are a tight group, and no patch."""
    points = graph.report.points or {}
    dimension = points.get("dimension") or math.inf
    return dimension <= TUNING.sheet_dimension and points["n_columns"] <= TUNING.sheet_columns


def sheet_levels(job: Job, finest: Level, held: Choice | None) -> Levels:
    """Answer with the scale that lasts best."""
    scales, runs = _halvings(job, finest.recipe.resolution)
    scores = np.array([_score(scale, 0.5) for scale in scales])
    if scores.max() < TUNING.least_lasting:  # all are patches, so detail counts against in full
        scores = np.array([_score(scale, 1) for scale in scales])
    best, whole = int(scores.argmax()), len(scales) - 1
    reason: Reason = "best score"
    if held and held.resolution is not None:
        above_zero = [scale.resolution for scale in scales[:whole]]
        place = nearest(above_zero, held.resolution) if held.resolution else whole
        if held.reason == "given" or scores[best] - scores[place] < TUNING.lead_to_change:
            best, reason = place, "given" if held.reason == "given" else "previous"

    information = np.array([scale.information for scale in scales])
    gap = max(information[0] / TUNING.most_levels, TUNING.level_gap)
    listed = [best]
    for place in [0, *np.argsort([-scale.stability for scale in scales], kind="stable")]:
        is_new = np.abs(information[listed] - information[place]).min() > gap
        if is_new and scales[place].is_division and len(listed) < TUNING.most_levels:
            listed.append(place)
    listed.sort()

    def level(place: int) -> Level:
        resolution = scales[place].resolution
        if place == best:
            return level_at(job, resolution)
        (labels,) = consensus(job, [runs[place]], [resolution])
        return Level(labels, Recipe(resolution), "consensus")

    scored = zip(scales, scores.tolist(), strict=True)
    rows = (vars(scale) | {"score": score} for scale, score in scored if scale.is_division)
    candidates = [{name: round(value, 5) for name, value in row.items()} for row in rows]
    facts = {"candidates": candidates}
    return Levels([*map(level, listed)], listed.index(best), reason, facts, runs[0])


def _score(scale: Scale, power: float) -> float:
    lasting = max(scale.information, 0) ** power * (scale.stability - TUNING.lasting_break_even)
    modularity = scale.inside - scale.by_chance if scale.is_division else 1e-99
    return lasting + TUNING.lasting_modularity_weight * math.log(modularity)


def _halvings(job: Job, top: float) -> tuple[list[Scale], list[Array]]:
    """Halve the resolution until nothing is left to divide, and end with 0. Return the runs too.

    A scale's stability is how far its runs agree with those at twice and half its resolution.
    """
    panel, n_runs = Panel.of(job.graph, job.device), TUNING.runs_a_scale.of(job.graph.n_edges)
    scales, runs, resolution = list[Scale](), list[Array](), 2 * (top or 1.0)
    while not scales or scales[-1].resolution:
        found = blind_runs(job, f"sweep {len(runs)}", [resolution], n_runs)
        inside, by_chance = to_host(found["terms"]).mean(axis=0).tolist()
        scales.append(Scale(resolution, inside, by_chance))
        runs.append(found["labels"])
        is_over = len(runs) > 1 and (inside == 1 or by_chance > TUNING.giant)
        resolution = 0.0 if is_over else float(f"{resolution / 2:.3g}")

    seen, given = [*map(panel.seen, runs)], entropy(job.components[to_host(panel.vertices)])
    for place in range(1, len(scales)):
        # Shifted, each run meets those that were blind to other links.
        window = [np.roll(own, at, 0) for at, own in enumerate([*seen, seen[-1]][place - 1 :][:3])]
        stability = panel.stability(np.stack(window, axis=1).reshape(3 * n_runs, -1))
        information = float(np.mean([*map(entropy, seen[place])])) - given
        scales[place] = replace(scales[place], stability=stability, information=information)
    return scales[1:], runs[1:]
