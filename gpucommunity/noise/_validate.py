"""`validate`: does a consensus beat one Louvain run on graphs like the caller's?"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..backend import (
    PANDAS,
    Array,
    Device,
    DeviceName,
    Frame,
    Picklable,
    progress_bar,
    public_call,
    stream_key,
    to_host,
)
from ..ensemble import Ensemble, louvain_ensemble
from ..errors import InputError
from ..graph import EdgeList, Graph, read_graph, takes_graph
from ..modularity import Engine, graph_and_device
from ..options import check_choice, check_count
from ..partition import agreement
from ._generator import GeneratorName, PoolSettings, read_settings
from ._hierarchy import hierarchy_of, usual_groups
from ._lfr import matched_lfr
from ._pool import draw_pool
from ._rewire import Search, rewire_from

_SINGLE_RUNS = 100
_BASELINE = "louvain"


@dataclass(frozen=True, repr=False, eq=False)
class Validation(Picklable):
    """How well each method found the planted communities.

    Attributes
    ----------
    methods
        One row a `method`: its mean `nmi`, `ami` and `k` communities, and its mean `nmi_gain` and
        `ami_gain` over "louvain" on the same graph, with their standard errors `nmi_error` and
        `ami_error`. "louvain" and "louvain median" are the mean and median of 100 single runs;
        "edge", "frequency" and "fraction" are the pool's consensuses; and "edge without noise" is
        the control, which shows what the ensemble alone gains.
    scores
        `nmi`, `ami` and `k` for each `graph` and `method`.
    match
        Each `property` of the `observed` graph, beside its mean over the `generated` ones.
    """

    methods: Frame
    scores: Frame
    match: Frame

    def _repr_html_(self) -> str:
        return PANDAS.adopt(self.methods).to_html(index=False, float_format="{:.3f}".format)

    def __repr__(self) -> str:
        return PANDAS.adopt(self.methods).to_string(index=False, float_format="{:.3f}".format)


@takes_graph
@public_call
def validate(
    graph: Any,
    *,
    n_graphs: int = 20,
    n_samples: int = 1000,
    p_b: float = 0.875,
    generator: GeneratorName = "inplace",
    unit: float | None = None,
    rewiring: Search | None = None,
    resolution: float = 1.0,
    engine: Engine = "auto",
    random_state: int = 0,
    device: DeviceName = "auto",
    progress: bool | None = None,
) -> Validation:
    """Score each consensus against single Louvain runs, on LFR graphs that resemble this one.

    They are undirected, and take their degrees, community sizes, mixing and weights from the graph
    and its commonest Louvain partition.

    Parameters
    ----------
    graph
        A `Graph`, or anything that `read_graph` understands unaided.
    n_graphs
        At least 2, for a standard error.
    rewiring
        A `search` of `rewire`, to take each consensus after it as the paper does.
    n_samples, p_b, generator, unit, resolution, engine
        As for `sample_pool`, for the pool of each LFR graph.

    Examples
    --------
    >>> import networkx
    >>> found = validate(networkx.barbell_graph(8, 0), n_graphs=2, n_samples=20)
    >>> found.methods.set_index("method").nmi.round(2).to_dict()["edge"]
    1.0
    """
    n_graphs, n_samples = check_count("n_graphs", n_graphs, 2), check_count("n_samples", n_samples)
    if rewiring is not None:
        check_choice("rewiring", rewiring, Search)
    graph, target = graph_and_device(graph, device, runs=n_graphs * n_samples, engine=engine)
    settings = read_settings(
        graph,
        target,
        generator=generator,
        p_b=p_b,
        unit=unit,
        resolution=resolution,
        engine=engine,
        random_state=random_state,
    )
    edges = EdgeList(*map(to_host, graph.edges_on(target)))
    groups = usual_groups(graph, settings.runs("groups"), target)
    if len(np.unique(groups)) == graph.n_vertices:
        raise InputError("Louvain finds no community to match; add edges or lower resolution")

    scores, properties = [], []
    with progress_bar("LFR graphs", n_graphs, progress) as advance:
        for number in range(n_graphs):
            seed = stream_key(random_state, "LFR", number)
            lfr_edges, planted = matched_lfr(edges, groups, np.random.default_rng(seed))
            properties.append(_properties(lfr_edges, planted))
            lfr = read_graph(pd.DataFrame(lfr_edges._asdict()), device=device)
            truth = target.asarray(planted[lfr.index.ids.to_numpy()])
            own_settings = replace(settings, random_state=seed)
            found = _partitions(lfr, own_settings, n_samples, rewiring, target)
            scores.append(_scores(found, truth, target).assign(graph=number))
            advance(1)

    table = pd.concat(scores)[["graph", "method", "nmi", "ami", "k"]]
    match = pd.DataFrame(
        {"observed": _properties(edges, groups), "generated": pd.DataFrame(properties).mean()}
    ).reset_index(names="property")
    frames = graph.index.frames
    return Validation(*(frames.table(dict(t.items())) for t in (paired_gains(table), table, match)))


def paired_gains(scores: pd.DataFrame) -> pd.DataFrame:
    """Return each method's means, and its gains over the baseline on the same graphs."""
    measures = scores.set_index(["method", "graph"])
    gains = measures.sub(measures.loc[_BASELINE], level="graph").groupby("method", sort=False)
    means = measures.groupby("method", sort=False).mean()
    for name in ("nmi", "ami"):
        means[f"{name}_gain"], means[f"{name}_error"] = gains[name].mean(), gains[name].sem()
    return means.reset_index()


