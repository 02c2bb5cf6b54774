"""`detect`: the main job."""

from collections.abc import Callable
from functools import partial
from os import PathLike
from typing import Any, Literal

from ..backend import Client, Device, DeviceName, progress_bar, public_call
from ..errors import InputError
from ..graph import Graph, takes_graph
from ..graph.records import KnownValues
from ..modularity import Engine, graph_and_device
from ..options import check_count
from ._options import Method, Options, Weighting
from ._previous import Previous
from ._result import Result, read_previous
from ._steps import run_steps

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
    n_communities: int | Literal["auto"] | None = None,
    max_size: int | Literal["auto"] | None = None,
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
    n_communities
        Answer with exactly this many communities.
    max_size
        Divide any community, at any level, that has more vertices. For this and the last, "auto"
        lifts what `previous` would hand down.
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
    previous, basis = read_previous(previous)
    earlier = previous._as_previous() if previous else None
    options = (earlier.options if earlier else Options()).updated(
        method=method,
        resolution=resolution,
        weighting=weighting,
        n_communities=n_communities,
        max_size=max_size,
        remember=remember,
    )
    level = None if level is None else check_count("level", level, least=0)
    if level is not None and n_communities not in (None, "auto"):
        raise InputError(
            "n_communities= (--n-communities) and level= (--level) each pick the answer; pass one"
        )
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
    result._basis = basis
    return result


def detect_with(
    graph: Graph,
    options: Options,
    previous: Previous | None,
    level: int | None,
    engine: Engine,
    random_state: int,
    device: Device,
    tick: Callable[[], None],
) -> Result:
    """`detect`, on arguments that have been read and checked. A level too high is the coarsest."""
    contents = run_steps(graph, options, previous, level, engine, random_state, device, tick)
    result = Result._showing(*contents)
    result._values = KnownValues.of(graph)
    return result
