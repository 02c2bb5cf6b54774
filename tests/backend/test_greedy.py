"""Matching many pairs at once."""

import numpy as np
import pytest

from gpucommunity.backend import match_pairs, to_host


@pytest.mark.parametrize("n_pairs", [0, 50, 3000])
def test_a_matching_is_the_greedy_one(n_pairs, device):
    rng = np.random.default_rng(0)
    first, second = rng.integers(300, size=n_pairs), 300 + rng.integers(300, size=n_pairs)
    priorities, taken, greedy = rng.permutation(n_pairs) - 20, set(), []
    for pair in np.argsort(-priorities):
        if not taken & (ends := {first[pair], second[pair]}):
            taken |= ends
            greedy.append(pair)

    found = match_pairs(*map(device.asarray, (first, second, priorities)), 600, device)

    assert to_host(found).tolist() == sorted(greedy)
