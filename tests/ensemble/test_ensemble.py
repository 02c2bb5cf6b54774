import numpy as np
import pandas as pd
import pytest

from gpucommunity import Ensemble, InputError
from gpucommunity.backend import least_in_runs, select_device, sum_runs, to_host
from gpucommunity.ensemble._coassignment import count_together

PATH = pd.DataFrame({"source": ["a", "b", "c"], "target": ["b", "c", "d"]})


@pytest.mark.parametrize(("n_samples", "n_pairs"), [(1, 1), (3, 0), (37, 50), (200, 131)])
def test_counts_equal_plain_comparison(device, n_samples, n_pairs):
    rng = np.random.default_rng(n_samples)
    labels = rng.integers(3, size=(n_samples, 20), dtype=np.int32)
    first, second = rng.integers(20, size=(2, n_pairs), dtype=np.int32)

    counts = count_together(*map(device.asarray, (labels, first, second)), device)

    assert to_host(counts).tolist() == (labels[:, first] == labels[:, second]).sum(0).tolist()


def test_runs_of_any_length_are_summed_alike_on_both_devices(device):
    starts = np.cumsum([0, 3, 0, 512, 513, 5000, 1, 640, 0])
    values = np.random.default_rng(0).normal(size=starts[-1])

    sums = to_host(sum_runs(device.asarray(values), device.asarray(starts), device))

    assert sums == pytest.approx([run.sum() for run in np.split(values, starts[1:-1])])
    assert sums.tolist() == sum_runs(values, starts, select_device("cpu")).tolist()


def test_the_first_of_the_least_values_is_found_in_each_run(device):
    groups, values = np.array([1, 1, 1, 4, 6, 6]), np.array([2, -1, -1, np.inf, 3, 0.5])

    found = least_in_runs(device.asarray(groups), device.asarray(values), device)

    assert to_host(found).tolist() == [1, 3, 5]


@pytest.mark.parametrize("sample", [[5, -1, -1, 9], [2**60, 0, 0, 3], ["x", "y", "y", "z"]])
def test_any_labels_are_renumbered(device, sample):
    ensemble = Ensemble.from_labels([sample], device=device.name)

    assert ensemble.labels.tolist() == [[1, 0, 0, 2]]
    assert ensemble.samples.k.tolist() == [3]


def test_a_frame_of_labels_is_matched_to_the_graph_by_name(device):
    labels = pd.DataFrame([[0, 1, 0, 0]], columns=["d", "a", "c", "b"])

    ensemble = Ensemble.from_labels(labels, graph=PATH, device=device.name)

    assert ensemble.vertex_ids.tolist() == ["a", "b", "c", "d"]
    assert ensemble.labels.tolist() == [[1, 0, 0, 0]]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([0, 0, 1, 1], "samples by vertices"),
        ([[0, 0, 1]], "3 columns and the graph 4"),
        ([[0, 0, 1, 1], [0]], "differ in length"),
        ([[0, 0, 1, np.nan]], "1 missing"),
        (pd.DataFrame([[0, 0, 1, 1]], columns=list("abcx")), "not the graph's IDs"),
    ],
)
def test_unusable_labels_are_refused(labels, message):
    with pytest.raises(InputError, match=message):
        Ensemble.from_labels(labels, graph=PATH)
