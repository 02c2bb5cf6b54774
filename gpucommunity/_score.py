"""`score`: how good any partition is."""

from typing import Any, Literal, TypeAlias

from .backend import DeviceName, public_call, select_device
from .errors import InputError
from .graph import ShardedGraph, takes_graph
from .modularity import GraphBatch, ShardedRun, check_resolution, graph_and_device, modularity_terms
from .options import check_choice
from .partition import read_partition
from .sbm import log_posterior

Criterion: TypeAlias = Literal["modularity", "sbm"]


@takes_graph
@public_call
def score(
    graph: Any,
    partition: Any,
    by: Criterion = "modularity",
    *,
    resolution: float = 1.0,
    device: DeviceName = "auto",
) -> float:
    """Score a partition of a graph. Higher is better.

    Parameters
    ----------
    partition
        A result, a table of `vertex` and `partition`, a Series or dict by vertex, or a list of
        sets; also a file, or an array of labels if the graph has an order of its own. A vertex that
        it leaves out is alone. It is refused if a quarter of its IDs are then unknown too.
    by
        "modularity", or "sbm" for the log posterior weight under the block model, which is the
        `score` of the samples of `sample_sbm` at its defaults.
    resolution
        Of the modularity.

    Examples
    --------
    >>> import networkx
    >>> round(score(networkx.barbell_graph(3, 0), [{0, 1, 2}, {3, 4, 5}]), 3)
    0.357
    """
    check_choice("by", by, Criterion)
    resolution = check_resolution(resolution)
    if by == "sbm" and resolution != 1:
        raise InputError("by='sbm' takes no resolution; leave it out")
    if isinstance(graph, ShardedGraph) and by == "modularity":
        given = read_partition(partition, graph.index, select_device("cpu"), "partition")
        with ShardedRun.open(graph, resolution, "Scoring", device) as run:
            return run.modularity(run.tasks.send(given.labels))
    graph, target = graph_and_device(graph, device)
    labels = read_partition(partition, graph.index, target, "partition").labels
    if by == "sbm":
        return log_posterior(graph, labels, target)
    return float(modularity_terms(GraphBatch.of(graph, target), labels).modularity(resolution)[0])
