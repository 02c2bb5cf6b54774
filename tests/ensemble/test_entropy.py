from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from scipy.stats import entropy
from sklearn.metrics import adjusted_mutual_info_score, normalized_mutual_info_score

from gpucommunity import Ensemble
from gpucommunity.backend import to_host
from gpucommunity.ensemble import distinct_rows
from gpucommunity.partition import agreement


@pytest.mark.parametrize("shape", [(1, 1), (300, 3), (70, 6), (9, 131)])
def test_equal_rows_are_grouped(device, shape):
    rng = np.random.default_rng(0)
    rows = rng.integers(-1, 2, shape, np.int32)[rng.integers(shape[0], size=shape[0])]
    listed = list(map(tuple, rows))

    first, counts, kind = map(to_host, distinct_rows(device.asarray(rows), device))

    assert first.tolist() == [listed.index(row) for row in Counter(listed)]
    assert counts.tolist() == list(Counter(listed).values())
    assert (rows[first[kind]] == rows).all()


def test_entropy_counts_partitions_whatever_their_labels(device):
    labels = [[0, 1, 2]] + [[0, 0, 1], [7, 7, 3]] * 2 + [[0, 1, 1]] * 2
    ensemble = Ensemble.from_labels(labels, device=device.name)

    found = ensemble.entropy()

    assert found.nats == pytest.approx(entropy([1, 4, 2]))
    assert (found.saturated, found.n_distinct) == (False, 3)
    assert ensemble.distinct()[["sample", "count", "k"]].to_numpy().tolist() == [
        [1, 4, 2],
        [5, 2, 2],
        [0, 1, 3],
    ]


def test_a_saturated_entropy_shows_the_agreement(device):
    labels = np.random.default_rng(0).integers(3, size=(7, 30))
    labels[:, :15] = labels[0, :15]
    expected = np.mean([adjusted_mutual_info_score(*pair) for pair in combinations(labels, 2)])

    found = Ensemble.from_labels(labels, device=device.name).entropy()

    assert found.saturated
    assert found.nats == pytest.approx(np.log(7))
    assert found.agreement == pytest.approx(expected)
    assert f"{expected:.2f}" in repr(found)


def test_agreement_of_many_samples_is_estimated_from_pairs():
    halves, stripes = np.arange(20) // 10, np.arange(20) % 2
    expected = (1 + adjusted_mutual_info_score(halves, stripes)) / 2

    found = Ensemble.from_labels([halves, stripes] * 500, device="cpu").entropy()

    assert found.agreement == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize("n", [1, 2, 17, 400])
@pytest.mark.parametrize("which", range(5))
def test_agreement_equals_scikit_learn(device, n, which):
    rng = np.random.default_rng(n)
    skewed = rng.geometric(0.8, n)
    labels = np.array([np.zeros(n), np.arange(n), skewed, skewed % 2, rng.integers(20, size=n)])
    labels = labels.astype(np.int32)

    ami, nmi = agreement(device.asarray(labels), device.asarray(labels[which]), device)

    for ours, peer in (ami, adjusted_mutual_info_score), (nmi, normalized_mutual_info_score):
        expected = [peer(row, labels[which]) for row in labels]
        assert to_host(ours) == pytest.approx(expected, abs=1e-8)
