"""Crossing partitions, on cases worked out by hand."""

import numpy as np

from gpucommunity.backend import to_host
from gpucommunity.partition import Contingency, main_communities


def test_a_group_goes_to_its_heaviest_community_and_an_empty_one_to_none(device):
    groups, labels, weights = (
        device.asarray(np.array(row), np.int32)
        for row in ([0, 0, 0, 2, 2], [7, 7, 1, 9, 4], [1, 1, 3, 2, 2])
    )

    assert to_host(main_communities(groups, labels, device)).tolist() == [7, -1, 4]
    assert to_host(main_communities(groups, labels, device, weights)).tolist() == [1, -1, 4]


def test_a_sample_votes_for_the_community_that_its_group_is_mostly_of(device):
    reference = device.asarray(np.array([0, 0, 0, 1, 1, 2]))
    samples = device.asarray(np.array([[0, 0, 1, 1, 1, 2], [0, 0, 1, 2, 2, 2]]))

    votes = Contingency(samples, reference, device).votes()

    assert to_host(votes).T.tolist() == [[0, 0, 1, 1, 1, 2], [0, 0, -1, 1, 1, 1]]
