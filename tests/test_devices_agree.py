"""Every public call and analysis gives the CPU's answers on the GPU, in all that it returns.

`GRAPHS="a.csv b.csv" pytest tests/test_devices_agree.py` compares them on other graphs.
"""

import os
from collections.abc import Mapping
from functools import cache, cached_property
from numbers import Number

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import gpucommunity as gc
from gpucommunity.backend import PANDAS, select_device, to_host

pytestmark = pytest.mark.gpu

GRAPHS = os.environ.get("GRAPHS", "lesmis").split()
ABOUT_THE_RUN = {"device", "computed_on", "seconds", "created"}


class Case:
    """A graph on one device, with the results that several calls read."""

    def __init__(self, name, device):
        edges = gc.datasets.example(name).edges if name == "lesmis" else gc.read_graph(name).edges
        self.device, self.host_edges = device, PANDAS.adopt(edges)
        self.edges = select_device(device).frames.adopt(self.host_edges)
        self.graph = gc.read_graph(self.edges, device=device)
        self.ids = pd.unique(self.host_edges[["source", "destination"]].to_numpy().ravel()).tolist()

    def run(self, call, *arguments, **options):
        return call(self.graph, *arguments, device=self.device, **options)

    @cached_property
    def arcs(self):
        return gc.read_graph(self.edges, directed=True, device=self.device)

    @cached_property
    def louvain(self):
        return self.run(gc.louvain, engine="native")

    @cached_property
    def result(self):
        return self.run(gc.detect)

    @cached_property
    def pool(self):
        return self.run(gc.sample_pool, n_samples=24, p_b=0.5, engine="native")

    @cached_property
    def sbm(self):
        return self.run(gc.sample_sbm, **SHORT_CHAINS)

    @cached_property
    def earlier(self):
        """It has not met a few of the vertices."""
        is_new = self.host_edges[["source", "destination"]].isin(self.ids[::9]).any(axis=1)
        return gc.detect(self.host_edges[~is_new], device="cpu")


SHORT_CHAINS = {"n_samples": 12, "chains": 3, "warmup": 8, "thin": 2}
SMALL_POOL = {"n_samples": 6, "engine": "native"}


def profile(case):
    number = np.arange(len(case.ids))
    table = pd.DataFrame({"vertex": case.ids, "age": number**0.5, "is_early": number < 20})
    table["kind"] = (number // 9 % 5).astype(str)
    return case.result.profile(table, device=case.device)


def track(case):
    edges = case.host_edges
    log = pd.concat([edges.assign(day=0), edges[edges.index % 7 > 0].assign(day=1)])
    return gc.track(log, time="day", window=1, device=case.device)


def blocks(case):
    found = case.sbm.blocks()
    information = gc.reduced_mutual_information(case.sbm, found, device=case.device)
    return found, found.cut(2), found.assemble(0), information


def condition(case):
    consensus = case.pool.consensus()
    vertex, partition = PANDAS.adopt(consensus.vertices).iloc[0]
    return case.pool.condition({vertex: partition}, consensus=consensus)


CALLS = {
    "read_graph": lambda case: (case.graph, case.arcs),
    "louvain": lambda case: case.louvain,
    "leiden": lambda case: case.run(gc.leiden, engine="native"),
    "score": lambda case: [case.run(gc.score, case.louvain, by=by) for by in ("modularity", "sbm")],
    "detect": lambda case: case.result,
    "detect after": lambda case: case.run(gc.detect, previous=case.earlier),
    "explain": lambda case: case.result.explain(case.ids[1], case.graph),
    "profile": profile,
    "predict": lambda case: case.earlier.predict(case.edges, device=case.device),
    "track": track,
    "sample_pool": lambda case: case.pool,
    "variants": lambda case: (case.pool.variant(1), case.pool.distinct_variants()),
    "roles": lambda case: case.pool.roles(),
    "without_noise": lambda case: case.pool.without_noise(),
    "rewire": lambda case: case.run(gc.rewire, max_rounds=1, **SMALL_POOL),
    "validate": lambda case: case.run(gc.validate, n_graphs=2, **SMALL_POOL),
    "sample_sbm": lambda case: (case.sbm, case.sbm.best()),
    "sample_sbm of arcs": lambda case: gc.sample_sbm(case.arcs, device=case.device, **SHORT_CHAINS),
    "blocks": blocks,
    "coassignment": lambda case: (case.sbm.coassignment(), case.sbm.coassignment(by=case.louvain)),
    "condition": condition,
    "confidence": lambda case: case.pool.confidence(),
    "consensus": lambda case: [case.pool.consensus(by) for by in ("edge", "frequency", "fraction")],
    "distinct": lambda case: case.pool.distinct(),
    "entropy": lambda case: case.pool.entropy(),
    "modes": lambda case: (modes := case.sbm.modes(), list(modes)),
    "monitor": lambda case: case.pool.monitor(3),
    "predictability": lambda case: [
        case.pool.predictability(places=places, max_visits=50) for places in ("sets", "mates")
    ],
}


def contents(found, path):
    """Yield each table, array and value that a user can read from a result, under its path."""
    if found is None or isinstance(found, str | Number | np.generic):
        yield path, pd.DataFrame([[found]])
    elif hasattr(found, "iloc") and len(found.shape) == 2:
        yield path, PANDAS.adopt(found)
    elif hasattr(found, "shape"):
        array = found.to_numpy() if hasattr(found, "iloc") else to_host(found)
        yield path, pd.DataFrame(np.atleast_1d(array))
    else:
        for name, part in parts_of(found).items():
            if name not in ABOUT_THE_RUN and not callable(part):
                yield from contents(part, f"{path}.{name}")


def parts_of(found):
    if isinstance(found, Mapping):
        return found
    if isinstance(found, gc.Graph):
        return {"edges": found.edges} | ({"arcs": found.arcs} if found.directed else {})
    if isinstance(found, list | tuple):
        return dict(enumerate(found))
    return {name: getattr(found, name) for name in dir(found) if not name.startswith("_")}


case_of = cache(Case)


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("graph", GRAPHS)
def test_the_gpu_answers_as_the_cpu_does(graph, call):
    cpu, gpu = (dict(contents(CALLS[call](case_of(graph, on)), call)) for on in ("cpu", "gpu"))

    assert gpu.keys() == cpu.keys() != set()
    for path, expected in cpu.items():
        assert_frame_equal(gpu[path], expected, check_dtype=False, rtol=1e-9, atol=1e-9, obj=path)
