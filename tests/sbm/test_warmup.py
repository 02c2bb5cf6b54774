"""No chain shares a start with another, or ever takes another's partition."""

import numpy as np
from sklearn.metrics import adjusted_rand_score

from gpucommunity.backend import to_host
from gpucommunity.graph import read_graph
from gpucommunity.graph.datasets import ring_of_cliques
from gpucommunity.sbm._model import build_model
from gpucommunity.sbm._starts import rival_starts, run_trials
from gpucommunity.sbm._warmup import WarmUp


def ignore(*_):
    pass


def test_every_chain_has_starts_of_its_own(device):
    graph = read_graph(ring_of_cliques(40, 5).edges)
    model = build_model(graph, "ignore", device)

    starts = rival_starts(graph, model, run_trials(model, ignore), 5, 0, ignore)

    assert len(np.unique(to_host(device.xp.concatenate(starts)), axis=0)) == 5 * len(starts) > 5


def test_a_chain_keeps_the_better_of_its_own_starts_however_far_it_lags(device):
    """Without bundles, and in so few sweeps, a chain cannot move a whole clique."""
    model = build_model(read_graph(ring_of_cliques(24, 6).edges), "ignore", device)
    clique = np.arange(144, dtype=np.int32) // 6
    best, fair, poor = clique // 3, clique // 6, clique
    starts = [device.asarray(np.stack(rows)) for rows in ([best, poor], [poor, fair])]
    warm = WarmUp(model, "full", starts, 0, ignore)

    warm.run(7)

    first, second = to_host(warm.labels)
    assert adjusted_rand_score(best, first) > 0.7 > adjusted_rand_score(best, second)
    assert adjusted_rand_score(fair, second) > 0.7
