"""A hub's row is shared among lanes, and gives the same sums as on one."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from gpucommunity.backend import select_device, to_host
from gpucommunity.graph import read_graph
from gpucommunity.graph.datasets import planted
from gpucommunity.sbm import spectrum_of
from gpucommunity.sbm._chains import Leg, Sweep, advance
from gpucommunity.sbm._counts import sweep_roughly
from gpucommunity.sbm._model import Bundles, build_model

pytestmark = pytest.mark.gpu

N = 1200


def run(with_hub, device):
    """Return what each kernel finds on two clear groups, whose vertex 0 may link to all."""
    edges, truth = planted(N, group_size=N // 2, degree=8, mixing=0.02)
    spokes = pd.DataFrame({"source": 0, "destination": np.arange(1, N if with_hub else 9)})
    graph = read_graph(pd.concat([edges, spokes]), device="cpu")
    bundle = Bundles(device.asarray(np.array([0, 3])), device.xp.arange(3, dtype=np.int32), 1)
    model = replace(build_model(graph, "ignore", device), bundles=bundle)
    start = device.asarray(np.tile(truth.group, (4, 1)), np.int32)
    trace = advance(model, Leg(1, Sweep(neighbour_steps=N, bundle_steps=4), 1, 1), start)
    found = trace.end, sweep_roughly(model, start[:1], 1, 0), spectrum_of(graph, device).coordinates
    return [trace.gain, *map(to_host, found)]


def test_lanes_that_share_a_row_find_what_one_lane_does():
    cpu, gpu = (run(True, select_device(name)) for name in ("cpu", "gpu"))

    assert all(map(np.array_equal, cpu, gpu))


def test_a_hub_keeps_no_lane_busy_for_long(meter):
    def longest_lanes(with_hub):
        before, longest = len(meter.launches), Counter()
        run(with_hub, select_device("gpu"))
        for launch in meter.launches[before:]:
            longest[launch.kernel] = max(longest[launch.kernel], launch.longest_lane)
        return longest

    without, with_hub = longest_lanes(False), longest_lanes(True)

    for kernel in "run_undirected_chains", "count_groups", "sweep_roughly", "filter_basis":
        assert 0 < with_hub[kernel] < 4 * without[kernel], kernel
