"""Holding a level to independent runs: whether they predict hidden links, and agree."""

from functools import partial
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from ..backend import Advance, Array, Columns, Device
from ..graph import Graph
from ..modularity import GraphBatch, modularity_terms
from ..partition import number_by_size
from ..planted import Fit, Links, draws_from
from ._constraints import at_random, held_to
from ._dense_block import gather_dense_block
from ._finest import convincing_nats, spectral_start
from ._hidden import Folds, Prediction, predict_between, predict_inside
from ._levels import Evidence, Level, Recipe
from ._runs import Job, blind_runs, runs_at
from ._stability import Panel
from ._tuning import TUNING

Verdict: TypeAlias = Literal["clear", "weak", "none"]


class Check(NamedTuple):
    evidence: Evidence
    stability: float
    prediction: Prediction
    verdict: Verdict


def check(job: Job, level: Level) -> Check:
    graph, device = job.graph, job.device
    evidence, guessed = held_to(job, level, level.evidence or _repeated(job, level.recipe))
    panel = Panel.of(graph, device)
    stability = panel.stability(panel.seen(evidence.runs))
    predict = predict_between if job.method == "sbm" else predict_inside
    prediction = predict(graph, job.folds, evidence.runs, device.local)
    if job.method != "sbm":
        prediction = prediction._replace(
            by_chance=min(prediction.by_chance, _apart_by_chance(job, level))
        )
    is_predicted = prediction.z >= TUNING.least_z and prediction.excess >= TUNING.least_excess
    verdict: Verdict = "none"
    if is_predicted and 1 < level.n_communities < graph.n_vertices:
        is_clear = stability >= TUNING.clear_stability and guessed <= TUNING.most_guessed
        verdict = "clear" if is_clear else "weak"
    elif level.recipe.n_communities and level.uncut is None:
        # Runs that share most of their links repeat each other's noise.
        evidence = evidence._replace(samples=at_random(job, level, len(evidence.runs)))
    return Check(evidence, stability, prediction, verdict)


def _apart_by_chance(job: Job, level: Level) -> float:
    """If the communities are the components, return the share that chance puts inside. Else 1.

    Lone vertices and pairs have no link to hide, but links could have fallen between them.
    """
    if level.n_communities != job.components.max() + 1:
        return 1.0
    inside, by_chance = modularity_terms(GraphBatch.of(job.graph, job.device), level.labels)
    by_size = float(((np.bincount(job.components) / job.graph.n_vertices) ** 2).sum())
    least = min(float(by_chance[0]), by_size if by_size < TUNING.giant else 1.0)
    return least if float(inside[0]) == 1 else 1.0


def _repeated(job: Job, recipe: Recipe) -> Evidence:
    """Follow a recipe afresh in each run, which sees neither the level nor its hidden links."""
    graph, device, xp = job.graph, job.device, job.device.xp
    if not recipe.moves:
        runs = runs_at(job, "fresh check", recipe.resolution)
        return Evidence(runs, runs)
    n_runs = TUNING.refined_runs.of(graph.n_edges)
    if recipe.spectral:
        seen = (job.folds.visible_graph(graph, fold, device) for fold in range(n_runs))
        starts = xp.stack([spectral_start(part, job) for part in seen])
    else:
        starts = blind_runs(job, "check", [recipe.resolution], n_runs)["labels"]
    panel = Panel.of(graph, device)
    agreement = panel.stability(panel.seen(starts))
    n_fits = round(np.interp(agreement, TUNING.agreement, TUNING.fits_a_run))
    draw = partial(
        _draw, job.folds, job.key_for("draws"), n_fits, recipe.merges, convincing_nats(job)
    )
    drawn = job.map(draw, n_runs, starts)
    samples = drawn["samples"].reshape(-1, graph.n_vertices)
    chain = xp.arange(len(samples)) // TUNING.draws_a_run
    return Evidence(drawn["runs"], samples, {"chain": chain})


def _draw(
    folds: Folds,
    key: int,
    n_fits: int,
    merge: bool,
    least_nats: float,
    graph: Graph,
    runs: range,
    device: Device,
    advance: Advance,
    starts: Array,
) -> Columns:
    links = Links.of(graph, device).hiding(folds.of(graph, device)[0])
    starts = number_by_size(starts, device)
    fit = Fit(links, starts, int(starts.max()) + 1, first_fold=runs.start)
    fit = gather_dense_block(graph, fit, least_nats)
    ends, samples = draws_from(fit, key, runs, n_fits, TUNING.draws_a_run, merge=merge)
    advance(len(runs))
    return {"runs": ends, "samples": samples}
