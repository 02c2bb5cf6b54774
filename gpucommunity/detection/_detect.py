"""`detect`: the main job."""

from functools import partial
from os import PathLike
from typing import Any, Literal, TypeAlias

from ..backend import (
    Client,
    Device,
    DeviceName,
    progress_bar,
    public_call,
    select_device,
    stream_key,
)
from ..ensemble import Ensemble, Samples
from ..errors import InputError
from ..graph import Graph, as_graph, fingerprint
from ..lineage import EVENTS, Lineage, first_day, fit_rates
from ..modularity import GraphBatch, check_resolution, modularity_terms
from ..options import check_choice
from ..report import MOST_VERTICES, SURE
from ._by_consensus import find_by_consensus
from ._by_sbm import find_by_sbm
from ._finding import Finding
from ._result import Result, load_result
from ._tables import make_tables
from ._verdict import verdict
from ._weighting import Weighting
from ._yesterday import Yesterday

Method: TypeAlias = Literal["consensus", "sbm"]


@public_call
def detect(
    graph: Any,
    *,
    resolution: float | Literal["auto"] = "auto",
    weighting: Weighting = "auto",
    method: Method = "consensus",
    previous: Result | str | PathLike[str] | None = None,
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
        "auto" lets the data decide how many communities there are. A number gives the consensus
        of Louvain runs at that resolution; higher values give smaller communities.
    weighting
        How Louvain reads the weights: "raw" as they are, "log" damped, "none" not at all. "auto"
        tries the first two. Their scale never matters.
    method
        "consensus" finds groups that link mostly among themselves. "sbm" samples the block
        model's posterior, and also finds groups that link to each other, such as two sides.
    previous
        An earlier result, or its folder. Its community numbers and its choice of columns carry
        over, a vertex in doubt stays where it was, and `.events` says what changed.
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
    target = select_device(device, client)
    check_choice("weighting", weighting, Weighting)
    check_choice("method", method, Method)
    fixed = None if resolution == "auto" else check_resolution(resolution)
    if method == "sbm" and (fixed is not None or weighting not in ("auto", "none")):
        raise InputError("the method 'sbm' takes no resolution and no weighting; leave them out")
    key = stream_key(random_state, "detect")
    if isinstance(previous, str | PathLike):
        previous = load_result(previous)
    if not isinstance(previous, Result | None):
        raise InputError(
            f"previous is a {type(previous).__name__}; pass a result of detect, or its folder"
        )
    graph = as_graph(graph, target, like=previous.input if previous else None)
    yesterday = Yesterday.of(previous, graph, target) if previous else None

    with progress_bar("Detecting communities", None, progress) as advance:
        tick = partial(advance, 1)
        if len(graph._adjacency(target).neighbours) == 0:
            found = _all_alone(graph, target)
        elif method == "sbm":
            found = find_by_sbm(graph, key=key, device=target, tick=tick)
        else:
            found = find_by_consensus(
                graph,
                resolution=fixed,
                weighting=weighting,
                start=yesterday.start if yesterday else None,
                key=key,
                device=target,
                tick=tick,
            )
        if yesterday is None:
            lineage = first_day(int(found.labels.max()) + 1)
        else:
            found = yesterday.hold(found, graph)
            lineage = yesterday.lineage(found.labels)
        rate, model = fit_rates(graph, found.labels, target)
        tables = make_tables(graph, found, lineage, rate, target, random_state)

    confidence = tables["vertices"]["confidence"]
    # A vertex without a link is sure to be alone, which says nothing of the communities.
    linked = confidence[tables["degrees"]["degree"] > 0]
    terms = modularity_terms(GraphBatch.of(graph, target), found.labels)
    summary = {
        "verdict": verdict(found.has_structure, float(linked.sum()) / max(len(linked), 1)),
        **{f"n_{name}": len(tables[name]) for name in ("communities", "blocks", "cores")},
        "modularity": float(terms.modularity()[0]),
        "mean_confidence": float(confidence.mean()),
        "share_sure": float((confidence >= SURE).mean()),
        "warnings": [],
        **found.facts,
        "model": model,
        "next_partition": lineage.next_number,
        "previous": _changes(previous, lineage) if previous else None,
        "method": method,
        "options": {"resolution": "auto" if fixed is None else fixed, "weighting": weighting},
        "random_state": int(random_state),
        "device": target.label,
        "engine": "native",
        "fingerprint": fingerprint(graph, target),
        **graph.summary(),
    }
    sketch = graph._sketch(target) if graph.n_vertices <= MOST_VERTICES else None
    result = Result("detect", tables, summary, sketch)
    result.ensemble = Ensemble(Samples(found.samples, graph._index, graph, target))
    return result


def _changes(previous: Result, lineage: Lineage) -> dict[str, Any]:
    flows, events = lineage.flows, lineage.events["event"]
    return {
        "fingerprint": previous.summary["fingerprint"],
        "shared_vertices": int(flows["shared"].sum()),
        "kept_number": int(flows["shared"][flows["previous"] == flows["partition"]].sum()),
        "events": {event: int((events == event).sum()) for event in EVENTS},
    }


def _all_alone(graph: Graph, device: Device) -> Finding:
    labels = device.xp.arange(graph.n_vertices, dtype=device.xp.int32)
    return Finding(labels, labels[None], labels[None], has_structure=False)
