"""Public calls on a GPU with little memory."""

import re
import weakref
from functools import partial

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from public_calls import ANALYSES, CALLS, edge_table, use
from samples import noisy_labels

from gpucommunity import Ensemble, OutOfMemoryError, read_graph, sample_pool
from gpucommunity.backend import PANDAS, Device, public_call, select_device
from gpucommunity.graph.datasets import planted
from gpucommunity.modularity import bytes_per_run
from gpucommunity.noise import _validate

GB = 10**9
# At these sizes, any card that fits the rest of these calls' work fits their batches whole.
NEVER_SPLIT = {"blocks", "consensus", "distinct", "louvain", "predict"}
SOME_WORK = {"sample_sbm": {"chains": 8, "n_samples": 8}}
MORE_WORK = {"sample_sbm": {"chains": 128, "n_samples": 128}, "validate": {"n_samples": 200}}


@pytest.fixture
def batch_bytes(monkeypatch):
    """A list of the planned size of each batch that has run."""
    sizes, in_batches = [], Device.in_batches

    def spy(self, count, bytes_each, *rest, **options):
        for batch, result in in_batches(self, count, bytes_each, *rest, **options):
            sizes.append(len(batch) * bytes_each)
            yield batch, result

    monkeypatch.setattr(Device, "in_batches", spy)
    return sizes


def ready(name, emulated):
    """Return the call, with an analysis's ensemble already made."""
    # On a real card, batches must outweigh CuPy's rounding and scratch space.
    edges = edge_table() if emulated else planted(500).edges
    options = (SOME_WORK if emulated else MORE_WORK).get(name, {})
    labels = pd.DataFrame(noisy_labels(0, n_samples=40, n=edges.destination.max() + 1))
    if name not in ANALYSES:
        return partial(use, name, edges, labels, device="gpu", **options)
    ensemble = Ensemble.from_labels(labels, graph=edges, device="gpu")
    return lambda: PANDAS.adopt(ANALYSES[name](ensemble))


@pytest.mark.gpu
@pytest.mark.parametrize("name", CALLS)
def test_any_cap_gives_our_error_or_the_same_answer_in_more_batches(
    name, memory_cap, batch_bytes, monkeypatch, emulated
):
    monkeypatch.setattr(_validate, "_SINGLE_RUNS", 16)
    tight, roomy, refusals = ready(name, emulated), ready(name, emulated), []
    for size in (int(100 * 1.5**step) for step in range(50)):
        batch_bytes.clear()
        try:
            with memory_cap(size):
                found = tight()
            break
        except OutOfMemoryError as error:
            refusals.append(str(error))
    n_tight = len(batch_bytes)
    batch_bytes.clear()

    assert_frame_equal(found, roomy(), check_exact=True)
    assert n_tight > len(batch_bytes) or name in NEVER_SPLIT
    assert refusals
    assert all(re.fullmatch(r".*\d GB (free|on the GPU).*; .*", text) for text in refusals)


@pytest.mark.gpu
def test_a_16_gb_card_draws_the_pool_of_a_larger_one(memory_cap, batch_bytes, emulated):
    gpu, card = select_device("gpu"), 16 * GB // (10**5 if emulated else 1)
    if gpu.free_bytes() < 2.5 * card:
        pytest.skip("needs a card of 40 GB to compare with")
    # While memory lasts, a batch has a variant for each block that the card runs at once.
    n_samples, small = gpu.concurrent_blocks, read_graph(planted(1000).edges)
    n_vertices = int(1000 * 1.4 * card / n_samples / bytes_per_run(small))
    graph = read_graph(planted(n_vertices, group_size=min(100, n_vertices // 2)).edges)

    def draw():
        batch_bytes.clear()
        pool = sample_pool(graph, n_samples=n_samples, engine="native", device="gpu")
        return pool.labels, max(batch_bytes)

    with memory_cap(card):
        tight, tight_batch = draw()
    roomy, roomy_batch = draw()

    assert tight_batch < card < roomy_batch
    np.testing.assert_array_equal(tight, roomy)


@pytest.mark.gpu
def test_a_pools_limit_holds_on_a_roomy_card(memory_cap, monkeypatch):
    gpu = select_device("gpu")
    monkeypatch.setattr(gpu.xp.cuda.runtime, "memGetInfo", lambda: (GB, GB))

    with memory_cap(4096):
        taken = gpu.xp.empty(1024, np.uint8)
        assert gpu.free_bytes() == 4096 - taken.nbytes


def test_the_host_running_out_is_our_error_and_frees_the_attempt():
    @public_call
    def greedy():
        partial_result = np.zeros(10)
        held.append(weakref.ref(partial_result))
        return np.empty(2**60, np.uint8)

    held = []
    with pytest.raises(OutOfMemoryError, match=r"greedy needs more .* GB on the CPU") as caught:
        greedy()
    assert isinstance(caught.value.__cause__, MemoryError)
    assert held[0]() is None
