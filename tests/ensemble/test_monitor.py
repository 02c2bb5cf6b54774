from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from samples import community_of, noisy_labels
from scipy.stats import entropy

from gpucommunity import Ensemble, InputError

LABELS = pd.DataFrame([[0, 0, 0, 1, 1]] * 3 + [[0, 0, 1, 1, 1]] * 2, columns=list("abcde"))


def observations(samples, consensus):
    known = [set(np.flatnonzero(consensus == label)) for label in range(consensus.max() + 1)]

    def best_match(community):
        return np.argmax([len(community & other) / len(community | other) for other in known])

    return np.array([[best_match(community_of(s, v)) for v in range(len(s))] for s in samples])


@pytest.mark.parametrize("costs", [{}, {0: 0.1, 5: np.inf, 7: 3}])
def test_each_pick_is_the_best_for_its_cost(device, costs):
    samples = noisy_labels(0, n_samples=200)
    ensemble = Ensemble.from_labels(samples, device=device.name)
    consensus = ensemble.consensus()
    shown = observations(samples, consensus.labels)

    def cells(watched):
        return Counter(map(tuple, shown[:, watched]))

    table = ensemble.monitor(7, costs=costs, consensus=consensus)

    watched = []
    for row in table.itertuples():
        told = [entropy(list(cells([*watched, vertex]).values())) for vertex in range(14)]
        gains = np.array(told) - entropy(list(cells(watched).values()))
        worth = gains / [costs.get(vertex, 1) for vertex in range(14)]
        watched.append(row.vertex)
        assert worth[row.vertex] == pytest.approx(worth.max())
        assert row.gain == pytest.approx(gains[row.vertex])
        assert row.entropy == pytest.approx(ensemble.entropy().nats - told[row.vertex])
        sizes = list(cells(watched).values())
        assert row.samples_left == sorted(np.repeat(sizes, sizes))[99]
    assert len(watched) == 7
    assert table.reliable.tolist() == [True, *(table.samples_left[:-1] >= 10)]
    assert not table.reliable.all()


def test_picks_stop_when_nothing_is_left_to_learn(device):
    ensemble = Ensemble.from_labels(LABELS, device=device.name)

    assert ensemble.monitor(4).vertex.tolist() == ["c"]
    assert ensemble.condition({"c": 0}).monitor(4).empty


def test_conditioning_keeps_the_samples_that_fit(device):
    class Numbered(Ensemble):
        pass

    samples = noisy_labels(1, n_samples=200)
    plain = Ensemble.from_labels(samples, device=device.name)
    numbers = {"number": device.xp.arange(200)}
    ensemble = Numbered(replace(plain._data, statistics=numbers))
    shown = observations(samples, ensemble.consensus().labels)
    fits = (shown[:, 0] == 0) & (shown[:, 4] == 1)
    fits &= (samples[:, 2] == samples[:, 5]) & (samples[:, 3] != samples[:, 6])

    left = ensemble.condition({0: 0, 4: 1}, together=[(2, 5)], apart=[(3, 6)])

    assert type(left) is Numbered
    assert left.samples.number.tolist() == np.flatnonzero(fits).tolist()
    assert (left.labels == ensemble.labels[fits]).all()
    assert ensemble.n_samples == 200


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda e: e.monitor(0), "n is 0"),
        (lambda e: e.monitor(costs={"a": 0}), "above 0"),
        (lambda e: e.monitor(costs=[1, 2]), "costs cannot be read"),
        (lambda e: e.monitor(consensus=[0, 0, 0, 1, 1]), "consensus is a list"),
        (lambda e: e.monitor(consensus=Ensemble.from_labels([[0] * 5]).consensus()), "no vertex"),
        (lambda e: e.condition({"z": 0}), "observed names 'z'"),
        (lambda e: e.condition({"a": 2}), "partition 2"),
        (lambda e: e.condition(together=("a", "b")), "pairs of IDs"),
        (lambda e: e.condition(apart=[("a", "b")]), "none of the 5 samples"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call(Ensemble.from_labels(LABELS, device="cpu"))


@pytest.mark.rapids
def test_cudf_input_gives_cudf_tables():
    import cudf

    path = cudf.from_pandas(pd.DataFrame({"source": list("abcd"), "target": list("bcde")}))
    ensemble = Ensemble.from_labels(LABELS, graph=path)
    consensus = ensemble.consensus("fraction")

    left = ensemble.condition({"c": 1}, together=[("a", "b")], consensus=consensus)

    assert ensemble.monitor(2, consensus=consensus).to_pandas().vertex.tolist() == ["c"]
    assert left.distinct().to_pandas()["count"].tolist() == [2]
    assert left.predictability().to_pandas().places.tolist() == [1] * 5
    assert len(left.monitor(2)) == 0
