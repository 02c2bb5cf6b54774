"""`Ensemble.consensus` and its result."""

from typing import Literal, TypeAlias

import numpy as np

from ... import report
from ...backend import Array, count_true, stream_key, to_host
from ...errors import InputError
from ...modularity import check_resolution
from ...partition import Partition, agreement, fact, mean_agreement, number_by_size
from .._communities import Communities
from .._edge_consensus import edge_consensus, edge_shares
from .._samples import Samples
from ._costs import Cost, Objective, checked, fraction, frequency
from ._search import least_cost

Degeneracy: TypeAlias = Literal["dust", "lump"]

_COSTS = {"frequency": frequency, "fraction": fraction}
_DUST_FACTOR = 3
_DUST_SHARE = 0.1
_LUMP_FACTOR = 2
_SAMPLES_COMPARED = 12
_SYMPTOMS = {"dust": "fell to dust", "lump": "ran together into one lump"}


class Consensus(Partition):
    """One partition that stands for an ensemble, numbered from 0 by falling size."""

    method = fact("method", 'One of "edge", "frequency", "fraction" or "custom".')
    cost = fact(
        "cost", 'The mean over samples. For "edge", the edges that just one of the two cuts.'
    )
    degenerate = fact("degenerate", '"dust" or "lump" if it is far finer or coarser than a sample.')
    warning = fact("warning", "The same in plain words, with what to try; or None.")

    def _headline(self) -> str:
        found = report.counted(self.n_communities, "community", "communities")
        headline = f"Consensus by {self.method}: {found}, cost {self.cost:,.6g}"
        return f"{headline}; {self.warning}" if self.warning else headline


def find_consensus(
    ensemble: Samples,
    method: Literal["edge", "frequency", "fraction"] | Cost | None = None,
    *,
    resolution: float | None = None,
    exhaustive: bool = False,
    random_state: int = 0,
    progress: bool | None = None,
) -> Consensus:
    """Return one partition that stands for all the samples.

    Parameters
    ----------
    method
        "edge" weights each edge by how often it lies inside a community, and clusters again. It
        is the default; "frequency" is without a graph, or where a block model's groups cannot be
        told by the edges inside them. The others search for the least expected cost, summed over
        vertices. For "frequency" a vertex costs the number of vertices that are in only one of its
        two communities, in the consensus and in the sample; for "fraction", that number over the
        size of their union. A function `cost(size, sample_size, overlap)` gives your own. It gets
        equally long float arrays on the ensemble's device, and returns the finite cost of one
        vertex for each position.
    resolution
        Of the edge consensus, from which the searches also start. Higher gives more communities.
        By default 1, or the resolution that a pool was drawn at.
    exhaustive
        Price every distinct sample against every other, even in an ensemble so large that the
        cheapest is otherwise found by elimination.

    Returns
    -------
    Consensus
        A `Partition` with its `method` and `cost`, and a `warning` if it is far finer or far
        coarser than the samples.

    Examples
    --------
    >>> from gpucommunity import Ensemble
    >>> ensemble = Ensemble.from_labels([[0, 0, 0, 1, 1], [0, 0, 1, 1, 1], [0, 0, 0, 1, 2]])
    >>> ensemble.consensus("frequency").vertices.partition.tolist()
    [0, 0, 0, 1, 1]
    >>> ensemble.consensus(lambda size, sample_size, overlap: overlap < sample_size)
    <Consensus by custom: 1 community, cost 0; ...>
    """
    if not callable(method) and method not in (None, "edge", *_COSTS):
        raise InputError(
            f"method is {method!r}; pass 'edge', 'frequency', 'fraction' or a function"
        )
    resolution = ensemble.resolution if resolution is None else check_resolution(resolution)
    key = stream_key(random_state, "consensus")
    device = ensemble.device
    starts = []
    if method == "edge" or ensemble.graph is not None:
        labels, cost = _by_edges(ensemble, key, resolution)
        starts = [labels]
    if method is None:
        suits = starts and (ensemble.are_assortative or _is_central(ensemble, labels))
        method = "edge" if suits else "frequency"
    if method != "edge":
        objective = Objective(
            Communities(ensemble.partitions, device),
            checked(method) if callable(method) else _COSTS[method],
        )
        rng = np.random.default_rng(key)
        best = least_cost(objective, starts, rng, exhaustive=exhaustive, progress=progress)
        labels = number_by_size(best.labels.astype(np.int32), device)
        cost = best.total / ensemble.n_samples
    name = "custom" if callable(method) else method
    degenerate, warning = _diagnose(ensemble, labels, name)
    summary = {"method": name, "cost": cost, "degenerate": degenerate, "warning": warning}
    tables = {"vertices": ensemble.index.table({"partition": labels})}
    return Consensus("consensus", tables, summary | ensemble.summary_of(labels), ensemble.sketch())


def _by_edges(ensemble: Samples, key: int, resolution: float) -> tuple[Array, float]:
    graph, device, xp = (
        ensemble.require_graph("the edge consensus"),
        ensemble.device,
        ensemble.device.xp,
    )
    shares = edge_shares(graph, ensemble.partitions, device)
    labels = edge_consensus(graph, shares, device, key=key, resolution=resolution)
    edges = graph.edges_on(device)
    inside = labels[edges.source] == labels[edges.destination]
    return labels, float(xp.abs(inside - shares).sum())


def _is_central(ensemble: Samples, labels: Array) -> bool:
    """Whether a partition is as near to the samples as they are to each other."""
    few, device = ensemble.thinned(_SAMPLES_COMPARED).partitions, ensemble.device
    return float(agreement(few, labels, device).ami.mean()) > mean_agreement(few, device, 0) - 1e-6


def _diagnose(
    ensemble: Samples, labels: Array, method: str
) -> tuple[Degeneracy | None, str | None]:
    """Compare the number of communities, and the size of the largest, with a typical sample's."""
    n, k, largest = len(labels), int(labels.max()) + 1, count_true(labels == 0)
    usual_k = float(np.median(to_host(ensemble.k)))
    some = ensemble.partitions[:: ensemble.n_samples // 100 + 1]
    usual_largest = float(np.median(to_host((some == 0).astype(np.int64).sum(axis=1))))
    degenerate: Degeneracy
    if k > max(_DUST_FACTOR * usual_k, usual_k + _DUST_SHARE * n) or k == n > usual_k:
        degenerate, finding = "dust", f"{k:,} communities, against a sample's {usual_k:,.0f}"
    elif largest > max(n / 2, _LUMP_FACTOR * usual_largest) or k == 1 < usual_k:
        degenerate = "lump"
        finding = f"{largest:,} of {n:,} vertices, against a sample's {usual_largest:,.0f}"
    else:
        return None, None
    remedy = "try another resolution" if method == "edge" else "use the edge consensus"
    if not ensemble.are_assortative:
        remedy = "use modes() or best()"
    if ensemble.graph is None:
        remedy += ", which needs graph= in Ensemble.from_labels"
    return degenerate, f"the consensus {_SYMPTOMS[degenerate]} ({finding}); {remedy}"
