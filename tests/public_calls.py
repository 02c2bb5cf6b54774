"""A small use of each public call, for the tests of what they all promise."""

from functools import cache, partial
from tempfile import TemporaryDirectory

import pandas as pd

import gpucommunity as gc
from gpucommunity.backend import PANDAS
from gpucommunity.graph.datasets import ring_of_cliques


def edge_table():
    edges = ring_of_cliques(4, 4).edges
    return edges.assign(weight=1.0 + edges.index % 3)[::-1]


def label_table():
    return pd.DataFrame([[(v + shift) // 4 for v in range(16)] for shift in (0, 0, 0, 1, 2)])


def _analysis(read, graph, labels, *, random_state, device):
    return read(gc.Ensemble.from_labels(labels, graph=graph, device=device))


def _call(call, read, graph, labels, **options):
    return read(call(graph, **options))


@cache
def _earlier_result():
    """It has not met vertices 0 and 1."""
    return gc.detect(edge_table().query("source > 1 and destination > 1"), device="cpu")


def _predict(graph, labels, **options):
    return _earlier_result().predict(graph, **options)


def _track(graph, labels, **options):
    if isinstance(graph, gc.Graph):
        graph = edge_table()
    if isinstance(graph, pd.DataFrame):
        graph = graph.assign(time=0)
    return gc.track(graph, time="time", window=1, **options).vertices


def _load(graph, labels, *, random_state, device):
    with TemporaryDirectory() as folder:
        _earlier_result().save(f"{folder}/result")
        gc.Ensemble.from_labels(labels, graph=graph, device=device).save(f"{folder}/ensemble")
        result, ensemble = (gc.load(f"{folder}/{n}", device=device) for n in ("result", "ensemble"))
    return pd.concat([result.vertices, PANDAS.adopt(ensemble.coassignment())], ignore_index=True)


ANALYSES = {
    "blocks": lambda ensemble: ensemble.blocks().vertices,
    "coassignment": lambda ensemble: ensemble.coassignment(),
    "confidence": lambda ensemble: ensemble.confidence(),
    "consensus": lambda ensemble: ensemble.consensus("fraction").vertices,
    "distinct": lambda ensemble: ensemble.distinct(),
    "monitor": lambda ensemble: ensemble.monitor(1),
    "predictability": lambda ensemble: ensemble.predictability(),
}
_SAMPLERS = {
    "detect": (gc.detect, lambda result: result.vertices),
    "louvain": (gc.louvain, lambda result: result.levels[0]),
    "sample_pool": (partial(gc.sample_pool, n_samples=4), lambda pool: pool.roles()),
    "sample_sbm": (
        partial(gc.sample_sbm, n_samples=4, chains=2, warmup=2, thin=1),
        lambda ensemble: ensemble.samples,
    ),
    "rewire": (partial(gc.rewire, n_samples=4, max_rounds=1, p_b=0.3), lambda found: found.rounds),
    "validate": (partial(gc.validate, n_graphs=2, n_samples=4), lambda found: found.scores),
}
CALLS = {
    **{name: partial(_analysis, read) for name, read in ANALYSES.items()},
    **{name: partial(_call, *parts) for name, parts in _SAMPLERS.items()},
    "load": _load,
    "predict": _predict,
    "track": _track,
}


def use(name, graph=None, labels=None, *, random_state=0, device="cpu", **options):
    """Return a pandas table of what a call found."""
    graph = edge_table() if graph is None else graph
    labels = label_table() if labels is None else labels
    options |= {"random_state": random_state, "device": device}
    return PANDAS.adopt(CALLS[name](graph, labels, **options))
