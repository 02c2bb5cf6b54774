"""The steps of `detect`, in order."""

from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial

from ..backend import Array, Device, stream_key
from ..graph import Graph, fingerprint
from ..modularity import Engine, select_engine
from ._assembly import Contents, assemble
from ._by_sbm import sbm_level
from ._check import check
from ._choice import Levels, choose_levels
from ._constraints import constrained, meeting, warnings_of
from ._finest import finest_level, level_at
from ._levels import Choice, Level, nested
from ._options import Options
from ._parts import building_blocks, cores
from ._previous import Previous, carry_forward
from ._runs import Job
from ._scales import sweep_resolutions
from ._sheets import is_sheet, sheet_levels
from ._weighting import weighted, weighting_of


def run_steps(
    graph: Graph,
    options: Options,
    previous: Previous | None,
    level: int | None,
    engine: Engine,
    random_state: int,
    device: Device,
    tick: Callable[[], None],
) -> Contents:
    """Find the levels, constrain them, check the chosen one, carry it forward, and tabulate."""
    engine = select_engine("native" if engine == "auto" else engine, device)
    weighting = weighting_of(graph, options, device)
    key = stream_key(random_state, "detect")
    job = Job(weighted(graph, weighting, device), options.method, device, engine, key, tick)

    held = None
    if previous and level is None and previous.options.n_communities is None:
        held = previous.choice_under(options, graph)
    found = _find_levels(job, options, held)
    levels, chosen = constrained(job, found.levels, found.chosen, options, previous)
    checked = check(job, levels[chosen])

    # These come before a given level, so that it is the same as the result `at` that level.
    samples = checked.evidence.samples
    finest_runs = found.finest_runs if chosen > 0 and found.finest_runs is not None else samples
    groups = {
        "block": building_blocks(graph, levels[chosen].labels, samples, key, device.local),
        "core": cores(graph, finest_runs, device.local),
    }
    if level is not None and (level := min(level, len(levels) - 1)) != chosen:
        chosen, checked = level, check(job, levels[level])
        options = replace(options, n_communities=None)  # the next run is to keep this level

    answer = levels[chosen]
    carried = carry_forward(
        previous,
        graph,
        answer.labels,
        checked.evidence.samples,
        options=options,
        level=level,
        has_structure=checked.verdict != "none",
        constrain=partial(_still_meeting, job, answer),
        device=device,
    )
    if previous is not None:
        levels[chosen] = replace(answer, labels=carried.labels)
        levels, chosen = nested(job, levels, chosen)

    is_given = level is not None or options.n_communities is not None
    facts = {
        **found.facts,
        "warnings": warnings_of(job, options),
        "directed": options.method == "sbm" and graph.directed,
        "weighting": weighting,
        "method": options.method,
        "options": asdict(options),
        "random_state": int(random_state),
        "device": device.label,
        "engine": engine,
        "fingerprint": fingerprint(graph, device),
        **graph.summary(),
    }
    found = found._replace(
        levels=levels, chosen=chosen, reason="given" if is_given else found.reason, facts=facts
    )
    return assemble(graph, job.later, found, checked, groups, carried)


def _find_levels(job: Job, options: Options, held: Choice | None) -> Levels:
    if options.method == "sbm" and job.has_links:
        return Levels([sbm_level(job)], 0, "only scale")
    if options.resolution != "auto":
        return Levels([level_at(job, options.resolution)], 0, "given", {"candidates": []})
    finest, nats_saved = finest_level(job)
    if is_sheet(job.graph) and job.has_links:
        found = sheet_levels(job, finest, held)
    else:
        sweep = sweep_resolutions(job, finest, held)
        found = choose_levels(job, finest, sweep, held)
        found = found._replace(facts={"candidates": sweep.listing()})
    return found._replace(facts={**found.facts, "nats_saved": round(nats_saved, 1)})


def _still_meeting(job: Job, level: Level, labels: Array) -> Array:
    """Return labels that were carried forward, made to meet the level's constraints."""
    is_short = int(labels.max()) + 1 < (level.recipe.n_communities or 0)
    return level.labels if is_short else meeting(job, level.recipe, labels)