def _partitions(
    graph: Graph, settings: PoolSettings, n_samples: int, rewiring: Search | None, device: Device
) -> dict[str, Array]:
    """Return each method's partitions, samples by vertices."""
    hierarchy = None
    if settings.generator == "block":
        hierarchy = hierarchy_of(
            graph, usual_groups(graph, settings.runs("groups"), device), device
        )
    pool = draw_pool(graph, settings, hierarchy, n_samples, device)
    control = pool.without_noise(progress=False)
    if rewiring is not None:
        pool = rewire_from(pool, rewiring).pool
    asked: dict[str, tuple[Ensemble, Any]] = {
        method: (pool, method) for method in ("edge", "frequency", "fraction")
    }
    asked["edge without noise"] = control, "edge"
    single = louvain_ensemble(graph, settings.runs("single"), _SINGLE_RUNS, device)
    found = {_BASELINE: single._data.partitions}
    for name, (ensemble, method) in asked.items():
        consensus = ensemble.consensus(
            method,
            resolution=settings.resolution,
            random_state=settings.random_state,
            progress=False,
        )
        found[name] = device.asarray(consensus.labels)[None]
    return found


def _scores(found: dict[str, Array], truth: Array, device: Device) -> pd.DataFrame:
    rows = {}
    for method, partitions in found.items():
        ami, nmi = map(to_host, agreement(partitions, truth, device))
        runs = pd.DataFrame({"nmi": nmi, "ami": ami, "k": to_host(partitions.max(axis=1)) + 1})
        rows[method] = runs.mean()
        if method == _BASELINE:
            rows[f"{method} median"] = runs.median()
    return pd.DataFrame(rows).T.reset_index(names="method")


def _properties(edges: EdgeList, groups: np.ndarray) -> dict[str, float]:
    source, destination, weight = (column[edges.source != edges.destination] for column in edges)
    linked, degree = np.unique(np.r_[source, destination], return_counts=True)
    crosses = groups[source] != groups[destination]
    return {
        "vertices with an edge": len(linked),
        "mean degree": degree.mean(),
        "largest degree": degree.max(),
        "communities": len(np.unique(groups[linked])),
        "share of edges between": crosses.mean(),
        "share of weight between": weight[crosses].sum() / weight.sum(),
    }
