"""Confidence, group stability and the edge consensus, against plain loops."""

from collections import Counter
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from known import BRIDGE, TRIANGLES, edge_table

from gpucommunity import Ensemble
from gpucommunity.backend import to_host
from gpucommunity.ensemble import confused_with, group_stability, placement


def commonest(counts):
    return min(counts, key=lambda label: (-counts[label], label), default=-1)


def plain_vote(sample, reference, vertex):
    cells = Counter(zip(sample, reference, strict=True))
    telling = {
        (group, home): size
        for (group, home), size in cells.items()
        if size > 1 or sample.count(group) == reference.count(home) == 1
    }
    destination = commonest({g: size for (g, h), size in telling.items() if h == reference[vertex]})
    source = commonest({h: size for (g, h), size in telling.items() if g == sample[vertex]})
    return reference[vertex] if destination == sample[vertex] else source


def random_case(n_samples, n_vertices, n_labels):
    rng = np.random.default_rng(n_samples)
    drawn = rng.integers(n_labels, size=n_vertices)
    reference = np.unique(drawn, return_inverse=True)[1].astype(np.int32)
    noise = rng.integers(n_labels, size=(n_samples, n_vertices), dtype=np.int32)
    return np.where(rng.random(noise.shape) < 0.5, reference // 2, noise), reference


CASES = [(1, 1, 1), (5, 12, 8), (40, 30, 4), (150, 25, 200)]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_placement_counts_the_votes(device, case):
    samples, reference = random_case(*case)

    found = placement(device.asarray(samples), device.asarray(reference), device)

    for vertex, home in enumerate(reference):
        votes = Counter(plain_vote(row, reference.tolist(), vertex) for row in samples.tolist())
        assert to_host(found.confidence)[vertex] == votes.pop(home, 0) / len(samples)
        votes.pop(-1, None)
        assert to_host(found.runner_up)[vertex] == commonest(votes)


@pytest.mark.parametrize("case", CASES, ids=str)
def test_cohesion_and_separation_count_pairs(device, case):
    samples, groups = random_case(*case)

    found = group_stability(device.asarray(samples), device.asarray(groups), device)

    pairs = pd.DataFrame(
        [
            (groups[u], groups[u] == groups[v], (samples[:, u] == samples[:, v]).mean())
            for u, v in permutations(range(len(groups)), 2)
        ],
        columns=["group", "inside", "together"],
    )
    for group in range(groups.max() + 1):
        ours = pairs[pairs.group == group]
        inside = ours.together[ours.inside.astype(bool)]
        separation = inside.sum() / ours.together.sum() if ours.together.sum() else 1
        assert to_host(found["cohesion"])[group] == pytest.approx(
            inside.mean() if len(inside) else 1
        )
        assert to_host(found["separation"])[group] == pytest.approx(separation)


def test_groups_that_merge_are_confused_with_each_other(device):
    groups = np.repeat(np.arange(4, dtype=np.int32), [4, 3, 2, 2])
    samples = np.array([[0, 1, 0, 3], [0, 1, 0, 3], [0, 0, 2, 3]], np.int32)[:, groups]

    found = confused_with(device.asarray(samples), device.asarray(groups), device)

    assert to_host(found).tolist() == [2, 0, 0, -1]


def test_confidence_defaults_to_the_consensus(device):
    labels = [[0, 0, 0, 1, 1, 1]] * 3 + [[0, 0, 1, 1, 1, 1]]
    graph = edge_table([*TRIANGLES, BRIDGE])

    table = Ensemble.from_labels(labels, graph=graph, device=device.name).confidence()

    assert table.partition.tolist() == [0, 0, 0, 1, 1, 1]
    assert table.confidence.tolist() == [1, 1, 0.75, 1, 1, 1]
    assert table.runner_up.tolist() == [-1, -1, 1, -1, -1, -1]


def test_a_given_partition_keeps_its_numbers_in_any_row_order(device):
    ensemble = Ensemble.from_labels([[0, 0, 1, 1, 1]], device=device.name)
    given = pd.DataFrame({"vertex": [4, 3, 2, 1, 0], "partition": [70, 70, 9, 9, 9]})

    table = ensemble.confidence(given)

    assert table.partition.tolist() == [9, 9, 9, 70, 70]
    assert table.runner_up.tolist() == [-1, -1, 70, -1, -1]
    assert ensemble.confidence(given.head(4)).partition.tolist() == [-1, 9, 9, 70, 70]
