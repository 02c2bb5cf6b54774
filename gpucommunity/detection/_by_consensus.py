"""The default method: the finest level, coarser ones on it, and the choice among them."""

from dataclasses import replace
from functools import partial

import numpy as np

from ..backend import Array, count_true, sample_keys, to_host
from ..modularity import GraphBatch, cluster, connected_groups, contract, modularity_terms
from ._consensus import consensus_at, consensus_of
from ._finding import Finding, Level
from ._finest import Finest, finest_level, fitted_resolution, spectral_starts
from ._hidden import FOLDS, MOST_RUNS, predict_inside
from ._runs import Evidence, Job, Ladder, climb_ladder, louvain_evidence, model_evidence
from ._scales import SAME, Choice, Scale, choose, is_supported, rungs_to_list
from ._stability import entropy, some_of, stability_and_entropy
from ._weighting import discounted

_RUNGS, _TRIAL_RUNGS = 14, 10


def find_at(job: Job, resolution: float) -> Finding:
    """Return the one level at the caller's resolution."""
    return _one_level(job, consensus_at(job, resolution), Choice("consensus", resolution, "given"))


def find_levels(job: Job, previous: Choice | None) -> Finding:
    finest, resolution = finest_level(job), 1.0
    if finest.origin != "consensus":
        resolution = fitted_resolution(job.graph, finest.labels, job.device)
    was_coarser = previous is not None and previous.origin == "consensus" != finest.origin
    coarser, has_structure = _coarser_scales(job, finest.labels, resolution)
    if coarser and (has_structure or was_coarser):
        lowest = next((scale for scale in coarser if not scale.is_division), coarser[-1])
        found = _among_scales(job, finest, lowest.resolution / resolution, previous)
    else:
        found = _one_level(job, finest.labels, Choice(finest.origin, resolution, "only scale"))
    return replace(found, facts=found.facts | {"nats_saved": round(finest.nats_saved, 1)})


def _one_level(job: Job, labels: Array, choice: Choice) -> Finding:
    n_runs = MOST_RUNS if choice.origin == "consensus" else FOLDS
    ladder = climb_ladder(job, [choice.resolution or 0], n_runs)
    level = Level(labels, choice, _evidence(job, job, ladder, 0, labels, choice, n_runs).itself)
    return Finding([level], 0, _predictor(job), level.evidence.samples, {"candidates": []})


def _coarser_scales(job: Job, labels: Array, resolution: float) -> tuple[list[Scale], bool]:
    """Group the finest communities ever more coarsely. Say if their links support any."""
    batch = GraphBatch.of(job.graph, job.device)
    communities = contract(batch, connected_groups(batch, labels))
    if (n_linked := count_true(communities.row_length > 0)) == 0:
        return [], False
    finest = Scale(resolution, *(float(term[0]) for term in modularity_terms(communities, None)))
    # Far below the share of the weight that lies between communities, that weight joins them all.
    lowest = min(max(1 - finest.inside, 1e-3) / 8, resolution / 4)
    lower = np.geomspace(resolution, lowest, _TRIAL_RUNGS + 1)[1:]
    keys = sample_keys(job.key_for("coarser"), range(len(lower)))
    grouped = cluster(communities.repeated(len(lower)), keys, lower).terms
    scales = [*map(Scale, lower, *map(to_host, grouped))]
    weights = job.graph._edge_list(job.device).weight
    n_links = float(weights.sum() ** 2 / (weights * weights).sum())  # were they of equal weight
    return scales, any(is_supported(scale, [finest], n_linked / n_links) for scale in scales)


def _among_scales(job: Job, finest: Finest, reach: float, previous: Choice | None) -> Finding:
    """Score every scale by independent runs, choose one, and list the others that matter.

    The lowest resolution that is tried is the finest level's times `reach`.
    """
    device, xp, batch = job.device, job.device.xp, GraphBatch.of(job.graph, job.device)
    component = connected_groups(batch, xp.zeros_like(finest.labels)).group
    is_divided = xp.zeros(len(component), bool)
    is_divided[component[connected_groups(batch, finest.labels).leaving > 0]] = True
    is_open = is_divided.take(component)
    coarse = replace(job, graph=discounted(job.graph, is_open, device))
    top = fitted_resolution(coarse.graph, finest.labels, device)
    rungs = [float(f"{rung:.3g}") for rung in np.geomspace(top, top * reach, _RUNGS)]
    ladder = climb_ladder(coarse, rungs, MOST_RUNS)

    vertices = some_of(is_open, device)
    given = entropy(component[vertices], device)
    first, alike = ladder.first[:, vertices], xp.ones_like(vertices)
    stabilities, entropies = stability_and_entropy(first, ladder.merged, alike, device)
    columns = ladder.resolutions, *ladder.terms.T, stabilities, entropies - given
    scales = [Scale(*row) for row in np.column_stack(columns).tolist()]
    most = entropy(finest.labels[vertices], device) - given
    choice = choose(finest.origin, most, scales, previous)
    listed, chosen = rungs_to_list(most, scales, choice)

    def level(place: int, rung: int) -> Level:
        if place == chosen:
            labels = finest.labels
            if choice.origin == "consensus":
                labels = consensus_at(coarse, choice.resolution or 0)
            evidence = _evidence(job, coarse, ladder, rung, labels, choice, MOST_RUNS)
            return Level(labels, choice, evidence.itself)
        made = Choice("consensus" if place else finest.origin, ladder.resolutions[rung], "given")
        labels = finest.labels
        if place:
            labels = consensus_of(coarse, ladder.partitions(rung), ladder.resolutions[rung])
        gather = partial(_evidence, job.later, coarse.later, ladder, rung, labels, made, FOLDS)
        return Level(labels, made, gather)

    scored = [
        {name: round(value, 3) for name, value in (vars(scale) | {"score": scale.score}).items()}
        for scale in scales
        if scale.is_division
    ]
    levels = [level(place, rung) for place, rung in enumerate(listed)]
    if chosen == 1 and most + given - entropy(levels[1].labels[vertices], device) < SAME:
        levels, chosen = levels[1:], 0
    return Finding(levels, chosen, _predictor(job), ladder.first, {"candidates": scored})


def _evidence(
    job: Job, climber: Job, ladder: Ladder, rung: int, labels: Array, made: Choice, n_runs: int
) -> Evidence:
    """Finish a rung's runs as its level was made. `climber` has the ladder's weights."""
    if made.origin == "consensus":
        return louvain_evidence(climber, ladder.partitions(rung)[:n_runs], made.resolution or 0)
    starts = spectral_starts(job) if made.origin == "spectral" else ladder.first
    return model_evidence(job, starts, labels, merge=made.origin != "polished")


def _predictor(job: Job) -> partial:
    return partial(predict_inside, job.graph, job.folds, device=job.device.local)
