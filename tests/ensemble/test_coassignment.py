from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from gpucommunity import Ensemble, InputError, OutOfMemoryError
from gpucommunity.backend import PANDAS, to_host
from gpucommunity.ensemble import _coassignment

IDS = list("abcdefg")
EDGES = {"source": list("aabcdefg"), "destination": list("bcddefgg")}
LABELS = np.random.default_rng(0).integers(3, size=(21, 7))
TOGETHER = pd.DataFrame((LABELS[:, :, None] == LABELS[:, None]).mean(0), IDS, IDS)
SAME = {(u, v): LABELS[:, i] == LABELS[:, j] for i, u in enumerate(IDS) for j, v in enumerate(IDS)}
GROUPS = pd.DataFrame({"vertex": IDS, "team": list("yyyxxxz")}).iloc[::-1]


@pytest.fixture
def ensemble(device):
    graph = device.frames.table({name: pd.Series(ids) for name, ids in EDGES.items()})
    return Ensemble.from_labels(LABELS, graph=graph, device=device.name)


def rows(table):
    return list(PANDAS.adopt(table).itertuples(index=False, name=None))


def estimate(*pairs, chains=21):
    """The mean over the pairs, and its standard error between equally long chains."""
    means = np.mean([SAME[tuple(pair)] for pair in pairs], axis=0).reshape(chains, -1).mean(axis=1)
    return pytest.approx(means.mean()), pytest.approx(means.std(ddof=1) / np.sqrt(chains))


def test_errors_are_taken_between_chains(ensemble, device):
    chain = device.asarray(np.arange(21) // 3)
    ensemble = Ensemble(replace(ensemble._data, statistics={"chain": chain}))

    assert rows(ensemble.coassignment([("a", "b")])) == [("a", "b", *estimate("ab", chains=7))]
    assert rows(ensemble.coassignment(by=GROUPS))[0][3:] == estimate("de", "ef", chains=7)


def test_the_default_pairs_are_the_edges(ensemble):
    expected = [(u, v, *estimate(u + v)) for u, v in zip(*EDGES.values(), strict=True)]

    assert rows(ensemble.coassignment()) == expected


@pytest.mark.parametrize("form", [list, iter, np.array, pd.DataFrame])
def test_given_pairs_keep_their_order(ensemble, form):
    pairs = [("g", "a"), ("b", "e"), ("c", "c"), ("g", "a")]

    assert rows(ensemble.coassignment(form(pairs))) == [(u, v, *estimate(u + v)) for u, v in pairs]


def test_no_pairs_give_no_rows(ensemble):
    assert rows(ensemble.coassignment([])) == rows(ensemble.coassignment([], by=GROUPS)) == []


def test_pairs_are_averaged_by_group(ensemble):
    def mean(*pairs):
        return len(pairs), *estimate(*pairs)

    assert rows(ensemble.coassignment(by=GROUPS)) == [
        ("x", "x", *mean("de", "ef")),
        ("x", "y", *mean("bd", "cd")),
        ("x", "z", *mean("fg")),
        ("y", "y", *mean("ab", "ac")),
        ("z", "z", *mean("gg")),
    ]


def test_a_result_stands_for_its_groups(ensemble):
    blocks = ensemble.blocks(n_blocks=3)

    assert rows(ensemble.coassignment(by=blocks)) == rows(ensemble.coassignment(by=blocks.vertices))


@pytest.mark.parametrize("pairs_at_once", [1, 21, 1000])
def test_the_dense_matrix_holds_every_pair(ensemble, monkeypatch, pairs_at_once):
    monkeypatch.setattr(_coassignment, "_PAIRS_AT_ONCE", pairs_at_once)

    assert (to_host(ensemble.coassignment(dense=True)) == TOGETHER.to_numpy()).all()


def test_the_matrix_of_groups_averages_over_distinct_vertices(ensemble):
    def mean(ours, theirs):
        return np.mean([TOGETHER[u][v] for u in ours for v in theirs if u != v] or [1])

    expected = np.array([[mean(a, b) for a in ("def", "abc", "g")] for b in ("def", "abc", "g")])
    assert to_host(ensemble.coassignment(by=GROUPS, dense=True)) == pytest.approx(expected)


def test_a_matrix_that_cannot_fit_is_refused(device):
    ensemble = Ensemble.from_labels(np.zeros((1, 500_000), int), device=device.name)

    with pytest.raises(OutOfMemoryError, match="500,000 by 500,000"):
        ensemble.coassignment(dense=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pairs": [("a", "b"), ("a", "q")]}, r"1 unknown IDs \(first at row 1"),
        ({"pairs": ("a", "b")}, "two IDs a row"),
        ({"pairs": [("a", "b"), ("a",)]}, "two IDs a row"),
        ({"pairs": 3}, "two IDs a row"),
        ({"pairs": [("a", "b")], "dense": True}, "all pairs"),
    ],
)
def test_bad_options_are_refused(ensemble, options, message):
    with pytest.raises(InputError, match=message):
        ensemble.coassignment(**options)


def test_edges_need_a_graph():
    with pytest.raises(InputError, match="needs the graph"):
        Ensemble.from_labels(LABELS).coassignment()
