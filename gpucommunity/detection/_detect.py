"""`detect`: the main job."""

from dataclasses import asdict, replace
from functools import partial
from os import PathLike
from typing import Any, Literal

from ..backend import Client, Device, DeviceName, progress_bar, public_call, stream_key
from ..graph import Graph, fingerprint, takes_graph
from ..modularity import Engine, graph_and_device, select_engine
from ..options import check_count
from ._assembly import assemble
from ._by_consensus import find_at, find_levels
from ._by_sbm import find_by_sbm
from ._finding import Finding, Level
from ._hidden import Prediction
from ._levels import capped, nested
from ._options import Method, Options
from ._previous import Previous, carry_forward
from ._result import Result, read_previous
from ._runs import Evidence, Job
from ._scales import Choice
from ._verdict import verdict
from ._weighting import Weighting, weighted

WORTH_IN_RUNS = 10


@takes_graph
@public_call
def detect(
    graph: Any,
    *,
    resolution: float | Literal["auto"] | None = None,
    weighting: Weighting | None = None,
    method: Method | None = None,
    level: int | None = None,
    max_size: int | None = None,
    previous: Result | str | PathLike[str] | None = None,
    remember: int | None = None,
    engine: Literal["native", "cugraph"] = "native",
    random_state: int = 0,
    device: DeviceName = "auto",
    client: Client = None,
    progress: bool | None = None,
) -> Result:
    """Find the communities, and say how far each vertex, each community and the whole hold up.

    Parameters
    ----------
    graph
        A `Graph`, or anything that `read_graph` understands unaided.
    resolution
        "auto" (the default) lists the levels that the data supports, and chooses one. A number
        gives the consensus of Louvain runs at that resolution; higher gives smaller communities.
    weighting
        How the weights count: "log" damped, which "auto" (the default) is; "raw" as they are; or
        "none" not at all. Their scale never matters.
    method
        "consensus" (the default) finds groups that link mostly among themselves. "sbm" samples the
        block model's posterior, and also finds groups that link to each other, such as two sides.
    level
        Answer with this row of `levels`, and not the one that scores best.
    max_size
        Divide any community, at any level, that has more vertices.
    previous
        An earlier result, or its folder; an empty folder stands for none. Its communities change
        only where today's evidence beats keeping them, they keep their numbers, and `.events` says
        what changed. Its level, options and choice of columns carry over, unless given again.
    remember
        For how many runs a community that has gone can return under its number; 30 by default.
    engine
        "cugraph" does the plain Louvain runs on cuGraph, whose answers need not repeat exactly.
    client
        A `dask.distributed.Client`, whose workers share the runs or chains. The result is the same.

    Returns
    -------
    Result
        `.vertices` has each `vertex` with its `partition` and `confidence`, and
        `.summary["verdict"]` says whether there is structure at all.

    Examples
    --------
    >>> import networkx
    >>> result = detect(networkx.ring_of_cliques(8, 6))
    >>> result.summary["verdict"], result.communities["size"].tolist()
    ('clear', [6, 6, 6, 6, 6, 6, 6, 6])
    """
    previous = read_previous(previous)
    earlier = previous._as_previous() if previous else None
    options = (earlier.options if earlier else Options()).updated(
        method=method,
        resolution=resolution,
        weighting=weighting,
        max_size=max_size,
        remember=remember,
    )
    level = None if level is None else check_count("level", level, least=0)
    like = previous.input if previous else None
    graph, target = graph_and_device(
        graph, device, client, runs=WORTH_IN_RUNS, engine=engine, like=like
    )
    with progress_bar("Detecting communities", None, progress) as advance:
        result = detect_with(
            graph, options, earlier, level, engine, random_state, target, partial(advance, 1)
        )
    if level is not None and previous is None:
        check_count("level", level, 0, result.summary["level"])
    return result


def detect_with(
    graph: Graph,
    options: Options,
    previous: Previous | None,
    level: int | None,
    engine: Engine,
    random_state: int,
    device: Device,
    tick: Any,
) -> Result:
    """`detect`, on arguments that have been read and checked."""
    engine = select_engine("native" if engine == "auto" else engine, device)
    job = Job(graph, device, engine, stream_key(random_state, "detect"), tick)
    has_links = len(graph._adjacency(device).neighbours) > 0
    weighting = _weighting(graph, options, device) if has_links else "none"
    if has_links and options.method != "sbm":
        job = replace(job, graph=weighted(graph, weighting, device))
    held = previous.choice_under(options, graph) if previous else None
    found = (
        _find(job, options, held if level is None else None)
        if has_links
        else _all_alone(graph, device)
    )

    def arranged(levels: list[Level], anchor: int) -> tuple[list[Level], int]:
        levels, anchor = nested(job, levels, anchor)
        if options.max_size is None or not has_links:
            return levels, anchor
        return capped(job, levels, anchor, options.max_size)

    levels, chosen = arranged(found.levels, found.chosen)
    if level is not None:
        # A job gives its level every day, and must outlast a day that has fewer.
        chosen = level = min(level, len(levels) - 1)
        levels[chosen] = levels[chosen].as_given()
    answer, evidence = levels[chosen], levels[chosen].evidence

    def constrain(labels: Any) -> Any:
        held, place = arranged([answer.with_labels(labels)], 0)
        return held[place].labels

    carried = carry_forward(
        previous,
        graph,
        answer.labels,
        evidence.samples,
        options=options,
        level=level,
        has_structure=verdict(True, found.predict(evidence.runs), evidence.stability) != "none",
        constrain=constrain,
        device=device,
    )
    if previous is not None:
        levels[chosen] = answer.with_labels(carried.labels)
        levels, chosen = nested(job, levels, chosen)

    facts = {
        "warnings": [],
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
    found = replace(found, levels=levels, chosen=chosen, facts=found.facts | facts)
    return assemble(graph, found, carried, job.key, device)


def _weighting(graph: Graph, options: Options, device: Device) -> Weighting:
    weights = graph._edge_list(device).weight
    if options.method == "sbm" or float(weights.min()) == float(weights.max()):
        return "none"
    return "log" if options.weighting == "auto" else options.weighting


def _find(job: Job, options: Options, previous: Choice | None) -> Finding:
    if options.method == "sbm":
        return find_by_sbm(job)
    if options.resolution == "auto":
        return find_levels(job, previous)
    return find_at(job, options.resolution)


def _all_alone(graph: Graph, device: Device) -> Finding:
    labels = device.xp.arange(graph.n_vertices, dtype=device.xp.int32)
    evidence, choice = (
        Evidence(labels[None], labels[None], 1.0, {}),
        Choice("consensus", 1.0, "only scale"),
    )
    return Finding([Level(labels, choice, evidence.itself)], 0, _no_prediction, labels[None])


def _no_prediction(_: Any) -> Prediction:
    return Prediction(0, 0, 0)
