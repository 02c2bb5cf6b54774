"""How many chains run, on what grid, and what is refused."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from sbm_reference import g7

from gpucommunity.backend import select_device
from gpucommunity.errors import InputError
from gpucommunity.graph import Adjacency
from gpucommunity.sbm import sample_sbm
from gpucommunity.sbm._grid import plan_grid, stints_a_sweep
from gpucommunity.sbm._model import build_model
from gpucommunity.sbm._schedule import plan_chains

H100 = 132


def model_on(name, n_vertices, multiprocessors=H100):
    """As large as a graph of mean degree 16, which is all that a plan looks at."""
    device = SimpleNamespace(
        name=name,
        cluster=None,
        concurrent_blocks=8 * multiprocessors,
        resident_blocks=lambda _: 12 * multiprocessors,
    )
    device.narrow = device
    model = build_model(g7(), "ignore", select_device("cpu"))
    adjacency = Adjacency(None, range(16 * n_vertices), None)
    return replace(model, device=device, n_vertices=n_vertices, adjacency=adjacency)


@pytest.mark.parametrize(
    ("n_vertices", "chains", "lanes"), [(10**2, 1000, 32), (10**4, 1000, 32), (10**6, 147, 128)]
)
def test_the_default_chains_reach_every_multiprocessor(n_vertices, chains, lanes):
    model = model_on("gpu", n_vertices)
    schedule = plan_chains(model, 1000, None, None)

    assert schedule.chains == chains >= H100
    assert plan_grid(model, chains)[1:] == (lanes, chains)
    assert schedule == plan_chains(model_on("gpu", n_vertices, 40), 1000, None, None)
    assert schedule.n_draws * schedule.checks >= 16
    assert model.sweep_cost / stints_a_sweep(model) <= 10**6


def test_a_cpu_runs_a_few_dozen_chains_unless_its_workers_have_gpus():
    model = model_on("cpu", 1000)
    assert plan_chains(model, 1000, None, None).chains == 32
    model.device.cluster = SimpleNamespace(device_name="gpu")
    assert plan_chains(model, 1000, None, None).chains == 1000


@pytest.mark.parametrize(
    "options",
    [
        {"warmup": 10**9},
        {"warmup": 10**9, "n_samples": 1},
        {"thin": 10**9 + 7, "moves": "paper"},
        {"n_samples": 10**6, "chains": 10**6, "warmup": 10**7 * 5},
    ],
)
def test_settings_that_could_never_finish_are_refused_with_their_work(options, device):
    with pytest.raises(InputError, match=r"[\d,]+ sweeps each, or about [\d,]+ hours of a CPU"):
        sample_sbm(g7(), **options, device=device.name)


def test_chains_of_one_sample_are_checked_on_their_way_to_it(device):
    options = {"n_samples": 12, "chains": 12, "warmup": 0, "thin": 32, "moves": "paper"}
    ensemble = sample_sbm(g7(), **options, device=device.name)

    assert ensemble.diagnostics._traces["k"].shape == (12, 16)
    assert ensemble.diagnostics._traces["k"][:, -1].tolist() == ensemble.samples.k.tolist()
    assert np.isfinite(ensemble.diagnostics.r_hat)
    assert ensemble.diagnostics.ess == pytest.approx(12)
