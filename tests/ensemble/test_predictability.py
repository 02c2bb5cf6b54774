from collections import Counter

import numpy as np
import pandas as pd
import pytest
from samples import community_of, noisy_labels
from scipy.stats import entropy

from gpucommunity import Ensemble, InputError


def visits(samples, vertex, places):
    communities = [community_of(sample, vertex) for sample in samples]
    if places == "sets":
        return communities
    met = Counter(mate for community in communities for mate in community)
    return [
        mate
        for community in communities
        for mate in sorted(community - {vertex}, key=lambda mate: (-met[mate], mate))
    ]


def lempel_ziv(sequence):
    text = "".join(chr(sequence.index(place)) for place in sequence)
    total = 0
    for t in range(len(text)):
        seen = 0
        while t + seen < len(text) and text[t : t + seen + 1] in text[:t]:
            seen += 1
        total += seen + 1
    return len(text) * np.log2(len(text)) / total


@pytest.mark.parametrize("places", ["sets", "mates"])
@pytest.mark.parametrize(("noise", "max_visits"), [(0.02, 10_000), (0.1, 50), (0.5, 10_000)])
def test_entropies_equal_their_definitions(device, places, noise, max_visits):
    samples = noisy_labels(0, n_samples=150, n=9, noise=noise)

    table = Ensemble.from_labels(samples, device=device.name).predictability(
        places=places, max_visits=max_visits
    )

    for row in table.itertuples():
        sequence = visits(samples, row.vertex, places)
        counts = list(Counter(sequence).values())
        assert row.places == len(counts)
        assert row.entropy_random == pytest.approx(np.log2(len(counts)))
        assert row.entropy_uncorrelated == pytest.approx(entropy(counts, base=2))
        assert row.entropy_real == pytest.approx(
            min(lempel_ziv(sequence[:max_visits]), row.entropy_uncorrelated)
        )
        for kind in "random", "uncorrelated", "real":
            limit = getattr(row, f"predictability_{kind}")
            fano = entropy([limit, 1 - limit], base=2) + (1 - limit) * np.log2(len(counts) - 1)
            assert fano == pytest.approx(getattr(row, f"entropy_{kind}"))
            assert 1 / len(counts) <= limit <= 1


@pytest.mark.parametrize(
    ("places", "expected"), [("sets", [1, 1, 1, 1, 1, 1]), ("mates", [0.5, 0.5, 0.5, 1, 1, 1])]
)
def test_stable_communities(device, places, expected):
    ensemble = Ensemble.from_labels([[0, 0, 0, 1, 1, 2]] * 4, device=device.name)

    table = ensemble.predictability(places=places)

    assert table.predictability_uncorrelated.tolist() == expected
    assert table.predictability_random.tolist() == expected


@pytest.mark.parametrize("places", ["sets", "mates"])
def test_batch_size_changes_nothing(places, monkeypatch):
    ensemble = Ensemble.from_labels(noisy_labels(1, n=150), device="cpu")
    whole = ensemble.predictability(places=places)
    monkeypatch.setattr(ensemble._data.device, "best_batch_bytes", 1)

    pd.testing.assert_frame_equal(ensemble.predictability(places=places), whole, check_exact=True)


@pytest.mark.parametrize("option", [{"places": "towers"}, {"max_visits": 0}, {"max_visits": 1.5}])
def test_bad_options_are_refused(option):
    with pytest.raises(InputError, match=next(iter(option))):
        Ensemble.from_labels([[0, 1]], device="cpu").predictability(**option)
