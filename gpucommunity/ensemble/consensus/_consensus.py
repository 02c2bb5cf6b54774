"""`Ensemble.consensus` and its result."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np

from ... import report
from ...backend import Array, Frame, stream_key, to_host
from ...errors import InputError
from ...graph import EdgeList
from ...modularity import check_resolution
from ...partition import number_by_size
from .._communities import Communities
from .._edge_consensus import edge_consensus, edge_shares
from ._costs import Cost, Objective, checked, fraction, frequency
from ._search import least_cost

if TYPE_CHECKING:
    from .._ensemble import Ensemble

Degeneracy: TypeAlias = Literal["dust", "lump"]

_COSTS = {"frequency": frequency, "fraction": fraction}
_DUST_FACTOR = 3
_DUST_SHARE = 0.1
_LUMP_FACTOR = 2
_SYMPTOMS = {"dust": "fell to dust", "lump": "ran together into one lump"}


@dataclass(frozen=True, repr=False, eq=False)
class Consensus:
    """One partition that stands for an ensemble."""

    vertices: Frame
    """`vertex` and `partition`, numbered 0..k-1 by falling size."""
    labels: Array
    """The `partition` column as an array, like a row of `Ensemble.labels`."""
    k: int
    method: str
    """One of "edge", "frequency", "fraction" or "custom"."""
    cost: float
    """The mean over samples. For "edge", the number of edges that only one of the two cuts."""
    degenerate: Degeneracy | None
    """Whether it is far finer or far coarser than the samples."""
    warning: str | None
    """The same in plain words, with what to try."""
    _sketch: EdgeList | None

    def plot(self, kind: str | None = None, *, ax: report.Axes = None) -> report.Axes:
        """Draw "network" (the default) or "communities"."""
        return report.draw(report.partition_pictures(self.vertices, self._sketch), kind, ax)

    _repr_html_ = report.notebook_summary("vertices")

    def __repr__(self) -> str:
        summary = f"Consensus by {self.method}: k = {self.k:,}, cost {self.cost:,.6g}"
        return f"<{summary}; {self.warning}>" if self.warning else f"<{summary}>"


def find_consensus(
    ensemble: "Ensemble",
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
        is the default; without a graph, "frequency" is. The others search for the least expected
        cost, summed over vertices. For "frequency" a vertex costs the number of vertices that are
        in only one of its two communities, in the consensus and in the sample; for "fraction",
        that number over the size of their union. A function `cost(size, sample_size, overlap)`
        gives your own. It gets equally long float arrays on the ensemble's device, and returns
        the finite cost of one vertex for each position.
    resolution
        Of the edge consensus, from which the searches also start. Higher gives more communities.
        By default 1, or the resolution that a pool was drawn at.
    exhaustive
        Price every distinct sample against every other, even in an ensemble so large that the
        cheapest is otherwise found by elimination.

    Returns
    -------
    Consensus
        `vertices` (`vertex`, `partition`), `labels`, `k`, `method`, `cost`, and if the result is
        dust or one lump, `degenerate` and a `warning`.

    Examples
    --------
    >>> from gpucommunity import Ensemble
    >>> ensemble = Ensemble.from_labels([[0, 0, 0, 1, 1], [0, 0, 1, 1, 1], [0, 0, 0, 1, 2]])
    >>> ensemble.consensus("frequency").vertices.partition.tolist()
    [0, 0, 0, 1, 1]
    >>> ensemble.consensus(lambda size, sample_size, overlap: overlap < sample_size)
    <Consensus by custom: k = 1, cost 0; ...>
    """
    if method is None:
        method = "frequency" if ensemble.graph is None else "edge"
    if not callable(method) and method not in ("edge", *_COSTS):
        raise InputError(
            f"method is {method!r}; pass 'edge', 'frequency', 'fraction' or a function"
        )
    resolution = ensemble.resolution if resolution is None else check_resolution(resolution)
    key = stream_key(random_state, "consensus")
    device = ensemble.device
    if method == "edge":
        labels, cost = _by_edges(ensemble, key, resolution)
    else:
        objective = Objective(
            Communities(ensemble.partitions, device),
            checked(method) if callable(method) else _COSTS[method],
        )
        starts = [] if ensemble.graph is None else [_by_edges(ensemble, key, resolution)[0]]
        rng = np.random.default_rng(key)
        best = least_cost(objective, starts, rng, exhaustive=exhaustive, progress=progress)
        labels = number_by_size(best.labels.astype(np.int32), device)
        cost = best.total / ensemble.n_samples
    name = "custom" if callable(method) else method
    return Consensus(
        ensemble.index.table({"partition": labels}),
        ensemble.index.for_caller(labels),
        int(labels.max()) + 1,
        name,
        cost,
        *_diagnose(ensemble, labels, name),
        ensemble.sketch(),
    )


def _by_edges(ensemble: "Ensemble", key: int, resolution: float) -> tuple[Array, float]:
    graph, device, xp = (
        ensemble.require_graph("the edge consensus"),
        ensemble.device,
        ensemble.device.xp,
    )
    shares = edge_shares(graph, ensemble.partitions, device)
    labels = edge_consensus(graph, shares, device, key=key, resolution=resolution)
    edges = graph._edge_list(device)
    inside = labels[edges.source] == labels[edges.destination]
    return labels, float(xp.abs(inside - shares).sum())


def _diagnose(
    ensemble: "Ensemble", labels: Array, method: str
) -> tuple[Degeneracy | None, str | None]:
    """Compare the number of communities, and the size of the largest, with a typical sample's."""
    n, k, largest = len(labels), int(labels.max()) + 1, int((labels == 0).sum())
    usual_k = float(np.median(to_host(ensemble.statistics["k"])))
    some = ensemble.partitions[:: ensemble.n_samples // 100 + 1]
    usual_largest = float(np.median(to_host((some == 0).sum(axis=1))))
    degenerate: Degeneracy
    if k > max(_DUST_FACTOR * usual_k, usual_k + _DUST_SHARE * n) or k == n > usual_k:
        degenerate, finding = "dust", f"{k:,} communities, against a sample's {usual_k:,.0f}"
    elif largest > max(n / 2, _LUMP_FACTOR * usual_largest) or k == 1 < usual_k:
        degenerate = "lump"
        finding = f"{largest:,} of {n:,} vertices, against a sample's {usual_largest:,.0f}"
    else:
        return None, None
    remedy = "try another resolution" if method == "edge" else "use the edge consensus"
    if ensemble.graph is None:
        remedy += ", which needs graph= in Ensemble.from_labels"
    return degenerate, f"the consensus {_SYMPTOMS[degenerate]} ({finding}); {remedy}"
