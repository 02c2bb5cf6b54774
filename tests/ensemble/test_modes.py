import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from known import sets
from matplotlib.figure import Figure
from sklearn.metrics import adjusted_rand_score

from gpucommunity import Ensemble, InputError, sample_pool, sample_sbm
from gpucommunity.backend import PANDAS
from gpucommunity.graph.datasets import planted

VERTICES = np.arange(120)
HALVES, PARITY, SIXTHS = VERTICES // 60, VERTICES % 2, VERTICES // 2 % 6


def noisy(labels, count, noise=0.1, seed=0):
    """Copies with some vertices placed at random, each under other names."""
    rng, k = np.random.default_rng(seed), labels.max() + 1
    shape = count, len(labels)
    copies = np.where(rng.random(shape) < noise, rng.integers(k, size=shape), labels)
    return np.array([rng.permutation(k)[copy] for copy in copies])


def test_each_planted_mode_has_its_samples_share_and_partition(device):
    truths, counts = (PARITY, HALVES, SIXTHS), [50, 40, 10]
    order = np.random.default_rng(0).permutation(100)
    labels = np.vstack([*map(noisy, truths, counts)])[order]

    modes = Ensemble.from_labels(labels, device=device.name).modes()

    assert modes.mode_of.tolist() == np.repeat([0, 1, 2], counts)[order].tolist()
    assert [adjusted_rand_score(mode.labels, truths[i]) for i, mode in enumerate(modes)] == [1] * 3
    shares = modes.shares.to_dict("list")
    assert (shares["share"], shares["n_communities"]) == ([0.5, 0.4, 0.1], [2, 2, 6])
    assert shares["error"][0] == pytest.approx(0.5 / np.sqrt(99))
    assert shares["spread"] == pytest.approx([0.05, 0.05, 0.083], abs=0.015)
    assert shares["distance"][:2] == [0, 0.5]
    assert modes[0].vertices.confidence.mean() == pytest.approx(1 - shares["spread"][0])


def test_it_says_where_two_modes_differ(device):
    moved = np.where(VERTICES < 24, 1, HALVES)
    labels = pd.DataFrame(np.vstack([noisy(HALVES, 60), noisy(moved, 40)])).add_prefix("v")

    modes = Ensemble.from_labels(labels, device=device.name).modes()

    assert modes.difference(0, 1).to_numpy().tolist() == [[f"v{v}", 0, 0] for v in range(24)]
    assert modes[1].vertices.differs.tolist() == (VERTICES < 24).tolist()
    assert len(modes.difference(1, -1)) == 0


@pytest.mark.parametrize(
    "labels",
    [
        [HALVES],
        [SIXTHS] * 9,
        noisy(SIXTHS, 300),
        noisy(SIXTHS, 300, 0.6),
        noisy(SIXTHS, 300, 1),
        [[0]],
    ],
    ids=["one sample", "equal", "noisy", "very noisy", "random", "one vertex"],
)
def test_scatter_round_one_partition_is_one_mode(labels, device):
    modes = Ensemble.from_labels(labels, device=device.name).modes()

    assert modes.shares.share.tolist() == [1]
    assert repr(modes).startswith("<1 mode among")


def test_the_options_bound_how_many_and_how_alike():
    nearly = np.where(VERTICES < 5, 1, HALVES)
    ensemble = Ensemble.from_labels([HALVES, nearly, PARITY] * 200 + [HALVES] * 30)

    assert len(ensemble.modes()) == 2
    assert len(ensemble.modes(min_difference=0.01)) == 3
    assert len(ensemble.modes(min_difference=0.01, max_modes=2)) == 2
    with pytest.raises(InputError, match="min_difference is 5"):
        ensemble.modes(min_difference=5)
    with pytest.raises(InputError, match="mode is 2"):
        ensemble.modes()[2]


def test_chains_that_stand_still_are_no_modes():
    chain = np.arange(12).repeat(20)
    unchained = Ensemble.from_labels(noisy(SIXTHS, 12, 0.2)[chain], device="cpu")
    chained = Ensemble(replace(unchained._data, statistics={"chain": chain}))

    assert len(unchained.modes()) > len(chained.modes()) == 1


def test_a_graph_with_two_crossing_divisions_has_both():
    """Links are as likely within a half as within a parity, and four groups cost too much."""
    same = (HALVES[:, None] == HALVES) ^ (PARITY[:, None] == PARITY)
    chance = np.where(same, 0.4, 0.6 * (HALVES[:, None] == HALVES))
    edges = np.argwhere(np.triu(np.random.default_rng(0).random(chance.shape) < chance, 1))

    modes = sample_pool(edges, n_samples=200, resolution=0.8, device="cpu").modes()

    truths = (
        sets(*(VERTICES[labels == i].tolist() for i in (0, 1))) for labels in (HALVES, PARITY)
    )
    assert [sets(*modes[i].as_sets()) for i in (0, 1)] in ([*(both := list(truths))], both[::-1])
    assert modes.shares.share[:2].sum() > 0.9


@pytest.mark.parametrize("sample", [sample_pool, sample_sbm])
def test_a_graph_with_one_division_has_one(sample):
    edges, truth = planted(600)
    ensemble = sample(edges, n_samples=60, device="cpu")

    (mode,) = ensemble.modes()

    assert adjusted_rand_score(mode.labels, truth.group) > 0.99
    assert ensemble.modes().shares.score[0] == pytest.approx(ensemble.samples.score.mean())


@pytest.mark.parametrize("library", ["pandas", pytest.param("cudf", marks=pytest.mark.rapids)])
def test_the_picture_has_a_band_for_each_mode(device, library):
    path = pd.DataFrame({"source": VERTICES[:-1], "destination": VERTICES[1:]})
    graph = device.frames.adopt(path) if library == "cudf" else path
    ensemble = Ensemble.from_labels([HALVES] * 30 + [PARITY] * 10, graph=graph, device=device.name)

    ax = ensemble.plot("modes", ax=Figure().add_subplot())

    bands = [np.unique(image.get_array()[0], axis=0, return_inverse=True)[1] for image in ax.images]
    assert [np.count_nonzero(np.diff(band)) for band in bands] == [1, 3]
    assert [label.get_text() for label in ax.get_yticklabels()] == ["Mode 0: 75%", "Mode 1: 25%"]
    copied = pickle.loads(pickle.dumps(ensemble.modes()))
    assert len(PANDAS.adopt(copied.difference(0, 1))) == 60
